/* Counts a native allocator's blocks. Any thread; no call may interrupt another on the same thread.
 */
#pragma once

#include "agent/alloc/hw-fingerprint.h"

/* @frame is that of the wrapper that the target called. */
void hw_blocks_count (const void *block, size_t size, const HwCallFrame *frame);
/* Call it before the block is given back. Returns a receipt, or 0 if @block is unknown. */
uint64_t hw_blocks_count_free (const void *block);
void hw_blocks_undo_free (const void *block, uint64_t receipt);

/* The same for @size bytes from mmap(), which are whole pages. Returns their site, or 0. */
uint32_t hw_blocks_count_mapping (size_t size, const HwCallFrame *frame);

/* @observe is called, inside the wrapper, for each new stack that has an interpreter in it. */
typedef void (*HwInterpreterObserver) (HwInterpreterState *state);
void hw_blocks_set_observer (HwInterpreterObserver observe);

/* From now on, the others do nothing. */
void hw_blocks_stop (void);
