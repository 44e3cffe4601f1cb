/* Shares out the time that one thread spends off the processor, from a series of polls of it.
 *
 * The polls say where the thread waits, and the scheduler's totals say for how long, so the parts
 * add up to the thread's life however late a poll is. Time spent ready to run belongs to the wait
 * that it ends, or else to the code that was held up. This is only arithmetic. */
#pragma once

#include "engine/linux/hw-task.h"

typedef struct {
  gint64 time; /* of the last poll */
  HwTaskCounters counters;
  gboolean blocked;

  gint64 balance; /* not yet explained; negative if too much has been handed out */
  gint64 held_up; /* for the next sample of running code to take */
  gint64 unseen;  /* as much of the balance as may be waits that fell between two polls */
} HwWaitAccount;

typedef struct {
  gint64 before;  /* for the wait that the last poll found */
  gint64 held_up; /* for the code that ran before the wait that this poll finds */
  gint64 now;     /* for that wait */
} HwWaitShares;

/* Whether the thread is still in the wait that the last poll found. */
gboolean hw_wait_account_is_still (const HwWaitAccount *self, const HwTaskCounters *counters);

/* Whether the next poll would meet more time than is explained. If so, add to `unseen` first: the
 * excess is taken to be held up, as when a virtual machine's host takes the processor away. */
gboolean hw_wait_account_has_excess (const HwWaitAccount *self, gboolean blocked);

HwWaitShares hw_wait_account_poll (HwWaitAccount *self, gint64 time, const HwTaskCounters *counters,
                                   gboolean blocked);

/* Returns all the time that is held up. */
gint64 hw_wait_account_take_held_up (HwWaitAccount *self);
