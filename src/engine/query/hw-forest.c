#include "engine/query/hw-forest.h"

#include "engine/query/hw-exact.h"
#include "engine/query/hw-idle.h"
#include "engine/query/hw-sample-filter.h"
#include "engine/query/private/hw-result.h"

/* Samples are summed in batches that stay in the cache, and most lie wholly in or out of a range.
 */
#define BATCH (1 << 12)
/* One group's samples lie far apart, so they are asked for this many turns early. */
#define AHEAD 24

/* Until the steps are known, the forest's leaves are stacks. */
typedef struct {
  HwForest *forest;
  HwProfile *profile;
  const HwQuery *query;
  const HwColumns *columns;
  const guint32 *groups; /* for each thread; HW_NONE if it is not chosen */
  gboolean every_thread;
  guint32 n_samples;
  GCancellable *cancellable;
  HwSampleFilter filter;
} Summer;

static gsize
count_in_range (const Summer *self, gsize first, gsize end)
{
  const gint64 *times = self->profile->samples.time;
  const guint64 from = self->query->from;
  const guint64 span = self->query->to - (self->query->to != HW_TIME_MAX) - from;
  gsize count = 0;

  if (span == G_MAXUINT64)
    return end - first;
  for (gsize i = first; i < end; i++)
    count += times[i] - from <= span;
  return count;
}

static inline guint32
find_group (const Summer *self, guint32 row)
{
  return hw_sample_filter_takes (&self->filter, row)
             ? self->groups[self->profile->samples.thread[row]]
             : HW_NONE;
}

static inline gint64
weigh (const Summer *self, guint column, guint32 row)
{
  return hw_sample_filter_clip (
      &self->filter, row, self->profile->samples.weights[self->columns->metrics[column]][row]);
}

static void
sum_batch_filtered (const Summer *self, gsize first, gsize end)
{
  for (gsize i = first; i < end; i++) {
    gint64 *sums =
        self->forest->weights + (gsize) self->profile->samples.stack[i] * self->forest->n_columns;

    if (find_group (self, i) == HW_NONE)
      continue;
    for (guint c = 0; c < self->columns->length; c++)
      sums[c] += weigh (self, c, i);
  }
}

static void
sum_batch (const Summer *self, gsize first, gsize end)
{
  const HwSamples *samples = &self->profile->samples;
  const gsize stride = self->forest->n_columns;
  gsize n_in_range = count_in_range (self, first, end);

  for (guint c = 0; n_in_range > 0 && c < self->columns->length; c++) {
    const gint64 *weights = samples->weights[self->columns->metrics[c]];
    gint64 *sums = self->forest->weights + c;

    if (n_in_range == end - first && self->every_thread) {
      for (gsize i = first; i < end; i++)
        sums[samples->stack[i] * stride] += weights[i];
      continue;
    }
    for (gsize i = first; i < end; i++) {
      gint64 chosen = hw_query_covers (self->query, samples->time[i]) &
                      (self->groups[samples->thread[i]] != HW_NONE);

      sums[samples->stack[i] * stride] += weights[i] & -chosen;
    }
  }
}

/* Without grouping, leaf i is simply stack i. */
static gboolean
sum_by_stack (const Summer *self, HwStackSums **sums, GError **error)
{
  HwForest *forest = self->forest;
  gsize size = ((gsize) self->profile->n_stacks + 1) * forest->n_columns * sizeof (gint64);
  const gint64 *known =
      sums != NULL ? hw_stack_sums_find (*sums, self->profile, self->query) : NULL;

  forest->groups[forest->n_groups++] = (HwLeafGroup){ { HW_ITEM_ROOT, 0 }, 0 };
  forest->leaves = hw_rows_new (self->profile->n_stacks);
  forest->weights = known != NULL ? g_memdup2 (known, size) : g_malloc0 (size);
  for (; forest->n_leaves < self->profile->n_stacks; forest->n_leaves++)
    forest->leaves[forest->n_leaves] = forest->n_leaves;
  if (known != NULL)
    return TRUE;

  for (gsize first = 0; first < self->n_samples; first += BATCH) {
    if (hw_is_cancelled_at (first, self->cancellable, error))
      return FALSE;
    (self->filter.wall != NULL || self->filter.type != 0 ? sum_batch_filtered : sum_batch) (
        self, first, MIN (first + BATCH, self->n_samples));
  }
  if (sums != NULL) {
    g_clear_pointer (sums, hw_stack_sums_unref);
    *sums = hw_stack_sums_new (self->profile, self->query, forest->weights, size);
  }
  return TRUE;
}

