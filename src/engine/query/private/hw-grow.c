/* A node stands for a set of cursors into the forest. To find its children, every cursor moves on
 * (to its step's children, or to its parent for an inverted tree), and they are parted by function.
 * Nodes so come out in their final order, with no hashing and no recursion. */
#include "engine/query/private/hw-grow.h"

#include "engine/query/private/hw-result.h"

/* An inverted tree that is small may still take this many moves, if recursion is deep. */
#define MAX_INVERTED_MOVES (1U << 28)

typedef struct {
  guint32 step;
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

  const gint64 *weights;
  guint32 *first_child;
  guint32 *next_sibling;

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

int
hw_item_compare (const HwProfile *profile, HwItem a, HwItem b)
{
  int order = strcmp (hw_item_get_name (profile, a), hw_item_get_name (profile, b));

  if (order == 0)
    order = strcmp (hw_item_get_module (profile, a), hw_item_get_module (profile, b));
  return order != 0 ? order : HW_COMPARE (a.row, b.row);
}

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
  if (self->sorted && self->n_buds - first > 1)
    qsort_r (self->buds + first, self->n_buds - first, sizeof (Bud), compare_buds, self);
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
add_weights (gint64 *sums, const gint64 *weights, gsize run, guint n_columns)
{
  for (guint c = 0; c < n_columns; c++)
    sums[c] += weights[run * n_columns + c];
}

static guint32
write_node (Grower *self, const Bud *bud)
{
  HwFullTree *full = self->full;
  guint32 node = full->tree.n_nodes++;

  if (node == self->capacity) {
    self->capacity *= 2;
    self->nodes = hw_renew_large (HwNode, self->nodes, self->capacity);
    for (guint c = 1; c < full->n_columns; c++)
      full->costs[c] = g_renew (HwCost, full->costs[c], self->capacity);
  }
  self->nodes[node] =
      (HwNode){ bud->totals[0], bud->totals[0], bud->item, bud->parent, bud->depth, 1 };
  for (guint c = 1; c < full->n_columns; c++)
    full->costs[c][node] = (HwCost){ bud->totals[c], bud->totals[c] };
  return node;
}

static void
enter_grove (Grower *self, const HwGrove *grove)
{
  const HwForest *forest = self->forest;

  self->n_moved = 0;
  if (self->inverted) {
    for (guint32 leaf = grove[0].first_leaf; leaf < grove[1].first_leaf; leaf++)
      self->moved[self->n_moved++] = (Cursor){ forest->leaves[leaf], leaf };
    return;
  }
  for (guint32 step = grove[0].first_step; step < grove[1].first_step; step++) {
    if (forest->steps[step].parent == HW_NONE)
      self->moved[self->n_moved++] = (Cursor){ step, step };
  }
}

static void
move_cursors (Grower *self, const Bud *bud)
{
  guint32 n_moved = 0;

  for (guint32 i = bud->first; i < bud->first + bud->n_cursors; i++) {
    Cursor cursor = self->cursors[i];

    if (!self->inverted) {
      for (guint32 step = self->first_child[cursor.step]; step != HW_NONE;
           step = self->next_sibling[step])
        self->moved[n_moved++] = (Cursor){ step, step };
    } else if (self->forest->steps[cursor.step].parent != HW_NONE) {
      self->moved[n_moved++] = (Cursor){ self->forest->steps[cursor.step].parent, cursor.weights };
    }
  }
  self->n_moved = n_moved;
  self->n_cursors = bud->first;
  self->n_moves += bud->n_cursors;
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
  const HwStep *steps = self->forest->steps;
  gsize first = self->n_buds;

  for (guint32 i = 0; i < self->n_moved; i++) {
    guint32 function = steps[self->moved[i].step].function;
    guint32 *bud = find_bud (self, function);

    if (*bud == HW_NONE) {
      *bud = self->n_buds;
      push_bud (self, (HwItem){ HW_ITEM_FUNCTION, function }, parent);
    }
    self->buds[*bud].n_cursors++;
    add_weights (self->buds[*bud].totals, self->weights, self->moved[i].weights,
                 self->full->n_columns);
  }
  sort_buds (self, first);

  for (gsize i = first; i < self->n_buds; i++) {
    self->buds[i].first = self->n_cursors;
    *find_bud (self, self->buds[i].item.row) = self->n_cursors;
    self->n_cursors += self->buds[i].n_cursors;
  }
  for (guint32 i = 0; i < self->n_moved; i++)
    self->cursors[(*find_bud (self, steps[self->moved[i].step].function))++] = self->moved[i];
  for (gsize i = first; i < self->n_buds; i++)
    *find_bud (self, self->buds[i].item.row) = HW_NONE;
}

/* Most nodes have one cursor and one child, and need no parting. Writes those below @node, and
 * returns the last, with the cursors of its children in `moved`. */
static guint32
follow_single (Grower *self, Bud *bud, guint32 node)
{
  while (self->n_moved == 1 && bud->depth < self->depth_limit) {
    Cursor cursor = self->moved[0];

    *bud = (Bud){ .item = { HW_ITEM_FUNCTION, self->forest->steps[cursor.step].function },
                  .parent = node,
                  .depth = bud->depth + 1,
                  .first = self->n_cursors,
                  .n_cursors = 1 };
    add_weights (bud->totals, self->weights, cursor.weights, self->full->n_columns);
    node = write_node (self, bud);
    self->cursors[bud->first] = cursor;
    move_cursors (self, bud);
  }
  return node;
}

static void
write_root (Grower *self)
{
  const HwForest *forest = self->forest;
  Bud root = { .item = { HW_ITEM_ROOT, 0 }, .parent = HW_NONE };

  self->full->tree.n_nodes = 0;
  self->n_buds = self->n_cursors = self->n_moves = 0;
  for (guint32 leaf = 0; leaf < forest->n_leaves; leaf++)
    add_weights (root.totals, forest->weights, leaf, forest->n_columns);
  write_node (self, &root);

  if (forest->n_groves > 0 && forest->groves[0].item.kind == HW_ITEM_ROOT) {
    enter_grove (self, forest->groves);
    part (self, 0);
    return;
  }
  for (guint32 i = 0; i < forest->n_groves; i++) {
    Bud *bud = push_bud (self, forest->groves[i].item, 0);

    bud->first = i;
    for (guint32 leaf = forest->groves[i].first_leaf; leaf < forest->groves[i + 1].first_leaf;
         leaf++)
      add_weights (bud->totals, forest->weights, leaf, forest->n_columns);
  }
  sort_buds (self, 0);
}

/* Returns the greatest depth at which an inverted tree is sure to fit. */
static guint32
find_depth_limit (const HwForest *forest)
{
  g_autofree guint32 *depths = hw_rows_new (forest->n_steps);
  g_autofree guint32 *n_ending = g_new0 (guint32, (gsize) forest->n_steps + 2);
  guint32 n_going = forest->n_leaves;
  guint64 n_nodes = 1 + forest->n_groves;
  guint32 depth = 0;

  for (guint32 i = 0; i < forest->n_steps; i++)
    depths[i] = forest->steps[i].parent != HW_NONE ? depths[forest->steps[i].parent] + 1 : 1;
  for (guint32 i = 0; i < forest->n_leaves; i++)
    n_ending[depths[forest->leaves[i]]]++;

  while (n_going > 0 && (depth == 0 || n_nodes + n_going <= HW_MAX_INVERTED_NODES)) {
    n_nodes += n_going;
    n_going -= n_ending[++depth];
  }
  return depth + (forest->groves[0].item.kind != HW_ITEM_ROOT);
}

static gboolean
write_nodes (Grower *self, GCancellable *cancellable, GError **error)
{
  HwCallTree *tree = &self->full->tree;
  gsize next_look = 0;

  write_root (self);
  while (self->n_buds > 0) {
    Bud bud = self->buds[--self->n_buds];
    guint32 node = write_node (self, &bud);

    if (bud.item.kind == HW_ITEM_FUNCTION)
      move_cursors (self, &bud);
    else
      enter_grove (self, &self->forest->groves[bud.first]);

    node = follow_single (self, &bud, node);
    if (bud.depth < self->depth_limit)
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
      write_root (self);
    }
  }
  return TRUE;
}

