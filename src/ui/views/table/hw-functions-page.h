/* The flat list of functions or modules. Main thread only. */
#pragma once

#include "ui/views/table/hw-table-view.h"

#define HW_TYPE_FUNCTIONS_PAGE (hw_functions_page_get_type ())
G_DECLARE_FINAL_TYPE (HwFunctionsPage, hw_functions_page, HW, FUNCTIONS_PAGE, HwTableView)

/* Borrows @analysis, as hw_analysis_watch() does. */
GtkWidget *hw_functions_page_new (HwAnalysis *analysis);
