/* Every sampler names the code that a process lists in its perf map. */

#include "record/hw-test-record.h"

#include <glib/gstdio.h>

static void
remove_map (const char *pid)
{
  g_autofree char *path = g_strdup_printf ("/tmp/perf-%lu.map", strtoul (pid, NULL, 10));

  g_assert_no_errno (g_remove (path));
}

static double
get_named_share (const HwTestRecording *recording)
{
  hw_test_assert_recorded (recording, 0);
  g_assert_cmpint (hw_test_sum (recording->profile, "samples", ""), >, 10);
  return hw_test_share (recording->profile, "samples", ";main;made_here$");
}

static double
record_started (HwTestSetting setting, const char *sampler, const char *when)
{
  g_autoptr (HwTestRecording) recording =
      hw_test_record (setting, sampler, "--", HW_TEST_PROGRAM ("listed"), when, "300");

  remove_map (recording->run->out);
  return get_named_share (recording);
}

static void
check_started (HwTestSetting setting, const char *sampler)
{
  g_assert_cmpfloat (record_started (setting, sampler, "first"), >, 90);
  g_assert_cmpfloat (record_started (setting, sampler, "last"), >, 90);
  g_assert_cmpfloat (record_started (setting, sampler, "stale"), ==, 0);
}

static void
test_agent (gconstpointer setting)
{
  check_started (GPOINTER_TO_INT (setting), "--sampler=agent");
}

static void
test_kernel (void)
{
  if (hw_test_need_kernel_sampler (HW_TEST_AS_USER, "--sampler=kernel"))
    check_started (HW_TEST_AS_USER, "--sampler=kernel");
}

static void
test_ptrace (void)
{
  g_autoptr (GSubprocess) target =
      hw_test_start_target (HW_TEST_PLAIN, HW_TEST_PROGRAM ("listed"), "first", "60000");
  g_autofree char *pid = hw_test_read_line (target);
  g_autoptr (HwTestRecording) recording =
      hw_test_record (HW_TEST_PLAIN, "--sampler=ptrace", "--duration=1", "--pid", pid);

  g_subprocess_force_exit (target);
  remove_map (pid);
  g_assert_cmpfloat (get_named_share (recording), >, 90);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  hw_test_add_for_each_clock ("/perf-map/agent", test_agent);
  g_test_add_func ("/perf-map/kernel", test_kernel);
  g_test_add_func ("/perf-map/ptrace", test_ptrace);
  return g_test_run ();
}
