/* The paths from the roots to the selected type, or the largest of all. Main thread only. */
#pragma once

#include "ui/analysis/hw-analysis.h"

#include <adwaita.h>

#define HW_TYPE_HEAP_PATHS_PANE (hw_heap_paths_pane_get_type ())
G_DECLARE_FINAL_TYPE (HwHeapPathsPane, hw_heap_paths_pane, HW, HEAP_PATHS_PANE, AdwBin)

/* Borrows @analysis, as hw_analysis_watch() does. */
GtkWidget *hw_heap_paths_pane_new (HwAnalysis *analysis);
