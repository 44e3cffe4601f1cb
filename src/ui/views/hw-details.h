/* The selected function with its callers and callees, or else the hottest ones. Main thread only.
 */
#pragma once

#include "ui/analysis/hw-analysis.h"

#include <adwaita.h>

#define HW_TYPE_DETAILS (hw_details_get_type ())
G_DECLARE_FINAL_TYPE (HwDetails, hw_details, HW, DETAILS, AdwBin)

/* Borrows @analysis, as hw_analysis_watch() does. */
GtkWidget *hw_details_new (HwAnalysis *analysis);
