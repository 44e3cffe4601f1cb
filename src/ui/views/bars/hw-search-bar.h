/* The search entry, with the share of its matches. Main thread only. */
#pragma once

#include "ui/analysis/hw-analysis.h"

#include <adwaita.h>

#define HW_TYPE_SEARCH_BAR (hw_search_bar_get_type ())
G_DECLARE_FINAL_TYPE (HwSearchBar, hw_search_bar, HW, SEARCH_BAR, AdwBin)

/* Borrows @analysis, as hw_analysis_watch() does. */
GtkWidget *hw_search_bar_new (HwAnalysis *analysis);
