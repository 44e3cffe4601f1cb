/* Gets the agent loaded, keeps a reader for each process that reports in, and says so when the
 * program or some of its descendants do not. */

#include "config.h"

#include "engine/recording/hw-source.h"
#include "engine/sources/agent/hw-agent-parts.h"
#include "engine/sources/agent/hw-agent-preload.h"
#include "engine/sources/agent/hw-agent-reader.h"
#include "engine/sources/agent/hw-unrecorded.h"
#include "wire/hw-obstacle.h"

#include <errno.h>
#include <glib/gi18n.h>

#define TIME_TO_REGISTER (3 * HW_SECOND)
#define DEFAULT_RING_MIB 4
/* Beyond this many processes at once, programs are found by path, to spare descriptors. */
#define MAX_OPEN_PROGRAMS 256

typedef struct {
  HwSource source;
  HwSettings settings;
  HwRecord *scratch;
  GHashTable *readers; /* by pid */
  gboolean heard;      /* from an agent, or that there will be none */
  HwUnrecorded *unrecorded;
  gint64 seen_cpu; /* of all the processes that the supervisor has found */
} AgentSource;

static gboolean
prepare (HwSource *source, HwPlan *plan, GError **error)
{
  const HwOptions *options = source->recording->options;
  gulong ring_mib = options->buffer_mib > 0 ? options->buffer_mib : DEFAULT_RING_MIB;

  plan->settings = (HwSettings){
    .flags = (options->threads ? HW_SETTING_THREADS : 0) |
             (options->inlining ? 0 : HW_SETTING_NO_INLINING),
    .modes = options->modes,
    .events = options->events,
    .interval = options->interval_us * 1000,
    .depth = options->depth,
    .data_size = 1u << g_bit_storage (ring_mib * 1024 * 1024 - 1),
  };
  hw_agent_parts_configure (&plan->settings, options);
  return options->target.kind == HW_TARGET_PROCESS ||
         hw_agent_preload (&plan->command, plan->socket_name, &plan->settings, error);
}

static void
start (AgentSource *self, const HwControl *started)
{
  HwRecording *recording = self->source.recording;
  gboolean has_perf = (started->start.settings.flags & HW_SETTING_PERF) != 0;

  self->settings = started->start.settings;
  self->scratch = hw_agent_memory_new_scratch (&self->settings);
  if (recording->cpu_metric == HW_NONE)
    return;

  hw_builder_get_info (recording->builder)->sampler = g_strdup (has_perf ? "perf" : "timer");

  if (!has_perf)
    hw_recording_say (
        recording, HW_MESSAGE_INFO, "%s",
        _ ("The perf clock is not allowed here, so samples are taken at the kernel’s tick. There may be fewer than asked for; the totals are still right."));
}

static void
refuse_process (AgentSource *self, int number)
{
  self->heard = TRUE;
  hw_recording_fail_to_register (
      self->source.recording,
      _ ("A process could not be given shared memory, and is not in the profile: %s. Check the limits on memory, file size and open files."),
      g_strerror (number));
}

static void
end_process (AgentSource *self, guint32 pid, gint64 time)
{
  HwAgentReader *reader = g_hash_table_lookup (self->readers, GUINT_TO_POINTER (pid));

  if (reader != NULL) {
    hw_agent_reader_finish (reader, self->scratch, time);
    g_hash_table_remove (self->readers, GUINT_TO_POINTER (pid));
  }
}

static void
note_beginning (HwRecording *recording, const HwControl *control, gint64 time)
{
  HwProcess *process = hw_process_table_get (recording->processes, control->pid);
  gboolean was_running = recording->options->target.kind == HW_TARGET_PROCESS;

  hw_lineage_begin (process, control->process.parent, was_running ? 0 : time);
  if (was_running)
    hw_lineage_look_up (recording->lineage, process);
}

static void
note_ending (HwRecording *recording, const HwControl *control, gint64 time)
{
  HwProcess *process = hw_process_table_find (recording->processes, control->pid);

  if (process != NULL)
    hw_lineage_end (process, control->exit.status, time);
  hw_process_table_remove (recording->processes, control->pid);
}

static void
add_process (AgentSource *self, HwDelivery *delivery, gint64 time)
{
  const HwControl *control = &delivery->packet.control;
  gpointer key = GUINT_TO_POINTER (control->pid);
  HwAgentReader *previous = g_hash_table_lookup (self->readers, key);
  HwAgentMemory memory;
  HwAgentReader *reader;
  gint64 unrecorded_cpu;
  int program_fd = -1;

  if (!hw_agent_memory_map (&memory, delivery->fds[0], &control->process.settings)) {
    refuse_process (self, delivery->fds[0] < 0 ? EMFILE : errno);
    end_process (self, control->pid, time);
    return;
  }

  if (g_hash_table_size (self->readers) < MAX_OPEN_PROGRAMS)
    program_fd = g_steal_fd (&delivery->fds[1]);
  if (previous != NULL)
    hw_agent_reader_finish (previous, self->scratch, time);
  unrecorded_cpu = hw_unrecorded_end (self->unrecorded, control->pid, time, FALSE);
  reader = hw_agent_reader_new (self->source.recording, &memory, control->pid,
                                control->process.name, program_fd, previous);
  hw_agent_reader_skip_cpu (reader, unrecorded_cpu);
  note_beginning (self->source.recording, control, time);
  g_hash_table_insert (self->readers, key, reader);
  self->heard = TRUE;
}

