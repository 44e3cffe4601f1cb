#include "engine/sources/kernel/hw-python-watch.h"

#include "engine/linux/hw-clock.h"
#include "engine/linux/hw-task.h"
#include "engine/process/hw-python-reader.h"
#include "engine/process/hw-task-records.h"

/* In nanoseconds. Frames that are read later than this say too little about the sample. */
#define LONGEST_DELAY G_GINT64_CONSTANT (20000000)
/* In this time a thread can hardly have gone to sleep and woken again. */
#define SHORT_DELAY G_GINT64_CONSTANT (500000)
#define EAGER_TIME G_GINT64_CONSTANT (1000000000)
/* A thread that makes calls without pause may be met half way through one. */
#define MAX_TRIES 4

typedef struct {
  gint64 n_blocks;
  gint64 since; /* when that count was first seen */
} Thread;

struct _HwPythonWatch {
  guint max_frames;
  GHashTable *readers; /* by pid */
  GHashTable *threads; /* by tid */

  /* It also serves the thread's other samples between these times. */
  HwPythonSight *last;
  gint64 last_sampled;
  gint64 last_read;
  gint64 eager_until;
};

static void
clear_sight (gpointer data)
{
  g_free (((HwPythonSight *) data)->stack);
}

void
hw_python_sight_unref (HwPythonSight *self)
{
  g_atomic_rc_box_release_full (self, clear_sight);
}

HwPythonWatch *
hw_python_watch_new (guint max_frames)
{
  HwPythonWatch *self = g_new0 (HwPythonWatch, 1);

  self->max_frames = max_frames;
  self->readers = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) hw_python_reader_free);
  self->threads = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  return self;
}

void
hw_python_watch_free (HwPythonWatch *self)
{
  g_clear_pointer (&self->last, hw_python_sight_unref);
  g_hash_table_unref (self->readers);
  g_hash_table_unref (self->threads);
  g_free (self);
}

/* The time of a thread that has gone to sleep since must not go to the line where it sleeps. */
static gboolean
is_still_at_work (const HwPythonReader *reader, const HwTask *task, const HwPerfSample *sample)
{
  HwTaskPlace place;
  HwTaskState state = hw_task_read_state (task, &place);

  if (state != HW_TASK_BLOCKED)
    return state == HW_TASK_RUNNING;
  return (place.sp == sample->user.sp && place.pc == sample->user.pc) ||
         (place.in_call && hw_python_reader_is_own_lock (reader, place.arguments[0]));
}

/* One that has woken and waits for a processor counts as running, yet is still at that line. */
static gboolean
may_have_slept (HwPythonWatch *self, const HwTask *task, gint64 time)
{
  Thread *thread = g_hash_table_lookup (self->threads, GUINT_TO_POINTER (task->tid));
  gint64 n_blocks = hw_task_count_blocks (task), now = hw_clock_read (CLOCK_MONOTONIC);

  if (thread == NULL || thread->n_blocks != n_blocks) {
    thread = g_memdup2 (&(Thread){ n_blocks, now }, sizeof *thread);
    g_hash_table_insert (self->threads, GUINT_TO_POINTER (task->tid), thread);
  }
  return now - time > SHORT_DELAY && thread->since > time;
}

static void
catch_frames (HwPythonWatch *self, HwPythonReader *reader, gint64 time, const HwPerfSample *sample,
              HwPythonSight *sight)
{
  const HwUnwindView *copied = &sample->user.stack;
  HwTask task = { sample->pid, sample->tid, -1 };

  for (guint i = 0; i < MAX_TRIES && hw_python_reader_search (reader, sample->tid); i++) {
    gsize size;

    hw_python_reader_catch (reader, sample->tid, self->max_frames);
    size = hw_task_read_memory (&task, copied->start, sight->bytes, copied->end - copied->start);
    sight->later = (HwUnwindView){ copied->start, copied->start + size, sight->bytes };
    if (!is_still_at_work (reader, &task, sample) || may_have_slept (self, &task, time))
      return;

    sight->stack = hw_python_reader_describe (reader);
    if (sight->stack->state != HW_PYTHON_STACK_CUT || sight->stack->n_frames > self->max_frames / 2)
      return;
    g_clear_pointer (&sight->stack, g_free);
  }
}

static HwPythonSight *
read_sample (HwPythonWatch *self, gint64 time, const HwPerfSample *sample)
{
  HwPythonReader *reader = g_hash_table_lookup (self->readers, GUINT_TO_POINTER (sample->pid));
  const HwUnwindView *copied = &sample->user.stack;
  HwPythonSight *sight;
  gint64 now;

  if (reader == NULL) {
    reader = hw_python_reader_new (sample->pid);
    g_hash_table_insert (self->readers, GUINT_TO_POINTER (sample->pid), reader);
  }
  if (!hw_python_reader_search (reader, sample->tid))
    return NULL;
  if (self->last != NULL && self->last->stack->tid == sample->tid && time >= self->last_sampled &&
      time <= self->last_read)
    return g_atomic_rc_box_acquire (self->last);

  now = hw_clock_read (CLOCK_MONOTONIC);
  sight = g_atomic_rc_box_alloc0 (sizeof *sight + copied->end - copied->start);
  if (now - time <= LONGEST_DELAY)
    catch_frames (self, reader, time, sample, sight);
  if (sight->stack == NULL && hw_python_reader_search (reader, sample->tid))
    sight->stack = hw_python_reader_miss (reader, sample->tid);

  if (sight->stack == NULL) {
    hw_python_sight_unref (sight);
    return NULL;
  }
  if (sight->stack->state == HW_PYTHON_STACK_DENIED || sight->stack->build != HW_PYTHON_KNOWN)
    return sight;

  self->eager_until = now + EAGER_TIME;
  if (sight->stack->state != HW_PYTHON_STACK_MISSED) {
    g_clear_pointer (&self->last, hw_python_sight_unref);
    self->last = g_atomic_rc_box_acquire (sight);
    self->last_sampled = time;
    self->last_read = now;
  }
  return sight;
}

HwPythonSight *
hw_python_watch_read (HwPythonWatch *self, guint64 time, const struct perf_event_header *record,
                      const HwPerfSample *sample)
{
  gconstpointer whole = record;
  const HwTaskRecord *task = whole;
  const HwCommRecord *name = whole;

  if (sample != NULL && sample->user.arch != NULL)
    return read_sample (self, (gint64) time, sample);

  if (record->type == PERF_RECORD_EXIT)
    g_hash_table_remove (self->threads, GUINT_TO_POINTER (task->tid));
  if (hw_task_record_is_exec (record))
    g_hash_table_remove (self->readers, GUINT_TO_POINTER (name->pid));
  else if ((record->type == PERF_RECORD_EXIT || record->type == PERF_RECORD_FORK) &&
           task->pid == task->tid)
    g_hash_table_remove (self->readers, GUINT_TO_POINTER (task->pid));
  return NULL;
}

gboolean
hw_python_watch_is_eager (const HwPythonWatch *self)
{
  return hw_clock_read (CLOCK_MONOTONIC) < self->eager_until;
}
