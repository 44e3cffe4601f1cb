/* What the timeline says about a lane. Returned strings are new. Any thread. */
#pragma once

#include "ui/views/timeline/hw-lanes.h"

/* Plain text. */
char *hw_lane_dup_title (const HwLane *lane, const HwTimeline *timeline);
/* Its total in @query's range, or a counter's peak there. */
char *hw_lane_dup_value (const HwLane *lane, const HwTimeline *timeline, const HwQuery *query);
/* One value of a counter's lane. */
char *hw_lane_dup_reading (const HwLane *lane, double value);

/* Markup for a tooltip: the stack or the readings within @tolerance of @time. */
char *hw_lane_dup_moment (const HwLane *lane, const HwTimeline *timeline, gint64 time,
                          gint64 tolerance);
