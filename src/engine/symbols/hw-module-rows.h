/* Writes what is known of one module's code into the builder, on the builder's thread.
 *
 * A function gets its row when its name is first known, and its file later, so that frames with
 * lines and frames still without them count as one function. */
#pragma once

#include "engine/model/hw-builder.h"
#include "engine/symbols/common/hw-batch.h"

typedef struct _HwModuleRows HwModuleRows;

/* @module may be HW_NONE. */
HwModuleRows *hw_module_rows_new (HwBuilder *builder, guint32 module);
void hw_module_rows_free (HwModuleRows *self);

/* Returns the location of the innermost of @places, which run from the outermost inward. */
guint32 hw_module_rows_intern_location (HwModuleRows *self, const HwPlace *places, guint n_places);

/* Points the frames of @batch at their answers. */
void hw_module_rows_write (HwModuleRows *self, const HwBatch *batch);
