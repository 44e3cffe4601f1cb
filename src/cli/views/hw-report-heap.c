/* --view=heap: a snapshot's types and the paths that keep them alive. --view=dominators: its
 * dominator tree. Both compare two snapshots with --since. */
#include "config.h"

#include "cli/views/hw-report.h"
#include "engine/base/hw-error.h"
#include "engine/query/hw-heap-paths.h"
#include "engine/query/hw-heap-stacks.h"
#include "engine/query/hw-heap-text.h"

#include <glib/gi18n.h>

/* What text shows unless it is asked for more, so that the answer fits on a screen. */
#define USUAL_TYPES 15
#define USUAL_PATHS 5
#define USUAL_STEPS 10
#define USUAL_SHARE 0.01

typedef struct {
  const HwReport *report;
  const HwHeap *heap;
  HwPrinter *printer;
  gboolean comparing;
} Printing;

static gboolean
check_number (const HwProfile *profile, int number, GError **error)
{
  if (number >= 0 && (guint32) number <= profile->n_heap_snapshots)
    return TRUE;
  g_set_error (error, HW_ERROR, HW_ERROR_USAGE,
               ngettext ("There is no snapshot %d. This session has %u snapshot.",
                         "There is no snapshot %d. This session has %u snapshots.",
                         profile->n_heap_snapshots),
               number, profile->n_heap_snapshots);
  return FALSE;
}

/* The last that --process, --from and --to leave, or without those the usual one. */
static guint32
choose_snapshot (const HwReport *report)
{
  const HwQuery *query = report->query;

  if (report->snapshot != 0)
    return report->snapshot - 1;
  if (query->processes->len == 0 && !hw_query_has_range (query))
    return hw_heap_choose_snapshot (report->profile);
  for (guint32 i = report->profile->n_heap_snapshots; i-- > 0;) {
    if (hw_query_has_snapshot (query, &report->profile->heap_snapshots[i]))
      return i;
  }
  return HW_NONE;
}

static HwHeap *
analyse (const HwReport *report, GError **error)
{
  const HwProfile *profile = report->profile;
  guint32 snapshot = choose_snapshot (report);

  if (profile->n_heap_snapshots == 0) {
    g_set_error_literal (error, HW_ERROR, HW_ERROR_FAILED, hw_heap_explain_absence (profile));
    return NULL;
  }
  if (!check_number (profile, report->snapshot, error) ||
      !check_number (profile, report->since, error))
    return NULL;
  if (snapshot == HW_NONE) {
    g_set_error_literal (error, HW_ERROR, HW_ERROR_USAGE,
                         _ ("No snapshot is of that process and time."));
    return NULL;
  }
  return hw_heap_new (profile, snapshot, report->since != 0 ? (guint32) report->since - 1 : HW_NONE,
                      NULL, error);
}

static void
print_amounts (const Printing *self, const HwHeapRow *row, gboolean with_retained)
{
  HwHeapAmounts growth = hw_heap_row_get_growth (row);

  hw_printer_int (self->printer, "objects", row->now.objects);
  hw_printer_int (self->printer, "bytes", row->now.bytes);
  if (with_retained)
    hw_printer_int (self->printer, "retained", row->now.retained);
  if (!self->comparing)
    return;
  hw_printer_int (self->printer, "objects_change", growth.objects);
  hw_printer_int (self->printer, "bytes_change", growth.bytes);
  if (with_retained)
    hw_printer_int (self->printer, "retained_change", growth.retained);
}

static void
print_json_head (const Printing *self)
{
  const HwProfile *profile = self->report->profile;

  hw_printer_string (self->printer, "unit", "bytes");
  hw_printer_int (self->printer, "total", self->heap->total.now.bytes);
  print_amounts (self, &self->heap->total, FALSE);
  hw_printer_boolean (self->printer, "partial", self->heap->partial);
  hw_printer_int (self->printer, "snapshot", self->heap->snapshot + 1);
  if (self->comparing)
    hw_printer_int (self->printer, "since", self->heap->baseline + 1);
  hw_printer_snapshots (self->printer, profile);
}

static void
print_total (const Printing *self, guint32 snapshot, HwHeapAmounts amounts)
{
  g_autofree char *title = hw_heap_dup_title (self->report->profile, snapshot, HW_TEXT_PLAIN);
  g_autofree char *text = hw_heap_dup_amounts (amounts, HW_TEXT_PLAIN);

  hw_printer_line (self->printer, "%s: %s", title, text);
}

static void
print_text_head (const Printing *self)
{
  const HwHeap *heap = self->heap;
  guint32 n_snapshots = self->report->profile->n_heap_snapshots;
  g_autofree char *warning = hw_heap_dup_own_warning (heap, self->report->profile);
  g_autofree char *growth =
      hw_heap_dup_amounts (hw_heap_row_get_growth (&heap->total), HW_TEXT_SIGNED);

  if (self->comparing)
    print_total (self, heap->baseline, heap->total.before);
  print_total (self, heap->snapshot, heap->total.now);
  if (self->comparing)
    hw_printer_line (self->printer, _ ("Change: %s"), growth);
  else if (n_snapshots > 1 && self->report->snapshot == 0)
    hw_printer_line (
        self->printer,
        ngettext (
            "There is %u snapshot.",
            "There are %u snapshots. Choose one with --snapshot=N, or see what grew with --since=N.",
            n_snapshots),
        n_snapshots);
  if (warning != NULL)
    hw_printer_line (self->printer, _ ("Warning: %s"), warning);
  hw_printer_blank (self->printer);
}

