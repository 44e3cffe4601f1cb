/* Walks the stack of a thread that is blocked, from outside and without waking it. The frames are
 * those that the process's own agent would give. Only for the recorder's thread. */
#pragma once

#include "engine/linux/hw-task.h"
#include "engine/process/hw-process.h"
#include "engine/process/hw-wait-cause.h"

typedef struct _HwSleepers HwSleepers;

/* One serves all the processes of a recording. */
HwSleepers *hw_sleepers_new (HwBuilder *builder, HwSymbolizer *symbolizer, guint max_frames);
void hw_sleepers_free (HwSleepers *self);

/* Copies and walks the stack. It adds no rows, since the thread may have woken in the meantime. */
void hw_sleepers_walk (HwSleepers *self, HwProcess *process, const HwTask *task,
                       const HwTaskPlace *place, gint64 time);
/* What the thread of the last walk waits for. Ask before its stack is interned. */
HwWaitCause hw_sleepers_find_cause (HwSleepers *self);
/* Returns the last walk's row in the stacks table. */
guint32 hw_sleepers_intern_stack (HwSleepers *self, gboolean *truncated);
