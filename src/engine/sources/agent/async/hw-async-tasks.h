/* The tasks of one .NET process that are under way, and the account of their waiting. Only for the
 * recorder's thread.
 *
 * A method that awaits one it has called waits as long as that does, and counting both would double
 * the time. So a method's wait is "covered" while any method that it started is under way, and the
 * covered part is left to that method if the wait was for it. That is so if the method awaited it,
 * awaited a task that joins others, or was resumed by it. */
#pragma once

#include "engine/sources/agent/async/hw-await-rows.h"
#include "engine/sources/agent/async/hw-task-frames.h"
#include "wire/hw-async-records.h"

typedef struct {
  guint32 id;
  guint32 callers;  /* the stack that its work goes under */
  guint32 depth;    /* of that, or less */
  guint32 frame;    /* a frame of the method itself, or HW_NONE */
  HwAsyncStep kind; /* the step that began it */
  guint32 parent;   /* the task that started it, or 0 */

  /*< private >*/
  guint32 n_children; /* those that cover its waits */
  guint32 n_entries;
  guint32 n_inside; /* runs of it that have not been left */
  gboolean has_ended;

  gboolean is_waiting;
  gboolean awaits_children;
  gboolean is_idle; /* it waits for work to come, which holds nobody up */
  guint32 wait_frame;
  guint32 n_lost; /* when the wait began */
  gint64 since;
  gint64 covered;
  gint64 covered_since;
} HwAsyncTask;

typedef struct _HwAsyncTasks HwAsyncTasks;

/* It borrows both. */
HwAsyncTasks *hw_async_tasks_new (HwTaskFrames *frames, HwAwaitRows *rows);
void hw_async_tasks_free (HwAsyncTasks *self);

/* Sets the time of the calls that follow, and how many events the process had lost by then. */
void hw_async_tasks_advance (HwAsyncTasks *self, gint64 time, guint32 n_lost);

/* A task lasts until the next call that changes one, or for as long as it is entered. */
HwAsyncTask *hw_async_tasks_find (HwAsyncTasks *self, guint32 id);
/* Returns NULL if @id is taken or there are too many. The caller fills in its stack and frame. */
HwAsyncTask *hw_async_tasks_add (HwAsyncTasks *self, guint32 id, HwAsyncStep kind);
/* @parent may be NULL. */
void hw_async_tasks_set_parent (HwAsyncTasks *self, HwAsyncTask *task, HwAsyncTask *parent);
void hw_async_tasks_end (HwAsyncTasks *self, HwAsyncTask *task);

/* A wait begins in @frame, which may be HW_NONE. @awaited is a task's id, or 0 if unknown. */
void hw_async_tasks_wait (HwAsyncTasks *self, HwAsyncTask *task, guint32 frame, guint32 awaited);
/* @waker, which may be NULL, is the task that the thread was in. Returns a number for the run. */
guint32 hw_async_tasks_enter (HwAsyncTasks *self, HwAsyncTask *task, const HwAsyncTask *waker);
/* Whether @task, as it leaves @run, begins a wait that no step tells of. */
gboolean hw_async_task_waits_after (const HwAsyncTask *task, guint32 run);
void hw_async_tasks_leave (HwAsyncTasks *self, HwAsyncTask *task);

/* Accounts for the waits that are still under way. */
void hw_async_tasks_finish (HwAsyncTasks *self);
