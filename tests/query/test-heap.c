/* Holds the analysis of heaps against its definitions, worked out the slow way. */
#include "engine/model/hw-heap-builder.h"
#include "engine/query/hw-heap-graph.h"
#include "engine/query/hw-heap-paths.h"
#include "engine/query/hw-heap-text.h"
#include "engine/query/hw-heap-tree.h"

#define MAX_OBJECTS 60
#define N_TYPES 4
#define N_SEEDS 1500
#define MILLION 1000000
#define SIZE 24

static const char *const type_names[N_TYPES] = { "A", "B", "C", "D" };

typedef struct {
  guint32 n_objects;
  guint32 types[MAX_OBJECTS];
  gint64 sizes[MAX_OBJECTS];
  guint64 references[MAX_OBJECTS]; /* sets of objects, like the roots */
  guint64 roots;
} Graph;

#define BIT(object) (G_GUINT64_CONSTANT (1) << (object))

static guint64
address_of (guint32 object)
{
  return (object + G_GUINT64_CONSTANT (1)) * 4096;
}

static HwHeapBuilder *
start_heap (HwBuilder *builder)
{
  HwHeapBuilder *heap = hw_heap_builder_new (builder);

  for (guint32 type = 0; type < N_TYPES; type++)
    hw_heap_builder_name_type (heap, type, type_names[type]);
  return heap;
}

static HwProfile *
finish_heap (HwBuilder *builder, HwHeapBuilder *heap)
{
  hw_heap_builder_finish (heap, &(HwHeapSnapshot){ .process = HW_NONE });
  return hw_builder_snapshot (builder);
}

/* Mostly a tree with some other references, so that dominators are neither rare nor obvious. */
static HwProfile *
invent (Graph *graph, GRand *rand)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  g_autoptr (HwHeapBuilder) heap = start_heap (builder);
  int n = g_rand_int_range (rand, 1, MAX_OBJECTS);
  int reach = g_rand_int_range (rand, 1, n + 1), n_extra = g_rand_int_range (rand, 0, 2 * n);

  *graph = (Graph){ n };
  for (int i = 0; i < n; i++) {
    graph->types[i] = g_rand_int_range (rand, 0, N_TYPES);
    graph->sizes[i] = g_rand_int_range (rand, 1, 4096);
    hw_heap_builder_add_object (heap, address_of (i), graph->types[i], graph->sizes[i]);
  }
  for (int i = 1; i < n + n_extra; i++) {
    int to = i < n ? i : g_rand_int_range (rand, 0, n);
    int from =
        i < n ? g_rand_int_range (rand, MAX (i - reach, 0), i) : g_rand_int_range (rand, 0, n);

    if (g_rand_int_range (rand, 0, 20) == 0)
      continue;
    graph->references[from] |= BIT (to);
    hw_heap_builder_add_reference (heap, from, address_of (to));
  }
  for (int i = g_rand_int_range (rand, 0, 4); i-- > 0;) {
    int object = i == 0 ? 0 : g_rand_int_range (rand, 0, n);
    int inside = g_rand_int_range (rand, 0, (int) graph->sizes[object]);

    graph->roots |= BIT (object);
    hw_heap_builder_add_root (heap, address_of (object) + inside,
                              g_rand_int_range (rand, 0, HW_N_HEAP_ROOT_KINDS), NULL);
  }
  return finish_heap (builder, heap);
}

static guint64
reach_without (const Graph *graph, guint64 roots, guint64 removed)
{
  guint64 reached = roots & ~removed, before = 0;

  while (reached != before) {
    before = reached;
    for (guint32 i = 0; i < graph->n_objects; i++)
      reached |= reached & BIT (i) ? graph->references[i] & ~removed : 0;
  }
  return reached;
}

/* Fills in, for each object, the set that would be freed with it. What no root reaches is a heap of
 * its own, whose roots the analysis may choose. */
