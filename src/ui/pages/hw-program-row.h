/* An entry for a program, which suggests names from PATH and paths as the user types. Main thread
 * only. */
#pragma once

#include <adwaita.h>

#define HW_TYPE_PROGRAM_ROW (hw_program_row_get_type ())
G_DECLARE_FINAL_TYPE (HwProgramRow, hw_program_row, HW, PROGRAM_ROW, AdwEntryRow)

/* Signal: "pasted", once text from the clipboard has arrived. */

/* The list, which belongs to @self. Add it to a GtkOverlay around the row, where it places itself.
 */
GtkWidget *hw_program_row_get_suggestions (HwProgramRow *self);
