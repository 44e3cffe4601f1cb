/* Works out the rows of one heap snapshot. Private to the queries. See hw-query.h for threads and
 * errors. */
#pragma once

#include "engine/query/hw-heap.h"

/* Fills the total and the rows of @heap, for its snapshot of @profile. */
gboolean hw_heap_analyse (HwHeap *heap, const HwProfile *profile, GCancellable *cancellable,
                          GError **error);
