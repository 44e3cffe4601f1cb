/* A heap's types, or its dominator tree. The selected type is the option "heap-type". Main thread
 * only. */
#pragma once

#include "ui/views/table/hw-table-view.h"

#define HW_TYPE_HEAP_TABLE (hw_heap_table_get_type ())
G_DECLARE_FINAL_TYPE (HwHeapTable, hw_heap_table, HW, HEAP_TABLE, HwTableView)

/* Borrows @analysis, as hw_analysis_watch() does. */
GtkWidget *hw_heap_table_new (HwAnalysis *analysis, gboolean is_tree);
