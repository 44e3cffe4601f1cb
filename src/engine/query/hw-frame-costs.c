#include "engine/query/hw-frame-costs.h"

#include "engine/query/hw-idle.h"
#include "engine/query/hw-sample-filter.h"
#include "engine/query/hw-spare.h"
#include "engine/query/hw-steps.h"
#include "engine/query/private/hw-result.h"

/* Returns a new array with the weight of each stack. */
static gint64 *
sum_by_stack (const HwProfile *profile, const HwQuery *query)
{
  const HwSamples *samples = &profile->samples;
  g_autofree guint8 *threads = hw_idle_dup_thread_mask (profile, query);
  HwSampleFilter filter = hw_sample_filter (profile, query);
  gint64 *weights = g_new0 (gint64, (gsize) profile->n_stacks + 1);
  guint32 metric = hw_query_get_metric (query, profile);

  for (guint32 i = 0; metric != HW_NONE && i < profile->n_samples; i++) {
    if (threads[samples->thread[i]] && hw_sample_filter_takes (&filter, i))
      weights[samples->stack[i]] += hw_sample_filter_clip (&filter, i, samples->weights[metric][i]);
  }
  return weights;
}

/* Returns a new array that is set for each step at or below a marked function. */
static guint8 *
find_steps_inside (const HwStackSteps *steps, const guint8 *marks)
{
  guint8 *inside = g_malloc0 ((gsize) steps->n_steps + 1);

  for (guint32 i = 0; i < steps->n_steps; i++) {
    const HwStackStep *step = &steps->steps[i];

    inside[i] =
        hw_is_marked (marks, step->function) || (step->parent != HW_NONE && inside[step->parent]);
  }
  return inside;
}

/* Returns a new array: for each location, the innermost marked one at or around it, or HW_NONE. */
static guint32 *
find_own_locations (const HwProfile *profile, const guint8 *marks)
{
  guint32 *own = hw_rows_new (profile->n_locations);

  for (guint32 i = 0; i < profile->n_locations; i++) {
    const HwLocation *location = &profile->locations[i];

    if (hw_is_marked (marks, location->function))
      own[i] = i;
    else if (location->caller != HW_NONE)
      own[i] = own[location->caller];
  }
  return own;
}

GArray *
hw_frame_costs_new (const HwProfile *profile, const HwQuery *query, const HwKey *function,
                    gint64 *total, GCancellable *cancellable, GError **error)
{
  g_autofree guint8 *marks = hw_dup_function_marks (profile, function);
  g_autofree guint32 *own = find_own_locations (profile, marks);
  g_autofree guint32 *innermost = hw_rows_new (profile->n_stacks);
  g_autofree guint32 *rows = hw_rows_new (profile->n_frames);
  g_autofree gint64 *weights = NULL;
  g_autofree guint8 *inside = NULL;
  g_auto (HwStackSteps) steps = { 0 };
  g_autoptr (HwQuery) sparing = hw_query_copy (query);
  GArray *costs;

  hw_query_spare_function (sparing, function);
  if (!hw_query_check (query, profile, error) ||
      !hw_steps_init (&steps, profile, sparing, NULL, cancellable, error))
    return NULL;
  weights = sum_by_stack (profile, query);
  inside = find_steps_inside (&steps, marks);

  costs = g_array_new (FALSE, FALSE, sizeof (HwFrameCost));
  *total = 0;
  for (guint32 i = 0; i < profile->n_stacks; i++) {
    const HwStack *stack = &profile->stacks[i];
    HwFrameCost *cost;
    guint32 frame;

    if (own[profile->frames[stack->frame].location] != HW_NONE)
      innermost[i] = i;
    else if (stack->parent != HW_NONE)
      innermost[i] = innermost[stack->parent];
    if (weights[i] == 0 || steps.leaves[i] == HW_NONE)
      continue;
    *total += weights[i];
    if (innermost[i] == HW_NONE || !inside[steps.leaves[i]])
      continue;

    frame = profile->stacks[innermost[i]].frame;
    if (rows[frame] == HW_NONE) {
      rows[frame] = costs->len;
      g_array_append_vals (costs, &(HwFrameCost){ frame, own[profile->frames[frame].location] }, 1);
    }
    cost = &g_array_index (costs, HwFrameCost, rows[frame]);
    cost->total += weights[i];
    cost->self += innermost[i] == i ? weights[i] : 0;
  }
  return costs;
}
