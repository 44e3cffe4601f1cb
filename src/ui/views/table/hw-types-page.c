#include "config.h"

#include "ui/views/table/hw-types-page.h"

#include "engine/query/hw-exact.h"

#include <glib/gi18n.h>

struct _HwTypesPage {
  HwOutline parent_instance;

  HwTypeList *list;
  char *picked; /* the type of the selected row, or NULL */
};

G_DEFINE_FINAL_TYPE (HwTypesPage, hw_types_page, HW_TYPE_OUTLINE)

enum {
  BYTES,
  OBJECTS,
  MEAN,
  LARGE,
  NAME
};

static const HwTableViewColumn columns[] = {
  { N_ ("Bytes"), HW_CELL_COST },     { N_ ("Objects"), HW_CELL_NUMBER },
  { N_ ("Average"), HW_CELL_NUMBER }, { N_ ("Large Objects"), HW_CELL_NUMBER },
  { N_ ("Type"), HW_CELL_NAME },
};

static gint64
get_amount (const HwTypeRow *row, guint column)
{
  if (column == MEAN)
    return hw_count_get_mean ((HwCountedCost){ row->count, row->bytes });
  if (column == LARGE)
    return row->large_bytes;
  return column == BYTES ? row->bytes : row->count;
}

static double
hw_types_page_get_value (gconstpointer row, guint column)
{
  return (double) get_amount (row, column);
}

static void
hw_types_page_fill (HwOutline *outline, gconstpointer row, guint column, HwCell *cell)
{
  HwMetric metric = { .unit = column == OBJECTS ? HW_UNIT_COUNT : HW_UNIT_BYTES };

  if (column == BYTES)
    hw_cell_set_cost (cell, &metric, get_amount (row, column),
                      HW_TYPES_PAGE (outline)->list->bytes);
  else if (column != LARGE || get_amount (row, column) != 0)
    hw_cell_set_number (cell, &metric, get_amount (row, column));
}

static void
hw_types_page_load (HwOutline *outline)
{
  HwTypesPage *self = HW_TYPES_PAGE (outline);
  HwAnalysis *analysis = hw_table_view_get_analysis (HW_TABLE_VIEW (self));
  HwTypeList *list = hw_analysis_get_types (analysis);

  g_clear_pointer (&self->list, hw_type_list_unref);
  self->list = list ? hw_type_list_ref (list) : NULL;
  hw_outline_set_rows (outline, list ? list->profile : NULL, list ? list->rows : NULL,
                       list ? list->n_rows : 0);
  hw_table_view_set_column_title (HW_TABLE_VIEW (self), LARGE,
                                  list != NULL && list->large_bytes != 0 ? _ ("Large Objects")
                                                                         : NULL);
  hw_table_view_set_column_title (HW_TABLE_VIEW (self), NAME,
                                  hw_analysis_get_flag (analysis, "by-function")
                                      ? _ ("Function and Its Types")
                                      : _ ("Type and Who Allocates It"));
}

static void
hw_types_page_select (HwTableView *table, guint position)
{
  HwTypesPage *self = HW_TYPES_PAGE (table);
  const HwHeading *heading = hw_outline_get_row (HW_OUTLINE (table), position);

  g_free (self->picked);
  self->picked = heading->item.kind == HW_ITEM_ROOT ? g_strdup (heading->name) : NULL;
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "types.focus", self->picked != NULL);
  HW_TABLE_VIEW_CLASS (hw_types_page_parent_class)->select (table, position);
}

static void
focus_on_type (GtkWidget *widget, const char *action, GVariant *parameter)
{
  HwAnalysis *analysis = hw_table_view_get_analysis (HW_TABLE_VIEW (widget));
  HwQuery *query = hw_query_copy (hw_analysis_get_query (analysis));

  hw_query_set_type (query, HW_TYPES_PAGE (widget)->picked);
  hw_analysis_set_query (analysis, query);
}

static void
hw_types_page_finalize (GObject *object)
{
  g_free (HW_TYPES_PAGE (object)->picked);
  g_clear_pointer (&HW_TYPES_PAGE (object)->list, hw_type_list_unref);
  G_OBJECT_CLASS (hw_types_page_parent_class)->finalize (object);
}

static void
hw_types_page_class_init (HwTypesPageClass *klass)
{
  HwOutlineClass *outline_class = HW_OUTLINE_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hw_types_page_finalize;
  HW_TABLE_VIEW_CLASS (klass)->columns = columns;
  HW_TABLE_VIEW_CLASS (klass)->n_columns = G_N_ELEMENTS (columns);
  HW_TABLE_VIEW_CLASS (klass)->result = HW_PART_TYPES;
  HW_TABLE_VIEW_CLASS (klass)->select = hw_types_page_select;
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), "types.focus", NULL, focus_on_type);
  outline_class->row_size = sizeof (HwTypeRow);
  outline_class->load = hw_types_page_load;
  outline_class->fill = hw_types_page_fill;
  outline_class->get_value = hw_types_page_get_value;
}

static void
hw_types_page_init (HwTypesPage *self)
{
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "types.focus", FALSE);
}

GtkWidget *
hw_types_page_new (HwAnalysis *analysis)
{
  HwTableView *self = g_object_new (HW_TYPE_TYPES_PAGE, NULL);
  GtkWidget *tools = hw_table_view_new_tools (
      _ ("By Function"), _ ("List the Types That Each Function Allocates"), "view.by-function");

  gtk_box_append (GTK_BOX (tools),
                  g_object_new (GTK_TYPE_BUTTON, "label", _ ("Focus on Type"), "tooltip-text",
                                _ ("Show Only the Selected Type’s Allocations in Every View"),
                                "action-name", "types.focus", "has-frame", FALSE, NULL));
  hw_table_view_start (self, analysis, _ ("Types"), tools);
  return GTK_WIDGET (self);
}
