/* A list model that is nothing but a length. Its items are blank, and made only for the rows on
 * screen; a view looks up what to show by position. Main thread only. */
#pragma once

#include <gio/gio.h>

#define HW_TYPE_ROW_LIST (hw_row_list_get_type ())
G_DECLARE_FINAL_TYPE (HwRowList, hw_row_list, HW, ROW_LIST, GObject)

/* Adds or removes rows at the end, so a list view keeps its scroll position and its focus. */
void hw_row_list_set_length (HwRowList *self, guint length);
