#include "hw-test-toy.h"

#include "hw-test-self.h"

#define TOY_MODULE HW_FRAME_MAX_MODULE

static void
push (HwToy *self, const HwToyFunction *function)
{
  g_assert_cmpuint (self->n_frames, <, G_N_ELEMENTS (self->frames));
  self->frames[self->n_frames].function = function;
  self->frames[self->n_frames++].next = 0;
}

/* A sanitizer may move locals off the stack. */
__attribute__ ((noinline, no_sanitize_address)) void
toy_eval (HwToy *self, const HwToyFunction *function)
{
  HwToyEntry entry = { self->entry, self->n_frames };

  self->entry = &entry;
  push (self, function);
  while (self->n_frames > entry.base) {
    unsigned top = self->n_frames - 1;
    HwToyInstruction instruction = self->frames[top].function->code[self->frames[top].next++];

    if (instruction.function)
      push (self, instruction.function);
    else if (instruction.native)
      instruction.native ();
    else
      self->n_frames--;
  }
  self->entry = entry.outer;
}

static void
find_runs (const HwUnwindHook *hook, const HwUnwindFrame *frame, HwRunCursor *cursor)
{
  const HwToy *self = (const HwToy *) hook;

  cursor->anchor = (uintptr_t) self->entry;
  cursor->state[0] = self->n_frames;
}

/* A frame's word is its function's address, plus the number of the instruction. */
static size_t
read_run (const HwUnwindHook *hook, const HwUnwindFrame *frame, HwRunCursor *cursor,
          HwFrameWord *frames, size_t max_frames)
{
  const HwToy *self = (const HwToy *) hook;
  HwToyEntry entry;
  size_t n = 0;

  g_assert_true (hw_unwind_read (frame, cursor->anchor, &entry, sizeof entry));
  for (uint64_t i = cursor->state[0]; i > entry.base && n < max_frames; i--)
    frames[n++] = hw_frame_word (TOY_MODULE, (uintptr_t) self->frames[i - 1].function +
                                                 self->frames[i - 1].next - 1);
  *cursor = (HwRunCursor){ (uintptr_t) entry.outer, { entry.base } };
  return n;
}

void
hw_toy_init (HwToy *self)
{
  *self = (HwToy){ { .find_runs = find_runs, .read_run = read_run } };
}

char *
hw_toy_describe (HwFrameWord word)
{
  unsigned instruction = word % HW_TOY_MAX_CODE;
  const HwToyFunction *function = (const void *) (hw_frame_word_offset (word) - instruction);

  if (hw_frame_word_module (word) != TOY_MODULE)
    return NULL;
  return g_strdup_printf ("%s:%u", function->name, instruction);
}
