/* What each result depends on, and the engine call that makes it.
 * To add one, add a bit to HwParts and a row to the table. */
#include "ui/analysis/hw-result-kinds.h"

#include "engine/query/hw-callers.h"
#include "engine/query/hw-event-list.h"
#include "engine/query/hw-exact.h"
#include "engine/query/hw-flame-chart.h"
#include "engine/query/hw-frame-times.h"
#include "engine/query/hw-line-costs.h"
#include "engine/query/hw-lock-outline.h"
#include "engine/query/hw-memory-use.h"
#include "engine/query/hw-process-tree.h"
#include "engine/query/hw-spare.h"
#include "engine/query/hw-summary.h"
#include "engine/query/hw-type-list.h"
#include "engine/query/hw-wait-reasons.h"
#include "engine/query/hw-wait-totals.h"
#include "ui/analysis/hw-heap-result.h"

#define STACKS_FOR_OUTLINE 50000

static gpointer
get_result (const HwResultJobs *self, HwParts part)
{
  return hw_job_get_result (hw_result_jobs_get (self, part));
}

static HwSearch *
get_search (const HwResultJobs *self)
{
  return hw_view_options_get_search (self->state->options);
}

static gboolean
get_flag (const HwResultJobs *self, const char *name)
{
  return hw_view_options_get_flag (self->state->options, name);
}

/* Returns the request that @part last answered, if that had the same profile and query. */
static const HwJobRequest *
find_like_request (const HwResultJobs *self, HwParts part, const HwJobRequest *request)
{
  const HwJobRequest *last = hw_job_get_answered (hw_result_jobs_get (self, part));

  if (last == NULL || last->profile != request->profile || last->outline)
    return NULL;
  return hw_query_equal (last->query, request->query) ? last : NULL;
}

/* A large inverted tree has millions of nodes too narrow to see, so a new one starts as an outline.
 * Matches, differences and a zoom would need those nodes. */
static gboolean
wants_outline (const HwResultJobs *self, const HwQuery *query)
{
  const HwJobRequest *last = hw_job_get_answered (hw_result_jobs_get (self, HW_PART_TREE));

  if (!query->invert || self->state->profile->n_stacks < STACKS_FOR_OUTLINE ||
      get_search (self) != NULL || self->state->baseline != NULL ||
      self->state->selection->zoom_node != 0)
    return FALSE;
  return last == NULL || !hw_query_equal (last->query, query);
}

/* Each ask function trims the request to what its result depends on, so that other changes do not
 * recompute it. It returns FALSE if there is nothing to ask. */

static gboolean
ask_tree (const HwResultJobs *self, HwJobRequest *request)
{
  const HwTreeResult *result = get_result (self, HW_PART_TREE);
  const HwJobRequest *last;

  if (self->state->baseline == NULL)
    hw_query_add_count (request->query, self->state->profile);
  request->query->order = HW_ORDER_NAME;
  request->search = get_search (self);
  hw_query_spare_matches (request->query, request->search);
  request->baseline = self->state->baseline;
  request->normalise = get_flag (self, "normalise");
  request->outline = wants_outline (self, request->query);
  last = find_like_request (self, HW_PART_TREE, request);
  if (result != NULL && last != NULL && last->normalise == request->normalise) {
    request->tree = result->tree;
    request->diff = result->diff;
  }
  /* An earlier snapshot's would only keep its memory. */
  if (result != NULL && result->tree->profile == request->profile)
    request->sums = result->sums;
  return TRUE;
}

/* Zeros that were never measured give an error, which the views show in their place. */
static gboolean
is_measured (const HwJobRequest *request, GError **error)
{
  g_autoptr (HwQuery) earlier = hw_query_new ();

  hw_query_set_metric (earlier, request->query->metric);
  return hw_measured_check (request->query, request->profile, error) &&
         (request->baseline == NULL || hw_measured_check (earlier, request->baseline, error));
}

static void
tree_result_free (HwTreeResult *result)
{
  g_clear_pointer (&result->tree, hw_call_tree_unref);
  g_clear_pointer (&result->diff, hw_diff_unref);
  g_clear_pointer (&result->matches, hw_matches_unref);
  g_clear_pointer (&result->sums, hw_stack_sums_unref);
  g_free (result);
}

