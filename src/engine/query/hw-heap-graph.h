/* One heap snapshot as a graph: the way by which each object is reached, and its dominator. Private
 * to the queries. Nothing here recurses. See hw-query.h for threads and errors. */
#pragma once

#include "engine/model/hw-profile.h"

#include <gio/gio.h>

/* References lead anywhere in a heap that no cache holds, so the loops over them ask this many
 * turns ahead for what they will read. */
#define HW_HEAP_LOOK_AHEAD 16

/* It borrows from its profile. Objects are known by their numbers in the snapshot. */
typedef struct {
  const HwHeapObject *objects;
  const HwHeapReference *references;
  const HwHeapRoot *roots;
  guint32 n_objects;
  guint32 n_roots;
  guint32 *first_reference; /* of each object, and one more for the end */

  /* Each object's shortest way from a root. Stacks and the finalizer queue soon let go, so they
   * count only for what no other root reaches. */
  guint32 *holders; /* the object before it; or n_objects plus its root's number; or HW_NONE */
  guint32 *order;   /* every object, after its holder and so after its dominator */
  guint32 n_rooted; /* no root reaches those after so many in @order */
} HwHeapGraph;

HwHeapGraph *hw_heap_graph_new (const HwProfile *profile, guint32 snapshot,
                                GCancellable *cancellable, GError **error);
void hw_heap_graph_free (HwHeapGraph *self);

/* Returns a new array with, for each object, the nearest one that is on all its ways from the
 * roots, or HW_NONE. What no root reaches has no effect on the rest. */
guint32 *hw_heap_graph_dup_dominators (const HwHeapGraph *self, GCancellable *cancellable,
                                       GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwHeapGraph, hw_heap_graph_free)
