#include "agent/alloc/hw-alloc-tracker.h"

#include "agent/alloc/hw-lock.h"
#include "agent/alloc/hw-word-map.h"
#include "wire/hw-managed-records.h"

#include <sys/mman.h>

/* Sites kept back for when the stacks no longer fit, so that threads and types are still told
 * apart. The last few take what is left after that. */
#define RESERVED_SHARE 16
#define N_LAST_SITES HW_N_SITE_KINDS

struct _HwAllocTracker {
  bool is_open;
  HwAllocArea area;
  HwLiveBlocks live;

  HwLock lock; /* for the rest */
  uint32_t n_nodes;
  uint32_t n_sites;
  uint32_t last_sites[N_LAST_SITES];
  /* These two know a row by a 64-bit hash of what it is. */
  HwWordMap nodes;
  HwWordMap sites;
};

/* In pages that a fork wipes: the child starts with no blocks, and with the locks free. */
static HwAllocTracker *current;
static uint32_t lasting_flags;

static __attribute__ ((noinline)) HwAllocTracker *
open_tracker (const HwLink *link, HwAllocTracker *self)
{
  if (link->settings.alloc_size == 0 ||
      (self == NULL && (self = hw_map_once ((void **) &current, sizeof *self)) == NULL))
    return NULL;

  hw_lock (&self->lock);
  if (!self->is_open) {
    self->area = hw_alloc_area_divide (hw_shared_get_alloc_area (link->shared, &link->settings),
                                       link->settings.alloc_size);
    self->live.header = self->area.header;
    self->live.sites = self->area.sites;
    self->area.header->flags = lasting_flags;
    __atomic_store_n (&self->is_open, true, __ATOMIC_RELEASE);
  }
  hw_unlock (&self->lock);
  return self;
}

HwAllocTracker *
hw_alloc_tracker_get (const HwLink *link)
{
  HwAllocTracker *self = __atomic_load_n (&current, __ATOMIC_ACQUIRE);

  if (link == NULL)
    return NULL;
  if (self != NULL && __atomic_load_n (&self->is_open, __ATOMIC_ACQUIRE))
    return self;
  return open_tracker (link, self);
}

void
hw_alloc_tracker_close (void)
{
  if (current == NULL)
    return;
  for (size_t i = 0; i < HW_ALLOC_N_REGIONS; i++)
    hw_word_map_clear (&current->live.regions[i].blocks);
  hw_word_map_clear (&current->nodes);
  hw_word_map_clear (&current->sites);
  hw_syscall (SYS_munmap, current, sizeof *current);
  current = NULL;
}

void
hw_alloc_tracker_set_flag (HwAllocTracker *self, uint32_t flag)
{
  __atomic_fetch_or (&lasting_flags, flag, __ATOMIC_RELAXED);
  __atomic_fetch_or (&self->area.header->flags, flag, __ATOMIC_RELAXED);
}

static uint64_t
hash_pair (uint64_t first, uint64_t second)
{
  return hw_hash_add (hw_hash_add (1, first), second) | (uint64_t) 1 << 63;
}

static uint32_t
intern_node (HwAllocTracker *self, uint32_t parent, HwFrameWord word, uint64_t generation)
{
  uint64_t key =
      hash_pair (parent | (hw_frame_word_is_absolute (word) ? generation << 32 : 0), word);
  uint32_t node = hw_word_map_lookup (&self->nodes, key);
  uint64_t *place;

  if (node != 0)
    return node;
  if (self->n_nodes == self->area.max_nodes ||
      (place = hw_word_map_intern (&self->nodes, key)) == NULL)
    return HW_ALLOC_OVERFLOW;

  *place = node = ++self->n_nodes;
  self->area.nodes[node] = (HwAllocNode){ .word = word, .parent = parent };
  __atomic_store_n (&self->area.header->n_nodes, node, __ATOMIC_RELEASE);
  return node;
}

