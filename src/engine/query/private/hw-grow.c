/* A node stands for a set of cursors into the forest. To find its children, every cursor moves on
 * (to its step's children, or to its parent for an inverted tree), and they are parted by function.
 * Nodes so come out in their final order, with no hashing and no recursion. */
#include "engine/query/private/hw-grow.h"

#include "engine/query/private/hw-result.h"
#include "engine/query/private/hw-twigs.h"

/* An inverted tree that is small may still take this many moves, if recursion is deep. */
#define MAX_INVERTED_MOVES (1U << 28)

/* Most nodes have fewer children than this, and qsort() is slow to start. */
#define FEW_BUDS 8

typedef struct {
  guint32 step; /* or twig, unless the tree is inverted */
  guint32 function;
  guint32 weights; /* which run of the grower's weights it carries */
} Cursor;

/* A node that is yet to be written. */
typedef struct {
  gint64 totals[HW_MAX_COLUMNS];
  HwItem item;
  guint32 parent;
  guint32 depth;
  guint32 first; /* cursor; or the grove, for a process or thread */
  guint32 n_cursors;
} Bud;

typedef struct {
  HwFullTree *full;
  const HwForest *forest;
  gboolean inverted;
  gboolean sorted;
  HwOrder order;
  guint32 depth_limit;
  gboolean outline;

  const gint64 *weights;
  HwTwigs twigs;

  HwNode *nodes;
  gsize capacity;
  gsize n_moves;

  /* Two stacks. The top bud's cursors are on top. */
  Bud *buds;
  gsize n_buds;
  gsize buds_capacity;
  Cursor *cursors;
  guint32 n_cursors;

  Cursor *moved;
  guint32 n_moved;
  guint32 *bud_of; /* for each function plus one, while parting; otherwise HW_NONE */
} Grower;

/* Backward, because the bud pushed last is written first. */
static int
compare_buds (gconstpointer first, gconstpointer second, gpointer data)
{
  const Grower *self = data;
  const Bud *a = first;
  const Bud *b = second;

  if (self->order == HW_ORDER_HEAVIEST && a->totals[0] != b->totals[0])
    return HW_COMPARE (a->totals[0], b->totals[0]);
  return hw_item_compare (self->full->tree.profile, b->item, a->item);
}

static void
sort_buds (Grower *self, gsize first)
{
  Bud *buds = self->buds + first;
  gsize n_buds = self->sorted ? self->n_buds - first : 0;

  if (n_buds > FEW_BUDS) {
    qsort_r (buds, n_buds, sizeof (Bud), compare_buds, self);
    return;
  }
  for (gsize i = 1; i < n_buds; i++) {
    Bud bud = buds[i];
    gsize place = i;

    for (; place > 0 && compare_buds (&buds[place - 1], &bud, self) > 0; place--)
      buds[place] = buds[place - 1];
    buds[place] = bud;
  }
}

static Bud *
push_bud (Grower *self, HwItem item, guint32 parent)
{
  if (self->n_buds == self->buds_capacity) {
    self->buds_capacity = MAX (self->buds_capacity * 2, 64);
    self->buds = g_renew (Bud, self->buds, self->buds_capacity);
  }
  self->buds[self->n_buds] =
      (Bud){ .item = item, .parent = parent, .depth = self->nodes[parent].depth + 1 };
  return &self->buds[self->n_buds++];
}

static void
enlarge (Grower *self, gsize capacity)
{
  self->capacity = capacity;
  self->nodes = hw_renew_large (HwNode, self->nodes, capacity);
  for (guint c = 1; c < self->full->n_columns; c++)
    self->full->costs[c] = hw_renew_large (HwCost, self->full->costs[c], capacity);
}

/* Its size is left to close_nodes(). */
static inline guint32
write_node (Grower *self, HwItem item, guint32 parent, guint32 depth, const gint64 *totals)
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
close_nodes (Grower *self, guint32 open)
{
  HwCallTree *tree = &self->full->tree;
  guint32 end = tree->n_nodes;

  tree->max_depth = MAX (tree->max_depth, self->nodes[end - 1].depth);
  for (guint32 node = end - 1; node != open; node = self->nodes[node].parent)
    self->nodes[node].size = end - node;
}

static inline void
move_to_step (Grower *self, guint32 step, guint32 weights)
{
  const HwStep *steps = self->forest->steps;

  if (step == HW_NONE)
    return;
  self->moved[self->n_moved++] = (Cursor){ step, steps[step].function, weights };
  __builtin_prefetch (&steps[MIN (steps[step].parent, step)]);
}

static inline void
move_to_twigs (Grower *self, guint32 first)
{
  const HwTwig *twigs = self->twigs.twigs;

  for (guint32 twig = first; twig != HW_NONE; twig = twigs[twig].next_sibling) {
    self->moved[self->n_moved++] = (Cursor){ twig, twigs[twig].function, twig };
    __builtin_prefetch (
        &twigs[twigs[twig].first_child != HW_NONE ? twigs[twig].first_child : twig]);
  }
}

