/* What Hotwick knows of a metric beyond its unit. Any thread.
 *
 * It all follows from the metric's name, so a session or another tool's file need not hold it. */
#pragma once

#include "engine/model/hw-profile.h"

/* What a metric means to the code that treats it specially. */
typedef enum {
  HW_ROLE_COST, /* any other weight, which is only summed */
  HW_ROLE_CPU_TIME,
  HW_ROLE_WALL_TIME,
  HW_ROLE_AWAIT_TIME,
  HW_ROLE_SAMPLES,
  /* Entries to a stack's innermost function. Unlike a cost, those belong to that function alone:
   * they are not part of its caller's count, and go if it is hidden. */
  HW_ROLE_CALLS,
  HW_ROLE_LINE_HITS,
  HW_ROLE_ALLOCATED_BYTES,
  HW_ROLE_ALLOCATIONS,
  HW_ROLE_LIVE_BYTES, /* of a heap's objects, whose dominators are their stacks */
  HW_ROLE_LEAKED_BYTES,
  HW_ROLE_SUPPRESSED_BYTES,
  HW_ROLE_PEAK_BYTES,
  HW_ROLE_TEMPORARY,
  HW_ROLE_MAPPED_BYTES,
} HwMetricRole;

typedef struct {
  const char *name;
  const char *title; /* pass it through gettext; NULL if the name serves */
  HwMetricRole role;
  gboolean never_negative;
  const char *count; /* the name of its companion; see hw_metric_find_count() */
} HwMetricType;

/* Returns a row that lasts for ever. For NULL or an unknown @name, it is a plain cost's. */
const HwMetricType *hw_metric_type_find (const char *name);

HwMetricRole hw_metric_get_role (const HwProfile *profile, const HwMetric *metric);

/* Returns the index of the first metric with @role, or HW_NONE. */
guint32 hw_profile_find_role (const HwProfile *profile, HwMetricRole role);

/* Returns the index of the metric that counts how often @metric's cost was paid, or HW_NONE. For a
 * time that names no companion, it is the calls. */
guint32 hw_metric_find_count (const HwProfile *profile, const HwMetric *metric);

/* The heap's readings are the sum of all processes, and a managed one's heap is not among them. */
static inline gboolean
hw_counter_is_measured (const HwProfile *profile, HwCounter counter)
{
  return counter != HW_COUNTER_HEAP || profile->samples.type == NULL;
}
