#include "engine/model/hw-metrics.h"

#include <glib/gi18n.h>

/* To add a metric, add a row. */
static const HwMetricType types[] = {
  { "cpu", N_ ("CPU time"), HW_ROLE_CPU_TIME, .never_negative = TRUE },
  { "wall", N_ ("Wall-clock time"), HW_ROLE_WALL_TIME, .never_negative = TRUE },
  { "await", N_ ("Await time"), HW_ROLE_AWAIT_TIME, .never_negative = TRUE },
  { "samples", N_ ("Samples"), HW_ROLE_SAMPLES, .never_negative = TRUE },
  { "calls", N_ ("Calls"), HW_ROLE_CALLS, .never_negative = TRUE },
  { "lines", N_ ("Line hits"), HW_ROLE_LINE_HITS, .never_negative = TRUE },
  { "bytes", N_ ("Bytes allocated"), HW_ROLE_ALLOCATED_BYTES, .count = "allocations" },
  { "allocations", N_ ("Allocations"), HW_ROLE_ALLOCATIONS },
  { "live", N_ ("Live bytes"), HW_ROLE_LIVE_BYTES, .never_negative = TRUE },
  { "objects", N_ ("Live objects"), .never_negative = TRUE },
  { "leaked", N_ ("Bytes leaked"), HW_ROLE_LEAKED_BYTES },
  { "suppressed", N_ ("Leaks suppressed"), HW_ROLE_SUPPRESSED_BYTES },
  { "peak", N_ ("Bytes at peak"), HW_ROLE_PEAK_BYTES },
  { "temporary", N_ ("Temporary allocations"), HW_ROLE_TEMPORARY },
  { "mmap", N_ ("Bytes mapped"), HW_ROLE_MAPPED_BYTES },
  { "mmap-leaked", N_ ("Bytes left mapped"), HW_ROLE_MAPPED_BYTES },
  { "before", N_ ("Before") },
  { "after", N_ ("After") },
  { "async", N_ ("Asynchronous time") },
  { "managed", N_ ("Time in managed code") },
  /* pprof's heap profiles. */
  { "alloc_space", NULL, HW_ROLE_ALLOCATED_BYTES },
  { "alloc_objects", NULL, HW_ROLE_ALLOCATIONS },
};

const HwMetricType *
hw_metric_type_find (const char *name)
{
  static const HwMetricType cost = { .role = HW_ROLE_COST };

  for (gsize i = 0; i < G_N_ELEMENTS (types); i++) {
    if (g_strcmp0 (types[i].name, name) == 0)
      return &types[i];
  }
  return &cost;
}

HwMetricRole
hw_metric_get_role (const HwProfile *profile, const HwMetric *metric)
{
  return hw_metric_type_find (profile->strings[metric->name])->role;
}

guint32
hw_profile_find_role (const HwProfile *profile, HwMetricRole role)
{
  for (guint32 i = 0; i < profile->n_metrics; i++) {
    if (hw_metric_get_role (profile, &profile->metrics[i]) == role)
      return i;
  }
  return HW_NONE;
}

guint32
hw_metric_find_count (const HwProfile *profile, const HwMetric *metric)
{
  const char *count = hw_metric_type_find (profile->strings[metric->name])->count;

  if (count != NULL)
    return hw_profile_find_metric (profile, count);
  return metric->unit == HW_UNIT_NANOSECONDS ? hw_profile_find_role (profile, HW_ROLE_CALLS)
                                             : HW_NONE;
}
