/* Results whose right value is known from a small example. */
#include "engine/query/hw-diff.h"
#include "engine/query/hw-event-list.h"
#include "engine/query/hw-flame-chart.h"
#include "engine/query/hw-summary.h"
#include "engine/query/hw-text.h"
#include "engine/query/hw-timeline.h"
#include "support/hw-test-exact.h"
#include "support/hw-test-profile.h"

static void
assert_text (char *text, const char *expected)
{
  g_assert_cmpstr (text, ==, expected);
  g_free (text);
}

static void
test_text (void)
{
  static const char *const names[][2] = {
    { "std::vector<std::pair<int, int> >::at(unsigned long) const", "vector::at" },
    { "a::B::operator<(a::B const&)", "B::operator<" },
    { "(anonymous namespace)::run(int)", "run" },
    { "<alloc::vec::Vec<T> as core::ops::Drop>::drop", "Vec::drop" },
    { "System.Collections.List<int>.Add(int)", "List.Add" },
    { "a::B<(1)<(2), ((3)>(4)), (5)>=(6), (1)<<(2)>::run(int)", "B::run" },
    { "a::B<void (int)>::operator()<(char)1>(int)", "B::operator()" },
    { "run()::{lambda at line 6}::operator()(int) const", "run::{lambda at line 6}" },
    { "main::$_2::operator()(int, int) const", "main::$_2" },
    { "A.Builder<T>.Start<M> (T = System.UInt64, M = Shop.Pricing.<QuoteAsync>d__0)",
      "Builder.Start (T = System.UInt64, M = Shop.Pri…)" },
    { "System.Globalization.CultureInfo.static CultureInfo", "CultureInfo.static CultureInfo" },
    { "libc.so.6+0x10", "libc.so.6+0x10" },
    { "broken<(", "broken<(" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    assert_text (hw_text_shorten (names[i][0], HW_NAME_NO_NAMESPACES), names[i][1]);
  assert_text (hw_text_fit ("ns::function(int)", 5), "func…");
  assert_text (hw_text_fit ("System.Threading.ManualResetEventSlim.Wait", 14), "ManualRes…Wait");
  assert_text (hw_text_fit ("shop::ByDescendingPrice::operator()(int)", 20),
               "ByDescend…operator()");
  assert_text (hw_text_fit ("warehouse::find_price(int)", 18), "find_price");
  assert_text (hw_text_count (-1234567, HW_TEXT_LOCAL), "-1,234,567");
  assert_text (hw_text_count (1234567, HW_TEXT_PLAIN), "1234567");
  assert_text (hw_text_duration (999600000, HW_TEXT_PLAIN), "1.00 s");
  assert_text (hw_text_bytes (4 << 20, HW_TEXT_SIGNED), "+4.00 MiB");
  assert_text (hw_text_percent (-0.0001, HW_TEXT_PLAIN), "0.0%");
}

/* Work that grew with the square of the length would outlast the test's time limit. */
static void
test_huge_name (void)
{
  g_autoptr (GString) name = g_string_new (NULL);

  for (int i = 0; i < 1000000; i++)
    g_string_append (name, "outer<>()::");
  g_string_append (name, "leaf<int>(int)");
  assert_text (hw_text_shorten (name->str, HW_NAME_NO_NAMESPACES), "outer::leaf");
}

/* "a" and "b" have so many samples of a millisecond, and there are three collections. */
static HwProfile *
make_sampled (gint64 a, gint64 b)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  HwString gc = hw_builder_intern_string (builder, "gc", -1);

  hw_builder_intern_metric (builder, "cpu", HW_UNIT_NANOSECONDS);
  hw_builder_intern_metric (builder, "samples", HW_UNIT_COUNT);
  hw_builder_add (builder, HW_TABLE_PROCESSES, &(HwProcessInfo){ 1 });
  hw_builder_add (builder, HW_TABLE_THREADS, &(HwThread){ .end = -1 });
  hw_builder_add_sample (builder, 1, 0, hw_test_intern_path (builder, "a"), 0,
                         (gint64[]){ a * 1000000, a });
  hw_builder_add_sample (builder, 2, 0, hw_test_intern_path (builder, "b"), 0,
                         (gint64[]){ b * 1000000, b });
  for (gint64 i = 1; i <= 3; i++)
    hw_builder_add (builder, HW_TABLE_SPANS, &(HwSpan){ i, i * 11, 0, HW_NONE, gc, gc });
  hw_builder_get_info (builder)->truncated_samples = (a + b) / 10;
  return hw_builder_snapshot (builder);
}

static void
test_sampled (void)
{
  g_autoptr (HwProfile) before = make_sampled (9900, 100);
  g_autoptr (HwProfile) after = make_sampled (10100, 200);
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (HwDiff) diff = hw_diff_new (before, after, query, FALSE, NULL, NULL);
  g_autoptr (HwSummary) summary = hw_summary_new (before, NULL, NULL);
  g_autoptr (HwEventList) events = hw_event_list_new (before, query, NULL, NULL);

  g_assert_cmpstr (hw_item_get_name (diff->tree->profile, diff->changes[0].item), ==, "b");
  g_assert_false (diff->changes[0].self_is_noise);
  g_assert_true (diff->changes[1].self_is_noise);

  g_assert_cmpint (summary->n_samples, ==, 10000);
  g_assert_cmpfloat_with_epsilon (summary->rate, 1000, 1e-6);
  g_assert_cmpfloat_with_epsilon (summary->complete_share, 0.9, 1e-9);
  g_assert_cmpuint (g_strv_length (summary->warnings), ==, 1);

  g_assert_cmpuint (events->n_rows, ==, 1);
  g_assert_cmpint (events->rows[0].total, ==, 60);
  g_assert_cmpint (events->categories[0].longest, ==, 30);
}

static void
test_snapshots (void)
{
  g_autoptr (HwBuilder) builder = hw_test_counts_new ();
  g_autoptr (HwProfile) profile = hw_builder_snapshot (builder);
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (HwTimeline) timeline = NULL;
  g_autoptr (GArray) stack = NULL;
  double bins[4] = { 0 };

  hw_query_set_metric (query, "allocations");
  timeline = hw_timeline_new (profile, query, NULL, NULL, NULL);
  hw_timeline_add_bins (timeline, 0, 0, profile->info.duration, G_N_ELEMENTS (bins), bins, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (bins); i++)
    g_assert_cmpfloat_with_epsilon (bins[i], 1001 / 2.0, 1e-6);

  stack = hw_timeline_dup_stack (timeline, 0, 1000, 0);
  g_assert_cmpstr (hw_item_get_name (profile, g_array_index (stack, HwItem, 0)), ==, "Concat");
}

static void
test_advice (void)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  HwModule program = { hw_builder_intern_string (builder, "ls", -1),
                       hw_builder_intern_string (builder, "/usr/bin/ls", -1), .kind = HW_CODE_OWN };
  guint32 frame = hw_builder_intern_named_frame (
      builder, "ls+0x10", -1, hw_builder_intern_module (builder, &program), HW_CODE_OWN);
  g_autoptr (HwProfile) profile = NULL;
  g_autoptr (HwSummary) summary = NULL;

  hw_builder_intern_metric (builder, "cpu", HW_UNIT_NANOSECONDS);
  hw_builder_add (builder, HW_TABLE_PROCESSES, &(HwProcessInfo){ 1 });
  hw_builder_add (builder, HW_TABLE_THREADS, &(HwThread){ .end = -1 });
  hw_builder_add_sample (builder, 1, 0, hw_builder_intern_stack (builder, HW_NONE, frame), 0,
                         (gint64[]){ 3 });
  hw_builder_add_sample (builder, 2, 0, hw_test_intern_path (builder, HW_NAME_UNSAMPLED), 0,
                         (gint64[]){ 1 });
  profile = hw_builder_snapshot (builder);
  summary = hw_summary_new (profile, NULL, NULL);

  g_assert_nonnull (strstr (summary->unnamed[0].advice, "debug package"));
  g_assert_true (g_str_has_prefix (summary->notes[0], "25.0% of the time is under [unsampled]"));
}

