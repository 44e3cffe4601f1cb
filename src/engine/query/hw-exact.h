/* What sets the exact modes (calls, alloc, coverage and heap) apart from sampling. Any thread.
 *
 * Their rows come in snapshots: those of one time hold all that happened since the one before. */
#pragma once

#include "engine/query/hw-call-tree.h"
#include "engine/query/hw-text.h"

gboolean hw_profile_is_exact (const HwProfile *profile);
gboolean hw_profile_has_types (const HwProfile *profile);
gboolean hw_profile_has_coverage (const HwProfile *profile);

/* Sets the second metric to the companion count of the first, if @profile has it. */
void hw_query_add_count (HwQuery *query, const HwProfile *profile);

/* How often something was done, and what that cost in all. */
typedef struct {
  gint64 count;
  gint64 weight;
} HwCountedCost;

/* See HW_ROLE_CALLS. */
gboolean hw_metric_is_calls (const HwProfile *profile, const HwMetric *metric);

/* The count that goes with the weight @total, out of @second, which is in the metric @counted. */
HwCountedCost hw_count_of (const HwProfile *profile, const HwMetric *counted, gint64 total,
                           HwCost second);
/* In an inverted tree, it is the count of the innermost function when reached by this path. */
HwCountedCost hw_count_of_node (const HwCallTree *tree, guint32 node);
/* The mean weight, rounded; 0 if there is no count. */
gint64 hw_count_get_mean (HwCountedCost count);
/* Returns it as new text, in which a small mean keeps its fraction: "2.35 ns". */
char *hw_count_dup_mean (HwCountedCost count, const HwMetric *metric, HwTextFlags flags);

/* A translated title for the mean: "Per Call". Not new. */
const char *hw_count_get_mean_title (const HwProfile *profile, const HwMetric *counted);
