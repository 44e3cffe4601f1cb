#include "config.h"

#include "ui/views/timeline/hw-timeline-painter.h"

#include "engine/model/hw-metrics.h"
#include "engine/query/hw-levels.h"
#include "engine/query/hw-wait-reasons.h"
#include "ui/views/common/hw-ruler.h"
#include "ui/views/events/hw-event-style.h"
#include "ui/views/timeline/hw-mark-lanes.h"
#include "ui/views/timeline/hw-timeline-text.h"

#include <glib/gi18n.h>
#include <math.h>

#define INSET 12
#define NESTING 12
#define GRAPH_MARGIN 3
#define MARK_SPACING_IN_LANES 4

/* One value for each pixel of the axis. */
typedef struct {
  gint64 from;
  gint64 to;
  guint count;
  double *values;
  double *matched;
} Bins;

static double
get_x (const HwTimelineScene *scene, double time)
{
  const HwTimelineGeometry *geometry = &scene->geometry;
  double x = hw_viewport_to_x (scene->viewport, geometry->width - geometry->gutter, time);

  return geometry->gutter + round (CLAMP (x, -2, geometry->width));
}

static void
fill (cairo_t *cr, const GdkRGBA *colour, double alpha, double x, double y, double width,
      double height)
{
  hw_set_source_rgba (cr, colour, alpha);
  cairo_rectangle (cr, x, y, width, height);
  cairo_fill (cr);
}

static double
get_faint (const HwTimelineScene *scene, double alpha)
{
  return scene->palette.high_contrast ? fmin (alpha * 3, 1) : alpha;
}

/* Fills the area under @values. Equal neighbours share a box, and all lie on whole pixels. */
static void
paint_graph (cairo_t *cr, const HwTimelineScene *scene, const double *values, guint count,
             double full, double top)
{
  double room = scene->geometry.lane - 2 * GRAPH_MARGIN;
  double last = 0;
  guint start = 0;

  for (guint i = 0; i <= count; i++) {
    double value = i < count && full > 0 ? fabs (values[i]) / full : 0;
    double height = value > 0 ? CLAMP (round (value * room), 1, room) : 0;

    if (height == last)
      continue;
    if (last > 0)
      cairo_rectangle (cr, scene->geometry.gutter + start, top + GRAPH_MARGIN + room - last,
                       i - start, last);
    start = i;
    last = height;
  }
  cairo_fill (cr);
}

static void
paint_counter (cairo_t *cr, const HwTimelineScene *scene, const Bins *bins, HwCounter counter,
               double full, double top)
{
  hw_timeline_get_counter_bins (scene->timeline, counter, bins->from, bins->to, bins->count,
                                bins->values);
  paint_graph (cr, scene, bins->values, bins->count, full, top);
}

static void
paint_cpu (cairo_t *cr, const HwTimelineScene *scene, const Bins *bins, double top)
{
  gint64 peak = MAX (hw_timeline_get_counter_peak (scene->timeline, HW_COUNTER_TARGET_CPU),
                     hw_timeline_get_counter_peak (scene->timeline, HW_COUNTER_SYSTEM_CPU));
  double full = fmax ((double) peak, 1000);

  hw_set_source_rgba (cr, &scene->palette.foreground, get_faint (scene, 0.14));
  paint_counter (cr, scene, bins, HW_COUNTER_SYSTEM_CPU, full, top);
  hw_set_source_rgba (cr, &scene->palette.accent, 0.7);
  paint_counter (cr, scene, bins, HW_COUNTER_TARGET_CPU, full, top);
}

/* However short an event is, it gets a whole pixel. */
static void
paint_events (cairo_t *cr, const HwTimelineScene *scene, const Bins *bins,
              const HwEventLane *events, double top)
{
  double width = (double) (bins->to - bins->from) / bins->count;

  for (guint i = 0; i < bins->count; i++)
    bins->values[i] =
        hw_event_lane_find (events, scene->timeline->profile, bins->from + (gint64) (width * i),
                            bins->from + (gint64) (width * (i + 1))) != HW_NONE;
  hw_set_source_colour (cr, hw_event_get_colour (events->category, scene->palette.dark), 0.85);
  paint_graph (cr, scene, bins->values, bins->count, 2,
               top - floor ((scene->geometry.lane - 2 * GRAPH_MARGIN) / 4.0));
}

