/* Paints a timeline with cairo: the ruler, the lanes in view and the chosen range. Main thread
 * only. */
#pragma once

#include "ui/views/common/hw-labels.h"
#include "ui/views/common/hw-style.h"
#include "ui/views/common/hw-viewport.h"
#include "ui/views/timeline/hw-lanes.h"

/* In pixels. The ruler stays at the top, and the lanes scroll under it. */
typedef struct {
  int width;
  int height;
  int gutter; /* the lanes' titles, at the left */
  int ruler;
  int lane;
  double offset;
} HwTimelineGeometry;

/* One picture. It borrows all that it points to. */
typedef struct {
  const HwTimeline *timeline;
  const GArray *lanes;
  const HwQuery *query;
  HwViewport viewport;
  HwTimelineGeometry geometry;
  HwPalette palette;
  HwLabels *labels;
  guint n_hidden;
  guint focused_lane; /* or HW_NONE */
  double pointer_x;   /* negative if there is no pointer */
} HwTimelineScene;

void hw_timeline_paint (cairo_t *cr, const HwTimelineScene *scene);
