#include "config.h"

#include "engine/sources/wait/hw-wait-poller.h"

#include "engine/linux/hw-clock.h"
#include "engine/linux/hw-rights.h"
#include "engine/process/hw-sleeper.h"
#include "engine/sources/wait/hw-lock-watch.h"

#include <glib/gi18n.h>

/* A thread that cannot be found for this long has another id here than it has for itself. */
#define TIME_TO_FIND (200 * HW_MILLISECOND)
/* A thread that is exiting is out of sight too, until we hear of its end. */
#define TIME_OUT_OF_SIGHT (250 * HW_MILLISECOND)
/* A library may be replaced at the same address. */
#define MAPS_LIFE (500 * HW_MILLISECOND)
/* A thread that has not run for this long is read only when the process's clock says that one such
 * may have. */
#define TIME_TO_DORMANCY (250 * HW_MILLISECOND)
/* No counter of the scheduler's gains more on the clock between two polls. */
#define MAX_GAIN (10 * HW_SECOND)
#define MAX_RUNS ((guint64) 1 << 40)

struct _HwWaitPoller {
  HwRecording *recording;
  HwProcess *process;
  const char *name;
  const HwWaitHooks *hooks;
  gpointer data;

  HwSleepers *sleepers;
  HwLockWatch *locks;  /* NULL unless they are wanted */
  GHashTable *waiters; /* by id */
  gint64 maps_expire;
  gint64 other_cpu; /* the process's CPU time that is no waiter's, when all were last read */
};

HwWaitPoller *
hw_wait_poller_new (HwRecording *recording, HwProcess *process, const char *name,
                    const HwWaitHooks *hooks, gpointer data)
{
  HwWaitPoller *self = g_new (HwWaitPoller, 1);

  if (g_datalist_get_data (&recording->shared, "sleepers") == NULL)
    g_datalist_set_data_full (
        &recording->shared, "sleepers",
        hw_sleepers_new (recording->builder, recording->symbolizer, recording->options->depth),
        (GDestroyNotify) hw_sleepers_free);

  *self = (HwWaitPoller){ recording, process, name, hooks, data };
  self->sleepers = g_datalist_get_data (&recording->shared, "sleepers");
  self->waiters = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) hw_waiter_free);
  if ((recording->options->events & HW_EVENTS_LOCKS) != 0)
    self->locks = hw_lock_watch_new (recording, process, self->waiters);
  return self;
}

void
hw_wait_poller_free (HwWaitPoller *self)
{
  g_clear_pointer (&self->locks, hw_lock_watch_free);
  g_hash_table_unref (self->waiters);
  g_free (self);
}

static HwWaiter *
find_waiter (const HwWaitPoller *self, guint32 tid)
{
  return g_hash_table_lookup (self->waiters, GUINT_TO_POINTER (tid));
}

void
hw_wait_poller_start_thread (HwWaitPoller *self, guint32 tid, gint64 time, gint64 cpu)
{
  g_hash_table_insert (self->waiters, GUINT_TO_POINTER (tid),
                       hw_waiter_new (self->recording, self->process, tid, time, cpu));
}

void
hw_wait_poller_note_cpu (HwWaitPoller *self, guint32 tid, gint64 cpu)
{
  HwWaiter *waiter = find_waiter (self, tid);

  if (waiter != NULL)
    waiter->cpu = cpu;
}

void
hw_wait_poller_end_thread (HwWaitPoller *self, guint32 tid, gint64 time, gint64 cpu)
{
  HwWaiter *waiter = find_waiter (self, tid);

  if (waiter != NULL)
    hw_waiter_settle (waiter, time, cpu);
  g_hash_table_remove (self->waiters, GUINT_TO_POINTER (tid));
}

void
hw_wait_poller_end_threads (HwWaitPoller *self, gint64 time)
{
  GHashTableIter iter;
  HwWaiter *waiter;

  g_hash_table_iter_init (&iter, self->waiters);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &waiter)) {
    hw_waiter_settle (waiter, time, waiter->cpu);
    g_hash_table_iter_remove (&iter);
  }
}

gint64
hw_wait_poller_take_sample (HwWaitPoller *self, guint32 tid, guint32 stack)
{
  HwWaiter *waiter = find_waiter (self, tid);

  if (waiter == NULL)
    return 0;
  waiter->running_stack = stack;
  waiter->n_samples++;
  return hw_wait_account_take_held_up (&waiter->account);
}

gint64
hw_wait_poller_take_late_sample (HwWaitPoller *self, guint32 tid, guint32 stack, gint64 time)
{
  HwWaiter *waiter = find_waiter (self, tid);

  if (waiter == NULL)
    return 0;
  waiter->running_stack = stack;
  if (self->locks != NULL)
    hw_lock_watch_take_late_sample (self->locks, tid, stack, time);
  return hw_wait_account_take_held_up (&waiter->account);
}

