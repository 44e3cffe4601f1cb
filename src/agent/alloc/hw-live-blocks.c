/* The peak must be one true moment, so at first one lock covers everything. But while the heap is
 * below its peak, the order of changes does not matter. So when threads queue and the peak stands
 * still, the account is split, and each region of addresses goes by its own lock.
 *
 * A region keeps some of what is freed in it as credit, and allocates from that. For more it raises
 * the header's `reserved`, but never above the peak. The live bytes are at most those reserved, so
 * no peak can be missed. A thread that finds no room joins the account again. */

#include "agent/alloc/hw-live-blocks.h"

/* glibc gives each thread's arena addresses of this size and alignment. */
#define REGION_BITS 26
#define QUEUED_BEFORE_SPLIT 128
/* Credit blurs the heap's readings, so a region keeps only a small part of the peak. */
#define LEAST_CREDIT_LIMIT 4096
#define CREDIT_SHARE 1024

#define LOAD(place) __atomic_load_n (&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n (&(place), (value), __ATOMIC_RELEASE)

typedef enum {
  ADDED,
  NOT_SPLIT,
  MUST_JOIN,
} Outcome;

static inline size_t
find_region (const void *block)
{
  return ((uintptr_t) block >> REGION_BITS) % HW_ALLOC_N_REGIONS;
}

/* Under the one lock. A thread in a region looks at @is_split only once it has that region's. */
static void
join (HwLiveBlocks *self)
{
  STORE (self->is_split, false);
  for (size_t i = 0; i < HW_ALLOC_N_REGIONS; i++) {
    uint64_t credit;

    hw_lock (&self->regions[i].lock);
    credit = self->header->credits[i].bytes;
    if (credit != 0) {
      STORE (self->header->credits[i].bytes, 0);
      __atomic_fetch_sub (&self->header->reserved, credit, __ATOMIC_RELAXED);
    }
    hw_unlock (&self->regions[i].lock);
  }
}

/* Takes the one lock after waiting for it, and may split the account. */
static __attribute__ ((noinline)) void
queue (HwLiveBlocks *self, bool must_join)
{
  hw_lock (&self->lock);
  self->n_queued =
      self->queued_peak == self->header->peak && !self->is_split ? self->n_queued + 1 : 0;
  self->queued_peak = self->header->peak;
  if (self->n_queued >= QUEUED_BEFORE_SPLIT && !must_join) {
    self->n_queued = 0;
    STORE (self->is_split, true);
  }
}

/* Returns whether the one lock is now held, and covers everything. */
static inline bool
lock_whole (HwLiveBlocks *self, bool must_join)
{
  if (__builtin_expect (!hw_try_lock (&self->lock), false))
    queue (self, must_join);
  if (__builtin_expect (!self->is_split, true))
    return true;

  if (must_join)
    join (self);
  else
    hw_unlock (&self->lock);
  return must_join;
}

/* Under the one lock. @change wraps around for a free. */
static inline void
change_whole (HwLiveBlocks *self, uint64_t receipt, uint64_t change)
{
  HwAllocHeader *header = self->header;
  HwAllocSite *site = &self->sites[hw_receipt_get_site (receipt)];
  uint64_t live = header->reserved + change;
  uint64_t peak = header->peak;

  site->saved_live = hw_alloc_site_get_live_at (site, peak);
  site->saved_for = peak;
  site->live += change;

  header->reserved = live;
  if (live > header->recent_peak)
    header->recent_peak = live;
  if (live > peak)
    header->peak = live;
}

/* A site's blocks can lie in any region. Nobody changes it before it has saved its peak. */
static void
change_site (HwLiveBlocks *self, uint64_t receipt, uint64_t change)
{
  HwAllocSite *site = &self->sites[hw_receipt_get_site (receipt)];
  uint64_t peak = self->header->peak;

  if (LOAD (site->saved_for) != peak) {
    hw_lock (&self->saving);
    site->saved_live = hw_alloc_site_get_live_at (site, peak);
    STORE (site->saved_for, peak);
    hw_unlock (&self->saving);
  }
  __atomic_fetch_add (&site->live, change, __ATOMIC_RELAXED);
}

