#include "engine/query/hw-heap-analysis.h"

#include "engine/query/hw-heap-graph.h"
#include "engine/query/hw-heap-tree.h"
#include "engine/query/private/hw-result.h"

typedef struct {
  HwHeap *heap;
  const HwProfile *profile;
  const HwHeapGraph *graph;
  HwHeapTree *types;
  guint32 *type_nodes; /* for each of the profile's strings that names a type */
  GCancellable *cancellable;
} Analysis;

/* Equal names become one pointer. */
static const char *
keep_name (Analysis *self, const char *name)
{
  g_autofree char *cut = strnlen (name, HW_HEAP_MAX_NAME + 1) > HW_HEAP_MAX_NAME
                             ? g_utf8_make_valid (name, HW_HEAP_MAX_NAME)
                             : NULL;

  return g_string_chunk_insert_const (self->heap->names, cut != NULL ? cut : name);
}

static guint32
get_type (Analysis *self, guint32 object)
{
  return self->type_nodes[self->graph->objects[object].type];
}

static void
count_object (HwHeapAmounts *amounts, const HwHeapObject *object)
{
  amounts->objects++;
  amounts->bytes += object->size;
}

static void
count_types (Analysis *self)
{
  for (guint32 i = 0; i < self->graph->n_objects; i++) {
    const HwHeapObject *object = &self->graph->objects[i];

    if (self->type_nodes[object->type] == HW_NONE)
      self->type_nodes[object->type] = hw_heap_tree_intern (
          self->types, HW_NONE, keep_name (self, self->profile->strings[object->type]),
          HW_HEAP_ROW_TYPE);
    count_object (&hw_heap_tree_get (self->types, get_type (self, i))->now, object);
  }
}

static guint32
intern_root (Analysis *self, HwHeapTree *tree, const HwHeapRoot *root)
{
  static const char *const kinds[HW_N_HEAP_ROOT_KINDS] = {
    [HW_HEAP_ROOT_OTHER] = "root",
    [HW_HEAP_ROOT_STATIC] = "static field",
    [HW_HEAP_ROOT_STACK] = "stack",
    [HW_HEAP_ROOT_HANDLE] = "handle",
    [HW_HEAP_ROOT_FINALIZER] = "finalizer queue",
  };
  const char *name = keep_name (self, self->profile->strings[root->name]);
  g_autofree char *label = NULL;

  if (root->kind == HW_HEAP_ROOT_STATIC && *name != '\0')
    return hw_heap_tree_intern (tree, HW_NONE, name, HW_HEAP_ROW_STATIC);
  label = g_strconcat ("[", kinds[root->kind], *name != '\0' ? ": " : "", name, "]", NULL);
  return hw_heap_tree_intern (tree, HW_NONE, keep_name (self, label), HW_HEAP_ROW_MARKER);
}

/* Returns the top node for the object at @place in the graph's order, which has none above it. */
static guint32
intern_top (Analysis *self, HwHeapTree *tree, guint32 place)
{
  const HwHeapGraph *graph = self->graph;
  guint32 holder = graph->holders[graph->order[place]];

  if (place >= graph->n_rooted)
    return hw_heap_tree_intern (tree, HW_NONE, HW_NAME_NO_ROOT, HW_HEAP_ROW_MARKER);
  if (holder < graph->n_objects)
    return hw_heap_tree_intern (tree, HW_NONE, HW_NAME_SEVERAL_ROOTS, HW_HEAP_ROW_MARKER);
  return intern_root (self, tree, &graph->roots[holder - graph->n_objects]);
}

