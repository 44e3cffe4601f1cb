#include "engine/process/hw-thread-table.h"

#include "engine/linux/hw-procfs.h"

#define ALIVE (-1)

typedef struct {
  HwThread facts;
  guint32 row; /* HW_NONE until it is asked for */
  gboolean has_runtime_name;
} Thread;

struct _HwThreadTable {
  HwBuilder *builder;
  HwProcessInfo process;
  guint32 process_row;
  guint32 first_row;
  gboolean first_row_is_spare;
  gboolean is_running;
  GHashTable *threads; /* by id */
};

HwThreadTable *
hw_thread_table_new (HwBuilder *builder, guint32 pid, HwString name, gboolean is_running)
{
  HwThreadTable *self = g_new (HwThreadTable, 1);

  *self = (HwThreadTable){
    .builder = builder,
    .process = { pid, name, .fate = is_running ? HW_FATE_RUNNING : HW_FATE_UNKNOWN },
    .process_row = HW_NONE,
    .first_row = HW_NONE,
    .is_running = is_running,
    .threads = g_hash_table_new_full (NULL, NULL, NULL, g_free),
  };
  return self;
}

void
hw_thread_table_free (HwThreadTable *self)
{
  g_hash_table_unref (self->threads);
  g_free (self);
}

void
hw_thread_table_take_rows (HwThreadTable *self, const HwThreadTable *previous)
{
  self->process_row = previous->process_row;
  self->process.start = previous->process.start;
  self->first_row = previous->first_row;
  self->first_row_is_spare = self->first_row != HW_NONE;
  hw_thread_table_rename_process (self, self->process.name);
}

guint32
hw_thread_table_get_process_row (HwThreadTable *self)
{
  if (self->process_row == HW_NONE)
    self->process_row = hw_builder_add (self->builder, HW_TABLE_PROCESSES, &self->process);
  return self->process_row;
}

const HwProcessInfo *
hw_thread_table_get_process (const HwThreadTable *self)
{
  return &self->process;
}

void
hw_thread_table_rename_process (HwThreadTable *self, HwString name)
{
  self->process.name = name;
  hw_thread_table_set_process (self, &self->process);
}

void
hw_thread_table_set_process (HwThreadTable *self, const HwProcessInfo *process)
{
  self->process = *process;
  if (self->process_row != HW_NONE)
    *(HwProcessInfo *) hw_builder_edit (self->builder, HW_TABLE_PROCESSES, self->process_row) =
        self->process;
}

guint32
hw_thread_table_get_first_row (const HwThreadTable *self)
{
  return self->first_row;
}

static void
update_row (HwThreadTable *self, const Thread *thread)
{
  if (thread->row != HW_NONE)
    *(HwThread *) hw_builder_edit (self->builder, HW_TABLE_THREADS, thread->row) = thread->facts;
}

static Thread *
find (const HwThreadTable *self, guint32 tid)
{
  return g_hash_table_lookup (self->threads, GUINT_TO_POINTER (tid));
}

void
hw_thread_table_start (HwThreadTable *self, guint32 tid, HwString name, gint64 time)
{
  Thread thread = { { .start = time, .end = ALIVE, .tid = tid, .name = name }, HW_NONE };

  g_hash_table_insert (self->threads, GUINT_TO_POINTER (tid), g_memdup2 (&thread, sizeof thread));
}

static Thread *
intern (HwThreadTable *self, guint32 tid)
{
  Thread *thread = find (self, tid);
  g_autofree char *name = NULL;

  if (thread != NULL)
    return thread;
  if (self->is_running)
    name = hw_procfs_get_thread_name (self->process.pid, tid);
  hw_thread_table_start (self, tid, hw_builder_intern_string (self->builder, name, -1), 0);
  return find (self, tid);
}

static void
give_row (HwThreadTable *self, Thread *thread)
{
  thread->facts.process = hw_thread_table_get_process_row (self);
  if (self->first_row_is_spare) {
    const HwThread *before = hw_builder_get (self->builder, HW_TABLE_THREADS, self->first_row);

    thread->facts.start = MIN (thread->facts.start, before->start);
    thread->row = self->first_row;
    self->first_row_is_spare = FALSE;
    update_row (self, thread);
    return;
  }

  thread->row = hw_builder_add (self->builder, HW_TABLE_THREADS, &thread->facts);
  if (self->first_row == HW_NONE)
    self->first_row = thread->row;
}

guint32
hw_thread_table_get_row (HwThreadTable *self, guint32 tid)
{
  Thread *thread = intern (self, tid);

  if (thread->row == HW_NONE)
    give_row (self, thread);
  return thread->row;
}

HwString
hw_thread_table_get_name (HwThreadTable *self, guint32 tid)
{
  return intern (self, tid)->facts.name;
}

guint32
hw_thread_table_find_row (const HwThreadTable *self, guint32 tid)
{
  const Thread *thread = find (self, tid);

  return thread != NULL && thread->facts.end == ALIVE ? thread->row : HW_NONE;
}

void
hw_thread_table_note_alive (HwThreadTable *self, guint32 tid, gint64 time)
{
  Thread *thread = find (self, tid);

  if (thread == NULL || thread->facts.end != ALIVE) {
    hw_thread_table_start (self, tid, 0, time);
  } else if (time < thread->facts.start) {
    thread->facts.start = time;
    update_row (self, thread);
  }
}

static void
end (HwThreadTable *self, Thread *thread, gint64 time)
{
  thread->facts.end = MAX (time, thread->facts.start);
  update_row (self, thread);

  /* Other threads may outlast the first. */
  if (self->process.fate == HW_FATE_RUNNING && thread->facts.tid == self->process.pid)
    self->process.fate = HW_FATE_ENDED;
  if (self->process.fate > HW_FATE_RUNNING && thread->facts.end > self->process.end) {
    self->process.end = thread->facts.end;
    hw_thread_table_set_process (self, &self->process);
  }
}

void
hw_thread_table_end (HwThreadTable *self, guint32 tid, gint64 time)
{
  end (self, intern (self, tid), time);
}

void
hw_thread_table_end_all (HwThreadTable *self, gint64 time)
{
  GHashTableIter iter;
  Thread *thread;

  g_hash_table_iter_init (&iter, self->threads);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &thread)) {
    if (thread->facts.end == ALIVE)
      end (self, thread, time);
  }
}

static gboolean
ended_before (gpointer tid, gpointer data, gpointer time)
{
  const Thread *thread = data;

  return thread->facts.end != ALIVE && thread->facts.end < *(gint64 *) time;
}

void
hw_thread_table_forget_ended (HwThreadTable *self, gint64 before)
{
  g_hash_table_foreach_remove (self->threads, ended_before, &before);
}

void
hw_thread_table_rename (HwThreadTable *self, guint32 tid, const char *name,
                        gboolean is_from_runtime)
{
  Thread *thread = intern (self, tid);

  if (is_from_runtime)
    thread->has_runtime_name = name[0] != '\0';
  if (is_from_runtime != thread->has_runtime_name)
    return;
  thread->facts.name = hw_builder_intern_string (self->builder, name, -1);
  update_row (self, thread);
}
