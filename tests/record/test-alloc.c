/* --mode=alloc on native programs whose figures are known by construction, or from Valgrind. */

#include "engine/session/hw-session.h"
#include "record/hw-test-record.h"

#include <signal.h>
#include <sys/resource.h>

#define HEAP HW_TEST_PROGRAM ("heap")
#define OPERATORS HW_TEST_PROGRAM ("heap-operators")
#define DEEP HW_TEST_PROGRAM ("libheap-deep.so")
#define record(...) hw_test_record (HW_TEST_AS_MOST_USERS, "--mode=alloc", __VA_ARGS__)

#define assert_sum(recording, metric, pattern, expected)                                           \
  g_assert_cmpint (hw_test_sum ((recording)->profile, (metric), (pattern)), ==, (expected))

#define assert_figures(recording, pattern, count, bytes, leaked)                                   \
  G_STMT_START                                                                                     \
  {                                                                                                \
    assert_sum (recording, "allocations", pattern, count);                                         \
    assert_sum (recording, "bytes", pattern, bytes);                                               \
    assert_sum (recording, "leaked", pattern, leaked);                                             \
  }                                                                                                \
  G_STMT_END

static void
assert_clean (const HwTestRecording *recording)
{
  g_autofree char *warnings = NULL;

  hw_test_assert_recorded (recording, 0);
  warnings = hw_test_get_warnings (recording->profile);
  g_assert_cmpstr (warnings, ==, "");
}

static void
assert_warned (const HwTestRecording *recording, const char *text)
{
  g_autofree char *warnings = NULL;

  hw_test_assert_recorded (recording, 0);
  warnings = hw_test_get_warnings (recording->profile);
  hw_assert_contains (warnings, text);
}

static void
assert_basic (const HwTestRecording *recording)
{
  assert_clean (recording);
  assert_figures (recording, "main;run_basic;churn$", 1000, 48000, 0);
  assert_figures (recording, "main;run_basic;leak$", 10, 4000, 4000);
  assert_figures (recording, "main;run_basic;grow$", 3, 200400, 300);
  assert_figures (recording, "main;run_basic;align$", 4, 3640, 2000);
  assert_figures (recording, "main;run_basic;fail$", 0, 0, 0);
  assert_figures (recording, "main;run_basic;spike$", 10, 1000000, 0);
  assert_figures (recording, ";leak_late$", 1, 777, 777);

  assert_sum (recording, "peak", ";spike$", 1000000);
  assert_sum (recording, "peak", ";(leak|grow|align)$", 6300);
  assert_sum (recording, "peak", ";(churn|leak_late)$", 0);
}

static void
assert_operators (const HwTestRecording *recording, gint64 n_runs)
{
  assert_clean (recording);
  assert_figures (recording, "use_forms<.*Plain>", n_runs * 5, n_runs * 7 * 40, n_runs * 40);
  assert_figures (recording, "use_forms<.*Wide>", n_runs * 5, n_runs * 7 * 256, n_runs * 256);
}

static void
assert_deep (const HwTestRecording *recording)
{
  assert_clean (recording);
  assert_figures (recording, ";run_deep;.*;set_up$", 1, 500, 500);
  assert_figures (recording, ";run_deep;keep_blocks$", 6, 111111, 111110);
}

/* The program must find just those functions that it finds when it is not recorded. */
static void
assert_other_frees (const char *library)
{
  g_autofree char *script = g_strdup_printf ("LD_PRELOAD=\"$LD_PRELOAD:%s\" exec \"$@\"", library);
  g_autoptr (HwTestRun) bare = hw_test_run ("sh", "-c", script, "sh", HEAP, "other-frees");
  g_autoptr (HwTestRecording) recording =
      record ("--", "sh", "-c", script, "sh", HEAP, "other-frees");

  assert_clean (recording);
  assert_figures (recording, ";run_other_frees$", 4, 2560, 0);
  g_assert_cmpstr (recording->run->out, ==, bare->out);
}

static void
test_basic (void)
{
  g_autoptr (HwTestRecording) recording = record ("--", HEAP, "basic");
  const HwProfile *profile = recording->profile;
  gint64 highest = 0;
  gint64 last = -1;

  assert_basic (recording);
  assert_figures (recording, "", 1028, 1256817, 7077);
  assert_sum (recording, "peak", "", 1006300);
  g_assert_cmpuint (hw_profile_find_metric (profile, "bytes"), ==, 0);

  for (guint32 i = 0; i < profile->n_readings; i++) {
    if (profile->readings[i].counter == HW_COUNTER_HEAP) {
      last = profile->readings[i].value;
      highest = MAX (highest, last);
    }
  }
  g_assert_cmpint (highest, ==, 1006300);
  g_assert_cmpint (last, ==, 7077);
}

