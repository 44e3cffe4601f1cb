/* Counts allocations under the calling thread's stack. Any thread; no call may interrupt another on
 * the same thread. Nothing is counted unless the mode is on, or while the recording is paused. */
#pragma once

#include "agent/alloc/hw-fingerprint.h"
#include "agent/alloc/hw-ledger.h"

/* Fills @frames with the calling thread's managed stack, innermost first, and returns how many.
 * @walker is for it to use if it wants to. */
typedef size_t (*HwStackReader) (HwWalker *walker, const HwLink *link, HwFrameWord *frames,
                                 size_t max_frames, bool *complete);

/* @frame is that of the wrapper that the target called. */
void hw_alloc_count_block (const void *block, size_t size, const HwCallFrame *frame);
/* Call it before the block is given back. Returns a receipt, or 0 if @block is unknown. */
uint64_t hw_alloc_count_free (const void *block);
void hw_alloc_undo_free (const void *block, uint64_t receipt);

/* A runtime is starting. Returns whether it is to report its objects. If so, what it asks of
 * malloc() does not count, since that would drown them. */
bool hw_alloc_switch_to_objects (void);

/* @type is an announced type's number. */
void hw_alloc_count_object (uint32_t type, size_t size, HwStackReader read_stack);
