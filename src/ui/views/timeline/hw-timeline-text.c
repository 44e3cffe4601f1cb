#include "config.h"

#include "ui/views/timeline/hw-timeline-text.h"

#include "engine/query/hw-event-facts.h"
#include "engine/query/hw-levels.h"
#include "engine/query/hw-wait-reasons.h"
#include "ui/views/common/hw-style.h"
#include "ui/views/events/hw-event-style.h"
#include "ui/views/timeline/hw-mark-lanes.h"

#include <glib/gi18n.h>
#include <math.h>

#define MAX_FRAMES 12
#define NAME_CHARS 48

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
  return hw_dup_label (
      timeline->profile,
      (HwItem){ lane->kind == HW_LANE_THREAD ? HW_ITEM_THREAD : HW_ITEM_PROCESS, lane->row });
}

static char *
dup_reading (HwCounter counter, double value)
{
  if (counter == HW_COUNTER_TARGET_CPU || counter == HW_COUNTER_SYSTEM_CPU)
    return hw_text_percent (value / 1000, HW_TEXT_LOCAL);
  return hw_level_dup_value (hw_levels_find (counter), (gint64) value, HW_TEXT_LOCAL);
}

char *
hw_lane_dup_value (const HwLane *lane, const HwTimeline *timeline)
{
  gboolean is_measured = FALSE;
  gint64 total = 0;

  /* A recording of the whole system has no program of its own. */
  if (lane->kind == HW_LANE_CPU && !hw_timeline_has_counter (timeline, lane->row))
    return dup_reading (lane->row,
                        (double) hw_timeline_get_counter_peak (timeline, HW_COUNTER_SYSTEM_CPU));
  if (lane->kind == HW_LANE_CPU || lane->kind == HW_LANE_LEVEL)
    return dup_reading (lane->row, (double) hw_timeline_get_counter_peak (timeline, lane->row));
  if (lane->kind == HW_LANE_EVENTS)
    return hw_text_count (hw_lane_get_events (lane, timeline)->n_counted, HW_TEXT_LOCAL);
  if (lane->kind == HW_LANE_FRAMES)
    return hw_frames_lane_dup_value (lane, timeline);
  if (lane->kind == HW_LANE_MARK_COUNTER)
    return hw_counter_dup_value (hw_counter_lane_get_series (lane, timeline)->greatest,
                                 HW_TEXT_LOCAL);

  for (guint32 i = 0; i < timeline->profile->n_threads; i++) {
    if (hw_lane_has_thread (lane, timeline->profile, i)) {
      total += timeline->thread_totals[i];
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
  } else if (lane->kind == HW_LANE_THREAD) {
    stack = hw_timeline_dup_stack (timeline, lane->row, time, tolerance);
    if (timeline->has_waits)
      append_running (markup, timeline, lane->row, time - tolerance, to);
    if (stack != NULL)
      append_stack (markup, timeline->profile, stack);
    else
      hw_append_markup (markup, "\n%s", _ ("No sample"));
  }
  return g_string_free (markup, FALSE);
}
