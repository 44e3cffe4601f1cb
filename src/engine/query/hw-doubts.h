/* Why a comparison of two totals may not hold: a run that crashed or was cut short, runs that ended
 * in different ways, or data that one of them lacks. See hw-query.h for threads and errors. */
#pragma once

#include "engine/query/hw-query.h"

typedef struct _HwDoubts HwDoubts;

/* @totals is what @query selects of each, the earlier first, in the unit of @metric. */
HwDoubts *hw_doubts_new (HwProfile *before, HwProfile *after, const HwQuery *query,
                         const HwMetric *metric, const gint64 totals[2], GCancellable *cancellable,
                         GError **error);
void hw_doubts_free (HwDoubts *self);

/* Whether a run has no figure at all in the metric, so that its total means nothing. */
gboolean hw_doubts_is_unmeasured (const HwDoubts *self);

/* Whether the total grew by more than @threshold per cent. */
gboolean hw_is_over_threshold (long double before, long double after, double threshold);

/* Returns new, translated sentences: none if the answer of hw_is_over_threshold() holds whatever
 * the missing data was. With a @threshold of INFINITY the question is whether the total grew, and
 * gaps of under 1% of it are passed over. */
GStrv hw_doubts_list (const HwDoubts *self, double threshold);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwDoubts, hw_doubts_free)