void
hw_wait_poller_announce_lock (HwWaitPoller *self, guint32 tid, const HwLockNews *news)
{
  HwWaiter *waiter = find_waiter (self, tid);

  if (waiter != NULL && self->locks != NULL)
    hw_lock_watch_announce (self->locks, waiter, news);
}

static guint32
mark_wait (HwWaitPoller *self, HwWaiter *waiter, guint32 walked, gboolean is_still)
{
  const HwWaitHooks *hooks = self->hooks;
  gboolean is_held = hooks != NULL && walked != HW_NONE && hooks->is_collecting (self->data) &&
                     (waiter->is_held || !is_still);
  gboolean is_same = is_still && walked == waiter->walked && is_held == waiter->is_held;
  guint32 stack;

  waiter->walked = walked;
  waiter->is_held = is_held;
  if (hooks == NULL)
    return walked;
  if (is_same && !hooks->marks_late (self->data))
    return waiter->state.stack;

  stack = hooks->mark (self->data, waiter->task.tid, walked, is_held);
  /* A wait's first poll can come before the news of the task that the thread is in. */
  if (is_same)
    waiter->state.stack = stack;
  return stack;
}

/* @walked is where the thread waits, for its cause, or HW_NONE if it is running. */
static void
enter_poll (HwWaitPoller *self, HwWaiter *waiter, gint64 time, const HwTaskCounters *counters,
            guint32 walked, gboolean truncated)
{
  gboolean is_still = hw_wait_account_is_still (&waiter->account, counters);
  HwWaitState state = HW_WAIT_STATE_RUNNING;
  guint32 n_begun = 0;

  /* The names that tell may come after the wait's first poll. */
  if (walked != HW_NONE && waiter->cause.reason == HW_WAIT_CONDITION && self->hooks != NULL &&
      (!is_still || time - waiter->since < TIME_TO_DORMANCY) &&
      self->hooks->is_sleep (self->data, walked)) {
    waiter->cause.reason = HW_WAIT_SLEEP;
    if (is_still && waiter->state.reason == HW_WAIT_CONDITION)
      waiter->state.reason = HW_WAIT_SLEEP;
  }

  state.stack = mark_wait (self, waiter, walked, is_still);
  if (walked != HW_NONE) {
    state.truncated = truncated;
    state.reason = waiter->cause.reason;
    if (self->locks != NULL)
      n_begun = hw_lock_watch_look (self->locks, waiter, counters, time, &state);
  }
  hw_waiter_enter (waiter, time, counters, &state, n_begun,
                   self->hooks == NULL || !self->hooks->marks_late (self->data));
}

static void
enter_same_wait (HwWaitPoller *self, HwWaiter *waiter, gint64 time, HwTaskCounters counters)
{
  enter_poll (self, waiter, time, &counters, waiter->walked, waiter->state.truncated);
}

static void
check_sight (HwWaitPoller *self, HwWaiter *waiter)
{
  HwRights rights;

  if (waiter->sight == HW_TASK_RUNNING || waiter->sight == HW_TASK_BLOCKED)
    waiter->lost_at = 0;
  else if (waiter->lost_at == 0)
    waiter->lost_at = waiter->account.time;
  if (waiter->lost_at == 0 || waiter->account.time - waiter->lost_at <= TIME_OUT_OF_SIGHT)
    return;

  waiter->lost_at = G_MAXINT64; /* once is enough */
  rights = hw_rights_read ();
  if (waiter->sight == HW_TASK_HIDDEN)
    hw_recording_say (self->recording, HW_MESSAGE_WARNING,
                      _ ("Cannot see where “%s” waits, so that time is under [unsampled]: %s"),
                      self->name, hw_rights_explain_waits (&rights));
  else
    hw_recording_say (
        self->recording, HW_MESSAGE_WARNING,
        _ ("Threads of “%s” are not in /proc, so their waiting time is under [unsampled]. If it has a process namespace of its own, run hotwick-cli inside that."),
        self->name);
}

/* Without the scheduler's totals, the sampler's account of CPU time has to do. */
static HwTaskCounters
read_counters (HwWaiter *waiter)
{
  HwTaskCounters counters;

  if (!hw_task_read_counters (&waiter->task, &counters))
    counters.cpu = MAX (waiter->cpu, waiter->account.counters.cpu);
  return counters;
}

