#include "engine/sources/agent/async/hw-async-chains.h"

#include "engine/sources/agent/async/hw-async-tasks.h"
#include "engine/sources/agent/async/hw-task-frames.h"

/* A task that starts its own successor makes a chain without end. */
#define MAX_CHAIN 4096
#define MAX_LEVEL 65536
#define MAX_BEGUN 65536
#define N_RECENT 16

/* A thread's stay in a task. */
typedef struct {
  HwAsyncTask *task; /* NULL if it is not known */
  guint32 number;
  guint32 entry; /* the stack up to the method that entered it; HW_NONE if not known */
} Run;

typedef struct {
  guint32 task;
  guint32 callers;
  guint32 level;
} Begun;

typedef struct {
  GArray *stacks; /* its last step's, for each depth from the root */
  GArray *runs;
  GArray *begun;  /* the tasks that it began and that no method has adopted, oldest first */
  guint32 n_lost; /* at its last step */
} Thread;

struct _HwAsyncChains {
  HwAgentContext *agent;
  HwBuilder *builder;
  HwAsyncTasks *tasks;
  HwTaskFrames frames;
  GHashTable *threads; /* by id */
  GArray *inner;       /* scratch: frames, innermost first */
};

static void
free_thread (gpointer data)
{
  Thread *thread = data;

  g_array_unref (thread->stacks);
  g_array_unref (thread->runs);
  g_array_unref (thread->begun);
  g_free (thread);
}

HwAsyncChains *
hw_async_chains_new (HwAgentContext *agent, HwAwaitRows *rows)
{
  HwAsyncChains *self = g_new (HwAsyncChains, 1);

  *self = (HwAsyncChains){
    .agent = agent,
    .builder = agent->recording->builder,
    .tasks = hw_async_tasks_new (&self->frames, rows),
    .threads = g_hash_table_new_full (NULL, NULL, NULL, free_thread),
    .inner = g_array_new (FALSE, FALSE, sizeof (guint32)),
  };
  hw_task_frames_init (&self->frames, self->builder, agent->recording->symbolizer);
  return self;
}

void
hw_async_chains_free (HwAsyncChains *self)
{
  g_hash_table_unref (self->threads);
  g_array_unref (self->inner);
  hw_task_frames_clear (&self->frames);
  hw_async_tasks_free (self->tasks);
  g_free (self);
}

static HwStack
get_stack (HwAsyncChains *self, guint32 stack)
{
  return *(const HwStack *) hw_builder_get (self->builder, HW_TABLE_STACKS, stack);
}

static guint32
get_broken (HwAsyncChains *self)
{
  return hw_builder_intern_marker (self->builder, HW_NAME_BROKEN_CHAIN);
}

static guint64
count_lost (HwAsyncChains *self)
{
  return __atomic_load_n (&self->agent->memory.shared->lost_events, __ATOMIC_RELAXED);
}

static Run *
get_run (const Thread *thread)
{
  return thread->runs->len > 0 ? &g_array_index (thread->runs, Run, thread->runs->len - 1) : NULL;
}

/* Lists the frames of @stack below @base, and returns whether @base is part of it. A stack's number
 * is above its parent's. */
static gboolean
list_inner (HwAsyncChains *self, guint32 stack, guint32 base)
{
  g_array_set_size (self->inner, 0);
  while (stack != HW_NONE && (base == HW_NONE || stack > base)) {
    HwStack row = get_stack (self, stack);

    g_array_append_val (self->inner, row.frame);
    stack = row.parent;
  }
  return stack == base && self->inner->len > 0;
}

static guint32
add_inner (HwAsyncChains *self, guint32 stack, guint n_frames)
{
  while (n_frames-- > 0)
    stack = hw_builder_intern_stack (self->builder, stack,
                                     g_array_index (self->inner, guint32, n_frames));
  return stack;
}

static guint32
mark_broken (HwAsyncChains *self, guint32 stack)
{
  list_inner (self, stack, HW_NONE);
  return add_inner (self, get_broken (self), self->inner->len);
}

static HwTaskFrameKind
classify_inner (HwAsyncChains *self, guint index)
{
  return hw_task_frames_classify (&self->frames, g_array_index (self->inner, guint32, index));
}