static void
find_retained (const Graph *graph, const HwHeapGraph *found, guint64 *retained)
{
  guint64 live = reach_without (graph, graph->roots, 0), other_roots = 0;

  for (guint32 i = 0; i < graph->n_objects; i++)
    other_roots |= found->holders[i] == HW_NONE ? BIT (i) : 0;
  g_assert_cmpuint (live & other_roots, ==, 0);
  g_assert_cmpuint (live | reach_without (graph, other_roots, live), ==,
                    BIT (graph->n_objects) - 1);

  for (guint32 i = 0; i < graph->n_objects; i++)
    retained[i] = live & BIT (i) ? live & ~reach_without (graph, graph->roots, BIT (i))
                                 : (BIT (graph->n_objects) - 1) & ~live &
                                       ~reach_without (graph, other_roots, live | BIT (i));
}

static gint64
sum_sizes (const Graph *graph, guint64 objects)
{
  gint64 sum = 0;

  for (guint32 i = 0; i < graph->n_objects; i++)
    sum += objects & BIT (i) ? graph->sizes[i] : 0;
  return sum;
}

static void
check_dominators (const Graph *graph, const HwHeapGraph *found, const guint64 *retained)
{
  g_autofree guint32 *dominators = hw_heap_graph_dup_dominators (found, NULL, NULL);

  for (guint32 object = 0; object < graph->n_objects; object++) {
    guint32 nearest = HW_NONE;

    for (guint32 i = 0; i < graph->n_objects; i++) {
      if (i != object && (retained[i] & BIT (object)) &&
          (nearest == HW_NONE || (retained[nearest] & BIT (i))))
        nearest = i;
    }
    g_assert_cmpuint (dominators[object], ==, nearest);
    if (found->holders[object] < graph->n_objects)
      g_assert_true (graph->references[found->holders[object]] & BIT (object));
  }
}

static void
check_types (const Graph *graph, const HwHeap *heap, const guint64 *retained)
{
  for (guint32 type = 0; type < N_TYPES; type++) {
    const HwHeapRow *row = hw_heap_find_type (heap, type_names[type], NULL);
    g_autoptr (GPtrArray) paths = row != NULL ? hw_heap_list_paths (heap, row) : NULL;
    guint64 own = 0, all = 0;
    gint64 on_paths = 0;

    for (guint32 i = 0; i < graph->n_objects; i++) {
      own |= graph->types[i] == type ? BIT (i) : 0;
      all |= graph->types[i] == type ? retained[i] : 0;
    }
    g_assert_cmpint (row != NULL, ==, own != 0);
    if (row == NULL)
      continue;
    g_assert_cmpint (row->now.objects, ==, __builtin_popcountll (own));
    g_assert_cmpint (row->now.bytes, ==, sum_sizes (graph, own));
    g_assert_cmpint (row->now.retained, ==, sum_sizes (graph, all));
    for (guint i = 0; i < paths->len; i++)
      on_paths += ((const HwHeapRow *) paths->pdata[i])->now.bytes;
    g_assert_cmpint (on_paths, ==, row->now.bytes);
  }
}

static void
check_tree (HwHeapRows tree, gint64 total)
{
  for (guint32 i = 0; i < tree.n_rows; i++) {
    const HwHeapRow *row = &tree.rows[i];
    gint64 sum = 0;

    for (guint32 below = i; below < i + row->heading.size; below++)
      sum += tree.rows[below].now.bytes;
    g_assert_cmpint (row->now.retained, ==, sum);
    g_assert_cmpuint (row->heading.depth, <, HW_HEAP_MAX_STEPS);
    total -= row->parent == HW_NONE ? sum : 0;
  }
  g_assert_cmpint (total, ==, 0);
}

static void
test_properties (void)
{
  for (guint32 seed = 0; seed < N_SEEDS; seed++) {
    g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
    Graph graph;
    g_autoptr (HwProfile) profile = invent (&graph, rand);
    g_autoptr (HwHeapGraph) found = hw_heap_graph_new (profile, 0, NULL, NULL);
    g_autoptr (HwHeap) heap = hw_heap_new (profile, 0, HW_NONE, NULL, NULL);
    guint64 retained[MAX_OBJECTS] = { 0 };

    find_retained (&graph, found, retained);
    check_dominators (&graph, found, retained);
    check_types (&graph, heap, retained);
    check_tree (heap->dominators, sum_sizes (&graph, G_MAXUINT64));
    check_tree (heap->holders, sum_sizes (&graph, G_MAXUINT64));
  }
}

