/* The call tree, top-down or inverted, as a table. Main thread only. */
#pragma once

#include "ui/views/table/hw-table-view.h"

#define HW_TYPE_TREE_PAGE (hw_tree_page_get_type ())
G_DECLARE_FINAL_TYPE (HwTreePage, hw_tree_page, HW, TREE_PAGE, HwTableView)

/* Borrows @analysis, as hw_analysis_watch() does. */
GtkWidget *hw_tree_page_new (HwAnalysis *analysis);
