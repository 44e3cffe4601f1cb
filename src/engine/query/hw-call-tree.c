#include "engine/query/hw-call-tree.h"

#include "engine/query/hw-text.h"
#include "engine/query/hw-tree-build.h"
#include "engine/query/private/hw-result.h"

static void
clear (gpointer data)
{
  HwFullTree *full = data;

  hw_profile_unref (full->tree.profile);
  g_free ((gpointer) full->tree.nodes);
  for (guint c = 0; c < HW_MAX_COLUMNS; c++)
    g_free (full->costs[c]);
}

HW_DEFINE_RESULT (HwCallTree, hw_call_tree, clear)

HwCallTree *
hw_call_tree_new (HwProfile *profile, const HwQuery *query, GCancellable *cancellable,
                  GError **error)
{
  return hw_tree_build (profile, query, NULL, HW_TREE_AS_ASKED, cancellable, error);
}

HwCallTree *
hw_call_tree_new_outline (HwProfile *profile, const HwQuery *query, GCancellable *cancellable,
                          GError **error)
{
  return hw_tree_build (profile, query, NULL, HW_TREE_OUTLINE, cancellable, error);
}

const char *
hw_call_tree_get_name (const HwCallTree *self, guint32 node)
{
  return hw_item_get_name (self->profile, self->nodes[node].item);
}

const char *
hw_call_tree_get_module (const HwCallTree *self, guint32 node)
{
  return hw_item_get_module (self->profile, self->nodes[node].item);
}

HwCodeKind
hw_call_tree_get_code_kind (const HwCallTree *self, guint32 node)
{
  return hw_item_get_code_kind (self->profile, self->nodes[node].item);
}

gint64
hw_call_tree_get_own_weight (const HwCallTree *self, guint32 node)
{
  const HwNode *row = &self->nodes[node];

  if (!self->inverted || row->item.kind != HW_ITEM_FUNCTION)
    return row->self;
  return self->nodes[row->parent].item.kind != HW_ITEM_FUNCTION ? row->total : 0;
}

guint32
hw_call_tree_find_hot_path (const HwCallTree *self, guint32 node)
{
  const HwNode *nodes = self->nodes;

  while (nodes[node].size > 1) {
    guint32 heaviest = node + 1;

    for (guint32 child = node + 1; child < node + nodes[node].size; child += nodes[child].size) {
      if (nodes[child].total > nodes[heaviest].total)
        heaviest = child;
    }
    if (nodes[heaviest].total <= nodes[node].self)
      break;
    node = heaviest;
  }
  return node;
}

HwPath *
hw_call_tree_dup_path (const HwCallTree *self, guint32 node)
{
  HwPath *path = hw_path_new ();

  g_ptr_array_set_size (path, (int) self->nodes[node].depth);
  for (; node != 0; node = self->nodes[node].parent)
    path->pdata[self->nodes[node].depth - 1] = hw_key_new (self->profile, self->nodes[node].item);
  return path;
}

guint32
hw_call_tree_find_path (const HwCallTree *self, const HwPath *path)
{
  guint32 node = 0;

  for (guint i = 0; path != NULL && i < path->len; i++) {
    guint32 end = node + self->nodes[node].size;
    guint32 child = node + 1;

    while (child < end && !hw_key_matches (path->pdata[i], self->profile, self->nodes[child].item))
      child += self->nodes[child].size;
    if (child == end)
      break;
    node = child;
  }
  return node;
}

guint32
hw_call_tree_find_key (const HwCallTree *self, const HwKey *key)
{
  guint32 best = HW_NONE;

  for (guint32 node = 0; node < self->n_nodes; node++) {
    if ((best == HW_NONE || self->nodes[node].total > self->nodes[best].total) &&
        hw_key_matches (key, self->profile, self->nodes[node].item))
      best = node;
  }
  return best;
}

char *
hw_call_tree_dup_stack_text (const HwCallTree *self, guint32 node)
{
  GString *text = g_string_new (NULL);

  for (; node != 0; node = self->nodes[node].parent) {
    g_autofree char *label = hw_item_dup_label (self->profile, self->nodes[node].item);
    const char *module = hw_call_tree_get_module (self, node);
    g_autofree char *line =
        *module != '\0' ? g_strdup_printf ("%s [%s]", label, module) : g_strdup (label);
    g_autofree char *printable = hw_text_printable (line);

    g_string_append_printf (text, "%s\n", printable);
  }
  return g_string_free (text, FALSE);
}
