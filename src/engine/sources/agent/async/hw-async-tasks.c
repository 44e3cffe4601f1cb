#include "engine/sources/agent/async/hw-async-tasks.h"

/* These take 100 MB. */
#define MAX_TASKS 1000000
/* How many delegates' tasks may lie between a method and one that it started. */
#define MAX_BETWEEN 16

struct _HwAsyncTasks {
  HwTaskFrames *frames;
  HwAwaitRows *rows;
  GHashTable *tasks; /* by id */
  gint64 time;
  guint32 n_lost;
};

HwAsyncTasks *
hw_async_tasks_new (HwTaskFrames *frames, HwAwaitRows *rows)
{
  HwAsyncTasks *self = g_new (HwAsyncTasks, 1);

  *self = (HwAsyncTasks){ frames, rows, g_hash_table_new_full (NULL, NULL, NULL, g_free) };
  return self;
}

void
hw_async_tasks_free (HwAsyncTasks *self)
{
  g_hash_table_unref (self->tasks);
  g_free (self);
}

void
hw_async_tasks_advance (HwAsyncTasks *self, gint64 time, guint32 n_lost)
{
  self->time = time;
  self->n_lost = MAX (self->n_lost, n_lost);
}

HwAsyncTask *
hw_async_tasks_find (HwAsyncTasks *self, guint32 id)
{
  return g_hash_table_lookup (self->tasks, GUINT_TO_POINTER (id));
}

HwAsyncTask *
hw_async_tasks_add (HwAsyncTasks *self, guint32 id, HwAsyncStep kind)
{
  HwAsyncTask *task;

  if (id == 0 || g_hash_table_size (self->tasks) == MAX_TASKS ||
      hw_async_tasks_find (self, id) != NULL)
    return NULL;

  task = g_new (HwAsyncTask, 1);
  *task = (HwAsyncTask){ .id = id, .callers = HW_NONE, .frame = HW_NONE, .kind = kind };
  g_hash_table_insert (self->tasks, GUINT_TO_POINTER (id), task);
  return task;
}

/* A delegate's task only hands on the methods that it started, as in Task.Run (async () => …). */
static gboolean
covers_parent (const HwAsyncTask *task)
{
  return task->kind == HW_ASYNC_METHOD ? !task->has_ended : task->n_children > 0;
}

static void
drop_if_over (HwAsyncTasks *self, HwAsyncTask *task)
{
  if (task->has_ended && task->n_inside == 0 && !covers_parent (task))
    g_hash_table_remove (self->tasks, GUINT_TO_POINTER (task->id));
}

static void
add_cover (HwAsyncTasks *self, HwAsyncTask *task)
{
  if (task->n_children > 0)
    task->covered += MAX (self->time - task->covered_since, 0);
  task->covered_since = self->time;
}

static void
count_child (HwAsyncTasks *self, guint32 id, int change)
{
  HwAsyncTask *task;

  for (guint i = 0; i < MAX_BETWEEN && (task = hw_async_tasks_find (self, id)) != NULL; i++) {
    gboolean covered = covers_parent (task);

    if (change < 0 && task->n_children == 0)
      return;
    add_cover (self, task);
    task->n_children += change;
    if (covers_parent (task) == covered)
      return;
    id = task->parent;
    drop_if_over (self, task);
  }
}

void
hw_async_tasks_set_parent (HwAsyncTasks *self, HwAsyncTask *task, HwAsyncTask *parent)
{
  guint32 old = task->parent;

  task->parent = parent != NULL ? parent->id : 0;
  if (covers_parent (task)) {
    count_child (self, task->parent, 1);
    count_child (self, old, -1);
  }
}

void
hw_async_tasks_end (HwAsyncTasks *self, HwAsyncTask *task)
{
  guint32 parent = task->kind == HW_ASYNC_METHOD && !task->has_ended ? task->parent : 0;

  task->has_ended = TRUE;
  task->is_waiting = FALSE;
  drop_if_over (self, task);
  count_child (self, parent, -1);
}

static gboolean
was_started_by (HwAsyncTasks *self, const HwAsyncTask *task, const HwAsyncTask *parent)
{
  for (guint i = 0; i < MAX_BETWEEN && task != NULL; i++) {
    if (task->parent == parent->id)
      return TRUE;
    task = hw_async_tasks_find (self, task->parent);
    if (task != NULL && task->kind == HW_ASYNC_METHOD)
      break;
  }
  return FALSE;
}

void
hw_async_tasks_wait (HwAsyncTasks *self, HwAsyncTask *task, guint32 frame, guint32 awaited)
{
  const HwAsyncTask *other = hw_async_tasks_find (self, awaited);

  task->is_waiting = !task->has_ended;
  task->awaits_children =
      other != NULL && (other->kind == HW_ASYNC_JOIN ||
                        (other->kind == HW_ASYNC_METHOD && was_started_by (self, other, task)));
  /* Unless events were lost, a method with no frame has been going since before the attach, and has
   * awaited no task since. Such are the loops of every connection that was open. */
  task->is_idle = frame == HW_NONE ? self->n_lost == 0
                                   : hw_task_frames_is_idle (self->frames, frame, awaited != 0);
  task->wait_frame = frame;
  task->n_lost = self->n_lost;
  task->since = task->covered_since = self->time;
  task->covered = 0;
}

/* If events were lost meanwhile, the method may have run and waited elsewhere. */
static void
charge (HwAsyncTasks *self, HwAsyncTask *task, gboolean was_for_children)
{
  guint32 stack = task->callers;

  if (task->n_lost != self->n_lost)
    stack = hw_builder_intern_marker (self->frames->builder, HW_NAME_BROKEN_CHAIN);
  else if (task->wait_frame != HW_NONE)
    stack = hw_builder_intern_stack (self->frames->builder, stack, task->wait_frame);

  add_cover (self, task);
  if (stack != HW_NONE && !task->is_idle)
    hw_await_rows_add (self->rows, stack, task->since + (was_for_children ? task->covered : 0),
                       self->time);
  task->is_waiting = FALSE;
}

guint32
hw_async_tasks_enter (HwAsyncTasks *self, HwAsyncTask *task, const HwAsyncTask *waker)
{
  if (task->is_waiting)
    charge (self, task, task->awaits_children || was_started_by (self, waker, task));
  task->n_inside++;
  return ++task->n_entries;
}

/* Another thread may have resumed it already. */
gboolean
hw_async_task_waits_after (const HwAsyncTask *task, guint32 run)
{
  return task->kind == HW_ASYNC_METHOD && !task->has_ended && !task->is_waiting &&
         task->n_entries == run;
}

void
hw_async_tasks_leave (HwAsyncTasks *self, HwAsyncTask *task)
{
  task->n_inside--;
  drop_if_over (self, task);
}

/* After a loss, a task that seems to be waiting may have ended long ago. */
void
hw_async_tasks_finish (HwAsyncTasks *self)
{
  GHashTableIter iter;
  HwAsyncTask *task;

  g_hash_table_iter_init (&iter, self->tasks);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &task)) {
    if (task->is_waiting && task->n_lost == self->n_lost)
      charge (self, task, TRUE);
  }
}
