#include "config.h"

#include "engine/query/hw-heap-findings.h"

#include "engine/query/hw-heap-stacks.h"
#include "engine/query/hw-heap-text.h"

#include <glib/gi18n.h>

#define LEAST_BYTES (4 << 20)
#define LEAST_GROWTH 0.2 /* of the earlier heap */
#define LEAST_SHARE 0.2  /* of the heap, for one holder */
#define LEAST_SUSPECT (256 << 10)
#define NEARLY_ALL 0.9
#define NAME_CHARS 60

/* Returns the type to name for what @root holds. On its heaviest branch, that is the last type of
 * the program's own, or else the last. */
static const HwHeapRow *
find_held_type (const HwHeapRow *root)
{
  const HwHeapRow *own = NULL;

  for (const HwHeapRow *row = root;; row++) {
    if (row != root && hw_heap_row_get_code_kind (row) == HW_CODE_MANAGED)
      own = row;
    if (row->heading.size == 1 ||
        (row->kind == HW_HEAP_ROW_TYPE &&
         hw_heap_row_get_growth (row + 1).retained <= hw_heap_row_get_growth (row).bytes))
      return own != NULL ? own : row;
  }
}

/* Findings are stated as facts, so a partial snapshot gives none. */
static HwHeap *
analyse (const HwProfile *profile, gboolean as_comparison, GCancellable *cancellable)
{
  guint32 snapshot = hw_heap_choose_snapshot (profile);
  guint32 baseline = HW_NONE;

  if (snapshot == HW_NONE || profile->heap_snapshots[snapshot].partial != 0)
    return NULL;
  if (as_comparison && (baseline = hw_heap_choose_baseline (profile, snapshot)) == HW_NONE)
    return NULL;
  return hw_heap_new (profile, snapshot, baseline, cancellable, NULL);
}

static gint64
get_weight (const HwHeapRow *row)
{
  return hw_heap_row_get_growth (row).retained;
}

static gboolean
is_own_static (const HwHeapRow *row)
{
  return row->kind == HW_HEAP_ROW_STATIC && hw_heap_row_get_code_kind (row) == HW_CODE_MANAGED;
}

/* An object of the program's own that holds nearly as much says more than a library's container. */
static const HwHeapRow *
prefer_own (const HwHeapRow *top)
{
  const HwHeapRow *held = find_held_type (top);

  for (const HwHeapRow *row = top;
       row < held && (double) get_weight (row) >= NEARLY_ALL * (double) get_weight (top); row++) {
    if (hw_heap_row_get_code_kind (row) == HW_CODE_MANAGED)
      return row;
  }
  return top;
}

static gboolean
holds_the_same (gconstpointer listed, gconstpointer row)
{
  return get_weight (listed) >= get_weight (row) / 2 &&
         g_str_equal (find_held_type (listed)->heading.name, find_held_type (row)->heading.name);
}

/* Returns a new array of the rows that a finding may blame. The shortest path to a server's
 * services can start at any library's static field, so such a field counts only for what it
 * dominates. */
static GPtrArray *
list_suspects (const HwHeap *heap)
{
  const HwHeapRows *paths = &heap->holders, *tree = &heap->dominators;
  GPtrArray *suspects = g_ptr_array_new ();

  for (HwHeapRow *row = paths->rows; row < paths->rows + paths->n_rows; row += row->heading.size) {
    if (is_own_static (row))
      g_ptr_array_add (suspects, row);
  }
  for (HwHeapRow *row = tree->rows; row < tree->rows + tree->n_rows;) {
    gboolean is_shared = g_str_equal (row->heading.name, HW_NAME_SEVERAL_ROOTS);

    if (!is_shared && !is_own_static (row) && get_weight (row) >= LEAST_SUSPECT &&
        !g_ptr_array_find_with_equal_func (suspects, row, holds_the_same, NULL))
      g_ptr_array_add (suspects, (gpointer) (row->parent != HW_NONE ? prefer_own (row) : row));
    row += is_shared ? 1 : row->heading.size;
  }
  return suspects;
}

void
hw_find_heap_growth (const HwSummary *summary, GCancellable *cancellable, GPtrArray *findings)
{
  g_autoptr (HwHeap) heap = analyse (summary->profile, TRUE, cancellable);
  gint64 growth = heap != NULL ? hw_heap_row_get_growth (&heap->total).bytes : 0;
  g_autofree char *amount = NULL, *held = NULL, *root = NULL, *type = NULL;
  g_autoptr (GPtrArray) suspects = NULL;
  const HwHeapRow *worst = NULL;
  HwFinding *finding;

  if (growth < LEAST_BYTES || (double) growth < LEAST_GROWTH * (double) heap->total.before.bytes)
    return;
  suspects = list_suspects (heap);
  for (guint i = 0; i < suspects->len; i++) {
    if (get_weight (suspects->pdata[i]) > (worst != NULL ? get_weight (worst) : 0))
      worst = suspects->pdata[i];
  }
  if (worst == NULL)
    worst = heap->dominators.rows;

  amount = hw_text_bytes (growth, HW_TEXT_PLAIN);
  held = hw_text_bytes (get_weight (worst), HW_TEXT_PLAIN);
  root = hw_text_fit (worst->heading.name, NAME_CHARS);
  type = hw_text_fit (find_held_type (worst)->heading.name, NAME_CHARS);
  finding = hw_findings_add (
      findings, "heap",
      _ ("The heap grew by %s from snapshot %u to snapshot %u. What “%s” holds grew most, by %s, mainly through objects of type “%s”."),
      amount, heap->baseline + 1, heap->snapshot + 1, root, held, type);
  finding->option = "heap-compare";
}

void
hw_find_heap_holders (const HwSummary *summary, GCancellable *cancellable, GPtrArray *findings)
{
  g_autoptr (HwHeap) heap = analyse (summary->profile, FALSE, cancellable);
  g_autoptr (GPtrArray) suspects = heap != NULL ? list_suspects (heap) : NULL;

  for (guint i = 0; suspects != NULL && i < suspects->len; i++) {
    const HwHeapRow *row = suspects->pdata[i], *held = find_held_type (row);
    double share = hw_share (row->now.retained, heap->total.now.bytes);
    g_autofree char *name = NULL, *amount = NULL, *percent = NULL, *type = NULL;

    if (row->kind == HW_HEAP_ROW_MARKER || row->now.retained < LEAST_BYTES || share < LEAST_SHARE ||
        held == row)
      continue;
    name = hw_text_fit (row->heading.name, NAME_CHARS);
    amount = hw_text_bytes (row->now.retained, HW_TEXT_PLAIN);
    percent = hw_text_percent (share, HW_TEXT_PLAIN);
    type = hw_text_fit (held->heading.name, NAME_CHARS);
    hw_findings_add (
        findings, "heap",
        row->kind == HW_HEAP_ROW_STATIC
            ? _ ("The static field “%s” keeps %s alive, %s of the heap, mainly through objects of type “%s”.")
            : _ ("The type “%s” keeps %s alive, %s of the heap, mainly through objects of type “%s”."),
        name, amount, percent, type);
  }
}
