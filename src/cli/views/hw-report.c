#include "config.h"

#include "cli/views/hw-report.h"

#include "engine/query/hw-function-list.h"
#include "engine/query/hw-heap.h"
#include "engine/query/hw-measured.h"

#include <glib/gi18n.h>
#include <math.h>

static gboolean
print_matches (const HwReport *self, GError **error)
{
  g_autoptr (HwQuery) query = hw_query_copy (self->query);
  g_autoptr (HwCallTree) tree = NULL;
  g_autoptr (HwMatches) matches = NULL;
  g_autofree char *weight = NULL;
  g_autofree char *percent = NULL;

  /* An inverted tree may be cut. */
  query->invert = FALSE;
  tree = hw_call_tree_new (self->profile, query, NULL, error);
  matches = tree != NULL ? hw_matches_new (tree, self->search, NULL, error) : NULL;
  if (matches == NULL)
    return FALSE;

  if (self->json) {
    hw_printer_int (self->printer, "matched", matches->weight);
    return TRUE;
  }
  weight = hw_text_weight (&tree->metric, matches->weight, HW_TEXT_PLAIN);
  percent =
      hw_text_percent (hw_share (matches->weight, hw_call_tree_get (tree, 0).total), HW_TEXT_PLAIN);
  hw_printer_line (self->printer,
                   ngettext ("%u function matches: %s (%s)", "%u functions match: %s (%s)",
                             matches->n_functions),
                   matches->n_functions, weight, percent);
  return TRUE;
}

static void
print_suppressed (const HwReport *self)
{
  g_autoptr (HwQuery) query = hw_query_copy (self->query);
  g_autoptr (HwFunctionList) list = NULL;
  g_autofree char *amount = NULL;

  hw_query_set_metric (query, "suppressed");
  list = hw_function_list_new (self->profile, query, NULL, NULL);
  if (list == NULL || list->total == 0)
    return;
  amount = hw_text_bytes (list->total, HW_TEXT_PLAIN);
  hw_printer_line (self->printer, _ ("Another %s is suppressed; --view=memory says by what."),
                   amount);
}

gboolean
hw_report_print_head (const HwReport *self, const HwMetric *metric, gint64 total, gboolean is_empty,
                      GError **error)
{
  HwMeasured measured = hw_measured_find_chosen (self->query, self->profile);
  g_autofree char *weight =
      hw_measured_dup_total (self->profile, metric, measured.extent, total, HW_TEXT_PLAIN);

  if (self->json) {
    hw_printer_metric (self->printer, self->profile, metric);
    if (measured.extent != HW_MEASURED_NOT)
      hw_printer_int (self->printer, "total", total);
    else
      hw_printer_string (self->printer, "total", NULL);
    if (measured.reason != NULL)
      hw_printer_string (self->printer, "not_measured", measured.reason);
  } else if (measured.reason != NULL) {
    hw_printer_line (self->printer, "%s: %s",
                     hw_text_metric_title (self->profile->strings[metric->name]), weight);
    hw_printer_line (self->printer, "%s", measured.reason);
    if (measured.extent == HW_MEASURED_NOT)
      return TRUE;
  } else if (hw_profile_has_only_heaps (self->profile)) {
    hw_printer_line (self->printer, "%s", _ ("A heap session has no samples. See --view=heap."));
    return TRUE;
  } else if (is_empty && !hw_metric_is_native_only (self->profile, metric)) {
    hw_printer_line (self->printer, "%s",
                     self->profile->n_samples == 0
                         ? _ ("This profile has no samples.")
                         : _ ("No samples match. Widen the time range, or choose less narrowly."));
    return TRUE;
  } else {
    hw_printer_line (self->printer, "%s: %s",
                     hw_text_metric_title (self->profile->strings[metric->name]), weight);
  }

  if (!self->json && hw_metric_get_role (self->profile, metric) == HW_ROLE_LEAKED_BYTES)
    print_suppressed (self);
  if (self->search != NULL && !print_matches (self, error))
    return FALSE;
  if (!self->json)
    hw_printer_blank (self->printer);
  return TRUE;
}

gboolean
hw_report_is_large_enough (const HwReport *self, gint64 weight, gint64 total)
{
  return total == 0 || fabs (hw_share (weight, total)) >= self->min_share;
}

void
hw_report_print_omitted (const HwReport *self, guint32 n_omitted)
{
  if (self->json)
    hw_printer_int (self->printer, "omitted", n_omitted);
  else if (n_omitted > 0)
    hw_printer_line (
        self->printer,
        ngettext ("%u more row is not shown.", "%u more rows are not shown.", n_omitted),
        n_omitted);
}

void
hw_report_print_cost (const HwReport *self, HwCost cost, gint64 whole)
{
  hw_printer_int (self->printer, "self", cost.self);
  hw_printer_int (self->printer, "total", cost.total);
  hw_printer_double (self->printer, "self_percent", hw_share (cost.self, whole) * 100);
  hw_printer_double (self->printer, "total_percent", hw_share (cost.total, whole) * 100);
}

/* The query's second metric, or NULL. */
static const HwMetric *
get_counted (const HwReport *self)
{
  const char *name = self->query->second_metric;

  return name != NULL ? &self->profile->metrics[hw_profile_find_metric (self->profile, name)]
                      : NULL;
}

void
hw_report_add_count_columns (const HwReport *self, HwTextTable *table)
{
  const HwMetric *counted = get_counted (self);

  if (counted == NULL)
    return;
  hw_text_table_add_number_column (table, hw_text_metric_title (self->query->second_metric));
  hw_text_table_add_number_column (table, hw_count_get_mean_title (self->profile, counted));
}

void
hw_report_add_count (const HwReport *self, HwTextTable *table, HwCountedCost count)
{
  const HwMetric *counted = get_counted (self);
  const HwMetric *metric;

  if (counted == NULL)
    return;
  metric = &self->profile->metrics[hw_query_get_metric (self->query, self->profile)];
  hw_text_table_take (table, hw_text_weight (counted, count.count, HW_TEXT_PLAIN));
  hw_text_table_take (table, count.count > 0 ? hw_count_dup_mean (count, metric, HW_TEXT_PLAIN)
                                             : g_strdup ("-"));
}

void
hw_report_print_count (const HwReport *self, HwCountedCost count)
{
  const HwMetric *counted = get_counted (self);

  if (counted == NULL)
    return;
  hw_printer_int (self->printer, self->query->second_metric, count.count);
  hw_printer_double (self->printer,
                     hw_metric_is_calls (self->profile, counted) ? "per_call" : "per_allocation",
                     count.count > 0 ? (double) count.weight / (double) count.count : NAN);
}

gboolean
hw_report_leads_to_match (const HwReport *self, const HwHeading *heading, gsize stride)
{
  for (guint32 i = 0; self->search != NULL && i < heading->size; i++) {
    const HwHeading *row = (gconstpointer) ((const char *) heading + i * stride);

    if (hw_search_matches (self->search, row->name))
      return TRUE;
  }
  return self->search == NULL;
}
