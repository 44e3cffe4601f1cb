#include "config.h"

#include "engine/query/hw-coverage.h"

#include "engine/query/hw-exact.h"
#include "engine/query/hw-tree-build.h"
#include "engine/query/private/hw-result.h"

#include <glib/gi18n.h>

/* A stack that has a row in the profile. */
typedef struct {
  gint64 calls; /* these two are of the chosen rows, and the flags are of all */
  gint64 hits;
  gboolean listed;
  gboolean has_calls;
  gboolean has_hits;

  guint32 module;
  guint32 file;
  guint32 function;
  const char *signature; /* parts overloads, which share a name and so a function */
  guint32 first_line;
  guint32 line; /* 0 unless it stands for a line */
} Point;

static void
clear (gpointer data)
{
  HwCoverage *self = data;

  hw_profile_unref (self->profile);
  g_free ((gpointer) self->rows);
  g_free (self->marks);
}

HW_DEFINE_RESULT (HwCoverage, hw_coverage, clear)

/* Returns a new Point for each stack. */
static Point *
sum_stacks (const HwProfile *profile, const HwQuery *query)
{
  const HwSamples *samples = &profile->samples;
  const gint64 *calls = samples->weights[hw_profile_find_role (profile, HW_ROLE_CALLS)];
  guint32 lines = hw_profile_find_role (profile, HW_ROLE_LINE_HITS);
  g_autofree guint8 *chosen = hw_query_dup_thread_mask (query, profile);
  Point *points = g_new0 (Point, (gsize) profile->n_stacks + 1);

  for (guint32 i = 0; i < profile->n_samples; i++) {
    Point *point = &points[samples->stack[i]];
    gint64 hits = lines != HW_NONE ? samples->weights[lines][i] : 0;

    point->listed = TRUE;
    point->has_calls |= calls[i] != 0;
    point->has_hits |= hits != 0;
    if (chosen[samples->thread[i]] && hw_query_covers (query, samples->time[i])) {
      point->calls += calls[i];
      point->hits += hits;
    }
  }
  return points;
}

static const char *
get_path (const HwProfile *profile, guint32 file)
{
  return file != HW_NONE ? profile->strings[profile->files[file].path] : "";
}

static int
compare_points (gconstpointer first, gconstpointer second, gpointer profile)
{
  const Point *a = first;
  const Point *b = second;

  if (a->module != b->module)
    return hw_item_compare (profile, (HwItem){ HW_ITEM_MODULE, a->module },
                            (HwItem){ HW_ITEM_MODULE, b->module });
  if (a->file != b->file) {
    int order = strcmp (get_path (profile, a->file), get_path (profile, b->file));

    return order != 0 ? order : HW_COMPARE (a->file, b->file);
  }
  if (a->function != b->function)
    return hw_item_compare (profile, (HwItem){ HW_ITEM_FUNCTION, a->function },
                            (HwItem){ HW_ITEM_FUNCTION, b->function });
  return strcmp (a->signature, b->signature);
}

/* Returns the points that the transforms leave, by module, file and function. */
static GArray *
list_points (const HwProfile *profile, const HwQuery *query, const HwStackSteps *steps)
{
  g_autofree Point *sums = sum_stacks (profile, query);
  g_autofree guint32 *modules = hw_dup_lowest_rows (profile, HW_ITEM_MODULE);
  gboolean has_lines = hw_profile_find_role (profile, HW_ROLE_LINE_HITS) != HW_NONE;
  GArray *points = g_array_new (FALSE, FALSE, sizeof (Point));

  for (guint32 stack = 0; stack < profile->n_stacks; stack++) {
    Point point = sums[stack];
    const HwStackStep *step =
        steps->leaves[stack] != HW_NONE ? &steps->steps[steps->leaves[stack]] : NULL;
    const HwLocation *location;
    const HwFunction *function;

    if (!point.listed || step == NULL || step->function == HW_NONE || steps->handed_up[stack])
      continue;
    location = &profile->locations[step->location];
    function = &profile->functions[location->function];
    point.function = step->function;
    point.signature = profile->strings[function->signature];
    point.module = function->module != HW_NONE ? modules[function->module] : HW_NONE;
    point.file = location->file != HW_NONE ? location->file : function->file;
    point.first_line =
        function->line > 0 && function->file == point.file ? function->line : location->line;
    /* The row of a function that ran has no weight in "lines", but is no missed line. */
    if (has_lines && point.file != HW_NONE && (point.has_hits || !point.has_calls))
      point.line = location->line;
    g_array_append_val (points, point);
  }
  g_array_sort_with_data (points, compare_points, (gpointer) profile);
  return points;
}

