/* The selected item and the zoom, and the nodes of a call tree that they stand for.
 *
 * Keys and paths outlive a tree, so the nodes are found again in each new one. Wherever a function
 * takes a tree, NULL means that there is none yet. Main thread only. */
#pragma once

#include "engine/query/hw-call-tree.h"
#include "ui/analysis/hw-parts.h"

/* Others may read the members. */
typedef struct {
  HwKey *key;   /* or NULL */
  HwPath *path; /* where it was picked, or NULL */
  guint32 node; /* there, or else where it is heaviest; or HW_NONE */
  HwPath *zoom_path;
  guint32 zoom_node;

  HwPartsChanged changed;
  gpointer user_data;
} HwSelection;

HwSelection *hw_selection_new (HwPartsChanged changed, gpointer user_data);
void hw_selection_free (HwSelection *self);

gboolean hw_selection_is_function (const HwSelection *self);

/* These three call @changed. The root, or HW_NONE, selects nothing. */
void hw_selection_set_node (HwSelection *self, HwCallTree *tree, guint32 node);
/* Takes @key. */
void hw_selection_set_key (HwSelection *self, HwCallTree *tree, HwKey *key);
void hw_selection_set_zoom (HwSelection *self, HwCallTree *tree, guint32 node);

/* These two follow a change of the tree, so they do not call @changed. */
void hw_selection_find_nodes (HwSelection *self, HwCallTree *tree);
void hw_selection_forget_paths (HwSelection *self);

void hw_selection_save (const HwSelection *self, JsonObject *state);
/* Leaves out what is damaged, and calls @changed. */
void hw_selection_restore (HwSelection *self, JsonObject *state, HwCallTree *tree);
