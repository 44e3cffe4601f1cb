#include "config.h"

#include "ui/views/timeline/hw-timeline-text.h"

#include "engine/query/hw-event-facts.h"
#include "engine/query/hw-levels.h"
#include "engine/query/hw-process-names.h"
#include "engine/query/hw-wait-reasons.h"
#include "ui/views/common/hw-style.h"
#include "ui/views/events/hw-event-style.h"
#include "ui/views/timeline/hw-mark-lanes.h"

#include <glib/gi18n.h>
#include <math.h>

#define MAX_FRAMES 12
#define NAME_CHARS 48

static char *
dup_group_title (const HwLane *lane, const HwTimeline *timeline)
{
  const HwProfile *profile = timeline->profile;
  g_autofree char *name =
      timeline->groups.is_alone[lane->row]
          ? hw_process_dup_label (profile, profile->threads[lane->row].process)
          : g_strdup (hw_item_get_name (profile, (HwItem){ HW_ITEM_THREAD, lane->row }));
  g_autofree char *printable = hw_text_printable (name);
  g_autofree char *count = NULL;
  guint n_threads = 0;

  for (guint32 i = lane->row; i != HW_NONE; i = hw_lane_get_next_thread (lane, timeline, i))
    n_threads++;
  count = hw_text_count (n_threads, HW_TEXT_LOCAL);
  /* Translators: so many threads or processes of one name. */
  return g_strdup_printf (C_ ("group of lanes", "%s × %s"), count, printable);
}

char *
hw_lane_dup_title (const HwLane *lane, const HwTimeline *timeline)
{
  if (lane->kind == HW_LANE_CPU)
    return g_strdup (_ ("CPU Usage"));
  if (lane->kind == HW_LANE_LEVEL)
    return g_strdup (_ (hw_levels_find (lane->row)->title));
  if (lane->kind == HW_LANE_MARK_COUNTER)
    return hw_counter_lane_dup_title (lane, timeline);
  if (lane->kind == HW_LANE_EVENTS || lane->kind == HW_LANE_FRAMES)
    return hw_event_dup_title (hw_lane_get_events (lane, timeline)->category);
  if (lane->kind == HW_LANE_GROUP)
    return dup_group_title (lane, timeline);
  return (lane->kind == HW_LANE_THREAD ? hw_dup_thread_title
                                       : hw_dup_process_title) (timeline->profile, lane->row);
}

static char *
dup_reading (HwCounter counter, double value)
{
  if (counter == HW_COUNTER_TARGET_CPU || counter == HW_COUNTER_SYSTEM_CPU)
    return hw_text_percent (value / 1000, HW_TEXT_LOCAL);
  return hw_level_dup_value (hw_levels_find (counter), (gint64) fmin (value, 9e18), HW_TEXT_LOCAL);
}

char *
hw_lane_dup_reading (const HwLane *lane, double value)
{
  return lane->kind == HW_LANE_MARK_COUNTER ? hw_counter_dup_value (value, HW_TEXT_LOCAL)
                                            : dup_reading (lane->row, value);
}

static double
find_peak (const HwLane *lane, const HwTimeline *timeline, const HwQuery *query)
{
  HwCounter counter = lane->row;
  double peak;

  if (lane->kind == HW_LANE_MARK_COUNTER) {
    if (!hw_query_has_range (query))
      return hw_counter_lane_get_series (lane, timeline)->greatest;
    hw_counter_series_get_bins (hw_counter_lane_get_series (lane, timeline),
                                MAX (query->from, timeline->start), MIN (query->to, timeline->end),
                                1, &peak);
    return isnan (peak) ? 0 : peak;
  }
  /* A recording of the whole system has no program of its own. */
  if (lane->kind == HW_LANE_CPU && !hw_timeline_has_counter (timeline, counter))
    counter = HW_COUNTER_SYSTEM_CPU;
  return (double) (hw_query_has_range (query)
                       ? hw_timeline_find_counter_peak (timeline, counter, query->from, query->to)
                       : hw_timeline_get_counter_peak (timeline, counter));
}

static guint
count_events (const HwEventLane *events, const HwProfile *profile, const HwQuery *query)
{
  guint first = hw_event_lane_count (events, profile, HW_TIME_MIN, query->from);
  guint end = first + hw_event_lane_count (events, profile, query->from, query->to);
  guint count = end - first;

  if (!hw_query_has_range (query))
    return events->n_counted;
  for (guint i = first; events->n_counted < events->spans->len && i < end; i++)
    count -=
        !hw_span_is_counted (&profile->spans[g_array_index (events->spans, guint32, i)], profile);
  return count;
}

