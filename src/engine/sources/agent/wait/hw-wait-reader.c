/* The part that adds, in wall-clock mode, the time that threads spend off the processor. It polls
 * the threads of a program that was started, and takes the polls of an agent that was attached. It
 * gives no time for a runtime that was asked to sample its own waits. */

#include "config.h"

#include "engine/linux/hw-rights.h"
#include "engine/process/hw-sleeper.h"
#include "engine/sources/agent/hw-agent-part.h"
#include "engine/sources/agent/hw-runtime-work.h"
#include "engine/sources/agent/wait/hw-wait-account.h"

#include <glib/gi18n.h>

/* A long wait gets a row this often. */
#define ROW_LENGTH (20 * HW_MILLISECOND)
/* A thread that cannot be found for this long has another id here than it has for itself. */
#define TIME_TO_FIND (200 * HW_MILLISECOND)
/* A thread that is exiting is out of sight too, until we hear of its end. */
#define TIME_OUT_OF_SIGHT (250 * HW_MILLISECOND)
/* A library may be replaced at the same address, and the agent only tells of those that it meets.
 */
#define MAPS_LIFE (500 * HW_MILLISECOND)
/* No counter of the scheduler's gains more on the clock between two polls. */
#define MAX_GAIN (10 * HW_SECOND)
#define MAX_RUNS ((guint64) 1 << 40)

typedef struct {
  HwTask task;
  HwWaitAccount account;
  guint32 row;
  gboolean found;
  HwTaskState state; /* at the last poll that asked */
  gint64 lost_at;    /* since when no poll has seen it, or 0 */
  gint64 n_blocks;   /* as the kernel counts them, with those that were seen since */
  gint64 cpu;        /* by the agent's account */
  guint32 running_stack;
  gboolean is_in_round; /* the agent's present one has told of it */

  guint32 tid;
  guint32 walked;   /* the stack of its latest wait */
  gboolean is_held; /* by a collection, in whose pause that wait began */
  guint32 stack;    /* the same, with its async callers and the runtime's work */
  gboolean truncated;
  HwTimes waited; /* there, and not yet in a row */
} Thread;

typedef struct {
  HwAgentContext *agent;
  HwSleepers *sleepers;
  GHashTable *threads; /* by id */
  guint n_modules;
  gint64 maps_expire;
  gboolean is_collecting; /* at the poll in hand */
} Waits;

static void
free_thread (gpointer data)
{
  hw_task_clear (&((Thread *) data)->task);
  g_free (data);
}

static gpointer
create (HwAgentContext *agent)
{
  HwRecording *recording = agent->recording;
  Waits *self;

  if (recording->wall_metric == HW_NONE)
    return NULL;
  if (g_datalist_get_data (&recording->shared, "sleepers") == NULL)
    g_datalist_set_data_full (
        &recording->shared, "sleepers",
        hw_sleepers_new (recording->builder, recording->symbolizer, recording->options->depth),
        (GDestroyNotify) hw_sleepers_free);

  self = g_new0 (Waits, 1);
  self->agent = agent;
  self->sleepers = g_datalist_get_data (&recording->shared, "sleepers");
  self->threads = g_hash_table_new_full (NULL, NULL, NULL, free_thread);
  return self;
}

static void
free_part (gpointer part)
{
  g_hash_table_unref (((Waits *) part)->threads);
  g_free (part);
}

static Thread *
find_thread (const Waits *self, guint32 tid)
{
  return g_hash_table_lookup (self->threads, GUINT_TO_POINTER (tid));
}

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

static guint32
get_unsampled (const Waits *self)
{
  return hw_builder_intern_marker (self->agent->recording->builder, HW_NAME_UNSAMPLED);
}

static void
flush (Waits *self, Thread *thread, gint64 time)
{
  thread->waited.truncated = thread->truncated;
  if (thread->waited.wall > 0)
    hw_recording_add_times (self->agent->recording, time, thread->row, thread->stack,
                            &thread->waited);
  thread->waited = (HwTimes){ 0 };
}

