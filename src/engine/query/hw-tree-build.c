/* A node stands for a set of cursors into the forest. To find its children, every cursor moves on
 * (to its step's children, or to its parent for an inverted tree), and they are parted by function.
 * Nodes so come out in their final order, with no hashing and no recursion. */
#include "engine/query/hw-tree-build.h"

#include "engine/query/hw-step-tree.h"
#include "engine/query/private/hw-result.h"

/* An inverted tree that is small may still take this many moves, if recursion is deep. */
#define MAX_INVERTED_MOVES (1U << 28)

/* Most nodes have fewer children than this, and qsort() is slow to start. */
#define FEW_CHILDREN 8

typedef struct {
  guint32 step; /* or a node of the step tree, unless the tree is inverted */
  guint32 function;
  guint32 weights; /* which run of the builder's weights it carries */
} Cursor;

/* A node that is yet to be written. */
typedef struct {
  gint64 totals[HW_MAX_COLUMNS];
  HwItem item;
  guint32 parent;
  guint32 depth;
  guint32 first; /* cursor; or the group, for a process or thread */
  guint32 n_cursors;
  guint32 n_inlined; /* of those */
} PendingNode;

typedef struct {
  HwFullTree *full;
  const HwForest *forest;
  gboolean inverted;
  gboolean sorted;
  HwOrder order;
  guint32 depth_limit;
  gboolean outline;

  const gint64 *weights;
  const guint8 *inlined; /* for each cursor's step, or NULL */
  HwStepTree step_tree;

  gsize block_capacity;
  gsize chain_capacity;
  gsize n_moves;

  /* Two stacks. The top pending node's cursors are on top. */
  PendingNode *pending;
  gsize n_pending;
  gsize pending_capacity;
  Cursor *cursors;
  guint32 n_cursors;

  Cursor *moved;
  guint32 n_moved;
  guint32 *child_of; /* for each function plus one, while parting; otherwise HW_NONE */
} TreeBuilder;

/* Backward, because the node pushed last is written first. */
static int
compare_pending (gconstpointer first, gconstpointer second, gpointer data)
{
  const TreeBuilder *self = data;
  const PendingNode *a = first;
  const PendingNode *b = second;

  if (self->order == HW_ORDER_HEAVIEST && a->totals[0] != b->totals[0])
    return HW_COMPARE (a->totals[0], b->totals[0]);
  return hw_item_compare (self->full->tree.profile, b->item, a->item);
}

static void
sort_pending (TreeBuilder *self, gsize first)
{
  PendingNode *pending = self->pending + first;
  gsize n_pending = self->sorted ? self->n_pending - first : 0;

  if (n_pending > FEW_CHILDREN) {
    qsort_r (pending, n_pending, sizeof (PendingNode), compare_pending, self);
    return;
  }
  for (gsize i = 1; i < n_pending; i++) {
    PendingNode next = pending[i];
    gsize place = i;

    for (; place > 0 && compare_pending (&pending[place - 1], &next, self) > 0; place--)
      pending[place] = pending[place - 1];
    pending[place] = next;
  }
}

static PendingNode *
push_pending (TreeBuilder *self, HwItem item, guint32 parent, guint32 depth)
{
  if (self->n_pending == self->pending_capacity) {
    self->pending_capacity = MAX (self->pending_capacity * 2, 64);
    self->pending = g_renew (PendingNode, self->pending, self->pending_capacity);
  }
  self->pending[self->n_pending] = (PendingNode){ .item = item, .parent = parent, .depth = depth };
  return &self->pending[self->n_pending++];
}

static void
resize_blocks (TreeBuilder *self, gsize n_blocks)
{
  HwCallTree *tree = &self->full->tree;

  self->block_capacity = n_blocks;
  tree->blocks = hw_renew_large (HwNodeBlock, tree->blocks, n_blocks);
}

static void
resize_chains (TreeBuilder *self, gsize n_chains)
{
  HwFullTree *full = self->full;

  self->chain_capacity = n_chains;
  full->tree.chains = hw_renew_large (HwNodeChain, full->tree.chains, n_chains + 1);
  for (guint c = 1; c < full->n_columns; c++)
    full->costs[c] = hw_renew_large (HwCost, full->costs[c], n_chains);
}

