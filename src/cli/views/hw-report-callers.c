/* --view=callers: who calls one function, and what it calls. */
#include "config.h"

#include "cli/hw-text-table.h"
#include "cli/views/hw-report.h"
#include "engine/query/hw-callers.h"
#include "engine/query/hw-text.h"

#include <glib/gi18n.h>

static HwCountedCost
get_count (const HwCallers *callers, gint64 weight, HwCost second)
{
  return hw_count_of (callers->profile, &callers->second_metric, weight, second);
}

/* A caller's share of the function's calls or allocations. */
static double
get_count_share (const HwCallers *callers, const HwCall *call)
{
  return hw_share (get_count (callers, 0, call->second).count,
                   get_count (callers, 0, callers->second).count);
}

static guint32
count_shown (const HwReport *self, const HwCallers *callers, const HwCall *calls, guint32 n_calls)
{
  guint32 n_shown = 0;

  while (n_shown < MIN (n_calls, self->limit) &&
         hw_report_is_large_enough (self, calls[n_shown].weight, callers->cost.total))
    n_shown++;
  return n_shown;
}

static void
print_table (const HwReport *self, const HwCallers *callers, const char *title, const HwCall *calls,
             guint32 n_calls)
{
  g_autoptr (HwTextTable) table = hw_text_table_new ();
  gboolean has_share = callers->has_second && calls == callers->callers;

  if (n_calls == 0)
    return;

  hw_text_table_add_share_columns (table, _ ("Total"));
  hw_report_add_count_columns (self, table);
  if (has_share)
    hw_text_table_add_number_column (table, _ ("Of Count"));
  hw_text_table_add_text_column (table, title);
  for (guint32 i = 0; i < n_calls; i++) {
    hw_text_table_add_share (table, &callers->metric, calls[i].weight, callers->cost.total);
    hw_report_add_count (self, table, get_count (callers, calls[i].weight, calls[i].second));
    if (has_share)
      hw_text_table_take (table,
                          hw_text_percent (get_count_share (callers, &calls[i]), HW_TEXT_PLAIN));
    hw_text_table_add_item (table, "", self->profile, calls[i].item);
  }
  hw_printer_blank (self->printer);
  hw_text_table_print (table, self->printer);
}

static void
print_array (const HwReport *self, const HwCallers *callers, const char *key, const HwCall *calls,
             guint32 n_calls)
{
  hw_printer_begin_array (self->printer, key);
  for (guint32 i = 0; i < n_calls; i++) {
    hw_printer_begin_object (self->printer, NULL);
    hw_printer_item (self->printer, self->profile, calls[i].item);
    hw_printer_int (self->printer, "total", calls[i].weight);
    hw_printer_double (self->printer, "percent", calls[i].share * 100);
    hw_report_print_count (self, get_count (callers, calls[i].weight, calls[i].second));
    if (callers->has_second && calls == callers->callers)
      hw_printer_double (self->printer, "count_percent",
                         get_count_share (callers, &calls[i]) * 100);
    hw_printer_end (self->printer);
  }
  hw_printer_end (self->printer);
}

static void
print_function (const HwReport *self, const HwCallers *callers)
{
  g_autoptr (HwTextTable) table = hw_text_table_new ();
  HwCountedCost count = get_count (callers, callers->cost.total, callers->second);

  if (self->json && !callers->found) {
    hw_printer_string (self->printer, "function", NULL);
  } else if (self->json) {
    hw_printer_begin_object (self->printer, "function");
    hw_printer_item (self->printer, self->profile, callers->item);
    hw_report_print_cost (self, callers->cost, callers->total);
    hw_report_print_count (self, count);
    hw_printer_end (self->printer);
  } else if (callers->found) {
    hw_text_table_add_share_columns (table, _ ("Total"));
    hw_text_table_add_share_columns (table, _ ("Self"));
    hw_report_add_count_columns (self, table);
    hw_text_table_add_text_column (table, _ ("Function"));
    hw_text_table_add_share (table, &callers->metric, callers->cost.total, callers->total);
    hw_text_table_add_share (table, &callers->metric, callers->cost.self, callers->total);
    hw_report_add_count (self, table, count);
    hw_text_table_add_item (table, "", self->profile, callers->item);
    hw_text_table_print (table, self->printer);
  }
}

gboolean
hw_report_callers (const HwReport *self, GError **error)
{
  g_autoptr (HwKey) key = hw_report_choose_function (self, error);
  g_autoptr (HwCallers) callers =
      key != NULL ? hw_callers_new (self->profile, self->query, key, NULL, error) : NULL;
  guint32 n_callers;
  guint32 n_callees;

  if (callers == NULL ||
      !hw_report_print_head (self, &callers->metric, callers->total, !callers->found, error))
    return FALSE;

  n_callers = count_shown (self, callers, callers->callers, callers->n_callers);
  n_callees = count_shown (self, callers, callers->callees, callers->n_callees);
  print_function (self, callers);
  if (self->json) {
    print_array (self, callers, "callers", callers->callers, n_callers);
    print_array (self, callers, "callees", callers->callees, n_callees);
  } else {
    print_table (self, callers, _ ("Called by"), callers->callers, n_callers);
    print_table (self, callers, _ ("Calls to"), callers->callees, n_callees);
  }
  hw_report_print_omitted (self, callers->n_callers - n_callers + callers->n_callees - n_callees);
  return TRUE;
}
