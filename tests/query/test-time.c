/* The results that have a time axis, on a thread whose every moment is known. */
#include "engine/query/hw-flame-chart.h"
#include "engine/query/hw-timeline.h"
#include "support/hw-test-profile.h"

static HwBuilder *
make_threads (guint32 n_threads, const char *metric, HwUnit unit)
{
  HwBuilder *builder = hw_builder_new ();

  hw_builder_intern_metric (builder, metric, unit);
  hw_builder_add (builder, HW_TABLE_PROCESSES, &(HwProcessInfo){ 1 });
  for (guint32 i = 0; i < n_threads; i++)
    hw_builder_add (builder, HW_TABLE_THREADS, &(HwThread){ .end = -1 });
  return builder;
}

/* It parses from 0 to 20, draws until 30, rests until 70, and draws until 80. */
static HwProfile *
make_profile (void)
{
  static const struct {
    gint64 time;
    const char *path;
  } samples[] = {
    { 80, "main;draw" }, { 10, "main;parse" }, { 20, "main;parse;lex" }, { 30, "main;draw" }
  };
  static const HwReading readings[] = {
    { 10, 1000, HW_COUNTER_TARGET_CPU },
    { 10, 7, HW_COUNTER_RESIDENT },
    { 40, 200, HW_COUNTER_TARGET_CPU },
    { 40, 5, HW_COUNTER_RESIDENT },
  };
  g_autoptr (HwBuilder) builder = make_threads (1, "cpu", HW_UNIT_NANOSECONDS);

  for (gsize i = 0; i < G_N_ELEMENTS (samples); i++)
    hw_builder_add_sample (builder, samples[i].time, 0,
                           hw_test_intern_path (builder, samples[i].path), 0, (gint64[]){ 10 });
  for (gsize i = 0; i < G_N_ELEMENTS (readings); i++)
    hw_builder_add (builder, HW_TABLE_READINGS, &readings[i]);
  return hw_builder_snapshot (builder);
}

static HwTimeline *
make_timeline (HwProfile *profile, const char *text)
{
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (HwSearch) search = hw_search_new (text, FALSE, NULL);

  return hw_timeline_new (profile, query, search, NULL, NULL);
}

static void
assert_bins (const double *bins, const char *expected)
{
  g_autofree char *text =
      g_strdup_printf ("%.0f %.0f %.0f %.0f", bins[0], bins[1], bins[2], bins[3]);

  g_assert_cmpstr (text, ==, expected);
}

static void
test_bins (void)
{
  g_autoptr (HwProfile) profile = make_profile ();
  g_autoptr (HwTimeline) timeline = make_timeline (profile, "parse");
  double weights[4] = { 0 }, matched[4] = { 0 }, values[4];

  hw_timeline_add_bins (timeline, 0, 15, 95, 4, weights, matched);
  assert_bins (weights, "15 0 5 5");
  assert_bins (matched, "5 0 0 0");

  hw_timeline_get_counter_bins (timeline, HW_COUNTER_TARGET_CPU, 0, 80, 4, values);
  assert_bins (values, "600 200 nan nan");
  hw_timeline_get_counter_bins (timeline, HW_COUNTER_RESIDENT, 0, 80, 4, values);
  assert_bins (values, "7 5 nan nan");
  g_assert_cmpint (hw_timeline_get_counter_peak (timeline, HW_COUNTER_RESIDENT), ==, 7);
  g_assert_false (hw_timeline_has_counter (timeline, HW_COUNTER_HEAP));
}

/* It runs until 20, runs half the time until 40, and waits until 60. Its last 20 are as .NET's. */
static void
test_running_bins (void)
{
  static const gint64 rows[][3] = {
    { 20, 20, 20 }, { 40, 10, 20 }, { 60, 0, 20 }, { 70, 5, 0 }, { 80, 0, 20 },
  };
  g_autoptr (HwBuilder) builder = make_threads (1, "cpu", HW_UNIT_NANOSECONDS);
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (HwProfile) profile = NULL;
  g_autoptr (HwTimeline) of_cpu = NULL;
  g_autoptr (HwTimeline) timeline = NULL;
  double weights[4] = { 0 }, running[4] = { 0 };

  hw_builder_intern_metric (builder, "wall", HW_UNIT_NANOSECONDS);
  hw_builder_get_info (builder)->mode = g_strdup ("wall");
  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++)
    hw_builder_add_sample (builder, rows[i][0], 0, hw_test_intern_path (builder, "main"), 0,
                           rows[i] + 1);
  profile = hw_builder_snapshot (builder);
  of_cpu = hw_timeline_new (profile, query, NULL, NULL, NULL);
  hw_query_set_metric (query, "wall");
  timeline = hw_timeline_new (profile, query, NULL, NULL, NULL);

  g_assert_false (of_cpu->has_waits);
  g_assert_true (timeline->has_waits);
  hw_timeline_add_bins (timeline, 0, 0, 80, 4, weights, NULL);
  hw_timeline_add_running_bins (timeline, 0, 0, 80, 4, running);
  assert_bins (weights, "20 20 20 20");
  assert_bins (running, "20 10 0 5");
}