/* The next node is its first. Its end is left to close_chains(). */
static inline void
begin_chain (TreeBuilder *self, guint32 parent, guint32 depth, const gint64 *totals)
{
  HwFullTree *full = self->full;
  HwCallTree *tree = &full->tree;
  guint32 chain = tree->n_chains++;
  guint32 above = parent != HW_NONE ? hw_call_tree_get_chain (tree, parent) : HW_NONE;

  if (G_UNLIKELY (chain == self->chain_capacity))
    resize_chains (self, self->chain_capacity * 2);
  tree->chains[chain] = (HwNodeChain){ { totals[0], totals[0] }, tree->n_nodes, parent, depth };
  if (above != HW_NONE)
    tree->chains[above].cost.self -= totals[0];
  for (guint c = 1; c < full->n_columns; c++) {
    full->costs[c][chain] = (HwCost){ totals[c], totals[c] };
    if (above != HW_NONE)
      full->costs[c][above].self -= totals[c];
  }
}

static inline gboolean
weighs_as_latest (const TreeBuilder *self, const gint64 *totals)
{
  const HwFullTree *full = self->full;
  guint32 latest = full->tree.n_chains - 1;

  for (guint c = 1; c < full->n_columns; c++) {
    if (full->costs[c][latest].total != totals[c])
      return FALSE;
  }
  return full->tree.chains[latest].cost.total == totals[0];
}

/* Adds it to the latest chain. */
static inline guint32
write_node (TreeBuilder *self, HwItem item, gboolean inlined)
{
  HwCallTree *tree = &self->full->tree;
  guint32 node = tree->n_nodes++, i = node % HW_NODES_PER_BLOCK;
  HwNodeBlock *block;

  if (G_UNLIKELY (node / HW_NODES_PER_BLOCK == self->block_capacity))
    resize_blocks (self, self->block_capacity * 2);
  block = &tree->blocks[node / HW_NODES_PER_BLOCK];
  if (i == 0)
    block->first_chain = tree->n_chains - 1;
  block->rows[i] = item.row;
  block->tags[i] = (HwNodeTag){ tree->n_chains - 1 - block->first_chain, item.kind, inlined };
  return node;
}

static inline guint32
get_latest_depth (const HwCallTree *tree)
{
  const HwNodeChain *latest = &tree->chains[tree->n_chains - 1];

  return latest->depth + (tree->n_nodes - 1 - latest->first);
}

/* Ends the subtrees from the latest node up to below @open, while they are still in the cache. */
static void
close_chains (TreeBuilder *self, guint32 open)
{
  HwCallTree *tree = &self->full->tree;

  tree->max_depth = MAX (tree->max_depth, get_latest_depth (tree));
  for (guint32 node = tree->n_nodes - 1; node != open;) {
    HwNodeChain *chain = &tree->chains[hw_call_tree_get_chain (tree, node)];

    chain->end = tree->n_nodes;
    node = chain->parent;
  }
}

static inline void
move_to_step (TreeBuilder *self, guint32 step, guint32 weights)
{
  const HwStackStep *steps = self->forest->steps;

  if (step == HW_NONE)
    return;
  self->moved[self->n_moved++] = (Cursor){ step, steps[step].function, weights };
  __builtin_prefetch (&steps[MIN (steps[step].parent, step)]);
}

static inline void
move_to_siblings (TreeBuilder *self, guint32 first)
{
  const HwStepNode *nodes = self->step_tree.nodes;

  for (guint32 node = first; node != HW_NONE; node = nodes[node].next_sibling) {
    self->moved[self->n_moved++] = (Cursor){ node, nodes[node].function, node };
    __builtin_prefetch (
        &nodes[nodes[node].first_child != HW_NONE ? nodes[node].first_child : node]);
  }
}

static gboolean
enter_group (TreeBuilder *self, const HwLeafGroup *group, GError **error)
{
  self->n_moved = 0;
  if (self->inverted) {
    for (guint32 leaf = group[0].first_leaf; leaf < group[1].first_leaf; leaf++)
      move_to_step (self, self->forest->leaves[leaf], leaf);
    return TRUE;
  }
  if (!hw_step_tree_fill (&self->step_tree, group, error))
    return FALSE;
  move_to_siblings (self, self->step_tree.first_root);
  return TRUE;
}