static void
assert_first_path (const HwHeap *heap, const char *type, const char *expected)
{
  g_autoptr (GPtrArray) paths = hw_heap_list_paths (heap, hw_heap_find_type (heap, type, NULL));
  g_autoptr (GPtrArray) steps = hw_heap_list_steps (heap, paths->pdata[0]);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < steps->len; i++)
    g_string_append_printf (text, "%s;", ((const HwHeapRow *) steps->pdata[i])->heading.name);
  g_assert_cmpstr (text->str, ==, expected);
}

typedef enum {
  LIST_SINGLE,
  LIST_DOUBLE,
  LIST_RING, /* double, so that only the head dominates anything */
} ListKind;

/* Its nodes are of types A and B in turn, and the last has a C. */
static void
test_long_list (gconstpointer data)
{
  ListKind kind = GPOINTER_TO_UINT (data);
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  g_autoptr (HwHeapBuilder) list = start_heap (builder);
  g_autoptr (HwProfile) profile = NULL;
  g_autoptr (HwHeapGraph) graph = NULL;
  g_autofree guint32 *dominators = NULL;
  g_autoptr (HwHeap) heap = NULL;

  for (guint32 i = 0; i < MILLION; i++) {
    hw_heap_builder_add_object (list, address_of (i), i % 2, SIZE);
    hw_heap_builder_add_reference (list, i, address_of (i + 1));
    if (kind != LIST_SINGLE && i > 0)
      hw_heap_builder_add_reference (list, i, address_of (i - 1));
  }
  if (kind == LIST_RING) {
    hw_heap_builder_add_reference (list, 0, address_of (MILLION - 1));
    hw_heap_builder_add_reference (list, MILLION - 1, address_of (0));
  }
  hw_heap_builder_add_object (list, address_of (MILLION), 2, SIZE);
  hw_heap_builder_add_root (list, address_of (0), HW_HEAP_ROOT_STATIC, "List.head");
  profile = finish_heap (builder, list);

  graph = hw_heap_graph_new (profile, 0, NULL, NULL);
  dominators = hw_heap_graph_dup_dominators (graph, NULL, NULL);
  for (guint32 i = 1; i < MILLION; i++)
    g_assert_cmpuint (dominators[i], ==, kind == LIST_RING ? 0 : i - 1);

  heap = hw_heap_new (profile, 0, HW_NONE, NULL, NULL);
  g_assert_cmpint (hw_heap_find_type (heap, "A", NULL)->now.retained, ==, (MILLION + 1) * SIZE);
  g_assert_cmpint (hw_heap_find_type (heap, "B", NULL)->now.retained, ==,
                   (kind == LIST_RING ? MILLION / 2 + 1 : MILLION) * SIZE);
  g_assert_cmpuint (heap->holders.n_rows, ==, 5);
  assert_first_path (heap, "C", "List.head;A;B;C;");
}

/* A chain or a tree in which no run of types repeats. */
static void
test_limits (gconstpointer data)
{
  guint32 n_children = GPOINTER_TO_UINT (data), n_objects = HW_HEAP_MAX_NODES + 50000;
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  g_autoptr (HwHeapBuilder) objects = hw_heap_builder_new (builder);
  g_autoptr (HwProfile) profile = NULL;
  g_autoptr (HwHeap) heap = NULL;
  g_autoptr (GPtrArray) paths = NULL;
  g_autoptr (GPtrArray) steps = NULL;

  for (guint32 type = 0; type < 101; type++) {
    g_autofree char *name = g_strdup_printf ("T%u", type);

    hw_heap_builder_name_type (objects, type, name);
  }
  for (guint32 i = 0; i < n_objects; i++) {
    hw_heap_builder_add_object (objects, address_of (i), i % 101, SIZE);
    if (i > 0)
      hw_heap_builder_add_reference (objects, (i - 1) / n_children, address_of (i));
  }
  hw_heap_builder_add_root (objects, address_of (0), HW_HEAP_ROOT_STATIC, "Tree.top");
  profile = finish_heap (builder, objects);
  heap = hw_heap_new (profile, 0, HW_NONE, NULL, NULL);

  g_assert_cmpuint (heap->holders.n_rows, <=, HW_HEAP_MAX_NODES + 102);
  check_tree (heap->holders, (gint64) n_objects * SIZE);
  paths = hw_heap_list_paths (heap, hw_heap_find_type (heap, "T7", NULL));
  steps = hw_heap_list_steps (heap, paths->pdata[0]);
  g_assert_cmpstr (((HwHeapRow *) steps->pdata[0])->heading.name, ==, "Tree.top");
  g_assert_cmpstr (((HwHeapRow *) steps->pdata[steps->len - 2])->heading.name, ==,
                   HW_NAME_MORE_STEPS);
}

