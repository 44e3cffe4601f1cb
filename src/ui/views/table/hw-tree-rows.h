/* Which nodes of a call tree are in view as rows. It needs no display. One thread at a time.
 *
 * It knows open nodes by the names on the way to them, so they stay open in the next tree. */
#pragma once

#include "engine/query/hw-call-tree.h"

typedef struct _HwTreeRows HwTreeRows;
/* Puts the children of one node in order. */
typedef void (*HwSortChildren) (guint32 *nodes, guint n_nodes, gpointer user_data);

HwTreeRows *hw_tree_rows_new (HwSortChildren sort, gpointer user_data);
void hw_tree_rows_free (HwTreeRows *self);

/* Takes a reference to @tree, which may be NULL. */
void hw_tree_rows_set_tree (HwTreeRows *self, HwCallTree *tree);
HwCallTree *hw_tree_rows_get_tree (HwTreeRows *self);

/* These take effect at the next hw_tree_rows_list(). */
void hw_tree_rows_set_open (HwTreeRows *self, guint32 node, gboolean open, gboolean all_below);
/* Opens the nodes above @node. */
void hw_tree_rows_reveal (HwTreeRows *self, guint32 node);

/* Works out the rows, and returns their number. The root has none. */
guint hw_tree_rows_list (HwTreeRows *self);
guint32 hw_tree_rows_get_node (HwTreeRows *self, guint position);
gboolean hw_tree_rows_is_open (HwTreeRows *self, guint position);
/* Returns the position of @node, or HW_NONE. */
guint hw_tree_rows_find (HwTreeRows *self, guint32 node);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwTreeRows, hw_tree_rows_free)
