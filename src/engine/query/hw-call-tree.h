/* A query's samples, merged into a tree of functions. See hw-query.h for threads and errors.
 *
 * Nodes are in depth-first order, so the subtree of node n is n to n + size - 1. Its first child is
 * n + 1, and each further one follows the subtree of the one before.
 *
 * Node 0 is the root and is always there. Below it come the processes or threads, if the query
 * groups by them, and then functions, inlined ones too. Weights may be negative or zero. */
#pragma once

#include "engine/query/hw-stack-sums.h"

/* An inverted tree can have as many nodes as all its stacks have frames. Rather than grow past
 * this many, it leaves out the most distant callers. */
#define HW_MAX_INVERTED_NODES (4 * 1000 * 1000)

#define HW_OUTLINE_PARTS 2000

typedef struct {
  gint64 self;
  gint64 total;
} HwCost;

typedef struct {
  /* The total less the children's totals. In an inverted tree that is the weight of the stacks
   * that begin here; hw_call_tree_get_own_weight() gives the number to show as "self". */
  gint64 self;
  gint64 total;
  HwItem item;
  guint32 parent;   /* HW_NONE for the root */
  guint32 depth;    /* 0 for the root */
  guint32 size;     /* of the subtree, with this node */
  gboolean inlined; /* every call that it stands for was */
} HwNode;

/* Nearly all nodes of an inverted tree are an only child that weighs what its parent does. Such a
 * node is stored in its parent's chain, and needs only an item of its own. */
typedef struct {
  HwCost cost;    /* of the last node; the others have no self weight */
  guint32 first;  /* node */
  guint32 parent; /* of that node, as are the next two */
  guint32 depth;
  guint32 end; /* the node after its subtree */
} HwNodeChain;

#define HW_NODES_PER_BLOCK 32

typedef struct {
  guint8 chain : 5; /* counted from the block's first */
  guint8 kind : 2;
  guint8 inlined : 1;
} HwNodeTag;

typedef struct {
  guint32 first_chain;
  guint32 rows[HW_NODES_PER_BLOCK];
  HwNodeTag tags[HW_NODES_PER_BLOCK];
} HwNodeBlock;

G_STATIC_ASSERT (HW_ITEM_FUNCTION < 4);

typedef struct {
  HwProfile *profile;
  HwMetric metric;
  HwMetric second_metric;
  gboolean has_second;
  guint32 n_nodes;
  guint32 max_depth;
  gboolean inverted;
  gboolean cut; /* callers were left out: see HW_MAX_INVERTED_NODES */

  /* For hw_call_tree_get(). One more chain begins at n_nodes. */
  HwNodeBlock *blocks;
  HwNodeChain *chains;
  guint32 n_chains;
} HwCallTree;

HwCallTree *hw_call_tree_new (HwProfile *profile, const HwQuery *query, GCancellable *cancellable,
                              GError **error);
/* For one tree after another. *@sums, which starts as NULL and belongs to the caller, is used if it
 * holds for @query, and may be replaced.
 *
 * In an outline, a node that is under one of HW_OUTLINE_PARTS of the root may lack its children.
 * That is a first picture of an inverted tree, in a small part of its time and memory. */
HwCallTree *hw_call_tree_new_next (HwProfile *profile, const HwQuery *query, gboolean is_outline,
                                   HwStackSums **sums, GCancellable *cancellable, GError **error);
HwCallTree *hw_call_tree_ref (HwCallTree *self);
void hw_call_tree_unref (HwCallTree *self);

static inline guint32
hw_call_tree_get_chain (const HwCallTree *self, guint32 node)
{
  const HwNodeBlock *block = &self->blocks[node / HW_NODES_PER_BLOCK];

  return block->first_chain + block->tags[node % HW_NODES_PER_BLOCK].chain;
}

/* Always inlined, so that only the members that are used are worked out. */
static inline __attribute__ ((always_inline)) HwNode
hw_call_tree_get (const HwCallTree *self, guint32 node)
{
  const HwNodeBlock *block = &self->blocks[node / HW_NODES_PER_BLOCK];
  const HwNodeChain *chain = &self->chains[hw_call_tree_get_chain (self, node)];
  guint32 i = node % HW_NODES_PER_BLOCK;

  return (HwNode){
    .self = node + 1 == chain[1].first ? chain->cost.self : 0,
    .total = chain->cost.total,
    .item = { block->tags[i].kind, block->rows[i] },
    .parent = node == chain->first ? chain->parent : node - 1,
    .depth = chain->depth + (node - chain->first),
    .size = chain->end - node,
    .inlined = block->tags[i].inlined,
  };
}

/* Zero without a second metric. */
HwCost hw_call_tree_get_second (const HwCallTree *self, guint32 node);

/* As hw_item_get_name() and its kin. */
const char *hw_call_tree_get_name (const HwCallTree *self, guint32 node);
const char *hw_call_tree_get_module (const HwCallTree *self, guint32 node);
HwCodeKind hw_call_tree_get_code_kind (const HwCallTree *self, guint32 node);

/* The weight of the samples taken in the node's function itself, whichever way up the tree is. */
gint64 hw_call_tree_get_own_weight (const HwCallTree *self, guint32 node);

/* Follows the heaviest child down from @node, for as long as that outweighs its parent's self
 * weight, and returns the last node. */
guint32 hw_call_tree_find_hot_path (const HwCallTree *self, guint32 node);

HwPath *hw_call_tree_dup_path (const HwCallTree *self, guint32 node);
/* Returns the deepest node on @path, which is the root if none is. The whole path was found if the
 * node's depth is the path's length. @path may be NULL. */
guint32 hw_call_tree_find_path (const HwCallTree *self, const HwPath *path);
/* Returns the heaviest node that @key matches, or HW_NONE. */
guint32 hw_call_tree_find_key (const HwCallTree *self, const HwKey *key);
/* Returns a new string for the clipboard: a line for @node and for each node above it. */
char *hw_call_tree_dup_stack_text (const HwCallTree *self, guint32 node);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwCallTree, hw_call_tree_unref)
