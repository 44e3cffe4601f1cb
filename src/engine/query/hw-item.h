/* What a row of a result stands for, and how to name it in a way that outlives the result.
 *
 * An HwItem is a row of one profile. An HwKey names the same thing by text, so it still holds in a
 * later snapshot or another session: keep keys and paths, never items, for a selection or a zoom.
 * Functions with the same name in modules of the same name count as one, and results use the lowest
 * such row. Any thread. */
#pragma once

#include "engine/model/hw-profile.h"

#include <json-glib/json-glib.h>

/* Stands in for a stack of which "own code only" leaves nothing. */
#define HW_NAME_SYSTEM "[system code]"

typedef enum {
  HW_ITEM_ROOT, /* everything */
  HW_ITEM_PROCESS,
  HW_ITEM_THREAD,
  HW_ITEM_FUNCTION, /* the row HW_NONE is HW_NAME_SYSTEM */
  HW_ITEM_MODULE,   /* the row HW_NONE is the code outside any module */
  HW_N_ITEM_KINDS
} HwItemKind;

typedef struct {
  guint32 kind; /* HwItemKind */
  guint32 row;  /* in the table of that kind */
} HwItem;

/* The word for it in files: "thread". */
const char *hw_item_kind_get_name (HwItemKind kind);

/* The text belongs to @profile or is static. It is never NULL, and may hold control characters. */
const char *hw_item_get_name (const HwProfile *profile, HwItem item);
/* The short name of a function's module, or "". */
const char *hw_item_get_module (const HwProfile *profile, HwItem item);
/* HW_CODE_MARKER for the root, a process or a thread. */
HwCodeKind hw_item_get_code_kind (const HwProfile *profile, HwItem item);
/* Returns a new string: the name, with the id of a process or thread, as in "worker (4711)". */
char *hw_item_dup_label (const HwProfile *profile, HwItem item);

/* Owns its strings. */
typedef struct {
  HwItemKind kind;
  char *name;
  char *module; /* of a function: "" for none, or NULL to match in any module */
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
