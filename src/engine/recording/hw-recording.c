#include "engine/recording/hw-recording.h"

#include "engine/base/hw-error.h"
#include "engine/linux/hw-clock.h"
#include "engine/linux/hw-procfs.h"

static GStrv
copy_as_text (GStrv strings)
{
  GStrv copy = g_new0 (char *, g_strv_length (strings) + 1);

  for (gsize i = 0; strings[i] != NULL; i++)
    copy[i] = g_utf8_make_valid (strings[i], -1);
  return copy;
}

void
hw_recording_init (HwRecording *self, const HwOptions *options)
{
  g_autofree char *folder =
      g_canonicalize_filename (options->folder != NULL ? options->folder : ".", NULL);
  g_auto (GStrv) command = hw_target_dup_command (&options->target);
  HwInfo *info;

  *self = (HwRecording){
    .options = options,
    .builder = hw_builder_new (),
    .pauses = g_array_new (FALSE, FALSE, sizeof (gint64)),
  };
  self->symbolizer = hw_symbolizer_new (self->builder);
  self->processes = hw_process_table_new (self->builder, self->symbolizer);
  self->lineage = hw_process_table_get_lineage (self->processes);
  /* Other people's secrets are in their arguments. */
  self->lineage->keeps_commands = options->target.kind != HW_TARGET_SYSTEM;
  self->downloads = hw_downloads_new ();
  self->hold_ups = hw_hold_ups_new (self->builder);
  if (options->debuginfod)
    hw_symbolizer_set_downloads (self->symbolizer, self->downloads);
  self->cpu_metric = self->samples_metric = self->wall_metric = HW_NONE;
  if ((options->modes & HW_MODE_WALL) != 0)
    self->wall_metric = hw_builder_intern_metric (self->builder, "wall", HW_UNIT_NANOSECONDS);
  if ((options->modes & (HW_MODE_CPU | HW_MODE_WALL)) != 0) {
    self->cpu_metric = hw_builder_intern_metric (self->builder, "cpu", HW_UNIT_NANOSECONDS);
    self->samples_metric = hw_builder_intern_metric (self->builder, "samples", HW_UNIT_COUNT);
  }

  info = hw_builder_get_info (self->builder);
  info->command = command != NULL ? copy_as_text (command) : NULL;
  info->folder = hw_target_has_program (&options->target) ? g_utf8_make_valid (folder, -1) : NULL;
  info->mode = g_strdup (hw_choices_find (hw_modes_list (), options->modes)->name);
  info->started_at = g_get_real_time ();
  info->interval = (options->modes & (HW_MODE_CPU | HW_MODE_WALL)) != 0
                       ? (gint64) options->interval_us * 1000
                       : (gint64) options->snapshot_interval_ms * 1000000;
  info->n_processors = g_get_num_processors ();
}

void
hw_recording_clear (HwRecording *self)
{
  g_queue_clear_full (&self->failures, (GDestroyNotify) g_error_free);
  g_clear_pointer (&self->hold_ups, hw_hold_ups_free);
  g_clear_pointer (&self->pauses, g_array_unref);
  g_datalist_clear (&self->shared);
  g_clear_pointer (&self->processes, hw_process_table_free);
  g_clear_pointer (&self->symbolizer, hw_symbolizer_free);
  g_clear_pointer (&self->downloads, hw_downloads_unref);
  g_clear_pointer (&self->builder, hw_builder_free);
}

gint64
hw_recording_now (const HwRecording *self)
{
  return hw_clock_read (CLOCK_MONOTONIC) - self->origin;
}

gint64
hw_recording_convert_time (const HwRecording *self, guint64 monotonic)
{
  guint64 now = hw_recording_now (self);

  if (monotonic < (guint64) self->origin)
    return 0;
  return (gint64) MIN (monotonic - self->origin, now);
}

void
hw_recording_set_paused (HwRecording *self, gboolean paused)
{
  gint64 now = hw_recording_now (self);

  if (paused != (self->pauses->len % 2 == 1))
    g_array_append_val (self->pauses, now);
}

static guint
count_pauses_before (const HwRecording *self, gint64 time)
{
  guint n_before = self->pauses->len;

  while (n_before > 0 && g_array_index (self->pauses, gint64, n_before - 1) > time)
    n_before--;
  return n_before;
}

gboolean
hw_recording_was_paused (const HwRecording *self, gint64 time)
{
  return count_pauses_before (self, time) % 2 == 1;
}

/* A row with no weight says that the thread did not sleep between its time and the next row's. */
static void
mark_hold_up (HwRecording *self, gint64 time, guint32 thread, guint32 stack, gint64 cpu)
{
  gint64 since =
      hw_hold_ups_add_sample (self->hold_ups, thread, time, cpu, hw_recording_now (self));

  if (since >= 0 && count_pauses_before (self, since) == count_pauses_before (self, time))
    hw_builder_add_sample (self->builder, since, thread, stack, 0, (gint64[HW_MAX_METRICS]){ 0 });
}

static void
add_held_up (HwRecording *self, gint64 time, guint32 thread, guint32 stack, gint64 length)
{
  gint64 weights[HW_MAX_METRICS] = { 0 };

  weights[self->wall_metric] = length;
  hw_builder_add_sample (self->builder, time, thread, stack, 0, weights);
  hw_builder_set_wait (self->builder, HW_WAIT_PROCESSOR);
}

void
hw_recording_add_times (HwRecording *self, gint64 time, guint32 thread, guint32 stack,
                        const HwTimes *times)
{
  gint64 held_up = self->wall_metric != HW_NONE && times->wait == HW_WAIT_NONE && times->cpu > 0
                       ? MAX (times->wall - times->cpu, 0)
                       : 0;
  gint64 weights[HW_MAX_METRICS] = { 0 };

  if (self->cpu_metric == HW_NONE || hw_recording_was_paused (self, time))
    return;

  if (held_up > 0)
    add_held_up (self, MAX (time - times->cpu, 0), thread, stack, held_up);
  if (times->cpu > 0 && times->n_samples > 0)
    mark_hold_up (self, time, thread, stack, times->cpu);
  if (self->wall_metric != HW_NONE)
    weights[self->wall_metric] = times->wall - held_up;
  weights[self->cpu_metric] = times->cpu;
  weights[self->samples_metric] = times->n_samples;
  hw_builder_add_sample (self->builder, time, thread, stack, 0, weights);
  if (times->wait != HW_WAIT_NONE)
    hw_builder_set_wait (self->builder, times->wait);
  if (times->truncated)
    hw_builder_get_info (self->builder)->truncated_samples += times->n_samples;
}

void
hw_recording_add_sample (HwRecording *self, gint64 time, guint32 thread, guint32 stack,
                         gint64 weight, gboolean truncated)
{
  hw_recording_add_times (self, time, thread, stack, &(HwTimes){ weight, weight, 1, truncated });
}

void
hw_recording_fail_to_register (HwRecording *self, const char *format, ...)
{
  guint32 n_messages = hw_builder_count (self->builder, HW_TABLE_MESSAGES);
  g_autoptr (GError) error = NULL;
  va_list arguments;

  va_start (arguments, format);
  error = g_error_new_valist (HW_ERROR, HW_ERROR_UNSUPPORTED, format, arguments);
  va_end (arguments);

  /* A thousand processes may fail alike. */
  hw_recording_say (self, HW_MESSAGE_WARNING, "%s", error->message);
  if (hw_builder_count (self->builder, HW_TABLE_MESSAGES) > n_messages)
    g_queue_push_tail (&self->failures, g_steal_pointer (&error));
}
