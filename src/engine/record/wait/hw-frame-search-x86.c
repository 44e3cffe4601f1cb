#include "engine/record/wait/hw-frame-search.h"

#include "unwind/hw-frame.h"

#define WORD 8
#define MAX_CODE 8192
#define MAX_TRIES 16
#define MAX_DISTANCE (UINT64_C (1024) * 1024)
#define LONGEST_CALL 7
#define PROBE_STEP 4096
#define ENDBR64 "\xf3\x0f\x1e\xfa"

/* What the instruction before a return address calls. */
typedef enum {
  CALLS_NOTHING,
  CALLS_ANOTHER, /* which may have jumped to the function */
  CALLS_POINTER,
  CALLS_FUNCTION,
} Call;

typedef struct {
  guint64 size;   /* the least distance from the stack pointer up to the frame pointer */
  gboolean exact; /* nothing like alloca() adds to it */
} Layout;

static gboolean
read_code (const HwFrameSearch *self, guint64 address, void *bytes, gsize size)
{
  return self->target->read (self->target->data, address, bytes, size);
}

static gint64
get_number (const guint8 *bytes)
{
  gint32 number;

  memcpy (&number, bytes, sizeof number);
  return number;
}

/* Looks for "sub rsp, register" and "and rsp, number". A false match only makes us more careful. */
static gboolean
moves_stack_freely (const guint8 *code, gsize size)
{
  for (gsize i = 0; i + 3 <= size; i++) {
    if ((code[i] & 0xfb) == 0x48 && ((code[i + 1] == 0x29 && (code[i + 2] & 0xc7) == 0xc4) ||
                                     (code[i + 1] == 0x2b && code[i + 2] >> 3 == 0x1c) ||
                                     (code[i + 1] == 0x83 && code[i + 2] == 0xe4)))
      return TRUE;
  }
  return FALSE;
}

/* Follows "push rbp; mov rbp, rsp" through the pushes and subtractions that come next. */
static Layout
read_layout (const HwFrameSearch *self)
{
  guint8 code[MAX_CODE + 2 * LONGEST_CALL] = { 0 };
  gsize size = MIN (self->end - self->start, MAX_CODE);
  const guint8 *at = code;
  Layout layout = { 0 };
  gint64 step = 0;

  if (size == 0 || !read_code (self, self->start, code, size))
    return layout;
  at += memcmp (at, ENDBR64, 4) == 0 ? 4 : 0;
  if (memcmp (at, "\x55\x48\x89\xe5", 4) != 0 && memcmp (at, "\x55\x48\x8b\xec", 4) != 0)
    return layout;

  for (at += 4; at < code + size && step >= 0; layout.size += MAX (step, 0)) {
    gboolean is_sub = at[0] == 0x48 && at[2] == 0xec;

    if ((at[0] & 0xf8) == 0x50 || (at[0] == 0x41 && (at[1] & 0xf8) == 0x50)) {
      step = WORD;
      at += at[0] == 0x41 ? 2 : 1;
    } else if (is_sub && (at[1] == 0x83 || at[1] == 0x81)) {
      step = at[1] == 0x83 ? (gint8) at[3] : get_number (at + 3);
      at += at[1] == 0x83 ? 4 : 7;
    } else if (memcmp (at, "\x48\x83\xc4\x80", 4) == 0) { /* add rsp, -128 */
      step = 128;
      at += 4;
    } else {
      break;
    }
  }
  layout.exact = step != PROBE_STEP && size < MAX_CODE && !moves_stack_freely (code, size);
  return layout;
}

/* A stub of the procedure linkage table jumps through a pointer. */
static gboolean
is_stub (const HwFrameSearch *self, guint64 address)
{
  guint8 code[WORD];
  const guint8 *at = code;

  if (!read_code (self, address, code, sizeof code))
    return FALSE;
  at += memcmp (at, ENDBR64, 4) == 0 ? 4 : 0;
  at += at[0] == 0xf2;
  return at[0] == 0xff && at[1] == 0x25;
}

/* The length of an instruction with opcode 0xff, from the two bytes after that. */
static gsize
measure_indirect (const guint8 *operand)
{
  guint mode = operand[0] >> 6, base = operand[0] & 7;
  gboolean has_index = mode != 3 && base == 4;

  if (has_index)
    base = operand[1] & 7;
  return 2 + has_index + (mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0);
}

static Call
classify (const HwFrameSearch *self, guint64 address)
{
  guint8 code[LONGEST_CALL + 1] = { 0 };
  const guint8 *end = code + LONGEST_CALL;

  if (address < PROBE_STEP || !read_code (self, address - LONGEST_CALL, code, LONGEST_CALL))
    return CALLS_NOTHING;

  if (end[-5] == 0xe8) {
    guint64 callee = address + get_number (end - 4);

    if (callee == self->start)
      return CALLS_FUNCTION;
    return self->start == 0 || is_stub (self, callee) ? CALLS_POINTER : CALLS_ANOTHER;
  }
  for (const guint8 *at = code; at + 2 <= end; at++) {
    if (at[0] == 0xff && (at[1] >> 3 & 7) == 2 && at + measure_indirect (at + 1) == end)
      return CALLS_POINTER;
  }
  return CALLS_NOTHING;
}

static Call
classify_link (const HwFrameSearch *self, guint64 fp)
{
  const HwUnwindView *stack = &self->target->stack;

  if (!hw_view_holds (stack, fp + WORD, WORD))
    return CALLS_NOTHING;
  return classify (self, hw_load_word (hw_view_at (stack, fp + WORD), WORD));
}

static gboolean
scan (const HwFrameSearch *self, guint64 low, Call wanted)
{
  guint64 high = MIN (self->target->stack.end, low + MAX_DISTANCE);
  guint n_tries = 0;

  for (guint64 fp = low; fp < high && n_tries < MAX_TRIES; fp += WORD) {
    if (classify_link (self, fp) != wanted)
      continue;
    if (self->try (self->data, fp))
      return TRUE;
    n_tries++;
  }
  return FALSE;
}

gboolean
hw_frame_search_run (const HwFrameSearch *self)
{
  Layout layout = read_layout (self);
  guint64 low = self->sp + layout.size;

  if (layout.exact && classify_link (self, low) != CALLS_NOTHING)
    return self->try (self->data, low);
  return (self->start != 0 && scan (self, low, CALLS_FUNCTION)) || scan (self, low, CALLS_POINTER);
}
