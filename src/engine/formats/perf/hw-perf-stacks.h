/* Makes a stack of a perf.data sample: from its chain of addresses, the processor's record of
 * calls, or its copy of the stack. One thread at a time. */
#pragma once

#include "engine/formats/perf/hw-perf-fields.h"
#include "engine/formats/perf/hw-perf-file.h"
#include "engine/formats/perf/hw-perf-kernel.h"

typedef struct _HwPerfStacks HwPerfStacks;

/* It borrows all three. */
HwPerfStacks *hw_perf_stacks_new (const HwPerfFile *file, HwSymbolizer *symbolizer,
                                  HwPerfKernel *kernel);
void hw_perf_stacks_free (HwPerfStacks *self);

/* Returns the row in the stacks table. */
guint32 hw_perf_stacks_intern (HwPerfStacks *self, HwProcess *process, const HwPerfFields *sample,
                               gint64 time, gboolean *truncated);
/* Says why stacks are cut off, if many are. */
void hw_perf_stacks_finish (HwPerfStacks *self);
