/* `diff --fail-above` gives a verdict only where the runs can bear one. */

#include "engine/store/hw-store.h"
#include "record/hw-test-record.h"

#define CLI hw_test_built ("src/cli/hotwick-cli")
#define RECORD(...) record ((const char *const[]){ __VA_ARGS__, NULL })
#define SHELL(script) RECORD ("--mode=alloc", "--", "sh", "-c", script)
/* No real growth reaches it. */
#define LENIENT "--fail-above=1e9"

#define expect(code, part, ...)                                                                    \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autoptr (HwTestRun) gate = hw_test_run (CLI, "diff", __VA_ARGS__);                           \
    hw_assert_contains (gate->err, part);                                                          \
    g_assert_cmpint (gate->status, ==, code);                                                      \
  }                                                                                                \
  G_STMT_END

static const char *
record (const char *const *arguments)
{
  g_autoptr (HwTestRecording) recording = hw_test_recordv (HW_TEST_AS_MOST_USERS, arguments);

  g_assert_nonnull (recording->profile);
  return recording->path;
}

/* Each of @lines is a stack and its milliseconds, with a sample for each unless it is a marker. */
static const char *
save (HwInfo facts, const char *lines)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  g_auto (GStrv) words = g_strsplit_set (lines, "=\n", -1);
  const char *path = hw_test_new_session_path ();
  g_autoptr (HwProfile) profile = NULL;

  facts.end = HW_END_EXITED;
  facts.complete = TRUE;
  facts.interval = 1000000;
  *hw_builder_get_info (builder) = facts;
  hw_builder_add (builder, HW_TABLE_PROCESSES, &(HwProcessInfo){ .pid = 1 });
  hw_builder_add (builder, HW_TABLE_THREADS, &(HwThread){ .end = -1, .tid = 1 });
  hw_builder_intern_metric (builder, "cpu", HW_UNIT_NANOSECONDS);
  hw_builder_intern_metric (builder, "samples", HW_UNIT_COUNT);
  for (char **word = words; *word != NULL; word += 2) {
    gint64 amount = g_ascii_strtoll (word[1], NULL, 10);
    gint64 weights[] = { amount * facts.interval, g_str_has_suffix (*word, "]") ? 0 : amount };

    hw_builder_add_sample (builder, 0, 0, hw_test_intern_path (builder, *word), 0, weights);
  }
  profile = hw_builder_snapshot (builder);
  g_assert_true (hw_store_save (profile, path, NULL, NULL, NULL, NULL, NULL));
  return path;
}

static void
test_endings (void)
{
  const char *good = SHELL ("true");
  const char *failed = SHELL ("exit 3");
  const char *crashed = SHELL ("ulimit -c 0; kill -SEGV $$");
  const char *wrapped = SHELL ("ulimit -c 0; sh -c 'kill -ABRT $$'; exit $?");
  const char *terminated = SHELL ("kill $$");
  const char *timed = RECORD ("--mode=alloc", "--duration=0.5", "--", "sh", "-c", "sleep 600; :");

  expect (0, "", good, good, "--fail-above=0");
  expect (1, "after: the program crashed, with signal 11", good, crashed, LENIENT);
  expect (1, "before: the program crashed", crashed, good, LENIENT);
  expect (1, "crashed", crashed, crashed, LENIENT);
  expect (1, "crashed, with signal 6", wrapped, wrapped, LENIENT);
  expect (1, "status 3", good, failed, LENIENT);
  expect (1, "ended in different ways", good, timed, LENIENT);
  expect (1, "ended in different ways", terminated, timed, LENIENT);
  expect (1, "still running", good,
          RECORD ("--mode=alloc", "--", "sh", "-c",
                  "while [ -e \"$0\" ]; do sleep 0.1; done >&- 2>&- &", good),
          LENIENT);

  expect (0, "", failed, failed, "--fail-above=0");
  expect (0, "", timed, timed, "--fail-above=0");
  expect (0, "", terminated, terminated, "--fail-above=0");
  expect (0, "crashed", good, crashed);
}

static void
test_cut_file (void)
{
  const char *whole = RECORD ("--", HW_TEST_SCENARIO, "work", "100");
  const char *cut = hw_test_scratch ("cut.hotwick");
  g_autofree char *bytes = NULL;
  gsize length;

  g_assert_true (g_file_get_contents (whole, &bytes, &length, NULL));
  g_assert_true (g_file_set_contents (cut, bytes, (gssize) length - 1, NULL));
  expect (1, "after: the recording is cut short", whole, cut, LENIENT);
  expect (1, "before: the recording is cut short", cut, cut, LENIENT);
}