static void
test_with_calls (void)
{
  g_autoptr (HwTestRecording) recording = hw_test_record (
      HW_TEST_AS_MOST_USERS, "--mode=calls,alloc", "--", HW_TEST_PROGRAM ("heap-traced"), "fork");

  assert_clean (recording);
  assert_figures (recording, "fork_or_churn;churn$", 160000, 5120000, 0);
  assert_figures (recording, "fork_or_churn;in_child;leak$", 40, 4000, 4000);
  assert_sum (recording, "calls", "fork_or_churn;churn$", 80);
  assert_sum (recording, "calls", "in_child;leak$", 20);
}

static void
test_operators (void)
{
  g_autoptr (HwTestRecording) recording = record ("--", OPERATORS);

  assert_operators (recording, 1);
}

static void
test_allocator (gconstpointer library)
{
  g_autofree char *preload = g_strconcat ("LD_PRELOAD=", library, NULL);
  g_autofree char *script =
      g_strdup_printf ("LD_PRELOAD=\"$LD_PRELOAD:%s\" exec \"$@\"", (const char *) library);
  g_autoptr (HwTestRun) trial = hw_test_run ("env", preload, "true");

  if (trial->err[0] != '\0') {
    hw_test_missing (library);
  } else {
    g_autoptr (HwTestRecording) basic = record ("--", "sh", "-c", script, "sh", HEAP, "basic");
    g_autoptr (HwTestRecording) operators = record ("--", "sh", "-c", script, "sh", OPERATORS);
    g_autoptr (HwTestRecording) deep =
        record ("--", "sh", "-c", script, "sh", HEAP, "deep", DEEP, "keep_blocks");

    assert_basic (basic);
    assert_operators (operators, 1);
    assert_deep (deep);
    assert_other_frees (library);
  }
}

static void
check_deep_binding (const char *program, const char *library)
{
  g_autoptr (HwTestRecording) recording =
      record ("--", program, "deep", library, "keep_blocks", "free_copies");

  assert_deep (recording);
  assert_figures (recording, ";free_copies;strdup$", 100, 1000, 0);
}

static void
test_deep_binding (void)
{
  g_autoptr (HwTestRecording) operators =
      record ("--", HEAP, "deep", HW_TEST_PROGRAM ("libheap-operators.so"), "run_operators");

  check_deep_binding (HEAP, DEEP);
  assert_operators (operators, 1);
}

static void
test_deep_binding_32 (void)
{
  if (hw_test_need_32_bit ())
    check_deep_binding (HW_TEST_PROGRAM ("heap-32"), HW_TEST_PROGRAM ("libheap-deep-32.so"));
}

static void
test_sized_frees (void)
{
  assert_other_frees (HW_TEST_PROGRAM ("libsized-frees.so"));
  assert_other_frees ("");
}

static void
test_linked_allocator (void)
{
  g_autoptr (HwTestRecording) recording =
      record ("--", HW_TEST_PROGRAM ("scenario-with-allocator"), "eight-threads");
  /* It is bound to the wrappers of new and delete before they are withdrawn. */
  g_autoptr (HwTestRecording) operators =
      record ("--", HW_TEST_PROGRAM ("heap-operators-with-allocator"));

  assert_warned (recording, "has an allocator linked into it");
  assert_warned (operators, "has an allocator linked into it");
}

static void
test_address_sanitizer (void)
{
  g_autoptr (HwTestRecording) recording =
      record ("--", HW_TEST_PROGRAM ("scenario-with-asan"), "eight-threads");

  assert_clean (recording);
  g_assert_null (strstr (recording->run->err, "Sanitizer"));
}

static void
test_unknown_pointers (void)
{
  g_autoptr (HwTestRecording) recording = record ("--", HEAP, "unknown");

  assert_clean (recording);
  assert_figures (recording, "run_unknown$", 4, 15300, 0);
}

static void
test_threads (void)
{
  g_autoptr (HwTestRecording) all = record ("--snapshot-interval=50", "--", HEAP, "threads");
  g_autoptr (HwTestRecording) first = record ("--no-threads", "--", HEAP, "threads");

  assert_clean (all);
  assert_figures (all, ";pass_on$", 160000, 3840000, 192);
  assert_sum (all, "peak", ";pass_on$", 3840000);
  assert_figures (all, ";destroy_late$", 8, 88, 88);
  g_assert_cmpuint (all->profile->n_threads, ==, 9);

  assert_clean (first);
  assert_figures (first, ";(pass_on|destroy_late)$", 0, 0, 0);
}

static void
test_fork (void)
{
  g_autoptr (HwTestRecording) recording = record ("--", HEAP, "fork");

  assert_clean (recording);
  g_assert_cmpuint (recording->profile->n_processes, ==, 21);
  assert_figures (recording, ";fork_or_churn;churn$", 160000, 5120000, 0);
  assert_figures (recording, ";fork_or_churn$", 80, 5120, 5120);
  assert_figures (recording, ";fork_or_churn;in_child;leak$", 40, 4000, 4000);
}

