/* The table of what changed between two profiles. Main thread only. */
#pragma once

#include "ui/views/table/hw-table-view.h"

#define HW_TYPE_CHANGES_PAGE (hw_changes_page_get_type ())
G_DECLARE_FINAL_TYPE (HwChangesPage, hw_changes_page, HW, CHANGES_PAGE, HwTableView)

/* Borrows @analysis, as hw_analysis_watch() does. */
GtkWidget *hw_changes_page_new (HwAnalysis *analysis);
