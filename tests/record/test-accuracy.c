/* The numbers are right, for programs whose true profile is known. */

#include "engine/query/hw-summary.h"
#include "record/hw-test-record.h"

#define MILLISECOND 1e6
#define SETTING(data) ((HwTestSetting) GPOINTER_TO_INT (data))
#define assert_share(profile, pattern, expected, points)                                           \
  g_assert_cmpfloat_with_epsilon (hw_test_share ((profile), "cpu", (pattern)), (expected), (points))

static HwTestRecording *
record_scenario (gconstpointer setting, const char *name)
{
  HwTestRecording *recording = hw_test_record (SETTING (setting), "--", HW_TEST_SCENARIO, name);

  hw_test_assert_recorded (recording, 0);
  return recording;
}

/* Each process prints the CPU time that it really used. */
static void
assert_total (const HwTestRecording *recording)
{
  double total = (double) hw_test_sum (recording->profile, "cpu", "");
  double real = 0;

  for (const char *line = recording->run->out; (line = strstr (line, "cpu ")) != NULL; line++)
    real += g_ascii_strtod (line + strlen ("cpu "), NULL);
  g_assert_cmpfloat_with_epsilon (total, real, 0.05 * real);
}

static double
get_share_of_samples (const HwProfile *profile, const char *pattern)
{
  return hw_test_share (profile, "samples", pattern);
}

static void
assert_split (const HwTestRecording *recording)
{
  const HwProfile *profile = recording->profile;

  assert_share (profile, ";main;split;sixty(;|$)", 60, 4);
  assert_share (profile, ";main;split;thirty(;|$)", 30, 4);
  assert_share (profile, ";main;split;ten(;|$)", 10, 4);
  g_assert_cmpfloat (get_share_of_samples (profile, "^_start;.*;main;"), >=, 99);
  assert_total (recording);
}

static void
test_split (gconstpointer setting)
{
  g_autoptr (HwTestRecording) recording = record_scenario (setting, "split");
  g_autofree char *warnings = hw_test_get_warnings (recording->profile);
  g_autoptr (HwSummary) summary = hw_summary_new (recording->profile, NULL, NULL);
  double rate = 1e9 * (double) hw_test_sum (recording->profile, "samples", "") /
                (double) hw_test_sum (recording->profile, "cpu", "");

  assert_split (recording);
  g_assert_cmpfloat_with_epsilon (summary->rate, rate, rate / 20);
  g_assert_cmpstr (warnings, ==, "");
  if ((SETTING (setting) & HW_TEST_DENY_PERF) != 0)
    g_assert_cmpstr (recording->profile->info.sampler, ==, "timer");
  if (g_str_equal (recording->profile->info.sampler, "perf"))
    g_assert_cmpint (hw_test_sum (recording->profile, "samples", ""), >, 800);
}

static void
test_children_of_shell (gconstpointer setting)
{
  g_autoptr (HwTestRecording) recording = hw_test_record (
      SETTING (setting), "--", "sh", "-c", "\"$0\" split & \"$0\" split; wait", HW_TEST_SCENARIO);

  hw_test_assert_recorded (recording, 0);
  assert_split (recording);
  g_assert_cmpuint (recording->profile->n_processes, ==, 3);
}

static void
test_system_calls (gconstpointer setting)
{
  g_autoptr (HwTestRecording) recording = record_scenario (setting, "half-in-kernel");

  assert_share (recording->profile, ";in_kernel(;|$)", 50, 4);
  assert_share (recording->profile, ";work(;|$)", 50, 4);
  assert_total (recording);
}

static void
test_deep (gconstpointer setting)
{
  g_autoptr (HwTestRecording) recording = record_scenario (setting, "deep");
  const HwProfile *profile = recording->profile;
  guint32 n_in_leaf = 0;

  for (guint32 i = 0; i < profile->n_samples; i++) {
    g_autofree char *path = hw_test_stack_to_path (profile, profile->samples.stack[i]);
    const char *first = strstr (path, ";main;");
    const char *last = strstr (path, ";leaf");

    if (last != NULL) {
      g_assert_nonnull (first);
      g_assert_cmpint (last - strstr (first, ";recurse"), ==, 10000 * strlen (";recurse"));
      n_in_leaf++;
    }
  }
  g_assert_cmpuint (n_in_leaf, >, 10);
  g_assert_cmpint (profile->info.truncated_samples, ==, 0);
}

