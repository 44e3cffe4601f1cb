/* Unwinds the copies of running threads' stacks that a sampler outside them takes. One serves all
 * the processes of a recording. Only for the recorder's thread. */
#pragma once

#include "engine/process/hw-process.h"
#include "engine/process/hw-stack-copy.h"

typedef struct _HwCopyWalker HwCopyWalker;

HwCopyWalker *hw_copy_walker_new (HwBuilder *builder, HwSymbolizer *symbolizer, guint max_frames);
void hw_copy_walker_free (HwCopyWalker *self);

/* Whether a sample that was taken inside the kernel has a stack in @process as well. */
gboolean hw_process_has_stack (HwProcess *process, const HwStackCopy *copy);

/* Returns the row in the stacks table. One that was cut off hangs under [truncated]. */
guint32 hw_copy_walker_intern_stack (HwCopyWalker *self, HwProcess *process,
                                     const HwStackCopy *copy, gint64 time, gboolean *truncated);
