#include "engine/query/hw-key.h"

#include "engine/model/hw-function-names.h"
#include "engine/query/private/hw-json-read.h"

static HwKey *
key_new (HwItemKind kind, const char *name, const char *module, guint32 row)
{
  HwKey *self = g_new (HwKey, 1);

  *self = (HwKey){ kind, g_strdup (name), g_strdup (module), row };
  return self;
}

static gboolean
is_group (HwItemKind kind)
{
  return kind == HW_ITEM_PROCESS || kind == HW_ITEM_THREAD;
}

HwKey *
hw_key_new (const HwProfile *profile, HwItem item)
{
  return key_new (item.kind, hw_item_get_name (profile, item),
                  item.kind == HW_ITEM_FUNCTION ? hw_item_get_module (profile, item) : NULL,
                  is_group (item.kind) ? item.row : HW_NONE);
}

HwKey *
hw_key_new_function (const char *name, const char *module)
{
  return key_new (HW_ITEM_FUNCTION, name, module, HW_NONE);
}

HwKey *
hw_key_new_module (const char *name)
{
  return key_new (HW_ITEM_MODULE, name, NULL, HW_NONE);
}

HwKey *
hw_key_copy (const HwKey *self)
{
  return self != NULL ? key_new (self->kind, self->name, self->module, self->row) : NULL;
}

void
hw_key_free (HwKey *self)
{
  if (self == NULL)
    return;
  g_free (self->name);
  g_free (self->module);
  g_free (self);
}

gboolean
hw_key_equal (const HwKey *a, const HwKey *b)
{
  if (a == NULL || b == NULL)
    return a == b;
  if (a->kind != b->kind || a->row != b->row)
    return FALSE;
  return a->row != HW_NONE ||
         (g_str_equal (a->name, b->name) && g_strcmp0 (a->module, b->module) == 0);
}

gboolean
hw_key_matches (const HwKey *self, const HwProfile *profile, HwItem item)
{
  if (self->kind != item.kind)
    return FALSE;
  if (self->row != HW_NONE)
    return self->row == item.row;
  if (item.kind == HW_ITEM_FUNCTION && item.row != HW_NONE && self->module == NULL)
    return hw_function_answers_to (profile, item.row, self->name);
  return g_str_equal (self->name, hw_item_get_name (profile, item)) &&
         (self->module == NULL || g_str_equal (self->module, hw_item_get_module (profile, item)));
}

gboolean
hw_key_find (const HwKey *self, const HwProfile *profile, HwItem *item)
{
  const guint32 lengths[HW_N_ITEM_KINDS] = { 1, profile->n_processes, profile->n_threads,
                                             profile->n_functions, profile->n_modules };

  for (*item = (HwItem){ self->kind, 0 }; item->row < lengths[self->kind]; item->row++) {
    if (hw_key_matches (self, profile, *item))
      return TRUE;
  }
  item->row = HW_NONE;
  return !is_group (self->kind) && hw_key_matches (self, profile, *item);
}

JsonNode *
hw_key_to_json (const HwKey *self)
{
  JsonObject *object = json_object_new ();

  json_object_set_string_member (object, "kind", hw_item_kind_names[self->kind]);
  json_object_set_string_member (object, "name", self->name);
  if (self->module != NULL)
    json_object_set_string_member (object, "module", self->module);
  if (self->row != HW_NONE)
    json_object_set_int_member (object, "row", self->row);
  return hw_json_take_object (object);
}

HwKey *
hw_key_from_json (JsonNode *node)
{
  int kind =
      hw_json_read_word (hw_json_read_member (node, "kind"), hw_item_kind_names, HW_N_ITEM_KINDS);
  const char *name = hw_json_read_string (hw_json_read_member (node, "name"));
  gint64 row = hw_json_read_int (hw_json_read_member (node, "row"), HW_NONE);

  if (kind < 0 || name == NULL || row < 0 || row > HW_NONE)
    return NULL;
  return key_new (kind, name, hw_json_read_string (hw_json_read_member (node, "module")),
                  is_group (kind) ? row : HW_NONE);
}

HwPath *
hw_path_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) hw_key_free);
}

HwPath *
hw_path_copy (const HwPath *self)
{
  HwPath *copy = hw_path_new ();

  for (guint i = 0; self != NULL && i < self->len; i++)
    g_ptr_array_add (copy, hw_key_copy (self->pdata[i]));
  return copy;
}

void
hw_path_unref (HwPath *self)
{
  g_ptr_array_unref (self);
}

gboolean
hw_path_equal (const HwPath *a, const HwPath *b)
{
  if (a == NULL || b == NULL)
    return (a == NULL || a->len == 0) && (b == NULL || b->len == 0);
  if (a->len != b->len)
    return FALSE;

  for (guint i = 0; i < a->len; i++) {
    if (!hw_key_equal (a->pdata[i], b->pdata[i]))
      return FALSE;
  }
  return TRUE;
}

JsonNode *
hw_path_to_json (const HwPath *self)
{
  JsonArray *array = json_array_new ();

  for (guint i = 0; self != NULL && i < self->len; i++)
    json_array_add_element (array, hw_key_to_json (self->pdata[i]));
  return hw_json_take_array (array);
}

HwPath *
hw_path_from_json (JsonNode *node)
{
  JsonArray *array = hw_json_read_array (node);
  g_autoptr (HwPath) self = hw_path_new ();

  if (array == NULL)
    return NULL;

  for (guint i = 0; i < json_array_get_length (array); i++) {
    HwKey *key = hw_key_from_json (json_array_get_element (array, i));

    if (key == NULL)
      return NULL;
    g_ptr_array_add (self, key);
  }
  return g_steal_pointer (&self);
}
