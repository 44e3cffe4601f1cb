#include "engine/formats/html/hw-html-source.h"

#include "engine/base/hw-compare.h"
#include "engine/query/hw-timeline.h"

#include <math.h>

static void
merge_stacks (HwHtmlSource *self)
{
  const HwProfile *profile = self->profile;
  g_autofree guint32 *lowest = hw_dup_lowest_rows (profile, HW_ITEM_FUNCTION);
  g_autoptr (GArray) inlined = g_array_new (FALSE, FALSE, sizeof (guint32));

  self->stack_nodes = g_new (guint32, profile->n_stacks + 1);
  hw_pairs_intern (&self->nodes, HW_NONE, HW_NONE);
  for (guint32 i = 0; i < profile->n_stacks; i++) {
    const HwStack *stack = &profile->stacks[i];
    guint32 node = stack->parent != HW_NONE ? self->stack_nodes[stack->parent] : 0;

    g_array_set_size (inlined, 0);
    for (guint32 at = profile->frames[stack->frame].location; at != HW_NONE;
         at = profile->locations[at].caller)
      g_array_append_val (inlined, lowest[profile->locations[at].function]);
    for (guint level = inlined->len; level-- > 0;)
      node = hw_pairs_intern (&self->nodes, node, g_array_index (inlined, guint32, level));
    self->stack_nodes[i] = node;
  }
}

static void
raise_share (float *share, double weight, double whole)
{
  *share = MAX (*share, (float) (fabs (weight) / MAX (whole, 1)));
}

static void
find_shares (HwHtmlSource *self, guint32 metric, float *thread_shares)
{
  const HwSamples *samples = &self->profile->samples;
  const HwFunctionList *list = self->lists[metric];
  g_autofree double *nodes = g_new0 (double, self->nodes.length);
  g_autofree double *threads = g_new0 (double, self->profile->n_threads + 1);

  for (guint32 i = 0; i < self->profile->n_samples; i++) {
    double size = fabs ((double) samples->weights[metric][i]);

    nodes[self->stack_nodes[samples->stack[i]]] += size;
    threads[samples->thread[i]] += size;
  }
  for (guint32 i = self->nodes.length; i-- > 1;)
    nodes[self->nodes.pairs[i].first] += nodes[i];

  for (guint32 i = 0; i < self->nodes.length; i++)
    raise_share (&self->node_shares[i], nodes[i], nodes[0]);
  for (guint32 i = 0; i < self->profile->n_threads; i++)
    raise_share (&thread_shares[i], threads[i], nodes[0]);
  for (guint32 i = 0; i < list->n_rows; i++) {
    const HwFunctionRow *row = &list->rows[i];

    raise_share (&self->self_shares[row->item.row], (double) row->self, nodes[0]);
    raise_share (&self->total_shares[row->item.row], (double) row->total, nodes[0]);
  }
}

static int
compare_shares (gconstpointer a, gconstpointer b, gpointer shares)
{
  return HW_COMPARE (((float *) shares)[*(const guint32 *) b],
                     ((float *) shares)[*(const guint32 *) a]);
}

static void
assign_lanes (HwHtmlSource *self, float *shares)
{
  g_autoptr (GArray) busy = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint32 i = 0; i < self->profile->n_threads; i++) {
    if (shares[i] > 0)
      g_array_append_val (busy, i);
  }
  g_array_sort_with_data (busy, compare_shares, shares);

  self->n_lanes = MIN (busy->len, HW_HTML_MAX_LANES);
  self->n_in_last_lane = busy->len - self->n_lanes + 1;
  self->thread_lanes = g_new0 (guint8, self->profile->n_threads + 1);
  for (guint i = busy->len; i-- > 0;) {
    guint32 lane = MIN (i, self->n_lanes - 1);

    self->lane_threads[lane] = g_array_index (busy, guint32, i);
    self->thread_lanes[self->lane_threads[lane]] = lane;
  }
}

static HwQuery *
query_metric (const HwHtmlSource *self, guint32 metric)
{
  HwQuery *query = hw_query_new ();

  hw_query_set_metric (query, self->profile->strings[self->profile->metrics[metric].name]);
  return query;
}

