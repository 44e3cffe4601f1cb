/* Wall-clock time by its reason, and the threads that only idle. See hw-query.h for threads and
 * errors. The query's own choice of reasons is not applied, since it is made from these. */
#pragma once

#include "engine/query/hw-query.h"

typedef struct {
  HwProfile *profile;
  gint64 totals[HW_N_WAIT_REASONS];
  gint64 total;
  const guint8 *idle; /* for each thread, whether or not the query hides them */
  guint32 n_idle;
} HwWaitTotals;

/* All are 0 for a profile without reasons. */
HwWaitTotals *hw_wait_totals_new (HwProfile *profile, const HwQuery *query,
                                  GCancellable *cancellable, GError **error);
HwWaitTotals *hw_wait_totals_ref (HwWaitTotals *self);
void hw_wait_totals_unref (HwWaitTotals *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwWaitTotals, hw_wait_totals_unref)
