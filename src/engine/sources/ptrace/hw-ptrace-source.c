/* Samples a running process with ptrace, where the kernel sampler is not allowed. */

#include "config.h"

#include "engine/linux/hw-procfs.h"
#include "engine/process/hw-copy-walker.h"
#include "engine/recording/hw-source.h"
#include "engine/sources/ptrace/hw-stopper.h"

#include <glib/gi18n.h>

/* Each stop costs the thread two trips through the scheduler. */
#define SHORTEST_INTERVAL (4 * HW_MILLISECOND)

typedef struct {
  HwSource source;
  HwProcess *process; /* NULL until the recording starts */
  HwCopyWalker *walker;
  HwStopper *stopper;
  char *children; /* as they were at the start */
} PtraceSource;

static gboolean
connect_to (HwSource *source, const HwPlan *plan, guint32 supervisor, GError **error)
{
  return hw_stopper_check (source->recording->options->target.pid, error);
}

static void
receive (HwSource *source, HwDelivery *delivery)
{
  PtraceSource *self = (PtraceSource *) source;
  HwRecording *recording = source->recording;
  HwInfo *info = hw_builder_get_info (recording->builder);

  if (delivery->packet.control.type != HW_CONTROL_STARTED)
    return;

  recording->has_data = TRUE;
  info->sampler = g_strdup ("ptrace");
  info->interval = MAX (info->interval, SHORTEST_INTERVAL);
  hw_recording_say (
      recording, HW_MESSAGE_WARNING,
      _ ("The ptrace sampler stops each running thread, at most %.0f times a second. A stop can make a system call such as epoll_wait fail with EINTR. Child processes are not recorded."),
      (double) HW_SECOND / (double) info->interval);

  self->process = hw_process_table_get (recording->processes, recording->options->target.pid);
  hw_process_get_space (self->process);
  hw_lineage_look_up (recording->lineage, self->process);
}

static gboolean
attach (HwSource *source, const HwPlan *plan, GError **error)
{
  PtraceSource *self = (PtraceSource *) source;
  const HwOptions *options = source->recording->options;
  gint64 interval = hw_builder_get_info (source->recording->builder)->interval;

  self->children = hw_procfs_describe_children (options->target.pid);
  self->stopper = hw_stopper_new (options, interval, error);
  return self->stopper != NULL;
}

static void
read_stop (PtraceSource *self, const HwStop *stop)
{
  HwRecording *recording = self->source.recording;
  gint64 time = hw_recording_convert_time (recording, stop->time);
  HwThreadTable *threads = self->process->threads;
  HwStackCopy copy;
  gboolean truncated;
  guint32 stack;

  switch (stop->kind) {
  case HW_STOP_SAMPLE:
    hw_stop_get_copy (stop, &copy);
    stack = hw_copy_walker_intern_stack (self->walker, self->process, &copy, time, &truncated);
    hw_recording_add_sample (recording, time, hw_thread_table_get_row (threads, stop->tid), stack,
                             stop->cpu, truncated);
    break;
  case HW_STOP_UNSAMPLED:
    hw_recording_add_times (recording, time, hw_thread_table_get_row (threads, stop->tid),
                            hw_builder_intern_marker (recording->builder, HW_NAME_UNSAMPLED),
                            &(HwTimes){ stop->cpu, stop->cpu });
    hw_recording_say (
        recording, HW_MESSAGE_WARNING, "%s",
        _ ("No samples were taken while Hotwick was suspended or could not keep up. That time is under [unsampled]."));
    break;
  case HW_STOP_REFUSED:
    hw_builder_get_info (recording->builder)->lacks_data = TRUE;
    hw_recording_say (
        recording, HW_MESSAGE_WARNING,
        _ ("Some samples could not be taken: %s. A debugger may have attached, or the process has changed its rights."),
        g_strerror (stop->refusal));
    break;
  case HW_STOP_THREAD_ENDED:
    hw_thread_table_end (threads, stop->tid, time);
    break;
  case HW_STOP_MAPS:
    hw_address_space_set_maps (hw_process_get_space (self->process), (const char *) stop->bytes);
    break;
  default:
    break;
  }
}

static void
note_children (PtraceSource *self)
{
  HwRecording *recording = self->source.recording;
  g_autofree char *children = hw_procfs_describe_children (recording->options->target.pid);

  if (recording->options->children && children != NULL && g_strcmp0 (children, self->children) != 0)
    hw_builder_get_info (recording->builder)->lacks_data = TRUE;
}

static void
drain (HwSource *source)
{
  PtraceSource *self = (PtraceSource *) source;
  HwRecording *recording = source->recording;
  HwStop *stop;

  while ((stop = hw_stopper_take (self->stopper)) != NULL) {
    read_stop (self, stop);
    g_free (stop);
  }

  note_children (self);
  hw_stopper_set_paused (self->stopper,
                         hw_recording_was_paused (recording, hw_recording_now (recording)));
  hw_builder_get_info (recording->builder)->lacks_data |= hw_stopper_has_failed (self->stopper);
  if (hw_stopper_has_failed (self->stopper))
    hw_recording_say (recording, HW_MESSAGE_WARNING, "%s",
                      _ ("The samples end early, because Hotwick’s tracer process was killed."));
}

static void
stop (HwSource *source)
{
  drain (source);
  g_clear_pointer (&((PtraceSource *) source)->stopper, hw_stopper_free);
}

static void
free_source (HwSource *source)
{
  PtraceSource *self = (PtraceSource *) source;

  g_clear_pointer (&self->stopper, hw_stopper_free);
  g_free (self->children);
  hw_copy_walker_free (self->walker);
  g_free (self);
}

HwSourceNew hw_ptrace_source_new;

HwSource *
hw_ptrace_source_new (HwRecording *recording)
{
  static const HwSourceClass class = {
    .connect = connect_to,
    .attach = attach,
    .receive = receive,
    .drain = drain,
    .stop = stop,
    .free = free_source,
  };
  PtraceSource *self;

  if (recording->options->target.kind != HW_TARGET_PROCESS)
    return NULL;

  self = g_new0 (PtraceSource, 1);
  self->source = (HwSource){ &class, recording };
  self->walker =
      hw_copy_walker_new (recording->builder, recording->symbolizer, recording->options->depth);
  return &self->source;
}
