#include "config.h"

#include "engine/query/hw-heap.h"

#include "engine/query/hw-heap-analysis.h"
#include "engine/query/hw-heap-tree.h"
#include "engine/query/private/hw-result.h"

#include <glib/gi18n.h>

#define NAMES_BLOCK_SIZE 4096

/* Two threads that want the same snapshot would otherwise both take the time and the memory. */
G_LOCK_DEFINE_STATIC (analysis);

static void
clear (gpointer data)
{
  HwHeap *self = data;

  g_free (self->types.rows);
  g_free (self->dominators.rows);
  g_free (self->holders.rows);
  g_string_chunk_free (self->names);
}

HW_DEFINE_RESULT (HwHeap, hw_heap, clear)

gboolean
hw_profile_is_heap (const HwProfile *profile)
{
  return profile->n_heap_snapshots > 0 || g_strcmp0 (profile->info.mode, "heap") == 0;
}

gboolean
hw_profile_has_only_heaps (const HwProfile *profile)
{
  return hw_profile_is_heap (profile) && profile->n_samples == 0;
}

gboolean
hw_heap_may_get_snapshot (const HwProfile *profile)
{
  return !profile->info.complete && profile->info.format_version == 0;
}

const char *
hw_heap_explain_absence (const HwProfile *profile)
{
  if (!hw_profile_is_heap (profile))
    return _ (
        "This profile has no heap snapshots. Record a .NET or Mono program with --mode=heap.");
  if (profile->info.end == HW_END_UNKNOWN || profile->info.end == HW_END_STOPPED)
    return _ ("The recording ended before a snapshot was taken.");
  return _ ("The program ended before a snapshot was taken.");
}

static gboolean
is_whole (const HwHeapSnapshot *snapshot)
{
  return snapshot->partial == 0;
}

guint32
hw_heap_choose_snapshot (const HwProfile *profile)
{
  const HwHeapSnapshot *snapshots = profile->heap_snapshots;
  g_autofree guint8 *has_whole = g_malloc0 ((gsize) profile->n_processes + 1);
  guint32 best = HW_NONE;

  for (guint32 i = profile->n_heap_snapshots; i-- > 0;) {
    guint32 process = MIN (snapshots[i].process, profile->n_processes);

    if (has_whole[process])
      continue;
    has_whole[process] = is_whole (&snapshots[i]);
    if (best == HW_NONE || (snapshots[i].process == snapshots[best].process
                                ? is_whole (&snapshots[i])
                                : snapshots[i].n_objects > snapshots[best].n_objects))
      best = i;
  }
  return best;
}

guint32
hw_heap_choose_baseline (const HwProfile *profile, guint32 snapshot)
{
  const HwHeapSnapshot *snapshots = profile->heap_snapshots;

  for (guint32 i = 0; i < snapshot; i++) {
    if (is_whole (&snapshots[i]) && snapshots[i].process == snapshots[snapshot].process)
      return i;
  }
  return HW_NONE;
}

gboolean
hw_query_has_snapshot (const HwQuery *self, const HwHeapSnapshot *snapshot)
{
  gboolean is_chosen = self->processes->len == 0;

  for (guint i = 0; i < self->processes->len; i++)
    is_chosen |= g_array_index (self->processes, guint32, i) == snapshot->process;
  return is_chosen && hw_query_covers (self, snapshot->time);
}

HwHeapAmounts
hw_heap_count (const HwProfile *profile, guint32 snapshot)
{
  const HwHeapSnapshot *row = &profile->heap_snapshots[snapshot];
  gint64 bytes = 0;

  for (guint32 i = 0; i < row->n_objects; i++)
    bytes += profile->heap_objects[row->first_object + i].size;
  return (HwHeapAmounts){ row->n_objects, bytes, bytes };
}

static HwHeap *
heap_new_empty (guint32 snapshot, guint32 baseline, gboolean partial)
{
  HwHeap *self = g_atomic_rc_box_new0 (HwHeap);

  self->snapshot = snapshot;
  self->baseline = baseline;
  self->partial = partial;
  self->names = g_string_chunk_new (NAMES_BLOCK_SIZE);
  return self;
}

static HwHeap *
analyse_once (const HwProfile *profile, guint32 snapshot, GCancellable *cancellable, GError **error)
{
  g_autofree char *key = g_strdup_printf ("hw-heap-%u", snapshot);
  HwHeap *self;

  G_LOCK (analysis);
  self = g_object_get_data (profile->cache, key);
  if (self == NULL) {
    self = heap_new_empty (snapshot, HW_NONE, !is_whole (&profile->heap_snapshots[snapshot]));
    if (hw_heap_analyse (self, profile, cancellable, error))
      g_object_set_data_full (profile->cache, key, self, (GDestroyNotify) hw_heap_unref);
    else
      g_clear_pointer (&self, hw_heap_unref);
  }
  G_UNLOCK (analysis);
  return self != NULL ? hw_heap_ref (self) : NULL;
}

static void
add_side (HwHeap *self, HwHeapTree *tree, HwHeapRows side, gboolean is_before)
{
  g_autofree guint32 *nodes = g_new (guint32, side.n_rows + 1);

  for (guint32 i = 0; i < side.n_rows; i++) {
    const HwHeapRow *row = &side.rows[i];
    HwHeapRow *merged;

    nodes[i] = hw_heap_tree_intern (tree, row->parent != HW_NONE ? nodes[row->parent] : HW_NONE,
                                    g_string_chunk_insert_const (self->names, row->heading.name),
                                    row->kind);
    merged = hw_heap_tree_get (tree, nodes[i]);
    *(is_before ? &merged->before : &merged->now) = row->now;
  }
}

static HwHeapRows
compare_rows (HwHeap *self, HwHeapRows now, HwHeapRows before)
{
  g_autoptr (HwHeapTree) tree = hw_heap_tree_new ();

  add_side (self, tree, now, FALSE);
  add_side (self, tree, before, TRUE);
  return hw_heap_tree_dup_rows (tree);
}

HwHeap *
hw_heap_new (const HwProfile *profile, guint32 snapshot, guint32 baseline,
             GCancellable *cancellable, GError **error)
{
  g_autoptr (HwHeap) now = NULL;
  g_autoptr (HwHeap) before = NULL;
  HwHeap *self;

  g_return_val_if_fail (snapshot < profile->n_heap_snapshots, NULL);
  g_return_val_if_fail (baseline == HW_NONE || baseline < profile->n_heap_snapshots, NULL);

  now = analyse_once (profile, snapshot, cancellable, error);
  if (now == NULL || baseline == HW_NONE)
    return g_steal_pointer (&now);
  before = analyse_once (profile, baseline, cancellable, error);
  if (before == NULL)
    return NULL;

  self = heap_new_empty (snapshot, baseline, now->partial || before->partial);
  self->total.now = now->total.now;
  self->total.before = before->total.now;
  self->types = compare_rows (self, now->types, before->types);
  self->dominators = compare_rows (self, now->dominators, before->dominators);
  self->holders = compare_rows (self, now->holders, before->holders);
  return self;
}