static void
test_same_address (void)
{
  g_autoptr (HwTestRecording) recording = record (
      "--", HEAP, "plugins", HW_TEST_PROGRAM ("libheap-a.so"), HW_TEST_PROGRAM ("libheap-b.so"));

  assert_clean (recording);
  assert_figures (recording, "main;.*;plugin_a$", 20, 2000, 0);
  assert_figures (recording, "main;.*;plugin_b$", 20, 4000, 0);
}

/* The program has no C++ of its own, so the library brings its operators with it. */
static void
test_loading (void)
{
  g_autoptr (HwTestRecording) recording =
      record ("--", HEAP, "loading", HW_TEST_PROGRAM ("libheap-operators.so"));

  assert_operators (recording, 400);
  assert_figures (recording, ";load_and_trace;churn$", 40000, 640000, 0);
}

static void
test_odd_stacks (void)
{
  g_autoptr (HwTestRecording) whole = record ("--", HEAP, "odd-stacks");
  g_autoptr (HwTestRecording) cut = record ("--depth=20", "--", HEAP, "odd-stacks");

  assert_clean (whole);
  assert_figures (whole, "main;run_odd_stacks;(?:recurse;)++churn$", 3, 30, 0);
  assert_figures (whole, "main;run_odd_stacks;.*;in_handler;churn$", 5, 50, 0);
  assert_figures (whole, "in_coroutine;churn$", 7, 70, 0);

  assert_clean (cut);
  assert_figures (cut, "^\\[truncated\\];(recurse;){19}churn$", 3, 30, 0);
}

static void
test_killed (void)
{
  g_autoptr (HwTestRecording) recording = record ("--", HEAP, "killed");

  hw_test_assert_recorded (recording, 128 + SIGKILL);
  assert_figures (recording, "main;run_killed;leak$", 10, 4000, 4000);
}

static void
wait_for_held (HwSession *session, gint64 bytes)
{
  while (hw_profile_find_metric (hw_session_get_profile (session), "leaked") == HW_NONE ||
         hw_test_sum (hw_session_get_profile (session), "leaked", ";hold$") != bytes)
    g_main_context_iteration (NULL, TRUE);
}

/* The block is seen while it is held, and its free in a later snapshot. */
static void
test_snapshots (void)
{
  g_autoptr (HwOptions) options = hw_options_new ();
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  g_autoptr (HwSession) session = NULL;
  const HwProfile *profile;

  options->target.command = g_strdupv ((char *[]){ (char *) HEAP, (char *) "steps", NULL });
  options->output = g_strdup (hw_test_scratch ("steps.hotwick"));
  options->modes = HW_MODE_ALLOC;
  options->snapshot_interval_ms = 50;
  session = hw_session_new (options);
  g_signal_connect_swapped (session, "session-ended", G_CALLBACK (g_main_loop_quit), loop);
  g_assert_true (hw_session_start (session, NULL));

  wait_for_held (session, 5000);
  hw_session_send_signal (session, SIGUSR1);
  wait_for_held (session, 0);
  hw_session_send_signal (session, SIGUSR1);
  g_main_loop_run (loop);

  profile = hw_session_get_profile (session);
  g_assert_cmpint (hw_test_sum (profile, "bytes", ";hold$"), ==, 5000);
  g_assert_cmpint (hw_test_sum (profile, "peak", ";hold$"), ==, 5000);
  g_assert_cmpuint (profile->n_samples, ==, 3);
}

/* The rings are spared, so that it is the sites that make no sense. */
static void
test_overwritten_memory (void)
{
  g_autoptr (HwTestRecording) recording =
      record ("--buffer-size=1", "--", HW_TEST_SCENARIO, "scribble", "1576960");

  assert_warned (recording, "overwrote the memory");
}

static void
test_many_stacks (void)
{
  g_autoptr (HwTestRecording) recording = record ("--", HEAP, "stacks", "12", "256");
  struct rusage recorder;

  assert_clean (recording);
  assert_figures (recording, ";branch;churn$", 1048576, 134742016, 0);
  assert_figures (recording, "run_stacks;(branch;left;branch;right;){6}branch;churn$", 256, 32896,
                  0);

  getrusage (RUSAGE_CHILDREN, &recorder);
  g_assert_cmpint (recorder.ru_maxrss + g_ascii_strtoll (recording->run->out, NULL, 10), <,
                   500000000 / 1024);
}

