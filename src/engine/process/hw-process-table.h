/* The processes of one recording, by id, and the files that they have mapped. Only for the
 * recorder's thread. A process belongs to the table, until it is replaced or removed. */
#pragma once

#include "engine/process/hw-lineage.h"

typedef struct _HwProcessTable HwProcessTable;

/* It borrows both. */
HwProcessTable *hw_process_table_new (HwBuilder *builder, HwSymbolizer *symbolizer);
/* The same, for the processes of another time or machine. It never looks at a running one. */
HwProcessTable *hw_process_table_new_archived (HwBuilder *builder, HwSymbolizer *symbolizer,
                                               HwArchive *archive);
void hw_process_table_free (HwProcessTable *self);

/* Time 0, by CLOCK_MONOTONIC, unless that is 0. Only before the first process. */
void hw_process_table_set_origin (HwProcessTable *self, gint64 origin);
guint hw_process_table_count (const HwProcessTable *self);

/* It belongs to @self, and at first keeps no commands. */
HwLineage *hw_process_table_get_lineage (HwProcessTable *self);

/* Returns NULL for a process that is not known. */
HwProcess *hw_process_table_find (HwProcessTable *self, guint32 pid);
/* A process that is new is looked up in /proc, unless the table is archived. */
HwProcess *hw_process_table_get (HwProcessTable *self, guint32 pid);

/* A thread has started, and with it a process if the two ids differ. It inherits what it should. */
void hw_process_table_fork (HwProcessTable *self, guint32 pid, guint32 tid, guint32 parent_pid,
                            guint32 parent_tid, gint64 time);
/* The process runs the program @name from @time on. With @keep_rows, that takes over the rows of
 * the one before and of its first thread, as it does anyway if no thread has a row. */
HwProcess *hw_process_table_exec (HwProcessTable *self, guint32 pid, const char *name, gint64 time,
                                  gboolean keep_rows);

/* Their rows stay, and their code gets the last names that there are for it. */
void hw_process_table_remove (HwProcessTable *self, guint32 pid);
void hw_process_table_remove_all (HwProcessTable *self);

typedef void (*HwProcessGone) (gpointer data, guint32 pid);

/* For a sampler that may miss news of an exit. Forgets the threads and processes that have gone,
 * and calls @gone for each such process. The caller has dealt with everything that happened before
 * @time, which may lag behind @now. */
void hw_process_table_sweep (HwProcessTable *self, gint64 time, gint64 now, HwProcessGone gone,
                             gpointer data);

/* News of any process's mappings may have been lost. */
void hw_process_table_doubt_spaces (HwProcessTable *self);
