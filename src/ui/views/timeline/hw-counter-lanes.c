#include "ui/views/timeline/hw-counter-lanes.h"

#include "engine/model/hw-marks.h"
#include "engine/query/hw-levels.h"
#include "ui/views/events/hw-event-style.h"
#include "ui/views/timeline/hw-mark-lanes.h"
#include "ui/views/timeline/hw-timeline-text.h"

#include <math.h>

#define ONE_PROCESSOR 1000
#define TICK 4

static double
find_highest (const HwTimeline *timeline, const HwLane *lane)
{
  const HwCounterSeries *series;

  if (lane->kind == HW_LANE_CPU)
    return fmax (fmax ((double) hw_timeline_get_counter_peak (timeline, HW_COUNTER_TARGET_CPU),
                       (double) hw_timeline_get_counter_peak (timeline, HW_COUNTER_SYSTEM_CPU)),
                 ONE_PROCESSOR);
  if (lane->kind == HW_LANE_LEVEL)
    return (double) hw_timeline_get_counter_peak (timeline, lane->row);
  series = hw_counter_lane_get_series (lane, timeline);
  return fmax (series->greatest, -series->least);
}

/* Returns a value from @highest on that is round, as is its half. */
static double
round_up (const HwLane *lane, double highest)
{
  static const double steps[] = { 1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10 };
  gboolean is_level = lane->kind == HW_LANE_LEVEL;
  double unit = 1;
  gsize i = 0;

  if (!(highest > 0) || isinf (highest))
    return highest;
  if (is_level && highest < 10)
    return 2 * ceil (highest / 2);
  if (is_level && hw_levels_find (lane->row)->unit == HW_UNIT_BYTES)
    unit = exp2 (10 * floor (log2 (highest) / 10));
  unit *= pow (10, floor (log10 (highest / unit)));
  while (i + 1 < G_N_ELEMENTS (steps) && steps[i] * unit < highest)
    i++;
  return steps[i] * unit;
}

static void
paint_axis (cairo_t *cr, const HwTimelineScene *scene, const HwLane *lane, HwGraphRoom room)
{
  const HwTimelineGeometry *geometry = &scene->geometry;
  double line = geometry->ruler - 2 * HW_GRAPH_MARGIN;

  for (int half = 0; half <= 2; half++) {
    g_autofree char *label = hw_lane_dup_reading (lane, room.full * half / 2);
    double y = room.top + round (room.height * (2 - half) / 2) - (half == 0);

    hw_fill_rectangle (cr, &scene->palette.foreground, hw_scene_get_faint (scene, 0.2),
                       geometry->gutter - TICK, y, geometry->width, 1);
    hw_set_source_rgba (cr, &scene->palette.foreground, hw_scene_get_faint (scene, 0.6));
    hw_labels_draw_plain (scene->labels, cr, label,
                          geometry->gutter - 2 * TICK - hw_labels_measure (scene->labels, label),
                          y + (half - 1) * line / 2, G_MAXINT16);
  }
}

static void
paint_counter (cairo_t *cr, const HwTimelineScene *scene, const HwPixelBins *bins,
               HwCounter counter, HwGraphRoom room)
{
  hw_timeline_get_counter_bins (scene->timeline, counter, bins->from, bins->to, bins->count,
                                bins->values);
  hw_scene_paint_graph (scene, cr, room, bins->values, 0, bins->count);
}

void
hw_counter_lane_paint (cairo_t *cr, const HwTimelineScene *scene, const HwPixelBins *bins,
                       const HwLane *lane)
{
  double highest = find_highest (scene->timeline, lane);
  HwGraphRoom room =
      hw_scene_get_room (scene, lane, lane->is_open ? round_up (lane, highest) : highest);

  if (lane->kind == HW_LANE_CPU) {
    hw_set_source_rgba (cr, &scene->palette.foreground, hw_scene_get_faint (scene, 0.14));
    paint_counter (cr, scene, bins, HW_COUNTER_SYSTEM_CPU, room);
    hw_set_source_rgba (cr, &scene->palette.accent, 0.7);
    paint_counter (cr, scene, bins, HW_COUNTER_TARGET_CPU, room);
  } else if (lane->kind == HW_LANE_MARK_COUNTER) {
    hw_counter_series_get_bins (hw_counter_lane_get_series (lane, scene->timeline), bins->from,
                                bins->to, bins->count, bins->values);
    hw_set_source_colour (cr, hw_event_get_colour (HW_CATEGORY_MARKS, scene->palette.dark), 0.55);
    hw_scene_paint_graph (scene, cr, room, bins->values, 0, bins->count);
  } else {
    if (hw_levels_find (lane->row)->unit == HW_UNIT_BYTES)
      hw_set_source_rgba (cr, &(GdkRGBA){ 0.18F, 0.76F, 0.49F, 1 }, 0.55);
    else
      hw_set_source_colour (cr, hw_event_get_colour ("pool", scene->palette.dark), 0.55);
    paint_counter (cr, scene, bins, lane->row, room);
  }
  if (lane->is_open)
    paint_axis (cr, scene, lane, room);
}
