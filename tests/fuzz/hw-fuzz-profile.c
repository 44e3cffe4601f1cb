#include "fuzz/hw-fuzz-profile.h"

#include "engine/formats/hw-formats.h"
#include "engine/query/hw-callers.h"
#include "engine/query/hw-diff.h"
#include "engine/query/hw-event-list.h"
#include "engine/query/hw-flame-chart.h"
#include "engine/query/hw-heap-paths.h"
#include "engine/query/hw-heap-stacks.h"
#include "engine/query/hw-line-costs.h"
#include "engine/query/hw-lock-outline.h"
#include "engine/query/hw-memory-use.h"
#include "engine/query/hw-process-names.h"
#include "engine/query/hw-process-tree.h"
#include "engine/query/hw-summary.h"
#include "engine/query/hw-timeline.h"
#include "engine/query/hw-type-list.h"
#include "engine/query/hw-wait-totals.h"
#include "engine/store/hw-store.h"
#include "store/hw-test-random.h"

#define N_BINS 7

static guint32
take (guint32 *choice, guint32 n_ways)
{
  guint32 way = *choice % n_ways;

  *choice /= n_ways;
  return way;
}

/* The tree's total is the plain sum, which is taken in 128 bits. */
static void
check_total (HwProfile *profile, const HwQuery *query)
{
  g_autoptr (HwCallTree) tree = hw_call_tree_new (profile, query, NULL, NULL);
  guint32 metric = hw_query_get_metric (query, profile);
  __int128 sum = 0;

  for (guint32 i = 0; metric != HW_NONE && i < profile->n_samples; i++)
    sum += profile->samples.weights[metric][i];
  g_assert_true (tree == NULL || hw_call_tree_get (tree, 0).total == sum);
}

/* Whatever can be opened can be saved, and opens again with nothing lost. */
static void
check_saving (HwProfile *profile)
{
  g_autoptr (GOutputStream) out = g_memory_output_stream_new_resizable ();
  GMemoryOutputStream *memory = G_MEMORY_OUTPUT_STREAM (out);
  g_autoptr (GInputStream) in = NULL;
  g_autoptr (HwProfile) again = NULL;

  g_assert_true (hw_store_write (profile, out, NULL, NULL, NULL, NULL, NULL));
  in = g_memory_input_stream_new_from_data (g_memory_output_stream_get_data (memory),
                                            (gssize) g_memory_output_stream_get_data_size (memory),
                                            NULL);
  again = hw_store_load (in, 0, NULL, NULL, NULL, NULL);
  g_assert_cmpuint (again->n_samples, ==, profile->n_samples);
  g_assert_cmpint (again->info.complete, ==, profile->info.complete);
  g_assert_cmpuint (again->n_messages, >=, profile->n_messages);
}

static void
use_time (HwProfile *profile, const HwQuery *query)
{
  g_autoptr (HwTimeline) timeline = hw_timeline_new (profile, query, NULL, NULL, NULL);
  g_autoptr (HwFlameChart) chart = NULL;
  g_autoptr (GArray) stack = NULL;
  double bins[N_BINS] = { 0 };
  guint32 thread = profile->n_samples > 0 ? profile->samples.thread[0] : HW_NONE;

  if (timeline == NULL || thread == HW_NONE)
    return;

  chart = hw_flame_chart_new (profile, query, thread, NULL, NULL);
  g_assert_true (chart == NULL || chart->start <= chart->end);
  stack = hw_timeline_dup_stack (timeline, thread, timeline->end / 2, 1000);
  g_assert_true (stack == NULL || stack->len > 0);
  hw_timeline_add_bins (timeline, thread, timeline->start, timeline->end, N_BINS, bins, NULL);
  if (timeline->has_waits)
    hw_timeline_add_running_bins (timeline, thread, timeline->start, timeline->end, N_BINS, bins);
  for (HwCounter counter = 0; counter < HW_N_COUNTERS; counter++)
    hw_timeline_get_counter_bins (timeline, counter, timeline->start, timeline->end, N_BINS, bins);
  for (guint i = 0; i < timeline->mark_counters->len; i++)
    hw_counter_series_get_bins (&g_array_index (timeline->mark_counters, HwCounterSeries, i),
                                timeline->start, timeline->end, N_BINS, bins);
}

static void
use_processes (HwProfile *profile, const HwQuery *query)
{
  g_autoptr (HwProcessTree) tree = hw_process_tree_new (profile, query, NULL, NULL);
  guint32 n_nodes = 0;

  if (tree == NULL)
    return;
  for (guint32 i = 0; i < tree->n_nodes; i++) {
    g_free (hw_process_dup_label (profile, tree->nodes[i].process));
    g_free (hw_process_node_dup_status (&tree->nodes[i]));
    n_nodes += tree->nodes[i].depth == 0 ? tree->nodes[i].size : 0;
  }
  g_assert_cmpuint (n_nodes, ==, tree->n_nodes);
}

static void
use_waits (HwProfile *profile, const HwQuery *query)
{
  g_autoptr (HwWaitTotals) waits = hw_wait_totals_new (profile, query, NULL, NULL);
  g_autoptr (HwLockList) locks = hw_lock_list_new (profile, query, NULL, NULL);
  g_autoptr (HwLockOutline) outline = locks != NULL ? hw_lock_outline_new (locks) : NULL;

  g_assert_true (waits == NULL || waits->n_idle < MAX (profile->n_threads, 1));
  for (guint32 i = 0; outline != NULL && i < outline->n_rows; i++)
    g_assert_cmpint (outline->rows[i].total, <=, locks->total);
}

