/* A query's samples, merged into a tree of functions. See hw-query.h for threads and errors.
 *
 * Nodes are in depth-first order, so the subtree of node n is n to n + size - 1, and its children
 * are visited by
 *
 *   for (guint32 c = n + 1; c < n + nodes[n].size; c += nodes[c].size)
 *
 * Node 0 is the root and is always there. Below it come the processes or threads, if the query
 * groups by them, and then functions, inlined ones too. Weights may be negative or zero. */
#pragma once

#include "engine/query/hw-query.h"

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

typedef struct {
  HwProfile *profile;
  HwMetric metric;
  HwMetric second_metric;
  const HwNode *nodes;
  const HwCost *second; /* for each node; NULL without a second metric */
  guint32 n_nodes;
  guint32 max_depth;
  gboolean inverted;
  gboolean cut; /* callers were left out: see HW_MAX_INVERTED_NODES */
} HwCallTree;

HwCallTree *hw_call_tree_new (HwProfile *profile, const HwQuery *query, GCancellable *cancellable,
                              GError **error);
/* The same totals, but a node that is under one of HW_OUTLINE_PARTS of the root may lack its
 * children. That is a first picture of an inverted tree, in a small part of its time and memory. */
HwCallTree *hw_call_tree_new_outline (HwProfile *profile, const HwQuery *query,
                                      GCancellable *cancellable, GError **error);
HwCallTree *hw_call_tree_ref (HwCallTree *self);
void hw_call_tree_unref (HwCallTree *self);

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
