#include "engine/process/hw-task-records.h"

#include "engine/process/hw-jit-files.h"

#include <string.h>

typedef struct {
  HwMappingRecord head;
  union {
    struct {
      guint32 major, minor;
      guint64 inode, generation;
    };
    struct {
      guint8 build_id_size, reserved[3];
      guint8 build_id[HW_PERF_BUILD_ID_SIZE];
    };
  };
  guint32 protection, flags;
} Mapping2Record;

static gboolean
has_text (const struct perf_event_header *record, gsize start)
{
  return record->size > start &&
         memchr ((const char *) record + start, '\0', record->size - start) != NULL;
}

gboolean
hw_task_record_is_whole (const struct perf_event_header *record)
{
  switch (record->type) {
  case PERF_RECORD_MMAP:
    return has_text (record, sizeof (HwMappingRecord));
  case PERF_RECORD_MMAP2:
    return has_text (record, sizeof (Mapping2Record));
  case PERF_RECORD_COMM:
    return has_text (record, sizeof (HwCommRecord));
  case PERF_RECORD_FORK:
  case PERF_RECORD_EXIT:
    return record->size >= sizeof (HwTaskRecord);
  default:
    return TRUE;
  }
}

const char *
hw_mapping_record_get_path (const HwMappingRecord *record)
{
  return (const char *) record +
         (record->header.type == PERF_RECORD_MMAP2 ? sizeof (Mapping2Record) : sizeof *record);
}

gboolean
hw_task_record_is_exec (const struct perf_event_header *record)
{
  return record->type == PERF_RECORD_COMM && (record->misc & PERF_RECORD_MISC_COMM_EXEC) != 0;
}

static void
apply_mapping (const HwMappingRecord *record, HwProcessTable *table)
{
  const Mapping2Record *more =
      record->header.type == PERF_RECORD_MMAP2 ? (gconstpointer) record : NULL;
  g_autofree char *build_id = NULL;
  HwMapping mapping = {
    .start = record->start,
    .end = record->start + record->length,
    .offset = record->offset,
    .path = hw_mapping_record_get_path (record),
  };

  if ((record->header.misc & PERF_RECORD_MISC_MMAP_DATA) != 0)
    return;

  if (more != NULL && (record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) == 0) {
    mapping.inode = more->inode;
    mapping.generation = more->generation;
  } else if (more != NULL && more->build_id_size > 0) {
    mapping.build_id = build_id =
        hw_format_hex (more->build_id, MIN (more->build_id_size, sizeof more->build_id));
  }
  hw_address_space_add_mapping (hw_process_get_space (hw_process_table_get (table, record->pid)),
                                &mapping);
  if (hw_path_is_jitdump (mapping.path))
    hw_jit_code_note_jitdump (hw_process_table_get (table, record->pid)->jit, mapping.path);
}

static void
apply_name (const HwCommRecord *record, HwProcessTable *table, gint64 time)
{
  if (hw_task_record_is_exec (&record->header)) {
    HwProcess *process = hw_process_table_exec (table, record->pid, record->name, time, FALSE);

    hw_process_reset_space (process, NULL);
    hw_thread_table_note_alive (process->threads, record->tid, time);
  }
  hw_thread_table_rename (hw_process_table_get (table, record->pid)->threads, record->tid,
                          record->name, FALSE);
}

static void
apply_fork (const HwTaskRecord *record, HwProcessTable *table, gint64 time)
{
  hw_process_table_fork (table, record->pid, record->tid, record->parent_pid, record->parent_tid,
                         time);
  /* perf makes these up for what was already running, and lists its mappings afterwards. */
  if ((record->header.misc & PERF_RECORD_MISC_FORK_EXEC) != 0 && record->pid != record->parent_pid)
    hw_process_reset_space (hw_process_table_get (table, record->pid), NULL);
}

void
hw_task_record_apply (const struct perf_event_header *record, HwProcessTable *table, gint64 time)
{
  gconstpointer whole = record;
  const HwTaskRecord *task = whole;

  if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2)
    apply_mapping (whole, table);
  else if (record->type == PERF_RECORD_COMM)
    apply_name (whole, table, time);
  else if (record->type == PERF_RECORD_FORK)
    apply_fork (task, table, time);
  else if (record->type == PERF_RECORD_EXIT)
    hw_thread_table_end (hw_process_table_get (table, task->pid)->threads, task->tid, time);
}
