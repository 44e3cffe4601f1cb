/* One running process in a list: its name, command, runtime, id and CPU use. Main thread only. */
#pragma once

#include "engine/linux/hw-process-list.h"

#include <gtk/gtk.h>

#define HW_TYPE_PROCESS_ROW (hw_process_row_get_type ())
G_DECLARE_FINAL_TYPE (HwProcessRow, hw_process_row, HW, PROCESS_ROW, GtkListBoxRow)

/* @rank is the row's place in the list, for whoever sorts it. */
void hw_process_row_update (HwProcessRow *self, const HwListedProcess *process, guint rank);
guint32 hw_process_row_get_pid (HwProcessRow *self);
guint hw_process_row_get_rank (HwProcessRow *self);
/* Whether it shows @process, rather than an earlier one with the same id. */
gboolean hw_process_row_shows (HwProcessRow *self, const HwListedProcess *process);

/* Whether each of @words, which are case-folded, is in what a row would show. */
gboolean hw_process_matches (const HwListedProcess *process, GStrv words);
