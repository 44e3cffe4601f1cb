/* Adds the time that one process's threads spend off the processor, in wall-clock mode: where they
 * wait, why, and for whose lock. It reads /proc and the process's memory, and wakes no thread. A
 * sampler of running code tells it of threads and samples. Only for the recorder's thread. */
#pragma once

#include "engine/process/hw-wait-cause.h"
#include "engine/recording/hw-recording.h"
#include "engine/sources/wait/hw-lock-news.h"

typedef struct _HwWaitPoller HwWaitPoller;

/* For a process with a runtime. */
typedef struct {
  /* Whether a collection holds the threads now. */
  gboolean (*is_collecting) (gpointer data);
  /* Returns @stack with what the runtime adds to it. @is_held is for a wait that began in the
   * pause that is under way. */
  guint32 (*mark) (gpointer data, guint32 tid, guint32 stack, gboolean is_held);
  /* Whether that can change during a wait. */
  gboolean (*marks_late) (gpointer data);
  /* Whether a wait on a condition in @stack is the runtime's way to sleep. */
  gboolean (*is_sleep) (gpointer data, guint32 stack);
} HwWaitHooks;

/* What something inside the process saw of one thread. */
typedef struct {
  gint64 time;
  guint64 cpu, delay, n_runs; /* as in HwTaskCounters, and not to be trusted */
  HwTaskState state;          /* HW_TASK_GONE if it could not tell */
  guint32 stack;              /* unless it is running */
  gboolean truncated;
  HwWaitCause cause;
} HwWaitReport;

/* It borrows @recording, @process, @name and @hooks, which may be NULL. */
HwWaitPoller *hw_wait_poller_new (HwRecording *recording, HwProcess *process, const char *name,
                                  const HwWaitHooks *hooks, gpointer data);
void hw_wait_poller_free (HwWaitPoller *self);

/* @cpu is the thread's own clock at @time. Only the first needs a thread that is not known. */
void hw_wait_poller_start_thread (HwWaitPoller *self, guint32 tid, gint64 time, gint64 cpu);
void hw_wait_poller_note_cpu (HwWaitPoller *self, guint32 tid, gint64 cpu);
void hw_wait_poller_end_thread (HwWaitPoller *self, guint32 tid, gint64 time, gint64 cpu);
void hw_wait_poller_end_threads (HwWaitPoller *self, gint64 time);

/* For a sample of running code in @stack that is about to get a row. Returns the wall-clock time
 * that it has beyond its CPU time. */
gint64 hw_wait_poller_take_sample (HwWaitPoller *self, guint32 tid, guint32 stack);

/* The same for a sample that was taken at @time, which polls since may have passed. */
gint64 hw_wait_poller_take_late_sample (HwWaitPoller *self, guint32 tid, guint32 stack,
                                        gint64 time);

/* Looks at every thread. Call it at each interval. */
void hw_wait_poller_poll (HwWaitPoller *self);

/* In place of that. The threads that a round has no report of are still in their waits. */
void hw_wait_poller_report (HwWaitPoller *self, guint32 tid, const HwWaitReport *report);
void hw_wait_poller_end_round (HwWaitPoller *self, gint64 time);

/* A thread starts to wait for a runtime's lock or, with NULL, has stopped. */
void hw_wait_poller_announce_lock (HwWaitPoller *self, guint32 tid, const HwLockNews *news);
