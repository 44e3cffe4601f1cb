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

  HwNode *nodes;
  gsize capacity;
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
push_pending (TreeBuilder *self, HwItem item, guint32 parent)
{
  if (self->n_pending == self->pending_capacity) {
    self->pending_capacity = MAX (self->pending_capacity * 2, 64);
    self->pending = g_renew (PendingNode, self->pending, self->pending_capacity);
  }
  self->pending[self->n_pending] =
      (PendingNode){ .item = item, .parent = parent, .depth = self->nodes[parent].depth + 1 };
  return &self->pending[self->n_pending++];
}

static void
enlarge (TreeBuilder *self, gsize capacity)
{
  self->capacity = capacity;
  self->nodes = hw_renew_large (HwNode, self->nodes, capacity);
  for (guint c = 1; c < self->full->n_columns; c++)
    self->full->costs[c] = hw_renew_large (HwCost, self->full->costs[c], capacity);
}

/* Its size is left to close_nodes(). */
static inline guint32
write_node (TreeBuilder *self, HwItem item, guint32 parent, guint32 depth, const gint64 *totals)
{
  HwFullTree *full = self->full;
  guint32 node = full->tree.n_nodes++;

  if (G_UNLIKELY (node == self->capacity))
    enlarge (self, self->capacity * 2);
  self->nodes[node] = (HwNode){ totals[0], totals[0], item, parent, depth, 1 };
  if (parent != HW_NONE)
    self->nodes[parent].self -= totals[0];
  for (guint c = 1; c < full->n_columns; c++) {
    full->costs[c][node] = (HwCost){ totals[c], totals[c] };
    if (parent != HW_NONE)
      full->costs[c][parent].self -= totals[c];
  }
  return node;
}

/* Ends the subtrees from the latest node up to below @open, while they are still in the cache. */
static void
close_nodes (TreeBuilder *self, guint32 open)
{
  HwCallTree *tree = &self->full->tree;
  guint32 end = tree->n_nodes;

  tree->max_depth = MAX (tree->max_depth, self->nodes[end - 1].depth);
  for (guint32 node = end - 1; node != open; node = self->nodes[node].parent)
    self->nodes[node].size = end - node;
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

/* Pushes a pending node for each function among the moved cursors. */
static void
part (TreeBuilder *self, guint32 parent)
{
  gsize first = self->n_pending;

  for (guint32 i = 0; i < self->n_moved; i++) {
    guint32 function = self->moved[i].function;
    guint32 *next = find_child (self, function);

    if (*next == HW_NONE) {
      *next = self->n_pending;
      push_pending (self, (HwItem){ HW_ITEM_FUNCTION, function }, parent);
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

/* Most nodes have one cursor and one child, and need no parting. Writes those below @node, and
 * returns the last, with the cursors of its children in `moved`. */
static guint32
follow_single (TreeBuilder *self, guint32 node)
{
  const gsize n_columns = self->full->n_columns;

  for (guint32 depth = self->nodes[node].depth; self->n_moved == 1 && depth < self->depth_limit;) {
    const Cursor *cursor = self->moved;

    node = write_node (self, (HwItem){ HW_ITEM_FUNCTION, cursor->function }, node, ++depth,
                       self->weights + cursor->weights * n_columns);
    self->nodes[node].inlined = is_inlined (self, cursor);
    self->n_moved = 0;
    move_cursor (self, cursor->step, cursor->weights);
  }
  return node;
}

static gboolean
write_root (TreeBuilder *self, GError **error)
{
  const HwForest *forest = self->forest;
  gint64 totals[HW_MAX_COLUMNS] = { 0 };

  self->full->tree.n_nodes = self->full->tree.max_depth = 0;
  self->n_pending = self->n_cursors = self->n_moves = 0;
  for (guint32 leaf = 0; leaf < forest->n_leaves; leaf++)
    hw_add_weights (totals, forest->weights, leaf, forest->n_columns);
  write_node (self, (HwItem){ HW_ITEM_ROOT, 0 }, HW_NONE, 0, totals);

  if (forest->n_groups > 0 && forest->groups[0].item.kind == HW_ITEM_ROOT) {
    if (!enter_group (self, forest->groups, error))
      return FALSE;
    part (self, 0);
    return TRUE;
  }
  for (guint32 i = 0; i < forest->n_groups; i++) {
    PendingNode *next = push_pending (self, forest->groups[i].item, 0);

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
ends_outline (const TreeBuilder *self, guint32 node)
{
  return self->outline && ABS (self->nodes[node].total) < self->nodes[0].total / HW_OUTLINE_PARTS;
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
    guint32 node;

    close_nodes (self, next->parent);
    node = write_node (self, next->item, next->parent, next->depth, next->totals);
    self->nodes[node].inlined = next->n_inlined > 0 && next->n_inlined == next->n_cursors;
    if (next->item.kind == HW_ITEM_FUNCTION && ends_outline (self, node)) {
      self->n_cursors = next->first;
      continue;
    }
    if (next->item.kind == HW_ITEM_FUNCTION)
      move_cursors (self, next);
    else if (!enter_group (self, &self->forest->groups[next->first], error))
      return FALSE;

    node = follow_single (self, node);
    if (self->n_moved > 0 && self->nodes[node].depth < self->depth_limit)
      part (self, node);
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
  close_nodes (self, HW_NONE);
  return TRUE;
}

/* Moving a large array costs more than filling it, and room that is never touched costs nothing. */
static gsize
guess_capacity (const TreeBuilder *self)
{
  const HwForest *forest = self->forest;
  guint64 n_copies = self->inverted ? forest->n_leaves : forest->n_groups;
  guint64 most = self->outline ? 0 : MIN (n_copies * forest->n_steps, HW_MAX_INVERTED_NODES);

  return MAX (most, forest->n_steps) + forest->n_groups + 1;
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
  enlarge (self, guess_capacity (self));

  done = write_nodes (self, cancellable, error);
  full->tree.nodes = g_renew (HwNode, self->nodes, full->tree.n_nodes);
  for (guint c = 1; c < full->n_columns; c++)
    full->costs[c] = g_renew (HwCost, full->costs[c], full->tree.n_nodes);
  full->tree.second = full->costs[1];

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

HwCallTree *
hw_tree_build (HwProfile *profile, const HwQuery *query, const HwColumns *columns,
               HwTreeFlags flags, GCancellable *cancellable, GError **error)
{
  HwColumns chosen = columns != NULL ? *columns : get_columns (query, profile);
  HwQuery adjusted = *query;
  g_auto (HwForest) forest = { 0 };
  g_autoptr (HwCallTree) tree = NULL;
  TreeBuilder builder = { .forest = &forest, .order = query->order, .depth_limit = HW_NONE };

  if (flags & HW_TREE_UNGROUPED)
    adjusted.group = HW_GROUP_NONE;
  if (!hw_query_check (query, profile, error) ||
      !hw_forest_init (&forest, profile, &adjusted, &chosen, cancellable, error))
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
