/* The page with the heap over time, leaks, temporaries and sizes. Main thread only. */
#pragma once

#include "ui/analysis/hw-analysis.h"

#include <adwaita.h>

#define HW_TYPE_MEMORY_PAGE (hw_memory_page_get_type ())
G_DECLARE_FINAL_TYPE (HwMemoryPage, hw_memory_page, HW, MEMORY_PAGE, AdwBin)

/* Borrows @analysis, as hw_analysis_watch() does. */
GtkWidget *hw_memory_page_new (HwAnalysis *analysis);
