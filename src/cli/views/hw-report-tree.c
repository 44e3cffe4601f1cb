/* --view=tree: the call tree, as indented text or as a flat list of nodes that name their parent.
 */
#include "config.h"

#include "cli/hw-text-table.h"
#include "cli/views/hw-report.h"
#include "engine/base/hw-error.h"

#include <glib/gi18n.h>

/* Deeper rows give their depth as a number, or the text would grow with the depth squared. */
#define MAX_INDENT 40
/* A long name is printed again for each of its nodes. */
#define MAX_NAMES_GIB 1

typedef enum {
  NODE_HIDDEN,
  NODE_SHOWN,
  NODE_MATCHED,
} NodeState;

/* Returns a new NodeState for each node. A search hides what does not lead to a match. */
static guint8 *
choose_nodes (const HwReport *self, HwCallTree *tree, GError **error)
{
  g_autoptr (HwMatches) matches = NULL;
  guint8 *states;

  if (self->search == NULL)
    return memset (g_malloc (tree->n_nodes), NODE_SHOWN, tree->n_nodes);

  matches = hw_matches_new (tree, self->search, NULL, error);
  if (matches == NULL)
    return NULL;

  states = g_malloc0 (tree->n_nodes);
  states[0] = NODE_SHOWN;
  for (guint32 i = 0; i < matches->n_nodes; i++) {
    for (guint32 node = matches->nodes[i]; states[node] == NODE_HIDDEN;
         node = hw_call_tree_get (tree, node).parent)
      states[node] = NODE_SHOWN;
    states[matches->nodes[i]] = NODE_MATCHED;
  }
  return states;
}

static void
add_row (const HwReport *self, HwTextTable *table, const HwCallTree *tree, guint32 node,
         gboolean matched)
{
  HwNode row = hw_call_tree_get (tree, node);
  const char *mark = matched ? "* " : "";
  g_autofree char *prefix =
      row.depth <= MAX_INDENT ? g_strdup_printf ("%*s%s", (int) (row.depth - 1) * 2, "", mark)
                              : g_strdup_printf ("%*s[%u] %s", MAX_INDENT * 2, "", row.depth, mark);

  hw_text_table_add_share (table, &tree->metric, row.total, hw_call_tree_get (tree, 0).total);
  hw_text_table_add_share (table, &tree->metric, hw_call_tree_get_own_weight (tree, node),
                           hw_call_tree_get (tree, 0).total);
  hw_report_add_count (self, table, hw_count_of_node (tree, node));
  hw_text_table_add_item (table, prefix, tree->profile, row.item);
  if (row.inlined)
    hw_text_table_mark_inlined (table);
}

static void
print_object (const HwReport *self, const HwCallTree *tree, guint32 node, gboolean matched)
{
  HwNode row = hw_call_tree_get (tree, node);

  hw_printer_begin_object (self->printer, NULL);
  hw_printer_int (self->printer, "node", node);
  if (row.parent != 0)
    hw_printer_int (self->printer, "parent", row.parent);
  else
    hw_printer_string (self->printer, "parent", NULL);
  hw_printer_int (self->printer, "depth", row.depth);
  hw_printer_item (self->printer, tree->profile, row.item);
  hw_printer_boolean (self->printer, "inlined", row.inlined);
  hw_report_print_cost (self, (HwCost){ hw_call_tree_get_own_weight (tree, node), row.total },
                        hw_call_tree_get (tree, 0).total);
  hw_report_print_count (self, hw_count_of_node (tree, node));
  if (self->search != NULL)
    hw_printer_boolean (self->printer, "matches", matched);
  hw_printer_end (self->printer);
}

/* Hides the nodes that are too small or too late to print, and returns how many. */
static guint32
omit_nodes (const HwReport *self, const HwCallTree *tree, guint8 *states)
{
  guint32 n_shown = 0;
  guint32 n_omitted = 0;
  guint32 omitted_end = 0;

  for (guint32 node = 1; node < tree->n_nodes; node++) {
    if (states[node] == NODE_HIDDEN)
      continue;
    if (node < omitted_end || n_shown == self->limit ||
        !hw_report_is_large_enough (self, hw_call_tree_get (tree, node).total,
                                    hw_call_tree_get (tree, 0).total)) {
      omitted_end = MAX (omitted_end, node + hw_call_tree_get (tree, node).size);
      states[node] = NODE_HIDDEN;
      n_omitted++;
      continue;
    }
    n_shown++;
  }
  return n_omitted;
}

static gboolean
check_size (const HwCallTree *tree, const guint8 *states, GError **error)
{
  gsize size = 0;

  for (guint32 node = 1; node < tree->n_nodes; node++) {
    if (states[node] != NODE_HIDDEN)
      size += strlen (hw_call_tree_get_name (tree, node)) +
              strlen (hw_call_tree_get_module (tree, node));
    if (size > (gsize) MAX_NAMES_GIB << 30) {
      g_set_error (
          error, HW_ERROR, HW_ERROR_FAILED,
          _ ("The tree’s names would take more than the limit of %d GiB. Shorten it with --limit or --min-percent."),
          MAX_NAMES_GIB);
      return FALSE;
    }
  }
  return TRUE;
}

/* @table is NULL for JSON. */
static void
print_nodes (const HwReport *self, const HwCallTree *tree, const guint8 *states, HwTextTable *table)
{
  for (guint32 node = 1; node < tree->n_nodes; node++) {
    if (states[node] == NODE_HIDDEN)
      continue;
    if (table == NULL)
      print_object (self, tree, node, states[node] == NODE_MATCHED);
    else
      add_row (self, table, tree, node, states[node] == NODE_MATCHED);
  }
}

static void
print_text (const HwReport *self, const HwCallTree *tree, const guint8 *states, guint32 n_omitted)
{
  g_autoptr (HwTextTable) table = hw_text_table_new ();

  hw_text_table_add_share_columns (table, _ ("Total"));
  hw_text_table_add_share_columns (table, _ ("Self"));
  hw_report_add_count_columns (self, table);
  hw_text_table_add_text_column (table, tree->inverted ? _ ("Function, then its callers")
                                                       : _ ("Function"));
  print_nodes (self, tree, states, table);
  hw_text_table_print (table, self->printer);
  hw_report_print_omitted (self, n_omitted);
  if (tree->cut)
    hw_printer_line (
        self->printer,
        _ ("Callers beyond depth %u are left out. --fold-recursion may bring them in."),
        tree->max_depth);
}

gboolean
hw_report_tree (const HwReport *self, GError **error)
{
  g_autoptr (HwCallTree) tree = hw_call_tree_new (self->profile, self->query, NULL, error);
  g_autofree guint8 *states = tree != NULL ? choose_nodes (self, tree, error) : NULL;
  guint32 n_omitted = states != NULL ? omit_nodes (self, tree, states) : 0;

  if (states == NULL || !check_size (tree, states, error) ||
      !hw_report_print_head (self, &tree->metric, hw_call_tree_get (tree, 0).total,
                             tree->n_nodes == 1, error))
    return FALSE;

  if (!self->json) {
    if (tree->n_nodes > 1)
      print_text (self, tree, states, n_omitted);
    return TRUE;
  }
  hw_printer_boolean (self->printer, "inverted", tree->inverted);
  hw_printer_boolean (self->printer, "cut", tree->cut);
  hw_printer_begin_array (self->printer, "nodes");
  print_nodes (self, tree, states, NULL);
  hw_printer_end (self->printer);
  hw_report_print_omitted (self, n_omitted);
  return TRUE;
}