static inline void
move_cursor (TreeBuilder *self, guint32 step, guint32 weights)
{
  if (self->inverted)
    move_to_step (self, self->forest->steps[step].parent, weights);
  else
    move_to_siblings (self, self->step_tree.nodes[step].first_child);
  self->n_moves++;
}

static void
move_cursors (TreeBuilder *self, const PendingNode *next)
{
  self->n_moved = 0;
  for (guint32 i = next->first; i < next->first + next->n_cursors; i++)
    move_cursor (self, self->cursors[i].step, self->cursors[i].weights);
  self->n_cursors = next->first;
}

static guint32 *
find_child (TreeBuilder *self, guint32 function)
{
  return &self->child_of[(guint32) (function + 1)];
}

static inline gboolean
is_inlined (const TreeBuilder *self, const Cursor *cursor)
{
  return self->inlined != NULL && self->inlined[cursor->step];
}

/* Pushes a pending child of the latest node for each function among the moved cursors. */
static void
part (TreeBuilder *self)
{
  guint32 parent = self->full->tree.n_nodes - 1, depth = get_latest_depth (&self->full->tree) + 1;
  gsize first = self->n_pending;

  for (guint32 i = 0; i < self->n_moved; i++) {
    guint32 function = self->moved[i].function;
    guint32 *next = find_child (self, function);

    if (*next == HW_NONE) {
      *next = self->n_pending;
      push_pending (self, (HwItem){ HW_ITEM_FUNCTION, function }, parent, depth);
    }
    self->pending[*next].n_cursors++;
    self->pending[*next].n_inlined += is_inlined (self, &self->moved[i]);
    hw_add_weights (self->pending[*next].totals, self->weights, self->moved[i].weights,
                    self->full->n_columns);
  }
  sort_pending (self, first);

  for (gsize i = first; i < self->n_pending; i++) {
    self->pending[i].first = self->n_cursors;
    *find_child (self, self->pending[i].item.row) = self->n_cursors;
    self->n_cursors += self->pending[i].n_cursors;
  }
  for (guint32 i = 0; i < self->n_moved; i++)
    self->cursors[(*find_child (self, self->moved[i].function))++] = self->moved[i];
  for (gsize i = first; i < self->n_pending; i++)
    *find_child (self, self->pending[i].item.row) = HW_NONE;
}

/* Most nodes have one cursor and one child, and need no parting. Writes those below the latest
 * node, and leaves the cursors of the last one's children in `moved`. */
static void
follow_single (TreeBuilder *self)
{
  const HwCallTree *tree = &self->full->tree;
  const gsize n_columns = self->full->n_columns;

  for (guint32 depth = get_latest_depth (tree); self->n_moved == 1 && depth < self->depth_limit;
       depth++) {
    const Cursor *cursor = self->moved;
    const gint64 *totals = self->weights + cursor->weights * n_columns;

    if (!weighs_as_latest (self, totals))
      begin_chain (self, tree->n_nodes - 1, depth + 1, totals);
    write_node (self, (HwItem){ HW_ITEM_FUNCTION, cursor->function }, is_inlined (self, cursor));
    self->n_moved = 0;
    move_cursor (self, cursor->step, cursor->weights);
  }
}

static gboolean
write_root (TreeBuilder *self, GError **error)
{
  const HwForest *forest = self->forest;
  gint64 totals[HW_MAX_COLUMNS] = { 0 };

  self->full->tree.n_nodes = self->full->tree.n_chains = self->full->tree.max_depth = 0;
  self->n_pending = self->n_cursors = self->n_moves = 0;
  for (guint32 leaf = 0; leaf < forest->n_leaves; leaf++)
    hw_add_weights (totals, forest->weights, leaf, forest->n_columns);
  begin_chain (self, HW_NONE, 0, totals);
  write_node (self, (HwItem){ HW_ITEM_ROOT, 0 }, FALSE);

  if (forest->n_groups > 0 && forest->groups[0].item.kind == HW_ITEM_ROOT) {
    if (!enter_group (self, forest->groups, error))
      return FALSE;
    part (self);
    return TRUE;
  }
  for (guint32 i = 0; i < forest->n_groups; i++) {
    PendingNode *next = push_pending (self, forest->groups[i].item, 0, 1);

    next->first = i;
    for (guint32 leaf = forest->groups[i].first_leaf; leaf < forest->groups[i + 1].first_leaf;
         leaf++)
      hw_add_weights (next->totals, forest->weights, leaf, forest->n_columns);
  }
  sort_pending (self, 0);
  return TRUE;
}

