/* --view=flat: each function or module once. */
#include "config.h"

#include "cli/hw-text-table.h"
#include "cli/views/hw-report.h"
#include "engine/query/hw-function-list.h"

#include <glib/gi18n.h>

static HwCountedCost
get_count (const HwFunctionList *list, const HwFunctionRow *row)
{
  return hw_count_of (list->profile, &list->second_metric, row->total, row->second);
}

static HwTextTable *
new_table (const HwReport *self)
{
  const HwQuery *query = self->query;
  HwTextTable *table = hw_text_table_new ();

  hw_text_table_add_share_columns (table, _ ("Self"));
  hw_text_table_add_share_columns (table, _ ("Total"));
  hw_report_add_count_columns (self, table);
  if (hw_query_get_group_kind (query) != HW_ITEM_ROOT)
    hw_text_table_add_text_column (table,
                                   query->group == HW_GROUP_THREAD ? _ ("Thread") : _ ("Process"));
  hw_text_table_add_text_column (table,
                                 query->group == HW_GROUP_MODULE ? _ ("Module") : _ ("Function"));
  return table;
}

static void
add_row (const HwReport *self, HwTextTable *table, const HwFunctionList *list,
         const HwFunctionRow *row)
{
  hw_text_table_add_share (table, &list->metric, row->self, list->total);
  hw_text_table_add_share (table, &list->metric, row->total, list->total);
  hw_report_add_count (self, table, get_count (list, row));
  if (row->group.kind != HW_ITEM_ROOT)
    hw_text_table_add_item (table, "", list->profile, row->group);
  hw_text_table_add_item (table, "", list->profile, row->item);
  if (row->inlined)
    hw_text_table_mark_inlined (table);
}

static void
print_object (const HwReport *self, const HwFunctionList *list, const HwFunctionRow *row)
{
  hw_printer_begin_object (self->printer, NULL);
  hw_printer_item (self->printer, list->profile, row->item);
  hw_printer_boolean (self->printer, "inlined", row->inlined);
  hw_report_print_cost (self, (HwCost){ row->self, row->total }, list->total);
  hw_report_print_count (self, get_count (list, row));
  if (row->group.kind != HW_ITEM_ROOT) {
    hw_printer_begin_object (self->printer, "group");
    hw_printer_item (self->printer, list->profile, row->group);
    hw_printer_end (self->printer);
  }
  hw_printer_end (self->printer);
}

gboolean
hw_report_flat (const HwReport *self, GError **error)
{
  g_autoptr (HwFunctionList) list = hw_function_list_new (self->profile, self->query, NULL, error);
  g_autoptr (HwTextTable) table = new_table (self);
  guint32 n_shown = 0;
  guint32 n_omitted = 0;

  if (list == NULL ||
      !hw_report_print_head (self, &list->metric, list->total, list->n_rows == 0, error))
    return FALSE;

  if (self->json)
    hw_printer_begin_array (self->printer, "functions");
  for (guint32 i = 0; i < list->n_rows; i++) {
    const HwFunctionRow *row = &list->rows[i];

    if (self->search != NULL &&
        !hw_search_matches (self->search, hw_item_get_name (self->profile, row->item)))
      continue;
    if (n_shown == self->limit || !hw_report_is_large_enough (self, row->total, list->total)) {
      n_omitted++;
      continue;
    }
    n_shown++;
    if (self->json)
      print_object (self, list, row);
    else
      add_row (self, table, list, row);
  }

  if (self->json)
    hw_printer_end (self->printer);
  else if (n_shown > 0)
    hw_text_table_print (table, self->printer);
  hw_report_print_omitted (self, n_omitted);
  return TRUE;
}
