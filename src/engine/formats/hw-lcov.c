#include "config.h"

#include "engine/formats/hw-lcov.h"

#include "engine/base/hw-error.h"
#include "engine/formats/hw-output.h"
#include "engine/query/hw-coverage.h"
#include "engine/query/hw-exact.h"

#include <glib/gi18n.h>

/* Readers end a name at its first comma, which would make overloads one function. */
static char *
dup_name (const HwCoverageRow *function)
{
  return g_strdelimit (hw_text_printable (function->heading.name), ",", ';');
}

/* Readers refuse a function without a line, and genhtml 2 one whose line has no count. So each
 * starts at its first line of code. */
static void
write_functions (GString *text, const HwCoverageRow *file)
{
  const HwLineHits *mark = file->marks, *last = file->marks + file->n_marks - 1;
  HwHits hits = { 0, 0 };

  for (const HwCoverageRow *row = file + 1; row < file + file->heading.size; row++) {
    g_autofree char *name = dup_name (row);

    if (row->line == 0)
      continue;
    while (mark < last && mark->line < row->line)
      mark++;
    g_string_append_printf (text, "FN:%u,%s\n", mark->line, name);
  }
  for (const HwCoverageRow *row = file + 1; row < file + file->heading.size; row++) {
    g_autofree char *name = dup_name (row);

    if (row->line == 0)
      continue;
    g_string_append_printf (text, "FNDA:%" G_GINT64_FORMAT ",%s\n",
                            MAX (row->calls, row->functions.hit), name);
    hits.hit += row->functions.hit;
    hits.found++;
  }
  g_string_append_printf (text, "FNF:%u\nFNH:%u\n", hits.found, hits.hit);
}

static void
write_file (GString *text, const HwCoverageRow *file)
{
  g_autofree char *path = hw_text_printable (file->heading.name);
  guint32 n_hit = 0;

  g_string_append_printf (text, "TN:\nSF:%s\n", path);
  write_functions (text, file);
  for (const HwLineHits *mark = file->marks; mark < file->marks + file->n_marks; mark++) {
    g_string_append_printf (text, "DA:%u,%" G_GINT64_FORMAT "\n", mark->line, MAX (mark->count, 0));
    n_hit += mark->count > 0;
  }
  g_string_append_printf (text, "LF:%u\nLH:%u\nend_of_record\n", file->n_marks, n_hit);
}

gboolean
hw_lcov_export (const HwExport *job, GOutputStream *stream, GError **error)
{
  g_autoptr (HwCoverage) coverage =
      hw_coverage_new (job->profile, job->query, job->cancellable, error);
  g_auto (HwOutput) output = { 0 };
  gboolean has_file = FALSE;

  if (coverage == NULL)
    return FALSE;

  hw_output_init (&output, job, stream);
  for (guint32 i = 0; i < coverage->n_rows && hw_output_step (&output, i, coverage->n_rows); i++) {
    if (coverage->rows[i].n_marks > 0 && coverage->rows[i].file != HW_NONE) {
      write_file (output.text, &coverage->rows[i]);
      has_file = TRUE;
    }
  }
  if (!hw_output_finish (&output, error))
    return FALSE;
  if (!has_file)
    g_set_error_literal (
        error, HW_ERROR, HW_ERROR_FAILED,
        hw_profile_has_coverage (job->profile)
            ? _ ("None of these functions has a source file, which lcov needs. Build with debug information, and record again.")
            : _ ("This profile has no coverage to write as lcov. Record in the coverage mode."));
  return has_file;
}