static void
charge_latest_sample (Waits *self, const Thread *thread, gint64 time, gint64 held_up)
{
  HwTimes times = { .wall = held_up };

  if (times.wall > 0)
    hw_recording_add_times (
        self->agent->recording, time, thread->row,
        thread->running_stack != HW_NONE ? thread->running_stack : get_unsampled (self), &times);
}

/* For when no further sample is coming to take the time. */
static void
flush_held_up (Waits *self, Thread *thread, gint64 time)
{
  charge_latest_sample (self, thread, time, hw_wait_account_take_held_up (&thread->account));
}

static void
start_thread (Waits *self, guint32 tid, gint64 time, gint64 cpu)
{
  HwProcess *process = self->agent->process;
  Thread *thread;

  thread = g_new0 (Thread, 1);
  hw_task_init (&thread->task, process->pid, tid);
  hw_task_read_counters (&thread->task, &thread->account.counters);
  thread->cpu = thread->account.counters.cpu = cpu;
  thread->account.time = time;
  thread->n_blocks = hw_task_count_blocks (&thread->task);
  thread->row = hw_thread_table_get_row (process->threads, tid);
  thread->tid = tid;
  thread->running_stack = HW_NONE;
  g_hash_table_insert (self->threads, GUINT_TO_POINTER (tid), thread);
}

static void
settle (Waits *self, Thread *thread, gint64 time, gint64 cpu)
{
  HwWaitAccount *account = &thread->account;
  gint64 rest = account->balance + time - account->time - MAX (cpu - account->counters.cpu, 0);

  if (account->blocked)
    thread->waited.wall += rest;
  else
    account->held_up += rest;
  flush (self, thread, time);
  flush_held_up (self, thread, time);
}

static void
follow_thread (gpointer part, HwThreadChange change, guint32 tid, gint64 time, gint64 cpu)
{
  Waits *self = part;
  Thread *thread = find_thread (self, tid);

  if (change == HW_THREAD_STARTED && !is_left_to_runtime (self)) {
    start_thread (self, tid, time, cpu);
  } else if (change == HW_THREAD_RAN && thread != NULL) {
    thread->cpu = cpu;
  } else if (change == HW_THREAD_ENDED && thread != NULL) {
    settle (self, thread, time, cpu);
    g_hash_table_remove (self->threads, GUINT_TO_POINTER (tid));
  }
}

static void
leave_threads (Waits *self, gint64 time)
{
  GHashTableIter iter;
  Thread *thread;

  g_hash_table_iter_init (&iter, self->threads);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &thread)) {
    settle (self, thread, time, thread->cpu);
    g_hash_table_iter_remove (&iter);
  }
}

static void
weigh_sample (gpointer part, guint32 tid, guint32 stack, HwTimes *times)
{
  Waits *self = part;
  Thread *thread = find_thread (self, tid);

  if (is_left_to_runtime (self))
    times->n_samples = 0;
  else
    times->wall = times->cpu;

  if (thread != NULL) {
    times->wall += hw_wait_account_take_held_up (&thread->account);
    thread->running_stack = stack;
  }
}

/* Without the scheduler's totals, the agent's account of CPU time has to do. */
static HwTaskCounters
read_counters (Thread *thread)
{
  HwTaskCounters counters;

  if (!hw_task_read_counters (&thread->task, &counters))
    counters.cpu = MAX (thread->cpu, thread->account.counters.cpu);
  return counters;
}

/* A wait that no poll met was shorter than the time between two. */
static void
allow_for_unseen_waits (Waits *self, Thread *thread, gint64 time)
{
  gint64 gap = MAX (time - thread->account.time, self->agent->memory.settings.interval);
  gint64 n_blocks = hw_task_count_blocks (&thread->task);

  thread->account.unseen += MAX (n_blocks - thread->n_blocks, 0) * gap;
  thread->n_blocks = n_blocks;
}

