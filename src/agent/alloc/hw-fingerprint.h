/* Tells whether the calling thread's stack is one that it has had before, at a fraction of the cost
 * of naming its frames. Any thread.
 *
 * It follows only the stack and frame pointers, through plain frames on the thread's own stack, and
 * hashes the return addresses. Anything else is left to the unwinder. */
#pragma once

#include "agent/core/hw-walk.h"

/* Walks go this far beyond the depth, since the agent's own frames are dropped afterwards. */
#define HW_SPARE_FRAMES 16

/* A function's frame, as __builtin_frame_address (0) gives it. */
typedef struct {
  uintptr_t caller_frame;
  uintptr_t return_address;
} HwCallFrame;

/* Returns a hash of the return addresses from @frame outwards, or 0 if it cannot tell. */
uint64_t hw_fingerprint_take (HwWalker *walker, const HwLink *link, const HwCallFrame *frame);

/* Code is being unloaded, and other code may come to have its addresses. */
void hw_fingerprint_forget_code (void);

/* Fingerprints can be compared only while this stays the same. */
uint32_t hw_fingerprint_get_era (void);
