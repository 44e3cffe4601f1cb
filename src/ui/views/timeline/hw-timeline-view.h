/* The timeline, with its scrollbar and the actions of its menu. Main thread only. */
#pragma once

#include "ui/analysis/hw-analysis.h"

#include <adwaita.h>

#define HW_TYPE_TIMELINE_VIEW (hw_timeline_view_get_type ())
G_DECLARE_FINAL_TYPE (HwTimelineView, hw_timeline_view, HW, TIMELINE_VIEW, AdwBin)

/* Signal: "lanes-changed". */

/* Borrows @analysis, as hw_analysis_watch() does. */
GtkWidget *hw_timeline_view_new (HwAnalysis *analysis);

/* The height that shows every lane, or as many as fit in @room and half of the next. For a
 * recording made here it does not depend on their number, so that nothing below it moves. */
int hw_timeline_view_get_wanted_height (HwTimelineView *self, int room);
