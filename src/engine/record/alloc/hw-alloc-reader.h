/* The part of a reader that turns an agent's allocation sites into data sets, the live heap into
 * readings, and at the end the heap at its peak into rows. Only for the recorder's thread. */
#pragma once

#include "engine/record/hw-agent-reader-private.h"

extern const HwAgentPart hw_alloc_part;

/* The bytes of shared memory that each process needs for this, or 0 in other modes. */
guint32 hw_alloc_get_area_size (const HwOptions *options);
