#include "ui/analysis/hw-heap-result.h"

#include "engine/query/hw-heap-stacks.h"

HwHeapResult *
hw_heap_result_new (const HwProfile *profile, guint32 snapshot, guint32 baseline,
                    GCancellable *cancellable, GError **error)
{
  HwHeap *heap = hw_heap_new (profile, snapshot, baseline, cancellable, error);
  HwHeapResult *self;

  if (heap == NULL)
    return NULL;
  self = g_new (HwHeapResult, 1);
  *self = (HwHeapResult){ heap, hw_heap_dup_stacks (heap, profile, FALSE),
                          baseline != HW_NONE ? hw_heap_dup_stacks (heap, profile, TRUE) : NULL };
  return self;
}

void
hw_heap_result_free (HwHeapResult *self)
{
  hw_heap_unref (self->heap);
  hw_profile_unref (self->stacks);
  g_clear_pointer (&self->stacks_before, hw_profile_unref);
  g_free (self);
}