/* Returns false if @size could make a new peak. */
static bool
take_credit (HwAllocHeader *header, HwU64 *credit, uint64_t size)
{
  uint64_t reserved, needed;

  if (size <= *credit) {
    STORE (*credit, *credit - size);
    return true;
  }

  needed = size - *credit;
  reserved = LOAD (header->reserved);
  do {
    if (reserved + needed > header->peak)
      return false;
  } while (!__atomic_compare_exchange_n (&header->reserved, &reserved, reserved + needed, true,
                                         __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  STORE (*credit, 0);
  if (reserved + needed > LOAD (header->recent_peak))
    STORE (header->recent_peak, reserved + needed);
  return true;
}

static void
give_credit (HwAllocHeader *header, HwU64 *credit, uint64_t size)
{
  uint64_t limit = LEAST_CREDIT_LIMIT + header->peak / CREDIT_SHARE;
  uint64_t sum = *credit + size;

  STORE (*credit, sum <= limit ? sum : limit / 2);
  if (sum > limit)
    __atomic_fetch_sub (&header->reserved, sum - limit / 2, __ATOMIC_RELAXED);
}

static Outcome
add_split (HwLiveBlocks *self, const void *block, uint64_t receipt)
{
  size_t number = find_region (block);
  HwRegion *region = &self->regions[number];
  uint64_t size = hw_receipt_get_size (receipt);
  Outcome outcome = NOT_SPLIT;

  hw_lock (&region->lock);
  if (LOAD (self->is_split)) {
    uint64_t *place = hw_word_map_intern (&region->blocks, (uintptr_t) block);

    outcome = MUST_JOIN;
    if (place != NULL && *place == 0 &&
        take_credit (self->header, &self->header->credits[number].bytes, size)) {
      *place = receipt;
      change_site (self, receipt, size);
      outcome = ADDED;
    }
  }
  hw_unlock (&region->lock);
  return outcome;
}

/* Returns false, having done nothing, if the account is not split. */
static bool
remove_split (HwLiveBlocks *self, const void *block, uint64_t *receipt)
{
  size_t number = find_region (block);
  HwRegion *region = &self->regions[number];
  bool is_split;

  hw_lock (&region->lock);
  is_split = LOAD (self->is_split);
  *receipt = is_split ? hw_word_map_remove (&region->blocks, (uintptr_t) block) : 0;
  if (*receipt != 0) {
    change_site (self, *receipt, -hw_receipt_get_size (*receipt));
    give_credit (self->header, &self->header->credits[number].bytes,
                 hw_receipt_get_size (*receipt));
  }
  hw_unlock (&region->lock);
  return is_split;
}

bool
hw_live_blocks_add (HwLiveBlocks *self, const void *block, uint64_t receipt)
{
  Outcome outcome;
  uint64_t *place;

  do {
    outcome = LOAD (self->is_split) ? add_split (self, block, receipt) : NOT_SPLIT;
    if (outcome == ADDED)
      return true;
  } while (!lock_whole (self, outcome == MUST_JOIN));

  place = hw_word_map_intern (&self->regions[find_region (block)].blocks, (uintptr_t) block);
  /* The block that was here has been freed in a way that is not wrapped. */
  if (place != NULL && *place != 0)
    change_whole (self, *place, -hw_receipt_get_size (*place));
  if (place != NULL) {
    *place = receipt;
    change_whole (self, receipt, hw_receipt_get_size (receipt));
  }
  hw_unlock (&self->lock);
  return place != NULL;
}

uint64_t
hw_live_blocks_remove (HwLiveBlocks *self, const void *block)
{
  uint64_t receipt;

  do {
    if (LOAD (self->is_split) && remove_split (self, block, &receipt))
      return receipt;
  } while (!lock_whole (self, false));

  receipt = hw_word_map_remove (&self->regions[find_region (block)].blocks, (uintptr_t) block);
  if (receipt != 0)
    change_whole (self, receipt, -hw_receipt_get_size (receipt));
  hw_unlock (&self->lock);
  return receipt;
}
