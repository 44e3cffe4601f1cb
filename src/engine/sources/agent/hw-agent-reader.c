#include "config.h"

#include "engine/sources/agent/hw-agent-reader.h"

#include "engine/sources/agent/hw-cpu-account.h"

#include <glib/gi18n.h>
#include <unistd.h>

struct _HwAgentReader {
  HwAgentContext agent;
  HwAgentParts *parts;
  HwCpuAccount *account;
  gint64 n_lost;
};

static gboolean
read_notice (HwAgentContext *agent, const HwTextRecord *record)
{
  HwRecording *recording = agent->recording;
  const char *cause = g_strerror ((int) (record->detail % 256));

  switch (record->number) {
  case HW_NOTICE_NO_TIMER:
    hw_recording_say (recording, HW_MESSAGE_WARNING,
                      _ ("Some threads of “%s” got no CPU timer: %s. Raise “ulimit -i”."),
                      agent->name, cause);
    return TRUE;
  case HW_NOTICE_NO_PERF:
    hw_recording_say (
        recording, HW_MESSAGE_INFO,
        _ ("Some threads of “%s” got no perf clock (%s), and were sampled at the kernel’s tick."),
        agent->name, cause);
    return TRUE;
  case HW_NOTICE_NO_MEMORY:
    hw_recording_say (
        recording, HW_MESSAGE_WARNING,
        _ ("Some threads of “%s” were not sampled, because it had no memory to spare. Raise “ulimit -v”."),
        agent->name);
    return TRUE;
  case HW_NOTICE_32_BIT:
    hw_builder_get_info (recording->builder)->lacks_data = TRUE;
    hw_recording_say (
        recording, HW_MESSAGE_WARNING,
        _ ("“%s” is a 32-bit program, of which only CPU time, waiting time and allocations can be recorded. Build it for x86-64 to use the other modes."),
        agent->name);
    return TRUE;
  case HW_NOTICE_NO_POOL:
    hw_recording_say (
        recording, HW_MESSAGE_INFO,
        _ ("The thread pool of “%s” is not shown, because a runtime inside a single file cannot be asked about it. Publish it as a folder, or without the runtime."),
        agent->name);
    return TRUE;
  case HW_NOTICE_NO_MARKS:
    hw_recording_say (
        recording, HW_MESSAGE_WARNING,
        _ ("The marks of some threads of “%s” are missing, because they could not be given a buffer. Check its sandbox, and the limits on memory, file size and open files."),
        agent->name);
    return TRUE;
  case HW_NOTICE_TOO_MANY_MODULES:
    hw_recording_say (
        recording, HW_MESSAGE_WARNING,
        _ ("“%s” loaded more than %u libraries. Code in the later ones has no names."), agent->name,
        record->detail);
    return TRUE;
  case HW_NOTICE_NO_EVENT_PIPE:
    if (record->detail == 0)
      hw_recording_say (
          recording, HW_MESSAGE_WARNING,
          _ ("Some events of “%s” are missing, because its runtime does not have them. They came with .NET 5."),
          agent->name);
    else
      hw_recording_say (
          recording, HW_MESSAGE_WARNING,
          _ ("Some events of “%s” are missing, because .NET refused to start an EventPipe session (0x%08x). Stop other tools that trace it."),
          agent->name, record->detail);
    return TRUE;
  default:
    return FALSE;
  }
}

static gboolean
read_record (gpointer data, const HwRecord *record)
{
  HwAgentReader *self = data;
  gconstpointer whole = record;

  switch (record->type) {
  case HW_RECORD_THREAD_NAME:
    return record->size > sizeof (HwTextRecord) && hw_cpu_account_read_name (self->account, whole);
  case HW_RECORD_NOTICE:
    return record->size > sizeof (HwTextRecord) && read_notice (&self->agent, whole);
  case HW_RECORD_MODULE:
    return record->size > sizeof (HwModuleRecord) &&
           hw_agent_context_read_module (&self->agent, whole);
  case HW_RECORD_THREAD_START:
  case HW_RECORD_THREAD_END:
  case HW_RECORD_THREAD_CLOCK:
    return record->size == sizeof (HwThreadRecord) &&
           hw_cpu_account_read_thread (self->account, whole);
  case HW_RECORD_SAMPLE:
    return record->size >= sizeof (HwSampleRecord) &&
           hw_cpu_account_read_sample (self->account, whole);
  default:
    return hw_agent_parts_read (self->parts, record);
  }
}

/* The moment between fork() and exec() does not deserve a lane of its own. */
static gboolean
has_spare_rows (const HwAgentReader *self)
{
  return !self->agent.has_samples && self->agent.recording->cpu_metric != HW_NONE;
}

HwAgentReader *
hw_agent_reader_new (HwRecording *recording, const HwAgentMemory *memory, guint32 pid,
                     const char *name, int program_fd, const HwAgentReader *previous)
{
  HwAgentReader *self = g_new0 (HwAgentReader, 1);
  HwBuilder *builder = recording->builder;

  self->agent = (HwAgentContext){
    .recording = recording,
    .process = hw_process_table_exec (recording->processes, pid, name, hw_recording_now (recording),
                                      previous != NULL && has_spare_rows (previous)),
    .memory = *memory,
    .name = hw_builder_get_string (builder, hw_builder_intern_string (builder, name, -1)),
    .program_fd = program_fd,
    .modules = g_hash_table_new (NULL, NULL),
  };
  hw_thread_table_get_process_row (self->agent.process->threads);
  self->parts = hw_agent_parts_new (&self->agent);
  self->account =
      hw_cpu_account_new (&self->agent, self->parts, previous != NULL ? previous->account : NULL);
  return self;
}

