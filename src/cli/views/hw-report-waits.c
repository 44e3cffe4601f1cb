/* --view=waits: wall-clock time by its reason, and the threads that only idle. */
#include "config.h"

#include "cli/views/hw-report.h"
#include "engine/query/hw-wait-reasons.h"
#include "engine/query/hw-wait-totals.h"

#include <glib/gi18n.h>

static const HwMetric duration = { .unit = HW_UNIT_NANOSECONDS };

static gboolean
is_wanted (const HwReport *self, HwWaitReason reason)
{
  return self->search == NULL || hw_search_matches (self->search, hw_wait_reason_get_name (reason));
}

static void
print_json (const HwReport *self, const HwWaitTotals *waits)
{
  HwPrinter *printer = self->printer;

  hw_printer_string (printer, "unit", "nanoseconds");
  hw_printer_int (printer, "total", waits->total);
  hw_printer_begin_array (printer, "reasons");
  for (HwWaitReason reason = 0;
       hw_profile_has_reasons (self->profile) && reason < HW_N_WAIT_REASONS; reason++) {
    if (!is_wanted (self, reason))
      continue;
    hw_printer_begin_object (printer, NULL);
    hw_printer_string (printer, "name", hw_wait_reason_get_name (reason));
    hw_printer_int (printer, "total", waits->totals[reason]);
    hw_printer_end (printer);
  }
  hw_printer_end (printer);

  hw_printer_begin_array (printer, "idle_threads");
  for (guint32 i = 0; i < self->profile->n_threads; i++) {
    if (!waits->idle[i])
      continue;
    hw_printer_begin_object (printer, NULL);
    hw_printer_item (printer, self->profile, (HwItem){ HW_ITEM_THREAD, i });
    hw_printer_end (printer);
  }
  hw_printer_end (printer);
}

static void
print_text (const HwReport *self, const HwWaitTotals *waits)
{
  g_autoptr (HwTextTable) table = hw_text_table_new ();

  hw_text_table_add_share_columns (table, _ ("Total"));
  hw_text_table_add_text_column (table, "--wait");
  hw_text_table_add_text_column (table, _ ("Reason"));
  for (HwWaitReason reason = 0; reason < HW_N_WAIT_REASONS; reason++) {
    if (waits->totals[reason] == 0 || !is_wanted (self, reason))
      continue;
    hw_text_table_add_share (table, &duration, waits->totals[reason], waits->total);
    hw_text_table_add (table, hw_wait_reason_get_name (reason));
    hw_text_table_add (table, hw_wait_reason_get_title (reason));
  }
  hw_text_table_print (table, self->printer);

  if (waits->n_idle == 0)
    return;
  hw_printer_blank (self->printer);
  hw_printer_line (
      self->printer,
      self->query->hide_idle
          ? ngettext ("%u idle thread is left out.", "%u idle threads are left out.", waits->n_idle)
          : ngettext ("%u thread only idles. --hide-idle leaves it out.",
                      "%u threads only idle. --hide-idle leaves them out.", waits->n_idle),
      waits->n_idle);
}

gboolean
hw_report_waits (const HwReport *self, GError **error)
{
  g_autoptr (HwWaitTotals) waits = hw_wait_totals_new (self->profile, self->query, NULL, error);

  if (waits == NULL)
    return FALSE;

  if (self->json)
    print_json (self, waits);
  else if (hw_profile_has_reasons (self->profile))
    print_text (self, waits);
  else
    hw_printer_line (self->printer, "%s",
                     _ ("This profile has no reasons for waiting. Record with --mode=wall."));
  return TRUE;
}
