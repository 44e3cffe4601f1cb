#include "ui/views/timeline/hw-timeline-painter.h"

#include "ui/views/common/hw-ruler.h"
#include "ui/views/events/hw-event-style.h"
#include "ui/views/timeline/hw-counter-lanes.h"
#include "ui/views/timeline/hw-mark-lanes.h"
#include "ui/views/timeline/hw-thread-lanes.h"
#include "ui/views/timeline/hw-timeline-text.h"

#include <math.h>

#define INSET 9
#define MARK_SPACING_IN_LANES 4

/* However short an event is, it gets a whole pixel. */
static void
paint_events (cairo_t *cr, const HwTimelineScene *scene, const HwPixelBins *bins,
              const HwLane *lane)
{
  const HwEventLane *events = hw_lane_get_events (lane, scene->timeline);
  HwGraphRoom room = hw_scene_get_room (scene, lane, 2);
  double width = (double) (bins->to - bins->from) / bins->count;

  for (guint i = 0; i < bins->count; i++)
    bins->values[i] =
        hw_event_lane_find (events, scene->timeline->profile, bins->from + (gint64) (width * i),
                            bins->from + (gint64) (width * (i + 1))) != HW_NONE;
  hw_set_source_colour (cr, hw_event_get_colour (events->category, scene->palette.dark), 0.85);
  room.top -= floor (room.height / 4);
  hw_scene_paint_graph (scene, cr, room, bins->values, 0, bins->count);
}

static void
paint_arrow (cairo_t *cr, double x, double y, gboolean is_open)
{
  cairo_save (cr);
  cairo_translate (cr, x, y);
  cairo_rotate (cr, is_open ? G_PI_2 : 0);
  cairo_move_to (cr, -2, -4);
  cairo_line_to (cr, 2, 0);
  cairo_line_to (cr, -2, 4);
  cairo_set_line_width (cr, 1.5);
  cairo_stroke (cr);
  cairo_restore (cr);
}

static void
paint_title (cairo_t *cr, const HwTimelineScene *scene, const HwLane *lane, double alpha)
{
  g_autofree char *title = hw_lane_dup_title (lane, scene->timeline);
  g_autofree char *value = hw_lane_dup_value (lane, scene->timeline, scene->query);
  double middle = hw_scene_get_top (scene, lane) + scene->geometry.lane / 2.0;
  double left = hw_lane_get_indent (lane);
  double right = scene->geometry.gutter - INSET - hw_labels_measure (scene->labels, value);

  hw_set_source_rgba (cr, &scene->palette.foreground, alpha * hw_scene_get_faint (scene, 0.6));
  if (hw_lane_can_open (lane))
    paint_arrow (cr, left - INSET, middle, lane->is_open);
  /* An axis takes the place at the right. */
  if (lane->height > 1)
    hw_labels_draw_plain (scene->labels, cr, value, left, middle + scene->geometry.lane * 0.75,
                          G_MAXINT16);
  else
    hw_labels_draw_plain (scene->labels, cr, value, right, middle, G_MAXINT16);
  hw_set_source_rgba (cr, &scene->palette.foreground, alpha);
  hw_labels_draw_plain (scene->labels, cr, title, left, middle, right - left - INSET / 2.0);
}

/* A group counts as chosen if any of its threads is. */
static gboolean
is_chosen (const HwLane *lane, const HwTimeline *timeline, const guint8 *chosen)
{
  guint32 thread = lane->row;

  while (thread != HW_NONE && !chosen[thread])
    thread = hw_lane_get_next_thread (lane, timeline, thread);
  return thread != HW_NONE;
}

static void
paint_lanes (cairo_t *cr, const HwTimelineScene *scene, const HwPixelBins *bins)
{
  const HwTimelineGeometry *geometry = &scene->geometry;
  g_autofree guint8 *chosen = hw_query_dup_thread_mask (scene->query, scene->timeline->profile);
  gboolean has_choice = scene->query->threads->len > 0 || scene->query->processes->len > 0;
  guint first = hw_lanes_find (scene->lanes, geometry->offset / geometry->lane);
  guint end = MIN (first + geometry->height / geometry->lane + 2, scene->lanes->len);
  double full = hw_thread_lanes_get_full (scene, bins, first, end);

  for (guint i = first; i < end; i++) {
    const HwLane *lane = &g_array_index (scene->lanes, HwLane, i);
    double top = hw_scene_get_top (scene, lane);
    gboolean has_threads = lane->kind >= HW_LANE_GROUP;
    double alpha = has_threads && !is_chosen (lane, scene->timeline, chosen) ? 0.45 : 1;

    if (has_threads && has_choice && alpha == 1)
      hw_fill_rectangle (cr, &scene->palette.accent, 0.18, 0, top, geometry->gutter,
                         geometry->lane);

    if (has_threads)
      hw_thread_lane_paint (cr, scene, bins, lane, full, alpha);
    else if (lane->kind == HW_LANE_PROCESS)
      hw_fill_rectangle (cr, &scene->palette.foreground, hw_scene_get_faint (scene, 0.05), 0, top,
                         geometry->width, geometry->lane);
    else if (lane->kind == HW_LANE_EVENTS)
      paint_events (cr, scene, bins, lane);
    else if (lane->kind == HW_LANE_FRAMES)
      hw_frames_lane_paint (cr, scene, lane, top);
    else
      hw_counter_lane_paint (cr, scene, bins, lane);
    paint_title (cr, scene, lane, scene->palette.high_contrast ? fmax (alpha, 0.75) : alpha);

    if (i == scene->focused_lane) {
      hw_set_source_rgba (cr, &scene->palette.accent, 1);
      hw_rounded_rectangle (cr, 2, top + 1, geometry->gutter - 5, geometry->lane - 2, 5);
      cairo_stroke (cr);
    }
  }
}

