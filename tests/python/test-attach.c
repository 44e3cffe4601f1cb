/* Python programs that are already running. */

#include "python/hw-test-python.h"

#include <signal.h>

#define MISSED "\\[Python, not read\\]"

/* Records one playing of @scene, and sets @output to what that printed. */
static HwProfile *
record (HwTestSetting setting, const char *sampler, const char *python, const char *scene,
        char **output)
{
  g_autoptr (GSubprocess) target =
      hw_test_start_target (HW_TEST_AS_USER, python, "-I", hw_test_get_scenes (), "serve", scene);
  g_autofree char *ready = hw_test_read_line (target);
  g_autofree char *pid = g_strconcat ("--pid=", g_subprocess_get_identifier (target), NULL);
  const char *path = hw_test_new_session_path ();
  g_autoptr (GSubprocess) recorder = hw_test_start_recorder (setting, path, sampler, pid);

  g_assert_true (
      g_output_stream_write_all (g_subprocess_get_stdin_pipe (target), "\n", 1, NULL, NULL, NULL));
  *output = hw_test_read_line (target);
  g_subprocess_send_signal (recorder, SIGINT);
  g_assert_true (g_subprocess_wait (recorder, NULL, NULL));
  g_assert_true (g_subprocess_communicate_utf8 (target, "", NULL, NULL, NULL, NULL));
  g_assert_true (g_subprocess_get_successful (target));
  return hw_test_open_session (path);
}

static void
check_split (HwTestSetting setting, const char *sampler, const char *python)
{
  g_autofree char *output = NULL;
  g_autoptr (HwProfile) profile = record (setting, sampler, python, "threaded", &output);

  hw_test_assert_split (profile, output,
                        hw_test_sum (profile, "cpu", MISSED "|^\\[(unsampled|kernel, not)"));
  g_assert_true (hw_test_has_thread (profile, "worker"));
}

static void
test_kernel (const char *python)
{
  if (hw_test_need_kernel_sampler (HW_TEST_AS_USER, "--sampler=kernel"))
    check_split (HW_TEST_AS_USER, "--sampler=auto", python);
}

static void
test_ptrace (const char *python)
{
  check_split (HW_TEST_AS_MOST_USERS, "--sampler=ptrace", python);
}

/* The thread is often asleep by the time that its frames are read. */
static void
test_bursts (const char *python)
{
  g_autofree char *output = NULL;
  g_autoptr (HwProfile) profile = NULL;

  if (!hw_test_need_kernel_sampler (HW_TEST_AS_USER, "--sampler=kernel"))
    return;
  profile = record (HW_TEST_AS_USER, "--sampler=auto", python, "bursts", &output);
  g_test_message ("%.1f%% not read", hw_test_share (profile, "cpu", MISSED));
  g_assert_cmpfloat (hw_test_share (profile, "cpu", ";bursts;timed;light$"), >, 0);
  g_assert_cmpfloat (hw_test_sum_at_line (profile, "cpu", "pause"), <,
                     0.1 * hw_test_get_spent (output, "light"));
}

static void
test_denied (const char *python)
{
  g_autofree char *output = NULL, *warnings = NULL;
  g_autoptr (HwProfile) profile = NULL;

  if (!hw_test_need_kernel_sampler (HW_TEST_AS_USER, "--sampler=kernel"))
    return;
  profile = record (HW_TEST_AS_USER | HW_TEST_DENY_DEBUGGING, "--sampler=auto", python, "threaded",
                    &output);
  warnings = hw_test_get_warnings (profile);
  hw_assert_contains (warnings, "Python functions are missing from “/");
  hw_assert_contains (warnings, "if Hotwick starts the program");
  g_assert_cmpfloat (hw_test_share_of_seen (profile, "^[^[].*_PyEval_EvalFrameDefault"), >, 80);
  g_assert_cmpint (hw_test_sum (profile, "cpu", "heavy|" MISSED), ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  hw_test_add_for_pythons ("/python/attach/kernel", "3.10 3.12 3.13 3.14", test_kernel);
  hw_test_add_for_pythons ("/python/attach/ptrace", "3.14", test_ptrace);
  hw_test_add_for_pythons ("/python/attach/bursts", "", test_bursts);
  hw_test_add_for_pythons ("/python/attach/denied", "", test_denied);
  return g_test_run ();
}
