#include "engine/process/hw-process-table.h"

#include "engine/linux/hw-procfs.h"

#include <errno.h>
#include <unistd.h>

/* A thread is still sampled for a moment after the news of its end. */
#define LINGERING G_GINT64_CONSTANT (1000000000)
#define NOT_YET G_MAXINT64

typedef struct {
  HwProcess *process;
  gint64 found_gone;
} Entry;

struct _HwProcessTable {
  HwBuilder *builder;
  HwSymbolizer *symbolizer;
  HwMappedFiles *files;
  GHashTable *entries; /* by id */
  gint64 origin;
  HwLineage lineage;
};

static void
free_entry (gpointer data)
{
  hw_process_free (((Entry *) data)->process);
  g_free (data);
}

HwProcessTable *
hw_process_table_new (HwBuilder *builder, HwSymbolizer *symbolizer)
{
  return hw_process_table_new_archived (builder, symbolizer, NULL);
}

HwProcessTable *
hw_process_table_new_archived (HwBuilder *builder, HwSymbolizer *symbolizer, HwArchive *archive)
{
  HwProcessTable *self = g_new (HwProcessTable, 1);

  *self = (HwProcessTable){ builder, symbolizer, hw_mapped_files_new (builder, symbolizer, archive),
                            g_hash_table_new_full (NULL, NULL, NULL, free_entry),
                            .lineage.builder = builder };
  return self;
}

void
hw_process_table_free (HwProcessTable *self)
{
  g_hash_table_unref (self->entries);
  hw_mapped_files_free (self->files);
  g_free (self);
}

void
hw_process_table_set_origin (HwProcessTable *self, gint64 origin)
{
  self->origin = origin;
}

guint
hw_process_table_count (const HwProcessTable *self)
{
  return g_hash_table_size (self->entries);
}

HwLineage *
hw_process_table_get_lineage (HwProcessTable *self)
{
  return &self->lineage;
}

HwProcess *
hw_process_table_find (HwProcessTable *self, guint32 pid)
{
  const Entry *entry = g_hash_table_lookup (self->entries, GUINT_TO_POINTER (pid));

  return entry != NULL ? entry->process : NULL;
}

static HwProcess *
create (HwProcessTable *self, guint32 pid, HwString name)
{
  HwProcess *process = hw_process_new (self->builder, self->symbolizer, self->files, pid, name);

  hw_jit_code_set_origin (process->jit, self->origin);
  return process;
}

static HwProcess *
insert (HwProcessTable *self, HwProcess *process)
{
  g_hash_table_insert (self->entries, GUINT_TO_POINTER (process->pid),
                       g_memdup2 (&(Entry){ process, NOT_YET }, sizeof (Entry)));
  return process;
}

HwProcess *
hw_process_table_get (HwProcessTable *self, guint32 pid)
{
  HwProcess *process = hw_process_table_find (self, pid);
  g_autofree char *name = NULL;

  if (process != NULL)
    return process;
  if (hw_mapped_files_get_archive (self->files) == NULL)
    name = hw_procfs_get_thread_name (pid, pid);
  process = create (self, pid, hw_builder_intern_string (self->builder, name, -1));
  if (name != NULL)
    hw_lineage_begin (process, hw_procfs_get_parent (pid), 0);
  return insert (self, process);
}

static void
set_beginning (HwProcess *process, guint32 parent, HwString command, gint64 time)
{
  HwProcessInfo facts = *hw_thread_table_get_process (process->threads);

  facts.parent = parent;
  facts.command = command;
  facts.start = facts.fate != HW_FATE_UNKNOWN ? time : 0;
  hw_thread_table_set_process (process->threads, &facts);
}

static void
replace (HwProcess *previous, gint64 time)
{
  HwProcessInfo facts = *hw_thread_table_get_process (previous->threads);

  if (facts.fate != HW_FATE_UNKNOWN) {
    facts.fate = HW_FATE_REPLACED;
    facts.end = MAX (time, facts.start);
    hw_thread_table_set_process (previous->threads, &facts);
  }
  hw_jit_code_finish (previous->jit);
  hw_thread_table_end_all (previous->threads, time);
}

void
hw_process_table_fork (HwProcessTable *self, guint32 pid, guint32 tid, guint32 parent_pid,
                       guint32 parent_tid, gint64 time)
{
  HwProcess *parent = hw_process_table_get (self, parent_pid), *process = parent;
  HwString name = hw_thread_table_get_name (parent->threads, parent_tid);

  if (pid != parent_pid) {
    process = insert (self, create (self, pid, name));
    set_beginning (process, parent_pid, hw_thread_table_get_process (parent->threads)->command,
                   time);
    hw_process_get_space (parent);
    hw_process_reset_space (process, parent);
  }
  hw_thread_table_start (process->threads, tid, name, time);
}

HwProcess *
hw_process_table_exec (HwProcessTable *self, guint32 pid, const char *name, gint64 time,
                       gboolean keep_rows)
{
  HwProcess *process = create (self, pid, hw_builder_intern_string (self->builder, name, -1));
  HwProcess *previous = hw_process_table_find (self, pid);

  set_beginning (process,
                 previous != NULL ? hw_thread_table_get_process (previous->threads)->parent : 0, 0,
                 time);
  if (previous != NULL) {
    replace (previous, time);
    if (keep_rows || hw_thread_table_get_first_row (previous->threads) == HW_NONE)
      hw_thread_table_take_rows (process->threads, previous->threads);
  }
  return insert (self, process);
}

void
hw_process_table_remove (HwProcessTable *self, guint32 pid)
{
  HwProcess *process = hw_process_table_find (self, pid);

  if (process != NULL)
    hw_jit_code_finish (process->jit);
  g_hash_table_remove (self->entries, GUINT_TO_POINTER (pid));
}

void
hw_process_table_remove_all (HwProcessTable *self)
{
  g_autoptr (GList) pids = g_hash_table_get_keys (self->entries);

  for (const GList *link = pids; link != NULL; link = link->next)
    hw_process_table_remove (self, GPOINTER_TO_UINT (link->data));
}

/* The system is asked, because not all of a process's threads are known. */
void
hw_process_table_sweep (HwProcessTable *self, gint64 time, gint64 now, HwProcessGone gone,
                        gpointer data)
{
  g_autoptr (GList) entries = g_hash_table_get_values (self->entries);

  for (const GList *link = entries; link != NULL; link = link->next) {
    Entry *entry = link->data;
    guint32 pid = entry->process->pid;

    if (entry->found_gone < time) {
      gone (data, pid);
      hw_process_table_remove (self, pid);
      continue;
    }
    if (entry->found_gone == NOT_YET && getpgid ((pid_t) pid) < 0 && errno == ESRCH)
      entry->found_gone = now;
    hw_thread_table_forget_ended (entry->process->threads, time - LINGERING);
  }
}

void
hw_process_table_doubt_spaces (HwProcessTable *self)
{
  GHashTableIter iter;
  gpointer entry;

  g_hash_table_iter_init (&iter, self->entries);
  while (g_hash_table_iter_next (&iter, NULL, &entry))
    hw_process_doubt_space (((Entry *) entry)->process);
}
