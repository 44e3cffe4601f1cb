/* 32-bit x86 programs, alone and in one tree with 64-bit ones. */

#include "record/hw-test-record.h"

#define HEAP_32 HW_TEST_PROGRAM ("heap-32")
#define SETTING(data) ((HwTestSetting) GPOINTER_TO_INT (data))
#define MILLISECOND 1e6
#define assert_share(profile, pattern, expected, points)                                           \
  g_assert_cmpfloat_with_epsilon (hw_test_share ((profile), "cpu", (pattern)), (expected), (points))

static void
assert_clean (const HwTestRecording *recording)
{
  g_autofree char *warnings = NULL;

  hw_test_assert_recorded (recording, 0);
  warnings = hw_test_get_warnings (recording->profile);
  g_assert_cmpstr (warnings, ==, "");
  g_assert_null (strstr (recording->run->err, "ld.so"));
}

static void
test_split (gconstpointer setting)
{
  g_autoptr (HwTestRecording) recording = NULL;
  const HwProfile *profile;
  double real;

  if (!hw_test_need_32_bit ())
    return;
  recording = hw_test_record (SETTING (setting), "--", HW_TEST_SCENARIO_32, "split");
  assert_clean (recording);
  profile = recording->profile;

  assert_share (profile, ";main;split;sixty(;|$)", 60, 4);
  assert_share (profile, ";main;split;thirty(;|$)", 30, 4);
  assert_share (profile, ";main;split;ten(;|$)", 10, 4);
  g_assert_cmpfloat (hw_test_share (profile, "samples", "^_start;.*;main;"), >=, 99);
  real = g_ascii_strtod (recording->run->out + strlen ("cpu "), NULL);
  g_assert_cmpfloat_with_epsilon (hw_test_sum (profile, "cpu", ""), real, 0.05 * real);

  g_assert_null (strstr (recording->run->err, "got no"));
  if ((SETTING (setting) & HW_TEST_DENY_PERF) != 0)
    g_assert_cmpstr (profile->info.sampler, ==, "timer");
  if (g_str_equal (profile->info.sampler, "perf"))
    g_assert_cmpint (hw_test_sum (profile, "samples", ""), >, 800);
}

static void
test_system_calls (gconstpointer setting)
{
  g_autoptr (HwTestRecording) recording = NULL;

  if (!hw_test_need_32_bit ())
    return;
  recording = hw_test_record (SETTING (setting), "--", HW_TEST_SCENARIO_32, "half-in-kernel");
  assert_clean (recording);
  assert_share (recording->profile, ";main;.*;in_kernel;.*__kernel_vsyscall$", 50, 4);
  assert_share (recording->profile, ";main;.*;work(;|$)", 50, 4);
}

static void
test_fork (void)
{
  g_autoptr (HwTestRecording) recording = NULL;

  if (!hw_test_need_32_bit ())
    return;
  recording = hw_test_record (HW_TEST_AS_USER, "--", HW_TEST_SCENARIO_32, "start-every-way");
  hw_test_assert_recorded (recording, 0);
  g_assert_cmpuint (recording->profile->n_processes, ==, 4);
  g_assert_cmpfloat_with_epsilon (
      hw_test_sum (recording->profile, "cpu", ";main;.*;in_child") / MILLISECOND, 100, 20);
}

static void
test_libraries (void)
{
  g_autoptr (HwTestRecording) recording = NULL;

  if (!hw_test_need_32_bit ())
    return;
  recording =
      hw_test_record (HW_TEST_PLAIN, "--", HW_TEST_SCENARIO_32, "swap-libraries",
                      HW_TEST_PROGRAM ("libplugin-a-32.so"), HW_TEST_PROGRAM ("libplugin-b-32.so"));
  assert_clean (recording);
  assert_share (recording->profile, ";main;.*;plugin;inside_a", 75, 8);
  assert_share (recording->profile, ";main;.*;plugin;inside_b", 25, 8);
}

static void
test_old_threads (void)
{
  g_autoptr (HwTestRecording) recording = NULL;

  if (!hw_test_need_32_bit ())
    return;
  recording = hw_test_record (HW_TEST_PLAIN, "--", HW_TEST_PROGRAM ("old-threads-32"));
  hw_test_assert_recorded (recording, 0);
  g_assert_cmpfloat (hw_test_share (recording->profile, "samples", ";worker;work"), >, 80);
}

/* The 32-bit program starts a 64-bit shell, which starts one program of each kind. */
#define MIXED_TREE(script) HW_TEST_SCENARIO_32, "run", "/bin/sh", "-c", script, HW_TEST_SCENARIO
#define ONE_OF_EACH "\"$0\" work 100 && \"$0-32\" c11-thread"

static void
assert_mixed_tree (const HwProfile *profile, const char *err)
{
  static const char *const parts[] = { ";main;.*;in_parent", ";main;(just_work;)?work",
                                       ";c11_worker;work" };

  g_assert_null (strstr (err, "ld.so"));
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    g_assert_cmpfloat_with_epsilon (hw_test_sum (profile, "cpu", parts[i]) / MILLISECOND, 100, 20);
}

