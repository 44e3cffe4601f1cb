/* The stretch of time that is in view, which drawings with a time axis share through the option
 * "time-zoom". Main thread only. */
#pragma once

#include "ui/analysis/hw-analysis.h"
#include "ui/views/common/hw-canvas.h"

#define HW_SHORTEST_TIME_ZOOM 10000 /* nanoseconds */

/* All of @timeline's time. */
HwViewport hw_time_zoom_get_bounds (const HwTimeline *timeline);
/* Gives @canvas those bounds, with room to spare while recording, and shows the shared stretch. */
void hw_time_zoom_follow (HwCanvas *canvas, HwAnalysis *analysis, const HwTimeline *timeline);
/* Makes what @canvas shows the shared stretch. */
void hw_time_zoom_share (HwCanvas *canvas, HwAnalysis *analysis);