static Printing
start (const HwReport *report, const HwHeap *heap)
{
  Printing self = { report, heap, report->printer, heap->baseline != HW_NONE };

  (report->json ? print_json_head : print_text_head) (&self);
  return self;
}

static gboolean
is_abridged (const HwReport *report)
{
  return !report->json && report->limit == G_MAXUINT32 && report->min_share == 0;
}

static gboolean
is_large_enough (const Printing *self, gint64 now, gint64 growth)
{
  return hw_report_is_large_enough (self->report, self->comparing ? growth : now,
                                    self->heap->total.now.bytes);
}

static HwTextTable *
new_table (const Printing *self, const char *names_title)
{
  HwTextTable *table = hw_text_table_new ();
  const char *titles[] = { _ ("Retained"), _ ("Own bytes"), _ ("Objects") };

  for (gsize i = 0; i < G_N_ELEMENTS (titles); i++) {
    hw_text_table_add_number_column (table, titles[i]);
    if (self->comparing || i == 0)
      hw_text_table_add_number_column (table, self->comparing ? _ ("Change") : "%");
  }
  hw_text_table_add_text_column (table, names_title);
  return table;
}

static void
add_row (const Printing *self, HwTextTable *table, const HwHeapRow *row)
{
  const HwHeap *heap = self->heap;
  HwHeapAmounts growth = hw_heap_row_get_growth (row);
  g_autofree char *indent = g_strnfill ((gsize) row->heading.depth * 2, ' ');

  hw_text_table_take (table, hw_heap_dup_retained (heap, row->now.retained, HW_TEXT_PLAIN));
  hw_text_table_take (
      table, self->comparing ? hw_heap_dup_retained (heap, growth.retained, HW_TEXT_SIGNED)
                             : hw_text_percent (hw_share (row->now.retained, heap->total.now.bytes),
                                                HW_TEXT_PLAIN));
  hw_text_table_take (table, hw_text_bytes (row->now.bytes, HW_TEXT_PLAIN));
  if (self->comparing)
    hw_text_table_take (table, hw_text_bytes (growth.bytes, HW_TEXT_SIGNED));
  hw_text_table_take (table, hw_text_count (row->now.objects, HW_TEXT_PLAIN));
  if (self->comparing)
    hw_text_table_take (table, hw_text_count (growth.objects, HW_TEXT_SIGNED));
  hw_text_table_add_name (table, indent, row->heading.name, "");
}

static void
print_json_row (const Printing *self, const HwHeapRow *row, gboolean in_tree)
{
  hw_printer_begin_object (self->printer, NULL);
  hw_printer_string (self->printer, "name", row->heading.name);
  if (in_tree)
    hw_printer_int (self->printer, "depth", row->heading.depth + 1);
  print_amounts (self, row, TRUE);
  hw_printer_end (self->printer);
}

/* Rows under @least_share are left out, with those below them. */
static void
print_rows (const Printing *self, HwHeapRows rows, gboolean in_tree, guint32 limit,
            double least_share)
{
  const HwReport *report = self->report;
  g_autoptr (HwTextTable) table =
      new_table (self, in_tree ? _ ("Root or type, then what only it holds") : _ ("Type"));
  guint32 n_shown = 0, n_omitted = 0;

  if (report->json)
    hw_printer_begin_array (self->printer, in_tree ? "nodes" : "types");
  for (const HwHeapRow *row = rows.rows; row < rows.rows + rows.n_rows;) {
    gint64 growth = hw_heap_row_get_growth (row).retained;

    if (!hw_report_leads_to_match (report, &row->heading, sizeof *row)) {
      row += row->heading.size;
    } else if (n_shown == limit || !is_large_enough (self, row->now.retained, growth) ||
               hw_share (ABS (growth), self->heap->total.now.bytes) < least_share) {
      n_omitted += row->heading.size;
      row += row->heading.size;
    } else {
      n_shown++;
      if (report->json)
        print_json_row (self, row++, in_tree);
      else
        add_row (self, table, row++);
    }
  }
  if (report->json)
    hw_printer_end (self->printer);
  else
    hw_text_table_print (table, self->printer);
  hw_report_print_omitted (report, n_omitted);
}

/* Returns how many of the steps after the root an overview leaves out: a long way through
 * libraries. */
static guint
count_detour (const GPtrArray *steps)
{
  guint count = 0;

  while (count + 1 + USUAL_STEPS < steps->len &&
         hw_heap_row_get_code_kind (steps->pdata[count + 1]) == HW_CODE_MANAGED_LIBRARY)
    count++;
  return count > 1 ? count : 0;
}

