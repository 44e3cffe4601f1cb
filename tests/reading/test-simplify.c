/* What simplifying makes of stacks, and the figures that it must leave alone. */

#include "engine/query/hw-apply.h"
#include "engine/query/hw-callers.h"
#include "engine/query/hw-frame-costs.h"
#include "engine/query/hw-function-list.h"
#include "engine/query/hw-spare.h"
#include "support/hw-test-profile.h"

#define START "-System.Runtime.CompilerServices.AsyncMethodBuilderCore.Start<T>"

/* A name's first character may give its kind: "-" for a native library, "=" for the framework, "#"
 * for managed code and "[" for a marker. What stands before "+0x" is a module. */
static guint32
intern (HwBuilder *builder, guint32 parent, const char *name)
{
  static const char signs[] = "-=#[";
  static const HwCodeKind kinds[] = { HW_CODE_LIBRARY, HW_CODE_MANAGED_LIBRARY, HW_CODE_MANAGED,
                                      HW_CODE_MARKER };
  const char *sign = strchr (signs, *name);
  guint32 module = HW_NONE;

  name += sign != NULL && *sign != '[';
  if (strstr (name, "+0x") != NULL) {
    HwString text = hw_builder_intern_string (builder, name, strstr (name, "+0x") - name);

    module = hw_builder_intern_module (builder, &(HwModule){ text, text });
  }
  return hw_builder_intern_stack (
      builder, parent,
      hw_builder_intern_named_frame (builder, name, -1, module,
                                     sign != NULL ? kinds[sign - signs] : HW_CODE_OWN));
}

static HwProfile *
make_profile (const char *const *paths)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();

  hw_builder_intern_metric (builder, "cpu", HW_UNIT_NANOSECONDS);
  hw_builder_add (builder, HW_TABLE_PROCESSES, &(HwProcessInfo){ 1 });
  hw_builder_add (builder, HW_TABLE_THREADS, &(HwThread){ .end = -1 });
  for (gint64 i = 0; paths[i] != NULL; i++) {
    g_auto (GStrv) names = g_strsplit (paths[i], ";", -1);
    guint32 stack = HW_NONE;

    for (gsize n = 0; names[n] != NULL; n++)
      stack = intern (builder, stack, names[n]);
    hw_builder_add_sample (builder, i, 0, stack, 0, (gint64[]){ i + 1 });
  }
  return hw_builder_snapshot (builder);
}

static HwQuery *
make_query (HwTransformKind kind)
{
  HwQuery *query = hw_query_new ();

  hw_query_add_transform (query, hw_transform_new (kind, NULL));
  return query;
}

static void
assert_becomes (const HwQuery *query, const char *path, const char *expected)
{
  g_autoptr (HwProfile) profile = make_profile ((const char *[]){ path, NULL });
  g_autoptr (HwProfile) result = hw_query_apply (query, profile, NULL, NULL);
  g_autofree char *found = hw_test_stack_to_path (result, result->samples.stack[0]);

  g_assert_cmpstr (found, ==, expected);
}

static void
test_stacks (void)
{
  static const char *const cases[][2] = {
    { "_start;-__libc_start_main;main;work", "main;work" },
    { "app+0x1;-__libc_start_main;main;-std::rt::lang_start;app::main", "app::main" },
    { "-clone3;-start_thread;-deflate;-fill_window;-memcpy", "deflate;fill_window;memcpy" },
    { "-clr+0x1;-clr+0x2;=Pool.Run;=Socket.Send;-send", "Pool.Run;Socket.Send;send" },
    { "-clr+0x1;=Pool.Run;=Kestrel.Serve;#Shop.Quote", "Shop.Quote" },
    { "main;-g_main_loop_run;-dispatch;-gtk+0x1;draw;-sin", "main;g_main_loop_run;draw;sin" },
    { "main;-a+0x1;-a+0x2;-b+0x1;-b+0x2;-free", "main;a+0x1;b+0x1;free" },
    { "main;-a+0x1;-a+0x2;-a+0x3", "main;a+0x3" },
    { "main;-std::sort;-std::__loop;-std::__swap;-memmove", "main;std::sort;memmove" },
    { "main;-std::sort;-std::__loop;-std::__swap", "main;std::sort;std::__swap" },
    { "main;-std::function<void ()>::operator();-std::__invoke_r;job", "main;job" },
    { "[truncated];-dispatch;draw", "[truncated];draw" },
    { "main;-qsort;-sort;[GC];-sweep;finalize", "main;qsort;[GC];finalize" },
    { "#A.Get;" START ";#A.Get;#A.Get;" START ";#A.Get", "A.Get;A.Get" },
    { "f;-runtime.newobject;-runtime.mallocgc;-runtime.gcAssistAlloc;-runtime.drain;-runtime.scan",
      "f;runtime.newobject;runtime.gcAssistAlloc;runtime.scan" },
    { "-__libc_start_main", "__libc_start_main" },
    { "walk;walk;walk", "walk;walk;walk" },
  };
  g_autoptr (HwQuery) query = make_query (HW_TRANSFORM_SIMPLIFY);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_becomes (query, cases[i][0], cases[i][1]);
}

static void
test_async_once (void)
{
  g_autoptr (HwQuery) query = make_query (HW_TRANSFORM_OWN_CODE);

  assert_becomes (query, "#A.Main;#A.Main;" START ";#A.Main;#A.Get;" START ";#A.Get",
                  "A.Main;A.Get");
  assert_becomes (query, "#A.Walk;=List.ForEach;#A.Walk;#A.Walk", "A.Walk;A.Walk;A.Walk");
}

