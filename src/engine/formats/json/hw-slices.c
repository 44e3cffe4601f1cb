#include "config.h"

#include "engine/formats/json/hw-slices.h"

#include "engine/base/hw-compare.h"

#include <glib/gi18n.h>

/* How far down the open slices an end looks for its name. */
#define MAX_DISORDER 256

typedef struct {
  gint64 start, end;
  guint32 thread, frame;
} Slice;

typedef struct {
  gint64 time;
  guint32 thread, frame;
  gboolean is_end;
} Mark;

typedef struct {
  gint64 end;
  guint32 stack;
} Level;

struct _HwSlices {
  HwImport *import;
  GArray *slices, *marks;
  guint n_stray_ends, n_unclosed, n_clipped;

  /* The sweep along one thread. */
  GArray *levels;
  guint32 thread, metric;
  gint64 now;
};

HwSlices *
hw_slices_new (HwImport *import)
{
  HwSlices *self = g_new0 (HwSlices, 1);

  self->import = import;
  self->slices = g_array_new (FALSE, FALSE, sizeof (Slice));
  self->marks = g_array_new (FALSE, FALSE, sizeof (Mark));
  self->levels = g_array_new (FALSE, FALSE, sizeof (Level));
  return self;
}

void
hw_slices_free (HwSlices *self)
{
  g_array_unref (self->slices);
  g_array_unref (self->marks);
  g_array_unref (self->levels);
  g_free (self);
}

void
hw_slices_begin (HwSlices *self, guint32 thread, gint64 time, guint32 frame)
{
  g_array_append_vals (self->marks, &(Mark){ time, thread, frame, FALSE }, 1);
}

void
hw_slices_end (HwSlices *self, guint32 thread, gint64 time, guint32 frame)
{
  g_array_append_vals (self->marks, &(Mark){ time, thread, frame, TRUE }, 1);
}

void
hw_slices_add (HwSlices *self, guint32 thread, gint64 start, gint64 end, guint32 frame)
{
  g_array_append_vals (self->slices, &(Slice){ start, end, thread, frame }, 1);
}

static int
compare_marks (gconstpointer a, gconstpointer b)
{
  const Mark *first = a, *second = b;

  return first->thread != second->thread ? HW_COMPARE (first->thread, second->thread)
                                         : HW_COMPARE (first->time, second->time);
}

/* The outer slice comes first. The sort is stable, so equal ones keep the file's order. */
static int
compare_slices (gconstpointer a, gconstpointer b)
{
  const Slice *first = a, *second = b;

  if (first->thread != second->thread)
    return HW_COMPARE (first->thread, second->thread);
  return first->start != second->start ? HW_COMPARE (first->start, second->start)
                                       : HW_COMPARE (second->end, first->end);
}

static gboolean
close_slice (HwSlices *self, GArray *open, const Mark *mark)
{
  for (guint i = open->len; i > 0 && open->len - i < MAX_DISORDER; i--) {
    Slice *slice = &g_array_index (self->slices, Slice, g_array_index (open, guint, i - 1));

    if (mark->frame == HW_NONE || mark->frame == slice->frame) {
      slice->end = mark->time;
      g_array_remove_index (open, i - 1);
      return TRUE;
    }
  }
  return FALSE;
}

/* A slice that never ends lasts until its thread's last event. */
static void
pair_marks (HwSlices *self)
{
  HwBuilder *builder = hw_import_get_builder (self->import);
  g_autoptr (GArray) open = g_array_new (FALSE, FALSE, sizeof (guint));

  g_array_sort (self->marks, compare_marks);
  for (guint i = 0; i < self->marks->len; i++) {
    const Mark *mark = &g_array_index (self->marks, Mark, i);
    const HwThread *thread = hw_builder_get (builder, HW_TABLE_THREADS, mark->thread);

    if (mark->is_end) {
      self->n_stray_ends += !close_slice (self, open, mark);
    } else {
      g_array_append_val (open, self->slices->len);
      hw_slices_add (self, mark->thread, mark->time, thread->end, mark->frame);
    }
    if (i + 1 == self->marks->len || mark[1].thread != mark->thread) {
      self->n_unclosed += open->len;
      g_array_set_size (open, 0);
    }
  }
}

static const Level *
get_top (HwSlices *self)
{
  return self->levels->len > 0 ? &g_array_index (self->levels, Level, self->levels->len - 1) : NULL;
}

/* Charges the time up to @time to whichever slice is innermost, and leaves those that end. */
static void
advance (HwSlices *self, gint64 time)
{
  for (const Level *top; (top = get_top (self)) != NULL;) {
    gint64 until = MIN (top->end, time);

    if (until > self->now)
      hw_import_weigh (self->import,
                       hw_import_sample (self->import, until, self->thread, top->stack),
                       self->metric, (HwDecimal){ until - self->now });
    self->now = until;
    if (top->end > time)
      break;
    g_array_set_size (self->levels, self->levels->len - 1);
  }
  self->now = time;
}

static void
enter (HwSlices *self, const Slice *slice)
{
  const Level *top;
  Level level;

  if (slice->thread != self->thread)
    advance (self, G_MAXINT64);
  self->thread = slice->thread;
  advance (self, slice->start);

  top = get_top (self);
  level.end = top != NULL ? MIN (slice->end, top->end) : slice->end;
  level.stack = hw_builder_intern_stack (hw_import_get_builder (self->import),
                                         top != NULL ? top->stack : HW_NONE, slice->frame);
  self->n_clipped += level.end < slice->end;
  g_array_append_val (self->levels, level);
}

static void
warn_of_repairs (HwSlices *self)
{
  if (self->n_stray_ends > 0)
    hw_import_warn (self->import,
                    ngettext ("%u end event matches no begin event, and was left out.",
                              "%u end events match no begin event, and were left out.",
                              self->n_stray_ends),
                    self->n_stray_ends);
  if (self->n_unclosed > 0)
    hw_import_warn (self->import,
                    ngettext ("%u event never ends. It was closed at its thread’s last event.",
                              "%u events never end. Each was closed at its thread’s last event.",
                              self->n_unclosed),
                    self->n_unclosed);
  if (self->n_clipped > 0)
    hw_import_warn (self->import,
                    ngettext ("%u event outlasts the one around it, and was shortened.",
                              "%u events outlast the ones around them, and were shortened.",
                              self->n_clipped),
                    self->n_clipped);
}

void
hw_slices_add_samples (HwSlices *self)
{
  pair_marks (self);
  g_array_sort (self->slices, compare_slices);

  if (self->slices->len > 0)
    self->metric = hw_import_metric (self->import, "wall", HW_UNIT_NANOSECONDS);
  for (guint i = 0; i < self->slices->len; i++)
    enter (self, &g_array_index (self->slices, Slice, i));
  advance (self, G_MAXINT64);
  warn_of_repairs (self);
}
