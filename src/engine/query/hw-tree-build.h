/* Builds a call tree from a forest. The results that are derived from trees share this. See
 * hw-query.h for threads and errors. */
#pragma once

#include "engine/query/hw-call-tree.h"
#include "engine/query/hw-forest.h"

/* What an HwCallTree pointer really points to. */
typedef struct {
  HwCallTree tree;
  HwCost *costs[HW_MAX_COLUMNS]; /* for each chain, from column 1; column 0 is in the chains */
  guint n_columns;
} HwFullTree;

typedef enum {
  HW_TREE_AS_ASKED = 0,
  HW_TREE_TOP_DOWN = 1 << 0,    /* whatever the query says, and in any order */
  HW_TREE_UNGROUPED = 1 << 1,   /* whatever the query says */
  HW_TREE_BY_LOCATION = 1 << 2, /* a function item's row is a location; needs HW_TREE_TOP_DOWN */
  HW_TREE_OUTLINE = 1 << 3,     /* see hw_call_tree_new_next() */
} HwTreeFlags;

/* @columns may be NULL, for the query's metrics. */
HwCallTree *hw_tree_build (HwProfile *profile, const HwQuery *query, const HwColumns *columns,
                           HwTreeFlags flags, GCancellable *cancellable, GError **error);
HwCallTree *hw_tree_build_next (HwProfile *profile, const HwQuery *query, HwTreeFlags flags,
                                HwStackSums **sums, GCancellable *cancellable, GError **error);

/* Zero for a column that the tree lacks. */
static inline HwCost
hw_tree_get_cost (const HwCallTree *tree, guint32 node, guint column)
{
  const HwFullTree *full = (const HwFullTree *) tree;
  guint32 chain = hw_call_tree_get_chain (tree, node);
  HwCost cost = { 0, 0 };

  if (column == 0)
    cost = tree->chains[chain].cost;
  else if (column < full->n_columns)
    cost = full->costs[column][chain];
  return (HwCost){ node + 1 == tree->chains[chain + 1].first ? cost.self : 0, cost.total };
}

/* Counts recursion once. Visit nodes in order, with an @end for each thing counted that starts at
 * 0; returns whether no node above @node was counted for the same thing. */
static inline gboolean
hw_tree_claim (const HwCallTree *tree, guint32 node, guint32 *end)
{
  if (node < *end)
    return FALSE;
  *end = node + hw_call_tree_get (tree, node).size;
  return TRUE;
}

static inline void
hw_cost_add (HwCost *sum, HwCost cost, gboolean claimed)
{
  sum->self += cost.self;
  sum->total += claimed ? cost.total : 0;
}
