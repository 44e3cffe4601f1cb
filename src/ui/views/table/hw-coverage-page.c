#include "config.h"

#include "ui/views/table/hw-coverage-page.h"

#include "ui/views/common/hw-style.h"

#include <glib/gi18n.h>

struct _HwCoveragePage {
  HwOutline parent_instance;

  HwCoverage *coverage;
};

G_DEFINE_FINAL_TYPE (HwCoveragePage, hw_coverage_page, HW_TYPE_OUTLINE)

enum {
  FUNCTIONS,
  LINES,
  CALLS,
  NAME
};

static const HwTableViewColumn columns[] = {
  { N_ ("Functions Run"), HW_CELL_COST },
  { N_ ("Lines Run"), HW_CELL_COST },
  { N_ ("Calls"), HW_CELL_NUMBER },
  { N_ ("Name"), HW_CELL_NAME },
};

static HwHits
get_hits (const HwCoverageRow *row, guint column)
{
  return column == FUNCTIONS ? row->functions : row->lines;
}

static double
hw_coverage_page_get_value (gconstpointer data, guint column)
{
  const HwCoverageRow *row = data;

  if (column == CALLS)
    return (double) row->calls;
  return hw_share (get_hits (row, column).hit, get_hits (row, column).found);
}

static void
hw_coverage_page_fill (HwOutline *outline, gconstpointer data, guint column, HwCell *cell)
{
  const HwCoverageRow *row = data;
  HwHits hits = get_hits (row, column);

  if (column == CALLS) {
    hw_cell_set_number (cell, &(HwMetric){ .unit = HW_UNIT_COUNT }, row->calls);
  } else if (column == FUNCTIONS && row->heading.depth == HW_COVERAGE_FUNCTION) {
    cell->text = g_strdup (hits.hit > 0 ? _ ("Ran") : _ ("Not run"));
    cell->missed = hits.hit == 0;
  } else if (hits.found > 0) {
    cell->text = hw_hits_dup_text (hits, HW_TEXT_LOCAL);
    cell->share = hw_share (hits.hit, hits.found);
    cell->secondary = hw_text_percent (cell->share, HW_TEXT_LOCAL);
  }
}

/* The module is a row above, so its place beside a name goes to the folder or the line. */
static void
hw_coverage_page_adjust_name (HwOutline *outline, gconstpointer data, HwCell *cell)
{
  const HwCoverageRow *row = data;
  g_autofree char *title = hw_text_printable (hw_coverage_get_title (row));

  cell->whole = !g_str_equal (title, cell->text);
  g_clear_pointer (&cell->secondary, g_free);
  g_free (cell->text);
  cell->text =
      row->heading.depth == HW_COVERAGE_FILE ? g_path_get_basename (title) : g_strdup (title);
  if (row->heading.depth == HW_COVERAGE_FILE) {
    cell->secondary = strchr (title, '/') != NULL ? g_path_get_dirname (title) : NULL;
  } else if (row->line > 0) {
    cell->secondary = g_strdup_printf (_ ("line %u"), row->line);
  }
}

static void
hw_coverage_page_load (HwOutline *outline)
{
  HwCoveragePage *self = HW_COVERAGE_PAGE (outline);
  HwCoverage *coverage =
      hw_analysis_get_coverage (hw_table_view_get_analysis (HW_TABLE_VIEW (self)));

  g_clear_pointer (&self->coverage, hw_coverage_unref);
  if (coverage == NULL) {
    hw_outline_set_rows (outline, NULL, NULL, 0);
    return;
  }
  self->coverage = hw_coverage_ref (coverage);
  hw_outline_set_rows (outline, coverage->profile, coverage->rows, coverage->n_rows);
  hw_table_view_set_column_title (HW_TABLE_VIEW (self), LINES,
                                  coverage->total.lines.found > 0 ? _ (columns[LINES].title)
                                                                  : NULL);
}

static void
hw_coverage_page_finalize (GObject *object)
{
  g_clear_pointer (&HW_COVERAGE_PAGE (object)->coverage, hw_coverage_unref);
  G_OBJECT_CLASS (hw_coverage_page_parent_class)->finalize (object);
}

static void
hw_coverage_page_class_init (HwCoveragePageClass *klass)
{
  HwTableViewClass *table_class = HW_TABLE_VIEW_CLASS (klass);
  HwOutlineClass *outline_class = HW_OUTLINE_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hw_coverage_page_finalize;
  table_class->columns = columns;
  table_class->n_columns = G_N_ELEMENTS (columns);
  table_class->result = HW_PART_COVERAGE;
  table_class->smallest_first = TRUE;
  outline_class->row_size = sizeof (HwCoverageRow);
  outline_class->load = hw_coverage_page_load;
  outline_class->fill = hw_coverage_page_fill;
  outline_class->get_value = hw_coverage_page_get_value;
  outline_class->adjust_name = hw_coverage_page_adjust_name;
}

static void
hw_coverage_page_init (HwCoveragePage *self)
{
}

GtkWidget *
hw_coverage_page_new (HwAnalysis *analysis)
{
  HwTableView *self = g_object_new (HW_TYPE_COVERAGE_PAGE, NULL);

  hw_table_view_start (self, analysis, _ ("Coverage"),
                       hw_table_view_new_tools (_ ("Own Code Only"),
                                                _ ("Leave Out Libraries and Frameworks"),
                                                "view.own-code"));
  return GTK_WIDGET (self);
}