static void
test_full_buffer (void)
{
  g_autoptr (HwTestRecording) recording =
      record ("--buffer-size=1", "--", HEAP, "stacks", "14", "1");

  assert_warned (recording, "more stacks than its buffer holds");
  g_assert_cmpint (hw_test_sum (recording->profile, "allocations", ";churn$"), >, 1000);
  /* The one more is the buffer for its output. */
  assert_sum (recording, "allocations", ";churn$|^\\[buffer full\\]$", 16384 + 1);
}

/* There are at least 6,000 samples in each, so a tenth is over seven standard deviations. */
static void
test_sampling (void)
{
  g_autoptr (HwTestRecording) recording =
      record ("--alloc-interval=1024", "--", HEAP, "mixed-sizes");
  g_autoptr (HwTestRecording) refused =
      hw_test_record (HW_TEST_PLAIN, "--alloc-interval=1024", "--", "true");
  const HwProfile *profile = recording->profile;

  assert_warned (recording, "are estimates");
  g_assert_cmpfloat_with_epsilon (hw_test_sum (profile, "bytes", ";churn$") / 19.2e6, 1, 0.1);
  g_assert_cmpfloat_with_epsilon (hw_test_sum (profile, "allocations", ";churn$") / 6e5, 1, 0.1);
  g_assert_cmpfloat_with_epsilon (hw_test_sum (profile, "leaked", ";leak$") / 6.4e6, 1, 0.1);
  assert_sum (recording, "leaked", ";churn$", 0);
  assert_figures (recording, ";spike$", 10, 1000000, 0);

  g_assert_null (refused->profile);
  hw_assert_contains (refused->run->err, "needs the mode");
}

static gint64
find_number (const char *text, const char *pattern)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *number = NULL;
  gint64 value = 0;

  g_assert_true (g_regex_match (regex, text, 0, &match));
  number = g_match_info_fetch (match, 1);
  for (const char *c = number; *c != '\0'; c++)
    value = *c == ',' ? value : value * 10 + (*c - '0');
  return value;
}

/* sed takes no copy of its environment, which each tool adds to. */
static void
test_valgrind (void)
{
  const char *input = g_test_get_filename (G_TEST_DIST, "record/programs/heap.c", NULL);
  const char *script = "s/\\([a-z]*\\)_\\([a-z]*\\)/\\2_\\1/g";
  g_autoptr (HwTestRecording) recording = NULL;
  g_autoptr (HwTestRun) run = NULL;

  if (!hw_test_need_program ("valgrind"))
    return;

  run = hw_test_run ("valgrind", "--run-libc-freeres=no", "--undef-value-errors=no", "sed", script,
                     input);
  recording = hw_test_record (HW_TEST_PLAIN, "--mode=alloc", "--", "sed", script, input);
  assert_clean (recording);
  g_assert_cmpstr (recording->run->out, ==, run->out);
  g_assert_cmpint (find_number (run->err, "([0-9,]+) allocs"), >, 1000);
  assert_figures (recording, "", find_number (run->err, "([0-9,]+) allocs"),
                  find_number (run->err, "([0-9,]+) bytes allocated"),
                  find_number (run->err, "in use at exit: ([0-9,]+)"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  /* First, since it asks for the largest child so far. */
  g_test_add_func ("/alloc/many-stacks", test_many_stacks);
  g_test_add_func ("/alloc/basic", test_basic);
  g_test_add_func ("/alloc/with-calls", test_with_calls);
  g_test_add_func ("/alloc/operators", test_operators);
  g_test_add_data_func ("/alloc/jemalloc", "libjemalloc.so.2", test_allocator);
  g_test_add_data_func ("/alloc/tcmalloc", "libtcmalloc_minimal.so.4", test_allocator);
  g_test_add_func ("/alloc/deep-binding", test_deep_binding);
  g_test_add_func ("/alloc/deep-binding-32", test_deep_binding_32);
  g_test_add_func ("/alloc/sized-frees", test_sized_frees);
  g_test_add_func ("/alloc/linked-allocator", test_linked_allocator);
  g_test_add_func ("/alloc/address-sanitizer", test_address_sanitizer);
  g_test_add_func ("/alloc/unknown-pointers", test_unknown_pointers);
  g_test_add_func ("/alloc/threads", test_threads);
  g_test_add_func ("/alloc/fork", test_fork);
  g_test_add_func ("/alloc/same-address", test_same_address);
  g_test_add_func ("/alloc/loading", test_loading);
  g_test_add_func ("/alloc/odd-stacks", test_odd_stacks);
  g_test_add_func ("/alloc/killed", test_killed);
  g_test_add_func ("/alloc/snapshots", test_snapshots);
  g_test_add_func ("/alloc/overwritten-memory", test_overwritten_memory);
  g_test_add_func ("/alloc/full-buffer", test_full_buffer);
  g_test_add_func ("/alloc/sampling", test_sampling);
  g_test_add_func ("/alloc/valgrind", test_valgrind);
  return g_test_run ();
}