static void
use_lists (HwProfile *profile, const HwQuery *query, const HwKey *key)
{
  g_autoptr (HwSummary) summary = hw_summary_new (profile, NULL, NULL);
  g_autoptr (HwFunctionList) functions = hw_function_list_new (profile, query, NULL, NULL);
  g_autoptr (HwEventList) events = hw_event_list_new (profile, query, NULL, NULL);
  g_autoptr (HwTypeList) types = hw_type_list_new (profile, query, NULL, NULL);
  g_autoptr (HwCallers) callers = hw_callers_new (profile, query, key, NULL, NULL);
  g_autoptr (HwLineCosts) lines = hw_line_costs_new (profile, query, key, NULL, NULL);

  use_processes (profile, query);
  use_waits (profile, query);
  for (guint32 i = 0; events != NULL && i < events->n_categories; i++)
    g_assert_cmpint (events->categories[i].total, >=, events->categories[i].longest);
  g_assert_true (types == NULL || types->n_rows > 0 || types->bytes == 0);
  g_assert_true (callers == NULL || functions == NULL || callers->total == functions->total);
  g_assert_true (lines == NULL || functions == NULL || lines->total == functions->total);
  if (summary != NULL)
    g_free (hw_summary_dup_counts (summary, HW_TEXT_PLAIN));
  for (guint32 i = 0; functions != NULL && i < functions->n_rows; i++) {
    g_free (hw_text_weight (&functions->metric, functions->rows[i].total, HW_TEXT_PLAIN));
    g_free (hw_text_percent (hw_share (functions->rows[i].self, functions->total), HW_TEXT_PLAIN));
    g_free (hw_text_fit (hw_item_get_name (profile, functions->rows[i].item), 3));
  }
}

static void
use_heaps (HwProfile *profile)
{
  for (guint32 i = 0; i < profile->n_heap_snapshots; i++) {
    g_autoptr (HwHeap) heap = hw_heap_new (profile, i, i > 0 ? i - 1 : HW_NONE, NULL, NULL);
    g_autoptr (GPtrArray) paths = hw_heap_list_paths (heap, NULL);
    gint64 bytes = 0;

    for (guint path = 0; path < paths->len; path++)
      bytes += ((const HwHeapRow *) paths->pdata[path])->now.bytes;
    g_assert_cmpint (bytes, ==, heap->total.now.bytes);
    for (guint32 type = 0; type < heap->types.n_rows; type++)
      g_assert_cmpint (heap->types.rows[type].now.retained, <=, bytes);
    hw_profile_unref (hw_heap_dup_stacks (heap, profile, FALSE));
  }
}

/* The other side is the same profile with its metrics moved along by one, so it has other sums. */
static void
use_diff (HwProfile *profile, const HwQuery *query, gboolean normalise)
{
  HwProfile *other = g_atomic_rc_box_dup (sizeof *profile, profile);
  HwDiff *diff;

  hw_info_copy (&profile->info, &other->info);
  g_ptr_array_ref (other->blocks);
  for (guint32 i = 0; i < profile->n_metrics; i++)
    other->samples.weights[i] = profile->samples.weights[(i + 1) % profile->n_metrics];
  if ((diff = hw_diff_new (other, profile, query, normalise, NULL, NULL)) != NULL)
    hw_diff_unref (diff);
  hw_profile_unref (other);
}

static void
use_export (HwProfile *profile, const HwQuery *query, guint32 *choice)
{
  static const char *const names[] = { "folded", "svg",  "speedscope", "callgrind",
                                       "pprof",  "lcov", "hotwick",    "html" };
  g_autoptr (GOutputStream) stream = g_memory_output_stream_new_resizable ();

  hw_formats_export_to_stream (&(HwExport){ profile, query },
                               names[take (choice, G_N_ELEMENTS (names))], stream, NULL);
}

static void
use_memory (HwProfile *original, const HwQuery *query)
{
  g_autoptr (HwProfile) profile = hw_suppressions_apply (original, NULL, TRUE);
  g_autoptr (HwMemoryUse) use = hw_memory_use_new (profile, query, NULL, NULL);

  for (guint32 i = 1; use != NULL && i < use->chart.n_points; i++)
    g_assert_cmpint (use->chart.points[i - 1].time, <=, use->chart.points[i].time);
}

void
hw_fuzz_use_profile (HwProfile *profile, guint32 choice)
{
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (HwKey) key =
      profile->n_functions > 0
          ? hw_key_new (profile, (HwItem){ HW_ITEM_FUNCTION, profile->n_functions / 2 })
          : hw_key_new_function ("main", NULL);
  guint32 use = take (&choice, 5);
  HwTransformKind kind = take (&choice, HW_N_TRANSFORMS);

  hw_test_assert_sound (profile);
  use_heaps (profile);
  if (profile->n_metrics > 0)
    hw_query_set_metric (
        query, profile->strings[profile->metrics[take (&choice, profile->n_metrics)].name]);
  query->invert = (gboolean) take (&choice, 2);
  query->group = take (&choice, HW_N_GROUPS);
  check_total (profile, query);

  if (kind != HW_TRANSFORM_FOCUS_SUBTREE)
    hw_query_add_transform (
        query, hw_transform_new (kind, kind < HW_TRANSFORM_FOLD_RECURSION ? key : NULL));
  use_memory (profile, query);
  if (use == 0)
    check_saving (profile);
  else if (use == 1)
    use_time (profile, query);
  else if (use == 2)
    use_lists (profile, query, key);
  else if (use == 3)
    use_diff (profile, query, (gboolean) take (&choice, 2));
  else
    use_export (profile, query, &choice);
}
