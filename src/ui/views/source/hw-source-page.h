/* The selected function's source file, with the cost of each line. Main thread only. */
#pragma once

#include "ui/analysis/hw-analysis.h"

#define HW_TYPE_SOURCE_PAGE (hw_source_page_get_type ())
G_DECLARE_FINAL_TYPE (HwSourcePage, hw_source_page, HW, SOURCE_PAGE, GtkBox)

/* Borrows @analysis, as hw_analysis_watch() does. */
GtkWidget *hw_source_page_new (HwAnalysis *analysis);
