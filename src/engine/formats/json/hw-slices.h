/* Turns a trace's begin, end and complete events, in any order, into stacks. One thread at a time.
 */
#pragma once

#include "engine/formats/hw-import.h"

typedef struct _HwSlices HwSlices;

/* Threads and frames are the import's rows, and times have been noted in it. */
typedef struct {
  gint64 start, end;
  guint32 track; /* the slices of one track nest */
  guint32 thread, frame;
} HwTimeSlice;

/* @import must outlive it. The time goes to the metric "async" if @is_async, or else to "wall". */
HwSlices *hw_slices_new (HwImport *import, gboolean is_async);
void hw_slices_free (HwSlices *self);

void hw_slices_add (HwSlices *self, const HwTimeSlice *slice);
/* These two use only the start of @mark. An end whose frame is HW_NONE closes whichever slice began
 * last. */
void hw_slices_begin (HwSlices *self, const HwTimeSlice *mark);
void hw_slices_end (HwSlices *self, const HwTimeSlice *mark);

/* Adds a sample for each stretch of time with one stack, and a warning for each repair.
 * Returns the slices as they were before any was shortened, which belong to @self. */
const HwTimeSlice *hw_slices_add_samples (HwSlices *self, guint *n_slices);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwSlices, hw_slices_free)