char *
hw_lane_dup_value (const HwLane *lane, const HwTimeline *timeline, const HwQuery *query)
{
  gboolean is_measured = FALSE;
  gint64 total = 0;

  if (hw_lane_is_counter (lane)) {
    g_autofree char *peak = hw_lane_dup_reading (lane, find_peak (lane, timeline, query));

    /* Translators: a counter's highest value. There is little room. */
    return g_strdup_printf (_ ("peak %s"), peak);
  }
  if (lane->kind == HW_LANE_EVENTS)
    return hw_text_count (
        count_events (hw_lane_get_events (lane, timeline), timeline->profile, query),
        HW_TEXT_LOCAL);
  if (lane->kind == HW_LANE_FRAMES)
    return hw_frames_lane_dup_value (lane, timeline, query);

  for (guint32 i = 0; i < timeline->profile->n_threads; i++) {
    if (hw_lane_has_thread (lane, timeline, i)) {
      total += hw_timeline_get_total (timeline, i, query->from, query->to);
      is_measured |= timeline->measured[i];
    }
  }
  return is_measured ? hw_text_weight (&timeline->metric, total, HW_TEXT_LOCAL) : g_strdup ("–");
}

static void
append_reading (GString *markup, const HwTimeline *timeline, HwCounter counter, const char *title,
                gint64 from, gint64 to)
{
  g_autofree char *text = NULL;
  double value;

  hw_timeline_get_counter_bins (timeline, counter, from, to, 1, &value);
  if (isnan (value))
    return;
  text = dup_reading (counter, value);
  g_string_append_c (markup, '\n');
  hw_append_markup (markup, C_ ("fact", "%s: %s"), title, text);
}

static void
append_share (GString *markup, HwWaitReason reason, double part, double whole)
{
  g_autofree char *share = hw_text_percent (fmin (part / whole, 1), HW_TEXT_LOCAL);

  if (part <= 0)
    return;
  g_string_append_c (markup, '\n');
  hw_append_markup (markup, C_ ("fact", "%s: %s"), hw_wait_reason_get_title (reason), share);
}

static void
append_running (GString *markup, const HwTimeline *timeline, guint32 thread, gint64 from, gint64 to)
{
  double wall = 0, running = 0;

  hw_timeline_add_bins (timeline, thread, from, to, 1, &wall, NULL);
  hw_timeline_add_running_bins (timeline, thread, from, to, 1, &running);
  if (wall <= 0)
    return;

  append_share (markup, HW_WAIT_NONE, running, wall);
  for (HwWaitReason reason = HW_WAIT_NONE + 1; reason < HW_N_WAIT_REASONS; reason++) {
    double waited = 0;

    hw_timeline_add_wait_bins (timeline, thread, reason, from, to, 1, &waited);
    append_share (markup, reason, waited, wall);
  }
  if (running <= 0 && !hw_profile_has_reasons (timeline->profile))
    hw_append_markup (markup, "\n%s", _ ("Waiting"));
}

static void
append_stack (GString *markup, const HwProfile *profile, const GArray *stack)
{
  guint shown = MIN (stack->len, MAX_FRAMES);

  for (guint i = 0; i < shown; i++) {
    g_autofree char *label = hw_dup_label (profile, g_array_index (stack, HwItem, i));
    g_autofree char *name = hw_text_fit (label, NAME_CHARS);

    hw_append_markup (markup, i == 0 ? "\n<b>%s</b>" : "\n%s", name);
  }
  if (stack->len > shown) {
    g_string_append_c (markup, '\n');
    hw_append_markup (markup,
                      ngettext ("and %u more caller", "and %u more callers", stack->len - shown),
                      stack->len - shown);
  }
}

static void
append_facts (GString *markup, const HwProfile *profile, const HwSpan *span)
{
  g_autofree char *detail = hw_text_printable (profile->strings[span->detail]);
  g_autofree char *sizes = hw_event_dup_sizes (span, HW_TEXT_LOCAL);
  g_autoptr (GArray) functions = hw_event_list_functions (profile, span->stack);
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (HwItem));

  if (*detail != '\0')
    hw_append_markup (markup, "\n%s", detail);
  if (*sizes != '\0')
    hw_append_markup (markup, "\n%s", sizes);
  for (guint i = 0; i < functions->len; i++)
    g_array_append_vals (stack,
                         &(HwItem){ HW_ITEM_FUNCTION, g_array_index (functions, guint32, i) }, 1);
  append_stack (markup, profile, stack);
}

