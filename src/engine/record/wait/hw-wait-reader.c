#include "config.h"

#include "engine/record/wait/hw-wait-reader.h"

#include "engine/record/managed/hw-managed-reader.h"
#include "engine/record/remote/hw-rights.h"
#include "engine/record/wait/hw-sleeper.h"
#include "engine/record/wait/hw-wait-account.h"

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

typedef struct {
  HwTask task;
  HwWaitAccount account;
  guint32 row;
  gboolean found;
  HwTaskState state; /* at the last look that asked */
  gint64 lost_at;    /* since when no look has seen it, or 0 */
  gint64 n_blocks;   /* as the kernel counts them, with those that were seen since */
  guint32 running_stack;

  guint32 stack; /* of its latest wait */
  gboolean truncated;
  HwTimes waited; /* there, and not yet in a row */
} Thread;

typedef struct {
  HwAgentReader *reader;
  guint32 pid;
  GHashTable *threads; /* by id */
  guint n_modules;
  gint64 maps_expire;
} Waits;

static void
free_thread (gpointer data)
{
  hw_task_clear (&((Thread *) data)->task);
  g_free (data);
}

static gpointer
create (HwAgentReader *reader)
{
  const HwProcessInfo *process =
      hw_builder_get (reader->recording->builder, HW_TABLE_PROCESSES, reader->process);
  Waits *self;

  if (reader->recording->wall_metric == HW_NONE)
    return NULL;

  self = g_new0 (Waits, 1);
  self->reader = reader;
  self->pid = process->pid;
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
  return self != NULL ? g_hash_table_lookup (self->threads, GUINT_TO_POINTER (tid)) : NULL;
}

static gboolean
is_left_to_runtime (const Waits *self)
{
  return hw_managed_reader_get_runtime (self->reader) == HW_RUNTIME_DOTNET;
}

static guint32
get_unsampled (const Waits *self)
{
  return hw_recording_intern_marker (self->reader->recording, HW_NAME_UNSAMPLED);
}

static void
flush (Waits *self, Thread *thread, gint64 time)
{
  thread->waited.truncated = thread->truncated;
  if (thread->waited.wall > 0)
    hw_recording_add_times (self->reader->recording, time, thread->row, thread->stack,
                            &thread->waited);
  thread->waited = (HwTimes){ 0 };
}

static void
charge_latest_sample (Waits *self, const Thread *thread, gint64 time, gint64 held_up)
{
  HwTimes times = { .wall = held_up };

  if (times.wall > 0)
    hw_recording_add_times (
        self->reader->recording, time, thread->row,
        thread->running_stack != HW_NONE ? thread->running_stack : get_unsampled (self), &times);
}

/* For when no further sample is coming to take the time. */
static void
flush_held_up (Waits *self, Thread *thread, gint64 time)
{
  charge_latest_sample (self, thread, time, hw_wait_account_take_held_up (&thread->account));
}

