#include "engine/query/private/hw-missing.h"

static gint64 *
find_sum (HwMissing *self, const HwProfile *profile, const HwFunction *function)
{
  const char *name = profile->strings[function->name];

  if (g_str_equal (name, HW_NAME_UNSAMPLED))
    return &self->unsampled;
  if (g_str_equal (name, HW_NAME_KERNEL_NOT_SAMPLED))
    return &self->kernel;
  return g_str_equal (name, HW_NAME_NOT_RECORDED) ? &self->not_recorded : NULL;
}

HwMissing
hw_missing_sum (const HwProfile *profile, guint32 metric)
{
  g_autofree gint64 **sums = g_new (gint64 *, (gsize) profile->n_functions + 1);
  HwMissing self = { 0 };

  for (guint32 i = 0; i < profile->n_functions; i++)
    sums[i] = find_sum (&self, profile, &profile->functions[i]);

  for (guint32 i = 0; metric < profile->n_metrics && i < profile->n_samples; i++) {
    guint32 stack = profile->samples.stack[i];
    gint64 weight = profile->samples.weights[metric][i];
    guint32 location;

    self.total += weight;
    if (stack == HW_NONE)
      continue;
    location = profile->frames[profile->stacks[stack].frame].location;
    if (sums[profile->locations[location].function] != NULL)
      *sums[profile->locations[location].function] += weight;
  }
  return self;
}
