#include "config.h"

#include "engine/query/hw-heap-findings.h"

#include "engine/query/hw-heap-stacks.h"
#include "engine/query/hw-heap-text.h"

#include <glib/gi18n.h>

#define LEAST_BYTES (4 << 20)
#define LEAST_GROWTH 0.2 /* of the earlier heap */
#define LEAST_SHARE 0.2  /* of the heap, for one static field */
#define NAME_CHARS 60

/* Returns the type to name for what @root holds. On its heaviest branch, that is the last type of
 * the program's own, or else the last. */
static const HwHeapRow *
find_held_type (const HwHeapRow *root)
{
  const HwHeapRow *row = root + 1, *own = NULL;

  for (;; row++) {
    if (hw_heap_row_get_code_kind (row) == HW_CODE_MANAGED)
      own = row;
    if (row->heading.size == 1 ||
        hw_heap_row_get_growth (row + 1).retained <= hw_heap_row_get_growth (row).bytes)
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

void
hw_find_heap_growth (const HwSummary *summary, GCancellable *cancellable, GPtrArray *findings)
{
  g_autoptr (HwHeap) heap = analyse (summary->profile, TRUE, cancellable);
  gint64 growth = heap != NULL ? hw_heap_row_get_growth (&heap->total).bytes : 0;
  g_autofree char *amount = NULL, *held = NULL, *root = NULL, *type = NULL;
  HwFinding *finding;

  if (growth < LEAST_BYTES || (double) growth < LEAST_GROWTH * (double) heap->total.before.bytes)
    return;
  amount = hw_text_bytes (growth, HW_TEXT_PLAIN);
  held = hw_text_bytes (hw_heap_row_get_growth (heap->holders.rows).retained, HW_TEXT_PLAIN);
  root = hw_text_fit (heap->holders.rows->heading.name, NAME_CHARS);
  type = hw_text_fit (find_held_type (heap->holders.rows)->heading.name, NAME_CHARS);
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

  for (guint32 i = 0; heap != NULL && i < heap->holders.n_rows;
       i += heap->holders.rows[i].heading.size) {
    const HwHeapRow *root = &heap->holders.rows[i];
    double share = hw_share (root->now.retained, heap->total.now.bytes);
    g_autofree char *name = NULL, *amount = NULL, *percent = NULL, *type = NULL;

    if (root->kind != HW_HEAP_ROW_STATIC || root->now.retained < LEAST_BYTES || share < LEAST_SHARE)
      continue;
    name = hw_text_fit (root->heading.name, NAME_CHARS);
    amount = hw_text_bytes (root->now.retained, HW_TEXT_PLAIN);
    percent = hw_text_percent (share, HW_TEXT_PLAIN);
    type = hw_text_fit (find_held_type (root)->heading.name, NAME_CHARS);
    hw_findings_add (
        findings, "heap",
        _ ("The static field “%s” keeps %s alive, %s of the heap, mainly through objects of type “%s”."),
        name, amount, percent, type);
  }
}
