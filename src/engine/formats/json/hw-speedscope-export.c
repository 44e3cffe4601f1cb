#include "config.h"

#include "engine/formats/json/hw-speedscope.h"

#include "engine/base/hw-compare.h"
#include "engine/formats/hw-json-writer.h"
#include "engine/formats/hw-limits.h"
#include "engine/formats/hw-output.h"
#include "engine/formats/hw-totals.h"

#define SCHEMA "https://www.speedscope.app/file-format-schema.json"

typedef struct {
  gint64 time;
  gint64 weight;
  guint32 thread;
  guint32 stack;
} Sample;

typedef struct {
  const HwProfile *profile;
  HwOutput output;
  HwJsonWriter *json;
  GArray *samples;
  HwPairs frames; /* the functions that are used */
  GArray *path;
} Writer;

static int
compare_samples (gconstpointer a, gconstpointer b)
{
  const Sample *first = a, *second = b;

  if (first->thread != second->thread)
    return first->thread < second->thread ? -1 : 1;
  return HW_COMPARE (first->time, second->time);
}

/* Samples keep their order in time, unless some are frees: speedscope refuses a negative weight. */
static void
collect_samples (Writer *self, const HwTotals *totals)
{
  const HwSamples *samples = &self->profile->samples;
  gboolean in_order = !self->profile->info.untimed;

  for (guint32 i = 0; i < self->profile->n_samples; i++)
    in_order &= samples->weights[0][i] >= 0;

  for (guint32 i = 0; i < (in_order ? self->profile->n_samples : totals->rows.length); i++) {
    Sample sample = in_order
                        ? (Sample){ samples->time[i], samples->weights[0][i], samples->thread[i],
                                    samples->stack[i] }
                        : (Sample){ 0, hw_totals_get (totals, i)[0], totals->rows.pairs[i].first,
                                    totals->rows.pairs[i].second };

    if (sample.weight != 0)
      g_array_append_val (self->samples, sample);
  }
  g_array_sort (self->samples, compare_samples);
}

/* Neighbours with the same stack look the same as one sample. */
static void
merge_samples (Writer *self)
{
  Sample *samples = (Sample *) (gpointer) self->samples->data;
  guint n_kept = 0;

  for (guint i = 0; i < self->samples->len; i++) {
    if (n_kept > 0 && samples[n_kept - 1].thread == samples[i].thread &&
        samples[n_kept - 1].stack == samples[i].stack)
      samples[n_kept - 1].weight += samples[i].weight;
    else
      samples[n_kept++] = samples[i];
  }
  g_array_set_size (self->samples, n_kept);
}

static void
write_stack (Writer *self, guint32 stack)
{
  const HwProfile *profile = self->profile;

  g_array_set_size (self->path, 0);
  for (; stack != HW_NONE; stack = profile->stacks[stack].parent) {
    guint32 location = profile->frames[profile->stacks[stack].frame].location;

    for (; location != HW_NONE; location = profile->locations[location].caller)
      g_array_append_val (self->path, profile->locations[location].function);
  }

  hw_json_writer_begin_array (self->json, NULL);
  for (guint i = self->path->len; i-- > 0;)
    hw_json_writer_int (self->json, NULL,
                        hw_pairs_intern (&self->frames, g_array_index (self->path, guint32, i), 0));
  hw_json_writer_end (self->json);
}

static void
write_thread (Writer *self, const char *name, guint first, guint end)
{
  static const char *const units[HW_N_UNITS] = { "none", "nanoseconds", "bytes" };
  const HwMetric *metric = &self->profile->metrics[0];
  HwJsonWriter *json = self->json;
  gint64 total = 0;

  hw_json_writer_begin_object (json, NULL);
  hw_json_writer_string (json, "name", name);
  hw_json_writer_string (json, "type", "sampled");
  hw_json_writer_string (json, "unit", units[metric->unit]);
  hw_json_writer_begin_array (json, "samples");
  for (guint i = first; i < end && hw_output_step (&self->output, i, self->samples->len); i++)
    write_stack (self, g_array_index (self->samples, Sample, i).stack);
  hw_json_writer_end (json);

  hw_json_writer_begin_array (json, "weights");
  for (guint i = first; i < end && hw_output_step (&self->output, end, self->samples->len); i++) {
    gint64 weight = g_array_index (self->samples, Sample, i).weight;

    hw_json_writer_decimal (json, NULL, weight, metric->decimals);
    total += weight;
  }
  hw_json_writer_end (json);
  hw_json_writer_int (json, "startValue", 0);
  hw_json_writer_decimal (json, "endValue", total, metric->decimals);
  hw_json_writer_end (json);
}

