/* Each wait of a real program has its reason, and idle threads are told from the others. */

#include "engine/query/hw-apply.h"
#include "engine/query/hw-call-tree.h"
#include "engine/query/hw-summary.h"
#include "engine/query/hw-wait-totals.h"
#include "record/hw-test-record.h"
#include "support/hw-test-finding.h"

#define MILLISECOND G_GINT64_CONSTANT (1000000)

static HwTestRecording *
record (const char *scene)
{
  HwTestRecording *recording =
      hw_test_record (HW_TEST_AS_MOST_USERS, "--mode=wall", "--",
                      hw_test_built ("tests/record/programs/contender"), scene);

  hw_test_assert_recorded (recording, 0);
  return recording;
}

static gint64
sum_selected (HwProfile *profile, const HwQuery *query, const char *pattern)
{
  g_autoptr (HwProfile) part = hw_query_apply (query, profile, NULL, NULL);

  return hw_test_sum (part, "wall", pattern);
}

static gint64
sum_reasons (HwProfile *profile, guint reasons, const char *pattern)
{
  g_autoptr (HwQuery) query = hw_query_new ();

  query->reasons = reasons;
  return sum_selected (profile, query, pattern);
}

/* Returns the "total" of a report with @option. */
static gint64
report_total (const HwTestRecording *recording, const char *option)
{
  g_autoptr (HwTestRun) run = hw_test_run (hw_test_built ("src/cli/hotwick-cli"), "report",
                                           "--json", option, recording->path);
  g_autoptr (JsonNode) root = json_from_string (run->out, NULL);

  g_assert_cmpint (run->status, ==, 0);
  return json_object_get_int_member (json_node_get_object (root), "total");
}

static void
test_reasons (void)
{
  static const struct {
    const char *pattern;
    HwWaitReason reason;
  } waits[] = {
    { ";on_condition;", HW_WAIT_CONDITION },
    { ";on_count_of_two;", HW_WAIT_CONDITION },
    { ";on_semaphore;", HW_WAIT_CONDITION },
    { ";on_barrier;", HW_WAIT_CONDITION },
    { ";on_mutex;", HW_WAIT_LOCK },
    { ";on_timer;", HW_WAIT_SLEEP },
    { ";on_empty_poll;", HW_WAIT_SLEEP },
    { ";on_read;", HW_WAIT_IO },
    { ";on_poll;", HW_WAIT_IO },
    { ";on_child;", HW_WAIT_CHILD },
  };
  g_autoptr (HwTestRecording) recording = record ("reasons");
  g_autoptr (HwTestRun) refused = hw_test_run (hw_test_built ("src/cli/hotwick-cli"), "report",
                                               "--wait=lock,nap", recording->path);
  g_autoptr (HwTestRun) searched = hw_test_run (hw_test_built ("src/cli/hotwick-cli"), "report",
                                                "--view=waits", "--search=child", recording->path);
  HwProfile *profile = recording->profile;

  for (gsize i = 0; i < G_N_ELEMENTS (waits); i++) {
    g_test_message ("%s", waits[i].pattern);
    g_assert_cmpint (sum_reasons (profile, 1U << waits[i].reason, waits[i].pattern), >,
                     100 * MILLISECOND);
  }
  g_assert_cmpint (report_total (recording, "--wait=io,child"), ==,
                   sum_reasons (profile, 1U << HW_WAIT_IO | 1U << HW_WAIT_CHILD, ""));
  g_assert_cmpint (report_total (recording, "--wait=lock"), ==,
                   report_total (recording, "--view=locks"));
  g_assert_cmpint (report_total (recording, "--view=waits"), ==, hw_test_sum (profile, "wall", ""));
  hw_assert_contains (searched->out, " child ");
  g_assert_null (strstr (searched->out, " sleep "));
  g_assert_cmpint (refused->status, ==, 2);
  hw_assert_contains (refused->err, "running | lock | condition");
}

static void
test_no_free_processor (void)
{
  g_autoptr (HwTestRecording) recording = record ("crowd");
  HwProfile *profile = recording->profile;

  /* The first to end has waited least. One after the other, they would wait 600 ms. */
  g_assert_cmpint (sum_reasons (profile, 1U << HW_WAIT_PROCESSOR, ""), >, 400 * MILLISECOND);
  g_assert_cmpint (sum_reasons (profile, 1U << HW_WAIT_NONE, ""), ==,
                   hw_test_sum (profile, "cpu", ""));
}