static void
paint_mark_counter (cairo_t *cr, const HwTimelineScene *scene, const Bins *bins,
                    const HwCounterSeries *series, double top)
{
  hw_counter_series_get_bins (series, bins->from, bins->to, bins->count, bins->values);
  hw_set_source_colour (cr, hw_event_get_colour (HW_CATEGORY_MARKS, scene->palette.dark), 0.55);
  paint_graph (cr, scene, bins->values, bins->count, fmax (series->greatest, -series->least), top);
}

static void
read_thread (const HwTimelineScene *scene, const Bins *bins, guint32 thread)
{
  memset (bins->values, 0, bins->count * sizeof (double));
  memset (bins->matched, 0, bins->count * sizeof (double));
  hw_timeline_add_bins (scene->timeline, thread, bins->from, bins->to, bins->count, bins->values,
                        bins->matched);
}

/* The weight that fills a lane: a thread that never rests, or else the highest bin in view. */
static double
get_full_weight (const HwTimelineScene *scene, const Bins *bins, guint first, guint end)
{
  double full = 0;

  if (scene->timeline->metric.unit == HW_UNIT_NANOSECONDS &&
      scene->timeline->metric.decimals == 0 &&
      hw_metric_get_role (scene->timeline->profile, &scene->timeline->metric) != HW_ROLE_AWAIT_TIME)
    return (double) (bins->to - bins->from) / bins->count;

  for (guint i = first; i < end; i++) {
    const HwLane *lane = &g_array_index (scene->lanes, HwLane, i);

    if (lane->kind != HW_LANE_THREAD)
      continue;
    read_thread (scene, bins, lane->row);
    for (guint bin = 0; bin < bins->count; bin++)
      full = fmax (full, fabs (bins->values[bin]));
  }
  return full;
}

/* The reasons stand on the running time. Each is painted from the floor, the topmost first. */
static void
paint_waits (cairo_t *cr, const HwTimelineScene *scene, const Bins *bins, guint32 row, double full,
             double top, double alpha)
{
  static const HwWaitReason order[] = { HW_WAIT_PROCESSOR, HW_WAIT_LOCK,  HW_WAIT_IO,
                                        HW_WAIT_CHILD,     HW_WAIT_OTHER, HW_WAIT_SLEEP,
                                        HW_WAIT_CONDITION };
  gsize count = bins->count;
  g_autofree double *heights = g_new0 (double, (G_N_ELEMENTS (order) + 1) * count);

  hw_timeline_add_running_bins (scene->timeline, row, bins->from, bins->to, count, heights);
  for (gsize i = 0; i < G_N_ELEMENTS (order); i++)
    hw_timeline_add_wait_bins (
        scene->timeline, row, order[i], bins->from, bins->to, count,
        memcpy (heights + (i + 1) * count, heights + i * count, count * sizeof *heights));

  cairo_save (cr);
  cairo_rectangle (cr, 0, top, scene->geometry.width, scene->geometry.lane);
  cairo_clip (cr);
  cairo_push_group (cr);
  for (gsize i = G_N_ELEMENTS (order); i-- > 0;) {
    hw_set_source_colour (cr, hw_colour_for_wait (order[i], scene->palette.dark), 1);
    paint_graph (cr, scene, heights + (i + 1) * count, count, full, top);
  }
  hw_set_source_colour (cr, hw_colour_for_wait (HW_WAIT_NONE, scene->palette.dark), 1);
  paint_graph (cr, scene, heights, count, full, top);
  cairo_pop_group_to_source (cr);
  cairo_paint_with_alpha (cr, alpha);
  cairo_restore (cr);
}

/* What shows from behind the running time is the waiting. */
static void
paint_weights (cairo_t *cr, const HwTimelineScene *scene, const Bins *bins, guint32 row,
               double full, double top, double alpha)
{
  if (scene->timeline->has_waits) {
    hw_set_source_rgba (cr, &scene->palette.foreground, alpha * get_faint (scene, 0.14));
    paint_graph (cr, scene, bins->values, bins->count, full, top);
    memset (bins->values, 0, bins->count * sizeof (double));
    hw_timeline_add_running_bins (scene->timeline, row, bins->from, bins->to, bins->count,
                                  bins->values);
  }
  hw_set_source_colour (cr, hw_colour_for_kind (HW_CODE_OWN, scene->palette.dark), alpha);
  paint_graph (cr, scene, bins->values, bins->count, full, top);
}

