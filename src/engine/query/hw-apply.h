/* Turns a query's samples into a profile of their own, for exporters. See hw-query.h for threads
 * and errors. */
#pragma once

#include "engine/query/hw-query.h"

/* Returns a new reference to a profile with the samples, spans and readings that @query selects,
 * and its transforms applied. Times, lines and every metric are kept, and the query's metric comes
 * first. Processes and threads that are not chosen are left out, so rows may differ from
 * @profile's. `invert` turns each stack over, and grouping puts it under a function of kind
 * HW_CODE_MARKER named by hw_item_dup_label(). A query that changes nothing gives @profile. */
HwProfile *hw_query_apply (const HwQuery *query, HwProfile *profile, GCancellable *cancellable,
                           GError **error);
