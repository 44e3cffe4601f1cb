/* The arithmetic of zooming and panning along one axis. It needs no display. Any thread. */
#pragma once

#include <glib.h>

/* The part of an axis that is in view, in the axis's own units. */
typedef struct {
  double start;
  double end;
} HwViewport;

static inline double
hw_viewport_get_length (HwViewport self)
{
  return self.end - self.start;
}

/* Where @value falls on a widget @width wide, and the reverse. */
double hw_viewport_to_x (HwViewport self, double width, double value);
double hw_viewport_from_x (HwViewport self, double width, double x);

/* Moves @self inside @bounds, and shortens it only if it is the longer. */
HwViewport hw_viewport_clamp (HwViewport self, HwViewport bounds);

/* Magnifies by @factor, to a length of no less than @shortest. What is at @anchor, from 0 at the
 * start to 1 at the end, stays there as far as @bounds allows. */
HwViewport hw_viewport_zoom (HwViewport self, HwViewport bounds, double anchor, double factor,
                             double shortest);

/* Moves by @lengths times its own length. */
HwViewport hw_viewport_pan (HwViewport self, HwViewport bounds, double lengths);

/* Moves just far enough to show @part, or some of it if it is too long. */
HwViewport hw_viewport_reveal (HwViewport self, HwViewport part);

/* The view at @progress, from 0 to 1, of a zoom that magnifies at a steady rate. */
HwViewport hw_viewport_interpolate (HwViewport from, HwViewport to, double progress);
