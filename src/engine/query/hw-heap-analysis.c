#include "engine/query/hw-heap-analysis.h"

#include "engine/query/hw-heap-graph.h"
#include "engine/query/hw-heap-tree.h"
#include "engine/query/private/hw-result.h"

typedef struct {
  HwHeap *heap;
  const HwProfile *profile;
  const HwHeapGraph *graph;
  HwHeapTree *types;
  GCancellable *cancellable;

  /* By place in the graph's order, so that the passes over it read memory in turn. */
  guint32 *type_at; /* a node of @types */
  gint64 *size_at;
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

static void
count_object (HwHeapAmounts *amounts, gint64 size)
{
  amounts->objects++;
  amounts->bytes += size;
}

static void
count_types (Analysis *self)
{
  const HwHeapGraph *graph = self->graph;
  g_autofree guint32 *nodes = hw_rows_new (self->profile->n_strings);

  self->type_at = hw_renew_large (guint32, NULL, graph->n_objects + 1);
  self->size_at = hw_renew_large (gint64, NULL, graph->n_objects + 1);
  for (guint32 i = 0; i < graph->n_objects; i++) {
    self->type_at[i] = graph->objects[graph->order[i]].type;
    self->size_at[i] = graph->objects[graph->order[i]].size;
  }
  for (guint32 i = 0; i < graph->n_objects; i++) {
    HwString name = self->type_at[i];

    if (nodes[name] == HW_NONE)
      nodes[name] = hw_heap_tree_intern (
          self->types, HW_NONE, keep_name (self, self->profile->strings[name]), HW_HEAP_ROW_TYPE);
    self->type_at[i] = nodes[name];
    count_object (&hw_heap_tree_get (self->types, nodes[name])->now, self->size_at[i]);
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

/* @parents has, for each place in the graph's order, the earlier place above it or HW_NONE. */
static HwHeapRows
merge_by_type (Analysis *self, const guint32 *parents)
{
  g_autoptr (HwHeapTree) tree = hw_heap_tree_new ();
  g_autofree guint32 *nodes = hw_renew_large (guint32, NULL, self->graph->n_objects + 1);

  for (guint32 i = 0;
       i < self->graph->n_objects && !hw_is_cancelled_at (i, self->cancellable, NULL); i++) {
    guint32 parent = parents[i] != HW_NONE ? nodes[parents[i]] : intern_top (self, tree, i);

    nodes[i] = hw_heap_tree_step (tree, parent,
                                  hw_heap_tree_get (self->types, self->type_at[i])->heading.name);
    count_object (&hw_heap_tree_get (tree, nodes[i])->now, self->size_at[i]);
  }
  hw_heap_tree_sum (tree);
  return hw_heap_tree_dup_rows (tree);
}

/* Returns a new array with the place above each place, from @parents, which has the object above
 * each object or a number that is no object's. */
static guint32 *
dup_parent_places (const HwHeapGraph *graph, const guint32 *parents)
{
  g_autofree guint32 *places = hw_renew_large (guint32, NULL, graph->n_objects + 1);
  guint32 *above = hw_renew_large (guint32, NULL, graph->n_objects + 1);

  for (guint32 i = 0; i < graph->n_objects; i++)
    places[graph->order[i]] = i;
  for (guint32 object = 0; object < graph->n_objects; object++)
    above[places[object]] = parents[object] < graph->n_objects ? places[parents[object]] : HW_NONE;
  return above;
}

/* Returns a new array with each place's position in the depth-first order of the dominator tree,
 * and fills @counts with the number of objects that each retains. */
static guint32 *
dup_depth_first (guint32 n_objects, const guint32 *dominators, guint32 *counts)
{
  guint32 *positions = hw_renew_large (guint32, NULL, n_objects + 1);
  guint32 count_at_top = 0;

  /* At first a position is counted from the dominator's. */
  for (guint32 i = n_objects; i-- > 0;) {
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): every place has one. */
    guint32 *count_above = dominators[i] != HW_NONE ? &counts[dominators[i]] : &count_at_top;

    positions[i] = *count_above;
    *count_above += ++counts[i];
  }
  for (guint32 i = 0; i < n_objects; i++)
    positions[i] += dominators[i] != HW_NONE ? positions[dominators[i]] + 1 : 0;
  return positions;
}

typedef struct {
  gint64 bytes_before;
  guint32 type;
  guint32 end;
} Range;

/* In depth-first order an object retains a range. A type retains the union of its objects' ranges,
 * and two of them are either apart or one inside the other. */
static void
sum_retained (Analysis *self, const guint32 *dominators)
{
  guint32 n_objects = self->graph->n_objects;
  g_autofree guint32 *counts = g_new0 (guint32, n_objects + 1);
  g_autofree guint32 *positions = dup_depth_first (n_objects, dominators, counts);
  g_autofree Range *ranges = hw_renew_large (Range, NULL, n_objects + 1);
  g_autofree guint32 *ends = g_new0 (guint32, self->profile->n_strings);
  gint64 sum = 0;

  for (guint32 i = 0; i < n_objects; i++)
    ranges[positions[i]] = (Range){ self->size_at[i], self->type_at[i], positions[i] + counts[i] };
  for (guint32 i = 0; i < n_objects; i++) {
    sum += ranges[i].bytes_before;
    ranges[i].bytes_before = sum - ranges[i].bytes_before;
  }
  ranges[n_objects].bytes_before = sum;

  for (guint32 i = 0; i < n_objects; i++) {
    if (i >= ends[ranges[i].type]) {
      ends[ranges[i].type] = ranges[i].end;
      hw_heap_tree_get (self->types, ranges[i].type)->now.retained +=
          ranges[ranges[i].end].bytes_before - ranges[i].bytes_before;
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
  Analysis analysis = { heap, profile, graph, types, cancellable };
  guint32 *parents;

  if (dominators == NULL)
    return FALSE;

  parents = dup_parent_places (graph, dominators);
  g_clear_pointer (&dominators, g_free);
  heap->total.now = hw_heap_count (profile, heap->snapshot);
  count_types (&analysis);
  sum_retained (&analysis, parents);
  heap->types = hw_heap_tree_dup_rows (types);
  heap->dominators = merge_by_type (&analysis, parents);
  g_free (parents);

  parents = dup_parent_places (graph, graph->holders);
  heap->holders = merge_by_type (&analysis, parents);
  g_free (parents);
  g_free (analysis.type_at);
  g_free (analysis.size_at);
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}
