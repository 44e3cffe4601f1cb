/* The part that adds, in wall-clock mode, the time that threads spend off the processor. It polls
 * the threads of a program that was started, and takes the polls of an agent that was attached. It
 * gives no time for a runtime that was asked to sample its own waits. */

#include "engine/sources/agent/hw-agent-part.h"
#include "engine/sources/agent/hw-runtime-work.h"
#include "engine/sources/wait/hw-wait-poller.h"

/* A System.Threading.Lock goes by the handle of its event, and a monitor by its address. */
#define MAX_HANDLE G_MAXUINT32

typedef struct {
  HwAgentContext *agent;
  HwWaitPoller *poller;
  guint n_modules;
  gboolean was_collecting; /* by the agent's latest poll */
  guint holder_offsets[2]; /* in a monitor and in a Lock, or 0 until that is known */
} Waits;

static gboolean
is_left_to_runtime (const Waits *self)
{
  return self->agent->recording->options->sampler == HW_SAMPLER_RUNTIME &&
         self->agent->runtime != NULL && self->agent->runtime->samples_waits;
}

static gboolean
is_attached (const Waits *self)
{
  return self->agent->recording->options->target.kind == HW_TARGET_PROCESS;
}

static gboolean
is_collecting (gpointer part)
{
  const Waits *self = part;

  if (is_attached (self))
    return self->was_collecting;
  return __atomic_load_n (&self->agent->memory.shared->is_collecting, __ATOMIC_RELAXED) != 0;
}

static guint32
mark (gpointer part, guint32 tid, guint32 walked, gboolean is_held)
{
  HwAgentContext *agent = ((Waits *) part)->agent;
  guint32 stack = hw_agent_context_join_stack (agent, tid, walked, NULL);

  if (agent->runtime == NULL)
    return stack;
  return hw_runtime_work_mark_wait (agent->recording->builder, stack, is_held);
}

static gboolean
marks_late (gpointer part)
{
  return ((Waits *) part)->agent->join != NULL;
}

static gboolean
is_sleep (gpointer part, guint32 stack)
{
  HwAgentContext *agent = ((Waits *) part)->agent;

  return agent->runtime != NULL && hw_runtime_work_is_sleep (agent->recording->builder, stack);
}

static gpointer
create (HwAgentContext *agent)
{
  static const HwWaitHooks hooks = { is_collecting, mark, marks_late, is_sleep };
  Waits *self;

  if (agent->recording->wall_metric == HW_NONE)
    return NULL;

  self = g_new0 (Waits, 1);
  self->agent = agent;
  self->poller = hw_wait_poller_new (agent->recording, agent->process, agent->name, &hooks, self);
  return self;
}

static void
free_part (gpointer part)
{
  hw_wait_poller_free (((Waits *) part)->poller);
  g_free (part);
}

static void
follow_thread (gpointer part, HwThreadChange change, guint32 tid, gint64 time, gint64 cpu)
{
  Waits *self = part;

  if (change == HW_THREAD_STARTED && !is_left_to_runtime (self))
    hw_wait_poller_start_thread (self->poller, tid, time, cpu);
  else if (change == HW_THREAD_RAN)
    hw_wait_poller_note_cpu (self->poller, tid, cpu);
  else if (change == HW_THREAD_ENDED)
    hw_wait_poller_end_thread (self->poller, tid, time, cpu);
}

static void
weigh_sample (gpointer part, guint32 tid, guint32 stack, HwTimes *times)
{
  Waits *self = part;

  if (is_left_to_runtime (self))
    times->n_samples = 0;
  else
    times->wall = times->cpu;
  times->wall += hw_wait_poller_take_sample (self->poller, tid, stack);
}

static void
poll_threads (gpointer part)
{
  Waits *self = part;
  HwAgentContext *agent = self->agent;

  if (is_left_to_runtime (self))
    hw_wait_poller_end_threads (self->poller, hw_recording_now (agent->recording));
  if (is_attached (self))
    return;

  if (self->n_modules != g_hash_table_size (agent->modules))
    hw_process_forget_space (agent->process);
  self->n_modules = g_hash_table_size (agent->modules);
  hw_wait_poller_poll (self->poller);
}

