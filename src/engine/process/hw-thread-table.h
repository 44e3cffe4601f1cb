/* The threads of one process, by id. A thread, and the process itself, gets its row only when that
 * is first asked for, so idle ones take no lane. Only for the recorder's thread. */
#pragma once

#include "engine/model/hw-builder.h"

typedef struct _HwThreadTable HwThreadTable;

/* With @is_running, a thread that is new is looked up in /proc. */
HwThreadTable *hw_thread_table_new (HwBuilder *builder, guint32 pid, HwString name,
                                    gboolean is_running);
void hw_thread_table_free (HwThreadTable *self);

/* The process and its first thread to need a row take those of @previous. */
void hw_thread_table_take_rows (HwThreadTable *self, const HwThreadTable *previous);

guint32 hw_thread_table_get_process_row (HwThreadTable *self);
void hw_thread_table_rename_process (HwThreadTable *self, HwString name);
/* The facts belong to @self. Setting them also changes the row, if there is one. */
const HwProcessInfo *hw_thread_table_get_process (const HwThreadTable *self);
void hw_thread_table_set_process (HwThreadTable *self, const HwProcessInfo *process);
/* The first row that any thread got, or HW_NONE. */
guint32 hw_thread_table_get_first_row (const HwThreadTable *self);

/* Of the latest thread with @tid, even if it has ended. */
guint32 hw_thread_table_get_row (HwThreadTable *self, guint32 tid);
HwString hw_thread_table_get_name (HwThreadTable *self, guint32 tid);
/* Returns HW_NONE unless the thread is known, has a row, and has not ended. */
guint32 hw_thread_table_find_row (const HwThreadTable *self, guint32 tid);

/* It takes the place of any earlier thread with @tid. */
void hw_thread_table_start (HwThreadTable *self, guint32 tid, HwString name, gint64 time);
/* The thread was alive at @time. It starts then, unless it is known to have started before. */
void hw_thread_table_note_alive (HwThreadTable *self, guint32 tid, gint64 time);
void hw_thread_table_end (HwThreadTable *self, guint32 tid, gint64 time);
void hw_thread_table_end_all (HwThreadTable *self, gint64 time);
void hw_thread_table_forget_ended (HwThreadTable *self, gint64 before);

/* A name from the kernel does not replace one from a runtime, until that sets the empty one. */
void hw_thread_table_rename (HwThreadTable *self, guint32 tid, const char *name,
                             gboolean is_from_runtime);