void
hw_agent_reader_free (HwAgentReader *self)
{
  hw_cpu_account_free (self->account);
  hw_agent_parts_free (self->parts);
  if (self->agent.program_fd >= 0)
    close (self->agent.program_fd);
  g_hash_table_unref (self->agent.modules);
  hw_agent_memory_unmap (&self->agent.memory);
  g_free (self);
}

HwAgentMemory *
hw_agent_reader_get_memory (HwAgentReader *self)
{
  return &self->agent.memory;
}

static void
count_lost_samples (HwAgentReader *self)
{
  guint64 reported = __atomic_load_n (&self->agent.memory.shared->lost_samples, __ATOMIC_RELAXED);

  if (reported <= (guint64) self->n_lost || reported > G_MAXUINT32)
    return;

  hw_builder_get_info (self->agent.recording->builder)->lost_samples +=
      (gint64) reported - self->n_lost;
  self->n_lost = (gint64) reported;
  hw_recording_say (
      self->agent.recording, HW_MESSAGE_WARNING,
      _ ("Samples of “%s” were lost because its buffer was full. Their time is under [unsampled]. Use a larger buffer or a longer interval."),
      self->agent.name);
}

static void
report_damage (HwAgentReader *self)
{
  hw_builder_get_info (self->agent.recording->builder)->lacks_data = TRUE;
  hw_recording_say (
      self->agent.recording, HW_MESSAGE_WARNING,
      _ ("“%s” overwrote the memory that it shares with Hotwick, so its later samples are missing. Look for a wild pointer."),
      self->agent.name);
}

static void
drain (HwAgentReader *self, HwRecord *scratch, gboolean last)
{
  HwAgentContext *agent = &self->agent;
  guint32 version = hw_agent_memory_get_version (&agent->memory);

  if (agent->memory.damaged)
    return;

  if (version == HW_WIRE_VERSION) {
    hw_agent_parts_peek (self->parts, last);
    hw_agent_memory_drain (&agent->memory, last, scratch, read_record, self);
    hw_agent_parts_drain (self->parts, last);
    agent->recording->has_data |=
        agent->recording->options->modes != HW_MODE_HEAP || agent->runtime != NULL;
  } else if (agent->first_tid != 0) {
    agent->memory.damaged = TRUE;
  } else if (version != 0) {
    hw_recording_fail_to_register (
        agent->recording,
        _ ("Cannot profile “%s”: it loaded an agent of version %u, and this Hotwick needs version %u. Reinstall Hotwick, and take any other copy out of LD_PRELOAD."),
        agent->name, version, HW_WIRE_VERSION);
    return;
  }

  if (agent->memory.damaged)
    report_damage (self);
  else
    count_lost_samples (self);
}

void
hw_agent_reader_receive (HwAgentReader *self, HwDelivery *delivery)
{
  hw_agent_parts_receive (self->parts, delivery);
}

void
hw_agent_reader_drain (HwAgentReader *self, HwRecord *scratch)
{
  hw_cpu_account_update (self->account);
  drain (self, scratch, FALSE);
}

void
hw_agent_reader_poll (HwAgentReader *self, HwRecord *scratch)
{
  HwAgentMemory *memory = &self->agent.memory;

  if (memory->damaged || hw_agent_memory_get_version (memory) != HW_WIRE_VERSION)
    return;

  /* New threads and a JIT's new code have to be known first. */
  hw_agent_memory_drain (memory, FALSE, scratch, read_record, self);
  if (memory->damaged)
    report_damage (self);
  else
    hw_agent_parts_poll (self->parts);
}

/* After an attach, the agent keeps its total up to date. */
static void
finish (HwAgentReader *self, HwRecord *scratch, gint64 end, guint64 cpu)
{
  HwAgentContext *agent = &self->agent;
  guint64 exit_time = __atomic_load_n (&agent->memory.shared->exit_time, __ATOMIC_ACQUIRE);
  guint64 exit_cpu = __atomic_load_n (&agent->memory.shared->exit_cpu, __ATOMIC_RELAXED);

  drain (self, scratch, TRUE);
  if (!agent->memory.damaged &&
      (exit_time != 0 || agent->recording->options->target.kind == HW_TARGET_PROCESS))
    cpu = MAX (cpu, exit_cpu);
  if (!agent->memory.damaged && exit_time != 0)
    end = hw_recording_convert_time (agent->recording, exit_time);

  hw_cpu_account_close (self->account, cpu, end >= 0 ? end : hw_recording_now (agent->recording));
  if (end >= 0)
    hw_thread_table_end_all (agent->process->threads, end);
}

void
hw_agent_reader_finish (HwAgentReader *self, HwRecord *scratch, gint64 end)
{
  finish (self, scratch, end, 0);
}

HwHandover
hw_agent_reader_hand_over (HwAgentReader *self, HwRecord *scratch, gint64 time, guint64 cpu)
{
  finish (self, scratch, time, cpu);
  return (
      HwHandover){ MAX (hw_cpu_account_get_total (self->account), (gint64) MIN (cpu, G_MAXINT64)),
                   self->agent.first_tid == 0 || has_spare_rows (self) };
}

void
hw_agent_reader_skip_cpu (HwAgentReader *self, gint64 cpu)
{
  hw_cpu_account_skip (self->account, cpu);
}