static void
poll_thread (HwWaitPoller *self, HwWaiter *waiter)
{
  HwTaskCounters counters = read_counters (waiter);
  gint64 n_runs = counters.n_runs;
  gboolean truncated = FALSE;
  guint32 stack = HW_NONE;
  HwTaskPlace place = { 0 };
  HwTaskState state;

  if (hw_wait_account_is_still (&waiter->account, &counters)) {
    enter_same_wait (self, waiter, hw_recording_now (self->recording), counters);
    return;
  }

  state = hw_task_read_state (&waiter->task, &place);
  waiter->found |= state != HW_TASK_GONE;
  if (state == HW_TASK_GONE &&
      (waiter->found || hw_recording_now (self->recording) - waiter->account.time <
                            (waiter->account.blocked ? 0 : TIME_TO_FIND)))
    return;

  if (state == HW_TASK_BLOCKED) {
    hw_sleepers_walk (self->sleepers, self->process, &waiter->task, &place,
                      hw_recording_now (self->recording));
    counters = read_counters (waiter);
    /* If it has run since, the copy may be of two stacks. */
    if (counters.n_runs != n_runs)
      return;
    waiter->cause = hw_sleepers_find_cause (self->sleepers);
    stack = hw_sleepers_intern_stack (self->sleepers, &truncated);
  } else if (state != HW_TASK_RUNNING) {
    waiter->cause = (HwWaitCause){ HW_WAIT_OTHER };
    stack = hw_builder_intern_marker (self->recording->builder, HW_NAME_UNSAMPLED);
  }
  waiter->sight = state;
  enter_poll (self, waiter, hw_recording_now (self->recording), &counters, stack, truncated);
}

/* The order of a round. A lock's holder is thus read before its waiters. */
typedef enum {
  TURN_ACTIVE,
  TURN_DORMANT,
  TURN_LOCK,
} Turn;

static Turn
get_turn (const HwWaiter *waiter)
{
  if (waiter->state.lock != HW_NONE)
    return TURN_LOCK;
  return waiter->account.blocked && waiter->account.counters.n_runs > 0 &&
                 waiter->account.time - waiter->since >= TIME_TO_DORMANCY
             ? TURN_DORMANT
             : TURN_ACTIVE;
}

/* With @is_quiet, none of the threads has run. Returns the CPU time of all, as last read. */
static gint64
take_turn (HwWaitPoller *self, Turn turn, gboolean is_quiet)
{
  gint64 now = hw_recording_now (self->recording);
  GHashTableIter iter;
  HwWaiter *waiter;
  gint64 cpu = 0;

  g_hash_table_iter_init (&iter, self->waiters);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &waiter)) {
    if (!waiter->is_in_round && get_turn (waiter) == turn) {
      if (is_quiet)
        enter_same_wait (self, waiter, now, waiter->account.counters);
      else
        poll_thread (self, waiter);
      check_sight (self, waiter);
      waiter->is_in_round = TRUE;
    }
    waiter->is_in_round &= turn != TURN_LOCK;
    cpu += waiter->account.counters.cpu;
  }
  return cpu;
}

/* The process's clock is the sum of its threads' clocks. So if it is ahead of what was read of them
 * by as much as before, no thread has run that was not read. */
void
hw_wait_poller_poll (HwWaitPoller *self)
{
  clockid_t clock = hw_clock_for_process (self->process->pid, FALSE);
  gint64 now = hw_recording_now (self->recording);
  gint64 read, whole;

  if (now >= self->maps_expire) {
    hw_process_forget_space (self->process);
    self->maps_expire = now + MAPS_LIFE;
  }

  read = take_turn (self, TURN_ACTIVE, FALSE);
  whole = hw_clock_read (clock);
  take_turn (self, TURN_DORMANT, whole > 0 && whole - read == self->other_cpu);
  self->other_cpu = whole - take_turn (self, TURN_LOCK, FALSE);
}

void
hw_wait_poller_end_round (HwWaitPoller *self, gint64 time)
{
  GHashTableIter iter;
  HwWaiter *waiter;

  g_hash_table_iter_init (&iter, self->waiters);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &waiter)) {
    if (!waiter->is_in_round && waiter->account.blocked && time > waiter->account.time)
      enter_same_wait (self, waiter, time, waiter->account.counters);
    waiter->is_in_round = FALSE;
  }
}

static gint64
advance (gint64 counter, guint64 reported, gint64 gap)
{
  return CLAMP ((gint64) MIN (reported, G_MAXINT64 / 2), counter, counter + gap + MAX_GAIN);
}

void
hw_wait_poller_report (HwWaitPoller *self, guint32 tid, const HwWaitReport *report)
{
  HwWaiter *waiter = find_waiter (self, tid);
  const HwWaitAccount *account;
  HwTaskCounters counters;

  if (waiter == NULL)
    return;
  account = &waiter->account;
  waiter->is_in_round = TRUE;
  if (report->state == HW_TASK_GONE || report->time < account->time)
    return;

  counters = (HwTaskCounters){
    .cpu = advance (account->counters.cpu, report->cpu, report->time - account->time),
    .delay = advance (account->counters.delay, report->delay, report->time - account->time),
    .n_runs = (gint64) MIN (report->n_runs, MAX_RUNS),
  };
  waiter->sight = report->state;
  waiter->cause = report->cause;
  enter_poll (self, waiter, report->time, &counters,
              report->state != HW_TASK_RUNNING ? report->stack : HW_NONE, report->truncated);
  check_sight (self, waiter);
}
