#include "config.h"

#include "engine/sources/agent/ticks/hw-tick-account.h"

#include "engine/linux/hw-clock.h"

#include <glib/gi18n.h>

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
change_weight (HwRecording *recording, Row *row, gint64 weight)
{
  gint64 before = row->weight, *wall;

  if (weight == before)
    return FALSE;
  row->weight = weight;
  hw_builder_edit_weights (recording->builder, recording->cpu_metric)[row->row] = weight;
  if (recording->wall_metric == HW_NONE)
    return FALSE;

  wall = &hw_builder_edit_weights (recording->builder, recording->wall_metric)[row->row];
  if (*wall < before)
    return FALSE;
  *wall += weight - before;
  return TRUE;
}

/* Returns a new copy of the samples in which the first @n_samples are corrected. */
static HwTickSample *
judge (HwTickAccount *self, HwRecording *recording, guint n_samples, gint64 *taken, gint64 *before)
{
  HwTickSample *samples = g_memdup2 (self->samples->data, self->samples->len * sizeof *samples);

  *before = 0;
  for (guint i = 0; i < n_samples; i++) {
    samples[i].function =
        identify_function (recording->builder, g_array_index (self->rows, Row, i).stack);
    *before += samples[i].weight;
  }
  hw_aliasing_correct (samples, n_samples, hw_clock_get_tick ());
  *taken = *before;
  for (guint i = 0; i < n_samples; i++)
    *taken -= samples[i].weight;

  /* Rounding leaves a nanosecond from each. */
  if (*taken <= 2 * (gint64) n_samples) {
    samples[n_samples - 1].weight += *taken;
    *taken = 0;
  }
  return samples;
}

/* Takes back the preview too. Returns whether wall-clock time changed. */
static gboolean
apply (HwTickAccount *self, HwRecording *recording, const HwTickSample *samples)
{
  gboolean has_wall = FALSE;

  if (self->previewed > 0)
    has_wall = change_weight (recording, &(Row){ self->preview_row, .weight = self->previewed }, 0);
  self->previewed = 0;
  for (guint i = 0; i < self->rows->len; i++)
    has_wall |= change_weight (recording, &g_array_index (self->rows, Row, i), samples[i].weight);
  return has_wall;
}

static void
add_unsampled (HwTickAccount *self, HwRecording *recording, guint index, gint64 cpu,
               gboolean has_wall)
{
  hw_recording_add_times (recording, g_array_index (self->samples, HwTickSample, index).time,
                          g_array_index (self->rows, Row, index).thread,
                          hw_builder_intern_marker (recording->builder, HW_NAME_UNSAMPLED),
                          &(HwTimes){ .wall = has_wall ? cpu : 0, .cpu = cpu });
}

static gint64
preview (HwTickAccount *self, HwRecording *recording)
{
  gint64 earlier = self->previewed, taken, before;
  g_autofree HwTickSample *samples = judge (self, recording, self->samples->len, &taken, &before);
  gboolean has_wall;

  if (earlier == 0 && taken <= before / 4)
    return 0;

  has_wall = apply (self, recording, samples);
  self->preview_row = hw_builder_count_samples (recording->builder);
  if (taken > 0)
    add_unsampled (self, recording, self->samples->len - 1, taken, has_wall);
  if (hw_builder_count_samples (recording->builder) > self->preview_row)
    self->previewed = taken;
  return self->previewed - earlier;
}

static gint64
correct (HwTickAccount *self, HwRecording *recording, guint n_samples)
{
  gint64 earlier = self->previewed, taken, before, passed = 0, placed = 0;
  g_autofree HwTickSample *samples = judge (self, recording, n_samples, &taken, &before);
  gboolean has_wall = apply (self, recording, samples);

  /* It is spread as the samples are, a tick or more at a time, so the timeline keeps its shape. */
  for (guint i = 0; i < n_samples && placed < taken; i++) {
    gint64 due;

    passed += g_array_index (self->samples, HwTickSample, i).weight;
    due = passed < before ? (gint64) ((double) taken * (double) passed / (double) before) : taken;
    if (due - placed >= hw_clock_get_tick () || due == taken) {
      add_unsampled (self, recording, i, due - placed, has_wall);
      placed = due;
    }
  }

  g_array_remove_range (self->samples, 0, n_samples);
  g_array_remove_range (self->rows, 0, n_samples);
  self->next_preview = G_MAXINT64;
  return taken - earlier;
}

gint64
hw_tick_account_settle (HwTickAccount *self, HwRecording *recording, gboolean all)
{
  gint64 now = hw_recording_now (recording);
  const HwTickSample *samples;
  guint n_samples = 0;

  if (self->samples == NULL || self->samples->len == 0)
    return 0;
  if (all)
    return correct (self, recording, self->samples->len);

  /* All threads keep to the same stretches, since a change copies the whole column of weights. */
  samples = (const HwTickSample *) self->samples->data;
  while (n_samples < self->samples->len && samples[n_samples].time < (now / STRETCH - 1) * STRETCH)
    n_samples++;
  if (n_samples == self->samples->len ||
      (n_samples > 0 && samples[n_samples].time - samples[0].time >= STRETCH / 2)) {
    self->budget = (HwTickBudget){ 0 };
    return correct (self, recording, n_samples);
  }

  if (now < self->next_preview || now - samples[0].time < HW_SECOND)
    return 0;
  self->next_preview = (now / HW_SECOND + 1) * HW_SECOND;
  return preview (self, recording);
}

void
hw_tick_account_warn (HwRecording *recording, const char *name)
{
  hw_recording_say (
      recording, HW_MESSAGE_WARNING,
      _ ("“%s” runs in step with the kernel’s tick, so the timer cannot tell where some of its time went. That time is under [unsampled]. The kernel sampler can: record it again with “hotwick-cli record --ask-rights”."),
      name);
}
