/* Finds the frame pointer of a blocked thread, of which the kernel tells only the stack and
 * instruction pointers. Only for the recorder's thread.
 *
 * A walk from those ends at the first frame that needs the register, unless a callee saved it. Its
 * value is then the address of that frame's link to its caller, somewhere up the stack. Locals hold
 * the stale links of earlier calls, and a walk from one of those reaches the outermost frame as
 * well as a true one does. So the place comes from the size of the frame. Where that size varies, a
 * link counts only if every call in its chain can have led to the next frame, and if no other does.
 */
#pragma once

#include "engine/process/hw-address-space.h"
#include "engine/process/hw-blocked-walk.h"

/* What has been learnt of the code in one recording's files. */
typedef struct _HwFrameSearch HwFrameSearch;

HwFrameSearch *hw_frame_search_new (void);
void hw_frame_search_free (HwFrameSearch *self);

/* If @walk ended for want of the frame pointer and that can be found, takes it on from there. */
void hw_frame_search_run (HwFrameSearch *self, HwBlockedWalk *walk, HwAddressSpace *space);
