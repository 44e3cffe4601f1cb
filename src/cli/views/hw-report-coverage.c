/* --view=coverage: what ran and what never did, by module, file and function. */
#include "config.h"

#include "cli/views/hw-report.h"
#include "engine/query/hw-coverage.h"

#include <glib/gi18n.h>

/* Returns a new entry for each row, set if it is shown: it is above, at or below a match, and
 * within the limit, which counts functions. */
static guint8 *
choose_rows (const HwReport *self, const HwCoverage *coverage, guint32 *n_omitted)
{
  guint8 *shown = g_malloc0 ((gsize) coverage->n_rows + 1);
  guint32 n_functions = 0;
  guint32 matched_end = 0;

  for (guint32 i = 0; i < coverage->n_rows; i++) {
    const HwHeading *heading = &coverage->rows[i].heading;

    if (self->search != NULL && hw_search_matches (self->search, heading->name))
      matched_end = MAX (matched_end, i + heading->size);
    if (i >= matched_end && !hw_report_leads_to_match (self, heading, sizeof (HwCoverageRow)))
      continue;
    shown[i] = n_functions < self->limit;
    n_functions += shown[i] && heading->depth == HW_COVERAGE_FUNCTION;
    *n_omitted += !shown[i];
  }
  return shown;
}

static void
add_hits (HwTextTable *table, HwHits hits)
{
  hw_text_table_take (table,
                      hits.found > 0 ? hw_hits_dup_text (hits, HW_TEXT_PLAIN) : g_strdup (""));
  hw_text_table_take (table, hits.found > 0
                                 ? hw_text_percent (hw_share (hits.hit, hits.found), HW_TEXT_PLAIN)
                                 : g_strdup (""));
}

static void
add_row (HwTextTable *table, const HwCoverage *coverage, const HwCoverageRow *row, const char *name)
{
  if (row->heading.depth == HW_COVERAGE_FUNCTION) {
    hw_text_table_add (table, row->functions.hit > 0 ? _ ("ran") : _ ("not run"));
    hw_text_table_add (table, "");
  } else {
    add_hits (table, row->functions);
  }
  if (coverage->total.lines.found > 0)
    add_hits (table, row->lines);
  hw_text_table_take (table, hw_text_count (row->calls, HW_TEXT_PLAIN));
  if (row->heading.depth == HW_COVERAGE_FUNCTION)
    hw_text_table_add_name (table, "    ", name, "");
  else
    hw_text_table_take (table, g_strdup_printf ("%*s%s", (int) row->heading.depth * 2, "", name));
}

static void
print_text (const HwReport *self, const HwCoverage *coverage, const guint8 *shown)
{
  g_autoptr (HwTextTable) table = hw_text_table_new ();

  hw_text_table_add_share_columns (table, _ ("Functions"));
  if (coverage->total.lines.found > 0)
    hw_text_table_add_share_columns (table, _ ("Lines"));
  hw_text_table_add_number_column (table, _ ("Calls"));
  hw_text_table_add_text_column (table, _ ("Module, file and function"));

  add_row (table, coverage, &coverage->total, _ ("(all)"));
  for (guint32 i = 0; i < coverage->n_rows; i++) {
    const HwCoverageRow *row = &coverage->rows[i];

    if (shown[i])
      add_row (table, coverage, row, hw_coverage_get_title (row));
  }
  hw_text_table_print (table, self->printer);
}

static void
print_counts (HwPrinter *printer, const HwCoverageRow *row)
{
  if (row->heading.depth == HW_COVERAGE_FUNCTION) {
    hw_printer_boolean (printer, "hit", row->functions.hit > 0);
  } else {
    hw_printer_int (printer, "functions_hit", row->functions.hit);
    hw_printer_int (printer, "functions_found", row->functions.found);
  }
  hw_printer_int (printer, "calls", row->calls);
  hw_printer_int (printer, "lines_hit", row->lines.hit);
  hw_printer_int (printer, "lines_found", row->lines.found);
}

static void
print_marks (HwPrinter *printer, const HwCoverageRow *file)
{
  hw_printer_begin_array (printer, "lines");
  for (guint32 i = 0; file->lines.found > 0 && i < file->n_marks; i++) {
    hw_printer_begin_object (printer, NULL);
    hw_printer_int (printer, "line", file->marks[i].line);
    hw_printer_int (printer, "hits", file->marks[i].count);
    hw_printer_end (printer);
  }
  hw_printer_end (printer);
}

/* Only an overload has one. In a session whose overloads share a name, it is the heading. */
static void
print_signature (HwPrinter *printer, const HwProfile *profile, const HwCoverageRow *row)
{
  const HwFunction *function = &profile->functions[row->heading.item.row];
  const char *name = profile->strings[function->name];

  if (!g_str_equal (row->heading.name, name))
    hw_printer_string (printer, "signature", row->heading.name);
  else if (function->parameters != 0 && function->lambda == 0 &&
           g_str_has_suffix (name, profile->strings[function->parameters]))
    hw_printer_string (printer, "signature", profile->strings[function->signature]);
}

static void
print_object (HwPrinter *printer, const HwProfile *profile, const HwCoverageRow *row,
              const HwCoverageRow *module)
{
  hw_printer_begin_object (printer, NULL);
  if (row->heading.depth == HW_COVERAGE_FILE)
    hw_printer_string (printer, "module", module->heading.name);
  else
    hw_printer_item (printer, profile, row->heading.item);
  if (row->heading.depth == HW_COVERAGE_FUNCTION)
    print_signature (printer, profile, row);
  if (row != module)
    hw_printer_string (printer, "file",
                       row->file != HW_NONE ? profile->strings[profile->files[row->file].path]
                                            : NULL);
  if (row->heading.depth == HW_COVERAGE_FUNCTION)
    hw_printer_int (printer, "line", row->line);
  print_counts (printer, row);
  if (row->heading.depth == HW_COVERAGE_FILE)
    print_marks (printer, row);
  hw_printer_end (printer);
}

static void
print_json (const HwReport *self, const HwCoverage *coverage, const guint8 *shown)
{
  static const char *const keys[] = { "modules", "files", "functions" };

  print_counts (self->printer, &coverage->total);
  for (guint32 depth = 0; depth < G_N_ELEMENTS (keys); depth++) {
    const HwCoverageRow *module = coverage->rows;

    hw_printer_begin_array (self->printer, keys[depth]);
    for (guint32 i = 0; i < coverage->n_rows; i++) {
      const HwCoverageRow *row = &coverage->rows[i];

      if (row->heading.depth == HW_COVERAGE_MODULE)
        module = row;
      if (row->heading.depth == depth && shown[i])
        print_object (self->printer, self->profile, row, module);
    }
    hw_printer_end (self->printer);
  }
}

gboolean
hw_report_coverage (const HwReport *self, GError **error)
{
  g_autoptr (HwCoverage) coverage = hw_coverage_new (self->profile, self->query, NULL, error);
  g_autofree guint8 *shown = NULL;
  guint32 n_omitted = 0;

  if (coverage == NULL)
    return FALSE;

  shown = choose_rows (self, coverage, &n_omitted);
  if (self->json)
    print_json (self, coverage, shown);
  else if (!hw_profile_has_coverage (self->profile))
    hw_printer_line (self->printer, "%s",
                     _ ("This profile has no coverage. Record with --mode=coverage."));
  else if (coverage->n_rows == 0)
    hw_printer_line (self->printer, "%s", _ ("No functions match."));
  else
    print_text (self, coverage, shown);
  hw_report_print_omitted (self, n_omitted);
  return TRUE;
}