static gboolean
read_poll (Waits *self, const HwRecord *header)
{
  static const HwTaskState states[] = { [HW_POLL_RUNNING] = HW_TASK_RUNNING,
                                        [HW_POLL_BLOCKED] = HW_TASK_BLOCKED,
                                        [HW_POLL_HIDDEN] = HW_TASK_HIDDEN,
                                        [HW_POLL_UNSURE] = HW_TASK_GONE };
  const HwPollRecord *record = (const HwPollRecord *) header;
  HwRecording *recording = self->agent->recording;
  HwTaskPlace place = { 0 };
  HwWaitReport report;
  guint32 n_frames;

  if (header->size < sizeof *record || record->state > HW_POLL_UNSURE)
    return FALSE;

  n_frames = (header->size - sizeof *record) / sizeof (HwFrameWord);
  report = (HwWaitReport){ hw_recording_convert_time (recording, record->time),
                           record->cpu,
                           record->delay,
                           record->n_runs,
                           states[record->state],
                           .truncated = (record->flags & HW_SAMPLE_TRUNCATED) != 0 };
  self->was_collecting = (record->flags & HW_SAMPLE_COLLECTING) != 0;
  if (record->tid == 0) {
    hw_wait_poller_end_round (self->poller, report.time);
    return TRUE;
  }

  if (report.state == HW_TASK_BLOCKED || report.state == HW_TASK_HIDDEN)
    report.stack = n_frames > 0
                       ? hw_agent_context_intern_stack (self->agent, record->frames, n_frames,
                                                        record->flags, report.time)
                       : hw_builder_intern_marker (recording->builder, HW_NAME_UNSAMPLED);
  place.call = (gint64) record->call;
  place.in_call = report.state == HW_TASK_BLOCKED && place.call >= 0;
  for (gsize i = 0; i < G_N_ELEMENTS (record->arguments); i++)
    place.arguments[i] = record->arguments[i];
  report.cause = hw_wait_cause_find (&place, FALSE, HW_FUTEX_USER_UNKNOWN);
  hw_wait_poller_report (self->poller, record->tid, &report);
  return TRUE;
}

/* Where a lock keeps its holder differs between releases, so it is found by the runtime's word. */
static guint
find_holder_offset (const Waits *self, const HwLockRecord *record, guint64 address)
{
  HwTask task = { self->agent->process->pid, record->tid, -1 };
  guint32 words[8];

  if (record->holder == 0 ||
      hw_task_read_memory (&task, address, words, sizeof words) < sizeof words)
    return 0;
  for (guint i = 2; i < G_N_ELEMENTS (words); i += 2) {
    if (words[i] == record->holder)
      return i * sizeof *words;
  }
  return 0;
}

static gboolean
read_lock (Waits *self, const HwLockRecord *record)
{
  gboolean is_object = record->lock <= MAX_HANDLE;
  guint64 address = is_object ? record->object : record->lock;
  guint *offset = &self->holder_offsets[is_object];
  HwLockNews news = { is_object ? HW_LOCK_MANAGED : HW_LOCK_MONITOR, record->lock, record->holder };

  if (record->lock != 0 && !(is_object && record->n_moves % 2 != 0)) {
    if (*offset == 0)
      *offset = find_holder_offset (self, record, address);
    news.holder_address = *offset != 0 ? address + *offset : 0;
    news.moves = is_object ? &self->agent->memory.shared->n_moves : NULL;
    news.n_moves = record->n_moves;
  }
  hw_wait_poller_announce_lock (self->poller, record->tid, record->lock != 0 ? &news : NULL);
  return TRUE;
}

static gboolean
read_record (gpointer part, const HwRecord *header)
{
  if (header->type == HW_RECORD_POLL)
    return read_poll (part, header);
  return header->size >= sizeof (HwLockRecord) && read_lock (part, (const HwLockRecord *) header);
}

const HwAgentPart hw_wait_part = {
  .create = create,
  .free = free_part,
  .first_type = HW_RECORD_POLL,
  .last_type = HW_RECORD_LOCK,
  .read = read_record,
  .poll = poll_threads,
  .thread = follow_thread,
  .sample = weigh_sample,
};
