/* What a heap snapshot holds and what keeps it alive, alone or against an earlier snapshot. See
 * hw-query.h for threads and errors.
 *
 * An object retains itself and all that can be reached only through it. A type retains what its
 * objects do, with nothing counted twice. */
#pragma once

#include "engine/query/hw-heap-rows.h"
#include "engine/query/hw-query.h"

/* Longer names of types and roots are cut. */
#define HW_HEAP_MAX_NAME 2048

typedef struct {
  guint32 snapshot;
  guint32 baseline; /* the snapshot that it is compared with, or HW_NONE */
  gboolean partial; /* either is, so no retained size is exact */
  HwHeapRow total;

  HwHeapRows types;
  HwHeapRows dominators; /* each object is below the one that it cannot outlive */
  HwHeapRows holders;    /* each is below the one before it on its shortest path from a root */

  /*< private >*/
  GStringChunk *names;
} HwHeap;

/* Whether it has snapshots, or was recorded to have them. */
gboolean hw_profile_is_heap (const HwProfile *profile);
/* The same, and it has no stacks to show beside them. */
gboolean hw_profile_has_only_heaps (const HwProfile *profile);
/* Whether its recording is still under way. */
gboolean hw_heap_may_get_snapshot (const HwProfile *profile);
/* Returns a translated sentence on why @profile has no snapshot. */
const char *hw_heap_explain_absence (const HwProfile *profile);
/* Returns the snapshot to show first, or HW_NONE: a process's last whole one, and of several
 * processes the one with the most objects. */
guint32 hw_heap_choose_snapshot (const HwProfile *profile);
/* Returns the first whole snapshot of the same process before @snapshot, or HW_NONE. */
guint32 hw_heap_choose_baseline (const HwProfile *profile, guint32 snapshot);
/* Whether @snapshot is within @self's range and processes. */
gboolean hw_query_has_snapshot (const HwQuery *self, const HwHeapSnapshot *snapshot);
/* The totals of a snapshot, without its analysis. */
HwHeapAmounts hw_heap_count (const HwProfile *profile, guint32 snapshot);

/* @baseline may be HW_NONE. A snapshot is analysed once, however often it is asked for. */
HwHeap *hw_heap_new (const HwProfile *profile, guint32 snapshot, guint32 baseline,
                     GCancellable *cancellable, GError **error);
HwHeap *hw_heap_ref (HwHeap *self);
void hw_heap_unref (HwHeap *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwHeap, hw_heap_unref)
