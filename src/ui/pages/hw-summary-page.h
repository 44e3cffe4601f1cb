/* What ran, how far the numbers can be trusted, and where to look first. Main thread only. */
#pragma once

#include "ui/analysis/hw-analysis.h"

#include <adwaita.h>

#define HW_TYPE_SUMMARY_PAGE (hw_summary_page_get_type ())
G_DECLARE_FINAL_TYPE (HwSummaryPage, hw_summary_page, HW, SUMMARY_PAGE, AdwBin)

/* Borrows @analysis, as hw_analysis_watch() does. Choosing a function shows it in the
 * HwAnalysisView that holds the page. */
GtkWidget *hw_summary_page_new (HwAnalysis *analysis);
/* While it is set, the page does not say how the recording ended. */
void hw_summary_page_set_recording (HwSummaryPage *self, gboolean recording);
