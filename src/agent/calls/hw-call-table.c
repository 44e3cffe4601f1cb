#include "agent/calls/hw-call-table.h"

#include "agent/core/hw-arch.h"

#include <sys/mman.h>

#define FIRST_EDGES 256
/* Threads take whole cache lines, so that they never write to the same one. */
#define BLOCK_NODES 4

static HwCallEdge *
map_edges (size_t n_edges)
{
  return hw_map (NULL, n_edges * sizeof (HwCallEdge), PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

bool
hw_call_table_init (HwCallTable *self, const HwLink *link)
{
  uint32_t capacity = hw_call_area_get_capacity (link->settings.calls_size);

  *self = (HwCallTable){
    .edges = map_edges (FIRST_EDGES),
    .mask = FIRST_EDGES - 1,
    .area = hw_shared_get_calls_area (link->shared, &link->settings),
    .reserve = hw_call_area_get_reserve (capacity),
    .capacity = capacity,
    .tid = hw_syscall (SYS_gettid),
    .max_depth = link->settings.depth,
    .fold = (link->settings.flags & HW_SETTING_FOLD_RECURSION) != 0,
  };
  return self->edges != NULL;
}

void
hw_call_table_clear (HwCallTable *self)
{
  if (self->edges != NULL)
    hw_syscall (SYS_munmap, self->edges, ((size_t) self->mask + 1) * sizeof (HwCallEdge));
  self->edges = NULL;
}

/* Signals are blocked because a handler may jump away and never come back. */
static bool
grow (HwCallTable *self)
{
  HwCallEdge *edges = map_edges (2 * ((size_t) self->mask + 1));
  HwCallTable old = *self;
  HwSignalMask mask;

  if (edges == NULL)
    return false;

  mask = hw_change_mask (SIG_BLOCK, HW_ALL_SIGNALS);
  self->edges = edges;
  self->mask = 2 * old.mask + 1;
  for (const HwCallEdge *edge = old.edges; edge <= old.edges + old.mask; edge++) {
    if (edge->node != 0)
      *hw_call_table_probe (self, edge->parent, edge->word) = *edge;
  }
  hw_call_table_clear (&old);
  hw_change_mask (SIG_SETMASK, mask);
  return true;
}

/* Takes @count from a counter that stops at @limit. */
static bool
claim (uint32_t *counter, uint32_t count, uint32_t limit, uint32_t *first)
{
  *first = __atomic_load_n (counter, __ATOMIC_RELAXED);
  do {
    if (*first > limit - count)
      return false;
  } while (!__atomic_compare_exchange_n (counter, first, *first + count, true, __ATOMIC_RELAXED,
                                         __ATOMIC_RELAXED));
  return true;
}

static uint32_t
publish (HwCallTable *self, uint32_t index, uint32_t parent, HwFrameWord word)
{
  HwCallNode *node = &self->area->nodes[index];

  node->word = word;
  node->parent = parent;
  __atomic_store_n (&node->tid, self->tid, __ATOMIC_RELEASE);
  return index;
}

/* Returns 0 if there is no room. */
static uint32_t
take_node (HwCallTable *self, uint32_t parent)
{
  /* A signal handler's table hangs its nodes under those of another, which may be newer. */
  if (self->next >= self->end || self->next <= parent) {
    uint32_t first;

    if (!claim (&self->area->n_nodes, BLOCK_NODES, self->reserve, &first))
      return 0;
    self->next = first > 0 ? first : 1;
    self->end = first + BLOCK_NODES;
  }
  return self->next++;
}

static uint32_t
get_full_node (HwCallTable *self)
{
  uint32_t first;

  if (self->full == 0 && claim (&self->area->n_reserved, 1, self->capacity - self->reserve, &first))
    self->full = publish (self, self->reserve + first, 0, HW_CALL_WORD_FULL);
  return self->full;
}

static uint32_t
find_ancestor (const HwCallTable *self, uint32_t index, HwFrameWord word)
{
  while (index != 0) {
    const HwCallNode *node = &self->area->nodes[index];
    uint32_t parent = __atomic_load_n (&node->parent, __ATOMIC_RELAXED);

    if (node->word == word)
      return index;
    index = parent < index ? parent : 0;
  }
  return 0;
}

uint32_t
hw_call_table_add (HwCallTable *self, uint32_t parent, HwFrameWord word, size_t depth)
{
  uint32_t node = 0;

  if (parent >= self->reserve)
    return get_full_node (self);
  if (self->area->nodes[parent].word == HW_CALL_WORD_TOO_DEEP)
    return parent;

  if (self->fold) {
    node = find_ancestor (self, parent, word);
  } else if (depth > self->max_depth) {
    word = HW_CALL_WORD_TOO_DEEP;
    node = hw_call_table_probe (self, parent, word)->node;
    if (node != 0)
      return node;
  }

  /* A collision is a branch that the processor guesses wrong, so the index is kept sparse. */
  if (self->n_edges > self->mask / 4 && !grow (self))
    return get_full_node (self);
  if (node == 0 && (node = take_node (self, parent)) != 0)
    publish (self, node, parent, word);
  if (node == 0)
    return get_full_node (self);

  self->n_edges++;
  *hw_call_table_probe (self, parent, word) = (HwCallEdge){ word, parent, node };
  return node;
}

HwCallNode *
hw_call_table_add_block (HwCallTable *self, HwFrameWord word, uint32_t il_end)
{
  uint32_t node = take_node (self, 0);

  if (node == 0)
    return &self->area->nodes[get_full_node (self)];
  self->area->nodes[node].il_end = il_end;
  return &self->area->nodes[publish (self, node, 0, word)];
}
