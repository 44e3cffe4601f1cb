/* What the program printed, above the log of the agents and of Hotwick. Main thread only. */
#pragma once

#include "ui/analysis/hw-analysis.h"

#include <adwaita.h>

#define HW_TYPE_OUTPUT_PAGE (hw_output_page_get_type ())
G_DECLARE_FINAL_TYPE (HwOutputPage, hw_output_page, HW, OUTPUT_PAGE, AdwBin)

/* The log follows the messages of @analysis's profile, and holds no reference. @why_empty is
 * markup, and shows until there is output. */
GtkWidget *hw_output_page_new (HwAnalysis *analysis, const char *why_empty);

/* @text is valid UTF-8. */
void hw_output_page_append (HwOutputPage *self, const char *text);
