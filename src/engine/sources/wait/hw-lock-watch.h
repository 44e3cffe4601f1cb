/* Finds who holds the locks that one process's threads wait for, and where the holder is. It never
 * stops a thread, so it believes what it read only if the waiter has not run since. Private to this
 * folder. Only for the recorder's thread. */
#pragma once

#include "engine/sources/wait/hw-lock-news.h"
#include "engine/sources/wait/hw-waiter.h"

typedef struct _HwLockWatch HwLockWatch;

/* It borrows all three. @waiters has each HwWaiter by its thread's id. */
HwLockWatch *hw_lock_watch_new (HwRecording *recording, HwProcess *process, GHashTable *waiters);
void hw_lock_watch_free (HwLockWatch *self);

/* @news is NULL once the wait is over. */
void hw_lock_watch_announce (HwLockWatch *self, HwWaiter *waiter, const HwLockNews *news);

/* For a sample that is not counted in its waiter. It stands for the holder of the locks that the
 * thread was seen to hold at @time. */
void hw_lock_watch_take_late_sample (HwLockWatch *self, guint32 tid, guint32 stack, gint64 time);

/* Completes @state for a @waiter that is blocked, as of @counters, with its cause set. Returns how
 * many of its waits for the lock are new. */
guint32 hw_lock_watch_look (HwLockWatch *self, HwWaiter *waiter, const HwTaskCounters *counters,
                            gint64 time, HwWaitState *state);
