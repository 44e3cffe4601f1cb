/* Puts one snapshot together from an agent's records. Only for the recorder's thread. */
#pragma once

#include "engine/model/hw-builder.h"
#include "engine/process/hw-managed-names.h"
#include "wire/hw-heap-records.h"

typedef struct _HwHeapIntake HwHeapIntake;

/* It borrows both. */
HwHeapIntake *hw_heap_intake_new (HwBuilder *builder, HwManagedNames *names);
void hw_heap_intake_free (HwHeapIntake *self);

/* Takes any heap record but a step, as an HwRecordHandler does. */
gboolean hw_heap_intake_read (HwHeapIntake *self, const HwRecord *record);

/* Adds the snapshot to the profile, unless it has no objects. @partial, unless NULL, says why some
 * are missing. @self can then only be freed. */
gboolean hw_heap_intake_finish (HwHeapIntake *self, const HwHeapSnapshot *facts,
                                const char *partial);