static gpointer
make_tree (const HwJobRequest *request, GCancellable *cancellable, GError **error)
{
  HwTreeResult *result;

  if (!is_measured (request, error))
    return NULL;

  result = g_new0 (HwTreeResult, 1);
  result->sums = request->sums ? hw_stack_sums_ref (request->sums) : NULL;
  if (request->tree != NULL) {
    result->tree = hw_call_tree_ref (request->tree);
    result->diff = request->diff ? hw_diff_ref (request->diff) : NULL;
  } else if (request->baseline != NULL) {
    result->diff = hw_diff_new (request->baseline, request->profile, request->query,
                                request->normalise, cancellable, error);
    result->tree = result->diff ? hw_call_tree_ref (result->diff->tree) : NULL;
  } else {
    result->tree = hw_call_tree_new_next (request->profile, request->query, request->outline,
                                          &result->sums, cancellable, error);
  }

  if (result->tree != NULL && request->search != NULL)
    result->matches = hw_matches_new (result->tree, request->search, cancellable, error);
  if (*error != NULL)
    g_clear_pointer (&result, tree_result_free);
  return result;
}

static gboolean
ask_functions (const HwResultJobs *self, HwJobRequest *request)
{
  hw_query_add_count (request->query, self->state->profile);
  hw_query_spare_matches (request->query, get_search (self));
  request->query->invert = FALSE;
  if (get_flag (self, "by-module"))
    request->query->group = HW_GROUP_MODULE;
  return TRUE;
}

static gpointer
make_functions (const HwJobRequest *request, GCancellable *cancellable, GError **error)
{
  if (!is_measured (request, error))
    return NULL;
  return hw_function_list_new (request->profile, request->query, cancellable, error);
}

static void
flatten (HwQuery *query)
{
  query->invert = FALSE;
  query->group = HW_GROUP_NONE;
}

static gboolean
ask_hottest (const HwResultJobs *self, HwJobRequest *request)
{
  const HwCallers *callers =
      hw_selection_is_function (self->state->selection) ? get_result (self, HW_PART_CALLERS) : NULL;

  flatten (request->query);
  return callers == NULL || !callers->found;
}

static gboolean
ask_about_selection (const HwResultJobs *self, HwJobRequest *request)
{
  flatten (request->query);
  hw_query_add_count (request->query, self->state->profile);
  request->function = self->state->selection->key;
  return hw_selection_is_function (self->state->selection);
}

static gpointer
make_callers (const HwJobRequest *request, GCancellable *cancellable, GError **error)
{
  if (!is_measured (request, error))
    return NULL;
  return hw_callers_new (request->profile, request->query, request->function, cancellable, error);
}

static gpointer
make_lines (const HwJobRequest *request, GCancellable *cancellable, GError **error)
{
  if (!is_measured (request, error))
    return NULL;
  return hw_line_costs_new (request->profile, request->query, request->function, cancellable,
                            error);
}

static gboolean
ask_disassembly (const HwResultJobs *self, HwJobRequest *request)
{
  request->disassembly = get_result (self, HW_PART_DISASSEMBLY);
  return ask_about_selection (self, request);
}

static gpointer
make_disassembly (const HwJobRequest *request, GCancellable *cancellable, GError **error)
{
  if (!is_measured (request, error))
    return NULL;
  return hw_disassembly_new (request->profile, request->query, request->function,
                             request->disassembly, cancellable, error);
}

static gboolean
ask_timeline (const HwResultJobs *self, HwJobRequest *request)
{
  flatten (request->query);
  hw_query_spare_all (request->query);
  request->query->from = HW_TIME_MIN;
  request->query->to = HW_TIME_MAX;
  request->query->hide_idle = FALSE;
  g_array_set_size (request->query->processes, 0);
  g_array_set_size (request->query->threads, 0);
  request->search = get_search (self);
  if (find_like_request (self, HW_PART_TIMELINE, request) != NULL)
    request->timeline = get_result (self, HW_PART_TIMELINE);
  return !self->state->profile->info.untimed;
}

