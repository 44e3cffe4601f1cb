/* Names an item by text, so that it still holds in a later snapshot or another session. Keep keys
 * and paths, never items, for a selection or a zoom. Any thread.
 *
 * Every key, path and node that is returned is new. */
#pragma once

#include "engine/query/hw-item.h"

#include <json-glib/json-glib.h>

/* Owns its strings. */
typedef struct {
  HwItemKind kind;
  char *name;
  char *module; /* of a function: "" for none, or NULL to match in any module and file */
  guint32 row;  /* of a process or thread, whose name may change; HW_NONE to match by name */
} HwKey;

HwKey *hw_key_new (const HwProfile *profile, HwItem item);
HwKey *hw_key_new_function (const char *name, const char *module);
HwKey *hw_key_new_module (const char *name);
HwKey *hw_key_copy (const HwKey *self);
void hw_key_free (HwKey *self);
/* Either may be NULL. */
gboolean hw_key_equal (const HwKey *a, const HwKey *b);
gboolean hw_key_matches (const HwKey *self, const HwProfile *profile, HwItem item);
/* Finds the first item of @profile that matches. */
gboolean hw_key_find (const HwKey *self, const HwProfile *profile, HwItem *item);
JsonNode *hw_key_to_json (const HwKey *self);
/* Returns NULL unless @node, which may be NULL, is what hw_key_to_json() makes. */
HwKey *hw_key_from_json (JsonNode *node);

/* The keys on the way from a tree's root, which is left out, to a node. It owns them. */
typedef GPtrArray HwPath;

HwPath *hw_path_new (void);
HwPath *hw_path_copy (const HwPath *self);
void hw_path_unref (HwPath *self);
/* Either may be NULL, which is the same as empty. */
gboolean hw_path_equal (const HwPath *a, const HwPath *b);
JsonNode *hw_path_to_json (const HwPath *self);
/* Returns NULL unless @node, which may be NULL, is what hw_path_to_json() makes. */
HwPath *hw_path_from_json (JsonNode *node);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwKey, hw_key_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwPath, hw_path_unref)
