#include "config.h"

#include "engine/formats/json/hw-slices.h"

#include "engine/base/hw-compare.h"

#include <glib/gi18n.h>

/* How far down the open slices an end looks for its name. */
#define MAX_DISORDER 256

typedef struct {
  gint64 time;
  guint32 track, thread, frame;
  gboolean is_end;
} Mark;

typedef struct {
  gint64 end;
  guint32 thread, stack;
} Level;

struct _HwSlices {
  HwImport *import;
  gboolean is_async;
  GArray *slices, *marks;
  guint n_unmatched_ends, n_unclosed, n_clipped;

  /* The sweep along one track. */
  GArray *levels;
  guint32 track, metric;
  gint64 now;
};

HwSlices *
hw_slices_new (HwImport *import, gboolean is_async)
{
  HwSlices *self = g_new0 (HwSlices, 1);

  self->import = import;
  self->is_async = is_async;
  self->slices = g_array_new (FALSE, FALSE, sizeof (HwTimeSlice));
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
hw_slices_begin (HwSlices *self, const HwTimeSlice *mark)
{
  g_array_append_vals (self->marks,
                       &(Mark){ mark->start, mark->track, mark->thread, mark->frame, FALSE }, 1);
}

void
hw_slices_end (HwSlices *self, const HwTimeSlice *mark)
{
  g_array_append_vals (self->marks,
                       &(Mark){ mark->start, mark->track, mark->thread, mark->frame, TRUE }, 1);
}

void
hw_slices_add (HwSlices *self, const HwTimeSlice *slice)
{
  g_array_append_vals (self->slices, slice, 1);
}

static int
compare_marks (gconstpointer a, gconstpointer b)
{
  const Mark *first = a, *second = b;

  return first->track != second->track ? HW_COMPARE (first->track, second->track)
                                       : HW_COMPARE (first->time, second->time);
}

/* The outer slice comes first. The sort is stable, so equal ones keep the file's order. */
static int
compare_slices (gconstpointer a, gconstpointer b)
{
  const HwTimeSlice *first = a, *second = b;

  if (first->track != second->track)
    return HW_COMPARE (first->track, second->track);
  return first->start != second->start ? HW_COMPARE (first->start, second->start)
                                       : HW_COMPARE (second->end, first->end);
}

static gboolean
close_slice (HwSlices *self, GArray *open, const Mark *mark)
{
  for (guint i = open->len; i > 0 && open->len - i < MAX_DISORDER; i--) {
    HwTimeSlice *slice =
        &g_array_index (self->slices, HwTimeSlice, g_array_index (open, guint, i - 1));

    if (mark->frame == HW_NONE || mark->frame == slice->frame) {
      slice->end = mark->time;
      g_array_remove_index (open, i - 1);
      return TRUE;
    }
  }
  return FALSE;
}

/* An event that takes no time may have its end written first. If so, this swaps the two. */
static gboolean
put_begin_first (Mark *end, const Mark *last)
{
  for (Mark *mark = end + 1;
       mark <= last && mark - end < MAX_DISORDER && compare_marks (mark, end) == 0; mark++) {
    if (!mark->is_end && mark->frame == end->frame) {
      mark->is_end = TRUE;
      end->is_end = FALSE;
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
    Mark *mark = &g_array_index (self->marks, Mark, i);
    const HwThread *thread = hw_builder_get (builder, HW_TABLE_THREADS, mark->thread);

    if (mark->is_end && !close_slice (self, open, mark))
      self->n_unmatched_ends +=
          !put_begin_first (mark, &g_array_index (self->marks, Mark, self->marks->len - 1));
    if (!mark->is_end) {
      g_array_append_val (open, self->slices->len);
      hw_slices_add (
          self, &(HwTimeSlice){ mark->time, thread->end, mark->track, mark->thread, mark->frame });
    }
    if (i + 1 == self->marks->len || mark[1].track != mark->track) {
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
                       hw_import_sample (self->import, until, top->thread, top->stack),
                       self->metric, (HwDecimal){ until - self->now });
    self->now = until;
    if (top->end > time)
      break;
    g_array_set_size (self->levels, self->levels->len - 1);
  }
  self->now = time;
}

static void
enter (HwSlices *self, const HwTimeSlice *slice)
{
  const Level *top;
  Level level = { .thread = slice->thread };

  if (slice->track != self->track)
    advance (self, G_MAXINT64);
  self->track = slice->track;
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
  if (self->n_unmatched_ends > 0)
    hw_import_warn (self->import,
                    ngettext ("%u end event matches no begin event, and was left out.",
                              "%u end events match no begin event, and were left out.",
                              self->n_unmatched_ends),
                    self->n_unmatched_ends);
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

/* These often begin before the trace does, or end after it. */
static void
warn_of_async_repairs (HwSlices *self)
{
  guint n_repairs = self->n_unmatched_ends + self->n_unclosed + self->n_clipped;

  if (n_repairs > 0)
    hw_import_warn (
        self->import,
        ngettext (
            "%u asynchronous event lacks its begin or its end, or outlasts the one around it. It counts in part, or not at all.",
            "%u asynchronous events lack their begin or their end, or outlast the ones around them. They count in part, or not at all.",
            n_repairs),
        n_repairs);
}

static gboolean
has_time (const HwSlices *self)
{
  for (guint i = 0; i < self->slices->len; i++) {
    const HwTimeSlice *slice = &g_array_index (self->slices, HwTimeSlice, i);

    if (slice->end > slice->start)
      return TRUE;
  }
  return FALSE;
}

const HwTimeSlice *
hw_slices_add_samples (HwSlices *self, guint *n_slices)
{
  pair_marks (self);
  g_array_sort (self->slices, compare_slices);

  /* An empty metric would be shown by default, and hide the trace's samples. */
  if (has_time (self))
    self->metric =
        hw_import_metric (self->import, self->is_async ? "async" : "wall", HW_UNIT_NANOSECONDS);
  for (guint i = 0; i < self->slices->len; i++)
    enter (self, &g_array_index (self->slices, HwTimeSlice, i));
  advance (self, G_MAXINT64);
  (self->is_async ? warn_of_async_repairs : warn_of_repairs) (self);
  *n_slices = self->slices->len;
  return (const HwTimeSlice *) self->slices->data;
}