static void
test_imported (void)
{
  const char *folded = hw_test_scratch_write ("folded", "main;a 100\n");
  const char *session = save ((HwInfo){ 0 }, "main;a=110");

  expect (0, "", folded, session, "--metric=samples", "--fail-above=10");
  expect (3, "+10.0%", folded, session, "--metric=samples", "--fail-above=9");
}

static void
test_lost_samples (void)
{
  const char *whole = save ((HwInfo){ 0 }, "main;a=100");
  const char *lossy = save ((HwInfo){ .lost_samples = 20 }, "main;a=100");
  const char *made_good = save ((HwInfo){ .lost_samples = 20 }, "main;a=80\n[unsampled]=20");
  const char *slow = save ((HwInfo){ 0 }, "main;a=115");

  expect (1, "after: 20 samples were lost", whole, lossy, "--fail-above=19");
  expect (0, "", whole, lossy, "--fail-above=20");
  expect (0, "", lossy, whole, "--fail-above=0");
  expect (1, "before: 20 samples were lost", lossy, slow, "--fail-above=5");
  expect (0, "", whole, made_good, "--fail-above=0");
  expect (1, "lost", whole, made_good, "--fail-above=0", "--metric=samples", "--focus=a");
}

static void
test_unknown_stacks (void)
{
  static const char *const gaps[] = { "[unsampled]", "[kernel, not sampled]", "[not recorded]",
                                      "[truncated];c", "[buffer full]" };
  const char *whole = save ((HwInfo){ 0 }, "main;a=100\nmain;b=10");

  for (gsize i = 0; i < G_N_ELEMENTS (gaps); i++) {
    g_autofree char *lines = g_strdup_printf ("main;a=100\n%s=10", gaps[i]);
    const char *gappy = save ((HwInfo){ 0 }, lines);

    expect (0, "", whole, gappy, "--fail-above=0");
    expect (1, "10.0 ms is under", whole, gappy, "--focus=a", "--fail-above=9");
    expect (0, "", whole, gappy, "--focus=a", "--fail-above=10");
    expect (1, "the filter cannot tell", whole, gappy, "--drop=b", "--fail-above=5");
  }
  expect (0, "", whole, save ((HwInfo){ 0 }, "[truncated];a=100"), "--focus=a", "--fail-above=0");
}

static void
test_unrecorded (void)
{
  const char *whole = save ((HwInfo){ 0 }, "main;a=100");
  const char *partial = save ((HwInfo){ .n_unrecorded = 2, .unrecorded_cpu = 1000000 },
                              "main;a=99\n[not recorded]=1");
  const char *brief = save ((HwInfo){ .n_unrecorded = 1 }, "main;a=100");
  g_autoptr (HwTestRun) info = hw_test_run (CLI, "info", brief);
  g_autoptr (HwTestRun) json =
      hw_test_run (CLI, "diff", whole, partial, "--metric=samples", "--json");

  expect (0, "", whole, partial, "--fail-above=0");
  expect (1, "2 processes ran without being recorded", whole, partial, "--metric=samples", LENIENT);
  expect (1, "part of it is missing", whole, save ((HwInfo){ .lacks_data = TRUE }, "main;a=1"),
          LENIENT);
  hw_assert_contains (json->out, "after: 2 processes ran");
  hw_assert_contains (info->out, "1 process, with");
  g_assert_true (g_regex_match_simple ("Complete stacks +99\\.9%", info->out, 0, 0));
}

static void
test_static_child (void)
{
  const char *whole =
      RECORD ("--mode=alloc", "--", "sh", "-c", "\"$0\" work 50; :", HW_TEST_SCENARIO);
  const char *partial = RECORD ("--mode=alloc", "--", "sh", "-c",
                                "\"$0\" work 50; :", HW_TEST_PROGRAM ("scenario-static"));

  expect (0, "", whole, whole, "--fail-above=0");
  expect (1, "after: 1 process ran without being recorded", whole, partial, LENIENT);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/gate/endings", test_endings);
  g_test_add_func ("/gate/cut-file", test_cut_file);
  g_test_add_func ("/gate/imported", test_imported);
  g_test_add_func ("/gate/lost-samples", test_lost_samples);
  g_test_add_func ("/gate/unknown-stacks", test_unknown_stacks);
  g_test_add_func ("/gate/unrecorded", test_unrecorded);
  g_test_add_func ("/gate/static-child", test_static_child);
  return g_test_run ();
}