static void
append_event (GString *markup, const HwProfile *profile, const HwEventLane *events, gint64 from,
              gint64 to)
{
  guint32 row = hw_event_lane_find (events, profile, from, to);
  guint32 n_others = hw_event_lane_count (events, profile, from, to);
  g_autofree char *name = NULL;
  g_autofree char *when = NULL;

  if (row == HW_NONE) {
    hw_append_markup (markup, "\n%s", _ ("No event"));
    return;
  }
  name = hw_text_printable (profile->strings[profile->spans[row].name]);
  when = hw_event_dup_when (profile, &profile->spans[row]);
  hw_append_markup (markup, "\n<b>%s</b>\n%s", name, when);
  append_facts (markup, profile, &profile->spans[row]);

  n_others -= profile->spans[row].start >= from;
  if (n_others > 0) {
    g_string_append_c (markup, '\n');
    hw_append_markup (markup, ngettext ("and %u more event", "and %u more events", n_others),
                      n_others);
  }
}

/* Of the lane's threads, the one that ran most from @from to @to, or else the one that waited. */
static guint32
find_busiest (const HwLane *lane, const HwTimeline *timeline, gint64 from, gint64 to)
{
  guint32 busiest = lane->row;
  double most = 0;

  for (guint32 i = lane->row; i != HW_NONE; i = hw_lane_get_next_thread (lane, timeline, i)) {
    double weight = 0, running = 0;

    hw_timeline_add_bins (timeline, i, from, to, 1, &weight, NULL);
    hw_timeline_add_running_bins (timeline, i, from, to, 1, &running);
    if (fabs (weight) + running > most) {
      most = fabs (weight) + running;
      busiest = i;
    }
  }
  return busiest;
}

char *
hw_lane_dup_moment (const HwLane *lane, const HwTimeline *timeline, gint64 time, gint64 tolerance)
{
  g_autofree char *title = hw_lane_dup_title (lane, timeline);
  g_autofree char *when = hw_text_duration (time, HW_TEXT_LOCAL);
  g_autoptr (GArray) stack = NULL;
  gint64 to = time + MAX (tolerance, 1);
  GString *markup = g_string_new (NULL);

  hw_append_markup (markup, "<span alpha='70%%'>%s · %s</span>", title, when);
  if (lane->kind == HW_LANE_CPU) {
    append_reading (markup, timeline, HW_COUNTER_TARGET_CPU, _ ("Program"), time, to);
    append_reading (markup, timeline, HW_COUNTER_SYSTEM_CPU, _ ("Whole system"), time, to);
  } else if (lane->kind == HW_LANE_LEVEL) {
    append_reading (markup, timeline, lane->row,
                    lane->row == HW_COUNTER_POOL_QUEUE ? _ ("Waiting") : _ ("In use"), time, to);
  } else if (lane->kind == HW_LANE_EVENTS) {
    append_event (markup, timeline->profile, hw_lane_get_events (lane, timeline), time - tolerance,
                  to);
  } else if (lane->kind == HW_LANE_FRAMES) {
    hw_frames_lane_describe (markup, lane, timeline, time - tolerance, to);
  } else if (lane->kind == HW_LANE_MARK_COUNTER) {
    hw_counter_lane_describe (markup, lane, timeline, time, to);
  } else if (lane->kind >= HW_LANE_GROUP) {
    guint32 thread = find_busiest (lane, timeline, time - tolerance, to);
    g_autofree char *member = hw_dup_thread_title (timeline->profile, thread);

    stack = hw_timeline_dup_stack (timeline, thread, time, tolerance);
    if (lane->kind == HW_LANE_GROUP && stack != NULL)
      hw_append_markup (markup, "\n<span alpha='70%%'>%s</span>", member);
    if (timeline->has_waits)
      append_running (markup, timeline, thread, time - tolerance, to);
    if (stack != NULL)
      append_stack (markup, timeline->profile, stack);
    else
      hw_append_markup (markup, "\n%s", _ ("No sample"));
  }
  return g_string_free (markup, FALSE);
}
