#include "config.h"

#include "engine/query/hw-transform.h"

#include "engine/query/hw-search.h"
#include "engine/query/hw-text.h"
#include "engine/query/private/hw-json-read.h"
#include "engine/query/private/hw-result.h"

#include <glib/gi18n.h>

#define LABEL_CHARS 40

static const char *const words[] = {
  "focus",          "focus-subtree", "merge",        "drop",          "collapse-module",
  "fold-recursion", "own-code",      "keep-managed", "keep-external", "simplify",
};
G_STATIC_ASSERT (G_N_ELEMENTS (words) == HW_N_TRANSFORMS);

static gboolean
takes_key (HwTransformKind kind)
{
  return kind == HW_TRANSFORM_FOCUS || kind == HW_TRANSFORM_MERGE || kind == HW_TRANSFORM_DROP ||
         kind == HW_TRANSFORM_COLLAPSE_MODULE;
}

static void
clear (gpointer data)
{
  HwTransform *self = data;

  hw_key_free (self->key);
  g_clear_pointer (&self->path, hw_path_unref);
  g_clear_pointer (&self->search, hw_search_unref);
}

HW_DEFINE_RESULT (HwTransform, hw_transform, clear)

HwTransform *
hw_transform_new (HwTransformKind kind, const HwKey *key)
{
  HwTransform *self;

  g_return_val_if_fail (kind != HW_TRANSFORM_FOCUS_SUBTREE, NULL);
  g_return_val_if_fail (key != NULL || !takes_key (kind), NULL);

  self = g_atomic_rc_box_new0 (HwTransform);
  self->kind = kind;
  self->key = takes_key (kind) ? hw_key_copy (key) : NULL;
  return self;
}

HwTransform *
hw_transform_new_subtree (const HwPath *path, gboolean inverted)
{
  HwTransform *self = g_atomic_rc_box_new0 (HwTransform);

  self->kind = HW_TRANSFORM_FOCUS_SUBTREE;
  self->path = hw_path_copy (path);
  self->inverted = inverted != FALSE;
  return self;
}

gboolean
hw_transform_equal (const HwTransform *a, const HwTransform *b)
{
  return a->kind == b->kind && a->inverted == b->inverted && hw_key_equal (a->key, b->key) &&
         hw_path_equal (a->path, b->path) && a->search == b->search &&
         a->keeps_totals == b->keeps_totals;
}

const HwKey *
hw_transform_get_group (const HwTransform *self)
{
  const HwKey *key = self->path != NULL && self->path->len > 0 ? self->path->pdata[0] : NULL;

  return key != NULL && (key->kind == HW_ITEM_PROCESS || key->kind == HW_ITEM_THREAD) ? key : NULL;
}

char *
hw_transform_dup_label (const HwTransform *self)
{
  const HwKey *key = self->path != NULL && self->path->len > 0
                         ? self->path->pdata[self->path->len - 1]
                         : self->key;
  g_autofree char *printable = hw_text_printable (key != NULL ? key->name : "");
  g_autofree char *name = hw_text_fit (printable, LABEL_CHARS);

  switch (self->kind) {
  case HW_TRANSFORM_FOCUS:
    return g_strdup_printf (_ ("Focus: %s"), name);
  case HW_TRANSFORM_FOCUS_SUBTREE:
    return g_strdup_printf (_ ("Subtree: %s"), name);
  case HW_TRANSFORM_MERGE:
    return g_strdup_printf (_ ("Merge: %s"), name);
  case HW_TRANSFORM_DROP:
    return g_strdup_printf (_ ("Drop: %s"), name);
  case HW_TRANSFORM_COLLAPSE_MODULE:
    return g_strdup_printf (_ ("Collapse: %s"), name);
  case HW_TRANSFORM_FOLD_RECURSION:
    return g_strdup (_ ("Recursion folded"));
  case HW_TRANSFORM_OWN_CODE:
    return g_strdup (_ ("Own code only"));
  case HW_TRANSFORM_KEEP_MANAGED:
    return g_strdup (_ ("Managed samples only"));
  case HW_TRANSFORM_SIMPLIFY:
    return g_strdup (_ ("Simplified"));
  default:
    return g_strdup (_ ("External samples only"));
  }
}

JsonNode *
hw_transform_to_json (const HwTransform *self)
{
  JsonObject *object = json_object_new ();

  json_object_set_string_member (object, "kind", words[self->kind]);
  if (self->key != NULL)
    json_object_set_member (object, "key", hw_key_to_json (self->key));
  if (self->path != NULL) {
    json_object_set_member (object, "path", hw_path_to_json (self->path));
    json_object_set_boolean_member (object, "inverted", self->inverted);
  }
  return hw_json_take_object (object);
}

HwTransform *
hw_transform_from_json (JsonNode *node)
{
  int kind = hw_json_read_word (hw_json_read_member (node, "kind"), words, HW_N_TRANSFORMS);
  g_autoptr (HwKey) key = hw_key_from_json (hw_json_read_member (node, "key"));
  g_autoptr (HwPath) path = hw_path_from_json (hw_json_read_member (node, "path"));
  gboolean inverted = hw_json_read_boolean (hw_json_read_member (node, "inverted"));

  if (kind == HW_TRANSFORM_FOCUS_SUBTREE)
    return path != NULL ? hw_transform_new_subtree (path, inverted) : NULL;
  if (kind < 0 || (takes_key (kind) && key == NULL))
    return NULL;
  return hw_transform_new (kind, key);
}