/* Enough samples for the timeline to read them in several rounds, in lanes of unlike lengths. */
static void
test_long_lanes (void)
{
  g_autoptr (HwBuilder) builder = make_threads (3, "cpu", HW_UNIT_NANOSECONDS);
  guint32 stacks[] = { hw_test_intern_path (builder, "early"),
                       hw_test_intern_path (builder, "late") };
  g_autoptr (HwProfile) profile = NULL;
  g_autoptr (HwTimeline) timeline = NULL;
  double weights[4] = { 0 }, matched[4] = { 0 };

  for (int i = 1; i <= 1200000; i++)
    hw_builder_add_sample (builder, i, i % 3 == 0 ? 2 : 0, stacks[i > 600000], 0, (gint64[]){ 1 });
  profile = hw_builder_snapshot (builder);
  timeline = make_timeline (profile, "late");

  hw_timeline_add_bins (timeline, 2, 0, 1200000, 4, weights, matched);
  assert_bins (weights, "100000 100000 100000 100000");
  assert_bins (matched, "0 0 100000 100000");
  g_assert_cmpint (timeline->thread_totals[0], ==, 800000);
  g_assert_cmpint (timeline->end, ==, 1200001);
}

static void
test_stack_at_moment (void)
{
  g_autoptr (HwProfile) profile = make_profile ();
  g_autoptr (HwTimeline) timeline = make_timeline (profile, "");
  g_autoptr (GArray) inside = hw_timeline_dup_stack (timeline, 0, 11, 0);
  g_autoptr (GArray) near = hw_timeline_dup_stack (timeline, 0, 66, 5);

  g_assert_cmpuint (inside->len, ==, 3);
  g_assert_cmpstr (hw_item_get_name (profile, g_array_index (inside, HwItem, 0)), ==, "lex");
  g_assert_cmpstr (hw_item_get_name (profile, g_array_index (near, HwItem, 0)), ==, "draw");
  g_assert_null (hw_timeline_dup_stack (timeline, 0, 50, 5));
  g_assert_null (hw_timeline_dup_stack (timeline, 1, 11, 5));
}

static void
test_chart (void)
{
  g_autoptr (HwProfile) profile = make_profile ();
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (HwFlameChart) chart = hw_flame_chart_new (profile, query, 0, NULL, NULL);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint32 level = 0; level < chart->n_levels; level++) {
    guint32 n_bars;
    const HwBar *bars = hw_flame_chart_get_bars (chart, level, 0, 100, &n_bars);

    for (guint32 i = 0; i < n_bars; i++)
      g_string_append_printf (text, "%s %d-%d=%d ", hw_item_get_name (profile, bars[i].item),
                              (int) bars[i].start, (int) bars[i].end, (int) bars[i].weight);
  }
  g_assert_cmpstr (
      text->str, ==,
      "main 0-30=30 main 70-80=10 parse 0-20=20 draw 20-30=10 draw 70-80=10 lex 10-20=10 ");
  g_assert_cmpint (hw_flame_chart_find (chart, 1, 20)->end, ==, 30);
  g_assert_null (hw_flame_chart_find (chart, 0, 50));
}

/* Time in the scheduler's queue comes late, in the sample at 70. Nothing makes up for the last gap.
 */
