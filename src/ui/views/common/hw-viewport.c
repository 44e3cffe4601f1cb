#include "ui/views/common/hw-viewport.h"

#include <math.h>

double
hw_viewport_to_x (HwViewport self, double width, double value)
{
  double length = hw_viewport_get_length (self);

  return length > 0 ? (value - self.start) * width / length : 0;
}

double
hw_viewport_from_x (HwViewport self, double width, double x)
{
  return width > 0 ? self.start + x * hw_viewport_get_length (self) / width : self.start;
}

HwViewport
hw_viewport_clamp (HwViewport self, HwViewport bounds)
{
  double length = hw_viewport_get_length (self);

  if (!(length > 0) || length >= hw_viewport_get_length (bounds))
    return bounds;
  if (self.start < bounds.start)
    return (HwViewport){ bounds.start, bounds.start + length };
  if (self.end > bounds.end)
    return (HwViewport){ bounds.end - length, bounds.end };
  return self;
}

HwViewport
hw_viewport_zoom (HwViewport self, HwViewport bounds, double anchor, double factor, double shortest)
{
  double fixed = hw_viewport_from_x (self, 1, anchor);
  double length = fmax (hw_viewport_get_length (self) / factor, shortest);
  double start = fixed - anchor * length;

  return hw_viewport_clamp ((HwViewport){ start, start + length }, bounds);
}

HwViewport
hw_viewport_pan (HwViewport self, HwViewport bounds, double lengths)
{
  double shift = lengths * hw_viewport_get_length (self);

  return hw_viewport_clamp ((HwViewport){ self.start + shift, self.end + shift }, bounds);
}

HwViewport
hw_viewport_reveal (HwViewport self, HwViewport part)
{
  double before = part.start - self.start;
  double after = part.end - self.end;
  double shift = 0;

  if (before < 0 && after < 0)
    shift = fmax (before, after);
  else if (before > 0 && after > 0)
    shift = fmin (before, after);
  return (HwViewport){ self.start + shift, self.end + shift };
}

HwViewport
hw_viewport_interpolate (HwViewport from, HwViewport to, double progress)
{
  double first = hw_viewport_get_length (from);
  double last = hw_viewport_get_length (to);
  double share = progress;

  if (progress >= 1 || !(first > 0) || !(last > 0))
    return to;

  /* Moving the edges at a steady speed would leave all of a deep zoom to its last frame. */
  if (fabs (last - first) > first * 1e-6)
    share = (first * pow (last / first, progress) - first) / (last - first);
  return (HwViewport){ from.start + (to.start - from.start) * share,
                       from.end + (to.end - from.end) * share };
}
