#include "engine/formats/hw-comparison.h"

#include "engine/model/hw-builder.h"

gboolean
hw_profile_is_comparison (const HwProfile *profile)
{
  return g_strcmp0 (profile->info.origin, HW_COMPARISON_ORIGIN) == 0 &&
         hw_profile_find_metric (profile, HW_METRIC_BEFORE) != HW_NONE &&
         hw_profile_find_metric (profile, HW_METRIC_AFTER) != HW_NONE;
}

/* Returns a new array with @builder's row for each of @profile's stacks. */
static guint32 *
copy_stacks (const HwProfile *profile, HwBuilder *builder)
{
  g_autofree guint32 *frames = g_new (guint32, profile->n_functions + 1);
  guint32 *stacks = g_new (guint32, profile->n_stacks + 1);

  for (guint32 i = 0; i < profile->n_functions; i++)
    frames[i] = hw_builder_intern_named_frame (builder, hw_profile_get_function_name (profile, i),
                                               -1, HW_NONE, profile->functions[i].kind);
  for (guint32 i = 0; i < profile->n_stacks; i++) {
    const HwStack *stack = &profile->stacks[i];
    guint32 function = profile->locations[profile->frames[stack->frame].location].function;

    stacks[i] = hw_builder_intern_stack (
        builder, stack->parent != HW_NONE ? stacks[stack->parent] : HW_NONE, frames[function]);
  }
  return stacks;
}

HwProfile *
hw_comparison_dup_side (const HwProfile *profile, const char *side)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  g_autofree guint32 *stacks = copy_stacks (profile, builder);
  guint32 column = hw_profile_find_metric (profile, side);
  HwMetric metric = profile->metrics[column];
  HwInfo *info = hw_builder_get_info (builder);

  info->origin = g_strdup ("folded");
  info->complete = profile->info.complete;
  info->untimed = TRUE;
  metric.name = hw_builder_intern_string (builder, "samples", -1);
  hw_builder_add (builder, HW_TABLE_METRICS, &metric);
  hw_builder_add (builder, HW_TABLE_PROCESSES, &(HwProcessInfo){ 0 });
  hw_builder_add (builder, HW_TABLE_THREADS, &(HwThread){ .end = -1 });

  for (guint32 i = 0; i < profile->n_samples; i++) {
    const gint64 *weight = &profile->samples.weights[column][i];

    if (*weight != 0)
      hw_builder_add_sample (builder, 0, 0, stacks[profile->samples.stack[i]], 0, weight);
  }
  return hw_builder_snapshot (builder);
}