static void
fold_into_parents (HwFullTree *full, HwNode *nodes)
{
  for (guint32 node = full->tree.n_nodes - 1; node > 0; node--) {
    guint32 parent = nodes[node].parent;

    nodes[parent].size += nodes[node].size;
    nodes[parent].self -= nodes[node].total;
    for (guint c = 1; c < full->n_columns; c++)
      full->costs[c][parent].self -= full->costs[c][node].total;
    full->tree.max_depth = MAX (full->tree.max_depth, nodes[node].depth);
  }
}

/* Fills in the lists of children, and returns new runs of weights: each step's totals. */
static gint64 *
link_steps (Grower *self)
{
  const HwForest *forest = self->forest;
  gsize n_columns = forest->n_columns;
  gint64 *totals = g_new0 (gint64, ((gsize) forest->n_steps + 1) * n_columns);

  self->first_child = hw_rows_new (forest->n_steps);
  self->next_sibling = hw_rows_new (forest->n_steps);
  for (guint32 leaf = 0; leaf < forest->n_leaves; leaf++)
    add_weights (totals + forest->leaves[leaf] * n_columns, forest->weights, leaf, n_columns);

  for (guint32 step = forest->n_steps; step-- > 0;) {
    guint32 parent = forest->steps[step].parent;

    if (parent != HW_NONE) {
      add_weights (totals + parent * n_columns, totals, step, n_columns);
      self->next_sibling[step] = self->first_child[parent];
      self->first_child[parent] = step;
    }
  }
  return totals;
}

static gboolean
grow (Grower *self, guint32 n_functions, GCancellable *cancellable, GError **error)
{
  const HwForest *forest = self->forest;
  HwFullTree *full = self->full;
  g_autofree gint64 *totals = self->inverted ? NULL : link_steps (self);
  gboolean done;

  self->weights = self->inverted ? forest->weights : totals;
  /* No two cursors lead to the same leaf. */
  self->cursors = g_new (Cursor, (gsize) forest->n_leaves + 1);
  self->moved = g_new (Cursor, (gsize) forest->n_leaves + 1);
  self->bud_of = hw_rows_new (n_functions);
  self->capacity = (gsize) forest->n_steps + forest->n_groves + 1;
  self->nodes = hw_renew_large (HwNode, NULL, self->capacity);
  full->n_columns = forest->n_columns;
  for (guint c = 1; c < full->n_columns; c++)
    full->costs[c] = g_new (HwCost, self->capacity);

  done = write_nodes (self, cancellable, error);
  fold_into_parents (full, self->nodes);
  full->tree.nodes = self->nodes;
  full->tree.second = full->costs[1];

  g_free (self->first_child);
  g_free (self->next_sibling);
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