static gpointer
make_timeline (const HwJobRequest *request, GCancellable *cancellable, GError **error)
{
  if (request->timeline != NULL)
    return hw_timeline_search (request->timeline, request->search, cancellable, error);
  return hw_timeline_new (request->profile, request->query, request->search, cancellable, error);
}

static gboolean
ask_chart (const HwResultJobs *self, HwJobRequest *request)
{
  HwTimeline *timeline = get_result (self, HW_PART_TIMELINE);
  g_autofree guint8 *chosen = NULL;

  if (timeline == NULL || !get_flag (self, "by-time") || hw_profile_is_exact (self->state->profile))
    return FALSE;

  flatten (request->query);
  hw_query_spare_matches (request->query, get_search (self));
  chosen =
      hw_query_dup_thread_mask (hw_query_history_get (self->state->history), timeline->profile);
  request->thread = HW_NONE;
  for (guint32 i = 0; i < timeline->profile->n_threads; i++) {
    if (chosen[i] && (request->thread == HW_NONE ||
                      timeline->thread_totals[i] > timeline->thread_totals[request->thread]))
      request->thread = i;
  }
  return request->thread < self->state->profile->n_threads;
}

static gpointer
make_chart (const HwJobRequest *request, GCancellable *cancellable, GError **error)
{
  return hw_flame_chart_new (request->profile, request->query, request->thread, cancellable, error);
}

static gboolean
ask_summary (const HwResultJobs *self, HwJobRequest *request)
{
  request->query = NULL;
  return TRUE;
}

static gpointer
make_summary (const HwJobRequest *request, GCancellable *cancellable, GError **error)
{
  return hw_summary_new (request->profile, cancellable, error);
}

static gboolean
ask_events (const HwResultJobs *self, HwJobRequest *request)
{
  flatten (request->query);
  g_ptr_array_set_size (request->query->transforms, 0);
  return TRUE;
}

static gpointer
make_events (const HwJobRequest *request, GCancellable *cancellable, GError **error)
{
  return hw_event_list_new (request->profile, request->query, cancellable, error);
}

static gboolean
ask_types (const HwResultJobs *self, HwJobRequest *request)
{
  flatten (request->query);
  hw_query_set_metric (request->query, NULL);
  request->query->invert = get_flag (self, "by-function");
  return hw_profile_has_types (self->state->profile);
}

static gpointer
make_types (const HwJobRequest *request, GCancellable *cancellable, GError **error)
{
  return hw_type_list_new (request->profile, request->query, cancellable, error);
}

static gboolean
ask_coverage (const HwResultJobs *self, HwJobRequest *request)
{
  flatten (request->query);
  hw_query_set_metric (request->query, NULL);
  return hw_profile_has_coverage (self->state->profile);
}

static gpointer
make_coverage (const HwJobRequest *request, GCancellable *cancellable, GError **error)
{
  return hw_coverage_new (request->profile, request->query, cancellable, error);
}

/* Picking a process must not take the others off the page. */
static gboolean
ask_processes (const HwResultJobs *self, HwJobRequest *request)
{
  flatten (request->query);
  g_array_set_size (request->query->processes, 0);
  g_array_set_size (request->query->threads, 0);
  return TRUE;
}

static gpointer
make_processes (const HwJobRequest *request, GCancellable *cancellable, GError **error)
{
  return hw_process_tree_new (request->profile, request->query, cancellable, error);
}

/* Choosing a frame narrows the query, and the others must stay to be chosen. */
static gboolean
ask_frames (const HwResultJobs *self, HwJobRequest *request)
{
  request->query = NULL;
  return TRUE;
}

static gpointer
make_frames (const HwJobRequest *request, GCancellable *cancellable, GError **error)
{
  g_autoptr (HwQuery) query = hw_query_new ();

  return hw_frame_times_new (request->profile, query, cancellable, error);
}

/* Returns the snapshot that the option @name chooses, or HW_NONE. */
static guint32
get_snapshot (const HwResultJobs *self, const char *name)
{
  guint32 snapshot = g_variant_get_uint32 (hw_view_options_get (self->state->options, name)) - 1;

  return snapshot < self->state->profile->n_heap_snapshots ? snapshot : HW_NONE;
}

