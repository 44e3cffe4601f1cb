/* The blocks that are alive, what each site holds, and the heap at its peak. A zeroed HwLiveBlocks
 * needs only its area. Any thread, but no call may interrupt another on the same thread. */
#pragma once

#include "agent/alloc/hw-lock.h"
#include "agent/alloc/hw-word-map.h"
#include "wire/hw-alloc-area.h"

typedef struct {
  _Alignas(128) HwLock lock;
  HwWordMap blocks; /* address → receipt */
} HwRegion;

typedef struct {
  HwAllocHeader *header;
  HwAllocSite *sites;
  bool is_split;

  _Alignas(128) HwLock lock;
  unsigned n_queued; /* how often a thread has waited for it while the peak was this */
  uint64_t queued_peak;

  _Alignas(128) HwLock saving;
  HwRegion regions[HW_ALLOC_N_REGIONS];
} HwLiveBlocks;

/* Returns false if there is no memory to remember @block. */
bool hw_live_blocks_add (HwLiveBlocks *self, const void *block, uint64_t receipt);
/* Returns the receipt of @block, or 0 if it is unknown. */
uint64_t hw_live_blocks_remove (HwLiveBlocks *self, const void *block);

/* A block's receipt is its size above its site. */
static inline uint64_t
hw_receipt (uint64_t size, uint32_t site)
{
  uint64_t most = UINT64_MAX >> HW_ALLOC_SITE_BITS;

  return (size < most ? size : most) << HW_ALLOC_SITE_BITS | site;
}

static inline uint64_t
hw_receipt_get_size (uint64_t receipt)
{
  return receipt >> HW_ALLOC_SITE_BITS;
}

static inline uint32_t
hw_receipt_get_site (uint64_t receipt)
{
  return receipt & ((1u << HW_ALLOC_SITE_BITS) - 1);
}