/* Returns the chosen samples in order of group, and sets where each group's end in @ends, which is
 * zeroed and has one entry more. */
static guint32 *
sort_by_group (const Summer *self, guint32 n_groups, guint32 *ends)
{
  guint32 *rows;

  for (guint32 row = 0; row < self->n_samples; row++) {
    guint32 group = find_group (self, row);

    if (group != HW_NONE)
      ends[group + 1]++;
  }
  for (guint32 group = 0; group < n_groups; group++)
    ends[group + 1] += ends[group];

  rows = hw_renew_large (guint32, NULL, (gsize) ends[n_groups] + 1);
  for (guint32 row = 0; row < self->n_samples; row++) {
    guint32 group = find_group (self, row);

    if (group != HW_NONE)
      rows[ends[group]++] = row;
  }
  return rows;
}

/* One group at a time, so that an array by stack finds a sum and nothing is hashed. */
static gboolean
sum_by_group (const Summer *self, HwItemKind kind, guint32 n_groups, GError **error)
{
  HwForest *forest = self->forest;
  const HwSamples *samples = &self->profile->samples;
  g_autofree guint32 *ends = g_new0 (guint32, (gsize) n_groups + 1);
  g_autofree guint32 *rows = sort_by_group (self, n_groups, ends);
  g_autofree guint32 *latest = g_new0 (guint32, (gsize) self->profile->n_stacks + 1); /* plus one */
  gsize most = MIN (ends[n_groups], (guint64) n_groups * self->profile->n_stacks) + 1;
  gsize n_columns = forest->n_columns;

  forest->leaves = hw_renew_large (guint32, NULL, most);
  forest->weights = hw_renew_large (gint64, NULL, most * n_columns);
  for (guint32 group = 0, i = 0; group < n_groups; group++) {
    guint32 first_leaf = forest->n_leaves;

    forest->groups[forest->n_groups++] = (HwLeafGroup){ { kind, group }, first_leaf };
    for (; i < ends[group]; i++) {
      guint32 stack = samples->stack[rows[i]];
      gboolean is_new = latest[stack] <= first_leaf;
      gint64 *sums;

      if (hw_is_cancelled_at (i, self->cancellable, error))
        return FALSE;
      if (i + AHEAD < ends[group]) {
        __builtin_prefetch (&samples->stack[rows[i + AHEAD]]);
        __builtin_prefetch (&samples->weights[self->columns->metrics[0]][rows[i + AHEAD]]);
      }
      if (is_new) {
        forest->leaves[forest->n_leaves++] = stack;
        latest[stack] = forest->n_leaves;
      }
      sums = forest->weights + (latest[stack] - 1) * n_columns;
      for (guint c = 0; c < self->columns->length; c++)
        sums[c] = (is_new ? 0 : sums[c]) + weigh (self, c, rows[i]);
    }
  }
  return TRUE;
}

static gboolean
sum (HwForest *self, HwProfile *profile, const HwQuery *query, const HwColumns *columns,
     HwStackSums **sums, GCancellable *cancellable, GError **error)
{
  HwItemKind kind = hw_query_get_group_kind (query);
  guint32 n_groups = MAX (MAX (profile->n_threads, profile->n_processes), 1);
  g_autofree guint8 *mask = hw_idle_dup_thread_mask (profile, query);
  g_autofree guint32 *groups = hw_rows_new (profile->n_threads);
  guint32 n_samples = query->from < query->to && columns->length > 0 ? profile->n_samples : 0;
  Summer summer = { self,      profile,     query,
                    columns,   groups,      TRUE,
                    n_samples, cancellable, hw_sample_filter (profile, query) };

  for (guint32 i = 0; i < profile->n_threads; i++) {
    if (mask[i])
      groups[i] = kind == HW_ITEM_PROCESS ? profile->threads[i].process : i;
    else
      summer.every_thread = FALSE;
  }

  self->n_columns = MAX (columns->length, 1);
  self->groups = g_new0 (HwLeafGroup, (gsize) n_groups + 1);
  return kind == HW_ITEM_ROOT ? sum_by_stack (&summer, sums, error)
                              : sum_by_group (&summer, kind, n_groups, error);
}