static void
test_strange_stacks (gconstpointer setting)
{
  static const char *const cases[][2] = {
    { "wide", ";main;(wide;)?(wide_frame;){30}leaf" },
    { "in-handler", "^_start;.*;main;in_handler;.*;busy_handler;work" },
    { "in-vdso", "^_start;.*;main;in_vdso" },
    { "through-jit", "^_start;.*;main;through_jit;[^;]+;called_from_jit;leaf" },
    { "small-coroutine", "^[^;[]+;coroutine;leaf" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (HwTestRecording) recording = record_scenario (setting, cases[i][0]);

    g_test_message ("%s", cases[i][0]);
    g_assert_cmpfloat (get_share_of_samples (recording->profile, cases[i][1]), >, 90);
    g_assert_cmpint (recording->profile->info.truncated_samples, ==, 0);
  }
}

static void
test_eight_threads (gconstpointer setting)
{
  g_autoptr (HwTestRecording) recording = record_scenario (setting, "eight-threads");
  const HwProfile *profile = recording->profile;

  g_assert_cmpuint (profile->n_threads, ==, 9);
  for (guint32 thread = 1; thread < 9; thread++) {
    gint64 cpu = 0;

    for (guint32 i = 0; i < profile->n_samples; i++)
      cpu += profile->samples.thread[i] == thread ? profile->samples.weights[0][i] : 0;
    g_assert_cmpfloat_with_epsilon (cpu / MILLISECOND, 100, 10);
    g_assert_true (g_str_has_prefix (profile->strings[profile->threads[thread].name], "<b>wé & "));
  }
  g_assert_cmpfloat (get_share_of_samples (profile, "^[^[].*;named_worker;work"), >, 95);
  assert_total (recording);
}

static void
test_names_of_sleepers (void)
{
  static const char *const names[] = { "by itself", "by prctl, and t", "by another" };
  g_autoptr (HwTestRecording) recording =
      hw_test_record (0, "--", HW_TEST_SCENARIO, "named-sleepers");
  const HwProfile *profile = recording->profile;

  hw_test_assert_recorded (recording, 128 + SIGKILL);
  g_assert_cmpuint (profile->n_threads, ==, 4);
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    guint n_found = 0;

    for (guint32 thread = 1; thread < profile->n_threads; thread++)
      n_found += g_str_equal (profile->strings[profile->threads[thread].name], names[i]);
    g_assert_cmpuint (n_found, ==, 1);
  }
}

static void
test_short_threads (gconstpointer setting)
{
  g_autoptr (HwTestRecording) recording = record_scenario (setting, "short-threads");

  g_assert_cmpuint (recording->profile->n_threads, ==, 10001);
  g_assert_cmpint (hw_test_sum (recording->profile, "cpu", "^\\[unsampled\\]$"), >, 0);
  g_assert_null (strstr (recording->run->err, "Some threads"));
  assert_total (recording);
}

static void
test_exec (gconstpointer setting)
{
  g_autoptr (HwTestRecording) recording = record_scenario (setting, "work-then-exec");

  assert_share (recording->profile, ";in_parent", 50, 8);
  assert_share (recording->profile, ";work(;|$)", 50, 8);
  assert_total (recording);
}

static void
test_library_at_same_address (gconstpointer setting)
{
  g_autoptr (HwTestRecording) recording =
      hw_test_record (SETTING (setting), "--", HW_TEST_SCENARIO, "swap-libraries",
                      HW_TEST_PROGRAM ("libplugin-a.so"), HW_TEST_PROGRAM ("libplugin-b.so"));

  hw_test_assert_recorded (recording, 0);
  assert_share (recording->profile, ";main;.*;plugin;inside_a", 75, 8);
  assert_share (recording->profile, ";main;.*;plugin;inside_b", 25, 8);
}

