/* The ptrace sampler, on processes that are started here. */

#include "record/hw-test-record.h"

#include <gio/gio.h>
#include <glib/gstdio.h>
#include <sys/ptrace.h>

static GSubprocess *
start_target (const char *scene, const char *file)
{
  GSubprocess *target = g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL,
                                          HW_TEST_PROGRAM ("traced"), scene, file, NULL);
  g_autoptr (GBytes) line =
      g_input_stream_read_bytes (g_subprocess_get_stdout_pipe (target), 1, NULL, NULL);

  g_assert_cmpuint (g_bytes_get_size (line), ==, 1);
  return target;
}

static GSubprocess *
start_recorder (GSubprocess *target, const char *path)
{
  return g_subprocess_new (G_SUBPROCESS_FLAGS_STDERR_SILENCE, NULL, HW_TEST_PROGRAM ("restrict"),
                           "--deny-perf", hw_test_built ("src/cli/hotwick-cli"), "record", "-o",
                           path, "--sampler=ptrace", "--pid", g_subprocess_get_identifier (target),
                           NULL);
}

static const char *
make_flag (void)
{
  g_assert_true (g_file_set_contents (hw_test_scratch ("flag"), "", 0, NULL));
  return hw_test_scratch ("flag");
}

/* It would not exit if it had been left stopped. */
static void
assert_unharmed (GSubprocess *target, const char *flag)
{
  g_assert_no_errno (g_remove (flag));
  g_assert_true (g_subprocess_wait_check (target, NULL, NULL));
}

static void
test_split (void)
{
  const char *path = hw_test_scratch ("split.hotwick");
  g_autoptr (GSubprocess) target = start_target ("split", path);
  g_autoptr (GSubprocess) recorder = start_recorder (target, path);
  g_autoptr (HwProfile) profile = NULL;
  g_autofree char *warnings = NULL;

  g_assert_true (g_subprocess_wait_check (recorder, NULL, NULL));
  g_assert_true (g_subprocess_wait_check (target, NULL, NULL));
  profile = hw_test_open_session (path);
  warnings = hw_test_get_warnings (profile);

  g_assert_cmpfloat_with_epsilon (hw_test_share (profile, "cpu", "^[^[].*;split;sixty"), 60, 6);
  g_assert_cmpfloat_with_epsilon (hw_test_share (profile, "cpu", "^[^[].*;split;thirty"), 30, 6);
  g_assert_cmpfloat_with_epsilon (hw_test_share (profile, "cpu", "^[^[].*;split;ten"), 10, 6);
  g_assert_cmpfloat_with_epsilon ((double) hw_test_sum (profile, "cpu", ""), 1e9, 1e8);
  g_assert_cmpstr (profile->info.sampler, ==, "ptrace");
  hw_assert_contains (warnings, "at most 250 times a second");
  hw_assert_contains (warnings, "EINTR");
}

static void
test_detach_and_kill (void)
{
  const char *flag = make_flag ();
  g_autoptr (GSubprocess) target = start_target ("signals", flag);
  g_autoptr (HwTestRecording) recording =
      hw_test_record (HW_TEST_DENY_PERF, "--sampler=ptrace", "--duration=1", "--pid",
                      g_subprocess_get_identifier (target));

  hw_test_assert_recorded (recording, 0);
  g_assert_cmpint (hw_test_sum (recording->profile, "samples", "^_start;.*;main"), >, 0);

  for (char name[] = "a.hotwick"; name[0] < 'e'; name[0]++) {
    g_autoptr (GSubprocess) recorder = start_recorder (target, hw_test_scratch (name));

    while (!g_file_test (hw_test_scratch (name), G_FILE_TEST_EXISTS)) {
      g_assert_nonnull (g_subprocess_get_identifier (recorder));
      g_usleep (1000);
    }
    g_subprocess_force_exit (recorder);
    g_assert_true (g_subprocess_wait (recorder, NULL, NULL));
  }
  assert_unharmed (target, flag);
}

static void
test_refusals (void)
{
  const char *flag = make_flag ();
  g_autoptr (GSubprocess) target = start_target ("signals", flag);
  const char *pid = g_subprocess_get_identifier (target);
  g_autoptr (HwTestRecording) unasked = hw_test_record (HW_TEST_DENY_PERF, "--pid", pid);
  g_autoptr (HwTestRecording) started = hw_test_record (0, "--sampler=ptrace", "--", "true");

  assert_unharmed (target, flag);
  g_assert_cmpint (unasked->run->status, ==, 125);
  hw_assert_contains (unasked->run->err, "--sampler=ptrace");
  g_assert_null (started->profile);
  hw_assert_contains (started->run->err, "--pid");
}

static void
test_debugger (void)
{
  g_autoptr (GSubprocess) target = start_target ("split", hw_test_scratch ("never"));
  const char *pid = g_subprocess_get_identifier (target);
  g_autoptr (HwTestRecording) recording = NULL;

  g_assert_no_errno (
      (int) ptrace (PTRACE_SEIZE, (pid_t) g_ascii_strtoll (pid, NULL, 10), NULL, NULL));
  recording = hw_test_record (HW_TEST_PLAIN, "--sampler=ptrace", "--pid", pid);
  g_subprocess_force_exit (target);
  g_assert_cmpint (recording->run->status, ==, 125);
  hw_assert_contains (recording->run->err, "a debugger or tracer is attached");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/split", test_split);
  g_test_add_func ("/detach-and-kill", test_detach_and_kill);
  g_test_add_func ("/refusals", test_refusals);
  g_test_add_func ("/debugger", test_debugger);
  return g_test_run ();
}