/* Lists the frames of @stack below the method that @entry ends with, and returns whether it is
 * there. Code that is named late can have two frames for one place, so numbers may not match. */
static gboolean
list_entered (HwAsyncChains *self, guint32 stack, guint32 entry)
{
  guint depth = 0, n_inner;

  if (list_inner (self, stack, get_stack (self, entry).parent)) {
    n_inner = self->inner->len - 1;
    depth = 1;
  } else {
    for (guint32 at = entry; at != HW_NONE; at = get_stack (self, at).parent)
      depth++;
    if (!list_inner (self, stack, HW_NONE) || self->inner->len < depth)
      return FALSE;
    n_inner = self->inner->len - depth;
  }

  for (guint i = 0; i < depth; i++, entry = get_stack (self, entry).parent) {
    if (!hw_task_frames_are_one_method (&self->frames, get_stack (self, entry).frame,
                                        g_array_index (self->inner, guint32, n_inner + i)))
      return FALSE;
  }
  g_array_set_size (self->inner, n_inner);
  return TRUE;
}

/* Returns @stack under the callers of @run's task, and sets @depth; or HW_NONE if @stack is not
 * inside @run. */
static guint32
join (HwAsyncChains *self, const Run *run, guint32 stack, guint32 *depth)
{
  const HwAsyncTask *task = run->task;
  guint32 callers = task != NULL ? task->callers : get_broken (self);
  gboolean has_method = FALSE;
  guint n_frames;

  if (run->entry == HW_NONE || !list_entered (self, stack, run->entry))
    return HW_NONE;

  n_frames = self->inner->len;
  for (guint i = n_frames; i > 0 && !has_method; i--)
    has_method = classify_inner (self, i - 1) == HW_TASK_FRAME_METHOD;

  /* Without one, the library is on its way into the task's method, or out again. */
  while (has_method && classify_inner (self, n_frames - 1) == HW_TASK_FRAME_LIBRARY)
    n_frames--;
  if (!has_method && task != NULL && task->frame != HW_NONE)
    callers = hw_builder_intern_stack (self->builder, callers,
                                       hw_task_frames_widen (&self->frames, task->frame));
  *depth = (task != NULL ? task->depth : 0) + n_frames;
  return add_inner (self, callers, n_frames);
}

guint32
hw_async_chains_join (HwAsyncChains *self, guint32 tid, guint32 stack, const guint32 *sample_flags)
{
  const Thread *thread = g_hash_table_lookup (self->threads, GUINT_TO_POINTER (tid));
  const Run *run = thread != NULL ? get_run (thread) : NULL;
  guint32 joined, depth;

  if (sample_flags != NULL && (*sample_flags & HW_SAMPLE_STEPS_LOST) != 0)
    return (*sample_flags & HW_SAMPLE_IN_TASK) != 0 ? mark_broken (self, stack) : stack;
  if (run == NULL || stack == HW_NONE)
    return stack;
  if (run->entry == HW_NONE || (sample_flags == NULL && thread->n_lost != count_lost (self)))
    return mark_broken (self, stack);

  joined = join (self, run, stack, &depth);
  if (joined != HW_NONE)
    return joined;
  /* A thread that was seen from outside may have left the task since. */
  return sample_flags != NULL && (*sample_flags & HW_SAMPLE_TRUNCATED) == 0
             ? mark_broken (self, stack)
             : stack;
}

static void
leave (HwAsyncChains *self, Thread *thread)
{
  GArray *begun = thread->begun;

  if (get_run (thread)->task != NULL)
    hw_async_tasks_leave (self->tasks, get_run (thread)->task);
  g_array_set_size (thread->runs, thread->runs->len - 1);
  while (begun->len > 0 && g_array_index (begun, Begun, begun->len - 1).level > thread->runs->len)
    g_array_set_size (begun, begun->len - 1);
}

static void
set_level (HwAsyncChains *self, Thread *thread, guint32 level)
{
  while (thread->runs->len > level)
    leave (self, thread);
  while (thread->runs->len < level)
    g_array_append_vals (thread->runs, &(Run){ .entry = HW_NONE }, 1);
}