static void
test_mixed_tree (gconstpointer setting)
{
  static const char script[] = "unset LD_LIBRARY_PATH; " ONE_OF_EACH;
  g_autoptr (HwTestRecording) recording = NULL;

  if (!hw_test_need_32_bit ())
    return;
  recording = hw_test_record (SETTING (setting), "--", MIXED_TREE (script));
  assert_clean (recording);
  assert_mixed_tree (recording->profile, recording->run->err);
}

/* Returns the command line program in a copy of the build, which has the agents that match. */
static char *
copy_build (const char *name, const char *agents)
{
  static const char script[] = "mkdir \"$2\"; cd \"$1\"; cp -P --parents -t \"$2\" $3"
                               " src/engine/base/uninstalled src/cli/hotwick-cli"
                               " src/agent/*.so src/launch/hotwick-supervisor";
  g_autoptr (HwTestRun) run =
      hw_test_run ("sh", "-ec", script, "sh", hw_test_built (""), hw_test_scratch (name), agents);

  g_assert_cmpint (run->status, ==, 0);
  return g_build_filename (hw_test_scratch (name), "src/cli/hotwick-cli", NULL);
}

static void
test_prefix_with_space (void)
{
  const char *path = hw_test_scratch ("space.hotwick");
  g_autoptr (HwProfile) profile = NULL;
  g_autoptr (HwTestRun) run = NULL;
  g_autofree char *cli = NULL;

  if (!hw_test_need_32_bit ())
    return;
  cli = copy_build ("my apps", "src/agent/*/*.so");
  run = hw_test_run (cli, "record", "-o", path, "--", MIXED_TREE (ONE_OF_EACH));
  g_assert_cmpint (run->status, ==, 0);
  profile = hw_test_open_session (path);
  assert_mixed_tree (profile, run->err);
}

static void
test_refusals (void)
{
  g_autoptr (HwTestRecording) recording = NULL;
  g_autoptr (HwTestRun) run = NULL;
  g_autofree char *cli = NULL;

  if (!hw_test_need_32_bit ())
    return;
  cli = copy_build ("only-64", "");
  run = hw_test_run (cli, "record", "-o", hw_test_scratch ("none.hotwick"), "--sampler=agent", "--",
                     HW_TEST_SCENARIO_32);
  g_assert_cmpint (run->status, ==, 125);
  hw_assert_contains (run->err, "without its 32-bit agent");

  recording = hw_test_record (HW_TEST_PLAIN, "--sampler=agent", "--",
                              HW_TEST_PROGRAM ("restrict-static-32"));
  g_assert_cmpint (recording->run->status, ==, 125);
  hw_assert_contains (recording->run->err, "statically linked");
}

static void
test_allocations (void)
{
  g_autoptr (HwTestRecording) basic = NULL;
  g_autoptr (HwTestRecording) forked = NULL;

  if (!hw_test_need_32_bit ())
    return;
  basic = hw_test_record (HW_TEST_AS_MOST_USERS, "--mode=alloc", "--", HEAP_32, "basic");
  assert_clean (basic);
  g_assert_cmpint (hw_test_sum (basic->profile, "allocations", ""), ==, 1028);
  g_assert_cmpint (hw_test_sum (basic->profile, "bytes", "main;run_basic;churn$"), ==, 48000);
  g_assert_cmpint (hw_test_sum (basic->profile, "leaked", ""), ==, 7077);
  g_assert_cmpint (hw_test_sum (basic->profile, "peak", ""), ==, 1006300);

  forked = hw_test_record (HW_TEST_PLAIN, "--mode=alloc", "--", HEAP_32, "fork");
  hw_test_assert_recorded (forked, 0);
  g_assert_cmpint (hw_test_sum (forked->profile, "allocations", "fork_or_churn;churn$"), ==,
                   160000);
  g_assert_cmpint (hw_test_sum (forked->profile, "leaked", "in_child;leak$"), ==, 4000);
}

static void
test_other_mode (gconstpointer option)
{
  g_autoptr (HwTestRecording) recording = NULL;

  if (!hw_test_need_32_bit ())
    return;
  recording = hw_test_record (HW_TEST_PLAIN, option, "--", HW_TEST_SCENARIO_32, "c11-thread");
  g_assert_true (g_str_has_prefix (recording->run->out, "cpu "));
  g_assert_null (strstr (recording->run->err, "ld.so"));
  hw_assert_contains (recording->run->err, "is a 32-bit program");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  hw_test_add_for_each_clock ("/i386/split", test_split);
  hw_test_add_for_each_clock ("/i386/system-calls", test_system_calls);
  hw_test_add_for_each_clock ("/i386/mixed-tree", test_mixed_tree);
  g_test_add_func ("/i386/fork", test_fork);
  g_test_add_func ("/i386/libraries", test_libraries);
  g_test_add_func ("/i386/old-threads", test_old_threads);
  g_test_add_func ("/i386/prefix-with-space", test_prefix_with_space);
  g_test_add_func ("/i386/refusals", test_refusals);
  g_test_add_func ("/i386/allocations", test_allocations);
  g_test_add_data_func ("/i386/other-mode/coverage", "--mode=coverage", test_other_mode);
  g_test_add_data_func ("/i386/other-mode/calls", "--mode=calls", test_other_mode);
  return g_test_run ();
}
