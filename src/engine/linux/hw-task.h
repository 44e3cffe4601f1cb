/* What /proc says about one thread of another process. Asking never wakes or stops the thread. */
#pragma once

#include <glib.h>

typedef struct {
  guint32 pid;
  guint32 tid;
  int counters_fd; /* -1 unless it is kept open */
} HwTask;

/* The scheduler's totals. They are exact for a thread that is blocked; otherwise they lack the run
 * or the delay that is under way. */
typedef struct {
  gint64 cpu;
  gint64 delay;  /* ready to run, with no processor free */
  gint64 n_runs; /* times that it was given one */
} HwTaskCounters;

#define HW_N_CALL_ARGUMENTS 6

/* All that the kernel tells of a blocked thread's registers. */
typedef struct {
  guint64 sp;
  guint64 pc;
  gboolean in_call; /* a system call, and not a page fault or a stop */
  gint64 call;      /* its number */
  guint64 arguments[HW_N_CALL_ARGUMENTS];
} HwTaskPlace;

typedef enum {
  HW_TASK_RUNNING, /* or ready to */
  HW_TASK_BLOCKED,
  HW_TASK_HIDDEN, /* we may not look */
  HW_TASK_GONE,
} HwTaskState;

void hw_task_init (HwTask *self, guint32 pid, guint32 tid);
void hw_task_clear (HwTask *self);

/* Fails if the thread has gone, or the kernel keeps no such totals. */
gboolean hw_task_read_counters (HwTask *self, HwTaskCounters *counters);
/* Sets @place for HW_TASK_BLOCKED. */
HwTaskState hw_task_read_state (const HwTask *self, HwTaskPlace *place);
/* How often the thread has blocked, or -1. It costs several times as much as the others. */
gint64 hw_task_count_blocks (const HwTask *self);

/* Copies up to @size bytes, as far as they are mapped, and returns how many there were. For none,
 * it sets errno. */
gsize hw_task_read_memory (const HwTask *self, guint64 address, void *bytes, gsize size);
/* Returns a new path by which we reach the file that the thread names at @address, or NULL. */
char *hw_task_read_path (const HwTask *self, guint64 address);