static gboolean
enter_grove (Grower *self, const HwGrove *grove, GError **error)
{
  self->n_moved = 0;
  if (self->inverted) {
    for (guint32 leaf = grove[0].first_leaf; leaf < grove[1].first_leaf; leaf++)
      move_to_step (self, self->forest->leaves[leaf], leaf);
    return TRUE;
  }
  if (!hw_twigs_fill (&self->twigs, grove, error))
    return FALSE;
  move_to_twigs (self, self->twigs.first_root);
  return TRUE;
}

static inline void
move_cursor (Grower *self, guint32 step, guint32 weights)
{
  if (self->inverted)
    move_to_step (self, self->forest->steps[step].parent, weights);
  else
    move_to_twigs (self, self->twigs.twigs[step].first_child);
  self->n_moves++;
}

static void
move_cursors (Grower *self, const Bud *bud)
{
  self->n_moved = 0;
  for (guint32 i = bud->first; i < bud->first + bud->n_cursors; i++)
    move_cursor (self, self->cursors[i].step, self->cursors[i].weights);
  self->n_cursors = bud->first;
}

static guint32 *
find_bud (Grower *self, guint32 function)
{
  return &self->bud_of[(guint32) (function + 1)];
}

/* Pushes a bud for each function among the moved cursors. */
static void
part (Grower *self, guint32 parent)
{
  gsize first = self->n_buds;

  for (guint32 i = 0; i < self->n_moved; i++) {
    guint32 function = self->moved[i].function;
    guint32 *bud = find_bud (self, function);

    if (*bud == HW_NONE) {
      *bud = self->n_buds;
      push_bud (self, (HwItem){ HW_ITEM_FUNCTION, function }, parent);
    }
    self->buds[*bud].n_cursors++;
    hw_add_weights (self->buds[*bud].totals, self->weights, self->moved[i].weights,
                    self->full->n_columns);
  }
  sort_buds (self, first);

  for (gsize i = first; i < self->n_buds; i++) {
    self->buds[i].first = self->n_cursors;
    *find_bud (self, self->buds[i].item.row) = self->n_cursors;
    self->n_cursors += self->buds[i].n_cursors;
  }
  for (guint32 i = 0; i < self->n_moved; i++)
    self->cursors[(*find_bud (self, self->moved[i].function))++] = self->moved[i];
  for (gsize i = first; i < self->n_buds; i++)
    *find_bud (self, self->buds[i].item.row) = HW_NONE;
}

/* Most nodes have one cursor and one child, and need no parting. Writes those below @node, and
 * returns the last, with the cursors of its children in `moved`. */
static guint32
follow_single (Grower *self, guint32 node)
{
  const gsize n_columns = self->full->n_columns;

  for (guint32 depth = self->nodes[node].depth; self->n_moved == 1 && depth < self->depth_limit;) {
    const Cursor *cursor = self->moved;

    node = write_node (self, (HwItem){ HW_ITEM_FUNCTION, cursor->function }, node, ++depth,
                       self->weights + cursor->weights * n_columns);
    self->n_moved = 0;
    move_cursor (self, cursor->step, cursor->weights);
  }
  return node;
}

static gboolean
write_root (Grower *self, GError **error)
{
  const HwForest *forest = self->forest;
  gint64 totals[HW_MAX_COLUMNS] = { 0 };

  self->full->tree.n_nodes = self->full->tree.max_depth = 0;
  self->n_buds = self->n_cursors = self->n_moves = 0;
  for (guint32 leaf = 0; leaf < forest->n_leaves; leaf++)
    hw_add_weights (totals, forest->weights, leaf, forest->n_columns);
  write_node (self, (HwItem){ HW_ITEM_ROOT, 0 }, HW_NONE, 0, totals);

  if (forest->n_groves > 0 && forest->groves[0].item.kind == HW_ITEM_ROOT) {
    if (!enter_grove (self, forest->groves, error))
      return FALSE;
    part (self, 0);
    return TRUE;
  }
  for (guint32 i = 0; i < forest->n_groves; i++) {
    Bud *bud = push_bud (self, forest->groves[i].item, 0);

    bud->first = i;
    for (guint32 leaf = forest->groves[i].first_leaf; leaf < forest->groves[i + 1].first_leaf;
         leaf++)
      hw_add_weights (bud->totals, forest->weights, leaf, forest->n_columns);
  }
  sort_buds (self, 0);
  return TRUE;
}

