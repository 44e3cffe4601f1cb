#include "ui/views/flame/hw-chart-axis.h"

#include "ui/views/common/hw-time-zoom.h"

void
hw_chart_axis_update (HwCanvas *canvas, HwAnalysis *analysis)
{
  const HwQuery *query = hw_analysis_get_query (analysis);
  const HwTimeline *timeline = hw_analysis_get_timeline (analysis);
  HwViewport old = hw_canvas_get_bounds (canvas);
  HwViewport view = hw_canvas_get_target (canvas);
  HwViewport all, bounds;

  if (timeline == NULL)
    return;
  if (!hw_query_has_range (query)) {
    hw_time_zoom_follow (canvas, analysis, timeline);
    return;
  }

  all = hw_time_zoom_get_bounds (timeline);
  bounds.start = CLAMP ((double) query->from, all.start, all.end - 1);
  bounds.end = CLAMP ((double) query->to, bounds.start + 1, all.end);
  if (bounds.start != old.start || bounds.end != old.end)
    view = bounds;
  hw_canvas_set_axis (canvas, bounds, HW_SHORTEST_TIME_ZOOM, view, FALSE);
}

void
hw_chart_axis_share_zoom (HwCanvas *canvas, HwAnalysis *analysis)
{
  if (!hw_query_has_range (hw_analysis_get_query (analysis)))
    hw_time_zoom_share (canvas, analysis);
}
