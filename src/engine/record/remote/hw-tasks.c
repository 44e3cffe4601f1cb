#include "engine/record/remote/hw-tasks.h"

#include "engine/record/remote/hw-process-facts.h"

#include <errno.h>
#include <unistd.h>

/* A thread is still sampled for a moment after the news of its end. */
#define LINGERING G_GINT64_CONSTANT (1000000000)
#define NOT_YET G_MAXINT64

typedef struct {
  guint32 row; /* HW_NONE until it is asked for */
  HwString name;
  gint64 start;
  gint64 end;
} Thread;

typedef struct {
  guint32 row;
  HwString name;
  GHashTable *threads; /* by id */
  gint64 found_gone;
} Process;

struct _HwTasks {
  HwBuilder *builder;
  GHashTable *processes; /* by id */
};

static void
free_process (gpointer data)
{
  Process *process = data;

  g_hash_table_unref (process->threads);
  g_free (process);
}

HwTasks *
hw_tasks_new (HwBuilder *builder)
{
  HwTasks *self = g_new0 (HwTasks, 1);

  self->builder = builder;
  self->processes = g_hash_table_new_full (NULL, NULL, NULL, free_process);
  return self;
}

void
hw_tasks_free (HwTasks *self)
{
  g_hash_table_unref (self->processes);
  g_free (self);
}

static HwString
look_up_name (HwTasks *self, guint32 pid, guint32 tid)
{
  g_autofree char *name = hw_process_get_thread_name (pid, tid);

  return hw_builder_intern_string (self->builder, name, -1);
}

static Process *
add_process (HwTasks *self, guint32 pid, HwString name)
{
  Process *process = g_new (Process, 1);

  *process = (Process){ HW_NONE, name, g_hash_table_new_full (NULL, NULL, NULL, g_free), NOT_YET };
  g_hash_table_insert (self->processes, GUINT_TO_POINTER (pid), process);
  return process;
}

static Thread *
add_thread (Process *process, guint32 tid, HwString name, gint64 start)
{
  Thread *thread = g_new (Thread, 1);

  *thread = (Thread){ HW_NONE, name, start, NOT_YET };
  g_hash_table_insert (process->threads, GUINT_TO_POINTER (tid), thread);
  return thread;
}

static Process *
intern_process (HwTasks *self, guint32 pid)
{
  Process *process = g_hash_table_lookup (self->processes, GUINT_TO_POINTER (pid));

  return process != NULL ? process : add_process (self, pid, look_up_name (self, pid, pid));
}

static Thread *
intern_thread (HwTasks *self, guint32 pid, guint32 tid)
{
  Process *process = intern_process (self, pid);
  Thread *thread = g_hash_table_lookup (process->threads, GUINT_TO_POINTER (tid));

  return thread != NULL ? thread : add_thread (process, tid, look_up_name (self, pid, tid), 0);
}

guint32
hw_tasks_get_row (HwTasks *self, guint32 pid, guint32 tid)
{
  Process *process = intern_process (self, pid);
  Thread *thread = intern_thread (self, pid, tid);

  if (process->row == HW_NONE)
    process->row =
        hw_builder_add (self->builder, HW_TABLE_PROCESSES, &(HwProcessInfo){ pid, process->name });
  if (thread->row == HW_NONE)
    thread->row =
        hw_builder_add (self->builder, HW_TABLE_THREADS,
                        &(HwThread){ thread->start, -1, process->row, tid, thread->name });
  return thread->row;
}

void
hw_tasks_start (HwTasks *self, guint32 pid, guint32 tid, guint32 parent_pid, guint32 parent_tid,
                gint64 time)
{
  HwString name = intern_thread (self, parent_pid, parent_tid)->name;

  add_thread (pid == parent_pid ? intern_process (self, pid) : add_process (self, pid, name), tid,
              name, time);
}

static void
end_thread (HwTasks *self, Thread *thread, gint64 time)
{
  thread->end = time;
  if (thread->row != HW_NONE)
    ((HwThread *) hw_builder_edit (self->builder, HW_TABLE_THREADS, thread->row))->end = time;
}

void
hw_tasks_rename (HwTasks *self, guint32 pid, guint32 tid, const char *name, gboolean exec,
                 gint64 time)
{
  Thread *thread = intern_thread (self, pid, tid);
  HwString text = hw_builder_intern_string (self->builder, name, -1);

  if (exec) {
    end_thread (self, thread, time);
    add_thread (add_process (self, pid, text), tid, text, time);
    return;
  }

  thread->name = text;
  if (thread->row != HW_NONE)
    ((HwThread *) hw_builder_edit (self->builder, HW_TABLE_THREADS, thread->row))->name = text;
}

void
hw_tasks_end (HwTasks *self, guint32 pid, guint32 tid, gint64 time)
{
  end_thread (self, intern_thread (self, pid, tid), time);
}

static gboolean
is_long_over (gpointer tid, gpointer thread, gpointer time)
{
  return ((Thread *) thread)->end < *(gint64 *) time - LINGERING;
}

/* The system is asked, because not all of a process's threads are known and news of an exit may be
 * lost. */
void
hw_tasks_sweep (HwTasks *self, gint64 time, gint64 now, HwTasksForget forget, gpointer data)
{
  GHashTableIter iter;
  gpointer pid, value;

  g_hash_table_iter_init (&iter, self->processes);
  while (g_hash_table_iter_next (&iter, &pid, &value)) {
    Process *process = value;

    if (process->found_gone < time) {
      forget (data, GPOINTER_TO_UINT (pid));
      g_hash_table_iter_remove (&iter);
      continue;
    }
    if (process->found_gone == NOT_YET && getpgid (GPOINTER_TO_INT (pid)) < 0 && errno == ESRCH)
      process->found_gone = now;
    g_hash_table_foreach_remove (process->threads, is_long_over, &time);
  }
}