static void
test_spared (void)
{
  const char *path = "main;-run;-emit;-marshal;draw";
  g_autoptr (HwKey) key = hw_key_new_function ("emit", NULL);
  g_autoptr (HwSearch) search = hw_search_new ("marsh", FALSE, NULL);
  g_autoptr (HwQuery) focused = make_query (HW_TRANSFORM_SIMPLIFY);
  g_autoptr (HwQuery) searched = make_query (HW_TRANSFORM_SIMPLIFY);
  g_autoptr (HwQuery) narrowed = make_query (HW_TRANSFORM_SIMPLIFY);
  g_autoptr (HwPath) subtree = hw_path_new ();

  hw_query_add_transform (focused, hw_transform_new (HW_TRANSFORM_FOCUS, key));
  assert_becomes (focused, path, "emit;draw");
  hw_query_spare_matches (searched, search);
  assert_becomes (searched, path, "main;run;marshal;draw");

  g_ptr_array_add (subtree, hw_key_new_function ("main", NULL));
  g_ptr_array_add (subtree, hw_key_new_function ("run", NULL));
  g_ptr_array_add (subtree, hw_key_new_function ("draw", NULL));
  hw_query_add_transform (narrowed, hw_transform_new_subtree (subtree, FALSE));
  hw_query_spare_matches (narrowed, search);
  assert_becomes (narrowed, path, "draw");
}

static HwProfile *
make_random_profile (GRand *random)
{
  static const char *const names[] = {
    "main",   "work",      "#A.Get",     START,          "-start_thread",  "-free",
    "-run",   "=Pool.Run", "-std::sort", "-std::__loop", "-std::__invoke", "-a+0x1",
    "-a+0x2", "b+0x1",     "b+0x2",      "[GC]",
  };
  g_autoptr (GPtrArray) paths = g_ptr_array_new_null_terminated (0, g_free, TRUE);

  for (int i = 0; i < 6; i++) {
    GString *path = g_string_new (i > 0 && g_rand_boolean (random) ? paths->pdata[i - 1] : NULL);

    for (int n = g_rand_int_range (random, 1, 7); n > 0; n--)
      g_string_append_printf (path, "%s%s", path->len > 0 ? ";" : "",
                              names[g_rand_int_range (random, 0, G_N_ELEMENTS (names))]);
    g_ptr_array_add (paths, g_string_free (path, FALSE));
  }
  return make_profile ((const char *const *) paths->pdata);
}

static void
assert_same_figures (HwProfile *profile, const HwQuery *query, guint *n_folded)
{
  g_autoptr (HwQuery) plain = hw_query_new ();
  g_autoptr (HwFunctionList) all = hw_function_list_new (profile, plain, NULL, NULL);
  g_autoptr (HwFunctionList) left = hw_function_list_new (profile, query, NULL, NULL);
  g_autoptr (HwCallTree) tree = hw_call_tree_new (profile, query, NULL, NULL);
  guint32 n_found = 0;

  g_assert_cmpint (hw_call_tree_get (tree, 0).total, ==, all->total);
  for (const HwFunctionRow *row = all->rows; row < all->rows + all->n_rows; row++) {
    g_autoptr (HwKey) key = hw_key_new (profile, row->item);
    g_autoptr (HwCallers) callers = hw_callers_new (profile, query, key, NULL, NULL);
    gint64 self = 0, total, in_frames = 0;
    g_autoptr (GArray) frames = hw_frame_costs_new (profile, query, key, &total, NULL, NULL);

    for (guint32 node = 1; node < tree->n_nodes; node++)
      self += hw_call_tree_get (tree, node).item.row == row->item.row
                  ? hw_call_tree_get (tree, node).self
                  : 0;
    for (guint i = 0; i < frames->len; i++)
      in_frames += g_array_index (frames, HwFrameCost, i).total;
    g_assert_cmpint (in_frames, ==, row->total);
    g_assert_cmpint (self, ==, row->self);
    g_assert_cmpint (callers->cost.total, ==, row->total);
    if (n_found == left->n_rows || left->rows[n_found].item.row != row->item.row) {
      g_assert_cmpint (row->self, ==, 0);
      g_assert_cmpuint (hw_call_tree_find_key (tree, key), ==, HW_NONE);
      ++*n_folded;
      continue;
    }
    g_assert_cmpint (left->rows[n_found].self, ==, row->self);
    g_assert_cmpint (left->rows[n_found++].total, ==, row->total);
  }
  g_assert_cmpuint (n_found, ==, left->n_rows);
}

static void
test_totals (void)
{
  g_autoptr (HwQuery) query = make_query (HW_TRANSFORM_SIMPLIFY);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  guint n_folded = 0;

  for (int i = 0; i < 500; i++) {
    g_autoptr (HwProfile) profile = make_random_profile (random);

    assert_same_figures (profile, query, &n_folded);
  }
  g_assert_cmpuint (n_folded, >, 500);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/simplify/stacks", test_stacks);
  g_test_add_func ("/simplify/async-once", test_async_once);
  g_test_add_func ("/simplify/spared", test_spared);
  g_test_add_func ("/simplify/totals", test_totals);
  return g_test_run ();
}