static uint32_t
add_site (HwAllocTracker *self, uint32_t node, const HwSiteKey *key)
{
  HwAllocSite *site = &self->area.sites[++self->n_sites];

  site->node = node;
  site->tid = key->tid;
  site->type = key->type;
  site->kind = key->kind;
  site->size = key->size;
  __atomic_store_n (&self->area.header->n_sites, self->n_sites, __ATOMIC_RELEASE);
  return self->n_sites;
}

/* Returns 0 rather than go beyond @limit sites. */
static uint32_t
intern_site_within (HwAllocTracker *self, uint32_t node, const HwSiteKey *key, uint32_t limit)
{
  uint64_t hash = hash_pair (hash_pair (node, key->tid),
                             (uint64_t) key->type << 32 | key->size << 16 | key->kind);
  uint32_t site = hw_word_map_lookup (&self->sites, hash);
  uint64_t *place;

  if (site == 0 && self->n_sites < limit &&
      (place = hw_word_map_intern (&self->sites, hash)) != NULL)
    *place = site = add_site (self, node, key);
  return site;
}

uint32_t
hw_alloc_tracker_intern_site (HwAllocTracker *self, const HwSiteKey *key)
{
  uint32_t max_sites = self->area.max_sites - N_LAST_SITES;
  uint32_t node = key->complete ? HW_ALLOC_ROOT : HW_ALLOC_TRUNCATED;
  uint32_t *last = &self->last_sites[key->kind];
  uint32_t site;

  hw_lock (&self->lock);
  for (size_t i = key->n_frames; i > 0 && node != HW_ALLOC_OVERFLOW; i--)
    node = intern_node (self, node, key->frames[i - 1], key->generation);

  site = intern_site_within (self, node, key, max_sites - max_sites / RESERVED_SHARE);
  if (site == 0)
    site = intern_site_within (self, HW_ALLOC_OVERFLOW, key, max_sites);
  if (site == 0 && *last == 0)
    *last = add_site (self, HW_ALLOC_OVERFLOW, &(HwSiteKey){ .tid = key->tid, .kind = key->kind });
  if (site == 0)
    site = *last;
  hw_unlock (&self->lock);
  return site;
}

/* Only the last sites are shared between threads. */
static inline void
raise_count (const HwAllocSite *site, HwU64 *count, uint64_t amount)
{
  if (__builtin_expect (site->node == HW_ALLOC_OVERFLOW, false))
    __atomic_fetch_add (count, amount, __ATOMIC_RELAXED);
  else
    __atomic_store_n (count, *count + amount, __ATOMIC_RELAXED);
}

void
hw_alloc_tracker_add (HwAllocTracker *self, uint32_t site, HwWeight weight)
{
  HwAllocSite *row = &self->area.sites[site];

  raise_count (row, &row->count, weight.count);
  raise_count (row, &row->bytes, weight.bytes);
}

void
hw_alloc_tracker_add_temporary (HwAllocTracker *self, uint32_t site, uint64_t count)
{
  raise_count (&self->area.sites[site], &self->area.sites[site].temporary, count);
}

void
hw_alloc_tracker_add_mapped (HwAllocTracker *self, uint32_t site, uint64_t bytes)
{
  raise_count (&self->area.sites[site], &self->area.sites[site].live, bytes);
}

void
hw_alloc_tracker_add_block (HwAllocTracker *self, uint32_t site, HwWeight weight, const void *block)
{
  hw_alloc_tracker_add (self, site, weight);
  hw_alloc_tracker_restore_block (self, block, hw_receipt (weight.bytes, site));
}

uint64_t
hw_alloc_tracker_remove_block (HwAllocTracker *self, const void *block)
{
  return hw_live_blocks_remove (&self->live, block);
}

void
hw_alloc_tracker_restore_block (HwAllocTracker *self, const void *block, uint64_t receipt)
{
  if (!hw_live_blocks_add (&self->live, block, receipt))
    hw_alloc_tracker_set_flag (self, HW_ALLOC_NO_MEMORY);
}
