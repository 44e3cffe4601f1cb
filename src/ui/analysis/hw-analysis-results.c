/* The results of an analysis: what each depends on, and the engine call that makes it.
 * To add one, add a bit to HwParts and a row to `results`. */
#include "ui/analysis/hw-analysis-private.h"

#include "engine/query/hw-exact.h"

#define STACKS_FOR_OUTLINE 50000

/* They arrive together, so that marks and colours never lag behind the frames. */
typedef struct {
  HwCallTree *tree;
  HwDiff *diff;
  HwMatches *matches;
} TreeResult;

static HwJob *
get_job (HwAnalysis *self, HwParts part)
{
  return self->jobs[g_bit_nth_lsf (part, -1)];
}

static gpointer
get_result (HwAnalysis *self, HwParts part)
{
  return hw_job_get_result (get_job (self, part));
}

/* Returns the request that @part last answered, if that had the same profile and query. */
static const HwJobRequest *
find_like_request (HwAnalysis *self, HwParts part, const HwJobRequest *request)
{
  const HwJobRequest *last = hw_job_get_answered (get_job (self, part));

  if (last == NULL || last->profile != request->profile || last->outline)
    return NULL;
  return hw_query_equal (last->query, request->query) ? last : NULL;
}

/* A large inverted tree has millions of nodes too narrow to see, so a new one starts as an outline.
 * Matches, differences and a zoom would need those nodes. */
static gboolean
wants_outline (HwAnalysis *self, const HwQuery *query)
{
  const HwJobRequest *last = hw_job_get_answered (get_job (self, HW_PART_TREE));

  if (!query->invert || self->profile->n_stacks < STACKS_FOR_OUTLINE || self->search != NULL ||
      self->baseline != NULL || self->zoom_node != 0)
    return FALSE;
  return last == NULL || !hw_query_equal (last->query, query);
}

/* Each ask function trims the request to what its result depends on, so that other changes do not
 * recompute it. It returns FALSE if there is nothing to ask. */

static gboolean
ask_tree (HwAnalysis *self, HwJobRequest *request)
{
  const HwJobRequest *last;

  if (self->baseline == NULL)
    hw_query_add_count (request->query, self->profile);
  request->query->order = HW_ORDER_NAME;
  request->search = self->search;
  request->baseline = self->baseline;
  request->normalise = hw_analysis_get_flag (self, "normalise");
  request->outline = wants_outline (self, request->query);
  last = find_like_request (self, HW_PART_TREE, request);
  if (last != NULL && last->normalise == request->normalise) {
    request->tree = hw_analysis_get_tree (self);
    request->diff = hw_analysis_get_diff (self);
  }
  return TRUE;
}

static void
tree_result_free (TreeResult *result)
{
  g_clear_pointer (&result->tree, hw_call_tree_unref);
  g_clear_pointer (&result->diff, hw_diff_unref);
  g_clear_pointer (&result->matches, hw_matches_unref);
  g_free (result);
}

static gpointer
make_tree (const HwJobRequest *request, GCancellable *cancellable, GError **error)
{
  TreeResult *result = g_new0 (TreeResult, 1);

  if (request->tree != NULL) {
    result->tree = hw_call_tree_ref (request->tree);
    result->diff = request->diff ? hw_diff_ref (request->diff) : NULL;
  } else if (request->baseline != NULL) {
    result->diff = hw_diff_new (request->baseline, request->profile, request->query,
                                request->normalise, cancellable, error);
    result->tree = result->diff ? hw_call_tree_ref (result->diff->tree) : NULL;
  } else if (request->outline) {
    result->tree = hw_call_tree_new_outline (request->profile, request->query, cancellable, error);
  } else {
    result->tree = hw_call_tree_new (request->profile, request->query, cancellable, error);
  }

  if (result->tree != NULL && request->search != NULL)
    result->matches = hw_matches_new (result->tree, request->search, cancellable, error);
  if (*error != NULL)
    g_clear_pointer (&result, tree_result_free);
  return result;
}

