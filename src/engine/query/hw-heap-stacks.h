/* A heap's dominator tree as a profile, for all that draws, exports or compares stacks. Its
 * functions are types and roots, and its metrics "live" and "objects". Any thread. */
#pragma once

#include "engine/query/hw-heap.h"

/* The root of every stack of a snapshot that lacks part of the heap. */
#define HW_NAME_PARTIAL "[partial snapshot]"

/* Returns a new profile with @profile's facts, of @self's snapshot or else of its baseline. */
HwProfile *hw_heap_dup_stacks (const HwHeap *self, const HwProfile *profile, gboolean of_baseline);

/* Returns a new reference to @profile, or if it has heap snapshots in place of samples, the stacks
 * of the one that is shown first. */
HwProfile *hw_profile_dup_stacks (HwProfile *profile, GCancellable *cancellable, GError **error);

/* Goes by the name, since a snapshot does not say where a type is from. */
HwCodeKind hw_heap_row_get_code_kind (const HwHeapRow *self);
