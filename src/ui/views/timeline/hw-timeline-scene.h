/* What the painters of the timeline's lanes share. Main thread only. */
#pragma once

#include "ui/views/common/hw-labels.h"
#include "ui/views/common/hw-style.h"
#include "ui/views/common/hw-viewport.h"
#include "ui/views/timeline/hw-lanes.h"

#define HW_GRAPH_MARGIN 3
#define HW_LANE_INDENT 20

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
  HwColourScheme scheme;
  const char *corner; /* the text above the titles */
  guint focused_lane; /* or HW_NONE */
  double pointer_x;   /* negative if there is no pointer */
} HwTimelineScene;

/* The time in view, with a bin for each pixel of the axis. */
typedef struct {
  gint64 from;
  gint64 to;
  guint count;
  double *values; /* scratch */
} HwPixelBins;

/* Where a graph stands, and the value that reaches its top. */
typedef struct {
  double top;
  double height;
  double full;
} HwGraphRoom;

/* Where its title starts. The arrow that opens it comes before that. */
static inline int
hw_lane_get_indent (const HwLane *lane)
{
  return HW_LANE_INDENT + 12 * (int) lane->depth;
}

/* Where @time is, or just outside the axis. */
double hw_scene_get_x (const HwTimelineScene *self, double time);
/* Returns @alpha, or more for high contrast. */
double hw_scene_get_faint (const HwTimelineScene *self, double alpha);
HwGraphRoom hw_scene_get_room (const HwTimelineScene *self, const HwLane *lane, double full);
double hw_scene_get_top (const HwTimelineScene *self, const HwLane *lane);

/* Fills the area under @values, from bin @first to before @end, with the current source. */
void hw_scene_paint_graph (const HwTimelineScene *self, cairo_t *cr, HwGraphRoom room,
                           const double *values, guint first, guint end);
void hw_fill_rectangle (cairo_t *cr, const GdkRGBA *colour, double alpha, double x, double y,
                        double width, double height);
