#include "ui/views/timeline/hw-lanes.h"

#include "engine/base/hw-compare.h"
#include "engine/model/hw-marks.h"
#include "engine/query/hw-heap.h"
#include "engine/query/hw-levels.h"

#define LARGE_HEIGHT 4

/* A process, a group or a thread, as its siblings are sorted. */
typedef struct {
  HwLane lane;
  const char *name;
  gint64 start;
  double total;
} Entry;

/* The entries that a thread is shown under, from the outermost; its own is the last. */
typedef struct {
  const Entry *entries[3];
  guint length;
} Path;

static int
compare_entries (const Entry *a, const Entry *b, const char *by)
{
  int order = g_str_equal (by, "name")    ? g_ascii_strcasecmp (a->name, b->name)
              : g_str_equal (by, "start") ? HW_COMPARE (a->start, b->start)
                                          : HW_COMPARE (b->total, a->total);

  return order != 0 ? order : HW_COMPARE (hw_lane_get_id (&a->lane), hw_lane_get_id (&b->lane));
}

static int
compare_paths (gconstpointer left, gconstpointer right, gpointer by)
{
  const Path *a = left, *b = right;

  for (guint i = 0; i < MIN (a->length, b->length); i++) {
    if (a->entries[i] != b->entries[i])
      return compare_entries (a->entries[i], b->entries[i], by);
  }
  return 0;
}

static void
add_lane (GArray *lanes, HwLaneKind kind, guint32 row, guint depth)
{
  HwLane lane = { kind, row, depth };

  g_array_append_val (lanes, lane);
}

static void
add_counters (GArray *lanes, const HwTimeline *timeline)
{
  if (hw_timeline_has_counter (timeline, HW_COUNTER_TARGET_CPU) ||
      hw_timeline_has_counter (timeline, HW_COUNTER_SYSTEM_CPU))
    add_lane (lanes, HW_LANE_CPU, HW_COUNTER_TARGET_CPU, 0);
  for (const HwLevel *level = hw_levels; level->name != NULL; level++) {
    if (hw_timeline_has_counter (timeline, level->counter))
      add_lane (lanes, HW_LANE_LEVEL, level->counter, 0);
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
      add_lane (lanes, HW_LANE_EVENTS, i, 0);
  }
}

static void
add_mark_counters (GArray *lanes, const HwTimeline *timeline)
{
  for (guint i = 0; i < timeline->mark_counters->len; i++) {
    const HwCounterSeries *series = &g_array_index (timeline->mark_counters, HwCounterSeries, i);

    if (series->least < 0 || series->greatest > 0)
      add_lane (lanes, HW_LANE_MARK_COUNTER, i, 0);
  }
}

static void
extend_path (Path *path, Entry *entry, HwLane lane, const HwTimeline *timeline, guint32 thread)
{
  const HwProfile *profile = timeline->profile;
  HwItemKind kind = lane.kind == HW_LANE_PROCESS ? HW_ITEM_PROCESS : HW_ITEM_THREAD;

  if (entry->name == NULL)
    *entry = (Entry){ lane, hw_item_get_name (profile, (HwItem){ kind, lane.row }), G_MAXINT64 };
  entry->start = MIN (entry->start, profile->threads[thread].start);
  entry->total += (double) timeline->thread_totals[thread];
  path->entries[path->length++] = entry;
}

/* @entries has room for each thread, each thread as a group's first, and each process. */
static Path
find_path (const HwTimeline *timeline, Entry *entries, guint32 thread, gboolean has_processes)
{
  guint32 process = timeline->profile->threads[thread].process;
  gsize n_threads = timeline->profile->n_threads;
  guint32 first = timeline->groups.first[thread];
  Path path = { 0 };

  if (has_processes && !timeline->groups.is_alone[thread])
    extend_path (&path, &entries[2 * n_threads + process], (HwLane){ HW_LANE_PROCESS, process },
                 timeline, thread);
  if (first != HW_NONE)
    extend_path (&path, &entries[n_threads + first], (HwLane){ HW_LANE_GROUP, first }, timeline,
                 thread);
  extend_path (&path, &entries[thread], (HwLane){ HW_LANE_THREAD, thread }, timeline, thread);
  return path;
}

static gboolean
is_open (GHashTable *open, const HwLane *lane)
{
  return hw_lane_can_open (lane) &&
         g_hash_table_contains (open, GUINT_TO_POINTER (hw_lane_get_id (lane)));
}

