/* The reasons for waiting, as a legend that filters, and the idle threads. Main thread only. */
#pragma once

#include "ui/analysis/hw-analysis.h"

#include <adwaita.h>

#define HW_TYPE_WAIT_BAR (hw_wait_bar_get_type ())
G_DECLARE_FINAL_TYPE (HwWaitBar, hw_wait_bar, HW, WAIT_BAR, AdwBin)

GtkWidget *hw_wait_bar_new (HwAnalysis *analysis);