/* Returns the greatest depth at which an inverted tree is sure to fit. */
static guint32
find_depth_limit (const HwForest *forest)
{
  g_autofree guint32 *depths = hw_steps_dup_depths (forest->steps, forest->n_steps);
  g_autofree guint32 *n_ending = g_new0 (guint32, (gsize) forest->n_steps + 2);
  guint32 n_going = forest->n_leaves;
  guint64 n_nodes = 1 + forest->n_groups;
  guint32 depth = 0;

  for (guint32 i = 0; i < forest->n_leaves; i++)
    n_ending[depths[forest->leaves[i]]]++;

  while (n_going > 0 && (depth == 0 || n_nodes + n_going <= HW_MAX_INVERTED_NODES)) {
    n_nodes += n_going;
    n_going -= n_ending[++depth];
  }
  return depth + (forest->groups[0].item.kind != HW_ITEM_ROOT);
}

static gboolean
ends_outline (const TreeBuilder *self, gint64 total)
{
  return self->outline && ABS (total) < self->full->tree.chains[0].cost.total / HW_OUTLINE_PARTS;
}

static gboolean
write_nodes (TreeBuilder *self, GCancellable *cancellable, GError **error)
{
  HwCallTree *tree = &self->full->tree;
  gsize next_look = 0;

  if (!write_root (self, error))
    return FALSE;
  while (self->n_pending > 0) {
    const PendingNode *next = &self->pending[--self->n_pending];
    gboolean is_only_child = next->parent == tree->n_nodes - 1 &&
                             (self->n_pending == 0 || next[-1].parent != next->parent);

    close_chains (self, next->parent);
    if (!is_only_child || !weighs_as_latest (self, next->totals))
      begin_chain (self, next->parent, next->depth, next->totals);
    write_node (self, next->item, next->n_inlined > 0 && next->n_inlined == next->n_cursors);
    if (next->item.kind == HW_ITEM_FUNCTION && ends_outline (self, next->totals[0])) {
      self->n_cursors = next->first;
      continue;
    }
    if (next->item.kind == HW_ITEM_FUNCTION)
      move_cursors (self, next);
    else if (!enter_group (self, &self->forest->groups[next->first], error))
      return FALSE;

    follow_single (self);
    if (self->n_moved > 0 && get_latest_depth (tree) < self->depth_limit)
      part (self);
    else if (self->n_moved > 0)
      tree->cut = TRUE;

    if (self->n_moves >= next_look) {
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
      next_look = self->n_moves + 0x10000;
    }
    if (self->inverted && self->depth_limit == HW_NONE &&
        (tree->n_nodes > HW_MAX_INVERTED_NODES || self->n_moves > MAX_INVERTED_MOVES)) {
      self->depth_limit = find_depth_limit (self->forest);
      next_look = 0;
      if (!write_root (self, error))
        return FALSE;
    }
  }
  close_chains (self, HW_NONE);
  tree->chains[tree->n_chains] = (HwNodeChain){ .first = tree->n_nodes };
  return TRUE;
}

/* Moving a large array costs more than filling it, and room that is never touched costs nothing. */
static void
make_room (TreeBuilder *self)
{
  const HwForest *forest = self->forest;
  guint64 n_copies = self->inverted ? forest->n_leaves : forest->n_groups;
  guint64 most = self->outline ? 0 : MIN (n_copies * forest->n_steps, HW_MAX_INVERTED_NODES);
  gsize n_nodes = MAX (most, forest->n_steps) + forest->n_groups + 1;

  resize_blocks (self, n_nodes / HW_NODES_PER_BLOCK + 1);
  /* A chain ends where a stack does, or at a fork. */
  resize_chains (self, MIN (n_nodes, 2 * (gsize) forest->n_leaves + 1));
}

