/* --view=memory: leaks, temporaries, the heap over time, sizes, and the leaks that were set aside.
 */
#include "config.h"

#include "cli/views/hw-report.h"
#include "engine/query/hw-memory-use.h"

#include <glib/gi18n.h>
#include <math.h>

/* Rows in each list of text, unless --limit says otherwise. */
#define USUAL_LIMIT 10
#define N_MOMENTS 12
#define BAR_WIDTH 40

typedef struct {
  const HwReport *report;
  const HwMemoryUse *use;
  HwPrinter *printer;
  guint32 n_omitted;
} Printing;

static const HwMetric bytes = { .unit = HW_UNIT_BYTES };
static const HwMetric count = { .unit = HW_UNIT_COUNT };

static gboolean
has_room (Printing *self, const HwCallSite *site, gint64 weight, gint64 total, guint32 *n_shown)
{
  const HwReport *report = self->report;
  guint32 limit = report->limit == G_MAXUINT32 && !report->json ? USUAL_LIMIT : report->limit;
  gboolean fits = *n_shown < limit && hw_report_is_large_enough (report, weight, total);

  if (report->search != NULL &&
      !hw_search_matches (report->search, hw_item_get_name (report->profile, site->item)))
    return FALSE;
  *n_shown += fits;
  self->n_omitted += !fits;
  return fits;
}

static void
print_total (const Printing *self, const char *name, const HwMetric *fallback, gint64 total)
{
  const HwProfile *profile = self->use->profile;
  guint32 row = hw_profile_find_metric (profile, name);
  g_autofree char *text = hw_measured_dup_total (
      profile, row != HW_NONE ? &profile->metrics[row] : fallback,
      row != HW_NONE ? self->use->measured.extent : HW_MEASURED_NOT, total, HW_TEXT_PLAIN);

  hw_printer_line (self->printer, "%s: %s", hw_text_metric_title (name), text);
}

static void
print_leaks (Printing *self)
{
  const HwMemoryUse *use = self->use;
  g_autoptr (HwTextTable) table = hw_text_table_new ();
  guint32 n_shown = 0;

  hw_text_table_add_share_columns (table, _ ("Leaked"));
  hw_text_table_add_number_column (table, _ ("Growing"));
  hw_text_table_add_text_column (table, _ ("Call site"));
  for (const HwCallSite *site = use->leaks; site < use->leaks + use->n_leaks; site++) {
    if (!has_room (self, site, site->leaked, use->leaked, &n_shown))
      continue;
    hw_text_table_add_share (table, &bytes, site->leaked, use->leaked);
    hw_text_table_take (table, site->growth > 0 ? hw_call_site_dup_growth (site, HW_TEXT_PLAIN)
                                                : g_strdup (""));
    hw_text_table_add_item (table, "", use->profile, site->item);
  }
  if (n_shown > 0)
    hw_text_table_print (table, self->printer);
}

static void
print_temporaries (Printing *self)
{
  const HwMemoryUse *use = self->use;
  g_autoptr (HwTextTable) table = hw_text_table_new ();
  guint32 n_shown = 0;

  hw_text_table_add_share_columns (table, _ ("Temporary"));
  hw_text_table_add_number_column (table, _ ("Allocations"));
  hw_text_table_add_text_column (table, _ ("Call site"));
  for (guint32 i = 0; i < use->n_temporaries; i++) {
    const HwCallSite *site = &use->temporaries[i];

    if (!has_room (self, site, site->temporary, use->temporary, &n_shown))
      continue;
    hw_text_table_add_share (table, &count, site->temporary, use->temporary);
    hw_text_table_take (table, hw_text_count (site->allocations, HW_TEXT_PLAIN));
    hw_text_table_add_item (table, "", use->profile, site->item);
  }
  hw_printer_blank (self->printer);
  print_total (self, "temporary", &count, use->temporary);
  if (n_shown > 0)
    hw_text_table_print (table, self->printer);
}

/* Makes @bar as long as @amount is of @whole. */
static void
extend_bar (GString *bar, char mark, gint64 amount, gint64 whole)
{
  for (long length = lround (CLAMP (hw_share (amount, whole), 0, 1) * BAR_WIDTH);
       (long) bar->len < length;)
    g_string_append_c (bar, mark);
}

static char
get_mark (const HwHeapChart *chart, guint32 layer)
{
  return chart->layers[layer].item.kind == HW_ITEM_ROOT ? '.' : (char) ('A' + layer);
}