static void
assert_ranges_are_exact (HwProfile *profile, guint32 idler)
{
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (HwCallTree) tree = NULL;
  guint32 longest = HW_NONE;
  guint n_rows = 0;

  for (guint32 i = 0; i < profile->n_samples; i++) {
    if (profile->samples.thread[i] != idler || profile->samples.wait[i] == HW_WAIT_PROCESSOR)
      continue;
    n_rows++;
    if (longest == HW_NONE || profile->samples.weights[0][i] > profile->samples.weights[0][longest])
      longest = i;
  }
  /* Rows of one length would be 125 at the least. */
  g_assert_cmpuint (n_rows, <, 100);

  g_array_append_val (query->threads, idler);
  query->to = profile->samples.time[longest] - profile->samples.weights[0][longest] / 2;
  query->from = query->to - 7 * MILLISECOND;
  for (query->group = HW_GROUP_NONE; query->group <= HW_GROUP_THREAD; query->group++) {
    g_clear_pointer (&tree, hw_call_tree_unref);
    tree = hw_call_tree_new (profile, query, NULL, NULL);
    g_assert_cmpint (hw_call_tree_get (tree, 0).total, ==, 7 * MILLISECOND);
  }
  query->group = HW_GROUP_NONE;
  g_assert_cmpint (sum_selected (profile, query, ""), ==, 7 * MILLISECOND);
}

static void
test_idle (void)
{
  g_autoptr (HwTestRecording) recording = record ("idle");
  g_autoptr (HwQuery) query = hw_query_new ();
  HwProfile *profile = recording->profile;
  g_autoptr (HwWaitTotals) waits = hw_wait_totals_new (profile, query, NULL, NULL);
  g_autoptr (JsonObject) finding = hw_test_find (recording->path, "waiting");
  double stopwatch = g_ascii_strtod (recording->run->out + strlen ("waited "), NULL);
  guint32 idler = HW_NONE;
  gint64 busy = 0, late = 0;

  for (guint32 i = 0; i < profile->n_threads; i++) {
    const char *name = profile->strings[profile->threads[i].name];

    g_test_message ("%s", name);
    g_assert_cmpint (waits->idle[i], ==, g_str_equal (name, "idler"));
    idler = waits->idle[i] ? i : idler;
  }
  for (guint32 i = 0; i < profile->n_samples; i++) {
    guint32 thread = profile->samples.thread[i];

    busy += waits->idle[thread] ? 0 : profile->samples.weights[0][i];
    if (g_str_equal (profile->strings[profile->threads[thread].name], "late") &&
        profile->samples.wait[i] == HW_WAIT_SLEEP)
      late += profile->samples.weights[0][i];
  }
  g_assert_cmpint (report_total (recording, "--hide-idle"), ==, busy);
  g_assert_cmpint (report_total (recording, "--view=flat"), ==, waits->total);
  g_assert_cmpfloat_with_epsilon ((double) late, stopwatch, 0.4 * stopwatch);
  hw_assert_contains (json_object_get_string_member (finding, "text"), "mostly waited");
  assert_ranges_are_exact (profile, idler);
}

/* The late thread sleeps in a lambda, which is then known only as a std:: function. */
static void
test_idle_without_lines (void)
{
  const char *program = hw_test_scratch ("contender");
  g_autoptr (HwTestRun) strip = hw_test_run (
      "objcopy", "--strip-debug", hw_test_built ("tests/record/programs/contender"), program);
  g_autoptr (HwTestRecording) recording =
      hw_test_record (HW_TEST_PLAIN, "--mode=wall", "--", program, "idle");
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (HwWaitTotals) waits = NULL;
  HwProfile *profile = recording->profile;

  g_assert_cmpint (strip->status, ==, 0);
  hw_test_assert_recorded (recording, 0);
  waits = hw_wait_totals_new (profile, query, NULL, NULL);
  for (guint32 i = 0; i < profile->n_threads; i++)
    g_assert_cmpint (waits->idle[i], ==,
                     g_str_equal (profile->strings[profile->threads[i].name], "idler"));
}

typedef struct {
  guint32 thread;
  const char *path;
  HwWaitReason reason;
  gint64 from, to; /* milliseconds */
} Stretch;