static int
compare_marks (gconstpointer a, gconstpointer b)
{
  return HW_COMPARE (((const HwLineHits *) a)->line, ((const HwLineHits *) b)->line);
}

/* Leaves one mark for each line. A line with several statements ran as often as its busiest. */
static guint32
merge_marks (HwLineHits *marks, guint32 n_marks)
{
  guint32 n_merged = 0;

  qsort (marks, n_marks, sizeof *marks, compare_marks);
  for (guint32 i = 0; i < n_marks; i++) {
    if (n_merged > 0 && marks[n_merged - 1].line == marks[i].line)
      marks[n_merged - 1].count = MAX (marks[n_merged - 1].count, marks[i].count);
    else
      marks[n_merged++] = marks[i];
  }
  return n_merged;
}

/* Writes and counts the lines among @points. */
static HwHits
mark_lines (const Point *points, guint32 n_points, HwLineHits *marks)
{
  HwHits lines = { 0, 0 };

  for (guint32 i = 0; i < n_points; i++) {
    if (points[i].line > 0)
      marks[lines.found++] = (HwLineHits){ points[i].line, points[i].hits };
  }
  lines.found = merge_marks (marks, lines.found);
  for (guint32 i = 0; i < lines.found; i++)
    lines.hit += marks[i].count > 0;
  return lines;
}

static void
add_counts (HwCoverageRow *sum, const HwCoverageRow *row)
{
  sum->functions.hit += row->functions.hit;
  sum->functions.found += row->functions.found;
  sum->lines.hit += row->lines.hit;
  sum->lines.found += row->lines.found;
  sum->calls += row->calls;
}

/* Returns how many of @points are in the first one's module, file or function. */
static guint32
measure_run (const Point *points, guint32 n_points, HwCoverageDepth depth)
{
  guint32 length = 1;

  while (
      length < n_points && points[length].module == points->module &&
      (depth < HW_COVERAGE_FILE || points[length].file == points->file) &&
      (depth < HW_COVERAGE_FUNCTION || (points[length].function == points->function &&
                                        g_str_equal (points[length].signature, points->signature))))
    length++;
  return length;
}

static HwCoverageRow
make_function (const HwProfile *profile, const Point *points, guint32 n_points, HwLineHits *scratch)
{
  HwItem item = { HW_ITEM_FUNCTION, points->function };
  HwCoverageRow row = { { hw_item_get_name (profile, item), item, HW_COVERAGE_FUNCTION, 1 },
                        .lines = mark_lines (points, n_points, scratch),
                        .file = points->file };

  for (guint32 i = 0; i < n_points; i++) {
    row.calls += points[i].calls;
    if (points[i].first_line > 0 && (row.line == 0 || points[i].first_line < row.line))
      row.line = points[i].first_line;
  }
  row.functions = (HwHits){ row.calls > 0 || row.lines.hit > 0, 1 };
  return row;
}

static int
compare_functions (gconstpointer first, gconstpointer second)
{
  const HwCoverageRow *a = first;
  const HwCoverageRow *b = second;

  return a->line != b->line ? HW_COMPARE (a->line, b->line)
                            : strcmp (a->heading.name, b->heading.name);
}

