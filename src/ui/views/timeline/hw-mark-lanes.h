/* The lanes for what a program reports itself: its frames, and its counters. Main thread only. */
#pragma once

#include "ui/views/timeline/hw-timeline-scene.h"

/* Paints a bar for each frame, as tall as it is slow. @top is the lane's. */
void hw_frames_lane_paint (cairo_t *cr, const HwTimelineScene *scene, const HwLane *lane,
                           double top);
/* Returns the longest frame that reaches into @from to @to, or NULL. */
const HwSpan *hw_frames_lane_find (const HwLane *lane, const HwTimeline *timeline, gint64 from,
                                   gint64 to);
/* Returns the first slow frame that starts after @time, or else the first of all, or NULL. */
const HwSpan *hw_frames_lane_find_slow (const HwLane *lane, const HwTimeline *timeline,
                                        gint64 time);
/* Returns new text: "12 slow", in @query's range. */
char *hw_frames_lane_dup_value (const HwLane *lane, const HwTimeline *timeline,
                                const HwQuery *query);
/* Adds to a tooltip. */
void hw_frames_lane_describe (GString *markup, const HwLane *lane, const HwTimeline *timeline,
                              gint64 from, gint64 to);

static inline const HwCounterSeries *
hw_counter_lane_get_series (const HwLane *lane, const HwTimeline *timeline)
{
  return &g_array_index (timeline->mark_counters, HwCounterSeries, lane->row);
}

char *hw_counter_lane_dup_title (const HwLane *lane, const HwTimeline *timeline);
void hw_counter_lane_describe (GString *markup, const HwLane *lane, const HwTimeline *timeline,
                               gint64 from, gint64 to);