static void
note_unrecorded (AgentSource *self, const HwControl *control, gint64 time)
{
  HwAgentReader *reader = g_hash_table_lookup (self->readers, GUINT_TO_POINTER (control->pid));
  HwHandover handover = { 0 };

  if (reader != NULL) {
    gint64 since = hw_recording_convert_time (self->source.recording, control->unrecorded.since);

    handover =
        hw_agent_reader_hand_over (reader, self->scratch, since, control->unrecorded.first_cpu);
    g_hash_table_remove (self->readers, GUINT_TO_POINTER (control->pid));
  }
  hw_unrecorded_update (self->unrecorded, control, time, &handover);

  /* There the agent stays out on purpose, which is no failure to start. */
  if (control->unrecorded.obstacle == HW_OBSTACLE_EMULATOR)
    self->heard = self->source.recording->has_data = TRUE;
}

static void
pass_to_reader (AgentSource *self, HwDelivery *delivery)
{
  HwAgentReader *reader =
      g_hash_table_lookup (self->readers, GUINT_TO_POINTER (delivery->packet.control.pid));

  if (reader != NULL)
    hw_agent_reader_receive (reader, delivery);
}

static void
receive (HwSource *source, HwDelivery *delivery)
{
  AgentSource *self = (AgentSource *) source;
  const HwControl *control = &delivery->packet.control;
  gint64 time = hw_recording_convert_time (source->recording, control->time);

  switch (control->type) {
  case HW_CONTROL_STARTED:
    start (self, control);
    break;
  case HW_CONTROL_PROCESS:
    add_process (self, delivery, time);
    break;
  case HW_CONTROL_PROCESS_ENDED:
    end_process (self, control->pid, time);
    hw_unrecorded_end (self->unrecorded, control->pid, time, TRUE);
    note_ending (source->recording, control, time);
    break;
  case HW_CONTROL_UNRECORDED:
    note_unrecorded (self, control, time);
    break;
  case HW_CONTROL_MARK_RING:
    pass_to_reader (self, delivery);
    break;
  case HW_CONTROL_USAGE:
    self->seen_cpu = (gint64) control->usage.target_cpu;
    break;
  case HW_CONTROL_REFUSED:
    refuse_process (self, control->failure.error);
    break;
  case HW_CONTROL_ALL_EXITED:
    hw_unrecorded_settle (self->unrecorded, (gint64) control->exit.cpu, self->seen_cpu);
    break;
  default:
    break;
  }
}

static void
report_silence (AgentSource *self)
{
  HwRecording *recording = self->source.recording;

  if (!self->heard)
    hw_recording_fail_to_register (
        recording,
        _ ("“%s” did not load Hotwick’s agent, so it is not being sampled. It may have failed to start, or be run by a statically linked or sandboxed program. Check its output, and record a dynamically linked program directly."),
        hw_builder_get_info (recording->builder)->command[0]);
  self->heard = TRUE;
}

static void
drain (HwSource *source)
{
  AgentSource *self = (AgentSource *) source;
  GHashTableIter iter;
  gpointer reader;

  g_hash_table_iter_init (&iter, self->readers);
  while (g_hash_table_iter_next (&iter, NULL, &reader))
    hw_agent_reader_drain (reader, self->scratch);

  if (hw_recording_now (source->recording) > TIME_TO_REGISTER)
    report_silence (self);
}

static gboolean
poll_readers (HwSource *source)
{
  AgentSource *self = (AgentSource *) source;
  gboolean is_wanted = (self->settings.modes & HW_MODE_WALL) != 0;
  GHashTableIter iter;
  gpointer reader;

  g_hash_table_iter_init (&iter, self->readers);
  while (is_wanted && g_hash_table_iter_next (&iter, NULL, &reader))
    hw_agent_reader_poll (reader, self->scratch);
  return is_wanted;
}

static void
stop (HwSource *source)
{
  AgentSource *self = (AgentSource *) source;
  GHashTableIter iter;
  gpointer reader;

  g_hash_table_iter_init (&iter, self->readers);
  while (g_hash_table_iter_next (&iter, NULL, &reader))
    hw_agent_reader_finish (reader, self->scratch, -1);
  g_hash_table_remove_all (self->readers);
  report_silence (self);
  hw_unrecorded_report (self->unrecorded);
}

static void
free_source (HwSource *source)
{
  AgentSource *self = (AgentSource *) source;

  g_hash_table_unref (self->readers);
  hw_unrecorded_free (self->unrecorded);
  g_free (self->scratch);
  g_free (self);
}

HwSourceNew hw_agent_source_new;

HwSource *
hw_agent_source_new (HwRecording *recording)
{
  static const HwSourceClass class = {
    .prepare = prepare,
    .receive = receive,
    .drain = drain,
    .stop = stop,
    .free = free_source,
    .poll = poll_readers,
  };
  AgentSource *self = g_new0 (AgentSource, 1);

  self->source = (HwSource){ &class, recording };
  self->readers = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) hw_agent_reader_free);
  self->unrecorded = hw_unrecorded_new (recording);
  return &self->source;
}
