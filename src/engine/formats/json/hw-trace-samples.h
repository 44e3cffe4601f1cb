/* A trace's own samples: the list "samples" and events of phase P, whose stacks are in the table
 * "stackFrames", which may come after them. One thread at a time. */
#pragma once

#include "engine/formats/json/hw-json.h"

typedef struct _HwTraceSamples HwTraceSamples;

/* @import must outlive it. */
HwTraceSamples *hw_trace_samples_new (HwImport *import);
void hw_trace_samples_free (HwTraceSamples *self);

/* Takes the value of "stackFrames". */
void hw_trace_samples_read_frames (HwTraceSamples *self, HwJson *json);
/* These take the value of a sample's "sf" or "stack", and return its node, or HW_NONE. */
guint32 hw_trace_samples_take_reference (HwTraceSamples *self, HwJson *json);
guint32 hw_trace_samples_take_stack (HwTraceSamples *self, HwJson *json);

void hw_trace_samples_add (HwTraceSamples *self, guint32 thread, gint64 time, guint32 node,
                           HwDecimal weight);
/* Adds them all to the import. */
void hw_trace_samples_finish (HwTraceSamples *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwTraceSamples, hw_trace_samples_free)