static guint32
mark_wait (Waits *self, Thread *thread, guint32 walked, gboolean is_still)
{
  gboolean is_held = walked != HW_NONE && self->is_collecting && (thread->is_held || !is_still);
  gboolean is_same = is_still && walked == thread->walked && is_held == thread->is_held;
  guint32 stack;

  thread->walked = walked;
  thread->is_held = is_held;
  if (is_same && self->agent->join == NULL)
    return thread->stack;

  stack = hw_agent_context_join_stack (self->agent, thread->tid, walked, NULL);
  if (self->agent->runtime != NULL)
    stack = hw_runtime_work_mark_wait (self->agent->recording->builder, stack, is_held);
  /* A wait's first poll can come before the news of the task that the thread is in. */
  if (is_same)
    thread->stack = stack;
  return stack;
}

/* @stack is where the thread waits, or HW_NONE if it is running. */
static void
enter_poll (Waits *self, Thread *thread, gint64 time, const HwTaskCounters *counters, guint32 stack,
            gboolean truncated)
{
  gboolean blocked = stack != HW_NONE;
  gboolean is_still = hw_wait_account_is_still (&thread->account, counters);
  gint64 last_time = thread->account.time;
  HwWaitShares shares;

  stack = mark_wait (self, thread, stack, is_still);
  if (blocked && !is_still)
    thread->n_blocks++;
  if (hw_wait_account_has_excess (&thread->account, blocked))
    allow_for_unseen_waits (self, thread, time);
  shares = hw_wait_account_poll (&thread->account, time, counters, blocked);

  thread->waited.wall += shares.before;
  if (stack != thread->stack)
    flush (self, thread, MIN (last_time + shares.before, time));
  charge_latest_sample (self, thread, MAX (time - shares.now, 0), shares.held_up);
  thread->stack = stack;
  thread->truncated = truncated;
  thread->waited.wall += shares.now;
  thread->waited.n_samples += blocked;

  if (thread->waited.wall >= ROW_LENGTH &&
      (is_still || self->agent->join == NULL || thread->waited.n_samples > 1)) {
    flush_held_up (self, thread, MAX (time - thread->waited.wall, 0));
    flush (self, thread, time);
  }
}

static void
check_sight (Waits *self, Thread *thread)
{
  HwRights rights;

  if (thread->state == HW_TASK_RUNNING || thread->state == HW_TASK_BLOCKED)
    thread->lost_at = 0;
  else if (thread->lost_at == 0)
    thread->lost_at = thread->account.time;
  if (thread->lost_at == 0 || thread->account.time - thread->lost_at <= TIME_OUT_OF_SIGHT)
    return;

  thread->lost_at = G_MAXINT64; /* once is enough */
  rights = hw_rights_read ();
  if (thread->state == HW_TASK_HIDDEN)
    hw_recording_say (self->agent->recording, HW_MESSAGE_WARNING,
                      _ ("Cannot see where “%s” waits, so that time is under [unsampled]: %s"),
                      self->agent->name, hw_rights_explain_waits (&rights));
  else
    hw_recording_say (
        self->agent->recording, HW_MESSAGE_WARNING,
        _ ("Threads of “%s” are not in /proc, so their waiting time is under [unsampled]. If it has a process namespace of its own, run hotwick-cli inside that."),
        self->agent->name);
}

static void
poll_thread (Waits *self, Thread *thread)
{
  HwTaskCounters counters = read_counters (thread);
  gint64 n_runs = counters.n_runs;
  gboolean truncated = FALSE;
  guint32 stack = HW_NONE;
  HwTaskPlace place = { 0 };
  HwTaskState state;

  self->is_collecting =
      __atomic_load_n (&self->agent->memory.shared->is_collecting, __ATOMIC_RELAXED) != 0;
  if (hw_wait_account_is_still (&thread->account, &counters)) {
    enter_poll (self, thread, hw_recording_now (self->agent->recording), &counters, thread->walked,
                thread->truncated);
    return;
  }

  state = hw_task_read_state (&thread->task, &place);
  thread->found |= state != HW_TASK_GONE;
  if (state == HW_TASK_GONE &&
      (thread->found || hw_recording_now (self->agent->recording) - thread->account.time <
                            (thread->account.blocked ? 0 : TIME_TO_FIND)))
    return;

  if (state == HW_TASK_BLOCKED) {
    hw_sleepers_walk (self->sleepers, self->agent->process, &thread->task, &place,
                      hw_recording_now (self->agent->recording));
    counters = read_counters (thread);
    /* If it has run since, the copy may be of two stacks. */
    if (counters.n_runs != n_runs)
      return;
    stack = hw_sleepers_intern_stack (self->sleepers, &truncated);
  } else if (state != HW_TASK_RUNNING) {
    stack = get_unsampled (self);
  }
  thread->state = state;
  enter_poll (self, thread, hw_recording_now (self->agent->recording), &counters, stack, truncated);
}

