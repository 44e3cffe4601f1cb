/* The stretches between frames in which GLib's main loop did not get back to waiting for events, as
 * when a handler blocks. Any thread. */
#pragma once

#include "engine/query/hw-lanes.h"

/* Three frames at 60 Hz, which anyone notices. */
#define HW_NOTABLE_FRAME 50000000

/* Returns a new array of HwSpan, with the times and thread of each that is longer than that and
 * follows a frame. @lanes has every thread's wall-clock time. */
GArray *hw_stalls_list (const HwLanes *lanes);

/* Such a call, as to D-Bus, may wait in a loop of its own, in which no frame is drawn. */
gboolean hw_stall_is_sync_call (const HwProfile *profile, guint32 function);
