#include "engine/query/hw-heap-graph.h"

#include "engine/query/private/hw-result.h"

#define NOT_REACHED (HW_NONE - 1)

typedef struct {
  HwHeapGraph *graph;
  guint32 n_reached;
  guint32 n_followed;
  GCancellable *cancellable;
} Search;

static void
reach (Search *self, guint32 object, guint32 holder)
{
  if (self->graph->holders[object] == NOT_REACHED) {
    self->graph->holders[object] = holder;
    self->graph->order[self->n_reached++] = object;
  }
}

static void
reach_roots (Search *self, HwHeapRootKind kind)
{
  const HwHeapGraph *graph = self->graph;

  /* Of two roots of one kind, one with a name says more. */
  for (int named = TRUE; named >= FALSE; named--) {
    for (guint32 i = 0; i < graph->n_roots; i++) {
      if (graph->roots[i].kind == kind && (graph->roots[i].name != 0) == named)
        reach (self, graph->roots[i].object, graph->n_objects + i);
    }
  }
}

static void
follow_references (Search *self)
{
  const HwHeapGraph *graph = self->graph;

  while (self->n_followed < self->n_reached &&
         !hw_is_cancelled_at (self->n_followed, self->cancellable, NULL)) {
    const guint32 *queue = &graph->order[self->n_followed++];
    guint32 object = queue[0];

    if (self->n_reached - self->n_followed > 2 * HW_HEAP_LOOK_AHEAD) {
      __builtin_prefetch (&graph->first_reference[queue[2 * HW_HEAP_LOOK_AHEAD]]);
      __builtin_prefetch (&graph->references[graph->first_reference[queue[HW_HEAP_LOOK_AHEAD]]]);
    }
    for (guint32 i = graph->first_reference[object]; i < graph->first_reference[object + 1]; i++)
      reach (self, graph->references[i].object, object);
  }
}

/* Starts from the objects that nothing refers to. Only what hangs on cycles is then left. */
static void
reach_the_rest (Search *self)
{
  const HwHeapGraph *graph = self->graph;
  g_autofree guint8 *is_target = g_malloc0 (graph->n_objects);

  for (guint32 i = 0; i < graph->first_reference[graph->n_objects]; i++)
    is_target[graph->references[i].object] = TRUE;
  for (guint32 object = 0; object < graph->n_objects; object++) {
    if (!is_target[object])
      reach (self, object, HW_NONE);
  }
  follow_references (self);
  for (guint32 object = 0; object < graph->n_objects; object++) {
    reach (self, object, HW_NONE);
    follow_references (self);
  }
}

static void
find_holders (HwHeapGraph *self, GCancellable *cancellable)
{
  Search search = { .graph = self, .cancellable = cancellable };

  reach_roots (&search, HW_HEAP_ROOT_STATIC);
  reach_roots (&search, HW_HEAP_ROOT_HANDLE);
  reach_roots (&search, HW_HEAP_ROOT_OTHER);
  follow_references (&search);
  reach_roots (&search, HW_HEAP_ROOT_STACK);
  follow_references (&search);
  reach_roots (&search, HW_HEAP_ROOT_FINALIZER);
  follow_references (&search);
  self->n_rooted = search.n_reached;
  if (self->n_rooted < self->n_objects)
    reach_the_rest (&search);
}

HwHeapGraph *
hw_heap_graph_new (const HwProfile *profile, guint32 snapshot, GCancellable *cancellable,
                   GError **error)
{
  const HwHeapSnapshot *row = &profile->heap_snapshots[snapshot];
  g_autoptr (HwHeapGraph) self = g_new (HwHeapGraph, 1);

  *self = (HwHeapGraph){
    .objects = profile->heap_objects + row->first_object,
    .references = profile->heap_references + row->first_reference,
    .roots = profile->heap_roots + row->first_root,
    .n_objects = row->n_objects,
    .n_roots = row->n_roots,
    .first_reference = hw_renew_large (guint32, NULL, row->n_objects + 1),
    .holders = hw_renew_large (guint32, NULL, row->n_objects + 1),
    .order = hw_renew_large (guint32, NULL, row->n_objects + 1),
  };
  self->first_reference[0] = 0;
  for (guint32 i = 0; i < self->n_objects; i++) {
    self->first_reference[i + 1] = self->first_reference[i] + self->objects[i].n_references;
    self->holders[i] = NOT_REACHED;
  }
  find_holders (self, cancellable);
  return g_cancellable_set_error_if_cancelled (cancellable, error) ? NULL : g_steal_pointer (&self);
}

void
hw_heap_graph_free (HwHeapGraph *self)
{
  g_free (self->first_reference);
  g_free (self->holders);
  g_free (self->order);
  g_free (self);
}
