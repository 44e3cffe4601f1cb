/* The processes and threads that a sampler outside them comes across. Each gets its row only when
 * it is first asked for, so idle ones take no lane. Only for the recorder's thread. */
#pragma once

#include "engine/model/hw-builder.h"

typedef struct _HwTasks HwTasks;

HwTasks *hw_tasks_new (HwBuilder *builder);
void hw_tasks_free (HwTasks *self);

/* Returns the row in the threads table. A thread that is new is looked up in /proc. */
guint32 hw_tasks_get_row (HwTasks *self, guint32 pid, guint32 tid);

/* A thread starts with the name of the one that made it. */
void hw_tasks_start (HwTasks *self, guint32 pid, guint32 tid, guint32 parent_pid,
                     guint32 parent_tid, gint64 time);
/* With @exec, the process is a new program from here on. */
void hw_tasks_rename (HwTasks *self, guint32 pid, guint32 tid, const char *name, gboolean exec,
                      gint64 time);
void hw_tasks_end (HwTasks *self, guint32 pid, guint32 tid, gint64 time);

typedef void (*HwTasksForget) (gpointer data, guint32 pid);

/* Frees what is known of threads and processes that have gone, and calls @forget for each such
 * process. Their rows stay. The caller has dealt with everything that happened before @time, which
 * may lag behind @now. */
void hw_tasks_sweep (HwTasks *self, gint64 time, gint64 now, HwTasksForget forget, gpointer data);
