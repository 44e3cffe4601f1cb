/* Looks at another thread of this process, without waking it. For one thread of ours at a time, and
 * not for a signal handler. */
#pragma once

#include "agent/core/hw-link.h"

typedef struct _HwBlocked HwBlocked;

/* Returns NULL if there is no memory. */
HwBlocked *hw_blocked_new (const HwLink *link);
void hw_blocked_free (HwBlocked *self);

/* Sets the state, the call and the flags of @poll, for its thread. If that is blocked, returns how
 * many frames its stack has. They last until the next call, and may be nonsense if the thread has
 * run meanwhile.
 */
size_t hw_blocked_walk (HwBlocked *self, HwPollRecord *poll, const HwFrameWord **frames);
/* Sets the scheduler's totals in @poll, if the kernel keeps them. */
void hw_blocked_read_counters (HwPollRecord *poll);

HwPollState hw_blocked_read_state (uint32_t tid);
/* As the kernel has it, or "" if the thread has gone. */
void hw_blocked_read_name (uint32_t tid, char *name, size_t size);
