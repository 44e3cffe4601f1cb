/* One change to every stack, such as hiding a function. Immutable, so any thread may use one.
 *
 * A transform that names something the profile lacks is no error: it matches nothing. */
#pragma once

#include "engine/query/hw-key.h"

typedef enum {
  /* Keeps the samples that contain a function. Its outermost call becomes the root. */
  HW_TRANSFORM_FOCUS,
  /* Keeps the samples under a node of a call tree, which becomes the root. */
  HW_TRANSFORM_FOCUS_SUBTREE,
  /* Hides a function; its self weight goes to its caller. A sample that has no other function
   * keeps this one. */
  HW_TRANSFORM_MERGE,
  /* Drops the samples that contain a function. */
  HW_TRANSFORM_DROP,
  /* Hides a module's calls to itself, leaving the functions by which it was entered. */
  HW_TRANSFORM_COLLAPSE_MODULE,
  /* A call to a function that is already on the stack goes back to it: a;b;a;c becomes a;c. */
  HW_TRANSFORM_FOLD_RECURSION,
  /* Hides library, framework and kernel functions; their weight goes to the code that called. */
  HW_TRANSFORM_OWN_CODE,
  /* Keep the samples whose innermost function, as recorded, is managed; or all the others. */
  HW_TRANSFORM_KEEP_MANAGED,
  HW_TRANSFORM_KEEP_EXTERNAL,
  /* Folds start-up code, nameless runs and plumbing. Every sample keeps its innermost function. */
  HW_TRANSFORM_SIMPLIFY,
  HW_N_TRANSFORMS
} HwTransformKind;

typedef struct {
  HwTransformKind kind;
  HwKey *key;        /* the function or module, or NULL if the kind takes none */
  HwPath *path;      /* of HW_TRANSFORM_FOCUS_SUBTREE, or else NULL */
  gboolean inverted; /* the path is from an inverted tree, and its end becomes the leaf */

  /* What HW_TRANSFORM_SIMPLIFY leaves alone, with the key: see hw-spare.h. They are not saved. */
  struct _HwSearch *search;
  gboolean keeps_totals;
} HwTransform;

/* Copies @key, which is NULL for the kinds that take none. */
HwTransform *hw_transform_new (HwTransformKind kind, const HwKey *key);
/* Copies @path. A process or thread at its start keeps only that one's samples. */
HwTransform *hw_transform_new_subtree (const HwPath *path, gboolean inverted);
HwTransform *hw_transform_ref (HwTransform *self);
void hw_transform_unref (HwTransform *self);
gboolean hw_transform_equal (const HwTransform *a, const HwTransform *b);
/* Returns the process or thread whose samples alone it keeps, or NULL. */
const HwKey *hw_transform_get_group (const HwTransform *self);

/* Returns new, translated plain text for a breadcrumb: "Focus: parse". */
char *hw_transform_dup_label (const HwTransform *self);

JsonNode *hw_transform_to_json (const HwTransform *self);
/* Returns NULL unless @node is what hw_transform_to_json() makes. */
HwTransform *hw_transform_from_json (JsonNode *node);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwTransform, hw_transform_unref)
