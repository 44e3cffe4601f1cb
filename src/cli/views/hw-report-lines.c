/* --view=lines: what each line of one function cost, as the window's source view shows it. */
#include "config.h"

#include "cli/views/hw-report.h"
#include "engine/query/hw-line-costs.h"

#include <glib/gi18n.h>

static void
print_object (const HwReport *self, const HwLineCosts *costs, const HwLineCost *cost)
{
  hw_printer_begin_object (self->printer, NULL);
  hw_printer_int (self->printer, "line", cost->line);
  hw_printer_int (self->printer, "last_line", cost->last_line);
  hw_report_print_cost (self, (HwCost){ .self = cost->self, .total = cost->total },
                        costs->function_total);
  hw_printer_end (self->printer);
}

static void
add_row (HwTextTable *table, const HwLineCosts *costs, const HwLineCost *cost)
{
  hw_text_table_add_share (table, &costs->metric, cost->total, costs->function_total);
  hw_text_table_add_share (table, &costs->metric, cost->self, costs->function_total);
  hw_text_table_take (table, cost->last_line > cost->line
                                 ? g_strdup_printf ("%u-%u", cost->line, cost->last_line)
                                 : g_strdup_printf ("%u", cost->line));
}

static void
print_rows (const HwReport *self, const HwLineCosts *costs)
{
  g_autoptr (HwTextTable) table = hw_text_table_new ();
  guint32 n_shown = 0;

  hw_text_table_add_share_columns (table, _ ("Total"));
  hw_text_table_add_share_columns (table, _ ("Self"));
  hw_text_table_add_text_column (table, _ ("Line"));
  if (self->json)
    hw_printer_begin_array (self->printer, "lines");

  for (guint32 i = 0; i < costs->n_lines && n_shown < self->limit; i++) {
    if (!hw_report_is_large_enough (self, costs->lines[i].total, costs->function_total))
      continue;
    if (self->json)
      print_object (self, costs, &costs->lines[i]);
    else
      add_row (table, costs, &costs->lines[i]);
    n_shown++;
  }

  if (self->json)
    hw_printer_end (self->printer);
  else if (n_shown > 0)
    hw_text_table_print (table, self->printer);
  hw_report_print_omitted (self, costs->n_lines - n_shown);
}

gboolean
hw_report_lines (const HwReport *self, GError **error)
{
  const HwProfile *profile = self->profile;
  g_autoptr (HwKey) key = hw_report_choose_function (self, error);
  g_autoptr (HwLineCosts) costs =
      key != NULL ? hw_line_costs_new (self->profile, self->query, key, NULL, error) : NULL;
  g_autofree char *name = key != NULL ? hw_printer_fit_name (self->printer, key->name, 0) : NULL;
  const char *path;

  if (costs == NULL ||
      !hw_report_print_head (self, &costs->metric, costs->total, costs->function_total == 0, error))
    return FALSE;

  path = costs->file != HW_NONE ? profile->strings[profile->files[costs->file].path] : NULL;
  if (self->json) {
    hw_printer_string (self->printer, "function", key->kind == HW_ITEM_FUNCTION ? key->name : NULL);
    hw_printer_string (self->printer, "file", path);
    hw_printer_int (self->printer, "function_total", costs->function_total);
  } else if (costs->n_lines > 0) {
    hw_printer_line (self->printer, _ ("%s, in %s"), name, path);
  } else if (costs->function_total != 0) {
    hw_printer_line (
        self->printer,
        _ ("No lines of “%s” are known. Build it with debug information, and record again."), name);
  }
  print_rows (self, costs);
  return TRUE;
}
