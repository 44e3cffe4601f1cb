/* Walks the stack of a thread that is blocked, from outside and without waking it. The frames are
 * those that the process's own agent would give. Only for the recorder's thread. */
#pragma once

#include "engine/record/hw-agent-reader-private.h"
#include "engine/record/wait/hw-task.h"

/* One serves all the processes of a recording. */
HwSleepers *hw_sleepers_new (HwRecording *recording);
void hw_sleepers_free (HwSleepers *self);

/* The process has gone, runs another program, or has loaded a library. */
void hw_sleepers_forget (HwSleepers *self, guint32 pid);

/* Copies and walks the stack. It adds no rows, since the thread may have woken in the meantime. */
void hw_sleepers_walk (HwSleepers *self, HwAgentReader *reader, const HwTask *task,
                       const HwTaskPlace *place);
/* Returns the last walk's row in the stacks table. */
guint32 hw_sleepers_intern_stack (HwSleepers *self, gboolean *truncated);
