#include "ui/views/timeline/hw-thread-lanes.h"

#include "engine/model/hw-metrics.h"
#include "engine/query/hw-wait-reasons.h"

#include <math.h>

#define FOR_EACH_THREAD(thread, lane, timeline)                                                    \
  for (guint32 thread = (lane)->row; (thread) != HW_NONE;                                          \
       (thread) = hw_lane_get_next_thread ((lane), (timeline), (thread)))

/* Fills the bins' values, adds to @matched and @code unless those are NULL, and returns the highest
 * value. */
static double
read_weights (const HwTimelineScene *scene, const HwPixelBins *bins, const HwLane *lane,
              double *matched, HwCodeBin *code)
{
  double highest = 0;

  memset (bins->values, 0, bins->count * sizeof (double));
  FOR_EACH_THREAD (thread, lane, scene->timeline)
  {
    if (code != NULL)
      hw_timeline_add_code_bins (scene->timeline, thread, bins->from, bins->to, bins->count,
                                 bins->values, matched, code);
    else
      hw_timeline_add_bins (scene->timeline, thread, bins->from, bins->to, bins->count,
                            bins->values, matched);
  }
  for (guint bin = 0; bin < bins->count; bin++)
    highest = fmax (highest, fabs (bins->values[bin]));
  return highest;
}

double
hw_thread_lanes_get_full (const HwTimelineScene *scene, const HwPixelBins *bins, guint first,
                          guint end)
{
  double full = 0;

  if (scene->timeline->metric.unit == HW_UNIT_NANOSECONDS &&
      scene->timeline->metric.decimals == 0 &&
      hw_metric_get_role (scene->timeline->profile, &scene->timeline->metric) != HW_ROLE_AWAIT_TIME)
    return (double) (bins->to - bins->from) / bins->count;

  for (guint i = first; i < end; i++) {
    const HwLane *lane = &g_array_index (scene->lanes, HwLane, i);

    if (lane->kind >= HW_LANE_GROUP)
      full = fmax (full, read_weights (scene, bins, lane, NULL, NULL));
  }
  return full;
}

static void
paint_life (cairo_t *cr, const HwTimelineScene *scene, const HwLane *lane, HwGraphRoom room)
{
  gint64 start = G_MAXINT64, end = G_MININT64;
  double born;

  FOR_EACH_THREAD (row, lane, scene->timeline)
  {
    const HwThread *thread = &scene->timeline->profile->threads[row];

    start = MIN (start, thread->start);
    end = MAX (end, thread->end < 0 ? scene->timeline->end : thread->end);
  }
  born = fmax (hw_scene_get_x (scene, (double) start), scene->geometry.gutter);
  hw_fill_rectangle (cr, &scene->palette.foreground, hw_scene_get_faint (scene, 0.045), born,
                     room.top, fmax (hw_scene_get_x (scene, (double) end) - born, 0), room.height);
}

/* The reasons stand on the running time, which is in the bins. Each is painted from the floor, the
 * topmost first. */
static void
paint_waits (cairo_t *cr, const HwTimelineScene *scene, const HwPixelBins *bins, const HwLane *lane,
             HwGraphRoom room)
{
  static const HwWaitReason order[] = { HW_WAIT_PROCESSOR, HW_WAIT_LOCK,  HW_WAIT_IO,
                                        HW_WAIT_CHILD,     HW_WAIT_OTHER, HW_WAIT_SLEEP,
                                        HW_WAIT_CONDITION };
  gsize count = bins->count;
  g_autofree double *heights = g_new (double, G_N_ELEMENTS (order) * count);

  for (gsize i = 0; i < G_N_ELEMENTS (order); i++) {
    memcpy (heights + i * count, i > 0 ? heights + (i - 1) * count : bins->values,
            count * sizeof *heights);
    FOR_EACH_THREAD (thread, lane, scene->timeline)
    hw_timeline_add_wait_bins (scene->timeline, thread, order[i], bins->from, bins->to, count,
                               heights + i * count);
  }
  for (gsize i = G_N_ELEMENTS (order); i-- > 0;) {
    hw_set_source_colour (cr, hw_colour_for_wait (order[i], scene->palette.dark), 1);
    hw_scene_paint_graph (scene, cr, room, heights + i * count, 0, count);
  }
  hw_set_source_colour (cr, hw_colour_for_wait (HW_WAIT_NONE, scene->palette.dark), 1);
  hw_scene_paint_graph (scene, cr, room, bins->values, 0, count);
}

/* Paints the bins' values, each in the colour that its code has in the flame graph. */
static void
paint_code (cairo_t *cr, const HwTimelineScene *scene, const HwPixelBins *bins,
            const HwCodeBin *code, HwGraphRoom room)
{
  for (guint first = 0, end; first < bins->count; first = end) {
    HwItem item = { HW_ITEM_FUNCTION, code[first].function };

    end = first + 1;
    if (code[first].weight == 0)
      continue;
    while (end < bins->count && (code[end].weight == 0 || code[end].function == item.row))
      end++;
    hw_set_source_colour (
        cr, hw_colour_for_item (scene->timeline->profile, item, scene->scheme, scene->palette.dark),
        1);
    hw_scene_paint_graph (scene, cr, room, bins->values, first, end);
  }
}

/* What shows from behind the running time is the waiting. */
static void
paint_weights (cairo_t *cr, const HwTimelineScene *scene, const HwPixelBins *bins,
               const HwLane *lane, const HwCodeBin *code, HwGraphRoom room)
{
  const HwTimeline *timeline = scene->timeline;

  if (timeline->has_waits) {
    hw_set_source_rgba (cr, &scene->palette.foreground, hw_scene_get_faint (scene, 0.14));
    hw_scene_paint_graph (scene, cr, room, bins->values, 0, bins->count);
    memset (bins->values, 0, bins->count * sizeof (double));
    FOR_EACH_THREAD (thread, lane, timeline)
    hw_timeline_add_running_bins (timeline, thread, bins->from, bins->to, bins->count,
                                  bins->values);
  }
  if (code == NULL)
    paint_waits (cr, scene, bins, lane, room);
  else
    paint_code (cr, scene, bins, code, room);
}

void
hw_thread_lane_paint (cairo_t *cr, const HwTimelineScene *scene, const HwPixelBins *bins,
                      const HwLane *lane, double full, double alpha)
{
  g_autofree double *matched = g_new0 (double, bins->count);
  /* Among the colours of the reasons, those of code would be misread. */
  gboolean has_reasons =
      scene->timeline->has_waits && hw_profile_has_reasons (scene->timeline->profile);
  g_autofree HwCodeBin *code = has_reasons ? NULL : g_new0 (HwCodeBin, bins->count);
  double highest = read_weights (scene, bins, lane, matched, code);
  HwGraphRoom room =
      hw_scene_get_room (scene, lane, lane->kind == HW_LANE_GROUP ? fmax (full, highest) : full);
  double strength = scene->timeline->has_search ? alpha * 0.4 : alpha;

  paint_life (cr, scene, lane, room);
  paint_weights (cr, scene, bins, lane, code, room);
  if (strength < 1)
    hw_fill_rectangle (cr, &scene->palette.background, 1 - strength, scene->geometry.gutter,
                       room.top, bins->count, room.height);
  hw_set_source_colour (cr, hw_colour_for_match (scene->palette.dark), alpha);
  hw_scene_paint_graph (scene, cr, room, matched, 0, bins->count);
}
