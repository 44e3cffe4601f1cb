#include "config.h"

#include "ui/views/table/hw-tree-page.h"

#include "engine/query/hw-text.h"
#include "ui/views/table/hw-tree-rows.h"

#include <glib/gi18n.h>

struct _HwTreePage {
  HwTableView parent_instance;

  HwTreeRows *rows;
  gboolean arranged; /* the user has opened or closed something, so leave the rest alone */
};

G_DEFINE_FINAL_TYPE (HwTreePage, hw_tree_page, HW_TYPE_TABLE_VIEW)

enum {
  TOTAL,
  SELF,
  COUNT,
  MEAN,
  NAME
};

static const HwTableViewColumn columns[] = {
  { N_ ("Total"), HW_CELL_COST },    { N_ ("Self"), HW_CELL_COST },
  { N_ ("Count"), HW_CELL_NUMBER },  { N_ ("Average"), HW_CELL_NUMBER },
  { N_ ("Function"), HW_CELL_NAME },
};

static HwCallTree *
get_tree (HwTableView *table)
{
  return hw_tree_rows_get_tree (HW_TREE_PAGE (table)->rows);
}

static gint64
get_weight (const HwCallTree *tree, guint32 node, guint column)
{
  if (column == COUNT)
    return hw_count_of_node (tree, node).count;
  if (column == MEAN)
    return hw_count_get_mean (hw_count_of_node (tree, node));
  return column == SELF ? hw_call_tree_get_own_weight (tree, node)
                        : hw_call_tree_get (tree, node).total;
}

static int
compare (HwTableView *table, guint column, guint32 a, guint32 b)
{
  const HwCallTree *tree = get_tree (table);

  if (column == NAME)
    return g_ascii_strcasecmp (hw_call_tree_get_name (tree, a), hw_call_tree_get_name (tree, b));
  return hw_compare_weights (get_weight (tree, a, column), get_weight (tree, b, column));
}

static void
sort_children (guint32 *nodes, guint n_nodes, gpointer table)
{
  hw_table_view_sort (table, nodes, n_nodes, compare);
}

static void
open_match (HwTreePage *self)
{
  HwAnalysis *analysis = hw_table_view_get_analysis (HW_TABLE_VIEW (self));
  const HwMatches *matches = hw_analysis_get_matches (analysis);

  if (matches != NULL && matches->n_nodes > 0 && hw_analysis_is_current (analysis, HW_PART_TREE))
    hw_tree_rows_reveal (self->rows, hw_matches_find_heaviest (matches, 0));
}

static guint
hw_tree_page_update (HwTableView *table, HwParts changed)
{
  HwTreePage *self = HW_TREE_PAGE (table);
  HwCallTree *tree = hw_analysis_get_tree (hw_table_view_get_analysis (table));
  HwCallTree *old = get_tree (table);
  guint32 selected = hw_analysis_get_selected_node (hw_table_view_get_analysis (table));
  /* A new tree of the same snapshot answers a new question. */
  gboolean is_new = tree != old && tree != NULL && (old == NULL || old->profile == tree->profile);

  hw_tree_rows_set_tree (self->rows, tree);
  if (tree == NULL)
    return 0;

  if (is_new || !self->arranged) {
    /* An inverted tree is read as a list, which one long chain of callers would push away. */
    if (!tree->inverted)
      hw_tree_rows_reveal (self->rows, hw_call_tree_find_hot_path (tree, 0));
  }
  if (selected != HW_NONE && (is_new || (changed & HW_PART_SELECTION)))
    hw_tree_rows_reveal (self->rows, selected);
  if (hw_table_view_is_seeking (table))
    open_match (self);

  hw_table_view_set_count_titles (table, COUNT, tree->profile,
                                  tree->has_second ? &tree->second_metric : NULL);
  return hw_tree_rows_list (self->rows);
}

static void
hw_tree_page_fill (HwTableView *table, guint position, guint column, HwCell *cell)
{
  HwTreeRows *rows = HW_TREE_PAGE (table)->rows;
  const HwCallTree *tree = get_tree (table);
  guint32 node = hw_tree_rows_get_node (rows, position);

  if (column == MEAN) {
    hw_cell_set_mean (cell, &tree->metric, hw_count_of_node (tree, node));
  } else if (column == COUNT) {
    hw_cell_set_number (cell, &tree->second_metric, get_weight (tree, node, column));
  } else if (column != NAME) {
    hw_cell_set_cost (cell, &tree->metric, get_weight (tree, node, column),
                      hw_call_tree_get (tree, 0).total);
  } else {
    hw_cell_set_item (cell, hw_table_view_get_analysis (table), tree->profile,
                      hw_call_tree_get (tree, node).item);
    if (hw_call_tree_get (tree, node).inlined)
      hw_cell_mark_inlined (cell);
    cell->depth = hw_call_tree_get (tree, node).depth - 1;
    cell->branch = hw_tree_rows_is_open (rows, position) ? HW_BRANCH_OPEN : HW_BRANCH_CLOSED;
    if (hw_call_tree_get (tree, node).size == 1)
      cell->branch = HW_BRANCH_LEAF;
  }
}

static guint
hw_tree_page_find_selection (HwTableView *table)
{
  return hw_tree_rows_find (HW_TREE_PAGE (table)->rows,
                            hw_analysis_get_selected_node (hw_table_view_get_analysis (table)));
}

static void
hw_tree_page_select (HwTableView *table, guint position)
{
  hw_analysis_select_node (hw_table_view_get_analysis (table),
                           hw_tree_rows_get_node (HW_TREE_PAGE (table)->rows, position));
}

static void
hw_tree_page_set_open (HwTableView *table, guint position, gboolean open, gboolean all_below)
{
  HwTreePage *self = HW_TREE_PAGE (table);

  self->arranged = TRUE;
  hw_tree_rows_set_open (self->rows, hw_tree_rows_get_node (self->rows, position), open, all_below);
}

static void
hw_tree_page_finalize (GObject *object)
{
  hw_tree_rows_free (HW_TREE_PAGE (object)->rows);
  G_OBJECT_CLASS (hw_tree_page_parent_class)->finalize (object);
}

static void
hw_tree_page_class_init (HwTreePageClass *klass)
{
  HwTableViewClass *table_class = HW_TABLE_VIEW_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hw_tree_page_finalize;
  table_class->columns = columns;
  table_class->n_columns = G_N_ELEMENTS (columns);
  table_class->result = HW_PART_TREE;
  table_class->update = hw_tree_page_update;
  table_class->fill = hw_tree_page_fill;
  table_class->find_selection = hw_tree_page_find_selection;
  table_class->select = hw_tree_page_select;
  table_class->set_open = hw_tree_page_set_open;
}

static void
hw_tree_page_init (HwTreePage *self)
{
  self->rows = hw_tree_rows_new (sort_children, self);
}

GtkWidget *
hw_tree_page_new (HwAnalysis *analysis)
{
  HwTableView *self = g_object_new (HW_TYPE_TREE_PAGE, NULL);

  hw_table_view_start (self, analysis, _ ("Call Tree"),
                       hw_table_view_new_tools (_ ("Inverted"),
                                                _ ("Start from the Functions That Were Running"),
                                                "view.invert"));
  hw_table_view_set_count_titles (self, COUNT, NULL, NULL);
  return GTK_WIDGET (self);
}
