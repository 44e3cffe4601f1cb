/* Two profiles compared, as a differential flame graph and a table of changes. It fills all that
 * lies below a header bar. Main thread only. */
#pragma once

#include "ui/analysis/hw-analysis.h"

#include <adwaita.h>

#define HW_TYPE_COMPARE_VIEW (hw_compare_view_get_type ())
G_DECLARE_FINAL_TYPE (HwCompareView, hw_compare_view, HW, COMPARE_VIEW, AdwBin)

/* Takes references to the profiles and copies their titles. If they cannot be compared, the view
 * says why. */
GtkWidget *hw_compare_view_new (HwProfile *before, const char *before_title, HwProfile *after,
                                const char *after_title);

/* It belongs to @self. */
HwAnalysis *hw_compare_view_get_analysis (HwCompareView *self);

/* Whether a result is still to come. */
gboolean hw_compare_view_get_busy (HwCompareView *self);
