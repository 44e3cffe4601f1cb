/* What a recording lacks has its true width, and is never called complete. */

#include "engine/linux/hw-rights.h"
#include "record/hw-test-record.h"

#include <glib/gstdio.h>
#include <signal.h>

#define CLI hw_test_built ("src/cli/hotwick-cli")
#define IN_KERNEL "^\\[kernel, not sampled\\]$"

static gboolean
need_blind_sampler (void)
{
  if (hw_rights_read ().paranoid < 2) {
    g_test_skip ("Here any user may sample the kernel");
    return FALSE;
  }
  return hw_test_need_kernel_sampler (HW_TEST_AS_USER, "--loading");
}

/* A scenario ends by printing its own CPU time. */
static double
parse_cpu (const char *output)
{
  hw_assert_contains (output, "cpu ");
  return g_ascii_strtod (g_strrstr (output, "cpu ") + strlen ("cpu "), NULL);
}

static void
assert_total (const HwProfile *profile, double used)
{
  g_assert_cmpfloat_with_epsilon ((double) hw_test_sum (profile, "cpu", "") / used, 1, 0.1);
}

static void
assert_half_in_kernel (const HwProfile *profile, const char *path, double used)
{
  g_autoptr (HwTestRun) text = hw_test_run (CLI, "info", path);
  g_autoptr (HwTestRun) json = hw_test_run (CLI, "info", "--json", path);

  assert_total (profile, used);
  g_assert_cmpfloat_with_epsilon (hw_test_share (profile, "cpu", IN_KERNEL), 50, 8);
  g_assert_cmpfloat_with_epsilon (hw_test_share (profile, "cpu", ";main;.*work"), 50, 8);
  hw_assert_contains (text->out, "Kernel, not sampled");
  g_assert_true (g_regex_match_simple ("Complete stacks +[45][0-9]\\.", text->out, 0, 0));
  g_assert_true (g_regex_match_simple ("\"complete_percent\": [45][0-9]\\b", json->out, 0, 0));
}

static void
test_started (void)
{
  g_autoptr (HwTestRecording) recording = NULL;

  if (!need_blind_sampler ())
    return;
  recording = hw_test_record (HW_TEST_AS_USER, "--sampler=kernel", "--", HW_TEST_SCENARIO,
                              "half-in-kernel");
  hw_test_assert_recorded (recording, 0);
  assert_half_in_kernel (recording->profile, recording->path, parse_cpu (recording->run->out));
}

/* The system time from before the attach must not count. */
static void
test_attached (void)
{
  static const char script[] = "i=0; while [ $i -lt 30000 ]; do : </dev/null; i=$((i+1)); done;"
                               " echo $$; read line; \"$0\" half-in-kernel";
  const char *path = hw_test_new_session_path ();
  g_autoptr (GSubprocess) target = NULL;
  g_autoptr (GSubprocess) recorder = NULL;
  g_autoptr (HwProfile) profile = NULL;
  g_autofree char *pid = NULL;
  g_autofree char *last = NULL;

  if (!need_blind_sampler ())
    return;
  target = hw_test_start_target (HW_TEST_AS_USER, "sh", "-c", script, HW_TEST_SCENARIO);
  pid = g_strchomp (hw_test_read_line (target));
  recorder = hw_test_start_recorder (HW_TEST_AS_USER, path, "--pid", pid);
  g_assert_true (g_output_stream_close (g_subprocess_get_stdin_pipe (target), NULL, NULL));
  last = hw_test_read_line (target);
  g_assert_true (g_subprocess_wait_check (target, NULL, NULL));
  g_assert_true (g_subprocess_wait_check (recorder, NULL, NULL));

  profile = hw_test_open_session (path);
  assert_half_in_kernel (profile, path, parse_cpu (last));
}

