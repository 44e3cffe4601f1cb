/* All that lies below the header bar while a profile is open: the timeline, the pages, the details
 * of the selection and the status bar. Main thread only.
 *
 * Its actions, whose shortcuts work wherever the focus is in the window:
 *
 *   view.search           Ctrl+F           view.page (s)          Alt+1 to Alt+9, by position
 *   view.next-match       Ctrl+G           view.show-source       Ctrl+U
 *   view.previous-match   Ctrl+Shift+G     view.show-details      F9
 *   view.undo             Ctrl+Z           view.show-timeline     Ctrl+F9
 *   view.redo             Ctrl+Shift+Z     view.invert            Ctrl+I
 *
 * In the flame graph and the timeline, the arrow keys move, + and - zoom and 0 shows everything;
 * Enter zooms to a frame, Escape goes back, Ctrl+C copies and Shift+F10 opens the menu. */
#pragma once

#include "ui/analysis/hw-analysis.h"
#include "ui/views/flame/hw-flame-image.h"

#include <adwaita.h>

#define HW_TYPE_ANALYSIS_VIEW (hw_analysis_view_get_type ())
G_DECLARE_FINAL_TYPE (HwAnalysisView, hw_analysis_view, HW, ANALYSIS_VIEW, AdwBin)

/* Takes a reference to @analysis, which need not have a profile yet. */
GtkWidget *hw_analysis_view_new (HwAnalysis *analysis);

/* Takes @page, and adds it after the built-in ones. It is shown without the details pane. */
void hw_analysis_view_add_page (HwAnalysisView *self, GtkWidget *page, const char *name,
                                const char *title);
void hw_analysis_view_show_page (HwAnalysisView *self, const char *name);
const char *hw_analysis_view_get_page (HwAnalysisView *self);

/* Returns the page on show if it is a graph with its root at the bottom, or NULL. */
GtkWidget *hw_analysis_view_get_upright_graph (HwAnalysisView *self);

/* Selects one of the profile's functions, and shows it in the list of functions. */
void hw_analysis_view_show_function (HwAnalysisView *self, guint32 function);
/* Follows the link of a finding about the profile. The old query is one step back. */
void hw_analysis_view_show_finding (HwAnalysisView *self, const HwFinding *finding);

/* Returns a new image of the flame graph as it is zoomed and coloured now. Fails if there is
 * nothing to draw. */
HwFlameImage *hw_analysis_view_capture_flame (HwAnalysisView *self, GError **error);
