/* This process's account of its allocations: the sites in shared memory, and in private the blocks
 * that are alive. Any thread, but never from a signal handler that has interrupted one of these.
 *
 * No stack is walked under a lock, and the recorder takes none. A site's counts are only ever
 * raised by its own thread, and need none. */
#pragma once

#include "agent/alloc/hw-live-blocks.h"
#include "agent/core/hw-link.h"

typedef struct _HwAllocTracker HwAllocTracker;

/* What an allocation stands for. It is more than itself only when sampling by bytes. */
typedef struct {
  uint64_t bytes;
  uint64_t count;
} HwWeight;

typedef struct {
  const HwFrameWord *frames; /* innermost first */
  size_t n_frames;
  bool complete;
  uint32_t tid;
  uint32_t type;
  HwSiteKind kind;
  uint32_t size;       /* see hw-size-class.h */
  uint32_t generation; /* a bare address means the same code only within one */
} HwSiteKey;

/* Returns NULL unless allocations are being recorded. @link may be NULL. */
HwAllocTracker *hw_alloc_tracker_get (const HwLink *link);

/* Gives back its private memory. Only once no other thread can use it. */
void hw_alloc_tracker_close (void);

/* Raises one of the header's flags, in forked children too. */
void hw_alloc_tracker_set_flag (HwAllocTracker *self, uint32_t flag);

/* Always returns a site: when the area is full, one that says so. */
uint32_t hw_alloc_tracker_intern_site (HwAllocTracker *self, const HwSiteKey *key);

/* For what is not remembered here, such as an object. */
void hw_alloc_tracker_add (HwAllocTracker *self, uint32_t site, HwWeight weight);
/* For the thread that allocated them. @count wraps around to take some back. */
void hw_alloc_tracker_add_temporary (HwAllocTracker *self, uint32_t site, uint64_t count);
/* For a site of mappings, under their own lock. @bytes wraps around for fewer. */
void hw_alloc_tracker_add_mapped (HwAllocTracker *self, uint32_t site, uint64_t bytes);

void hw_alloc_tracker_add_block (HwAllocTracker *self, uint32_t site, HwWeight weight,
                                 const void *block);
/* Returns a receipt for hw_alloc_tracker_restore_block(), or 0 if @block is unknown. */
uint64_t hw_alloc_tracker_remove_block (HwAllocTracker *self, const void *block);
void hw_alloc_tracker_restore_block (HwAllocTracker *self, const void *block, uint64_t receipt);