static void
write_threads (Writer *self)
{
  if (self->samples->len == 0)
    write_thread (self, "", 0, 0);

  for (guint first = 0, end = 0; first < self->samples->len; first = end) {
    guint32 thread = g_array_index (self->samples, Sample, first).thread;
    g_autofree char *label = hw_item_dup_label (self->profile, (HwItem){ HW_ITEM_THREAD, thread });

    while (end < self->samples->len && g_array_index (self->samples, Sample, end).thread == thread)
      end++;
    write_thread (self, label, first, end);
  }
}

static void
write_frames (Writer *self)
{
  const HwProfile *profile = self->profile;

  hw_json_writer_begin_array (self->json, "frames");
  for (guint32 i = 0; i < self->frames.length && hw_output_step (&self->output, 1, 1); i++) {
    const HwFunction *function = &profile->functions[self->frames.pairs[i].first];

    hw_json_writer_begin_object (self->json, NULL);
    hw_json_writer_string (self->json, "name", profile->strings[function->name]);
    if (function->file != HW_NONE)
      hw_json_writer_string (self->json, "file",
                             profile->strings[profile->files[function->file].path]);
    if (function->line != 0)
      hw_json_writer_int (self->json, "line", function->line);
    hw_json_writer_end (self->json);
  }
  hw_json_writer_end (self->json);
}

static void
write_document (Writer *self, const HwExport *job)
{
  g_autofree char *command = hw_export_join_command (job);
  g_autoptr (HwJsonWriter) json = hw_json_writer_new (self->output.text, HW_JSON_COMPACT);

  self->json = json;
  hw_json_writer_begin_object (json, NULL);
  hw_json_writer_string (json, "$schema", SCHEMA);
  hw_json_writer_string (json, "exporter", "hotwick@" HW_VERSION);
  if (command != NULL)
    hw_json_writer_string (json, "name", command);
  hw_json_writer_begin_array (json, "profiles");
  write_threads (self);
  hw_json_writer_end (json);
  hw_json_writer_begin_object (json, "shared");
  write_frames (self);
  hw_json_writer_end (json);
  hw_json_writer_end (json);
}

static gboolean
check_size (const Writer *self, const HwTotals *totals, GError **error)
{
  guint64 n_frames = 0;

  for (guint i = 0; i < self->samples->len; i++)
    n_frames += totals->depths[g_array_index (self->samples, Sample, i).stack];
  return n_frames <= HW_MAX_EXPORTED_FRAMES || hw_limits_refuse (HW_LIMIT_EXPORTED_FRAMES, error);
}

gboolean
hw_speedscope_export (const HwExport *job, GOutputStream *stream, GError **error)
{
  g_autoptr (HwTotals) totals = hw_totals_new (job, TRUE, error);
  g_autoptr (GArray) samples = g_array_new (FALSE, FALSE, sizeof (Sample));
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (guint32));
  Writer self = { .samples = samples, .path = path };
  gboolean written;

  if (totals == NULL || !hw_totals_check_positive (totals, "speedscope", error))
    return FALSE;

  self.profile = totals->profile;
  collect_samples (&self, totals);
  merge_samples (&self);
  if (!check_size (&self, totals, error))
    return FALSE;

  hw_output_init (&self.output, job, stream);
  write_document (&self, job);
  written = hw_output_finish (&self.output, error);
  hw_output_clear (&self.output);
  hw_pairs_clear (&self.frames);
  return written;
}
