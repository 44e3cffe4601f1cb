#include "engine/sources/wait/hw-wait-account.h"

#define MILLISECOND G_GINT64_CONSTANT (1000000)
/* A running thread's CPU time lags by half a tick on average. */
#define USUAL_LAG (2 * MILLISECOND)
/* Its delay lags by a whole turn in the queue. */
#define LONG_LAG (50 * MILLISECOND)
/* A thread that runs for less than this at a time is seldom pre-empted. */
#define SHORT_RUN (MILLISECOND / 2)
/* Less than this is not worth a row, and may go to the code that follows a wait. */
#define LONG_HOLD_UP (5 * MILLISECOND)

gboolean
hw_wait_account_is_still (const HwWaitAccount *self, const HwTaskCounters *counters)
{
  return self->blocked && counters->n_runs > 0 && counters->n_runs == self->counters.n_runs;
}

gboolean
hw_wait_account_has_excess (const HwWaitAccount *self, gboolean blocked)
{
  return !self->blocked && self->balance > self->unseen + (blocked ? MILLISECOND : LONG_LAG);
}

/* Returns how much of the new delay came in the middle of running, rather than on waking. */
static gint64
get_preempted (const HwWaitAccount *self, const HwTaskCounters *counters)
{
  gint64 delay = MAX (counters->delay - self->counters.delay, 0);
  gint64 n_runs = counters->n_runs - self->counters.n_runs;

  if (!self->blocked)
    return delay;
  if (n_runs <= 1 || counters->cpu - self->counters.cpu < n_runs * SHORT_RUN)
    return 0;
  return delay - delay / n_runs;
}

static void
move_to_held_up (HwWaitAccount *self, gint64 amount)
{
  self->balance -= amount;
  self->held_up += amount;
}

HwWaitShares
hw_wait_account_poll (HwWaitAccount *self, gint64 time, const HwTaskCounters *counters,
                      gboolean blocked)
{
  gboolean has_excess = hw_wait_account_has_excess (self, blocked);
  gint64 gap = time - self->time;
  HwWaitShares shares = { 0 };
  gint64 free;

  self->balance += gap - (counters->cpu - self->counters.cpu);
  move_to_held_up (self, get_preempted (self, counters));
  if (has_excess)
    move_to_held_up (self, MAX (self->balance - self->unseen - (blocked ? gap : 0), 0));
  if (self->balance < 0)
    move_to_held_up (self, -MIN (-self->balance, self->held_up));

  free = MAX (self->balance, 0);
  if (self->blocked)
    shares.before = blocked ? free / 2 : free - MIN (free / 2, USUAL_LAG);
  if (blocked) {
    shares.now = free - shares.before;
    self->unseen = 0;
    if (self->held_up >= LONG_HOLD_UP)
      shares.held_up = hw_wait_account_take_held_up (self);
  }

  self->balance -= shares.before + shares.now;
  self->time = time;
  self->counters = *counters;
  self->blocked = blocked;
  return shares;
}

gint64
hw_wait_account_take_held_up (HwWaitAccount *self)
{
  gint64 held_up = self->held_up;

  self->held_up = 0;
  return held_up;
}