void
hw_async_chains_end_thread (HwAsyncChains *self, guint32 tid)
{
  Thread *thread = g_hash_table_lookup (self->threads, GUINT_TO_POINTER (tid));

  if (thread != NULL) {
    set_level (self, thread, 0);
    g_hash_table_remove (self->threads, GUINT_TO_POINTER (tid));
  }
}

void
hw_async_chains_finish (HwAsyncChains *self, gint64 time)
{
  hw_async_tasks_advance (self->tasks, time, (guint32) count_lost (self));
  hw_async_tasks_finish (self->tasks);
}

static Thread *
intern_thread (HwAsyncChains *self, guint32 tid)
{
  Thread *thread = g_hash_table_lookup (self->threads, GUINT_TO_POINTER (tid));

  if (thread == NULL) {
    thread = g_new (Thread, 1);
    *thread = (Thread){ g_array_new (FALSE, FALSE, sizeof (guint32)),
                        g_array_new (FALSE, FALSE, sizeof (Run)),
                        g_array_new (FALSE, FALSE, sizeof (Begun)) };
    g_hash_table_insert (self->threads, GUINT_TO_POINTER (tid), thread);
  }
  return thread;
}

/* Returns the step's stack up to the method that took the step, or HW_NONE. */
static guint32
intern_stack (HwAsyncChains *self, Thread *thread, const HwAsyncRecord *record, gint64 time)
{
  guint32 stack =
      record->n_kept > 0 ? g_array_index (thread->stacks, guint32, record->n_kept - 1) : HW_NONE;

  if (record->n_kept + record->n_frames == 0)
    return HW_NONE;

  g_array_set_size (thread->stacks, record->n_kept);
  for (guint32 i = record->n_frames; i-- > 0;) {
    stack = hw_symbolizer_extend_stack (
        self->agent->recording->symbolizer, stack,
        hw_agent_context_intern_frame (self->agent, record->frames[i], time));
    g_array_append_val (thread->stacks, stack);
  }
  return hw_task_frames_trim (&self->frames, stack);
}

static gboolean
is_in_method (HwAsyncChains *self, guint32 stack, const HwAsyncTask *task)
{
  return list_inner (self, stack, task->callers) &&
         hw_task_frames_are_one_method (&self->frames,
                                        g_array_index (self->inner, guint32, self->inner->len - 1),
                                        task->frame);
}

/* A method becomes a task only after those that it called, so it is found to be their parent now.
 */
static void
adopt (HwAsyncChains *self, Thread *thread, HwAsyncTask *parent)
{
  GArray *begun = thread->begun;

  for (; begun->len > 0; g_array_set_size (begun, begun->len - 1)) {
    const Begun *last = &g_array_index (begun, Begun, begun->len - 1);
    HwAsyncTask *child = hw_async_tasks_find (self->tasks, last->task);

    if (last->level != thread->runs->len || !is_in_method (self, last->callers, parent))
      break;
    if (child != NULL && child != parent)
      hw_async_tasks_set_parent (self->tasks, child, parent);
  }
}

static guint32
join_beginning (HwAsyncChains *self, const Run *run, guint32 stack, guint32 *depth)
{
  guint32 joined;

  if (stack == HW_NONE)
    return get_broken (self);
  if (run == NULL)
    return stack;

  joined = join (self, run, stack, depth);
  if (joined != HW_NONE && *depth > MAX_CHAIN)
    joined = join (self, &(Run){ .entry = run->entry }, stack, depth);
  return joined != HW_NONE ? joined : mark_broken (self, stack);
}

static void
begin (HwAsyncChains *self, Thread *thread, const HwAsyncRecord *record, guint32 stack)
{
  HwAsyncTask *task = hw_async_tasks_add (self->tasks, record->task, record->step);
  const Run *run = get_run (thread);
  HwStack leaf;

  if (task == NULL || record->step == HW_ASYNC_JOIN)
    return;

  task->callers = join_beginning (self, run, stack, &task->depth);
  hw_async_tasks_set_parent (self->tasks, task, run != NULL ? run->task : NULL);
  leaf = get_stack (self, task->callers);
  if (record->step == HW_ASYNC_METHOD && leaf.parent != HW_NONE) {
    task->callers = leaf.parent;
    task->frame = leaf.frame;
    adopt (self, thread, task);
  }
  if (record->step == HW_ASYNC_METHOD)
    hw_async_tasks_wait (self->tasks, task, task->frame, 0);

  if (thread->begun->len == MAX_BEGUN)
    g_array_remove_range (thread->begun, 0, MAX_BEGUN / 2);
  g_array_append_vals (thread->begun, &(Begun){ task->id, task->callers, thread->runs->len }, 1);
}