static HwProfile *
make_profile (const Stretch *stretches, gsize n_stretches)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();

  hw_builder_intern_metric (builder, "wall", HW_UNIT_NANOSECONDS);
  hw_builder_add (builder, HW_TABLE_PROCESSES, &(HwProcessInfo){ .pid = 10 });
  for (guint32 tid = 10; tid < 13; tid++)
    hw_builder_add (builder, HW_TABLE_THREADS, &(HwThread){ .end = -1, .tid = tid });
  for (const Stretch *at = stretches; at < stretches + n_stretches; at++) {
    hw_builder_add_sample (builder, at->to * MILLISECOND, at->thread,
                           hw_test_intern_path (builder, at->path), 0,
                           &(gint64){ (at->to - at->from) * MILLISECOND });
    hw_builder_set_wait (builder, at->reason);
  }
  return hw_builder_snapshot (builder);
}

/* @expected has a digit for each thread. */
static void
assert_idle (HwProfile *profile, gint64 from, gint64 to, const char *expected)
{
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (HwWaitTotals) waits = NULL;

  query->from = from * MILLISECOND;
  query->to = to * MILLISECOND;
  waits = hw_wait_totals_new (profile, query, NULL, NULL);
  for (guint32 i = 0; i < profile->n_threads; i++)
    g_assert_cmpint (waits->idle[i], ==, expected[i] - '0');
}

static void
test_idle_in_range (void)
{
  static const Stretch stretches[] = {
    { 0, "main;draw", HW_WAIT_NONE, 0, 100 },       { 0, "main;load", HW_WAIT_SLEEP, 100, 200 },
    { 0, "main;get", HW_WAIT_CONDITION, 200, 300 }, { 1, "work;wait", HW_WAIT_CONDITION, 0, 200 },
    { 1, "work;read", HW_WAIT_IO, 200, 300 },       { 2, "listen", HW_WAIT_IO, 0, 300 },
  };
  static const Stretch all_idle[] = {
    { 0, "main;join", HW_WAIT_CONDITION, 0, 300 },
    { 1, "work;read", HW_WAIT_IO, 0, 300 },
  };
  g_autoptr (HwProfile) profile = make_profile (stretches, G_N_ELEMENTS (stretches));
  g_autoptr (HwProfile) hung = make_profile (all_idle, G_N_ELEMENTS (all_idle));

  assert_idle (profile, 0, 300, "001");
  assert_idle (profile, 110, 190, "011");
  assert_idle (profile, 210, 290, "001");
  assert_idle (hung, 0, 300, "000");
}

/* It rests in one place for the whole run, and yet is the cause of it all. */
static void
test_holder_is_not_idle (void)
{
  g_autoptr (HwTestRecording) recording = record ("reasons");
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (HwWaitTotals) waits = hw_wait_totals_new (recording->profile, query, NULL, NULL);
  const HwProfile *profile = recording->profile;
  guint n_held = 0;

  for (guint32 i = 0; i < profile->n_lock_waits; i++) {
    const HwLockWait *wait = &profile->lock_waits[i];

    if (wait->holder != HW_NONE &&
        g_str_equal (profile->strings[profile->locks[wait->lock].name], "first_lock")) {
      g_assert_false (waits->idle[wait->holder] || waits->idle[wait->thread]);
      n_held++;
    }
  }
  g_assert_cmpuint (n_held, >, 0);
}

/* How much a real program waits for a processor is up to the machine. */
static void
test_running_is_no_finding (void)
{
  static const Stretch stretches[] = {
    { 0, "main;draw", HW_WAIT_NONE, 0, 400 },
    { 0, "main;load", HW_WAIT_IO, 400, 1000 },
    { 1, "work;wait", HW_WAIT_CONDITION, 0, 1000 },
  };
  g_autoptr (HwProfile) profile = make_profile (stretches, G_N_ELEMENTS (stretches));
  g_autoptr (HwSummary) summary = NULL;

  profile->info.duration = 1000 * MILLISECOND;
  summary = hw_summary_new (profile, NULL, NULL);
  for (guint i = 0; i < summary->findings->len; i++)
    g_assert_cmpstr (((HwFinding *) summary->findings->pdata[i])->kind, !=, "waiting");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/reasons", test_reasons);
  g_test_add_func ("/no-free-processor", test_no_free_processor);
  g_test_add_func ("/idle/recorded", test_idle);
  g_test_add_func ("/idle/without-lines", test_idle_without_lines);
  g_test_add_func ("/idle/in-range", test_idle_in_range);
  g_test_add_func ("/idle/holder", test_holder_is_not_idle);
  g_test_add_func ("/running-is-no-finding", test_running_is_no_finding);
  return g_test_run ();
}
