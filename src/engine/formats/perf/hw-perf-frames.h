/* Turns the frames of one `perf script` sample after another into stacks. One thread at a time. */
#pragma once

#include "engine/formats/hw-import.h"
#include "engine/formats/perf/hw-perf-line.h"

typedef struct _HwPerfFrames HwPerfFrames;

/* @import must outlive it. */
HwPerfFrames *hw_perf_frames_new (HwImport *import);
void hw_perf_frames_free (HwPerfFrames *self);

/* Adds the caller of the frames so far, from the parts that hw_perf_split_address() gives. */
void hw_perf_frames_add (HwPerfFrames *self, HwSlice address, HwSlice place);
/* For the frame that was added last. There must be one. */
void hw_perf_frames_set_source (HwPerfFrames *self, const HwPerfSource *source);
guint hw_perf_frames_count (HwPerfFrames *self);
/* Returns the stack, or HW_NONE for no frames, and starts the next. */
guint32 hw_perf_frames_take_stack (HwPerfFrames *self);
/* Call it after the last stack. It edits functions, so none may be interned afterwards. */
void hw_perf_frames_settle (HwPerfFrames *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwPerfFrames, hw_perf_frames_free)