/* Appends a file and its functions. @marks has room for one for each point. */
static HwCoverageRow
add_file (GArray *rows, const HwProfile *profile, const Point *points, guint32 n_points,
          HwLineHits *marks)
{
  HwCoverageRow file = { { get_path (profile, points->file), { HW_ITEM_ROOT }, HW_COVERAGE_FILE },
                         .file = points->file,
                         .marks = marks };
  HwCoverageRow *functions;
  guint32 first = rows->len;

  g_array_append_val (rows, file);
  for (guint32 i = 0, length; i < n_points; i += length) {
    HwCoverageRow function;

    length = measure_run (points + i, n_points - i, HW_COVERAGE_FUNCTION);
    function = make_function (profile, points + i, length, marks);
    if (*points[i].signature != '\0' &&
        ((i > 0 && points[i - 1].function == points[i].function) ||
         (i + length < n_points && points[i + length].function == points[i].function)))
      function.heading.name = points[i].signature;
    add_counts (&file, &function);
    g_array_append_val (rows, function);
  }
  file.heading.size = rows->len - first;
  functions = &g_array_index (rows, HwCoverageRow, first + 1);
  qsort (functions, file.functions.found, sizeof *functions, compare_functions);

  /* Not the functions' sum, since two may share a line. */
  file.lines = mark_lines (points, n_points, marks);
  file.n_marks = file.lines.found;
  for (guint32 i = 0; i < file.functions.found; i++) {
    if (functions[i].lines.found == 0 && functions[i].line > 0)
      marks[file.n_marks++] = (HwLineHits){ functions[i].line, functions[i].calls };
  }
  file.n_marks = merge_marks (marks, file.n_marks);
  return g_array_index (rows, HwCoverageRow, first) = file;
}

static void
make_rows (HwCoverage *self, const Point *points, guint32 n_points)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (HwCoverageRow));

  self->marks = g_new (HwLineHits, (gsize) n_points + 1);
  for (guint32 i = 0; i < n_points;) {
    guint32 end = i + measure_run (points + i, n_points - i, HW_COVERAGE_MODULE);
    HwItem item = { HW_ITEM_MODULE, points[i].module };
    HwCoverageRow module = { { hw_item_get_name (self->profile, item), item }, .file = HW_NONE };
    guint32 first = rows->len;

    g_array_append_val (rows, module);
    while (i < end) {
      guint32 length = measure_run (points + i, end - i, HW_COVERAGE_FILE);
      HwCoverageRow file = add_file (rows, self->profile, points + i, length, self->marks + i);

      add_counts (&module, &file);
      i += length;
    }
    module.heading.size = rows->len - first;
    g_array_index (rows, HwCoverageRow, first) = module;
    add_counts (&self->total, &module);
  }
  self->n_rows = rows->len;
  self->rows = (gpointer) g_array_free (rows, FALSE);
}

HwCoverage *
hw_coverage_new (HwProfile *profile, const HwQuery *query, GCancellable *cancellable,
                 GError **error)
{
  gboolean has_coverage = hw_profile_has_coverage (profile);
  g_auto (HwStackSteps) steps = { 0 };
  HwCoverage *self;

  if (!hw_query_check (query, profile, error) ||
      (has_coverage && !hw_steps_init (&steps, profile, query, NULL, cancellable, error)))
    return NULL;

  self = g_atomic_rc_box_new0 (HwCoverage);
  self->profile = hw_profile_ref (profile);
  if (has_coverage) {
    g_autoptr (GArray) points = list_points (profile, query, &steps);

    make_rows (self, (gpointer) points->data, points->len);
  }
  return self;
}

const HwCoverageRow *
hw_coverage_find_file (const HwCoverage *self, guint32 file)
{
  for (guint32 i = 0; i < self->n_rows; i++) {
    if (self->rows[i].heading.depth == HW_COVERAGE_FILE && self->rows[i].file == file)
      return &self->rows[i];
  }
  return NULL;
}

const HwLineHits *
hw_coverage_find_mark (const HwCoverageRow *file, guint32 line)
{
  return bsearch (&(HwLineHits){ line }, file->marks, file->n_marks, sizeof (HwLineHits),
                  compare_marks);
}

char *
hw_hits_dup_text (HwHits hits, HwTextFlags flags)
{
  g_autofree char *hit = hw_text_count (hits.hit, flags);
  g_autofree char *found = hw_text_count (hits.found, flags);

  /* Translators: how many functions or lines ran, and how many there are. */
  return g_strdup_printf (_ ("%s of %s"), hit, found);
}

const char *
hw_coverage_get_title (const HwCoverageRow *row)
{
  return row->heading.depth == HW_COVERAGE_FILE && row->file == HW_NONE ? _ ("(no source file)")
                                                                        : row->heading.name;
}
