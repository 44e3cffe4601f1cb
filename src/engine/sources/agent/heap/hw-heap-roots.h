/* The roots of one snapshot, which get their names once all that the agent knows of their slots has
 * come. Only for the recorder's thread. */
#pragma once

#include "engine/model/hw-heap-builder.h"
#include "engine/process/hw-managed-names.h"
#include "wire/hw-heap-records.h"

typedef struct _HwHeapRoots HwHeapRoots;

/* It borrows both. */
HwHeapRoots *hw_heap_roots_new (HwBuilder *builder, HwManagedNames *names);
void hw_heap_roots_free (HwHeapRoots *self);

/* Takes a record of a root or of slots. Fails if it makes no sense. */
gboolean hw_heap_roots_read (HwHeapRoots *self, const HwHeapRootRecord *record);

void hw_heap_roots_add_to (HwHeapRoots *self, HwHeapBuilder *heap);