/* Returns the greatest depth at which an inverted tree is sure to fit. */
static guint32
find_depth_limit (const HwForest *forest)
{
  g_autofree guint32 *depths = hw_steps_dup_depths (forest->steps, forest->n_steps);
  g_autofree guint32 *n_ending = g_new0 (guint32, (gsize) forest->n_steps + 2);
  guint32 n_going = forest->n_leaves;
  guint64 n_nodes = 1 + forest->n_groves;
  guint32 depth = 0;

  for (guint32 i = 0; i < forest->n_leaves; i++)
    n_ending[depths[forest->leaves[i]]]++;

  while (n_going > 0 && (depth == 0 || n_nodes + n_going <= HW_MAX_INVERTED_NODES)) {
    n_nodes += n_going;
    n_going -= n_ending[++depth];
  }
  return depth + (forest->groves[0].item.kind != HW_ITEM_ROOT);
}

static gboolean
ends_outline (const Grower *self, guint32 node)
{
  return self->outline && ABS (self->nodes[node].total) < self->nodes[0].total / HW_OUTLINE_PARTS;
}

static gboolean
write_nodes (Grower *self, GCancellable *cancellable, GError **error)
{
  HwCallTree *tree = &self->full->tree;
  gsize next_look = 0;

  if (!write_root (self, error))
    return FALSE;
  while (self->n_buds > 0) {
    const Bud *bud = &self->buds[--self->n_buds];
    guint32 node;

    close_nodes (self, bud->parent);
    node = write_node (self, bud->item, bud->parent, bud->depth, bud->totals);
    if (bud->item.kind == HW_ITEM_FUNCTION && ends_outline (self, node)) {
      self->n_cursors = bud->first;
      continue;
    }
    if (bud->item.kind == HW_ITEM_FUNCTION)
      move_cursors (self, bud);
    else if (!enter_grove (self, &self->forest->groves[bud->first], error))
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
guess_capacity (const Grower *self)
{
  const HwForest *forest = self->forest;
  guint64 n_copies = self->inverted ? forest->n_leaves : forest->n_groves;
  guint64 most = self->outline ? 0 : MIN (n_copies * forest->n_steps, HW_MAX_INVERTED_NODES);

  return MAX (most, forest->n_steps) + forest->n_groves + 1;
}

static gboolean
grow (Grower *self, guint32 n_functions, GCancellable *cancellable, GError **error)
{
  const HwForest *forest = self->forest;
  HwFullTree *full = self->full;
  gboolean done;

  if (!self->inverted)
    hw_twigs_init (&self->twigs, forest);
  self->weights = self->inverted ? forest->weights : self->twigs.totals;
  /* No two cursors lead to the same leaf. */
  self->cursors = g_new (Cursor, (gsize) forest->n_leaves + 1);
  self->moved = g_new (Cursor, (gsize) forest->n_leaves + 1);
  self->bud_of = hw_rows_new (n_functions);
  full->n_columns = forest->n_columns;
  enlarge (self, guess_capacity (self));

  done = write_nodes (self, cancellable, error);
  full->tree.nodes = g_renew (HwNode, self->nodes, full->tree.n_nodes);
  for (guint c = 1; c < full->n_columns; c++)
    full->costs[c] = g_renew (HwCost, full->costs[c], full->tree.n_nodes);
  full->tree.second = full->costs[1];

  hw_twigs_clear (&self->twigs);
  g_free (self->buds);
  g_free (self->cursors);
  g_free (self->moved);
  g_free (self->bud_of);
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
hw_grow_tree (HwProfile *profile, const HwQuery *query, const HwColumns *columns, HwGrowFlags flags,
              GCancellable *cancellable, GError **error)
{
  HwColumns chosen = columns != NULL ? *columns : get_columns (query, profile);
  HwQuery adjusted = *query;
  g_auto (HwForest) forest = { 0 };
  g_autoptr (HwCallTree) tree = NULL;
  Grower grower = { .forest = &forest, .order = query->order, .depth_limit = HW_NONE };

  if (flags & HW_GROW_UNGROUPED)
    adjusted.group = HW_GROUP_NONE;
  if (!hw_query_check (query, profile, error) ||
      !hw_forest_init (&forest, profile, &adjusted, &chosen, cancellable, error))
    return NULL;

  for (guint32 i = 0; (flags & HW_GROW_BY_LOCATION) && i < forest.n_steps; i++)
    forest.steps[i].function = forest.steps[i].location;

  grower.full = g_atomic_rc_box_new0 (HwFullTree);
  grower.sorted = !(flags & HW_GROW_TOP_DOWN);
  grower.outline = (flags & HW_GROW_OUTLINE) != 0;
  grower.inverted = query->invert && !(flags & HW_GROW_TOP_DOWN);

  tree = &grower.full->tree;
  tree->profile = hw_profile_ref (profile);
  tree->inverted = grower.inverted;
  if (chosen.length > 0)
    tree->metric = profile->metrics[chosen.metrics[0]];
  if (chosen.length > 1)
    tree->second_metric = profile->metrics[chosen.metrics[1]];

  if (!grow (&grower, MAX (profile->n_functions, profile->n_locations), cancellable, error))
    return NULL;
  return g_steal_pointer (&tree);
}
