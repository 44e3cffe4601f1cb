/* Finds the node for a call, given its caller's, and makes it the first time.
 *
 * The index is private, so nothing that is written over the shared memory can mislead the agent.
 * Only for the thread that owns the table, and not from a handler that interrupted it. */
#pragma once

#include "agent/core/hw-link.h"
#include "wire/hw-call-nodes.h"

typedef struct {
  HwFrameWord word;
  uint32_t parent;
  uint32_t node; /* 0 in an empty entry */
} HwCallEdge;

typedef struct {
  HwCallEdge *edges;
  uint32_t mask;
  uint32_t n_edges;

  HwCallArea *area;
  uint32_t reserve; /* its first node */
  uint32_t capacity;
  uint32_t next; /* the rest of this thread's block of nodes */
  uint32_t end;
  uint32_t full; /* its HW_CALL_WORD_FULL node, or 0 */

  uint32_t tid;
  uint32_t max_depth;
  bool fold;
} HwCallTable;

/* Returns false if there is no memory. */
bool hw_call_table_init (HwCallTable *self, const HwLink *link);
void hw_call_table_clear (HwCallTable *self);

/* Node 0 is nobody's: it takes the calls for which not even the reserve has room. */
uint32_t hw_call_table_add (HwCallTable *self, uint32_t parent, HwFrameWord word, size_t depth);
/* Makes a node that the index does not list, with @il_end or else an assembly's number. */
HwCallNode *hw_call_table_add_block (HwCallTable *self, HwFrameWord word, uint32_t il_end);

/* Nodes that were made together are used together, so their entries lie side by side. */
static inline uint32_t
hw_call_table_hash (const HwCallTable *self, uint32_t parent, HwFrameWord word)
{
  uint32_t hash =
      parent / 16 * 0x9e3779b9u + (uint32_t) ((word * UINT64_C (0xbf58476d1ce4e5b9)) >> 32);

  return ((((uint64_t) hash * (self->mask + 1)) >> 32) + parent % 16) & self->mask;
}

/* Returns the entry for this call, or the empty one where it belongs. */
static inline HwCallEdge *
hw_call_table_probe (const HwCallTable *self, uint32_t parent, HwFrameWord word)
{
  for (uint32_t slot = hw_call_table_hash (self, parent, word);; slot++) {
    HwCallEdge *edge = &self->edges[slot & self->mask];

    if ((edge->word == word && edge->parent == parent) || edge->node == 0)
      return edge;
  }
}
