#include "ui/views/table/hw-tree-rows.h"

#define FNV_PRIME 0x100000001b3ULL

typedef struct {
  guint64 id; /* a hash of the path */
  guint32 node;
} Row;

struct _HwTreeRows {
  HwSortChildren sort;
  gpointer user_data;
  HwCallTree *tree;
  GHashTable *open; /* of ids */
  GArray *rows;
};

static guint64
hash_text (guint64 hash, const char *text)
{
  do
    hash = (hash ^ (guchar) *text) * FNV_PRIME;
  while (*text++ != '\0');
  return hash;
}

static guint64
get_root_id (HwTreeRows *self)
{
  return self->tree->inverted ? 1 : 2;
}

static guint64
get_child_id (HwTreeRows *self, guint64 parent, guint32 node)
{
  HwItem item = hw_call_tree_get (self->tree, node).item;

  if (item.kind == HW_ITEM_PROCESS || item.kind == HW_ITEM_THREAD)
    return hash_text ((parent ^ item.row) * FNV_PRIME + item.kind, "");
  return hash_text (hash_text (parent, hw_call_tree_get_name (self->tree, node)),
                    hw_call_tree_get_module (self->tree, node));
}

/* Returns a new array of the ids from the root down to @node, by depth. */
static GArray *
dup_ids (HwTreeRows *self, guint32 node)
{
  guint32 depth = hw_call_tree_get (self->tree, node).depth;
  GArray *ids = g_array_sized_new (FALSE, FALSE, sizeof (guint64), depth + 1);
  guint64 *id = (guint64 *) g_array_set_size (ids, depth + 1)->data;

  for (guint32 at = node; at != 0; at = hw_call_tree_get (self->tree, at).parent)
    id[hw_call_tree_get (self->tree, at).depth] = at;
  id[0] = get_root_id (self);
  for (guint32 i = 1; i <= depth; i++)
    id[i] = get_child_id (self, id[i - 1], (guint32) id[i]);
  return ids;
}

static gboolean
is_open (HwTreeRows *self, guint64 id)
{
  return g_hash_table_contains (self->open, GSIZE_TO_POINTER (id));
}

HwTreeRows *
hw_tree_rows_new (HwSortChildren sort, gpointer user_data)
{
  HwTreeRows *self = g_new (HwTreeRows, 1);

  *self = (HwTreeRows){ sort, user_data, NULL, g_hash_table_new (NULL, NULL),
                        g_array_new (FALSE, FALSE, sizeof (Row)) };
  return self;
}

void
hw_tree_rows_free (HwTreeRows *self)
{
  g_clear_pointer (&self->tree, hw_call_tree_unref);
  g_hash_table_unref (self->open);
  g_array_unref (self->rows);
  g_free (self);
}

void
hw_tree_rows_set_tree (HwTreeRows *self, HwCallTree *tree)
{
  if (tree != NULL)
    hw_call_tree_ref (tree);
  g_clear_pointer (&self->tree, hw_call_tree_unref);
  self->tree = tree;
  g_array_set_size (self->rows, 0);
}

HwCallTree *
hw_tree_rows_get_tree (HwTreeRows *self)
{
  return self->tree;
}

void
hw_tree_rows_set_open (HwTreeRows *self, guint32 node, gboolean open, gboolean all_below)
{
  g_autoptr (GArray) ids = dup_ids (self, node);

  for (guint32 at = node; at < node + (all_below ? hw_call_tree_get (self->tree, node).size : 1);
       at++) {
    guint32 depth = hw_call_tree_get (self->tree, at).depth;
    guint64 *id = (guint64 *) g_array_set_size (ids, depth + 1)->data;

    if (at != node)
      id[depth] = get_child_id (self, id[depth - 1], at);
    if (!open)
      g_hash_table_remove (self->open, GSIZE_TO_POINTER (id[depth]));
    else if (hw_call_tree_get (self->tree, at).size > 1)
      g_hash_table_add (self->open, GSIZE_TO_POINTER (id[depth]));
  }
}

void
hw_tree_rows_reveal (HwTreeRows *self, guint32 node)
{
  g_autoptr (GArray) ids = dup_ids (self, node);

  for (guint i = 1; i + 1 < ids->len; i++)
    g_hash_table_add (self->open, GSIZE_TO_POINTER (g_array_index (ids, guint64, i)));
}

static void
push_children (HwTreeRows *self, Row parent, GArray *children, GArray *waiting)
{
  g_array_set_size (children, 0);
  for (guint32 c = parent.node + 1;
       c < parent.node + hw_call_tree_get (self->tree, parent.node).size;
       c += hw_call_tree_get (self->tree, c).size)
    g_array_append_val (children, c);
  self->sort ((guint32 *) children->data, children->len, self->user_data);

  for (guint i = children->len; i-- > 0;) {
    guint32 node = g_array_index (children, guint32, i);
    Row row = { get_child_id (self, parent.id, node), node };

    g_array_append_val (waiting, row);
  }
}

guint
hw_tree_rows_list (HwTreeRows *self)
{
  g_autoptr (GArray) children = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GArray) waiting = g_array_new (FALSE, FALSE, sizeof (Row));

  g_array_set_size (self->rows, 0);
  if (self->tree == NULL)
    return 0;

  push_children (self, (Row){ get_root_id (self), 0 }, children, waiting);
  while (waiting->len > 0) {
    Row row = g_array_index (waiting, Row, waiting->len - 1);

    g_array_set_size (waiting, waiting->len - 1);
    g_array_append_val (self->rows, row);
    if (is_open (self, row.id))
      push_children (self, row, children, waiting);
  }
  return self->rows->len;
}

guint32
hw_tree_rows_get_node (HwTreeRows *self, guint position)
{
  return g_array_index (self->rows, Row, position).node;
}

gboolean
hw_tree_rows_is_open (HwTreeRows *self, guint position)
{
  return is_open (self, g_array_index (self->rows, Row, position).id);
}

guint
hw_tree_rows_find (HwTreeRows *self, guint32 node)
{
  for (guint i = 0; node != HW_NONE && i < self->rows->len; i++) {
    if (g_array_index (self->rows, Row, i).node == node)
      return i;
  }
  return HW_NONE;
}
