/* What the timeline says about a lane. Returned strings are new. Any thread. */
#pragma once

#include "ui/views/timeline/hw-lanes.h"

/* Plain text. */
char *hw_lane_dup_title (const HwLane *lane, const HwTimeline *timeline);
/* The total of a thread or process, or the peak of a counter. */
char *hw_lane_dup_value (const HwLane *lane, const HwTimeline *timeline);

/* Markup for a tooltip: the stack or the readings within @tolerance of @time. */
char *hw_lane_dup_moment (const HwLane *lane, const HwTimeline *timeline, gint64 time,
                          gint64 tolerance);