static void
paint_thread (cairo_t *cr, const HwTimelineScene *scene, const Bins *bins, guint32 row, double full,
              double top, double alpha)
{
  const HwThread *thread = &scene->timeline->profile->threads[row];
  double born = fmax (get_x (scene, (double) thread->start), scene->geometry.gutter);
  double died = get_x (scene, (double) (thread->end < 0 ? scene->timeline->end : thread->end));

  fill (cr, &scene->palette.foreground, get_faint (scene, 0.045), born, top + GRAPH_MARGIN,
        fmax (died - born, 0), scene->geometry.lane - 2 * GRAPH_MARGIN);
  read_thread (scene, bins, row);
  (scene->timeline->has_waits && hw_profile_has_reasons (scene->timeline->profile)
       ? paint_waits
       : paint_weights) (cr, scene, bins, row, full, top,
                         scene->timeline->has_search ? alpha * 0.4 : alpha);
  hw_set_source_colour (cr, hw_colour_for_match (scene->palette.dark), alpha);
  paint_graph (cr, scene, bins->matched, bins->count, full, top);
}

static void
paint_title (cairo_t *cr, const HwTimelineScene *scene, const HwLane *lane, double top,
             double alpha)
{
  g_autofree char *title = hw_lane_dup_title (lane, scene->timeline);
  g_autofree char *value = hw_lane_dup_value (lane, scene->timeline);
  double middle = top + scene->geometry.lane / 2.0;
  double left = lane->nested ? INSET + NESTING : INSET;
  double width = hw_labels_measure (scene->labels, value);
  double right = scene->geometry.gutter - INSET * 0.75 - width;

  hw_set_source_rgba (cr, &scene->palette.foreground, alpha * get_faint (scene, 0.6));
  hw_labels_draw_plain (scene->labels, cr, value, right, middle, G_MAXINT16);
  hw_set_source_rgba (cr, &scene->palette.foreground, alpha);
  hw_labels_draw_plain (scene->labels, cr, title, left, middle, right - left - INSET / 2.0);
}

static void
paint_lanes (cairo_t *cr, const HwTimelineScene *scene, const Bins *bins)
{
  const HwTimelineGeometry *geometry = &scene->geometry;
  g_autofree guint8 *chosen = hw_query_dup_thread_mask (scene->query, scene->timeline->profile);
  gboolean has_choice = scene->query->threads->len > 0 || scene->query->processes->len > 0;
  guint first = (guint) (geometry->offset / geometry->lane);
  guint end = MIN (first + geometry->height / geometry->lane + 2, scene->lanes->len);
  double full = get_full_weight (scene, bins, first, end);

  for (guint i = first; i < end; i++) {
    const HwLane *lane = &g_array_index (scene->lanes, HwLane, i);
    double top = geometry->ruler + (double) i * geometry->lane - geometry->offset;
    gboolean is_thread = lane->kind == HW_LANE_THREAD;
    double alpha = is_thread && !chosen[lane->row] ? 0.45 : 1;

    if (is_thread && has_choice && chosen[lane->row])
      fill (cr, &scene->palette.accent, 0.18, 0, top, geometry->gutter, geometry->lane);

    if (is_thread) {
      paint_thread (cr, scene, bins, lane->row, full, top, alpha);
    } else if (lane->kind == HW_LANE_PROCESS) {
      fill (cr, &scene->palette.foreground, get_faint (scene, 0.05), 0, top, geometry->width,
            geometry->lane);
    } else if (lane->kind == HW_LANE_EVENTS) {
      paint_events (cr, scene, bins, hw_lane_get_events (lane, scene->timeline), top);
    } else if (lane->kind == HW_LANE_FRAMES) {
      hw_frames_lane_paint (cr, scene, lane, top);
    } else if (lane->kind == HW_LANE_MARK_COUNTER) {
      paint_mark_counter (cr, scene, bins, hw_counter_lane_get_series (lane, scene->timeline), top);
    } else if (lane->kind == HW_LANE_CPU) {
      paint_cpu (cr, scene, bins, top);
    } else {
      if (hw_levels_find (lane->row)->unit == HW_UNIT_BYTES)
        hw_set_source_rgba (cr, &(GdkRGBA){ 0.18F, 0.76F, 0.49F, 1 }, 0.55);
      else
        hw_set_source_colour (cr, hw_event_get_colour ("pool", scene->palette.dark), 0.55);
      paint_counter (cr, scene, bins, lane->row,
                     (double) hw_timeline_get_counter_peak (scene->timeline, lane->row), top);
    }
    paint_title (cr, scene, lane, top, scene->palette.high_contrast ? fmax (alpha, 0.75) : alpha);

    if (i == scene->focused_lane) {
      hw_set_source_rgba (cr, &scene->palette.accent, 1);
      hw_rounded_rectangle (cr, 4, top + 1, geometry->gutter - 7, geometry->lane - 2, 5);
      cairo_stroke (cr);
    }
  }
}

