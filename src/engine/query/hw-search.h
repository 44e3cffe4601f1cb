/* Finds functions by a part of their name. Both types are immutable; any thread may use them. */
#pragma once

#include "engine/query/hw-call-tree.h"

typedef struct _HwSearch HwSearch;

/* Case matters only if @text has a capital letter. Empty text matches nothing. An invalid
 * expression fails with HW_ERROR_USAGE. This is quick enough for the main thread. */
HwSearch *hw_search_new (const char *text, gboolean is_regex, GError **error);
HwSearch *hw_search_ref (HwSearch *self);
void hw_search_unref (HwSearch *self);
gboolean hw_search_matches (const HwSearch *self, const char *name);

/* Returns a new array with an entry for each function of @profile, set if it matches. */
guint8 *hw_search_dup_function_mask (const HwSearch *self, const HwProfile *profile,
                                     GCancellable *cancellable, GError **error);

/* What a search finds in a tree. */
typedef struct {
  HwCallTree *tree;
  const guint8 *functions; /* for each function of the tree's profile */
  const guint32 *nodes;    /* in the tree's order */
  guint32 n_nodes;
  guint32 n_functions; /* different ones among those nodes */
  gint64 weight;       /* of the samples with a match on their stack, each counted once */
} HwMatches;

HwMatches *hw_matches_new (HwCallTree *tree, const HwSearch *search, GCancellable *cancellable,
                           GError **error);
HwMatches *hw_matches_ref (HwMatches *self);
void hw_matches_unref (HwMatches *self);

gboolean hw_matches_has_item (const HwMatches *self, HwItem item);
/* Returns the heaviest match in the subtree of @under, or else anywhere, or else HW_NONE. */
guint32 hw_matches_find_heaviest (const HwMatches *self, guint32 under);
/* Returns the match after or before @node, going round at the ends; HW_NONE if there is none.
 * @node may be HW_NONE, for the first or the last. */
guint32 hw_matches_step (const HwMatches *self, guint32 node, gboolean backward);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwSearch, hw_search_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwMatches, hw_matches_unref)