static gboolean
ask_functions (HwAnalysis *self, HwJobRequest *request)
{
  hw_query_add_count (request->query, self->profile);
  request->query->invert = FALSE;
  if (hw_analysis_get_flag (self, "by-module"))
    request->query->group = HW_GROUP_MODULE;
  return TRUE;
}

static gpointer
make_functions (const HwJobRequest *request, GCancellable *cancellable, GError **error)
{
  return hw_function_list_new (request->profile, request->query, cancellable, error);
}

static void
flatten (HwQuery *query)
{
  query->invert = FALSE;
  query->group = HW_GROUP_NONE;
}

static gboolean
has_function (HwAnalysis *self)
{
  return self->selection != NULL && self->selection->kind == HW_ITEM_FUNCTION;
}

static gboolean
ask_hottest (HwAnalysis *self, HwJobRequest *request)
{
  const HwCallers *callers = hw_analysis_get_callers (self);

  flatten (request->query);
  return callers == NULL || !callers->found;
}

static gboolean
ask_about_selection (HwAnalysis *self, HwJobRequest *request)
{
  flatten (request->query);
  hw_query_add_count (request->query, self->profile);
  request->function = self->selection;
  return has_function (self);
}

static gpointer
make_callers (const HwJobRequest *request, GCancellable *cancellable, GError **error)
{
  return hw_callers_new (request->profile, request->query, request->function, cancellable, error);
}

static gpointer
make_lines (const HwJobRequest *request, GCancellable *cancellable, GError **error)
{
  return hw_line_costs_new (request->profile, request->query, request->function, cancellable,
                            error);
}

static gboolean
ask_timeline (HwAnalysis *self, HwJobRequest *request)
{
  flatten (request->query);
  request->query->from = HW_TIME_MIN;
  request->query->to = HW_TIME_MAX;
  g_array_set_size (request->query->processes, 0);
  g_array_set_size (request->query->threads, 0);
  request->search = self->search;
  if (find_like_request (self, HW_PART_TIMELINE, request) != NULL)
    request->timeline = hw_analysis_get_timeline (self);
  return !self->profile->info.untimed;
}

static gpointer
make_timeline (const HwJobRequest *request, GCancellable *cancellable, GError **error)
{
  if (request->timeline != NULL)
    return hw_timeline_search (request->timeline, request->search, cancellable, error);
  return hw_timeline_new (request->profile, request->query, request->search, cancellable, error);
}

static gboolean
ask_chart (HwAnalysis *self, HwJobRequest *request)
{
  HwTimeline *timeline = hw_analysis_get_timeline (self);
  g_autofree guint8 *chosen = NULL;

  if (timeline == NULL || !hw_analysis_get_flag (self, "by-time") ||
      hw_profile_is_exact (self->profile))
    return FALSE;

  flatten (request->query);
  chosen = hw_query_dup_thread_mask (self->query, timeline->profile);
  request->thread = HW_NONE;
  for (guint32 i = 0; i < timeline->profile->n_threads; i++) {
    if (chosen[i] && (request->thread == HW_NONE ||
                      timeline->thread_totals[i] > timeline->thread_totals[request->thread]))
      request->thread = i;
  }
  return request->thread < self->profile->n_threads;
}

static gpointer
make_chart (const HwJobRequest *request, GCancellable *cancellable, GError **error)
{
  return hw_flame_chart_new (request->profile, request->query, request->thread, cancellable, error);
}

static gboolean
ask_summary (HwAnalysis *self, HwJobRequest *request)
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
ask_events (HwAnalysis *self, HwJobRequest *request)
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
ask_types (HwAnalysis *self, HwJobRequest *request)
{
  flatten (request->query);
  hw_query_set_metric (request->query, NULL);
  request->query->invert = hw_analysis_get_flag (self, "by-function");
  return hw_profile_has_types (self->profile);
}

static gpointer
make_types (const HwJobRequest *request, GCancellable *cancellable, GError **error)
{
  return hw_type_list_new (request->profile, request->query, cancellable, error);
}

static gboolean
ask_coverage (HwAnalysis *self, HwJobRequest *request)
{
  flatten (request->query);
  hw_query_set_metric (request->query, NULL);
  return hw_profile_has_coverage (self->profile);
}

