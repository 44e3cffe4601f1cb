/* A GTree whose keys point to 64-bit addresses, as for ranges by their start. One thread at a time.
 */
#pragma once

#include "engine/base/hw-compare.h"

#include <glib.h>

static inline int
hw_address_tree_compare (gconstpointer first, gconstpointer second, gpointer data)
{
  return HW_COMPARE (*(const guint64 *) first, *(const guint64 *) second);
}

/* It frees its values with g_free(). A key points into its value. */
static inline GTree *
hw_address_tree_new (void)
{
  return g_tree_new_full (hw_address_tree_compare, NULL, NULL, g_free);
}

/* Returns the value with the highest key that is not above @address, or NULL. */
static inline gpointer
hw_address_tree_find_below (GTree *self, guint64 address)
{
  GTreeNode *above = g_tree_upper_bound (self, &address);
  GTreeNode *node = above != NULL ? g_tree_node_previous (above) : g_tree_node_last (self);

  return node != NULL ? g_tree_node_value (node) : NULL;
}
