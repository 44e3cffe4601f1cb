/* Keeps a flame chart's axis in step with the timeline. It spans the selected range; without one,
 * it shows what the timeline shows, and zooming either zooms both. Main thread only. */
#pragma once

#include "ui/analysis/hw-analysis.h"
#include "ui/views/common/hw-canvas.h"

/* These need @analysis to have a chart. */
void hw_chart_axis_update (HwCanvas *canvas, HwAnalysis *analysis);
/* Call it when the user has zoomed or panned @canvas. */
void hw_chart_axis_share_zoom (HwCanvas *canvas, HwAnalysis *analysis);
