/* Paints a timeline with cairo: the ruler, the lanes in view and the chosen range. Main thread
 * only. */
#pragma once

#include "ui/views/timeline/hw-timeline-scene.h"

void hw_timeline_paint (cairo_t *cr, const HwTimelineScene *scene);
