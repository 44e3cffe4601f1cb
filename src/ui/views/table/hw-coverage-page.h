/* What ran and what never did, by module, file and function. Main thread only. */
#pragma once

#include "ui/views/table/hw-outline.h"

#define HW_TYPE_COVERAGE_PAGE (hw_coverage_page_get_type ())
G_DECLARE_FINAL_TYPE (HwCoveragePage, hw_coverage_page, HW, COVERAGE_PAGE, HwOutline)

/* Borrows @analysis, as hw_analysis_watch() does. */
GtkWidget *hw_coverage_page_new (HwAnalysis *analysis);
