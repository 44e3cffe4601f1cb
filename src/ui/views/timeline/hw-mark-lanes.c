#include "config.h"

#include "ui/views/timeline/hw-mark-lanes.h"

#include "ui/views/events/hw-event-style.h"

#include <glib/gi18n.h>
#include <math.h>

#define MARGIN 2
#define SHORTEST_BAR 2
/* The frame that fills the lane's height. */
#define FULL_FRAME (3.0 * HW_SLOW_FRAME)

static const HwSpan *
get_frame (const HwEventLane *frames, const HwTimeline *timeline, guint place)
{
  return &timeline->profile->spans[g_array_index (frames->spans, guint32, place)];
}

static gint64
get_length (const HwSpan *span)
{
  return span->end - span->start;
}

const HwSpan *
hw_frames_lane_find (const HwLane *lane, const HwTimeline *timeline, gint64 from, gint64 to)
{
  const HwEventLane *frames = hw_lane_get_events (lane, timeline);
  guint32 row = hw_event_lane_find (frames, timeline->profile, from, to);
  const HwSpan *longest = row != HW_NONE ? &timeline->profile->spans[row] : NULL;

  for (guint i = hw_event_lane_count (frames, timeline->profile, HW_TIME_MIN, from);
       longest != NULL && i < frames->spans->len && get_frame (frames, timeline, i)->start < to;
       i++) {
    if (get_length (get_frame (frames, timeline, i)) > get_length (longest))
      longest = get_frame (frames, timeline, i);
  }
  return longest;
}

void
hw_frames_lane_paint (cairo_t *cr, const HwTimelineScene *scene, const HwLane *lane, double top)
{
  const HwTimelineGeometry *geometry = &scene->geometry;
  int count = geometry->width - geometry->gutter;
  double room = geometry->lane - 2 * MARGIN;

  for (int i = 0, next; i < count; i = next) {
    const HwSpan *frame = hw_frames_lane_find (
        lane, scene->timeline, (gint64) hw_viewport_from_x (scene->viewport, count, i),
        (gint64) hw_viewport_from_x (scene->viewport, count, i + 1));
    double height, end;

    next = i + 1;
    if (frame == NULL)
      continue;
    end = hw_viewport_to_x (scene->viewport, count, (double) frame->end);
    next = (int) CLAMP (end, next, count);
    height = CLAMP (round (room * (double) get_length (frame) / FULL_FRAME), SHORTEST_BAR, room);
    hw_set_source_colour (cr, hw_frame_get_colour (frame), 1);
    cairo_rectangle (cr, geometry->gutter + i, top + MARGIN + room - height, next - i, height);
    cairo_fill (cr);
  }
}

const HwSpan *
hw_frames_lane_find_slow (const HwLane *lane, const HwTimeline *timeline, gint64 time)
{
  const HwEventLane *frames = hw_lane_get_events (lane, timeline);
  const HwSpan *first = NULL;

  for (guint i = 0; i < frames->spans->len; i++) {
    const HwSpan *frame = get_frame (frames, timeline, i);

    if (hw_span_is_slow (frame) && frame->start > time)
      return frame;
    if (hw_span_is_slow (frame) && first == NULL)
      first = frame;
  }
  return first;
}

char *
hw_frames_lane_dup_value (const HwLane *lane, const HwTimeline *timeline, const HwQuery *query)
{
  const HwEventLane *frames = hw_lane_get_events (lane, timeline);
  g_autofree char *count = NULL;
  guint n_slow = 0;

  for (guint i = 0; i < frames->spans->len; i++)
    n_slow += hw_span_is_slow (get_frame (frames, timeline, i)) &&
              hw_query_covers (query, get_frame (frames, timeline, i)->start);
  count = hw_text_count (n_slow, HW_TEXT_LOCAL);
  /* Translators: a number of frames that a program drew. */
  return g_strdup_printf (ngettext ("%s slow", "%s slow", n_slow), count);
}

void
hw_frames_lane_describe (GString *markup, const HwLane *lane, const HwTimeline *timeline,
                         gint64 from, gint64 to)
{
  const HwSpan *frame = hw_frames_lane_find (lane, timeline, from, to);
  g_autofree char *when = frame != NULL ? hw_event_dup_when (timeline->profile, frame) : NULL;

  if (frame == NULL)
    hw_append_markup (markup, "\n%s", _ ("No frame"));
  else
    hw_append_markup (markup, "\n<b>%s</b>\n%s", when, _ ("Click to select this frame"));
}

char *
hw_counter_lane_dup_title (const HwLane *lane, const HwTimeline *timeline)
{
  const HwProfile *profile = timeline->profile;

  return hw_text_printable (profile->strings[profile->mark_counters[lane->row].name]);
}

void
hw_counter_lane_describe (GString *markup, const HwLane *lane, const HwTimeline *timeline,
                          gint64 from, gint64 to)
{
  const HwProfile *profile = timeline->profile;
  const HwMarkCounter *counter = &profile->mark_counters[lane->row];
  g_autofree char *description = hw_text_printable (profile->strings[counter->description]);
  g_autofree char *group = hw_text_printable (profile->strings[counter->group]);
  g_autofree char *process = hw_dup_label (profile, (HwItem){ HW_ITEM_PROCESS, counter->process });
  g_autofree char *text = NULL;
  double value;

  hw_counter_series_get_bins (hw_counter_lane_get_series (lane, timeline), from, to, 1, &value);
  text = isnan (value) ? g_strdup (_ ("No reading")) : hw_counter_dup_value (value, HW_TEXT_LOCAL);
  hw_append_markup (markup, "\n<b>%s</b>", text);
  if (*description != '\0')
    hw_append_markup (markup, "\n%s", description);
  hw_append_markup (markup, "\n%s · %s", group, process);
}
