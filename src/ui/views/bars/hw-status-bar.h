/* The way back from a zoom, and how far the profile can be trusted. Main thread only. */
#pragma once

#include "ui/analysis/hw-analysis.h"

#define HW_TYPE_STATUS_BAR (hw_status_bar_get_type ())
G_DECLARE_FINAL_TYPE (HwStatusBar, hw_status_bar, HW, STATUS_BAR, GtkBox)

/* Borrows @analysis, as hw_analysis_watch() does. */
GtkWidget *hw_status_bar_new (HwAnalysis *analysis);
