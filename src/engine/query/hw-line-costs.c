#include "engine/query/hw-line-costs.h"

#include "engine/query/hw-spare.h"
#include "engine/query/hw-tree-build.h"
#include "engine/query/private/hw-result.h"

static void
clear (gpointer data)
{
  HwLineCosts *self = data;

  hw_profile_unref (self->profile);
  g_free ((gpointer) self->lines);
}

HW_DEFINE_RESULT (HwLineCosts, hw_line_costs, clear)

static int
compare_lines (gconstpointer first, gconstpointer second)
{
  const HwLineCost *a = first, *b = second;

  if (a->line != b->line)
    return HW_COMPARE (a->line, b->line);
  return a->total != b->total ? HW_COMPARE (b->total, a->total)
                              : HW_COMPARE (a->last_line, b->last_line);
}

/* Finds the function's total, its file and its first line. */
static void
place_function (HwLineCosts *self, const HwCallTree *tree, const guint8 *marks)
{
  const HwProfile *profile = self->profile;
  g_autofree double *by_file = g_new0 (double, (gsize) profile->n_files + 1);
  guint32 end = 0;

  for (guint32 node = 1; node < tree->n_nodes; node++) {
    guint32 row = hw_call_tree_get (tree, node).item.row;
    const HwLocation *location = row != HW_NONE ? &profile->locations[row] : NULL;

    if (location == NULL || !hw_is_marked (marks, location->function))
      continue;
    if (hw_tree_claim (tree, node, &end))
      self->function_total += hw_call_tree_get (tree, node).total;
    if (location->file == HW_NONE || location->line == 0)
      continue;
    by_file[location->file] += ABS ((double) hw_call_tree_get (tree, node).total);
    if (self->file == HW_NONE || by_file[location->file] > by_file[self->file])
      self->file = location->file;
  }

  for (guint32 i = 0; i < profile->n_functions && self->first_line == 0; i++) {
    const HwFunction *function = &profile->functions[i];

    if (hw_is_marked (marks, i) && (self->file == HW_NONE || self->file == function->file)) {
      self->file = function->file;
      self->first_line = function->line;
    }
  }
}

/* Adds an empty row for each line that counts, and returns a new array: each location's row. */
static guint32 *
list_lines (const HwLineCosts *self, const guint8 *marks, GArray *lines)
{
  const HwProfile *profile = self->profile;
  g_autofree guint8 *inside = g_malloc0 ((gsize) profile->n_locations + 1);
  g_autoptr (GHashTable) by_line =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  guint32 *rows = hw_rows_new (profile->n_locations);

  for (guint32 i = 0; i < profile->n_locations; i++) {
    const HwLocation *location = &profile->locations[i];
    HwLineCost cost = { location->line, .last_line = MAX (location->line, location->last_line) };
    /* GLib hashes the low half alone. */
    guint64 key = (guint64) cost.line << 32 | (guint32) (cost.line * 31 + cost.last_line);

    inside[i] = hw_is_marked (marks, location->function) ||
                (location->caller != HW_NONE && inside[location->caller]);
    if (!inside[i] || self->file == HW_NONE || location->file != self->file || location->line == 0)
      continue;
    if (!g_hash_table_contains (by_line, &key)) {
      g_hash_table_insert (by_line, g_memdup2 (&key, sizeof key), GUINT_TO_POINTER (lines->len));
      g_array_append_val (lines, cost);
    }
    rows[i] = GPOINTER_TO_UINT (g_hash_table_lookup (by_line, &key));
  }
  return rows;
}

static GArray *
sum_lines (const HwLineCosts *self, const HwCallTree *tree, const guint8 *marks)
{
  GArray *lines = g_array_new (FALSE, FALSE, sizeof (HwLineCost));
  g_autofree guint32 *rows = list_lines (self, marks, lines);
  g_autofree guint32 *ends = g_new0 (guint32, lines->len + 1);

  for (guint32 node = 1; node < tree->n_nodes; node++) {
    guint32 location = hw_call_tree_get (tree, node).item.row;
    HwLineCost *cost;

    if (location == HW_NONE || rows[location] == HW_NONE)
      continue;
    cost = &g_array_index (lines, HwLineCost, rows[location]);
    cost->self += hw_call_tree_get (tree, node).self;
    if (hw_tree_claim (tree, node, &ends[rows[location]]))
      cost->total += hw_call_tree_get (tree, node).total;
  }

  for (guint i = lines->len; i-- > 0;) {
    const HwLineCost *cost = &g_array_index (lines, HwLineCost, i);

    if (cost->self == 0 && cost->total == 0)
      g_array_remove_index_fast (lines, i);
  }
  g_array_sort (lines, compare_lines);
  return lines;
}

static guint32
find_hot_line (const HwLineCosts *self)
{
  HwLineCost hot = { 0, G_MININT64, G_MININT64 };

  for (guint32 i = 0; i < self->n_lines; i++) {
    const HwLineCost *cost = &self->lines[i];

    if (cost->self > hot.self || (cost->self == hot.self && cost->total > hot.total))
      hot = *cost;
  }
  return hot.line;
}

HwLineCosts *
hw_line_costs_new (HwProfile *profile, const HwQuery *query, const HwKey *function,
                   GCancellable *cancellable, GError **error)
{
  g_autoptr (HwQuery) sparing = hw_query_copy (query);
  g_autoptr (HwCallTree) tree = NULL;
  g_autofree guint8 *marks = hw_dup_function_marks (profile, function);
  HwLineCosts *self;
  GArray *lines;

  hw_query_spare_function (sparing, function);
  tree = hw_tree_build (profile, sparing, NULL,
                        HW_TREE_TOP_DOWN | HW_TREE_UNGROUPED | HW_TREE_BY_LOCATION, cancellable,
                        error);
  if (tree == NULL)
    return NULL;

  self = g_atomic_rc_box_new0 (HwLineCosts);
  self->profile = hw_profile_ref (profile);
  self->metric = tree->metric;
  self->total = hw_call_tree_get (tree, 0).total;
  self->file = HW_NONE;
  place_function (self, tree, marks);

  lines = sum_lines (self, tree, marks);
  self->n_lines = lines->len;
  self->lines = (gpointer) g_array_free (lines, FALSE);
  self->hot_line = find_hot_line (self);
  return self;
}

const HwLineCost *
hw_line_costs_find (const HwLineCosts *self, guint32 line)
{
  guint32 low = 0, high = self->n_lines;

  while (low < high) {
    guint32 middle = low + (high - low) / 2;

    if (self->lines[middle].line < line)
      low = middle + 1;
    else
      high = middle;
  }
  return low < self->n_lines && self->lines[low].line == line ? &self->lines[low] : NULL;
}