static void
test_hot_path (void)
{
  g_autoptr (HwProfile) profile =
      hw_test_profile_new ("main;a;b;c 30\nmain;a;b 35\nmain;a;d 10\nmain;e 60\n");
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (HwCallTree) tree = NULL;

  /* It takes the heaviest child wherever that is, and stops where self outweighs every child. */
  query->order = HW_ORDER_NAME;
  tree = hw_call_tree_new (profile, query, NULL, NULL);
  assert_text (hw_call_tree_dup_stack_text (tree, hw_call_tree_find_hot_path (tree, 0)),
               "b\na\nmain\n");
}

/* Threads 0 and 2 are of one process. On thread 1 a free cancels an allocation. */
static void
test_groups (void)
{
  static const gint64 weights[][2] = {
    { 0, 1 }, { 1, 8 }, { 2, 2 }, { 1, -8 }, { 3, 4 }, { 0, 16 }
  };
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  HwModule module = { hw_builder_intern_string (builder, "libm", -1) };
  guint32 library = hw_builder_intern_module (builder, &module);
  guint32 stack = hw_test_intern_path (builder, "main");
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (HwProfile) profile = NULL;
  g_autoptr (HwFunctionList) modules = NULL;
  g_autoptr (HwCallTree) tree = NULL;

  stack = hw_builder_intern_stack (
      builder, stack, hw_builder_intern_named_frame (builder, "pow", -1, library, HW_CODE_LIBRARY));
  stack = hw_builder_intern_stack (
      builder, stack, hw_builder_intern_named_frame (builder, "exp", -1, library, HW_CODE_LIBRARY));
  hw_builder_intern_metric (builder, "bytes", HW_UNIT_BYTES);
  for (guint32 i = 0; i < 4; i++) {
    hw_builder_add (builder, HW_TABLE_PROCESSES, &(HwProcessInfo){ i + 1 });
    hw_builder_add (builder, HW_TABLE_THREADS, &(HwThread){ .end = -1, .process = i == 2 ? 0 : i });
  }
  for (gsize i = 0; i < G_N_ELEMENTS (weights); i++)
    hw_builder_add_sample (builder, 1, weights[i][0], stack, 0, &weights[i][1]);
  profile = hw_builder_snapshot (builder);

  query->group = HW_GROUP_PROCESS;
  tree = hw_call_tree_new (profile, query, NULL, NULL);
  g_assert_cmpuint (tree->n_nodes, ==, 9);
  g_assert_cmpuint (hw_call_tree_get (tree, 1).item.kind, ==, HW_ITEM_PROCESS);
  g_assert_cmpint (hw_call_tree_get (tree, 4).self, ==, 19);
  g_assert_cmpuint (hw_call_tree_get (tree, 5).item.row, ==, 3);
  g_assert_cmpint (hw_call_tree_get (tree, 5).total, ==, 4);

  query->group = HW_GROUP_MODULE;
  modules = hw_function_list_new (profile, query, NULL, NULL);
  g_assert_cmpuint (modules->n_rows, ==, 2);
  g_assert_cmpstr (hw_item_get_name (profile, modules->rows[0].item), ==, "libm");
  g_assert_cmpint (modules->rows[0].self, ==, 23);
  g_assert_cmpint (modules->rows[0].total, ==, 23);
}

