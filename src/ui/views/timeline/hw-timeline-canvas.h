/* The timeline's drawing, and what the pointer and the keys do on it. Main thread only. */
#pragma once

#include "ui/analysis/hw-analysis.h"
#include "ui/views/common/hw-canvas.h"
#include "ui/views/timeline/hw-timeline-painter.h"

#define HW_TYPE_TIMELINE_CANVAS (hw_timeline_canvas_get_type ())
G_DECLARE_FINAL_TYPE (HwTimelineCanvas, hw_timeline_canvas, HW, TIMELINE_CANVAS, HwCanvas)

/* Signals: "lanes-changed", when their height does, and "menu-opening". */

/* Borrows @analysis, as hw_analysis_watch() does. */
GtkWidget *hw_timeline_canvas_new (HwAnalysis *analysis);

HwTimelineGeometry hw_timeline_canvas_get_geometry (HwTimelineCanvas *self);
/* Of HwLane. It belongs to @self. */
const GArray *hw_timeline_canvas_get_lanes (HwTimelineCanvas *self);
/* The thread, group or process that the keys and the menu act on, or NULL. */
const HwLane *hw_timeline_canvas_get_current (HwTimelineCanvas *self);
/* As hw_lane_pick(), for the current lane. */
void hw_timeline_canvas_pick (HwTimelineCanvas *self, gboolean toggle);
/* Whether the current lane is a group or a counter. */
gboolean hw_timeline_canvas_can_open (HwTimelineCanvas *self);
void hw_timeline_canvas_toggle_open (HwTimelineCanvas *self);
void hw_timeline_canvas_zoom_to_range (HwTimelineCanvas *self);
