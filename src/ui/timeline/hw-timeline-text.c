#include "config.h"

#include "ui/timeline/hw-timeline-text.h"

#include "engine/query/hw-text.h"
#include "ui/views/common/hw-look.h"

#include <glib/gi18n.h>
#include <math.h>

#define MAX_FRAMES 12
#define NAME_CHARS 48

char *
hw_lane_dup_title (const HwLane *lane, const HwTimeline *timeline)
{
  if (lane->kind == HW_LANE_CPU)
    return g_strdup (_("CPU Usage"));
  if (lane->kind == HW_LANE_MEMORY)
    return g_strdup (lane->row == HW_COUNTER_HEAP ? _("Heap") : _("Memory"));
  return hw_dup_label (
      timeline->profile,
      (HwItem){ lane->kind == HW_LANE_THREAD ? HW_ITEM_THREAD : HW_ITEM_PROCESS, lane->row });
}

static char *
dup_reading (HwCounter counter, double value)
{
  if (counter == HW_COUNTER_TARGET_CPU || counter == HW_COUNTER_SYSTEM_CPU)
    return hw_text_percent (value / 1000, HW_TEXT_LOCAL);
  return hw_text_bytes ((gint64) value, HW_TEXT_LOCAL);
}

char *
hw_lane_dup_value (const HwLane *lane, const HwTimeline *timeline)
{
  gint64 total = 0;

  if (lane->kind == HW_LANE_CPU || lane->kind == HW_LANE_MEMORY)
    return dup_reading (lane->row, (double) hw_timeline_get_counter_peak (timeline, lane->row));

  for (guint32 i = 0; i < timeline->profile->n_threads; i++) {
    if (hw_lane_has_thread (lane, timeline->profile, i))
      total += timeline->thread_totals[i];
  }
  return hw_text_weight (&timeline->metric, total, HW_TEXT_LOCAL);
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
  hw_append_markup (markup, C_("fact", "%s: %s"), title, text);
}

static void
append_stack (GString *markup, const HwTimeline *timeline, const GArray *stack)
{
  guint shown = MIN (stack->len, MAX_FRAMES);

  for (guint i = 0; i < shown; i++) {
    g_autofree char *label = hw_dup_label (timeline->profile, g_array_index (stack, HwItem, i));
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
    append_reading (markup, timeline, HW_COUNTER_TARGET_CPU, _("Program"), time, to);
    append_reading (markup, timeline, HW_COUNTER_SYSTEM_CPU, _("Whole system"), time, to);
  } else if (lane->kind == HW_LANE_MEMORY) {
    append_reading (markup, timeline, lane->row, _("In use"), time, to);
  } else if (lane->kind == HW_LANE_THREAD) {
    stack = hw_timeline_dup_stack (timeline, lane->row, time, tolerance);
    if (stack != NULL)
      append_stack (markup, timeline, stack);
    else
      hw_append_markup (markup, "\n%s", _("No sample"));
  }
  return g_string_free (markup, FALSE);
}
