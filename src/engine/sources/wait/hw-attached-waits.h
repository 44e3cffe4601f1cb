/* The waits of running processes that have no agent: keeps an HwWaitPoller for each, and tells it
 * what an agent would. Only for the recorder's thread. */
#pragma once

#include "engine/recording/hw-recording.h"

typedef struct _HwAttachedWaits HwAttachedWaits;

/* Fails, naming the cause and the remedy, unless we may see where @pid's threads wait. */
gboolean hw_attached_waits_check (guint32 pid, GError **error);

/* It borrows @recording. Call hw_attached_waits_end_all() before freeing it, or time is lost. */
HwAttachedWaits *hw_attached_waits_new (HwRecording *recording);
void hw_attached_waits_free (HwAttachedWaits *self);

/* Follows a thread from @time on, when its own clock was at @cpu. Does nothing if it is known. End
 * @process here before it is replaced or removed. */
void hw_attached_waits_start_thread (HwAttachedWaits *self, HwProcess *process, guint32 tid,
                                     gint64 time, gint64 cpu);
/* The thread's clock, as far as its samples have told; or 0. */
gint64 hw_attached_waits_get_cpu (HwAttachedWaits *self, guint32 pid, guint32 tid);
/* These do nothing for what is not known. */
void hw_attached_waits_end_thread (HwAttachedWaits *self, guint32 pid, guint32 tid, gint64 time);
void hw_attached_waits_end_process (HwAttachedWaits *self, guint32 pid, gint64 time);
void hw_attached_waits_end_all (HwAttachedWaits *self, gint64 time);

/* For @cpu time in @stack, taken at @time, that is about to get a row. Returns its wall-clock time.
 */
gint64 hw_attached_waits_weigh (HwAttachedWaits *self, guint32 pid, guint32 tid, guint32 stack,
                                gint64 time, gint64 cpu);

/* Looks at every thread. Call it at each interval. */
void hw_attached_waits_poll (HwAttachedWaits *self);
