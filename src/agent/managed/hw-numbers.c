#include "agent/managed/hw-numbers.h"

#include "agent/core/hw-arch.h"

#include <string.h>
#include <sys/mman.h>

#define BUCKET_BITS 16
#define BLOCK_SIZE ((size_t) 256 * 1024)

/* Entries last as long as the recording, so a reader needs no lock. A key that comes back gets its
 * old entry. */
typedef struct _Entry Entry;
struct _Entry {
  Entry *next;
  uintptr_t key;
  uint64_t value; /* the generation above the number */
  HwManagedKind kind;
};

typedef struct _Block Block;
struct _Block {
  Block *older;
  size_t n_used;
  Entry entries[BLOCK_SIZE / sizeof (Entry) - 1];
};

static Entry *buckets[1 << BUCKET_BITS];
static Block *newest_block;
static uint32_t n_purges[HW_N_MANAGED_KINDS];

/* Numbers hold until the next purge, and not in a forked child, which has a link of its own. */
static uint32_t
get_era (HwManagedKind kind)
{
  const HwLink *link = hw_link_get ();

  return __atomic_load_n (&n_purges[kind], __ATOMIC_ACQUIRE) + (link != NULL ? link->serial : 0);
}

static Entry **
get_bucket (uintptr_t key)
{
  return &buckets[(key * UINT64_C (0x9e3779b97f4a7c15)) >> (64 - BUCKET_BITS)];
}

/* If two threads added the same key at once, every search finds the later entry. */
static Entry *
find_entry (HwManagedKind kind, uintptr_t key)
{
  Entry *entry = __atomic_load_n (get_bucket (key), __ATOMIC_ACQUIRE);

  while (entry != NULL && (entry->key != key || entry->kind != kind))
    entry = entry->next;
  return entry;
}

static Entry *
allocate_entry (void)
{
  for (;;) {
    Block *block = __atomic_load_n (&newest_block, __ATOMIC_ACQUIRE);
    Block *fresh;

    if (block != NULL) {
      size_t index = __atomic_fetch_add (&block->n_used, 1, __ATOMIC_RELAXED);

      if (index < sizeof block->entries / sizeof (Entry))
        return &block->entries[index];
    }
    fresh = hw_map (NULL, BLOCK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    if (fresh == NULL)
      return NULL;
    fresh->older = block;
    if (!__atomic_compare_exchange_n (&newest_block, &block, fresh, false, __ATOMIC_RELEASE,
                                      __ATOMIC_RELAXED))
      hw_syscall (SYS_munmap, fresh, BLOCK_SIZE);
  }
}

void
hw_numbers_keep (HwManagedKind kind, uintptr_t key, uint32_t number)
{
  uint64_t value = (uint64_t) get_era (kind) << 32 | number;
  Entry *entry = find_entry (kind, key);

  if (entry != NULL) {
    __atomic_store_n (&entry->value, value, __ATOMIC_RELEASE);
  } else if (key != 0 && number != 0 && (entry = allocate_entry ()) != NULL) {
    *entry = (Entry){ NULL, key, value, kind };
    while (!__atomic_compare_exchange_n (get_bucket (key), &entry->next, entry, true,
                                         __ATOMIC_RELEASE, __ATOMIC_RELAXED))
      ;
  }
}

uint32_t
hw_managed_find (HwManagedKind kind, uintptr_t key)
{
  const Entry *entry = find_entry (kind, key);
  uint64_t value = entry != NULL ? __atomic_load_n (&entry->value, __ATOMIC_ACQUIRE) : 0;

  return value >> 32 == get_era (kind) ? (uint32_t) value : 0;
}

void
hw_managed_forget (HwManagedKind kind, uintptr_t key)
{
  hw_numbers_keep (kind, key, 0);
}

void
hw_managed_forget_all (HwManagedKind kind)
{
  __atomic_fetch_add (&n_purges[kind], 1, __ATOMIC_RELEASE);
}

void
hw_numbers_clear (void)
{
  memset (buckets, 0, sizeof buckets);
  while (newest_block != NULL) {
    Block *block = newest_block;

    newest_block = block->older;
    hw_syscall (SYS_munmap, block, BLOCK_SIZE);
  }
}
