#include "ui/views/common/hw-time-zoom.h"

#include <math.h>

#define FIRST_LIVE_END 5e9
#define LONGEST_NANOSECONDS 1e18 /* so that sums of times from a damaged file cannot overflow */

HwViewport
hw_time_zoom_get_bounds (const HwTimeline *timeline)
{
  return (HwViewport){ fmax ((double) timeline->start, -LONGEST_NANOSECONDS),
                       fmin ((double) timeline->end, LONGEST_NANOSECONDS) };
}

void
hw_time_zoom_follow (HwCanvas *canvas, HwAnalysis *analysis, const HwTimeline *timeline)
{
  HwViewport bounds = hw_time_zoom_get_bounds (timeline);
  gint64 from;
  gint64 to;

  /* An axis that grew with each snapshot would keep all that is on it moving. */
  if (hw_analysis_is_live (analysis))
    bounds.end = FIRST_LIVE_END * exp2 (ceil (log2 (fmax (bounds.end / FIRST_LIVE_END, 1))));
  g_variant_get (hw_analysis_get_option (analysis, "time-zoom"), "(xx)", &from, &to);
  hw_canvas_set_axis (canvas, bounds, HW_SHORTEST_TIME_ZOOM,
                      (HwViewport){ (double) from, (double) to }, FALSE);
}

void
hw_time_zoom_share (HwCanvas *canvas, HwAnalysis *analysis)
{
  HwViewport view = hw_canvas_get_target (canvas);

  /* With nothing cut off, it goes on showing all of a growing recording. */
  if (hw_viewport_get_length (view) >= hw_viewport_get_length (hw_canvas_get_bounds (canvas)))
    view = (HwViewport){ 0, 0 };
  hw_analysis_set_option (analysis, "time-zoom",
                          g_variant_new ("(xx)", (gint64) view.start, (gint64) view.end));
}
