/* A hash table by granule of address, with a node for each granule that a range touches. Nodes are
 * never unmapped, and one that is unlinked rests for long before it is used again. So a reader that
 * is on it comes to no harm, and a program that keeps emitting code does not grow. */

#include "agent/mono/hw-mono-ranges.h"

#include "agent/core/hw-arch.h"

#include <sys/mman.h>

#define GRANULE_BITS 9
#define N_BUCKETS ((size_t) 1 << 15)
#define N_RESTING 4096
#define BLOCK_SIZE ((size_t) 256 * 1024)

typedef struct _Node Node;

struct _Node {
  Node *next;
  HwMonoRange range;
  Node *next_rested;
};

static Node **buckets;

/* For writers. */
static bool busy;
static Node *spare;
static size_t n_spare;
static Node *resting[N_RESTING];
static size_t n_retired;
static Node *rested;

static void *
map_block (size_t size)
{
  return hw_map (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

static Node *
take_node (void)
{
  Node *node = rested;

  if (node != NULL) {
    rested = node->next_rested;
    return node;
  }
  if (spare == NULL || n_spare == 0) {
    spare = map_block (BLOCK_SIZE);
    if (spare == NULL)
      return NULL;
    n_spare = BLOCK_SIZE / sizeof *spare;
  }
  n_spare--;
  return spare++;
}

static void
retire (Node *node)
{
  Node **place = &resting[n_retired++ % N_RESTING];

  if (*place != NULL) {
    (*place)->next_rested = rested;
    rested = *place;
  }
  *place = node;
}

static void
add_to_bucket (Node **bucket, const HwMonoRange *range)
{
  Node *node = take_node ();

  if (node == NULL)
    return;
  *node = (Node){ *bucket, *range };
  __atomic_store_n (bucket, node, __ATOMIC_RELEASE);

  while (node->next != NULL) {
    const HwMonoRange *old = &node->next->range;

    if (old->start < range->start + range->size && range->start < old->start + old->size) {
      retire (node->next);
      __atomic_store_n (&node->next, node->next->next, __ATOMIC_RELEASE);
    } else {
      node = node->next;
    }
  }
}

void
hw_mono_ranges_add (const HwMonoRange *range)
{
  uintptr_t last = (range->start + range->size - 1) >> GRANULE_BITS;

  while (__atomic_exchange_n (&busy, true, __ATOMIC_ACQUIRE))
    hw_syscall (SYS_sched_yield);

  if (buckets == NULL)
    __atomic_store_n (&buckets, map_block (N_BUCKETS * sizeof (Node *)), __ATOMIC_RELEASE);
  for (uintptr_t i = range->start >> GRANULE_BITS; buckets != NULL && i <= last; i++)
    add_to_bucket (&buckets[i % N_BUCKETS], range);

  __atomic_store_n (&busy, false, __ATOMIC_RELEASE);
}

const HwMonoRange *
hw_mono_ranges_find (uintptr_t address)
{
  Node **table = __atomic_load_n (&buckets, __ATOMIC_ACQUIRE);
  const Node *node = NULL;

  if (table != NULL)
    node = __atomic_load_n (&table[(address >> GRANULE_BITS) % N_BUCKETS], __ATOMIC_ACQUIRE);
  while (node != NULL && address - node->range.start >= node->range.size)
    node = __atomic_load_n (&node->next, __ATOMIC_ACQUIRE);
  return node != NULL ? &node->range : NULL;
}
