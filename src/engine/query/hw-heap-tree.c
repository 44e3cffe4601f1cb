#include "engine/query/hw-heap-tree.h"

#include "engine/model/hw-index.h"
#include "engine/query/private/hw-result.h"

struct _HwHeapTree {
  GArray *nodes; /* of HwHeapRow, each after its parent */
  HwIndex index;
};

typedef struct {
  HwHeapTree *tree;
  guint32 parent;
  const char *name;
  HwHeapRowKind kind;
} Key;

static const char more_steps[] = HW_NAME_MORE_STEPS;

HwHeapTree *
hw_heap_tree_new (void)
{
  HwHeapTree *self = g_new0 (HwHeapTree, 1);

  self->nodes = g_array_new (FALSE, FALSE, sizeof (HwHeapRow));
  return self;
}

void
hw_heap_tree_free (HwHeapTree *self)
{
  g_array_unref (self->nodes);
  hw_index_clear (&self->index);
  g_free (self);
}

HwHeapRow *
hw_heap_tree_get (HwHeapTree *self, guint32 node)
{
  return &g_array_index (self->nodes, HwHeapRow, node);
}

static gboolean
match_node (gconstpointer data, guint32 node)
{
  const Key *key = data;
  const HwHeapRow *row = hw_heap_tree_get (key->tree, node);

  return row->parent == key->parent && row->heading.name == key->name && row->kind == key->kind;
}

static guint32
hash_node (guint32 parent, const char *name)
{
  return hw_hash_pair (parent, GPOINTER_TO_UINT (name));
}

static guint32
find_node (HwHeapTree *self, guint32 parent, const char *name, HwHeapRowKind kind)
{
  return hw_index_find (&self->index, hash_node (parent, name), match_node,
                        &(Key){ self, parent, name, kind });
}

guint32
hw_heap_tree_intern (HwHeapTree *self, guint32 parent, const char *name, HwHeapRowKind kind)
{
  guint32 node = find_node (self, parent, name, kind);
  HwHeapRow row;

  if (node != HW_NONE)
    return node;
  row = (HwHeapRow){ .heading = { .name = name, .size = 1 }, .parent = parent, .kind = kind };
  if (parent != HW_NONE)
    row.heading.depth = hw_heap_tree_get (self, parent)->heading.depth + 1;
  hw_index_add (&self->index, hash_node (parent, name), self->nodes->len);
  g_array_append_val (self->nodes, row);
  return self->nodes->len - 1;
}

/* If @type after @parent completes a run for the second time, returns where it first ended. */
static guint32
find_repeat (HwHeapTree *self, guint32 parent, const char *type)
{
  const char *names[2 * HW_HEAP_MAX_RUN] = { type };
  guint32 nodes[2 * HW_HEAP_MAX_RUN];
  gsize length = 1;

  for (guint32 node = parent; length < G_N_ELEMENTS (nodes); length++) {
    const HwHeapRow *row = hw_heap_tree_get (self, node);

    if (row->kind != HW_HEAP_ROW_TYPE)
      break;
    nodes[length] = node;
    names[length] = row->heading.name;
    if (length % 2 == 1 &&
        memcmp (names, names + (length + 1) / 2, (length + 1) / 2 * sizeof *names) == 0)
      return nodes[(length + 1) / 2];
    node = row->parent;
  }
  return HW_NONE;
}

/* Returns the node that stands for the steps that are left out after @parent. */
static guint32
leave_out_steps (HwHeapTree *self, guint32 parent)
{
  /* A full tree keeps only the root, so that it grows no further for each node. */
  while (self->nodes->len >= HW_HEAP_MAX_NODES &&
         hw_heap_tree_get (self, parent)->parent != HW_NONE)
    parent = hw_heap_tree_get (self, parent)->parent;
  return hw_heap_tree_intern (self, parent, more_steps, HW_HEAP_ROW_MARKER);
}

guint32
hw_heap_tree_step (HwHeapTree *self, guint32 parent, const char *type)
{
  guint32 node = find_node (self, parent, type, HW_HEAP_ROW_TYPE);
  const HwHeapRow *row = hw_heap_tree_get (self, parent);

  if (node == HW_NONE)
    node = find_repeat (self, parent, type);
  if (node != HW_NONE)
    return node;

  if (row->parent != HW_NONE && hw_heap_tree_get (self, row->parent)->heading.name == more_steps)
    parent = row->parent;
  else if (row->parent != HW_NONE &&
           (row->heading.depth + 3 >= HW_HEAP_MAX_STEPS || self->nodes->len >= HW_HEAP_MAX_NODES))
    parent = leave_out_steps (self, parent);
  return hw_heap_tree_intern (self, parent, type, HW_HEAP_ROW_TYPE);
}

void
hw_heap_tree_sum (HwHeapTree *self)
{
  for (guint32 node = self->nodes->len; node-- > 0;) {
    HwHeapRow *row = hw_heap_tree_get (self, node);

    row->now.retained += row->now.bytes;
    if (row->parent != HW_NONE)
      hw_heap_tree_get (self, row->parent)->now.retained += row->now.retained;
  }
}

/* Parents come before their children, and siblings in the order in which they are shown. */
static int
compare_nodes (gconstpointer a, gconstpointer b, gpointer tree)
{
  const HwHeapRow *first = hw_heap_tree_get (tree, *(const guint32 *) a);
  const HwHeapRow *second = hw_heap_tree_get (tree, *(const guint32 *) b);
  int order = HW_COMPARE (first->heading.depth, second->heading.depth);

  if (order == 0)
    order = HW_COMPARE (hw_heap_row_get_growth (second).retained,
                        hw_heap_row_get_growth (first).retained);
  if (order == 0)
    order = HW_COMPARE (second->now.retained, first->now.retained);
  return order != 0 ? order : strcmp (first->heading.name, second->heading.name);
}

HwHeapRows
hw_heap_tree_dup_rows (HwHeapTree *self)
{
  guint32 n_nodes = self->nodes->len, next_at_top = 0;
  g_autofree guint32 *order = g_new (guint32, n_nodes + 1);
  g_autofree guint32 *places = g_new (guint32, n_nodes + 1);
  g_autofree guint32 *next_below = g_new (guint32, n_nodes + 1);
  HwHeapRow *rows = g_new (HwHeapRow, n_nodes + 1);

  for (guint32 node = n_nodes; node-- > 0;) {
    const HwHeapRow *row = hw_heap_tree_get (self, node);

    order[node] = node;
    if (row->parent != HW_NONE)
      hw_heap_tree_get (self, row->parent)->heading.size += row->heading.size;
  }
  g_qsort_with_data (order, (int) n_nodes, sizeof *order, compare_nodes, self);

  for (guint32 i = 0; i < n_nodes; i++) {
    HwHeapRow row = *hw_heap_tree_get (self, order[i]);
    guint32 *next = row.parent != HW_NONE ? &next_below[row.parent] : &next_at_top;

    places[order[i]] = *next;
    next_below[order[i]] = *next + 1;
    if (row.parent != HW_NONE)
      row.parent = places[row.parent];
    rows[*next] = row;
    *next += row.heading.size;
  }
  return (HwHeapRows){ rows, n_nodes };
}
