/* --view=events: the totals of spans, such as compilations and collections. */
#include "config.h"

#include "cli/hw-text-table.h"
#include "cli/views/hw-report.h"
#include "engine/query/hw-event-list.h"
#include "engine/query/hw-text.h"

#include <glib/gi18n.h>

static void
print_row (const HwReport *self, HwTextTable *table, const HwEventRow *row)
{
  if (!self->json) {
    hw_text_table_take (table, hw_text_count (row->count, HW_TEXT_PLAIN));
    hw_text_table_take (table, hw_text_duration (row->total, HW_TEXT_PLAIN));
    hw_text_table_take (table, hw_text_duration (row->longest, HW_TEXT_PLAIN));
    hw_text_table_add (table, row->category);
    hw_text_table_add_name (table, "", row->name != NULL ? row->name : _ ("(all)"), "");
    return;
  }
  hw_printer_begin_object (self->printer, NULL);
  hw_printer_string (self->printer, "category", row->category);
  if (row->name != NULL)
    hw_printer_string (self->printer, "name", row->name);
  hw_printer_int (self->printer, "count", row->count);
  hw_printer_int (self->printer, "total_ns", row->total);
  hw_printer_int (self->printer, "longest_ns", row->longest);
  hw_printer_end (self->printer);
}

/* Prints up to the limit of each category, and returns how many rows are left out. */
static guint32
print_rows (const HwReport *self, HwTextTable *table, const HwEventList *list)
{
  guint32 n_omitted = 0;
  guint32 next = 0;

  for (guint32 i = 0; i < list->n_categories; i++) {
    const HwEventRow *category = &list->categories[i];
    guint32 n_shown = 0;

    if (!self->json)
      print_row (self, table, category);
    for (; next < list->n_rows && g_str_equal (list->rows[next].category, category->category);
         next++) {
      const HwEventRow *row = &list->rows[next];

      if (self->search != NULL && !hw_search_matches (self->search, row->name))
        continue;
      if (n_shown++ < self->limit && hw_report_is_large_enough (self, row->total, category->total))
        print_row (self, table, row);
      else
        n_omitted++;
    }
  }
  return n_omitted;
}

gboolean
hw_report_events (const HwReport *self, GError **error)
{
  g_autoptr (HwEventList) list = hw_event_list_new (self->profile, self->query, NULL, error);
  g_autoptr (HwTextTable) table = hw_text_table_new ();
  guint32 n_omitted = 0;

  if (list == NULL)
    return FALSE;

  if (self->json) {
    hw_printer_begin_array (self->printer, "categories");
    for (guint32 i = 0; i < list->n_categories; i++)
      print_row (self, table, &list->categories[i]);
    hw_printer_end (self->printer);
    hw_printer_begin_array (self->printer, "events");
    n_omitted = print_rows (self, table, list);
    hw_printer_end (self->printer);
  } else if (list->n_rows == 0) {
    hw_printer_line (self->printer, "%s",
                     self->profile->n_spans == 0 ? _ ("This profile has no events.")
                                                 : _ ("No events match."));
  } else {
    hw_text_table_add_number_column (table, _ ("Count"));
    hw_text_table_add_number_column (table, _ ("Total"));
    hw_text_table_add_number_column (table, _ ("Longest"));
    hw_text_table_add_text_column (table, _ ("Category"));
    hw_text_table_add_text_column (table, _ ("Name"));
    n_omitted = print_rows (self, table, list);
    hw_text_table_print (table, self->printer);
  }
  hw_report_print_omitted (self, n_omitted);
  hw_report_print_runtime (self);
  return TRUE;
}