static void
paint_ruler (cairo_t *cr, const HwTimelineScene *scene, const HwPixelBins *bins)
{
  const HwTimelineGeometry *geometry = &scene->geometry;
  const GdkRGBA *ink = &scene->palette.foreground;
  gint64 step = hw_ruler_choose_step (hw_viewport_get_length (scene->viewport) / bins->count *
                                      MARK_SPACING_IN_LANES * geometry->lane);

  for (gint64 mark = bins->from / step; mark <= bins->to / step; mark++) {
    g_autofree char *label = hw_ruler_dup_label (mark * step, step);
    double x = hw_scene_get_x (scene, (double) (mark * step));

    if (x < geometry->gutter)
      continue;
    hw_fill_rectangle (cr, ink, hw_scene_get_faint (scene, 0.07), x, 0, 1, geometry->height);
    hw_set_source_rgba (cr, ink, hw_scene_get_faint (scene, 0.65));
    if (x + 5 + hw_labels_measure (scene->labels, label) < geometry->width)
      hw_labels_draw_plain (scene->labels, cr, label, x + 5, geometry->ruler / 2.0, G_MAXINT16);
  }

  hw_set_source_rgba (cr, ink, hw_scene_get_faint (scene, 0.65));
  hw_labels_draw_plain (scene->labels, cr, scene->corner, HW_LANE_INDENT, geometry->ruler / 2.0,
                        geometry->gutter - HW_LANE_INDENT);
  hw_fill_rectangle (cr, ink, hw_scene_get_faint (scene, 0.1), 0, geometry->ruler - 1,
                     geometry->width, 1);
  hw_fill_rectangle (cr, ink, hw_scene_get_faint (scene, 0.1), geometry->gutter - 1, 0, 1,
                     geometry->height);
}

static void
paint_range (cairo_t *cr, const HwTimelineScene *scene)
{
  const HwTimelineGeometry *geometry = &scene->geometry;
  double left = hw_scene_get_x (scene, (double) scene->query->from);
  double right = hw_scene_get_x (scene, (double) scene->query->to);
  double below = geometry->height - geometry->ruler;

  hw_fill_rectangle (cr, &scene->palette.background, 0.65, 0, geometry->ruler, left, below);
  hw_fill_rectangle (cr, &scene->palette.background, 0.65, right, geometry->ruler, geometry->width,
                     below);
  hw_fill_rectangle (cr, &scene->palette.accent, 0.2, left, 0, right - left, geometry->ruler);
  for (guint i = 0; i < 2; i++) {
    double x = i ? right : left;

    hw_fill_rectangle (cr, &scene->palette.accent, 1, x - 1, 0, 2, geometry->height);
    hw_rounded_rectangle (cr, x - 3, geometry->ruler + below / 2 - 10, 6, 20, 3);
    cairo_fill (cr);
  }
}

void
hw_timeline_paint (cairo_t *cr, const HwTimelineScene *scene)
{
  const HwTimelineGeometry *geometry = &scene->geometry;
  guint count = MAX (geometry->width - geometry->gutter, 1);
  g_autofree double *values = g_new (double, count);
  HwPixelBins bins = { (gint64) scene->viewport.start, (gint64) scene->viewport.end, count,
                       values };

  if (bins.to <= bins.from)
    return;
  paint_ruler (cr, scene, &bins);

  cairo_save (cr);
  cairo_rectangle (cr, 0, geometry->ruler, geometry->width, geometry->height);
  cairo_clip (cr);
  paint_lanes (cr, scene, &bins);
  cairo_restore (cr);

  cairo_rectangle (cr, geometry->gutter, 0, geometry->width, geometry->height);
  cairo_clip (cr);
  if (hw_query_has_range (scene->query))
    paint_range (cr, scene);
  if (scene->pointer_x >= 0)
    hw_fill_rectangle (cr, &scene->palette.foreground, 0.5, floor (scene->pointer_x), 0, 1,
                       geometry->height);
}
