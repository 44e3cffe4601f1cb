#include "config.h"

#include "engine/process/hw-python-weave.h"

#include "engine/linux/hw-rights.h"
#include "unwind/hw-view-cursor.h"
#include "unwind/python/hw-python.h"

#include <glib/gi18n.h>

#define NAME_MISSED "[Python, not read]"
#define WORD 8

static gboolean
is_return_intact (const HwWeave *self, gsize frame)
{
  guint64 slot = self->stack_pointers[frame] - WORD;

  return hw_view_holds (&self->walked, slot, WORD) && hw_view_holds (&self->later, slot, WORD) &&
         memcmp (hw_view_at (&self->walked, slot), hw_view_at (&self->later, slot), WORD) == 0;
}

/* Returns how many of the innermost frames had returned by the time the Python frames were read,
 * and so may be of another Python function. If the call that left the interpreter was still under
 * way, Python had not moved, whatever that call did meanwhile. */
static gsize
count_returned (const HwWeave *self, const HwPythonStack *stack, guint32 interpreter)
{
  gsize first = self->n_frames - 1;

  if (self->later.bytes == NULL || stack->n_frames == 0)
    return 0;

  /* An intact return address is that of a call that is under way, so the callee counts too. */
  while (first > 0 && is_return_intact (self, first))
    first--;
  for (gsize i = first; i < self->n_frames && self->stack_pointers[i] <= stack->frames[0].anchor;
       i++) {
    if (hw_frame_word_module (self->frames[i]) != interpreter)
      return i + 1 < self->n_frames && self->stack_pointers[i + 1] <= stack->frames[0].anchor
                 ? 0
                 : first;
  }
  return first;
}

static HwFrameWord
intern_word (HwBuilder *builder, const HwPythonStack *stack, const HwPythonStackFrame *frame)
{
  guint32 function =
      hw_python_intern_function (builder, hw_python_stack_get_text (stack, frame->name),
                                 hw_python_stack_get_text (stack, frame->path), frame->first_line);

  return hw_frame_word (HW_FRAME_PYTHON_MODULE,
                        hw_python_intern_frame (builder, function, frame->line));
}

static GArray *
interleave (HwWeave *self, const HwPythonStack *stack, HwBuilder *builder, guint32 interpreter)
{
  GArray *words = g_array_new (FALSE, FALSE, sizeof (HwFrameWord));
  const HwPythonStackFrame *next = stack->frames, *end = next + stack->n_frames;
  HwFrameWord word = 0;

  for (gsize i = count_returned (self, stack, interpreter); i <= self->n_frames; i++) {
    /* Those that no frame holds follow the last. */
    guint64 limit = i + 1 < self->n_frames ? self->stack_pointers[i + 1]
                    : i < self->n_frames   ? 0
                                           : G_MAXUINT64;

    for (; next < end && next->anchor < limit; next++) {
      if (next == stack->frames || next->name != next[-1].name || next->line != next[-1].line)
        word = intern_word (builder, stack, next);
      g_array_append_val (words, word);
      self->complete &= i < self->n_frames;
    }
    if (i < self->n_frames)
      g_array_append_val (words, self->frames[i]);
  }
  return words;
}

/* One made-up frame stands for whatever the interpreter was running. */
static GArray *
mark_missed (HwWeave *self, HwBuilder *builder, guint32 interpreter)
{
  GArray *words = g_array_new (FALSE, FALSE, sizeof (HwFrameWord));
  gsize i = 0;

  g_array_append_vals (words, self->frames, self->n_frames);
  while (i < self->n_frames && hw_frame_word_module (self->frames[i]) != interpreter)
    i++;
  if (i < self->n_frames) {
    HwFrameWord word = hw_frame_word (
        HW_FRAME_PYTHON_MODULE,
        hw_builder_intern_named_frame (builder, NAME_MISSED, -1, HW_NONE, HW_CODE_MARKER));

    g_array_insert_val (words, i, word);
  }
  return words;
}

static void
explain_denial (HwProcess *process, gint64 time, const char *path)
{
  HwRights rights;

  if (process->has_told_of_python)
    return;
  rights = hw_rights_read ();
  hw_builder_add_message (
      process->builder, HW_MESSAGE_WARNING, time,
      _ ("Python functions are missing from “%s”, which is sampled as native code. They show if Hotwick starts the program. Here they would have to be read from its memory, and %s"),
      path, hw_rights_explain_ptrace (&rights));
  process->has_told_of_python = TRUE;
}

void
hw_python_weave (HwWeave *self, const HwPythonStack *stack, HwProcess *process, gint64 time)
{
  const char *path = hw_python_stack_get_text (stack, stack->path);
  g_autoptr (GArray) words = NULL;
  guint32 interpreter;

  if (stack->state == HW_PYTHON_STACK_DENIED) {
    explain_denial (process, time, path);
    return;
  }
  if (stack->build != HW_PYTHON_KNOWN) {
    hw_python_explain_build (process->builder, time, path, stack->version, stack->build);
    return;
  }
  if (stack->thread_name != 0)
    hw_thread_table_rename (process->threads, stack->tid,
                            hw_python_stack_get_text (stack, stack->thread_name), TRUE);

  interpreter = hw_frame_word_module (
      hw_address_space_find_word (hw_process_get_space (process), stack->code));
  if (self->n_frames == 0 || interpreter == 0)
    return;

  words = stack->state == HW_PYTHON_STACK_MISSED
              ? mark_missed (self, process->builder, interpreter)
              : interleave (self, stack, process->builder, interpreter);
  self->n_frames = hw_python_fold ((HwFrameWord *) words->data, words->len, interpreter,
                                   hw_python_is_own_file (path));
  self->complete &= stack->state != HW_PYTHON_STACK_CUT && self->n_frames <= self->max_frames;
  self->n_frames = MIN (self->n_frames, self->max_frames);
  memcpy (self->frames, words->data, self->n_frames * sizeof *self->frames);
}