static void
test_relative_library (void)
{
  g_autoptr (HwTestRecording) recording =
      hw_test_record (HW_TEST_PLAIN, "--", HW_TEST_SCENARIO, "load-and-leave", HW_TEST_PROGRAM (""),
                      "./libplugin-a.so");

  hw_test_assert_recorded (recording, 0);
  g_assert_cmpfloat (get_share_of_samples (recording->profile, ";plugin;inside_a"), >, 90);
}

static void
test_program_replaced (void)
{
  g_autoptr (HwTestRecording) recording = hw_test_record (
      HW_TEST_PLAIN, "--", "sh", "-ec",
      "for i in 1 2 3 4 5 6 7 8; do cp \"$0\" \"$1\"; \"$1\" work 15; rm \"$1\"; cp /bin/true \"$1\"; done",
      HW_TEST_SCENARIO, hw_test_scratch ("brief & <böse> name"));

  hw_test_assert_recorded (recording, 0);
  g_assert_cmpfloat (hw_test_sum (recording->profile, "cpu", ";main;.*work") / MILLISECOND, >, 40);
  g_assert_cmpint (hw_test_sum (recording->profile, "cpu", "name\\+"), ==, 0);
}

static void
test_options (void)
{
  g_autoptr (HwTestRecording) all = hw_test_record (0, "--", HW_TEST_SCENARIO, "c11-thread");
  g_autoptr (HwTestRecording) first =
      hw_test_record (0, "--no-threads", "--", HW_TEST_SCENARIO, "c11-thread");
  g_autoptr (HwTestRecording) parent =
      hw_test_record (0, "--no-children", "--", HW_TEST_SCENARIO, "start-every-way");
  g_autoptr (HwTestRecording) shallow =
      hw_test_record (0, "--depth=5", "--interval=20000", "--", HW_TEST_SCENARIO, "wide");
  gint64 n_samples = hw_test_sum (shallow->profile, "samples", "");

  assert_share (all->profile, ";c11_worker;work", 50, 8);
  g_assert_cmpuint (first->profile->n_threads, ==, 1);
  g_assert_cmpint (hw_test_sum (first->profile, "cpu", "c11_worker"), ==, 0);
  hw_test_assert_recorded (parent, 0);
  g_assert_cmpuint (parent->profile->n_processes, ==, 1);

  g_assert_cmpint (n_samples, >=, 5);
  g_assert_cmpint (n_samples, <=, 11);
  g_assert_cmpint (shallow->profile->info.truncated_samples, ==, n_samples);
  g_assert_cmpint (hw_test_sum (shallow->profile, "samples", "^\\[truncated\\];wide_frame"), ==,
                   n_samples);
  assert_total (shallow);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  hw_test_add_for_each_clock ("/accuracy/split", test_split);
  hw_test_add_for_each_clock ("/accuracy/children-of-shell", test_children_of_shell);
  hw_test_add_for_each_clock ("/accuracy/system-calls", test_system_calls);
  hw_test_add_for_each_clock ("/accuracy/deep", test_deep);
  hw_test_add_for_each_clock ("/accuracy/strange-stacks", test_strange_stacks);
  hw_test_add_for_each_clock ("/accuracy/eight-threads", test_eight_threads);
  hw_test_add_for_each_clock ("/accuracy/short-threads", test_short_threads);
  hw_test_add_for_each_clock ("/accuracy/exec", test_exec);
  hw_test_add_for_each_clock ("/accuracy/library-at-same-address", test_library_at_same_address);
  g_test_add_func ("/accuracy/names-of-sleepers", test_names_of_sleepers);
  g_test_add_func ("/accuracy/relative-library", test_relative_library);
  g_test_add_func ("/accuracy/program-replaced", test_program_replaced);
  g_test_add_func ("/accuracy/options", test_options);
  return g_test_run ();
}
