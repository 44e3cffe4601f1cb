/* Says why a recording in heap mode has no snapshot. The reader of each agent takes them. */

#include "config.h"

#include "engine/recording/hw-source.h"

#include <glib/gi18n.h>

#define TIME_TO_START (5 * HW_SECOND)

static void
point_to_alloc (HwRecording *recording)
{
  hw_recording_fail_to_register (
      recording, "%s",
      _ ("No .NET or Mono program has started, and only those have a heap to take snapshots of. To find the leaks of a native program, measure Allocations (--mode=alloc)."));
}

static void
drain (HwSource *source)
{
  HwRecording *recording = source->recording;
  const HwHeapRequests *requests = &recording->heap;
  gint64 now = hw_recording_now (recording);

  if (!requests->has_runtime && now > TIME_TO_START)
    point_to_alloc (recording);
  else if (!requests->was_heard && requests->open_until != 0 && now > requests->open_until)
    hw_recording_fail_to_register (
        recording, "%s",
        _ ("A snapshot was asked for while no .NET or Mono program of yours was running. Try again once it has started."));
}

static void
stop (HwSource *source)
{
  HwRecording *recording = source->recording;

  if (!recording->heap.has_runtime)
    point_to_alloc (recording);
  else if (!recording->heap.has_failed &&
           hw_builder_count (recording->builder, HW_TABLE_HEAP_SNAPSHOTS) == 0)
    hw_recording_fail_to_register (
        recording, "%s",
        _ ("The program ended before a snapshot was taken. One is taken as it exits normally, but not if it crashes or a signal ends it. Take a snapshot while it runs, or set a time limit (--duration)."));
}

static void
free_source (HwSource *source)
{
  g_free (source);
}

HwSourceNew hw_heap_source_new;

HwSource *
hw_heap_source_new (HwRecording *recording)
{
  static const HwSourceClass class = { .drain = drain, .stop = stop, .free = free_source };

  if (recording->options->modes != HW_MODE_HEAP)
    return NULL;
  return g_memdup2 (&(HwSource){ &class, recording }, sizeof (HwSource));
}
