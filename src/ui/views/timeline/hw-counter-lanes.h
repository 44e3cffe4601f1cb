/* Paints the lane of a counter, with an axis if it is large. Main thread only. */
#pragma once

#include "ui/views/timeline/hw-timeline-scene.h"

void hw_counter_lane_paint (cairo_t *cr, const HwTimelineScene *scene, const HwPixelBins *bins,
                            const HwLane *lane);