static void
test_ptrace_children (void)
{
  const char *path = hw_test_new_session_path ();
  g_autoptr (GSubprocess) target = NULL;
  g_autoptr (GSubprocess) recorder = NULL;
  g_autoptr (HwTestRun) gate = NULL;
  g_autofree char *pid = NULL;

  if (!hw_test_need_root ())
    return;
  target = hw_test_start_target (HW_TEST_PLAIN, "sh", "-c",
                                 "echo $$; read line; \"$0\" work 50; read line", HW_TEST_SCENARIO);
  pid = g_strchomp (hw_test_read_line (target));
  recorder = hw_test_start_recorder (HW_TEST_PLAIN, path, "--sampler=ptrace", "--pid", pid);
  g_assert_cmpint (
      g_output_stream_write (g_subprocess_get_stdin_pipe (target), "\n", 1, NULL, NULL), ==, 1);
  g_free (hw_test_read_line (target));
  g_subprocess_send_signal (recorder, SIGTERM);
  g_assert_true (g_subprocess_wait_check (recorder, NULL, NULL));
  g_subprocess_force_exit (target);

  gate = hw_test_run (CLI, "diff", path, path, "--fail-above=5");
  hw_assert_contains (gate->err, "part of it is missing");
  g_assert_cmpint (gate->status, ==, 1);
}

static void
test_short_threads (void)
{
  g_autoptr (HwTestRecording) recording = NULL;

  if (!hw_test_need_kernel_sampler (HW_TEST_AS_USER, "--loading"))
    return;
  recording = hw_test_record (HW_TEST_AS_USER, "--sampler=kernel", "--interval=20000", "--",
                              HW_TEST_SCENARIO, "short-threads");
  hw_test_assert_recorded (recording, 0);
  assert_total (recording->profile, parse_cpu (recording->run->out));
}

/* Runs hotwick-cli as a user who may sample no system call, with a stand-in for pkexec. The user
 * keeps the one capability by which the stand-in becomes root. */
static HwTestRun *
record_asking (const char *pkexec, const char *path, const char *script)
{
  const char *stand_in = hw_test_scratch_write ("bin/pkexec", pkexec);
  g_autofree char *search = g_strconcat ("PATH=", hw_test_scratch ("bin"), ":/usr/bin:/bin", NULL);

  g_assert_no_errno (g_chmod (stand_in, 0755));
  g_assert_no_errno (g_chmod (hw_test_scratch ("bin"), 0755));
  return hw_test_run ("env", "--chdir=/", "--default-signal=PIPE", search, "setpriv",
                      "--reuid=65534", "--regid=65534", "--clear-groups", "--inh-caps=+setuid",
                      "--ambient-caps=+setuid", CLI, "record", "--ask-rights", "-o", path, "--",
                      "sh", "-c", script, HW_TEST_SCENARIO);
}

static void
test_ask_rights (void)
{
  const char *path = hw_test_new_session_path ();
  g_autoptr (HwProfile) profile = NULL;
  g_autoptr (HwTestRun) refused = NULL;
  g_autoptr (HwTestRun) run = NULL;

  if (!hw_test_need_root () || !hw_test_need_program ("setpriv") || !need_blind_sampler ())
    return;

  refused = record_asking ("#!/bin/sh\nexit 126\n", path, "echo ran");
  g_assert_cmpint (refused->status, ==, 125);
  g_assert_cmpstr (refused->out, ==, "");
  hw_assert_contains (refused->err, "cancelled");

  run = record_asking (
      "#!/bin/sh\n[ $2 = program ] && PKEXEC_UID=65534 exec setpriv --reuid=0 \"$@\"\n", path,
      "id -u; \"$0\" half-in-kernel; kill -PIPE $$");
  g_test_message ("%s", run->err);
  g_assert_cmpint (run->status, ==, 128 + SIGPIPE);
  g_assert_true (g_str_has_prefix (run->out, "65534\n"));

  profile = hw_test_open_session (path);
  assert_total (profile, parse_cpu (run->out));
  g_assert_cmpint (hw_test_sum (profile, "cpu", IN_KERNEL), ==, 0);
  g_assert_cmpfloat_with_epsilon (hw_test_share (profile, "cpu", ";main;.*;in_kernel"), 50, 8);
  for (guint32 i = 0; i < profile->n_samples; i++) {
    const HwProcessInfo *process =
        &profile->processes[profile->threads[profile->samples.thread[i]].process];

    g_assert_false (g_str_has_prefix (profile->strings[process->name], "hotwick"));
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/missing/started", test_started);
  g_test_add_func ("/missing/attached", test_attached);
  g_test_add_func ("/missing/ptrace-children", test_ptrace_children);
  g_test_add_func ("/missing/short-threads", test_short_threads);
  g_test_add_func ("/missing/ask-rights", test_ask_rights);
  return g_test_run ();
}
