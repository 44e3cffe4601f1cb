#include "config.h"

#include "ui/views/table/hw-functions-page.h"

#include "engine/query/hw-text.h"
#include "ui/views/common/hw-style.h"
#include "ui/views/table/hw-row-order.h"

#include <glib/gi18n.h>

struct _HwFunctionsPage {
  HwTableView parent_instance;

  HwRowOrder *order;
  HwFunctionList *list; /* belongs to the order */
  HwItem group;         /* of the row last picked, since a function may have one for each thread */
};

G_DEFINE_FINAL_TYPE (HwFunctionsPage, hw_functions_page, HW_TYPE_TABLE_VIEW)

enum {
  SELF,
  TOTAL,
  COUNT,
  MEAN,
  NAME
};

static const HwTableViewColumn columns[] = {
  { N_ ("Self"), HW_CELL_COST },     { N_ ("Total"), HW_CELL_COST },
  { N_ ("Count"), HW_CELL_NUMBER },  { N_ ("Average"), HW_CELL_NUMBER },
  { N_ ("Function"), HW_CELL_NAME },
};

static const HwFunctionRow *
get_row (HwTableView *table, guint position)
{
  HwFunctionsPage *self = HW_FUNCTIONS_PAGE (table);

  return &self->list->rows[hw_row_order_get_row (self->order, position)];
}

static HwCountedCost
get_count (const HwFunctionList *list, const HwFunctionRow *row)
{
  return hw_count_of (list->profile, &list->second_metric, row->total, row->second);
}

static gint64
get_weight (const HwFunctionList *list, const HwFunctionRow *row, guint column)
{
  if (column == COUNT)
    return get_count (list, row).count;
  if (column == MEAN)
    return hw_count_get_mean (get_count (list, row));
  return column == SELF ? row->self : row->total;
}

static int
compare (gconstpointer result, guint column, guint32 a, guint32 b)
{
  const HwFunctionList *list = result;

  if (column == NAME)
    return g_ascii_strcasecmp (hw_item_get_name (list->profile, list->rows[a].item),
                               hw_item_get_name (list->profile, list->rows[b].item));
  return hw_compare_weights (get_weight (list, &list->rows[a], column),
                             get_weight (list, &list->rows[b], column));
}

static guint
hw_functions_page_update (HwTableView *table, HwParts changed)
{
  HwFunctionsPage *self = HW_FUNCTIONS_PAGE (table);
  HwAnalysis *analysis = hw_table_view_get_analysis (table);
  HwFunctionList *list = hw_analysis_get_functions (analysis);

  list = self->list = hw_row_order_update (self->order, list, list ? list->n_rows : 0);
  hw_table_view_set_count_titles (table, COUNT, list ? list->profile : NULL,
                                  list && list->has_second ? &list->second_metric : NULL);
  hw_table_view_set_column_title (
      table, NAME, hw_analysis_get_flag (analysis, "by-module") ? _ ("Module") : _ ("Function"));
  return hw_row_order_get_length (self->order);
}

static void
hw_functions_page_fill (HwTableView *table, guint position, guint column, HwCell *cell)
{
  const HwFunctionList *list = HW_FUNCTIONS_PAGE (table)->list;
  const HwFunctionRow *row = get_row (table, position);

  if (column == NAME)
    hw_cell_set_item (cell, hw_table_view_get_analysis (table), list->profile, row->item);
  else if (column == MEAN)
    hw_cell_set_mean (cell, &list->metric, get_count (list, row));
  else if (column == COUNT)
    hw_cell_set_number (cell, &list->second_metric, get_weight (list, row, column));
  else
    hw_cell_set_cost (cell, &list->metric, get_weight (list, row, column), list->total);

  if (column == NAME && row->group.kind != HW_ITEM_ROOT) {
    g_free (cell->secondary);
    cell->secondary = hw_dup_label (list->profile, row->group);
  }
  if (column == NAME && row->inlined)
    hw_cell_mark_inlined (cell);
}

static guint
hw_functions_page_find_selection (HwTableView *table)
{
  HwFunctionsPage *self = HW_FUNCTIONS_PAGE (table);
  const HwKey *key = hw_analysis_get_selection (hw_table_view_get_analysis (table));
  guint found = HW_NONE;

  for (guint i = 0; key != NULL && i < hw_row_order_get_length (self->order); i++) {
    const HwFunctionRow *row = get_row (table, i);

    if (!hw_key_matches (key, self->list->profile, row->item))
      continue;
    if (row->group.kind == HW_ITEM_ROOT || row->group.row == self->group.row)
      return i;
    found = MIN (found, i);
  }
  return found;
}

static void
hw_functions_page_select (HwTableView *table, guint position)
{
  HwFunctionsPage *self = HW_FUNCTIONS_PAGE (table);

  self->group = get_row (table, position)->group;
  hw_analysis_select_item (hw_table_view_get_analysis (table), self->list->profile,
                           get_row (table, position)->item);
}

static void
hw_functions_page_finalize (GObject *object)
{
  hw_row_order_free (HW_FUNCTIONS_PAGE (object)->order);
  G_OBJECT_CLASS (hw_functions_page_parent_class)->finalize (object);
}

static void
hw_functions_page_class_init (HwFunctionsPageClass *klass)
{
  HwTableViewClass *table_class = HW_TABLE_VIEW_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hw_functions_page_finalize;
  table_class->columns = columns;
  table_class->n_columns = G_N_ELEMENTS (columns);
  table_class->result = HW_PART_FUNCTIONS;
  table_class->update = hw_functions_page_update;
  table_class->fill = hw_functions_page_fill;
  table_class->find_selection = hw_functions_page_find_selection;
  table_class->select = hw_functions_page_select;
}

static void
hw_functions_page_init (HwFunctionsPage *self)
{
  static const HwRowOrderClass lists = { compare, (GBoxedCopyFunc) hw_function_list_ref,
                                         (GDestroyNotify) hw_function_list_unref };

  self->order = hw_row_order_new (HW_TABLE_VIEW (self), &lists);
}

GtkWidget *
hw_functions_page_new (HwAnalysis *analysis)
{
  HwTableView *self = g_object_new (HW_TYPE_FUNCTIONS_PAGE, NULL);

  hw_table_view_start (self, analysis, _ ("Functions"),
                       hw_table_view_new_tools (_ ("By Module"),
                                                _ ("Add Up Each Module’s Functions"),
                                                "view.by-module"));
  return GTK_WIDGET (self);
}
