/* The buttons that choose which leaks are set aside. Main thread only. */
#pragma once

#include "ui/analysis/hw-analysis.h"

#include <gtk/gtk.h>

#define HW_TYPE_SUPPRESSION_TOOLS (hw_suppression_tools_get_type ())
G_DECLARE_FINAL_TYPE (HwSuppressionTools, hw_suppression_tools, HW, SUPPRESSION_TOOLS, GtkBox)

/* Borrows @analysis, as hw_analysis_watch() does. */
GtkWidget *hw_suppression_tools_new (HwAnalysis *analysis);
/* Adds the suppressions in a file, or shows why not. */
void hw_suppression_tools_load (HwSuppressionTools *self, const char *path);
