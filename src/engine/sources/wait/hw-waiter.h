/* One thread's time off the processor, from what each poll found to the rows of the profile.
 * Private to this folder. Only for the recorder's thread. */
#pragma once

#include "engine/process/hw-wait-cause.h"
#include "engine/recording/hw-recording.h"
#include "engine/sources/wait/hw-wait-account.h"

/* What a poll found. While it stays the same, the time goes into one row. */
typedef struct {
  guint32 stack; /* HW_NONE if the thread is running */
  gboolean truncated;
  HwWaitReason reason;

  /* As in an HwLockWait. The lock may be HW_NONE. */
  guint32 lock;
  guint32 holder;
  guint32 holder_stack;
  gboolean is_deadlock;
} HwWaitState;

#define HW_WAIT_STATE_RUNNING                                                                      \
  ((HwWaitState){ .stack = HW_NONE, .lock = HW_NONE, .holder = HW_NONE, .holder_stack = HW_NONE })

typedef struct {
  HwRecording *recording;
  HwTask task;
  HwWaitAccount account;
  guint32 row;
  gint64 n_blocks; /* as the kernel counts them, with those that were seen since */

  guint32 running_stack; /* of its latest sample, or HW_NONE */
  guint32 n_samples;

  HwWaitState state; /* at the last poll */
  gint64 since;      /* when that was first found */
  gint64 waited;     /* in that state, and not yet in a row */
  gint64 n_polls;    /* likewise */
  guint32 n_begun;   /* likewise */
  guint n_pauses;    /* the recording's, at the last poll */

  guint32 usual_stack; /* of its latest long waits, or HW_NONE */
  gint64 usual_since;  /* when the first of those began */

  /* For the poller. */
  gboolean found;
  HwTaskState sight;    /* at the last poll that asked */
  gint64 lost_at;       /* since when no poll has seen it, or 0 */
  gint64 cpu;           /* by the sampler's account */
  gboolean is_in_round; /* the present one has dealt with it */
  guint32 walked;       /* the stack of its latest wait, before it was marked */
  gboolean is_held;     /* by a collection, in whose pause that wait began */
  HwWaitCause cause;    /* of that wait */

  /* For the lock watch. */
  guint32 announced;    /* the lock that a runtime says it waits for, or HW_NONE */
  guint32 n_announced;  /* such waits that no poll has met yet */
  guint32 holder_tid;   /* at the last poll, or 0 */
  guint32 n_same_looks; /* the earlier polls in a row that found this wait and holder, up to 2 */
  guint32 n_holder_samples; /* by the last poll */
} HwWaiter;

/* @cpu is the thread's own clock at @time. */
HwWaiter *hw_waiter_new (HwRecording *recording, HwProcess *process, guint32 tid, gint64 time,
                         gint64 cpu);
void hw_waiter_free (HwWaiter *self);

/* Takes in a poll, at which @n_begun waits for the lock were new. With @may_flush_at_once, a wait
 * that is new can get its first row already. */
void hw_waiter_enter (HwWaiter *self, gint64 time, const HwTaskCounters *counters,
                      const HwWaitState *state, guint32 n_begun, gboolean may_flush_at_once);
/* Gives all its time up to @time a row. */
void hw_waiter_settle (HwWaiter *self, gint64 time, gint64 cpu);