static gboolean
has_weight (const HwForest *self, guint32 leaf)
{
  gint64 bits = 0;

  for (guint c = 0; c < self->n_columns; c++)
    bits |= self->weights[(gsize) leaf * self->n_columns + c];
  return bits != 0;
}

/* Calls to a hidden function are not calls to its caller. The leaves are still stacks. */
static void
forget_hidden_calls (HwForest *self, const HwProfile *profile, const HwColumns *columns,
                     const HwStackSteps *steps)
{
  for (guint c = 0; c < columns->length; c++) {
    if (!hw_metric_is_calls (profile, &profile->metrics[columns->metrics[c]]))
      continue;
    for (guint32 leaf = 0; leaf < self->n_leaves; leaf++) {
      if (steps->handed_up[self->leaves[leaf]])
        self->weights[(gsize) leaf * self->n_columns + c] = 0;
    }
  }
}

/* Turns stacks into steps, and leaves out the leaves and groups that come to nothing. */
static void
settle_leaves (HwForest *self, const guint32 *steps)
{
  const gsize n_columns = self->n_columns;
  guint32 n_groups = 0;
  guint32 n_leaves = 0;

  self->groups[self->n_groups].first_leaf = self->n_leaves;
  for (guint32 i = 0, leaf = 0; i < self->n_groups; i++) {
    HwLeafGroup group = { self->groups[i].item, n_leaves };

    for (; leaf < self->groups[i + 1].first_leaf; leaf++) {
      if (!has_weight (self, leaf) || steps[self->leaves[leaf]] == HW_NONE)
        continue;
      for (gsize c = 0; c < n_columns; c++)
        self->weights[n_leaves * n_columns + c] = self->weights[leaf * n_columns + c];
      self->leaves[n_leaves++] = steps[self->leaves[leaf]];
    }
    if (n_leaves > group.first_leaf)
      self->groups[n_groups++] = group;
  }
  self->groups[n_groups].first_leaf = n_leaves;
  self->n_groups = n_groups;
  self->n_leaves = n_leaves;
}

static void
mark_inlined (HwForest *self, const HwProfile *profile)
{
  guint32 first = 0;

  while (first < profile->n_locations && profile->locations[first].caller == HW_NONE)
    first++;
  if (first == profile->n_locations)
    return;

  self->inlined = g_malloc ((gsize) self->n_steps + 1);
  for (guint32 i = 0; i < self->n_steps; i++)
    self->inlined[i] = self->steps[i].location != HW_NONE &&
                       profile->locations[self->steps[i].location].caller != HW_NONE;
}

gboolean
hw_forest_init (HwForest *self, HwProfile *profile, const HwQuery *query, const HwColumns *columns,
                HwStackSums **sums, GCancellable *cancellable, GError **error)
{
  g_autofree guint8 *wanted = g_malloc0 ((gsize) profile->n_stacks + 1);
  g_auto (HwStackSteps) steps = { 0 };

  if (!sum (self, profile, query, columns, sums, cancellable, error))
    return FALSE;
  for (guint32 leaf = 0; leaf < self->n_leaves; leaf++)
    wanted[self->leaves[leaf]] |= has_weight (self, leaf);
  if (!hw_steps_init (&steps, profile, query, wanted, cancellable, error))
    return FALSE;

  forget_hidden_calls (self, profile, columns, &steps);
  settle_leaves (self, steps.leaves);
  self->steps = g_steal_pointer (&steps.steps);
  self->n_steps = steps.n_steps;
  mark_inlined (self, profile);
  return TRUE;
}

void
hw_forest_clear (HwForest *self)
{
  g_free (self->steps);
  g_free (self->inlined);
  g_free (self->leaves);
  g_free (self->weights);
  g_free (self->groups);
  *self = (HwForest){ 0 };
}