static gint64
weigh_next_tree (HwProfile *profile, const HwQuery *query, HwStackSums **sums)
{
  g_autoptr (HwCallTree) tree = hw_call_tree_new_next (profile, query, FALSE, sums, NULL, NULL);

  return hw_call_tree_get (tree, 0).total;
}

/* A focus on a node of a grouped tree chooses threads, even once the grouping is off. */
static void
test_sums_after_focus (void)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  guint32 stack = hw_test_intern_path (builder, "work");
  g_autoptr (HwProfile) profile = NULL;

  hw_builder_intern_metric (builder, "bytes", HW_UNIT_BYTES);
  for (guint32 i = 0; i < 2; i++) {
    hw_builder_add (builder, HW_TABLE_PROCESSES, &(HwProcessInfo){ i + 1 });
    hw_builder_add (builder, HW_TABLE_THREADS,
                    &(HwThread){ .tid = i + 1, .end = -1, .process = i });
    hw_builder_add_sample (builder, 1, i, stack, 0, &(gint64){ 3 + i });
  }
  profile = hw_builder_snapshot (builder);

  for (guint by_thread = 0; by_thread < 2; by_thread++) {
    g_autoptr (HwQuery) query = hw_query_new ();
    g_autoptr (HwPath) path = hw_path_new ();
    g_autoptr (HwStackSums) sums = NULL;

    g_ptr_array_add (
        path, hw_key_new (profile, (HwItem){ by_thread ? HW_ITEM_THREAD : HW_ITEM_PROCESS, 1 }));
    g_ptr_array_add (path, hw_key_new (profile, (HwItem){ HW_ITEM_FUNCTION, 0 }));
    g_assert_cmpint (weigh_next_tree (profile, query, &sums), ==, 7);
    hw_query_add_transform (query, hw_transform_new_subtree (path, FALSE));
    g_assert_cmpint (weigh_next_tree (profile, query, &sums), ==, 4);
    g_ptr_array_set_size (query->transforms, 0);
    g_assert_cmpint (weigh_next_tree (profile, query, &sums), ==, 7);
  }
}

#define assert_cancelled(call)                                                                     \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_assert_null (call);                                                                          \
    g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);                                      \
    g_clear_error (&error);                                                                        \
  }                                                                                                \
  G_STMT_END

static void
test_cancelled (void)
{
  g_autoptr (HwProfile) profile = make_sampled (1, 2);
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;

  g_cancellable_cancel (cancellable);
  assert_cancelled (hw_summary_new (profile, cancellable, &error));
  for (query->group = 0; query->group < HW_N_GROUPS; query->group++) {
    assert_cancelled (hw_call_tree_new (profile, query, cancellable, &error));
    assert_cancelled (hw_function_list_new (profile, query, cancellable, &error));
    assert_cancelled (hw_diff_new (profile, profile, query, FALSE, cancellable, &error));
    assert_cancelled (hw_timeline_new (profile, query, NULL, cancellable, &error));
    assert_cancelled (hw_flame_chart_new (profile, query, 0, cancellable, &error));
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/query/text", test_text);
  g_test_add_func ("/query/huge-name", test_huge_name);
  g_test_add_func ("/query/sampled", test_sampled);
  g_test_add_func ("/query/snapshots", test_snapshots);
  g_test_add_func ("/query/advice", test_advice);
  g_test_add_func ("/query/hot-path", test_hot_path);
  g_test_add_func ("/query/groups", test_groups);
  g_test_add_func ("/query/sums-after-focus", test_sums_after_focus);
  g_test_add_func ("/query/cancelled", test_cancelled);
  return g_test_run ();
}