static void
add_threads (GArray *lanes, const HwTimeline *timeline, const HwLaneChoices *choices,
             GHashTable *open)
{
  const HwProfile *profile = timeline->profile;
  g_autofree guint8 *is_hidden = g_new0 (guint8, profile->n_threads + 1);
  g_autofree Entry *entries =
      g_new0 (Entry, 2 * (gsize) profile->n_threads + profile->n_processes + 1);
  g_autoptr (GArray) paths = g_array_new (FALSE, FALSE, sizeof (Path));
  gboolean has_processes = FALSE;
  const Path *last = &(Path){ 0 };

  for (gsize i = 0; i < choices->n_hidden; i++)
    is_hidden[MIN (choices->hidden[i], profile->n_threads)] = TRUE;
  for (guint32 i = 0; i < profile->n_threads; i++)
    has_processes |= profile->threads[i].process != profile->threads[0].process;
  for (guint32 i = 0; i < profile->n_threads; i++) {
    Path path = find_path (timeline, entries, i, has_processes);

    if (!is_hidden[i])
      g_array_append_val (paths, path);
  }
  g_array_sort_with_data (paths, compare_paths, (gpointer) choices->order);

  for (guint i = 0; i < paths->len; i++) {
    const Path *path = &g_array_index (paths, Path, i);

    for (guint depth = 0; depth < path->length; depth++) {
      const HwLane *lane = &path->entries[depth]->lane;

      g_assert (lane != NULL);
      if (path->entries[depth] != last->entries[depth])
        add_lane (lanes, lane->kind, lane->row, depth);
      if (lane->kind == HW_LANE_GROUP && !is_open (open, lane))
        break;
    }
    last = path;
  }
}

GArray *
hw_lanes_new (const HwTimeline *timeline, const HwLaneChoices *choices)
{
  g_autoptr (GHashTable) open = g_hash_table_new (NULL, NULL);
  GArray *lanes = g_array_new (FALSE, FALSE, sizeof (HwLane));
  guint top = 0;

  for (gsize i = 0; i < choices->n_open; i++)
    g_hash_table_add (open, GUINT_TO_POINTER (choices->open[i]));
  add_counters (lanes, timeline);
  add_events (lanes, timeline);
  if (!hw_profile_has_only_heaps (timeline->profile))
    add_threads (lanes, timeline, choices, open);
  add_mark_counters (lanes, timeline);

  for (guint i = 0; i < lanes->len; i++) {
    HwLane *lane = &g_array_index (lanes, HwLane, i);

    lane->is_open = is_open (open, lane);
    lane->top = top;
    lane->height = lane->is_open && hw_lane_is_counter (lane) ? LARGE_HEIGHT : 1;
    top += lane->height;
  }
  return lanes;
}

void
hw_lanes_extend (GArray *lanes, const GArray *later)
{
  g_autoptr (GHashTable) known = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < lanes->len; i++)
    g_hash_table_add (known, GUINT_TO_POINTER (hw_lane_get_id (&g_array_index (lanes, HwLane, i))));
  for (guint i = 0; i < later->len; i++) {
    HwLane lane = g_array_index (later, HwLane, i);

    lane.top = hw_lanes_get_height (lanes);
    lane.depth = 0;
    if (lane.kind != HW_LANE_PROCESS &&
        !g_hash_table_contains (known, GUINT_TO_POINTER (hw_lane_get_id (&lane))))
      g_array_append_val (lanes, lane);
  }
}

guint
hw_lanes_get_height (const GArray *lanes)
{
  const HwLane *last = lanes->len > 0 ? &g_array_index (lanes, HwLane, lanes->len - 1) : NULL;

  return last != NULL ? last->top + last->height : 0;
}

guint
hw_lanes_find (const GArray *lanes, double place)
{
  guint index = (guint) CLAMP (place, 0, lanes->len);

  if (place >= hw_lanes_get_height (lanes))
    return lanes->len;
  /* Only a few lanes are large. */
  for (index = MIN (index, lanes->len - 1);
       index > 0 && g_array_index (lanes, HwLane, index).top > place;)
    index--;
  return index;
}

gboolean
hw_lane_has_thread (const HwLane *lane, const HwTimeline *timeline, guint32 thread)
{
  if (lane->kind == HW_LANE_PROCESS)
    return timeline->profile->threads[thread].process == lane->row;
  if (lane->kind == HW_LANE_GROUP)
    return timeline->groups.first[thread] == lane->row;
  return lane->kind == HW_LANE_THREAD && thread == lane->row;
}

HwQuery *
hw_lane_pick (const HwLane *lane, const HwTimeline *timeline, const HwQuery *query, gboolean toggle)
{
  const HwProfile *profile = timeline->profile;
  g_autofree guint8 *chosen = hw_query_dup_thread_mask (query, profile);
  gboolean has_choice = query->threads->len > 0 || query->processes->len > 0;
  gboolean has_lane = has_choice;
  gboolean has_others = FALSE;
  HwQuery *picked = hw_query_copy (query);

  for (guint32 i = 0; has_choice && i < profile->n_threads; i++) {
    if (hw_lane_has_thread (lane, timeline, i))
      has_lane &= chosen[i] != 0;
    else
      has_others |= chosen[i] != 0;
  }

  g_array_set_size (picked->processes, 0);
  g_array_set_size (picked->threads, 0);
  if (toggle && has_others) {
    for (guint32 i = 0; i < profile->n_threads; i++) {
      if (hw_lane_has_thread (lane, timeline, i) ? !has_lane : chosen[i])
        g_array_append_val (picked->threads, i);
    }
  } else if ((has_others || !has_lane) && lane->kind == HW_LANE_PROCESS) {
    /* A process is chosen as such, so that threads it starts later are in. */
    g_array_append_val (picked->processes, lane->row);
  } else if (has_others || !has_lane) {
    for (guint32 i = lane->row; i != HW_NONE; i = hw_lane_get_next_thread (lane, timeline, i))
      g_array_append_val (picked->threads, i);
  }
  return picked;
}
