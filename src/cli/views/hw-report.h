/* The views of hotwick-cli report. To add one, add a file here and a row in hw-command-report.c.
 * Main thread. */
#pragma once

#include "cli/hw-text-table.h"
#include "engine/query/hw-exact.h"
#include "engine/query/hw-heading.h"
#include "engine/query/hw-search.h"

/* What to print, and where. It owns none of it. For JSON, the document's object is open. */
typedef struct {
  HwProfile *profile;
  const HwQuery *query;
  HwSearch *search;     /* may be NULL */
  const char *function; /* as typed; may be NULL */
  int snapshot, since;  /* heap snapshots, counted from 1; 0 if not given */
  guint32 limit;        /* the most rows to print */
  double min_share;     /* rows with a smaller share of the total are left out */
  gboolean json;
  HwPrinter *printer;
} HwReport;

gboolean hw_report_flat (const HwReport *self, GError **error);
gboolean hw_report_tree (const HwReport *self, GError **error);
gboolean hw_report_callers (const HwReport *self, GError **error);
gboolean hw_report_lines (const HwReport *self, GError **error);
gboolean hw_report_processes (const HwReport *self, GError **error);
gboolean hw_report_disassembly (const HwReport *self, GError **error);
gboolean hw_report_types (const HwReport *self, GError **error);
gboolean hw_report_memory (const HwReport *self, GError **error);
gboolean hw_report_events (const HwReport *self, GError **error);
gboolean hw_report_frames (const HwReport *self, GError **error);
gboolean hw_report_marks (const HwReport *self, GError **error);
gboolean hw_report_coverage (const HwReport *self, GError **error);
gboolean hw_report_waits (const HwReport *self, GError **error);
gboolean hw_report_locks (const HwReport *self, GError **error);
gboolean hw_report_heap (const HwReport *self, GError **error);
gboolean hw_report_dominators (const HwReport *self, GError **error);

/* Returns a new key: the function that was typed, or else the hottest that the search matches. */
HwKey *hw_report_choose_function (const HwReport *self, GError **error);

/* Prints the metric and its total, what the search matches, and a word if there is nothing. */
gboolean hw_report_print_head (const HwReport *self, const HwMetric *metric, gint64 total,
                               gboolean is_empty, GError **error);
gboolean hw_report_is_large_enough (const HwReport *self, gint64 weight, gint64 total);
/* The collections, the starvations and the runtime's lanes, where there are any. */
void hw_report_print_runtime (const HwReport *self);
/* The columns and cells, or the members, that say when a mark was and whose. */
void hw_report_add_mark_columns (HwTextTable *table);
void hw_report_add_mark (const HwReport *self, HwTextTable *table, const HwSpan *span);
void hw_report_print_mark (const HwReport *self, const HwSpan *span);
/* Says how many rows --limit and --min-percent hid. */
void hw_report_print_omitted (const HwReport *self, guint32 n_omitted);
/* The members "self" and "total", each with its percentage of @whole. */
void hw_report_print_cost (const HwReport *self, HwCost cost, gint64 whole);

/* The next three do nothing unless the query has a second metric, which counts calls or
 * allocations. */
void hw_report_add_count_columns (const HwReport *self, HwTextTable *table);
/* Two cells: the count, and the mean weight. */
void hw_report_add_count (const HwReport *self, HwTextTable *table, HwCountedCost count);
/* The members "calls" and "per_call", or "allocations" and "per_allocation". */
void hw_report_print_count (const HwReport *self, HwCountedCost count);

/* Whether the search matches the row of an outline at @heading, or a row below it. Rows are @stride
 * bytes apart. It is TRUE without a search. */
gboolean hw_report_leads_to_match (const HwReport *self, const HwHeading *heading, gsize stride);
