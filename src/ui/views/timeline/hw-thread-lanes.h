/* Paints the lane of a thread, or of a group of them. Main thread only. */
#pragma once

#include "ui/views/timeline/hw-timeline-scene.h"

/* The weight that fills a thread's lane: one that never rests, or else the highest bin of the lanes
 * from @first to before @end. */
double hw_thread_lanes_get_full (const HwTimelineScene *scene, const HwPixelBins *bins, guint first,
                                 guint end);
/* A group that goes beyond @full is scaled to its own highest bin. */
void hw_thread_lane_paint (cairo_t *cr, const HwTimelineScene *scene, const HwPixelBins *bins,
                           const HwLane *lane, double full, double alpha);
