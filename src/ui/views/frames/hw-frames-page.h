/* The frames that a program drew, beside a flame graph. Choosing one selects its range and its
 * thread, so the graph shows why it was slow. Main thread only. */
#pragma once

#include "ui/views/table/hw-table-view.h"

#define HW_TYPE_FRAMES_PAGE (hw_frames_page_get_type ())
G_DECLARE_FINAL_TYPE (HwFramesPage, hw_frames_page, HW, FRAMES_PAGE, HwTableView)

/* Borrows @analysis, as hw_analysis_watch() does. */
GtkWidget *hw_frames_page_new (HwAnalysis *analysis);
