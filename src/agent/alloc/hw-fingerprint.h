/* Tells whether the calling thread's stack is one that it has had before, at a fraction of the cost
 * of naming its frames. Any thread.
 *
 * It follows only the stack and frame pointers, through plain frames on the thread's own stack, and
 * hashes the return addresses. Anything else is left to the unwinder. */
#pragma once

#include "agent/core/hw-walk.h"

/* Walks go this far beyond the depth, since the agent's own frames are dropped afterwards. */
#define HW_SPARE_FRAMES 16

/* The frame of a function that keeps a frame pointer, as using HW_THIS_FRAME makes it do. */
typedef struct {
  uintptr_t caller_frame;
  uintptr_t return_address;
} HwCallFrame;

#define HW_THIS_FRAME ((const HwCallFrame *) __builtin_frame_address (0))

/* How to leave a frame. Distances are in bytes below the caller's stack pointer. */
typedef struct {
  bool from_fp;
  uint32_t size;     /* where the stack pointer is, or with @from_fp the frame pointer */
  uint32_t saved_fp; /* where the caller's frame pointer is; 0 if it is still in its register */
} HwLayout;

typedef bool (*HwLayoutFinder) (uintptr_t return_address, HwLayout *layout);

/* From now on, @finder is asked about code that has no unwind entry. */
void hw_fingerprint_set_runtime (HwLayoutFinder finder);

/* Returns a hash of the return addresses from @frame outwards, or 0 if it cannot tell. */
uint64_t hw_fingerprint_take (HwWalker *walker, const HwLink *link, const HwCallFrame *frame);
/* The same, and writes the addresses to @trace, with a 0 after them. */
uint64_t hw_fingerprint_trace (HwWalker *walker, const HwLink *link, const HwCallFrame *frame,
                               uintptr_t *trace);

/* Code is being unloaded, and other code may come to have its addresses. */
void hw_fingerprint_forget_code (void);

/* Fingerprints can be compared only while this stays the same. */
uint32_t hw_fingerprint_get_generation (void);
