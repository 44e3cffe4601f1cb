/* The kernel's records of mappings, names, forks and exits, as a sampling event gives them and as a
 * perf.data keeps them. Only for the thread that owns the table. */
#pragma once

#include "engine/process/hw-process-table.h"

#include <linux/perf_event.h>

/* PERF_RECORD_MMAP, and the start of PERF_RECORD_MMAP2. */
typedef struct {
  struct perf_event_header header;
  guint32 pid, tid;
  guint64 start, length, offset;
} HwMappingRecord;

/* PERF_RECORD_COMM */
typedef struct {
  struct perf_event_header header;
  guint32 pid, tid;
  char name[];
} HwCommRecord;

/* PERF_RECORD_FORK and PERF_RECORD_EXIT */
typedef struct {
  struct perf_event_header header;
  guint32 pid, parent_pid, tid, parent_tid;
} HwTaskRecord;

/* Whether @record is long enough for its type, and its text ends inside it. The rest take only such
 * a record, which must be aligned. */
gboolean hw_task_record_is_whole (const struct perf_event_header *record);

const char *hw_mapping_record_get_path (const HwMappingRecord *record);
gboolean hw_task_record_is_exec (const struct perf_event_header *record);

/* Brings @table up to date. A record of any other type is passed over. */
void hw_task_record_apply (const struct perf_event_header *record, HwProcessTable *table,
                           gint64 time);
