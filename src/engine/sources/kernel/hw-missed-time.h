/* Finds the CPU time that the kernel sampler's samples leave out, and adds it to the recording as
 * [kernel, not sampled] or [unsampled]. Only for the recorder's thread.
 *
 * The kernel drops the samples that fall inside it unless we may see it, and a thread has none
 * until it has run for a whole interval. So each thread's clock is read from /proc now and then,
 * and set against its samples. A thread that has ended cannot be read, but the events count the
 * time of all threads: what the living do not explain is shared among those that ended. */
#pragma once

#include "engine/recording/hw-recording.h"
#include "engine/sources/kernel/hw-perf-events.h"

typedef struct _HwMissedTime HwMissedTime;

/* Returns the thread's row, or HW_NONE if it is left out of the recording. */
typedef guint32 (*HwMissedTimeGetRow) (gpointer data, guint32 pid, guint32 tid);

/* @events must be of a program or a process, and outlast @self. */
HwMissedTime *hw_missed_time_new (HwRecording *recording, HwPerfEvents *events,
                                  HwMissedTimeGetRow get_row, gpointer data);
void hw_missed_time_free (HwMissedTime *self);

/* Follows the threads that @pid already has, from now on. */
void hw_missed_time_attach (HwMissedTime *self, guint32 pid);

/* The events' records, in order of time. Each is preceded by hw_missed_time_advance(). */
void hw_missed_time_advance (HwMissedTime *self, gint64 time);
void hw_missed_time_start_thread (HwMissedTime *self, guint32 pid, guint32 tid, gint64 time);
void hw_missed_time_end_thread (HwMissedTime *self, guint32 tid, gint64 time);
void hw_missed_time_count_sample (HwMissedTime *self, guint32 pid, guint32 tid, gint64 time);
/* Samples were lost or held back, so a gap is not sure to be the kernel's. */
void hw_missed_time_note_loss (HwMissedTime *self);

/* Call it after each drain but the last. It reads the clocks as often as that is cheap. */
void hw_missed_time_poll (HwMissedTime *self);
/* Call it after the last. @used is the CPU time of the program and all its descendants, or 0
 * if that is unknown. Returns all the time that went under [unsampled]. */
gint64 hw_missed_time_finish (HwMissedTime *self, gint64 used);
