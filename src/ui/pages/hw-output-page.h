/* What the program printed, above the log of the agents and of Hotwick. Main thread only. */
#pragma once

#include "engine/session/hw-started-program.h"
#include "ui/analysis/hw-analysis.h"

#include <adwaita.h>

#define HW_TYPE_OUTPUT_PAGE (hw_output_page_get_type ())
G_DECLARE_FINAL_TYPE (HwOutputPage, hw_output_page, HW, OUTPUT_PAGE, AdwBin)

/* The log follows the messages of @analysis's profile, and holds no reference. @why_empty is
 * markup, and shows until there is output. */
GtkWidget *hw_output_page_new (HwAnalysis *analysis, const char *why_empty);

/* Shows what @program prints, in a terminal if it has one. Takes a reference. */
void hw_output_page_follow (HwOutputPage *self, HwStartedProgram *program);
/* In place of that, goes on where the page of an earlier recording of the program left off. */
void hw_output_page_take_over (HwOutputPage *self, HwOutputPage *earlier);
/* Gives the keyboard to the terminal, if that is on screen and the program wants input. */
void hw_output_page_focus_if_wanted (HwOutputPage *self);

/* @text is valid UTF-8. */
void hw_output_page_append (HwOutputPage *self, const char *text);
