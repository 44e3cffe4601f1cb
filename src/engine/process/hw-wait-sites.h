/* Tells a lock from a condition. To the kernel both are a futex, so this looks at the functions
 * that wait. Only for the recorder's thread. */
#pragma once

#include "engine/process/hw-address-space.h"
#include "engine/process/hw-wait-cause.h"

typedef struct _HwWaitSites HwWaitSites;

/* One serves all the processes of a recording. */
HwWaitSites *hw_wait_sites_new (void);
void hw_wait_sites_free (HwWaitSites *self);

/* @frames are the thread's, from a walk of @space, innermost first. */
HwWaitCause hw_wait_sites_find_cause (HwWaitSites *self, HwAddressSpace *space,
                                      const HwTaskPlace *place, const HwFrameWord *frames,
                                      gsize n_frames);
