#include "config.h"

#include "engine/query/hw-search.h"

#include "engine/base/hw-error.h"
#include "engine/query/hw-tree-build.h"
#include "engine/query/private/hw-result.h"

#include <glib/gi18n.h>

/* An expression that backtracks without end gives up on a name, rather than hang the search. */
#define MATCH_LIMIT "(*LIMIT_MATCH=100000)"

struct _HwSearch {
  GRegex *regex; /* NULL matches nothing */
};

static void
clear_search (gpointer data)
{
  g_clear_pointer (&((HwSearch *) data)->regex, g_regex_unref);
}

HW_DEFINE_RESULT (HwSearch, hw_search, clear_search)

static gboolean
has_capital (const char *text, gboolean is_regex)
{
  for (const char *at = text; *at != '\0'; at = g_utf8_next_char (at)) {
    if (is_regex && at[0] == '\\' && at[1] != '\0')
      at++;
    else if (g_unichar_isupper (g_utf8_get_char (at)))
      return TRUE;
  }
  return FALSE;
}

static GRegex *
compile (const char *text, gboolean is_regex, GError **error)
{
  g_autofree char *pattern = is_regex ? g_strdup (text) : g_regex_escape_string (text, -1);
  g_autofree char *limited = g_strconcat (MATCH_LIMIT, pattern, NULL);
  GRegexCompileFlags flags = has_capital (text, is_regex) ? 0 : G_REGEX_CASELESS;
  g_autoptr (GError) cause = NULL;
  /* First as it was typed, so that a complaint quotes that. */
  g_autoptr (GRegex) typed = g_regex_new (pattern, flags, 0, &cause);
  GRegex *regex = typed != NULL ? g_regex_new (limited, flags, 0, &cause) : NULL;

  if (regex == NULL)
    g_set_error (error, HW_ERROR, HW_ERROR_USAGE, _ ("Not a valid regular expression. %s"),
                 cause->message);
  return regex;
}

HwSearch *
hw_search_new (const char *text, gboolean is_regex, GError **error)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autoptr (HwSearch) self = g_atomic_rc_box_new0 (HwSearch);

  if (*valid != '\0') {
    self->regex = compile (valid, is_regex, error);
    if (self->regex == NULL)
      return NULL;
  }
  return g_steal_pointer (&self);
}

gboolean
hw_search_matches (const HwSearch *self, const char *name)
{
  return self->regex != NULL && g_regex_match (self->regex, name, 0, NULL);
}

guint8 *
hw_search_dup_function_mask (const HwSearch *self, const HwProfile *profile,
                             GCancellable *cancellable, GError **error)
{
  g_autofree guint8 *mask = g_malloc0 ((gsize) profile->n_functions + 1);

  for (guint32 i = 0; i < profile->n_functions; i++) {
    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return NULL;
    mask[i] = hw_search_matches (self, hw_profile_get_function_name (profile, i));
  }
  return g_steal_pointer (&mask);
}

static void
clear_matches (gpointer data)
{
  HwMatches *self = data;

  hw_call_tree_unref (self->tree);
  g_free ((gpointer) self->functions);
  g_free ((gpointer) self->nodes);
}

HW_DEFINE_RESULT (HwMatches, hw_matches, clear_matches)

gboolean
hw_matches_has_item (const HwMatches *self, HwItem item)
{
  return item.kind == HW_ITEM_FUNCTION && item.row < self->tree->profile->n_functions &&
         self->functions[item.row];
}

HwMatches *
hw_matches_new (HwCallTree *tree, const HwSearch *search, GCancellable *cancellable, GError **error)
{
  guint8 *mask = hw_search_dup_function_mask (search, tree->profile, cancellable, error);
  g_autofree guint8 *seen = g_malloc0 ((gsize) tree->profile->n_functions + 1);
  guint32 end = 0;
  HwMatches *self;
  GArray *nodes;

  if (mask == NULL)
    return NULL;

  self = g_atomic_rc_box_new0 (HwMatches);
  self->tree = hw_call_tree_ref (tree);
  self->functions = mask;

  nodes = g_array_new (FALSE, FALSE, sizeof (guint32));
  for (guint32 node = 1; node < tree->n_nodes; node++) {
    HwItem item = hw_call_tree_get (tree, node).item;

    if (!hw_matches_has_item (self, item))
      continue;
    g_array_append_val (nodes, node);
    self->n_functions += !seen[item.row];
    seen[item.row] = TRUE;
    if (hw_tree_claim (tree, node, &end))
      self->weight += hw_call_tree_get (tree, node).total;
  }
  self->n_nodes = nodes->len;
  self->nodes = (gpointer) g_array_free (nodes, FALSE);
  return self;
}

guint32
hw_matches_step (const HwMatches *self, guint32 node, gboolean backward)
{
  guint32 n_before = 0;

  if (self->n_nodes == 0)
    return HW_NONE;

  while (n_before < self->n_nodes && self->nodes[n_before] < node)
    n_before++;
  if (backward)
    return self->nodes[(n_before > 0 ? n_before : self->n_nodes) - 1];
  if (n_before < self->n_nodes && self->nodes[n_before] == node)
    n_before++;
  return self->nodes[n_before % self->n_nodes];
}

guint32
hw_matches_find_heaviest (const HwMatches *self, guint32 under)
{
  guint32 found[2] = { HW_NONE, HW_NONE }; /* elsewhere, and under that node */

  for (guint32 i = 0; i < self->n_nodes; i++) {
    guint32 node = self->nodes[i];
    guint32 *best =
        &found[node >= under && node - under < hw_call_tree_get (self->tree, under).size];

    if (*best == HW_NONE ||
        hw_call_tree_get (self->tree, node).total > hw_call_tree_get (self->tree, *best).total)
      *best = node;
  }
  return found[found[1] != HW_NONE];
}
