#include "config.h"

#include "engine/sources/agent/calls/hw-calls.h"

#include <glib/gi18n.h>

/* Two million paths. Only the pages that are used take up memory. */
#define DEFAULT_AREA_MIB 64
#define TIME_TO_FIRST_CALL (5 * HW_SECOND)

static gboolean
prepare (HwSource *source, HwPlan *plan, GError **error)
{
  const HwCalls *self = (HwCalls *) source;
  const HwOptions *options = source->recording->options;
  HwSettings *settings = &plan->settings;

  settings->calls_size = (options->buffer_mib > 0 ? options->buffer_mib : DEFAULT_AREA_MIB) << 20;
  if (self->clock.cycles)
    settings->flags |= HW_SETTING_CYCLES;
  if (options->fold_recursion)
    settings->flags |= HW_SETTING_FOLD_RECURSION;
  if (self->is_coverage ? options->cover == NULL : options->own_code)
    settings->flags |= HW_SETTING_OWN_CODE;
  return TRUE;
}

static void
report_if_empty (HwCalls *self)
{
  HwRecording *recording = self->source.recording;
  const char *program = hw_builder_get_info (recording->builder)->command[0];

  if (self->has_calls || !recording->has_data || recording->pauses->len > 0)
    return;

  if (self->is_coverage && recording->options->cover != NULL)
    hw_recording_fail_to_register (
        recording,
        _ ("No instrumented module or assembly of “%s” matches “%s” so far. Check the names, and compile native code with -finstrument-functions."),
        program, recording->options->cover);
  else
    hw_recording_fail_to_register (
        recording,
        _ ("No calls of “%s” have been counted so far. Calls are counted in .NET, in Mono, and in C or C++ that is compiled with -finstrument-functions. For anything else, measure CPU time, which needs no rebuild."),
        program);
}

/* A runtime can work for long before it reaches the user's code, as in "dotnet run". */
static void
drain (HwSource *source)
{
  HwCalls *self = (HwCalls *) source;

  if (!self->has_runtime && hw_recording_now (source->recording) > TIME_TO_FIRST_CALL)
    report_if_empty (self);
}

static void
stop (HwSource *source)
{
  report_if_empty ((HwCalls *) source);
}

static void
free_source (HwSource *source)
{
  g_hash_table_unref (((HwCalls *) source)->with_lines);
  g_free (source);
}

HwSourceNew hw_calls_source_new;

HwSource *
hw_calls_source_new (HwRecording *recording)
{
  static const HwSourceClass class = {
    .prepare = prepare, .drain = drain, .stop = stop, .free = free_source
  };
  HwModes modes = recording->options->modes;
  HwCalls *self;

  if ((modes & (HW_MODE_CALLS | HW_MODE_COVERAGE)) == 0)
    return NULL;

  self = g_new0 (HwCalls, 1);
  self->source = (HwSource){ &class, recording };
  self->is_coverage = (modes & HW_MODE_COVERAGE) != 0;
  self->wall_metric = HW_NONE;
  if (!self->is_coverage)
    self->wall_metric = hw_builder_intern_metric (recording->builder, "wall", HW_UNIT_NANOSECONDS);
  self->calls_metric = hw_builder_intern_metric (recording->builder, "calls", HW_UNIT_COUNT);
  self->with_lines = g_hash_table_new (NULL, NULL);
  hw_call_clock_init (&self->clock);
  g_datalist_set_data (&recording->shared, HW_CALLS_KEY, self);
  return &self->source;
}
