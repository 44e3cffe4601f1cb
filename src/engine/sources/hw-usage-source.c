/* Turns the supervisor's running totals into readings for the timeline. */

#include "engine/recording/hw-source.h"

/* A rate over less than this is mostly rounding. */
#define SHORTEST_PERIOD (10 * HW_MILLISECOND)

typedef struct {
  HwSource source;
  HwControl last;
} UsageSource;

static void
add_reading (HwRecording *recording, HwCounter counter, gint64 time, gint64 value)
{
  hw_builder_add (recording->builder, HW_TABLE_READINGS,
                  &(HwReading){ .time = time, .value = value, .counter = counter });
}

/* The kernel counts in ticks, so one period can seem to hold more than the machine has. */
static gint64
get_rate (HwRecording *recording, guint64 before, guint64 after, gint64 period)
{
  gint64 limit = (gint64) hw_builder_get_info (recording->builder)->n_processors * 1000;
  gint64 rate = after > before ? (gint64) (after - before) * 1000 / period : 0;

  return MIN (rate, limit);
}

static void
receive (HwSource *source, HwDelivery *delivery)
{
  UsageSource *self = (UsageSource *) source;
  HwRecording *recording = source->recording;
  const HwControl *now = &delivery->packet.control;
  gint64 period = (gint64) (now->time - self->last.time);
  gint64 time;

  if (now->type != HW_CONTROL_USAGE || period < SHORTEST_PERIOD)
    return;

  time = hw_recording_convert_time (recording, now->time);
  if (self->last.time != 0) {
    if (hw_target_has_program (&recording->options->target) ||
        recording->options->target.kind != HW_TARGET_SYSTEM)
      add_reading (
          recording, HW_COUNTER_TARGET_CPU, time,
          get_rate (recording, self->last.usage.target_cpu, now->usage.target_cpu, period));
    add_reading (recording, HW_COUNTER_SYSTEM_CPU, time,
                 get_rate (recording, self->last.usage.system_cpu, now->usage.system_cpu, period));
  }
  if (now->usage.resident > 0)
    add_reading (recording, HW_COUNTER_RESIDENT, time, (gint64) now->usage.resident);
  self->last = *now;
}

HwSourceNew hw_usage_source_new;

HwSource *
hw_usage_source_new (HwRecording *recording)
{
  static const HwSourceClass class = { .receive = receive, .free = (void (*) (HwSource *)) g_free };
  UsageSource *self = g_new0 (UsageSource, 1);

  self->source = (HwSource){ &class, recording };
  return &self->source;
}