static void
add_moment (HwTextTable *table, const HwHeapChart *chart, const HwHeapPoint *point)
{
  GString *bar = g_string_new (NULL);
  guint64 below = 0;

  for (guint32 i = 0; i < chart->n_layers; i++)
    extend_bar (bar, get_mark (chart, i), (gint64) (below += point->held[i]), chart->highest);
  hw_text_table_take (table, hw_text_duration (point->time, HW_TEXT_PLAIN));
  hw_text_table_take (table, hw_text_bytes (point->total, HW_TEXT_PLAIN));
  hw_text_table_take (table, g_string_free (bar, FALSE));
}

/* Each row is the highest point of its part of the time. */
static void
print_chart (const Printing *self)
{
  const HwHeapChart *chart = &self->use->chart;
  const HwHeapPoint *end = chart->points + chart->n_points;
  gint64 start = chart->points->time, step = (end[-1].time - start) / N_MOMENTS + 1;
  g_autoptr (HwTextTable) table = hw_text_table_new ();
  g_autoptr (HwTextTable) legend = hw_text_table_new ();

  hw_text_table_add_number_column (table, _ ("Time"));
  hw_text_table_add_number_column (table, _ ("Heap"));
  hw_text_table_add_text_column (table, _ ("Held by"));
  for (const HwHeapPoint *point = chart->points; point < end;) {
    const HwHeapPoint *best = point;

    for (; point < end && (point->time - start) / step == (best->time - start) / step; point++)
      best = point->total > best->total ? point : best;
    add_moment (table, chart, best);
  }

  hw_text_table_add_text_column (legend, "");
  hw_text_table_add_number_column (legend, _ ("Most held"));
  hw_text_table_add_text_column (legend, _ ("Call site"));
  for (guint32 i = 0; i < chart->n_layers; i++) {
    hw_text_table_take (legend, g_strnfill (1, get_mark (chart, i)));
    hw_text_table_take (legend, hw_text_bytes (chart->layers[i].most, HW_TEXT_PLAIN));
    if (chart->layers[i].item.kind == HW_ITEM_ROOT)
      hw_text_table_add (legend, _ ("All others"));
    else
      hw_text_table_add_item (legend, "", self->use->profile, chart->layers[i].item);
  }

  hw_printer_blank (self->printer);
  hw_text_table_print (table, self->printer);
  hw_printer_blank (self->printer);
  hw_text_table_print (legend, self->printer);
}

static void
print_sizes (const Printing *self)
{
  const HwMemoryUse *use = self->use;
  g_autoptr (HwTextTable) table = hw_text_table_new ();

  hw_text_table_add_text_column (table, _ ("Size"));
  hw_text_table_add_share_columns (table, _ ("Allocations"));
  hw_text_table_add_share_columns (table, _ ("Bytes"));
  hw_text_table_add_text_column (table, "");
  for (const HwSizeRow *row = use->sizes; row < use->sizes + use->n_sizes; row++) {
    GString *bar = g_string_new (NULL);

    extend_bar (bar, '#', row->allocations, use->allocations);
    hw_text_table_take (table, hw_size_row_dup_label (row, HW_TEXT_PLAIN));
    hw_text_table_add_share (table, &count, row->allocations, use->allocations);
    hw_text_table_add_share (table, &bytes, row->bytes, use->bytes);
    hw_text_table_take (table, g_string_free (bar, FALSE));
  }
  hw_printer_blank (self->printer);
  hw_text_table_print (table, self->printer);
}

static void
print_suppressions (const Printing *self)
{
  const HwMemoryUse *use = self->use;
  g_autoptr (HwTextTable) table = hw_text_table_new ();

  hw_text_table_add_number_column (table, _ ("Bytes"));
  hw_text_table_add_text_column (table, _ ("Suppression"));
  for (guint32 i = 0; i < use->n_suppressions; i++) {
    hw_text_table_take (table, hw_text_bytes (use->suppressions[i].bytes, HW_TEXT_PLAIN));
    hw_text_table_take (table, hw_suppression_dup_label (use->suppressions[i].suppression));
  }
  hw_printer_blank (self->printer);
  print_total (self, "suppressed", &bytes, use->suppressed);
  hw_text_table_print (table, self->printer);
}

static void
print_text (Printing *self)
{
  const HwMemoryUse *use = self->use;

  print_total (self, "leaked", &bytes, use->leaked);
  if (use->measured.reason != NULL)
    hw_printer_line (self->printer, "%s", use->measured.reason);
  if (use->measured.extent != HW_MEASURED_NOT) {
    print_leaks (self);
    print_temporaries (self);
  }
  if (use->chart.n_points > 0)
    print_chart (self);
  if (use->n_sizes > 0)
    print_sizes (self);
  if (use->n_suppressions > 0)
    print_suppressions (self);
}