/* @parents has the object above each one, or a number that is no object's. */
static HwHeapRows
merge_by_type (Analysis *self, const guint32 *parents)
{
  const HwHeapGraph *graph = self->graph;
  g_autoptr (HwHeapTree) tree = hw_heap_tree_new ();
  g_autofree guint32 *nodes = hw_renew_large (guint32, NULL, graph->n_objects + 1);

  for (guint32 i = 0; i < graph->n_objects && !hw_is_cancelled_at (i, self->cancellable, NULL);
       i++) {
    guint32 object = graph->order[i];
    guint32 parent =
        parents[object] < graph->n_objects ? nodes[parents[object]] : intern_top (self, tree, i);

    nodes[object] = hw_heap_tree_step (
        tree, parent, hw_heap_tree_get (self->types, get_type (self, object))->heading.name);
    count_object (&hw_heap_tree_get (tree, nodes[object])->now, &graph->objects[object]);
  }
  hw_heap_tree_sum (tree);
  return hw_heap_tree_dup_rows (tree);
}

/* Returns a new array of the objects in the depth-first order of the dominator tree, and fills
 * @counts with the number of objects that each retains. */
static guint32 *
dup_depth_first (const HwHeapGraph *graph, const guint32 *dominators, guint32 *counts)
{
  g_autofree guint32 *next_below = hw_renew_large (guint32, NULL, graph->n_objects + 1);
  guint32 *objects = hw_renew_large (guint32, NULL, graph->n_objects + 1);
  guint32 next_at_top = 0;

  for (guint32 i = graph->n_objects; i-- > 0;) {
    guint32 object = graph->order[i];

    counts[object]++;
    if (dominators[object] != HW_NONE)
      counts[dominators[object]] += counts[object];
  }
  for (guint32 i = 0; i < graph->n_objects; i++) {
    guint32 object = graph->order[i];
    guint32 *next = dominators[object] != HW_NONE ? &next_below[dominators[object]] : &next_at_top;

    objects[*next] = object;
    next_below[object] = *next + 1;
    *next += counts[object];
  }
  return objects;
}

/* In depth-first order an object retains a range. A type retains the union of its objects' ranges,
 * and two of them are either apart or one inside the other. */
static void
sum_retained (Analysis *self, const guint32 *dominators)
{
  const HwHeapGraph *graph = self->graph;
  g_autofree guint32 *counts = g_new0 (guint32, graph->n_objects + 1);
  g_autofree guint32 *objects = dup_depth_first (graph, dominators, counts);
  g_autofree gint64 *bytes_before = hw_renew_large (gint64, NULL, graph->n_objects + 1);
  g_autofree guint32 *range_ends = g_new0 (guint32, self->profile->n_strings);

  bytes_before[0] = 0;
  for (guint32 i = 0; i < graph->n_objects; i++)
    bytes_before[i + 1] = bytes_before[i] + graph->objects[objects[i]].size;
  for (guint32 i = 0; i < graph->n_objects; i++) {
    guint32 type = get_type (self, objects[i]);

    if (i >= range_ends[type]) {
      range_ends[type] = i + counts[objects[i]];
      hw_heap_tree_get (self->types, type)->now.retained +=
          bytes_before[range_ends[type]] - bytes_before[i];
    }
  }
}

gboolean
hw_heap_analyse (HwHeap *heap, const HwProfile *profile, GCancellable *cancellable, GError **error)
{
  g_autoptr (HwHeapGraph) graph = hw_heap_graph_new (profile, heap->snapshot, cancellable, error);
  g_autofree guint32 *dominators =
      graph != NULL ? hw_heap_graph_dup_dominators (graph, cancellable, error) : NULL;
  g_autoptr (HwHeapTree) types = hw_heap_tree_new ();
  g_autofree guint32 *type_nodes = hw_rows_new (profile->n_strings);
  Analysis analysis = { heap, profile, graph, types, type_nodes, cancellable };

  if (dominators == NULL)
    return FALSE;

  heap->total.now = hw_heap_count (profile, heap->snapshot);
  count_types (&analysis);
  sum_retained (&analysis, dominators);
  heap->types = hw_heap_tree_dup_rows (types);
  heap->dominators = merge_by_type (&analysis, dominators);
  heap->holders = merge_by_type (&analysis, graph->holders);
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}
