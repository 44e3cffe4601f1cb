/* Turns a trace's begin, end and complete events, in any order, into stacks. One thread at a time.
 */
#pragma once

#include "engine/formats/hw-import.h"

typedef struct _HwSlices HwSlices;

/* @import must outlive it. Threads and frames are its rows, and times have been noted in it. */
HwSlices *hw_slices_new (HwImport *import);
void hw_slices_free (HwSlices *self);

void hw_slices_begin (HwSlices *self, guint32 thread, gint64 time, guint32 frame);
/* @frame is HW_NONE for whichever slice began last. */
void hw_slices_end (HwSlices *self, guint32 thread, gint64 time, guint32 frame);
void hw_slices_add (HwSlices *self, guint32 thread, gint64 start, gint64 end, guint32 frame);

/* Adds a "wall" sample for each stretch of time with one stack, and a warning for each repair. */
void hw_slices_add_samples (HwSlices *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwSlices, hw_slices_free)
