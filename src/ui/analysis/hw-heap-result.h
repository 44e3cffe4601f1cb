/* All that the Heap page shows of one snapshot, or of two. Any thread. */
#pragma once

#include "engine/query/hw-heap.h"

typedef struct {
  HwHeap *heap;
  HwProfile *stacks;        /* its dominator tree, to draw */
  HwProfile *stacks_before; /* NULL except in a comparison */
} HwHeapResult;

/* As hw_heap_new(). */
HwHeapResult *hw_heap_result_new (const HwProfile *profile, guint32 snapshot, guint32 baseline,
                                  GCancellable *cancellable, GError **error);
void hw_heap_result_free (HwHeapResult *self);