static void
poll_threads (gpointer part)
{
  Waits *self = part;
  HwAgentContext *agent = self->agent;
  gint64 now = hw_recording_now (agent->recording);
  GHashTableIter iter;
  gpointer thread;

  if (is_left_to_runtime (self))
    leave_threads (self, now);
  if (is_attached (self))
    return;

  if (now >= self->maps_expire || self->n_modules != g_hash_table_size (agent->modules)) {
    hw_process_forget_space (agent->process);
    self->n_modules = g_hash_table_size (agent->modules);
    self->maps_expire = now + MAPS_LIFE;
  }

  g_hash_table_iter_init (&iter, self->threads);
  while (g_hash_table_iter_next (&iter, NULL, &thread)) {
    poll_thread (self, thread);
    check_sight (self, thread);
  }
}

static void
end_round (Waits *self, gint64 time)
{
  GHashTableIter iter;
  Thread *thread;

  g_hash_table_iter_init (&iter, self->threads);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &thread)) {
    HwTaskCounters counters = thread->account.counters;

    if (!thread->is_in_round && thread->account.blocked && time > thread->account.time)
      enter_poll (self, thread, time, &counters, thread->walked, thread->truncated);
    thread->is_in_round = FALSE;
  }
}

static gint64
advance (gint64 counter, guint64 reported, gint64 gap)
{
  return CLAMP ((gint64) MIN (reported, G_MAXINT64 / 2), counter, counter + gap + MAX_GAIN);
}

static void
read_thread_poll (Waits *self, Thread *thread, const HwPollRecord *record, gint64 time)
{
  const HwWaitAccount *account = &thread->account;
  guint32 n_frames = (record->record.size - sizeof *record) / sizeof (HwFrameWord);
  HwTaskCounters counters = {
    .cpu = advance (account->counters.cpu, record->cpu, time - account->time),
    .delay = advance (account->counters.delay, record->delay, time - account->time),
    .n_runs = (gint64) MIN (record->n_runs, MAX_RUNS),
  };
  guint32 stack = HW_NONE;

  if (record->state == HW_POLL_RUNNING) {
    thread->state = HW_TASK_RUNNING;
  } else {
    thread->state = record->state == HW_POLL_BLOCKED ? HW_TASK_BLOCKED : HW_TASK_HIDDEN;
    stack = n_frames > 0 ? hw_agent_context_intern_stack (self->agent, record->frames, n_frames,
                                                          record->flags, time)
                         : get_unsampled (self);
  }
  enter_poll (self, thread, time, &counters, stack, (record->flags & HW_SAMPLE_TRUNCATED) != 0);
  check_sight (self, thread);
}

static gboolean
read_poll (gpointer part, const HwRecord *header)
{
  const HwPollRecord *record = (const HwPollRecord *) header;
  Waits *self = part;
  Thread *thread;
  gint64 time;

  if (header->size < sizeof *record || record->state > HW_POLL_UNSURE)
    return FALSE;

  time = hw_recording_convert_time (self->agent->recording, record->time);
  self->is_collecting = (record->flags & HW_SAMPLE_COLLECTING) != 0;
  if (record->tid == 0) {
    end_round (self, time);
  } else if ((thread = find_thread (self, record->tid)) != NULL) {
    thread->is_in_round = TRUE;
    if (record->state != HW_POLL_UNSURE && time >= thread->account.time)
      read_thread_poll (self, thread, record, time);
  }
  return TRUE;
}

const HwAgentPart hw_wait_part = {
  .create = create,
  .free = free_part,
  .first_type = HW_RECORD_POLL,
  .last_type = HW_RECORD_POLL,
  .read = read_poll,
  .poll = poll_threads,
  .thread = follow_thread,
  .sample = weigh_sample,
};
