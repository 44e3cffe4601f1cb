/* The breadcrumb of the range, threads and transforms in force. Main thread only. */
#pragma once

#include "ui/analysis/hw-analysis.h"

#include <adwaita.h>

#define HW_TYPE_FILTER_BAR (hw_filter_bar_get_type ())
G_DECLARE_FINAL_TYPE (HwFilterBar, hw_filter_bar, HW, FILTER_BAR, AdwBin)

/* Borrows @analysis, as hw_analysis_watch() does. */
GtkWidget *hw_filter_bar_new (HwAnalysis *analysis);