/* Returns whether the thread began @id lately, in its present run. No method will then adopt it. */
static gboolean
take_recent (Thread *thread, guint32 id)
{
  for (guint i = thread->begun->len; i-- > 0 && thread->begun->len - i <= N_RECENT;) {
    const Begun *begun = &g_array_index (thread->begun, Begun, i);

    if (begun->task == id && begun->level == thread->runs->len) {
      g_array_remove_index (thread->begun, i);
      return TRUE;
    }
  }
  return FALSE;
}

/* In Wrap (Load ()), the caller hands one method's task to another, which becomes its parent. */
static void
await (HwAsyncChains *self, Thread *thread, HwAsyncTask *task, guint32 awaited, guint32 stack)
{
  HwAsyncTask *other = hw_async_tasks_find (self->tasks, awaited);

  if (other != NULL && other != task && other->kind == HW_ASYNC_METHOD &&
      other->parent == task->parent && (take_recent (thread, awaited) || task->parent != 0))
    hw_async_tasks_set_parent (self->tasks, other, task);
  if (stack != HW_NONE)
    task->frame = get_stack (self, stack).frame;
  hw_async_tasks_wait (self->tasks, task, task->frame, awaited);
}

static void
enter (HwAsyncChains *self, Thread *thread, guint32 id, guint32 stack)
{
  const Run *outer = get_run (thread);
  Run run = { hw_async_tasks_find (self->tasks, id), 0, stack };

  /* It began before an attach, or its step was lost. */
  if (run.task == NULL &&
      (run.task = hw_async_tasks_add (self->tasks, id, HW_ASYNC_METHOD)) != NULL)
    run.task->callers = get_broken (self);
  if (run.task != NULL)
    run.number = hw_async_tasks_enter (self->tasks, run.task, outer != NULL ? outer->task : NULL);
  g_array_append_val (thread->runs, run);
}

static void
suspend (HwAsyncChains *self, Thread *thread)
{
  const Run *run = get_run (thread);
  HwAsyncTask *task = run->task;

  if (task != NULL && hw_async_task_waits_after (task, run->number))
    hw_async_tasks_wait (
        self->tasks, task,
        task->frame != HW_NONE ? hw_task_frames_widen (&self->frames, task->frame) : HW_NONE, 0);
  leave (self, thread);
}

gboolean
hw_async_chains_read (HwAsyncChains *self, const HwAsyncRecord *record)
{
  gint64 time = hw_recording_convert_time (self->agent->recording, record->time);
  Thread *thread = intern_thread (self, record->tid);
  HwAsyncTask *task;
  guint32 stack;

  if (record->n_kept > thread->stacks->len || record->level > MAX_LEVEL ||
      (record->step == HW_ASYNC_LEAVE && record->level == 0))
    return FALSE;

  thread->n_lost = record->n_lost;
  hw_async_tasks_advance (self->tasks, time, record->n_lost);
  if ((record->flags & HW_SAMPLE_STEPS_LOST) != 0) {
    set_level (self, thread, 0);
    g_array_set_size (thread->begun, 0);
  }
  set_level (self, thread, record->level);
  stack = intern_stack (self, thread, record, time);
  task = hw_async_tasks_find (self->tasks, record->task);

  if (record->step <= HW_ASYNC_JOIN) {
    begin (self, thread, record, stack);
  } else if (record->step == HW_ASYNC_ENTER) {
    enter (self, thread, record->task, stack);
  } else if (record->step == HW_ASYNC_LEAVE) {
    suspend (self, thread);
  } else if (record->step == HW_ASYNC_END && task != NULL) {
    hw_async_tasks_end (self->tasks, task);
  } else if (task != NULL && task->kind == HW_ASYNC_METHOD) {
    await (self, thread, task, record->awaited, stack);
  }
  return TRUE;
}