/* A local variable that is nearer does not hide the static field that is to blame. */
static void
test_lasting_roots (void)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  g_autoptr (HwHeapBuilder) objects = start_heap (builder);
  g_autoptr (HwProfile) profile = NULL;
  g_autoptr (HwHeap) heap = NULL;

  for (guint32 i = 0; i < N_TYPES; i++)
    hw_heap_builder_add_object (objects, address_of (i), i, SIZE);
  hw_heap_builder_add_reference (objects, 0, address_of (1));
  for (guint32 i = 0; i < 3; i++)
    hw_heap_builder_add_root (objects, address_of (i), HW_HEAP_ROOT_STACK, "main");
  hw_heap_builder_add_root (objects, address_of (0), HW_HEAP_ROOT_HANDLE, NULL);
  hw_heap_builder_add_root (objects, address_of (0), HW_HEAP_ROOT_STATIC, "Shop.cache");
  profile = finish_heap (builder, objects);
  heap = hw_heap_new (profile, 0, HW_NONE, NULL, NULL);

  assert_first_path (heap, "B", "Shop.cache;A;B;");
  assert_first_path (heap, "C", "[stack: main];C;");
  assert_first_path (heap, "D", HW_NAME_NO_ROOT ";D;");
}

static void
test_short_names (void)
{
  static const char *const names[][2] = {
    { "System.Collections.List<System.Int32, Shop.A>.Entry[]", "List<Int32, Shop.A>.Entry[]" },
    { "System.Linq.Enumerable.<>c", "Enumerable.<>c" },
    { "Microsoft.Extensions.Caching.MemoryCache", "MemoryCache" },
    { "System.", "System." },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autofree char *name = hw_heap_dup_short_name (names[i][0]);

    g_assert_cmpstr (name, ==, names[i][1]);
  }
}

static void
test_cancel (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  Graph graph;
  g_autoptr (HwProfile) profile = invent (&graph, rand);
  g_autoptr (HwHeap) heap = NULL;

  g_cancellable_cancel (cancellable);
  g_assert_null (hw_heap_new (profile, 0, HW_NONE, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  heap = hw_heap_new (profile, 0, HW_NONE, NULL, NULL);
  check_tree (heap->dominators, sum_sizes (&graph, G_MAXUINT64));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/heap/properties", test_properties);
  g_test_add_data_func ("/heap/list/single", GUINT_TO_POINTER (LIST_SINGLE), test_long_list);
  g_test_add_data_func ("/heap/list/double", GUINT_TO_POINTER (LIST_DOUBLE), test_long_list);
  g_test_add_data_func ("/heap/list/ring", GUINT_TO_POINTER (LIST_RING), test_long_list);
  g_test_add_data_func ("/heap/limits/steps", GUINT_TO_POINTER (1), test_limits);
  g_test_add_data_func ("/heap/limits/nodes", GUINT_TO_POINTER (3), test_limits);
  g_test_add_func ("/heap/lasting-roots", test_lasting_roots);
  g_test_add_func ("/heap/short-names", test_short_names);
  g_test_add_func ("/heap/cancel", test_cancel);
  return g_test_run ();
}