static void
test_chart_of_wall_time (void)
{
  static const gint64 samples[][2] = { { 10, 10 }, { 60, 10 }, { 70, 50 }, { 200, 10 } };
  g_autoptr (HwBuilder) builder = make_threads (1, "wall", HW_UNIT_NANOSECONDS);
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (HwFlameChart) chart = NULL;
  g_autoptr (HwProfile) profile = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (samples); i++)
    hw_builder_add_sample (builder, samples[i][0], 0, hw_test_intern_path (builder, "main"), 0,
                           &samples[i][1]);
  profile = hw_builder_snapshot (builder);
  chart = hw_flame_chart_new (profile, query, 0, NULL, NULL);
  g_assert_cmpint (hw_flame_chart_find (chart, 0, 0)->end, ==, 70);
  g_assert_cmpint (hw_flame_chart_find (chart, 0, 199)->start, ==, 190);
}

/* Times and sums that are too far apart for 32 bits, or go backward, among those that are not. */
static void
test_far_apart (void)
{
  g_autoptr (HwBuilder) builder = make_threads (1, "leaked", HW_UNIT_BYTES);
  g_autoptr (HwProfile) profile = NULL;
  g_autoptr (HwSearch) search = hw_search_new ("odd", FALSE, NULL);
  g_autoptr (HwTimeline) first = NULL, second = NULL, plain = NULL;
  gint64 times[1000], weights[G_N_ELEMENTS (times)];

  for (gint64 i = 0; i < (gint64) G_N_ELEMENTS (times); i++) {
    times[i] = 10 * i + (i / 150 << 33);
    weights[i] = (i % 3 == 0 ? -1 : 1) * (i % 170 == 0 ? G_GINT64_CONSTANT (1) << 40 : i + 1);
    hw_builder_add_sample (builder, times[i], 0,
                           hw_test_intern_path (builder, i % 2 != 0 ? "odd" : "even"), 0,
                           &weights[i]);
  }
  profile = hw_builder_snapshot (builder);
  first = make_timeline (profile, "even");
  second = hw_timeline_search (first, search, NULL, NULL);
  g_clear_pointer (&first, hw_timeline_unref);
  plain = hw_timeline_search (second, NULL, NULL, NULL);
  g_assert_true (second->has_search && !plain->has_search);

  for (gsize i = 0; i < G_N_ELEMENTS (times); i++) {
    double weight = 0, matched = 0;

    hw_timeline_add_bins (second, 0, times[i], times[i] + 1, 1, &weight, &matched);
    g_assert_cmpint ((gint64) weight, ==, weights[i]);
    g_assert_cmpint ((gint64) matched, ==, i % 2 != 0 ? weights[i] : 0);
  }
}

/* Matches come singly and in long runs, and the bins hold ever fewer samples. */
static void
test_uneven_bins (void)
{
  g_autoptr (HwBuilder) builder = make_threads (1, "leaked", HW_UNIT_BYTES);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (HwProfile) profile = NULL;
  g_autoptr (HwTimeline) timeline = NULL;
  double expected[2][50] = { 0 }, plain[2][50] = { 0 }, coloured[2][50] = { 0 };
  HwCodeBin code[50] = { 0 };

  for (gint64 i = 0, time = 0; time < 50000; time += g_rand_int_range (random, 0, 4 + i++ / 200)) {
    gboolean matches = i % 500 < 200 || (i % 500 > 300 && g_rand_boolean (random));
    gint64 weight = g_rand_int_range (random, 1, 100);

    hw_builder_add_sample (builder, time, 0,
                           hw_test_intern_path (builder, matches ? "hit" : "miss"), 0, &weight);
    expected[0][time / 1000] += (double) weight;
    expected[1][time / 1000] += (double) (matches * weight);
  }
  profile = hw_builder_snapshot (builder);
  timeline = make_timeline (profile, "hit");
  hw_timeline_add_bins (timeline, 0, 0, 50000, 50, plain[0], plain[1]);
  hw_timeline_add_code_bins (timeline, 0, 0, 50000, 50, coloured[0], coloured[1], code);
  g_assert_cmpmem (plain, sizeof plain, expected, sizeof expected);
  g_assert_cmpmem (coloured, sizeof coloured, expected, sizeof expected);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/time/bins", test_bins);
  g_test_add_func ("/time/running-bins", test_running_bins);
  g_test_add_func ("/time/long-lanes", test_long_lanes);
  g_test_add_func ("/time/far-apart", test_far_apart);
  g_test_add_func ("/time/uneven-bins", test_uneven_bins);
  g_test_add_func ("/time/stack-at-moment", test_stack_at_moment);
  g_test_add_func ("/time/chart", test_chart);
  g_test_add_func ("/time/chart-of-wall-time", test_chart_of_wall_time);
  return g_test_run ();
}
