#include "ui/views/timeline/hw-timeline-scene.h"

#include <math.h>

double
hw_scene_get_x (const HwTimelineScene *self, double time)
{
  const HwTimelineGeometry *geometry = &self->geometry;
  double x = hw_viewport_to_x (self->viewport, geometry->width - geometry->gutter, time);

  return geometry->gutter + round (CLAMP (x, -2, geometry->width));
}

double
hw_scene_get_faint (const HwTimelineScene *self, double alpha)
{
  return self->palette.high_contrast ? fmin (alpha * 3, 1) : alpha;
}

double
hw_scene_get_top (const HwTimelineScene *self, const HwLane *lane)
{
  return self->geometry.ruler + (double) lane->top * self->geometry.lane - self->geometry.offset;
}

HwGraphRoom
hw_scene_get_room (const HwTimelineScene *self, const HwLane *lane, double full)
{
  return (HwGraphRoom){ hw_scene_get_top (self, lane) + HW_GRAPH_MARGIN,
                        (double) lane->height * self->geometry.lane - 2 * HW_GRAPH_MARGIN, full };
}

/* Equal neighbours share a box, and all lie on whole pixels. */
void
hw_scene_paint_graph (const HwTimelineScene *self, cairo_t *cr, HwGraphRoom room,
                      const double *values, guint first, guint end)
{
  double last = 0;
  guint start = first;

  for (guint i = first; i <= end; i++) {
    double value = i < end && room.full > 0 ? fabs (values[i]) / room.full : 0;
    double height = value > 0 ? CLAMP (round (value * room.height), 1, room.height) : 0;

    if (height == last)
      continue;
    if (last > 0)
      cairo_rectangle (cr, self->geometry.gutter + start, room.top + room.height - last, i - start,
                       last);
    start = i;
    last = height;
  }
  cairo_fill (cr);
}

void
hw_fill_rectangle (cairo_t *cr, const GdkRGBA *colour, double alpha, double x, double y,
                   double width, double height)
{
  hw_set_source_rgba (cr, colour, alpha);
  cairo_rectangle (cr, x, y, width, height);
  cairo_fill (cr);
}