static void
print_step (const Printing *self, const HwHeapRow *step)
{
  const char *prefix = step->parent != HW_NONE ? "  -> " : "  ";
  const char *suffix = step->kind == HW_HEAP_ROW_STATIC ? _ (" (static field)") : "";
  g_autofree char *name = hw_printer_fit_name (self->printer, step->heading.name,
                                               strlen (prefix) + g_utf8_strlen (suffix, -1));

  hw_printer_line (self->printer, "%s%s%s", prefix, name, suffix);
}

static void
print_path (const Printing *self, const HwHeapRow *end)
{
  g_autoptr (GPtrArray) steps = hw_heap_list_steps (self->heap, end);
  g_autofree char *amounts = hw_heap_dup_amounts (hw_heap_row_get_growth (end),
                                                  self->comparing ? HW_TEXT_SIGNED : HW_TEXT_PLAIN);
  guint n_left_out = self->report->query->type == NULL ? count_detour (steps) : 0;

  if (self->report->json) {
    hw_printer_begin_object (self->printer, NULL);
    print_amounts (self, end, FALSE);
    hw_printer_begin_array (self->printer, "steps");
    for (guint i = 0; i < steps->len; i++)
      hw_printer_string (self->printer, NULL, ((HwHeapRow *) steps->pdata[i])->heading.name);
    hw_printer_end (self->printer);
    hw_printer_end (self->printer);
    return;
  }

  hw_printer_blank (self->printer);
  hw_printer_line (self->printer, "%s", amounts);
  print_step (self, steps->pdata[0]);
  if (n_left_out > 0)
    hw_printer_line (
        self->printer,
        ngettext ("  -> (%u step in libraries)", "  -> (%u steps in libraries)", n_left_out),
        n_left_out);
  for (guint i = 1 + n_left_out; i < steps->len; i++)
    print_step (self, steps->pdata[i]);
}

static void
print_paths_of_type (const Printing *self, const HwHeapRow *type)
{
  const HwReport *report = self->report;
  g_autoptr (GPtrArray) paths = hw_heap_list_paths (self->heap, type);
  guint32 limit = is_abridged (report) ? USUAL_PATHS : report->limit, n_shown = 0;

  if (report->json) {
    hw_printer_begin_array (self->printer, "types");
    print_json_row (self, type, FALSE);
    hw_printer_end (self->printer);
    hw_printer_begin_array (self->printer, "paths");
  } else {
    g_autoptr (HwTextTable) table = new_table (self, _ ("Type"));

    add_row (self, table, type);
    hw_text_table_print (table, self->printer);
  }
  for (guint i = 0; i < paths->len && n_shown < limit; i++) {
    const HwHeapRow *end = paths->pdata[i];

    if (is_large_enough (self, end->now.bytes, hw_heap_row_get_growth (end).bytes)) {
      print_path (self, end);
      n_shown++;
    }
  }
  if (report->json)
    hw_printer_end (self->printer);
  else if (n_shown < paths->len)
    hw_printer_blank (self->printer);
  hw_report_print_omitted (report, paths->len - n_shown);
}

static void
print_largest_paths (const Printing *self)
{
  g_autoptr (GPtrArray) paths = hw_heap_list_paths (self->heap, NULL);

  for (guint i = 0; i < MIN (paths->len, USUAL_PATHS); i++) {
    if (hw_share (hw_heap_row_get_growth (paths->pdata[i]).bytes, self->heap->total.now.bytes) <
        USUAL_SHARE)
      break;
    if (i == 0) {
      hw_printer_blank (self->printer);
      hw_printer_line (self->printer, "%s",
                       self->comparing
                           ? _ ("The paths that grew most. --type=NAME gives those of one type.")
                           : _ ("The paths that hold most. --type=NAME gives those of one type."));
    }
    print_path (self, paths->pdata[i]);
  }
}

gboolean
hw_report_heap (const HwReport *self, GError **error)
{
  g_autoptr (HwHeap) heap = analyse (self, error);
  const HwHeapRow *type = NULL;
  Printing printing;

  if (heap == NULL || (self->query->type != NULL &&
                       (type = hw_heap_find_type (heap, self->query->type, error)) == NULL))
    return FALSE;

  printing = start (self, heap);
  if (type != NULL) {
    print_paths_of_type (&printing, type);
    return TRUE;
  }
  print_rows (&printing, heap->types, FALSE, is_abridged (self) ? USUAL_TYPES : self->limit, 0);
  if (!self->json && self->search == NULL)
    print_largest_paths (&printing);
  return TRUE;
}

gboolean
hw_report_dominators (const HwReport *self, GError **error)
{
  g_autoptr (HwHeap) heap = analyse (self, error);
  Printing printing;

  if (heap == NULL)
    return FALSE;
  if (self->query->type != NULL) {
    g_set_error_literal (error, HW_ERROR, HW_ERROR_USAGE,
                         _ ("To find a type in the dominator tree, use --search."));
    return FALSE;
  }
  printing = start (self, heap);
  print_rows (&printing, heap->dominators, TRUE, self->limit,
              is_abridged (self) && self->search == NULL ? USUAL_SHARE : 0);
  return TRUE;
}