static gboolean
build (TreeBuilder *self, guint32 n_functions, GCancellable *cancellable, GError **error)
{
  const HwForest *forest = self->forest;
  HwFullTree *full = self->full;
  gboolean done;

  if (!self->inverted)
    hw_step_tree_init (&self->step_tree, forest);
  self->weights = self->inverted ? forest->weights : self->step_tree.totals;
  self->inlined = self->inverted ? forest->inlined : self->step_tree.inlined;
  /* No two cursors lead to the same leaf. */
  self->cursors = g_new (Cursor, (gsize) forest->n_leaves + 1);
  self->moved = g_new (Cursor, (gsize) forest->n_leaves + 1);
  self->child_of = hw_rows_new (n_functions);
  full->n_columns = forest->n_columns;
  make_room (self);

  done = write_nodes (self, cancellable, error);
  resize_blocks (self, full->tree.n_nodes / HW_NODES_PER_BLOCK + 1);
  resize_chains (self, full->tree.n_chains);
  full->tree.has_second = full->n_columns > 1;

  hw_step_tree_clear (&self->step_tree);
  g_free (self->pending);
  g_free (self->cursors);
  g_free (self->moved);
  g_free (self->child_of);
  return done;
}

static HwColumns
get_columns (const HwQuery *query, const HwProfile *profile)
{
  HwColumns columns = { { hw_query_get_metric (query, profile) }, profile->n_metrics > 0 };

  if (query->second_metric != NULL)
    columns.metrics[columns.length++] = hw_profile_find_metric (profile, query->second_metric);
  return columns;
}

static HwCallTree *
make_tree (HwProfile *profile, const HwQuery *query, const HwColumns *columns, HwTreeFlags flags,
           HwStackSums **sums, GCancellable *cancellable, GError **error)
{
  HwColumns chosen = columns != NULL ? *columns : get_columns (query, profile);
  HwQuery adjusted = *query;
  g_auto (HwForest) forest = { 0 };
  g_autoptr (HwCallTree) tree = NULL;
  TreeBuilder builder = { .forest = &forest, .order = query->order, .depth_limit = HW_NONE };

  if (flags & HW_TREE_UNGROUPED)
    adjusted.group = HW_GROUP_NONE;
  if (!hw_query_check (query, profile, error) ||
      !hw_forest_init (&forest, profile, &adjusted, &chosen, sums, cancellable, error))
    return NULL;

  for (guint32 i = 0; (flags & HW_TREE_BY_LOCATION) && i < forest.n_steps; i++)
    forest.steps[i].function = forest.steps[i].location;

  builder.full = g_atomic_rc_box_new0 (HwFullTree);
  builder.sorted = !(flags & HW_TREE_TOP_DOWN);
  builder.outline = (flags & HW_TREE_OUTLINE) != 0;
  builder.inverted = query->invert && !(flags & HW_TREE_TOP_DOWN);

  tree = &builder.full->tree;
  tree->profile = hw_profile_ref (profile);
  tree->inverted = builder.inverted;
  if (chosen.length > 0)
    tree->metric = profile->metrics[chosen.metrics[0]];
  if (chosen.length > 1)
    tree->second_metric = profile->metrics[chosen.metrics[1]];

  if (!build (&builder, MAX (profile->n_functions, profile->n_locations), cancellable, error))
    return NULL;
  return g_steal_pointer (&tree);
}

HwCallTree *
hw_tree_build (HwProfile *profile, const HwQuery *query, const HwColumns *columns,
               HwTreeFlags flags, GCancellable *cancellable, GError **error)
{
  return make_tree (profile, query, columns, flags, NULL, cancellable, error);
}

HwCallTree *
hw_tree_build_next (HwProfile *profile, const HwQuery *query, HwTreeFlags flags, HwStackSums **sums,
                    GCancellable *cancellable, GError **error)
{
  return make_tree (profile, query, NULL, flags, sums, cancellable, error);
}