static gboolean
ask_heap (const HwResultJobs *self, HwJobRequest *request)
{
  const HwJobRequest *last = hw_job_get_answered (hw_result_jobs_get (self, HW_PART_HEAP));

  request->query = NULL;
  request->snapshot = get_snapshot (self, "heap-snapshot");
  if (request->snapshot == HW_NONE)
    request->snapshot = hw_heap_choose_snapshot (request->profile);
  if (request->snapshot == HW_NONE)
    return FALSE;

  request->since = HW_NONE;
  if (get_flag (self, "heap-compare") &&
      (request->since = get_snapshot (self, "heap-baseline")) == HW_NONE)
    request->since = hw_heap_choose_baseline (request->profile, request->snapshot);
  /* A snapshot never changes, so a later profile with no new one has the same answer. */
  if (last != NULL && last->profile->n_heap_snapshots == request->profile->n_heap_snapshots)
    request->profile = last->profile;
  return TRUE;
}

static gpointer
make_heap (const HwJobRequest *request, GCancellable *cancellable, GError **error)
{
  return hw_heap_result_new (request->profile, request->snapshot, request->since, cancellable,
                             error);
}

static gboolean
ask_waits (const HwResultJobs *self, HwJobRequest *request)
{
  flatten (request->query);
  request->query->reasons = 0;
  return hw_profile_has_reasons (self->state->profile) && self->state->baseline == NULL;
}

static gpointer
make_waits (const HwJobRequest *request, GCancellable *cancellable, GError **error)
{
  return hw_wait_totals_new (request->profile, request->query, cancellable, error);
}

static gboolean
ask_locks (const HwResultJobs *self, HwJobRequest *request)
{
  flatten (request->query);
  hw_query_set_metric (request->query, NULL);
  request->query->reasons = 0;
  return hw_profile_has_locks (self->state->profile);
}

static gpointer
make_locks (const HwJobRequest *request, GCancellable *cancellable, GError **error)
{
  g_autoptr (HwLockList) list =
      hw_lock_list_new (request->profile, request->query, cancellable, error);

  return list != NULL ? hw_lock_outline_new (list) : NULL;
}

static gboolean
ask_memory (const HwResultJobs *self, HwJobRequest *request)
{
  flatten (request->query);
  hw_query_set_metric (request->query, NULL);
  return hw_profile_has_memory_use (self->state->profile);
}

static gpointer
make_memory (const HwJobRequest *request, GCancellable *cancellable, GError **error)
{
  return hw_memory_use_new (request->profile, request->query, cancellable, error);
}

const HwResultKind hw_result_kinds[HW_N_RESULTS] = {
  { ask_tree, make_tree, (GDestroyNotify) tree_result_free },
  { ask_functions, make_functions, (GDestroyNotify) hw_function_list_unref },
  { ask_hottest, make_functions, (GDestroyNotify) hw_function_list_unref },
  { ask_about_selection, make_callers, (GDestroyNotify) hw_callers_unref },
  { ask_timeline, make_timeline, (GDestroyNotify) hw_timeline_unref, HW_PART_CHART },
  { ask_chart, make_chart, (GDestroyNotify) hw_flame_chart_unref },
  { ask_about_selection, make_lines, (GDestroyNotify) hw_line_costs_unref },
  { ask_summary, make_summary, (GDestroyNotify) hw_summary_unref },
  { ask_events, make_events, (GDestroyNotify) hw_event_list_unref },
  { ask_types, make_types, (GDestroyNotify) hw_type_list_unref },
  { ask_coverage, make_coverage, (GDestroyNotify) hw_coverage_unref },
  { ask_processes, make_processes, (GDestroyNotify) hw_process_tree_unref },
  { ask_disassembly, make_disassembly, (GDestroyNotify) hw_disassembly_unref },
  { ask_frames, make_frames, (GDestroyNotify) hw_frame_times_unref },
  { ask_heap, make_heap, (GDestroyNotify) hw_heap_result_free },
  { ask_waits, make_waits, (GDestroyNotify) hw_wait_totals_unref },
  { ask_locks, make_locks, (GDestroyNotify) hw_lock_outline_unref },
  { ask_memory, make_memory, (GDestroyNotify) hw_memory_use_unref },
};
