#include "engine/sources/wait/hw-waiter.h"

/* The rows of a wait grow with its age, so that a thread that idles for an hour has a few hundred.
 * A query takes the part of a row that is in its range. */
#define SHORTEST_ROW (20 * HW_MILLISECOND)
#define LONGEST_ROW (30 * HW_SECOND)
#define AGE_PER_ROW 16
/* A thread can run for as long as a tick before a poll notices. */
#define LONGEST_UNNOTICED (10 * HW_MILLISECOND)

HwWaiter *
hw_waiter_new (HwRecording *recording, HwProcess *process, guint32 tid, gint64 time, gint64 cpu)
{
  HwWaiter *self = g_new0 (HwWaiter, 1);

  self->recording = recording;
  hw_task_init (&self->task, process->pid, tid);
  hw_task_read_counters (&self->task, &self->account.counters);
  self->cpu = self->account.counters.cpu = cpu;
  self->account.time = self->since = time;
  self->n_blocks = hw_task_count_blocks (&self->task);
  self->row = hw_thread_table_get_row (process->threads, tid);
  self->running_stack = self->usual_stack = self->walked = self->announced = HW_NONE;
  self->state = HW_WAIT_STATE_RUNNING;
  self->n_pauses = recording->pauses->len;
  return self;
}

void
hw_waiter_free (HwWaiter *self)
{
  hw_task_clear (&self->task);
  g_free (self);
}

static void
flush (HwWaiter *self, gint64 time)
{
  const HwWaitState *state = &self->state;
  HwTimes times = { self->waited, 0, self->n_polls, state->truncated, state->reason };

  if (self->waited > 0)
    hw_recording_add_times (self->recording, time, self->row, state->stack, &times);
  if (self->waited > 0 && state->lock != HW_NONE &&
      !hw_recording_was_paused (self->recording, time))
    hw_builder_add (self->recording->builder, HW_TABLE_LOCK_WAITS,
                    &(HwLockWait){ time - self->waited, time, state->lock, self->row, state->stack,
                                   state->holder, state->holder_stack, self->n_begun,
                                   state->is_deadlock });
  self->waited = self->n_polls = self->n_begun = 0;
}

/* For a wait that is over. A lane draws a row only back to the sample before it, so a long one has
 * to end before any sample of what followed. */
static void
flush_long_wait (HwWaiter *self)
{
  if (self->waited <= SHORTEST_ROW)
    return;
  self->waited -= LONGEST_UNNOTICED;
  flush (self, MAX (self->account.time - LONGEST_UNNOTICED, 0));
  self->waited = LONGEST_UNNOTICED;
}

static void
charge_latest_sample (const HwWaiter *self, gint64 time, gint64 held_up)
{
  if (held_up > 0)
    hw_recording_add_times (
        self->recording, time, self->row,
        self->running_stack != HW_NONE
            ? self->running_stack
            : hw_builder_intern_marker (self->recording->builder, HW_NAME_UNSAMPLED),
        &(HwTimes){ .wall = held_up, .wait = HW_WAIT_PROCESSOR });
}

/* For when no further sample is coming to take the time. */
static void
flush_held_up (HwWaiter *self, gint64 time)
{
  charge_latest_sample (self, time, hw_wait_account_take_held_up (&self->account));
}

/* A row is kept or dropped whole, so none may reach across the start or the end of a pause. */
static void
mind_pauses (HwWaiter *self)
{
  if (self->n_pauses != self->recording->pauses->len)
    flush (self, self->account.time);
  self->n_pauses = self->recording->pauses->len;
}

void
hw_waiter_settle (HwWaiter *self, gint64 time, gint64 cpu)
{
  HwWaitAccount *account = &self->account;
  gint64 rest = account->balance + time - account->time - MAX (cpu - account->counters.cpu, 0);

  mind_pauses (self);
  flush_long_wait (self);
  if (account->blocked)
    self->waited += rest;
  else
    account->held_up += rest;
  flush (self, time);
  flush_held_up (self, time);
}

/* A wait that no poll met was shorter than the time between two. */
static void
allow_for_unseen_waits (HwWaiter *self, gint64 time)
{
  gint64 gap =
      MAX (time - self->account.time, hw_builder_get_info (self->recording->builder)->interval);
  gint64 n_blocks = hw_task_count_blocks (&self->task);

  self->account.unseen += MAX (n_blocks - self->n_blocks, 0) * gap;
  self->n_blocks = n_blocks;
}

/* For the state that has just ended. */
static void
note_usual_wait (HwWaiter *self, gint64 end)
{
  guint32 stack = self->state.stack;
  gboolean was_long = end - self->since > SHORTEST_ROW;

  if (stack == HW_NONE)
    return;
  if (was_long && stack != self->usual_stack) {
    self->usual_stack = stack;
    self->usual_since = self->since;
  } else if (!was_long && stack == self->usual_stack) {
    self->usual_stack = HW_NONE;
  }
}

/* A thread that wakes now and then and goes back to its wait is as good as idle: each of those
 * waits needs only one row. A wait for a lock is not, since it may be a deadlock that should show
 * at once. */
static gint64
get_row_length (const HwWaiter *self, gint64 time)
{
  gboolean is_usual = self->state.stack == self->usual_stack && self->state.stack != HW_NONE &&
                      self->state.lock == HW_NONE;
  gint64 age = time - (is_usual ? self->usual_since : self->since);

  return CLAMP (age / AGE_PER_ROW, SHORTEST_ROW, LONGEST_ROW);
}

void
hw_waiter_enter (HwWaiter *self, gint64 time, const HwTaskCounters *counters,
                 const HwWaitState *state, guint32 n_begun, gboolean may_flush_at_once)
{
  gboolean blocked = state->stack != HW_NONE;
  gboolean is_still = hw_wait_account_is_still (&self->account, counters);
  gboolean is_same = memcmp (state, &self->state, sizeof *state) == 0;
  gint64 last_time = self->account.time;
  HwWaitShares shares;

  mind_pauses (self);
  if (!is_still)
    flush_long_wait (self);
  if (blocked && !is_still)
    self->n_blocks++;
  if (hw_wait_account_has_excess (&self->account, blocked))
    allow_for_unseen_waits (self, time);
  shares = hw_wait_account_poll (&self->account, time, counters, blocked);

  self->waited += shares.before;
  if (!is_same)
    flush (self, MIN (last_time + shares.before, time));
  if (!is_same || !is_still) {
    note_usual_wait (self, time);
    self->since = time;
  }
  charge_latest_sample (self, MAX (time - shares.now, 0), shares.held_up);
  self->state = *state;
  self->waited += shares.now;
  self->n_polls += blocked;
  self->n_begun += n_begun;

  if (self->waited >= get_row_length (self, time) &&
      (is_still || may_flush_at_once || self->n_polls > 1)) {
    flush_held_up (self, MAX (time - self->waited, 0));
    flush (self, time);
  }
}
