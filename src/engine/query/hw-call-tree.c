#include "engine/query/hw-call-tree.h"

#include "engine/query/hw-text.h"
#include "engine/query/hw-tree-build.h"
#include "engine/query/private/hw-result.h"

static void
clear (gpointer data)
{
  HwFullTree *full = data;

  hw_profile_unref (full->tree.profile);
  g_free (full->tree.blocks);
  g_free (full->tree.chains);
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
hw_call_tree_new_next (HwProfile *profile, const HwQuery *query, gboolean is_outline,
                       HwStackSums **sums, GCancellable *cancellable, GError **error)
{
  return hw_tree_build_next (profile, query, is_outline ? HW_TREE_OUTLINE : HW_TREE_AS_ASKED, sums,
                             cancellable, error);
}

HwCost
hw_call_tree_get_second (const HwCallTree *self, guint32 node)
{
  return hw_tree_get_cost (self, node, 1);
}

const char *
hw_call_tree_get_name (const HwCallTree *self, guint32 node)
{
  return hw_item_get_name (self->profile, hw_call_tree_get (self, node).item);
}

const char *
hw_call_tree_get_module (const HwCallTree *self, guint32 node)
{
  return hw_item_get_module (self->profile, hw_call_tree_get (self, node).item);
}

HwCodeKind
hw_call_tree_get_code_kind (const HwCallTree *self, guint32 node)
{
  return hw_item_get_code_kind (self->profile, hw_call_tree_get (self, node).item);
}

gint64
hw_call_tree_get_own_weight (const HwCallTree *self, guint32 node)
{
  HwNode row = hw_call_tree_get (self, node);

  if (!self->inverted || row.item.kind != HW_ITEM_FUNCTION)
    return row.self;
  return hw_call_tree_get (self, row.parent).item.kind != HW_ITEM_FUNCTION ? row.total : 0;
}

guint32
hw_call_tree_find_hot_path (const HwCallTree *self, guint32 node)
{
  while (hw_call_tree_get (self, node).size > 1) {
    guint32 heaviest = node + 1;

    for (guint32 child = node + 1; child < node + hw_call_tree_get (self, node).size;
         child += hw_call_tree_get (self, child).size) {
      if (hw_call_tree_get (self, child).total > hw_call_tree_get (self, heaviest).total)
        heaviest = child;
    }
    if (hw_call_tree_get (self, heaviest).total <= hw_call_tree_get (self, node).self)
      break;
    node = heaviest;
  }
  return node;
}

HwPath *
hw_call_tree_dup_path (const HwCallTree *self, guint32 node)
{
  HwPath *path = hw_path_new ();

  g_ptr_array_set_size (path, (int) hw_call_tree_get (self, node).depth);
  for (; node != 0; node = hw_call_tree_get (self, node).parent)
    path->pdata[hw_call_tree_get (self, node).depth - 1] =
        hw_key_new (self->profile, hw_call_tree_get (self, node).item);
  return path;
}

guint32
hw_call_tree_find_path (const HwCallTree *self, const HwPath *path)
{
  guint32 node = 0;

  for (guint i = 0; path != NULL && i < path->len; i++) {
    guint32 end = node + hw_call_tree_get (self, node).size;
    guint32 child = node + 1;

    while (child < end &&
           !hw_key_matches (path->pdata[i], self->profile, hw_call_tree_get (self, child).item))
      child += hw_call_tree_get (self, child).size;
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
    if ((best == HW_NONE ||
         hw_call_tree_get (self, node).total > hw_call_tree_get (self, best).total) &&
        hw_key_matches (key, self->profile, hw_call_tree_get (self, node).item))
      best = node;
  }
  return best;
}

char *
hw_call_tree_dup_stack_text (const HwCallTree *self, guint32 node)
{
  GString *text = g_string_new (NULL);

  for (; node != 0; node = hw_call_tree_get (self, node).parent) {
    g_autofree char *label = hw_item_dup_label (self->profile, hw_call_tree_get (self, node).item);
    const char *module = hw_call_tree_get_module (self, node);
    g_autofree char *line =
        *module != '\0' ? g_strdup_printf ("%s [%s]", label, module) : g_strdup (label);
    g_autofree char *printable = hw_text_printable (line);

    g_string_append_printf (text, "%s\n", printable);
  }
  return g_string_free (text, FALSE);
}