/* Applying a query that changes the stacks forgets what was inlined. */
static gboolean
find_inlined (HwHtmlSource *self, const HwExport *job, const HwQuery *query, GError **error)
{
  g_autoptr (HwFunctionList) list =
      hw_function_list_new (job->profile, query, job->cancellable, error);

  self->inlined = g_new0 (guint8, self->profile->n_functions + 1);
  for (guint32 i = 0; list != NULL && i < list->n_rows; i++) {
    if (list->rows[i].inlined)
      self->inlined[list->rows[i].item.row] = TRUE;
  }
  return list != NULL;
}

/* The charts are the window's, so a weight is spread over the time that led up to its sample. */
static gboolean
draw_charts (HwHtmlSource *self, const HwExport *job, GError **error)
{
  self->charts = g_new0 (double, (gsize) self->n_metrics * self->n_lanes * HW_HTML_CHART_WIDTH + 1);
  for (gsize metric = 0; metric < self->n_metrics; metric++) {
    g_autoptr (HwQuery) query = query_metric (self, metric);
    g_autoptr (HwTimeline) timeline =
        hw_timeline_new (self->profile, query, NULL, job->cancellable, error);

    if (timeline == NULL)
      return FALSE;
    if (metric == 0) {
      self->start = CLAMP (job->query->from, timeline->start, timeline->end);
      self->end = MAX (MIN (job->query->to, timeline->end), self->start + 1);
    }
    for (guint32 i = 0; i < self->profile->n_threads && self->n_lanes > 0; i++) {
      gsize chart = metric * self->n_lanes + self->thread_lanes[i];

      if (timeline->thread_totals[i] != 0)
        hw_timeline_add_bins (timeline, i, self->start, self->end, HW_HTML_CHART_WIDTH,
                              self->charts + chart * HW_HTML_CHART_WIDTH, NULL);
    }
  }
  return TRUE;
}

HwHtmlSource *
hw_html_source_new (const HwExport *job, GError **error)
{
  g_autoptr (HwQuery) upright = hw_query_copy (job->query);
  g_autoptr (HwTotals) totals = NULL;
  g_autoptr (HwHtmlSource) self = NULL;
  g_autofree float *thread_shares = NULL;

  upright->invert = FALSE;
  totals = hw_totals_new (&(HwExport){ job->profile, upright, .cancellable = job->cancellable },
                          FALSE, error);
  if (totals == NULL)
    return NULL;

  self = g_new0 (HwHtmlSource, 1);
  self->profile = hw_profile_ref (totals->profile);
  self->n_metrics = MIN (self->profile->n_metrics, HW_HTML_MAX_METRICS);
  self->end = 1;
  merge_stacks (self);
  if (!find_inlined (self, job, upright, error))
    return NULL;

  self->node_shares = g_new0 (float, self->nodes.length);
  self->self_shares = g_new0 (float, self->profile->n_functions + 1);
  self->total_shares = g_new0 (float, self->profile->n_functions + 1);
  thread_shares = g_new0 (float, self->profile->n_threads + 1);
  for (guint32 metric = 0; metric < self->n_metrics; metric++) {
    g_autoptr (HwQuery) query = query_metric (self, metric);

    self->lists[metric] = hw_function_list_new (self->profile, query, job->cancellable, error);
    if (self->lists[metric] == NULL)
      return NULL;
    find_shares (self, metric, thread_shares);
  }
  assign_lanes (self, thread_shares);
  return self->profile->info.untimed || draw_charts (self, job, error) ? g_steal_pointer (&self)
                                                                       : NULL;
}

void
hw_html_source_free (HwHtmlSource *self)
{
  for (guint32 metric = 0; metric < self->n_metrics; metric++)
    g_clear_pointer (&self->lists[metric], hw_function_list_unref);
  hw_profile_unref (self->profile);
  hw_pairs_clear (&self->nodes);
  g_free (self->stack_nodes);
  g_free (self->node_shares);
  g_free (self->self_shares);
  g_free (self->total_shares);
  g_free (self->inlined);
  g_free (self->thread_lanes);
  g_free (self->charts);
  g_free (self);
}
