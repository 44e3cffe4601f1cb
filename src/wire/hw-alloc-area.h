/* The part of the shared memory where an agent adds up allocations: this header, a tree of frames,
 * and the sites that hang from it.
 *
 * Rows are only ever added, and are whole before the count that covers them is raised. They are
 * numbered from 1. A site's counters go on changing. */
#pragma once

#include "wire/hw-frame-word.h"
#include "wire/hw-ring.h"
#include "wire/hw-size-class.h"

#define HW_ALLOC_SITE_BITS 24
#define HW_ALLOC_N_REGIONS 64

/* Parents that are not nodes. */
#define HW_ALLOC_ROOT 0u
#define HW_ALLOC_TRUNCATED 0xffffffffu
#define HW_ALLOC_OVERFLOW 0xfffffffeu /* there was no room for the stack */

enum {
  HW_ALLOC_MANAGED = 1 << 0,       /* a runtime reports objects, and malloc() no longer counts */
  HW_ALLOC_OWN_ALLOCATOR = 1 << 1, /* the program defines malloc() itself */
  HW_ALLOC_NO_MEMORY = 1 << 2,     /* some blocks could not be remembered, and count as freed */
  HW_ALLOC_SAMPLED = 1 << 3,       /* the runtime picks the objects, about one in 100 KB */
  HW_ALLOC_ALL_FLAGS = (1 << 4) - 1,
};

typedef enum {
  HW_SITE_BLOCKS,   /* from malloc() and its like */
  HW_SITE_OBJECTS,  /* of a managed runtime. They have only a count and bytes */
  HW_SITE_MAPPINGS, /* from mmap(). They are no part of the heap */
  HW_N_SITE_KINDS
} HwSiteKind;

typedef struct {
  HwU64 word;      /* an HwFrameWord */
  uint32_t parent; /* a lower-numbered node, or one of the above */
  uint32_t reserved;
} HwAllocNode;

/* One stack on one thread, with one class of size, and for objects one type. */
typedef struct {
  uint32_t node;
  uint32_t tid;
  uint32_t type;
  uint16_t kind; /* HwSiteKind */
  uint16_t size; /* see hw-size-class.h */

  HwU64 count;
  HwU64 bytes;
  HwU64 live;

  /* A new peak must not cost a visit to every site. Instead, a site saves what it held at the peak
   * when it first changes afterwards. */
  HwU64 saved_live;
  HwU64 saved_for; /* the peak that @saved_live belongs to */
  HwU64 temporary; /* how many were freed before the thread allocated again */
} HwAllocSite;

typedef struct {
  _Alignas(64) uint32_t flags;
  uint32_t n_nodes;
  uint32_t n_sites;

  _Alignas(64) HwU64 reserved; /* the live bytes, and the regions' credit */
  HwU64 peak;
  HwU64 recent_peak; /* the recorder clears it as it reads it */

  /* See agent/alloc/hw-live-blocks.c. Processors fetch their lines in pairs. */
  struct {
    _Alignas(128) HwU64 bytes;
  } credits[HW_ALLOC_N_REGIONS];
} HwAllocHeader;

/* Each side keeps this in its own memory. Row 0 of each table is unused. */
typedef struct {
  HwAllocHeader *header;
  HwAllocNode *nodes;
  HwAllocSite *sites;
  uint32_t max_nodes;
  uint32_t max_sites;
} HwAllocArea;

static inline HwAllocArea
hw_alloc_area_divide (void *bytes, size_t size)
{
  HwAllocHeader *header = bytes;
  size_t half = (size - sizeof *header) / 2;
  size_t n_sites = half / sizeof (HwAllocSite);
  HwAllocSite *sites = (HwAllocSite *) (header + 1);

  if (n_sites > (size_t) 1 << HW_ALLOC_SITE_BITS)
    n_sites = (size_t) 1 << HW_ALLOC_SITE_BITS;
  return (HwAllocArea){ header, (HwAllocNode *) (sites + n_sites), sites,
                        (uint32_t) (half / sizeof (HwAllocNode) - 1), (uint32_t) (n_sites - 1) };
}

static inline uint64_t
hw_alloc_site_get_live_at (const HwAllocSite *self, uint64_t peak)
{
  return self->saved_for == peak ? self->saved_live : self->live;
}

static inline uint64_t
hw_alloc_header_get_live (const HwAllocHeader *self)
{
  uint64_t live = __atomic_load_n (&self->reserved, __ATOMIC_ACQUIRE);

  for (size_t i = 0; i < HW_ALLOC_N_REGIONS; i++) {
    uint64_t credit = __atomic_load_n (&self->credits[i].bytes, __ATOMIC_RELAXED);

    live -= credit < live ? credit : live;
  }
  return live;
}