static void
paint_ruler (cairo_t *cr, const HwTimelineScene *scene, const Bins *bins)
{
  const HwTimelineGeometry *geometry = &scene->geometry;
  const GdkRGBA *ink = &scene->palette.foreground;
  gint64 step = hw_ruler_choose_step (hw_viewport_get_length (scene->viewport) / bins->count *
                                      MARK_SPACING_IN_LANES * geometry->lane);
  guint n_threads = scene->timeline->profile->n_threads;
  g_autofree char *corner = NULL;

  for (gint64 mark = bins->from / step; mark <= bins->to / step; mark++) {
    g_autofree char *label = hw_ruler_dup_label (mark * step, step);
    double x = get_x (scene, (double) (mark * step));

    if (x < geometry->gutter)
      continue;
    fill (cr, ink, get_faint (scene, 0.07), x, 0, 1, geometry->height);
    hw_set_source_rgba (cr, ink, get_faint (scene, 0.65));
    if (x + 5 + hw_labels_measure (scene->labels, label) < geometry->width)
      hw_labels_draw_plain (scene->labels, cr, label, x + 5, geometry->ruler / 2.0, G_MAXINT16);
  }

  if (scene->n_hidden > 0)
    corner =
        g_strdup_printf (ngettext ("%u of %u thread shown", "%u of %u threads shown", n_threads),
                         n_threads - MIN (scene->n_hidden, n_threads), n_threads);
  else
    corner = g_strdup_printf (ngettext ("%u thread", "%u threads", n_threads), n_threads);
  hw_set_source_rgba (cr, ink, get_faint (scene, 0.65));
  hw_labels_draw_plain (scene->labels, cr, corner, INSET, geometry->ruler / 2.0,
                        geometry->gutter - INSET);
  fill (cr, ink, get_faint (scene, 0.1), 0, geometry->ruler - 1, geometry->width, 1);
  fill (cr, ink, get_faint (scene, 0.1), geometry->gutter - 1, 0, 1, geometry->height);
}

static void
paint_range (cairo_t *cr, const HwTimelineScene *scene)
{
  const HwTimelineGeometry *geometry = &scene->geometry;
  double left = get_x (scene, (double) scene->query->from);
  double right = get_x (scene, (double) scene->query->to);
  double below = geometry->height - geometry->ruler;

  fill (cr, &scene->palette.background, 0.65, 0, geometry->ruler, left, below);
  fill (cr, &scene->palette.background, 0.65, right, geometry->ruler, geometry->width, below);
  fill (cr, &scene->palette.accent, 0.2, left, 0, right - left, geometry->ruler);
  for (guint i = 0; i < 2; i++) {
    double x = i ? right : left;

    fill (cr, &scene->palette.accent, 1, x - 1, 0, 2, geometry->height);
    hw_rounded_rectangle (cr, x - 3, geometry->ruler + below / 2 - 10, 6, 20, 3);
    cairo_fill (cr);
  }
}

void
hw_timeline_paint (cairo_t *cr, const HwTimelineScene *scene)
{
  const HwTimelineGeometry *geometry = &scene->geometry;
  guint count = MAX (geometry->width - geometry->gutter, 1);
  g_autofree double *values = g_new (double, 2 * (gsize) count);
  Bins bins = { (gint64) scene->viewport.start, (gint64) scene->viewport.end, count, values,
                values + count };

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
    fill (cr, &scene->palette.foreground, 0.5, floor (scene->pointer_x), 0, 1, geometry->height);
}