void
hw_wait_reader_start_thread (HwAgentReader *reader, guint32 tid, gint64 time, gint64 cpu)
{
  Waits *self = hw_agent_reader_get_part (reader, &hw_wait_part);
  Thread *thread;

  if (self == NULL || is_left_to_runtime (self))
    return;

  thread = g_new0 (Thread, 1);
  hw_task_init (&thread->task, self->pid, tid);
  hw_task_read_counters (&thread->task, &thread->account.counters);
  thread->account.counters.cpu = cpu;
  thread->account.time = time;
  thread->n_blocks = hw_task_count_blocks (&thread->task);
  thread->row = hw_agent_reader_get_thread_row (reader, tid);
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

void
hw_wait_reader_end_thread (HwAgentReader *reader, guint32 tid, gint64 time, gint64 cpu)
{
  Waits *self = hw_agent_reader_get_part (reader, &hw_wait_part);
  Thread *thread = find_thread (self, tid);

  if (thread != NULL) {
    settle (self, thread, time, cpu);
    g_hash_table_remove (self->threads, GUINT_TO_POINTER (tid));
  }
}

void
hw_wait_reader_end_threads (HwAgentReader *reader, gint64 time)
{
  Waits *self = hw_agent_reader_get_part (reader, &hw_wait_part);
  GHashTableIter iter;
  gpointer tid, thread;

  if (self == NULL)
    return;

  g_hash_table_iter_init (&iter, self->threads);
  while (g_hash_table_iter_next (&iter, &tid, &thread)) {
    settle (self, thread, time,
            hw_agent_reader_intern_thread (reader, GPOINTER_TO_UINT (tid))->cpu);
    g_hash_table_iter_remove (&iter);
  }
}

void
hw_wait_reader_weigh (HwAgentReader *reader, guint32 tid, guint32 stack, HwTimes *times)
{
  Waits *self = hw_agent_reader_get_part (reader, &hw_wait_part);
  Thread *thread = find_thread (self, tid);

  if (self == NULL)
    return;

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
read_counters (Waits *self, Thread *thread)
{
  HwTaskCounters counters;

  if (!hw_task_read_counters (&thread->task, &counters))
    counters.cpu = MAX (hw_agent_reader_intern_thread (self->reader, thread->task.tid)->cpu,
                        thread->account.counters.cpu);
  return counters;
}

/* A wait that no look met was shorter than the time between two. */
static void
allow_for_unseen_waits (Waits *self, Thread *thread, gint64 time)
{
  gint64 gap = MAX (time - thread->account.time, self->reader->memory.settings.interval);
  gint64 n_blocks = hw_task_count_blocks (&thread->task);

  thread->account.unseen += MAX (n_blocks - thread->n_blocks, 0) * gap;
  thread->n_blocks = n_blocks;
}

/* @stack is where the thread waits, or HW_NONE if it is running. */
static void
enter_look (Waits *self, Thread *thread, const HwTaskCounters *counters, guint32 stack,
            gboolean truncated)
{
  gint64 time = hw_recording_now (self->reader->recording);
  gboolean blocked = stack != HW_NONE;
  gint64 last_time = thread->account.time;
  HwWaitShares shares;

  if (blocked && !hw_wait_account_is_still (&thread->account, counters))
    thread->n_blocks++;
  if (hw_wait_account_has_excess (&thread->account, blocked))
    allow_for_unseen_waits (self, thread, time);
  shares = hw_wait_account_look (&thread->account, time, counters, blocked);

  thread->waited.wall += shares.before;
  if (stack != thread->stack)
    flush (self, thread, MIN (last_time + shares.before, time));
  charge_latest_sample (self, thread, MAX (time - shares.now, 0), shares.held_up);
  thread->stack = stack;
  thread->truncated = truncated;
  thread->waited.wall += shares.now;
  thread->waited.n_samples += blocked;

  if (thread->waited.wall >= ROW_LENGTH) {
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
    hw_recording_say (self->reader->recording, HW_MESSAGE_WARNING,
                      _ ("Cannot see where “%s” waits, so that time is under [unsampled]: %s"),
                      self->reader->name, hw_rights_explain_waits (&rights));
  else
    hw_recording_say (
        self->reader->recording, HW_MESSAGE_WARNING,
        _ ("Threads of “%s” are not in /proc, so their waiting time is under [unsampled]. If it has a process namespace of its own, run hotwick-cli inside that."),
        self->reader->name);
}

static void
look_at_thread (Waits *self, Thread *thread, HwSleepers *sleepers)
{
  HwTaskCounters counters = read_counters (self, thread);
  gint64 n_runs = counters.n_runs;
  gboolean truncated = FALSE;
  guint32 stack = HW_NONE;
  HwTaskPlace place = { 0 };
  HwTaskState state;

  if (hw_wait_account_is_still (&thread->account, &counters)) {
    enter_look (self, thread, &counters, thread->stack, thread->truncated);
    return;
  }

  state = hw_task_read_state (&thread->task, &place);
  thread->found |= state != HW_TASK_GONE;
  if (state == HW_TASK_GONE &&
      (thread->found || hw_recording_now (self->reader->recording) - thread->account.time <
                            (thread->account.blocked ? 0 : TIME_TO_FIND)))
    return;

  if (state == HW_TASK_BLOCKED) {
    hw_sleepers_walk (sleepers, self->reader, &thread->task, &place);
    counters = read_counters (self, thread);
    /* If it has run since, the copy may be of two stacks. */
    if (counters.n_runs != n_runs)
      return;
    stack = hw_sleepers_intern_stack (sleepers, &truncated);
  } else if (state != HW_TASK_RUNNING) {
    stack = get_unsampled (self);
  }
  thread->state = state;
  enter_look (self, thread, &counters, stack, truncated);
}

void
hw_wait_reader_look (HwAgentReader *reader, HwSleepers *sleepers)
{
  Waits *self = hw_agent_reader_get_part (reader, &hw_wait_part);
  gint64 now = hw_recording_now (reader->recording);
  GHashTableIter iter;
  gpointer thread;

  if (self == NULL)
    return;
  if (is_left_to_runtime (self))
    hw_wait_reader_end_threads (reader, now);

  if (now >= self->maps_expire || self->n_modules != g_hash_table_size (reader->modules)) {
    hw_sleepers_forget (sleepers, self->pid);
    self->n_modules = g_hash_table_size (reader->modules);
    self->maps_expire = now + MAPS_LIFE;
  }

  g_hash_table_iter_init (&iter, self->threads);
  while (g_hash_table_iter_next (&iter, NULL, &thread)) {
    look_at_thread (self, thread, sleepers);
    check_sight (self, thread);
  }
}

const HwAgentPart hw_wait_part = {
  .create = create,
  .free = free_part,
};
