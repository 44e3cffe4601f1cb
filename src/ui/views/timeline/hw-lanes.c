#include "ui/views/timeline/hw-lanes.h"

#include "engine/base/hw-compare.h"
#include "engine/model/hw-marks.h"
#include "engine/query/hw-heap.h"
#include "engine/query/hw-levels.h"

typedef struct {
  const HwTimeline *timeline;
  const char *order;
  double *process_totals;
} Sorting;

static int
compare_threads (gconstpointer left, gconstpointer right, gpointer data)
{
  const Sorting *sorting = data;
  const HwProfile *profile = sorting->timeline->profile;
  guint32 a = *(const guint32 *) left;
  guint32 b = *(const guint32 *) right;
  HwItemKind kind = HW_ITEM_THREAD;
  int order = 0;

  if (profile->threads[a].process != profile->threads[b].process) {
    kind = HW_ITEM_PROCESS;
    a = profile->threads[a].process;
    b = profile->threads[b].process;
  }

  if (g_str_equal (sorting->order, "name"))
    order = g_ascii_strcasecmp (hw_item_get_name (profile, (HwItem){ kind, a }),
                                hw_item_get_name (profile, (HwItem){ kind, b }));
  else if (g_str_equal (sorting->order, "start") && kind == HW_ITEM_THREAD)
    order = HW_COMPARE (profile->threads[a].start, profile->threads[b].start);
  else if (g_str_equal (sorting->order, "activity") && kind == HW_ITEM_THREAD)
    order = HW_COMPARE (sorting->timeline->thread_totals[b], sorting->timeline->thread_totals[a]);
  else if (g_str_equal (sorting->order, "activity"))
    order = HW_COMPARE (sorting->process_totals[b], sorting->process_totals[a]);
  return order != 0 ? order : HW_COMPARE (a, b);
}

static void
add_lane (GArray *lanes, HwLaneKind kind, guint32 row, gboolean nested)
{
  HwLane lane = { kind, row, nested };

  g_array_append_val (lanes, lane);
}

static void
add_counters (GArray *lanes, const HwTimeline *timeline)
{
  if (hw_timeline_has_counter (timeline, HW_COUNTER_TARGET_CPU) ||
      hw_timeline_has_counter (timeline, HW_COUNTER_SYSTEM_CPU))
    add_lane (lanes, HW_LANE_CPU, HW_COUNTER_TARGET_CPU, FALSE);
  for (const HwLevel *level = hw_levels; level->name != NULL; level++) {
    if (hw_timeline_has_counter (timeline, level->counter))
      add_lane (lanes, HW_LANE_LEVEL, level->counter, FALSE);
  }
}

/* The threads' own lanes already show when they start and end. */
static void
add_events (GArray *lanes, const HwTimeline *timeline)
{
  for (guint i = 0; i < timeline->events->len; i++) {
    const char *category = g_array_index (timeline->events, HwEventLane, i).category;

    if (g_str_equal (category, HW_CATEGORY_FRAMES))
      g_array_prepend_vals (lanes, &(HwLane){ HW_LANE_FRAMES, i }, 1);
    else if (!g_str_equal (category, "threads"))
      add_lane (lanes, HW_LANE_EVENTS, i, FALSE);
  }
}

static void
add_mark_counters (GArray *lanes, const HwTimeline *timeline)
{
  for (guint i = 0; i < timeline->mark_counters->len; i++) {
    const HwCounterSeries *series = &g_array_index (timeline->mark_counters, HwCounterSeries, i);

    if (series->least < 0 || series->greatest > 0)
      add_lane (lanes, HW_LANE_MARK_COUNTER, i, FALSE);
  }
}

GArray *
hw_lanes_new (const HwTimeline *timeline, const char *order, const guint32 *hidden, gsize n_hidden)
{
  const HwProfile *profile = timeline->profile;
  g_autofree guint8 *is_hidden = g_new0 (guint8, profile->n_threads + 1);
  g_autofree double *totals = g_new0 (double, profile->n_processes + 1);
  g_autofree guint32 *counts = g_new0 (guint32, profile->n_processes + 1);
  g_autoptr (GArray) threads = g_array_new (FALSE, FALSE, sizeof (guint32));
  GArray *lanes = g_array_new (FALSE, FALSE, sizeof (HwLane));
  guint32 last_process = HW_NONE;

  for (gsize i = 0; i < n_hidden; i++)
    is_hidden[MIN (hidden[i], profile->n_threads)] = TRUE;
  for (guint32 i = 0; i < profile->n_threads; i++) {
    totals[profile->threads[i].process] += (double) timeline->thread_totals[i];
    counts[profile->threads[i].process]++;
    if (!is_hidden[i] && !hw_profile_has_only_heaps (profile))
      g_array_append_val (threads, i);
  }
  g_array_sort_with_data (threads, compare_threads, &(Sorting){ timeline, order, totals });

  add_counters (lanes, timeline);
  add_events (lanes, timeline);
  for (guint i = 0; i < threads->len; i++) {
    guint32 thread = g_array_index (threads, guint32, i);
    guint32 process = profile->threads[thread].process;
    gboolean nested = counts[process] > 1 && counts[process] < profile->n_threads;

    if (nested && process != last_process)
      add_lane (lanes, HW_LANE_PROCESS, process, FALSE);
    add_lane (lanes, HW_LANE_THREAD, thread, nested);
    last_process = process;
  }
  add_mark_counters (lanes, timeline);
  return lanes;
}

gboolean
hw_lane_has_thread (const HwLane *lane, const HwProfile *profile, guint32 thread)
{
  if (lane->kind == HW_LANE_PROCESS)
    return profile->threads[thread].process == lane->row;
  return lane->kind == HW_LANE_THREAD && thread == lane->row;
}

HwQuery *
hw_lane_pick (const HwLane *lane, const HwProfile *profile, const HwQuery *query, gboolean toggle)
{
  g_autofree guint8 *chosen = hw_query_dup_thread_mask (query, profile);
  gboolean has_choice = query->threads->len > 0 || query->processes->len > 0;
  gboolean has_lane = has_choice;
  gboolean has_others = FALSE;
  HwQuery *picked = hw_query_copy (query);

  for (guint32 i = 0; has_choice && i < profile->n_threads; i++) {
    if (hw_lane_has_thread (lane, profile, i))
      has_lane &= chosen[i] != 0;
    else
      has_others |= chosen[i] != 0;
  }

  g_array_set_size (picked->processes, 0);
  g_array_set_size (picked->threads, 0);
  if (toggle && has_others) {
    for (guint32 i = 0; i < profile->n_threads; i++) {
      if (hw_lane_has_thread (lane, profile, i) ? !has_lane : chosen[i])
        g_array_append_val (picked->threads, i);
    }
  } else if (has_others || !has_lane) {
    /* A process is chosen as such, so that threads it starts later are in. */
    g_array_append_val (lane->kind == HW_LANE_PROCESS ? picked->processes : picked->threads,
                        lane->row);
  }
  return picked;
}
