#include "config.h"

#include "engine/query/hw-growth.h"

#include "engine/query/hw-memory-use.h"

#include <glib/gi18n.h>

#define MAX_FINDINGS 3

void
hw_find_growth (const HwSummary *summary, GCancellable *cancellable, GPtrArray *findings)
{
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (HwMemoryUse) use = hw_memory_use_new (summary->profile, query, cancellable, NULL);

  for (guint32 i = 0;
       use != NULL && i < MIN (use->n_leaks, MAX_FINDINGS) && use->leaks[i].growth > 0; i++) {
    const HwCallSite *site = &use->leaks[i];
    g_autofree char *name = hw_finding_dup_name (use->profile, site->item.row);
    g_autofree char *growth = hw_call_site_dup_growth (site, HW_TEXT_PLAIN);
    g_autofree char *leaked = hw_text_bytes (site->leaked, HW_TEXT_PLAIN);
    HwFinding *finding = hw_findings_add (
        findings, "memory",
        /* Translators: a function, a rate such as "600 KiB/s", and an amount. */
        _ ("Memory keeps growing: what “%s” allocates and does not free grew by about %s until the end, to %s."),
        name, growth, leaked);

    finding->metric = "leaked";
    finding->function = site->item.row;
  }
}