static void
print_json_figure (const Printing *self, const char *key, gboolean is_known, gint64 value)
{
  if (is_known && self->use->measured.extent != HW_MEASURED_NOT)
    hw_printer_int (self->printer, key, value);
  else
    hw_printer_string (self->printer, key, NULL);
}

static void
print_json_sites (Printing *self, gboolean of_leaks)
{
  const HwMemoryUse *use = self->use;
  const HwCallSite *sites = of_leaks ? use->leaks : use->temporaries;
  guint32 n_shown = 0;

  hw_printer_begin_array (self->printer, of_leaks ? "leaks" : "temporaries");
  for (guint32 i = 0; i < (of_leaks ? use->n_leaks : use->n_temporaries); i++) {
    if (!has_room (self, &sites[i], of_leaks ? sites[i].leaked : sites[i].temporary,
                   of_leaks ? use->leaked : use->temporary, &n_shown))
      continue;
    hw_printer_begin_object (self->printer, NULL);
    hw_printer_item (self->printer, use->profile, sites[i].item);
    hw_printer_int (self->printer, "allocations", sites[i].allocations);
    print_json_figure (self, "temporary", use->has_temporary, sites[i].temporary);
    hw_printer_int (self->printer, "leaked", sites[i].leaked);
    hw_printer_double (self->printer, "growth_per_second",
                       sites[i].growth > 0 ? sites[i].growth : NAN);
    hw_printer_end (self->printer);
  }
  hw_printer_end (self->printer);
}

static void
print_json_chart (HwPrinter *printer, const HwProfile *profile, const HwHeapChart *chart)
{
  hw_printer_begin_array (printer, "holders");
  for (guint32 i = 0; i < chart->n_layers; i++) {
    hw_printer_begin_object (printer, NULL);
    if (chart->layers[i].item.kind == HW_ITEM_ROOT)
      hw_printer_string (printer, "name", NULL);
    else
      hw_printer_item (printer, profile, chart->layers[i].item);
    hw_printer_int (printer, "most", chart->layers[i].most);
    hw_printer_end (printer);
  }
  hw_printer_end (printer);

  hw_printer_begin_array (printer, "heap");
  for (guint32 i = 0; i < chart->n_points; i++) {
    hw_printer_begin_object (printer, NULL);
    hw_printer_int (printer, "time_ns", chart->points[i].time);
    hw_printer_int (printer, "total", chart->points[i].total);
    hw_printer_begin_array (printer, "held");
    for (guint32 layer = 0; layer < chart->n_layers; layer++)
      hw_printer_int (printer, NULL, chart->points[i].held[layer]);
    hw_printer_end (printer);
    hw_printer_end (printer);
  }
  hw_printer_end (printer);
}

static void
print_json (Printing *self)
{
  const HwMemoryUse *use = self->use;
  HwPrinter *printer = self->printer;

  if (use->measured.reason != NULL)
    hw_printer_string (printer, "not_measured", use->measured.reason);
  print_json_figure (self, "leaked", TRUE, use->leaked);
  print_json_figure (self, "suppressed", TRUE, use->suppressed);
  print_json_figure (self, "temporary", use->has_temporary, use->temporary);
  print_json_sites (self, TRUE);
  print_json_sites (self, FALSE);
  print_json_chart (printer, use->profile, &use->chart);

  hw_printer_begin_array (printer, "sizes");
  for (guint32 i = 0; i < use->n_sizes; i++) {
    hw_printer_begin_object (printer, NULL);
    hw_printer_int (printer, "least", use->sizes[i].least);
    hw_printer_int (printer, "most", use->sizes[i].most);
    hw_printer_int (printer, "allocations", use->sizes[i].allocations);
    hw_printer_int (printer, "bytes", use->sizes[i].bytes);
    hw_printer_end (printer);
  }
  hw_printer_end (printer);

  hw_printer_begin_array (printer, "suppressions");
  for (guint32 i = 0; i < use->n_suppressions; i++) {
    hw_printer_begin_object (printer, NULL);
    hw_printer_string (printer, "library", use->suppressions[i].suppression.library);
    hw_printer_string (printer, "pattern", use->suppressions[i].suppression.pattern);
    hw_printer_int (printer, "bytes", use->suppressions[i].bytes);
    hw_printer_end (printer);
  }
  hw_printer_end (printer);
}

gboolean
hw_report_memory (const HwReport *self, GError **error)
{
  g_autoptr (HwMemoryUse) use = hw_memory_use_new (self->profile, self->query, NULL, error);
  Printing printing = { self, use, self->printer };

  if (use == NULL)
    return FALSE;

  (self->json ? print_json : print_text) (&printing);
  hw_report_print_omitted (self, printing.n_omitted);
  return TRUE;
}