static gpointer
make_coverage (const HwJobRequest *request, GCancellable *cancellable, GError **error)
{
  return hw_coverage_new (request->profile, request->query, cancellable, error);
}

static const struct {
  gboolean (*ask) (HwAnalysis *self, HwJobRequest *request);
  HwJobFunc make;
  GDestroyNotify free;
  HwParts needed_by;
} results[HW_N_RESULTS] = {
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
};

void
hw_analysis_init_jobs (HwAnalysis *self, HwJobDone done)
{
  for (guint i = 0; i < HW_N_RESULTS; i++)
    self->jobs[i] = hw_job_new (results[i].make, results[i].free, done, self);
}

void
hw_analysis_submit_jobs (HwAnalysis *self, gboolean urgent)
{
  /* The selection and the zoom live in the tree, and either graph can be exported from any page. */
  HwParts wanted = HW_PART_TREE | (hw_analysis_get_flag (self, "by-time") ? HW_PART_CHART : 0);

  for (guint i = 0; i < HW_N_RESULTS; i++)
    wanted |= self->watchers[i] > 0 ? 1U << i : 0;

  for (guint i = 0; self->profile != NULL && i < HW_N_RESULTS; i++) {
    if (wanted & ((1U << i) | results[i].needed_by)) {
      g_autoptr (HwQuery) query = hw_query_copy (self->query);
      HwJobRequest request = { .profile = self->profile, .query = query };

      if (results[i].ask (self, &request))
        hw_job_submit (self->jobs[i], &request, urgent);
    }
  }
}

HwCallTree *
hw_analysis_get_tree (HwAnalysis *self)
{
  const TreeResult *result = get_result (self, HW_PART_TREE);

  return result ? result->tree : NULL;
}

HwMatches *
hw_analysis_get_matches (HwAnalysis *self)
{
  const TreeResult *result = get_result (self, HW_PART_TREE);

  return result && self->search ? result->matches : NULL;
}

HwDiff *
hw_analysis_get_diff (HwAnalysis *self)
{
  const TreeResult *result = get_result (self, HW_PART_TREE);

  return result ? result->diff : NULL;
}

const GError *
hw_analysis_get_error (HwAnalysis *self)
{
  return hw_job_get_error (get_job (self, HW_PART_TREE));
}

HwFunctionList *
hw_analysis_get_functions (HwAnalysis *self)
{
  return get_result (self, HW_PART_FUNCTIONS);
}

HwFunctionList *
hw_analysis_get_hottest (HwAnalysis *self)
{
  return get_result (self, HW_PART_HOTTEST);
}

HwCallers *
hw_analysis_get_callers (HwAnalysis *self)
{
  return has_function (self) ? get_result (self, HW_PART_CALLERS) : NULL;
}

HwTimeline *
hw_analysis_get_timeline (HwAnalysis *self)
{
  return get_result (self, HW_PART_TIMELINE);
}

HwFlameChart *
hw_analysis_get_chart (HwAnalysis *self)
{
  return get_result (self, HW_PART_CHART);
}

HwLineCosts *
hw_analysis_get_lines (HwAnalysis *self)
{
  const HwJobRequest *asked = hw_job_get_answered (get_job (self, HW_PART_LINES));

  /* Another function's file would flash up, and be read for nothing. */
  if (asked == NULL || !hw_key_equal (asked->function, self->selection))
    return NULL;
  return get_result (self, HW_PART_LINES);
}

HwSummary *
hw_analysis_get_summary (HwAnalysis *self)
{
  return get_result (self, HW_PART_SUMMARY);
}

HwEventList *
hw_analysis_get_events (HwAnalysis *self)
{
  return get_result (self, HW_PART_EVENTS);
}

HwTypeList *
hw_analysis_get_types (HwAnalysis *self)
{
  return get_result (self, HW_PART_TYPES);
}

HwCoverage *
hw_analysis_get_coverage (HwAnalysis *self)
{
  return get_result (self, HW_PART_COVERAGE);
}
