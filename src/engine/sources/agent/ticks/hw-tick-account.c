#include "engine/sources/agent/ticks/hw-tick-account.h"

#include "engine/linux/hw-clock.h"

/* Samples are judged in stretches of this length, and the last may be twice as long. */
#define STRETCH (4 * HW_SECOND)

typedef struct {
  guint32 row, thread, stack;
  gint64 weight;
} Row;

void
hw_tick_account_clear (HwTickAccount *self)
{
  g_clear_pointer (&self->samples, g_array_unref);
  g_clear_pointer (&self->rows, g_array_unref);
}

void
hw_tick_account_weigh (HwTickAccount *self, HwTickSample *sample)
{
  hw_aliasing_weigh (sample, &self->budget, hw_clock_get_tick ());
}

void
hw_tick_account_add (HwTickAccount *self, HwRecording *recording, const HwTickSample *sample,
                     guint32 thread, guint32 stack)
{
  Row row = { hw_builder_count_samples (recording->builder) - 1, thread, stack, sample->weight };
  HwTickSample copy = *sample;

  if (self->samples == NULL) {
    self->samples = g_array_new (FALSE, FALSE, sizeof (HwTickSample));
    self->rows = g_array_new (FALSE, FALSE, sizeof (Row));
  }
  /* The times come from the target. */
  if (self->samples->len > 0)
    copy.time =
        MAX (copy.time, g_array_index (self->samples, HwTickSample, self->samples->len - 1).time);
  g_array_append_val (self->samples, copy);
  g_array_append_val (self->rows, row);
}

/* By now the frames have their names. */
static guint32
identify_function (HwBuilder *builder, guint32 row)
{
  const HwStack *stack = hw_builder_get (builder, HW_TABLE_STACKS, row);
  const HwFrame *frame = hw_builder_get (builder, HW_TABLE_FRAMES, stack->frame);
  const HwLocation *location = hw_builder_get (builder, HW_TABLE_LOCATIONS, frame->location);

  return stack->parent * 2654435761U + location->function;
}

/* Returns whether the row's wall-clock time includes its CPU time. */
static gboolean
change_weight (HwRecording *recording, const Row *row, gint64 weight)
{
  gint64 *wall;

  hw_builder_edit_weights (recording->builder, recording->cpu_metric)[row->row] = weight;
  if (recording->wall_metric == HW_NONE)
    return FALSE;

  wall = &hw_builder_edit_weights (recording->builder, recording->wall_metric)[row->row];
  if (*wall < row->weight)
    return FALSE;
  *wall += weight - row->weight;
  return TRUE;
}

static gint64
correct (HwTickAccount *self, HwRecording *recording, guint n_samples)
{
  HwTickSample *samples = (HwTickSample *) self->samples->data;
  const Row *rows = (const Row *) self->rows->data;
  gint64 before = 0, taken = 0, left;
  gboolean has_wall = FALSE;

  for (guint i = 0; i < n_samples; i++)
    samples[i].function = identify_function (recording->builder, rows[i].stack);
  hw_aliasing_correct (samples, n_samples, hw_clock_get_tick ());

  for (guint i = 0; i < n_samples; i++) {
    if (samples[i].weight != rows[i].weight)
      has_wall |= change_weight (recording, &rows[i], samples[i].weight);
    before += rows[i].weight;
    taken += rows[i].weight - samples[i].weight;
  }

  /* It is spread as the samples are, so that the timeline keeps its shape. */
  left = taken;
  for (guint i = 0; i < n_samples && left > 0; i++) {
    gint64 share = (gint64) ((double) taken * (double) rows[i].weight / (double) before);
    gint64 part = i + 1 < n_samples ? MIN (share, left) : left;

    if (part > 0)
      hw_recording_add_times (recording, samples[i].time, rows[i].thread,
                              hw_builder_intern_marker (recording->builder, HW_NAME_UNSAMPLED),
                              &(HwTimes){ .wall = has_wall ? part : 0, .cpu = part });
    left -= part;
  }

  g_array_remove_range (self->samples, 0, n_samples);
  g_array_remove_range (self->rows, 0, n_samples);
  return taken;
}

gint64
hw_tick_account_settle (HwTickAccount *self, HwRecording *recording, gboolean all)
{
  const HwTickSample *samples;
  guint n_samples = 0;

  if (self->samples == NULL || self->samples->len == 0)
    return 0;
  if (all)
    return correct (self, recording, self->samples->len);

  /* All threads keep to the same stretches, since a change copies the whole column of weights. */
  samples = (const HwTickSample *) self->samples->data;
  while (n_samples < self->samples->len &&
         samples[n_samples].time < (hw_recording_now (recording) / STRETCH - 1) * STRETCH)
    n_samples++;
  if (n_samples == 0 ||
      (n_samples < self->samples->len && samples[n_samples].time - samples[0].time < STRETCH / 2))
    return 0;

  self->budget = (HwTickBudget){ 0 };
  return correct (self, recording, n_samples);
}
