#include "ui/analysis/hw-selection.h"

HwSelection *
hw_selection_new (HwPartsChanged changed, gpointer user_data)
{
  HwSelection *self = g_new (HwSelection, 1);

  *self = (HwSelection){ .node = HW_NONE, .changed = changed, .user_data = user_data };
  return self;
}

void
hw_selection_forget_paths (HwSelection *self)
{
  g_clear_pointer (&self->path, hw_path_unref);
  g_clear_pointer (&self->zoom_path, hw_path_unref);
}

void
hw_selection_free (HwSelection *self)
{
  g_clear_pointer (&self->key, hw_key_free);
  hw_selection_forget_paths (self);
  g_free (self);
}

gboolean
hw_selection_is_function (const HwSelection *self)
{
  return self->key != NULL && self->key->kind == HW_ITEM_FUNCTION;
}

void
hw_selection_find_nodes (HwSelection *self, HwCallTree *tree)
{
  self->zoom_node = 0;
  self->node = HW_NONE;
  if (tree == NULL)
    return;

  self->zoom_node = hw_call_tree_find_path (tree, self->zoom_path);
  while (self->zoom_node != 0 && hw_call_tree_get (tree, self->zoom_node).total <= 0)
    self->zoom_node = hw_call_tree_get (tree, self->zoom_node).parent;

  if (self->path != NULL) {
    guint32 node = hw_call_tree_find_path (tree, self->path);

    if (hw_call_tree_get (tree, node).depth == self->path->len)
      self->node = node;
  }
  if (self->node == HW_NONE && self->key != NULL)
    self->node = hw_call_tree_find_key (tree, self->key);
}

/* Takes @key and @path. */
static void
replace (HwSelection *self, HwCallTree *tree, HwKey *key, HwPath *path)
{
  g_clear_pointer (&self->key, hw_key_free);
  g_clear_pointer (&self->path, hw_path_unref);
  self->key = key;
  self->path = path;
  hw_selection_find_nodes (self, tree);
  self->changed (HW_PART_SELECTION, self->user_data);
}

void
hw_selection_set_node (HwSelection *self, HwCallTree *tree, guint32 node)
{
  if (tree == NULL || node == 0 || node >= tree->n_nodes)
    replace (self, tree, NULL, NULL);
  else
    replace (self, tree, hw_key_new (tree->profile, hw_call_tree_get (tree, node).item),
             hw_call_tree_dup_path (tree, node));
}

void
hw_selection_set_key (HwSelection *self, HwCallTree *tree, HwKey *key)
{
  replace (self, tree, key, NULL);
}

void
hw_selection_set_zoom (HwSelection *self, HwCallTree *tree, guint32 node)
{
  g_return_if_fail (tree != NULL && node < tree->n_nodes);

  g_clear_pointer (&self->zoom_path, hw_path_unref);
  self->zoom_path = hw_call_tree_dup_path (tree, node);
  self->zoom_node = node;
  self->changed (HW_PART_ZOOM, self->user_data);
}

void
hw_selection_save (const HwSelection *self, JsonObject *state)
{
  if (self->key != NULL)
    json_object_set_member (state, "selection", hw_key_to_json (self->key));
  if (self->path != NULL)
    json_object_set_member (state, "selected-path", hw_path_to_json (self->path));
  if (self->zoom_path != NULL)
    json_object_set_member (state, "zoom", hw_path_to_json (self->zoom_path));
}

void
hw_selection_restore (HwSelection *self, JsonObject *state, HwCallTree *tree)
{
  g_clear_pointer (&self->key, hw_key_free);
  hw_selection_forget_paths (self);
  self->key = hw_key_from_json (json_object_get_member (state, "selection"));
  if (self->key != NULL)
    self->path = hw_path_from_json (json_object_get_member (state, "selected-path"));
  self->zoom_path = hw_path_from_json (json_object_get_member (state, "zoom"));
  hw_selection_find_nodes (self, tree);
  self->changed (HW_PART_SELECTION | HW_PART_ZOOM, self->user_data);
}
