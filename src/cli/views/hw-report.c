#include "config.h"

#include "cli/views/hw-report.h"

#include "engine/query/hw-text.h"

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
  percent = hw_text_percent (hw_share (matches->weight, tree->nodes[0].total), HW_TEXT_PLAIN);
  hw_printer_line (self->printer,
                   ngettext ("%u function matches: %s (%s)", "%u functions match: %s (%s)",
                             matches->n_functions),
                   matches->n_functions, weight, percent);
  return TRUE;
}

gboolean
hw_report_print_head (const HwReport *self, const HwMetric *metric, gint64 total, gboolean is_empty,
                      GError **error)
{
  g_autofree char *weight = hw_text_weight (metric, total, HW_TEXT_PLAIN);

  if (self->json) {
    hw_printer_metric (self->printer, self->profile, metric);
    hw_printer_int (self->printer, "total", total);
  } else if (is_empty) {
    hw_printer_line (self->printer, "%s",
                     self->profile->n_samples == 0
                     ? _("This profile has no samples.")
                     : _("No samples match. Widen the time range, or choose less narrowly."));
    return TRUE;
  } else {
    hw_printer_line (self->printer, "%s: %s",
                     hw_text_metric_title (self->profile->strings[metric->name]), weight);
  }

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
