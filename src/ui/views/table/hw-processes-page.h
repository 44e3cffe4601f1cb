/* The Processes page: who started whom, when each ran, and what it cost. Main thread only. */
#pragma once

#include "ui/views/table/hw-table-view.h"

#define HW_TYPE_PROCESSES_PAGE (hw_processes_page_get_type ())
G_DECLARE_FINAL_TYPE (HwProcessesPage, hw_processes_page, HW, PROCESSES_PAGE, HwTableView)

/* Borrows @analysis, as hw_analysis_watch() does. */
GtkWidget *hw_processes_page_new (HwAnalysis *analysis);
