/* One function's cost, with its callers and callees. See hw-query.h for threads and errors.
 *
 * The query's `invert` and `group` make no difference. */
#pragma once

#include "engine/query/hw-call-tree.h"

/* A sample counts once for each different caller, so with recursion shares add up to over 1. */
typedef struct {
  HwItem item;
  gint64 weight; /* of the samples that have this call on their stack */
  double share;  /* of the function's total */
  HwCost second; /* the called function's second metric in this call: `self` counts the calls */
} HwCall;

typedef struct {
  HwProfile *profile;
  HwMetric metric;
  HwMetric second_metric;
  gboolean has_second;
  gboolean found; /* the function is in the query's samples. If not, it has no cost or calls */
  HwItem item;
  HwCost cost;
  HwCost second;
  gint64 total;          /* of all the query's samples */
  const HwCall *callers; /* the heaviest first */
  const HwCall *callees;
  guint32 n_callers;
  guint32 n_callees;
} HwCallers;

HwCallers *hw_callers_new (HwProfile *profile, const HwQuery *query, const HwKey *function,
                           GCancellable *cancellable, GError **error);
HwCallers *hw_callers_ref (HwCallers *self);
void hw_callers_unref (HwCallers *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwCallers, hw_callers_unref)
