/* Attaching with the kernel sampler and with ptrace, to processes that are started here. */

#include "record/hw-test-record.h"

#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/utsname.h>
#include <unistd.h>

#define TRACED HW_TEST_PROGRAM ("traced")
#define TRACED_32 HW_TEST_PROGRAM ("traced-32")

typedef struct {
  const char *name;
  const char *option;
  HwTestSetting setting;
} Sampler;

typedef struct {
  GSubprocess *process;
  char *pid; /* the one to attach to */
} Target;

static const Sampler kernel = { "kernel", "--sampler=auto", HW_TEST_AS_USER };
static const Sampler stopping = { "ptrace", "--sampler=ptrace", HW_TEST_AS_MOST_USERS };

static gboolean
need_sampler (const Sampler *sampler)
{
  return sampler != &kernel || hw_test_need_kernel_sampler (sampler->setting, "--loading");
}

static Target
start_target (HwTestSetting setting, const char *program, const char *scene)
{
  GSubprocess *process = hw_test_start_target (setting, program, scene);

  return (Target){ process, hw_test_read_line (process) };
}

/* It would not exit if it had been left stopped. */
static void
assert_exits_normally (Target *target)
{
  g_assert_true (g_output_stream_close (g_subprocess_get_stdin_pipe (target->process), NULL, NULL));
  g_assert_true (g_subprocess_wait_check (target->process, NULL, NULL));
  g_object_unref (target->process);
  g_free (target->pid);
}

static void
nudge (const Target *target)
{
  g_assert_cmpint (
      g_output_stream_write (g_subprocess_get_stdin_pipe (target->process), "", 1, NULL, NULL), ==,
      1);
}

static void
run_round (const Target *target)
{
  nudge (target);
  g_free (hw_test_read_line (target->process));
}

static GSubprocess *
attach (const Sampler *sampler, const Target *target, const char *path)
{
  return hw_test_start_recorder (sampler->setting, path, sampler->option, "--pid", target->pid,
                                 "--duration=100");
}

static HwProfile *
detach (GSubprocess *recorder, const char *path)
{
  g_subprocess_send_signal (recorder, SIGTERM);
  g_assert_true (g_subprocess_wait_check (recorder, NULL, NULL));
  return hw_test_open_session (path);
}

/* Records one round. @root is a pattern for the stack down to the first thread's part. */
static void
assert_split (const Sampler *sampler, const Target *target, const char *root)
{
  const char *path = hw_test_new_session_path ();
  g_autoptr (GSubprocess) recorder = attach (sampler, target, path);
  g_autofree char *sixty = g_strconcat (root, ";split;sixty", NULL);
  g_autoptr (HwProfile) profile = NULL;
  g_autofree char *warnings = NULL;

  run_round (target);
  profile = detach (recorder, path);
  g_assert_cmpfloat_with_epsilon (hw_test_share_of_seen (profile, sixty), 60, 6);
  g_assert_cmpfloat_with_epsilon (hw_test_share_of_seen (profile, "^[^[].*_split;thirty"), 30, 6);
  g_assert_cmpfloat_with_epsilon (hw_test_share_of_seen (profile, "^[^[].*_split;ten"), 10, 6);
  g_assert_cmpstr (profile->info.sampler, ==, sampler->name);
  g_assert_cmpint (profile->info.end, ==, HW_END_STOPPED);

  warnings = hw_test_get_warnings (profile);
  if (sampler == &stopping) {
    g_assert_cmpfloat_with_epsilon ((double) hw_test_sum (profile, "cpu", ""), 1e9, 1e8);
    hw_assert_contains (warnings, "at most 250 times a second");
    hw_assert_contains (warnings, "EINTR");
  }
}

static void
test_twice (gconstpointer sampler)
{
  Target target;

  if (!need_sampler (sampler))
    return;
  target = start_target (HW_TEST_AS_USER, TRACED, "split");
  assert_split (sampler, &target, "^_start;.*;main");
  assert_split (sampler, &target, "^_start;.*;main");
  assert_exits_normally (&target);
}

static void
test_32_bit (gconstpointer sampler)
{
  Target target;

  if (!hw_test_need_32_bit () || !need_sampler (sampler))
    return;
  target = start_target (HW_TEST_AS_USER, TRACED_32, "split");
  assert_split (sampler, &target, "^_start;.*;main");
  assert_exits_normally (&target);
}

static void
test_first_thread_gone (gconstpointer sampler)
{
  Target target;

  if (!need_sampler (sampler))
    return;
  target = start_target (HW_TEST_AS_USER, TRACED, "headless");
  assert_split (sampler, &target, "^[^[].*;outlive_first_thread");
  assert_exits_normally (&target);
}

/* Each program is at new addresses, and has gone before the recorder next drains. */
static void
test_brief_programs (gconstpointer sampler)
{
  const char *path = hw_test_new_session_path ();
  g_autoptr (GSubprocess) recorder = NULL;
  g_autoptr (HwProfile) profile = NULL;
  Target target;

  if (!need_sampler (sampler))
    return;
  target = start_target (HW_TEST_AS_USER, TRACED, "execs");
  recorder = attach (sampler, &target, path);
  run_round (&target);
  profile = detach (recorder, path);
  assert_exits_normally (&target);
  g_assert_cmpfloat (hw_test_share (profile, "cpu", "^_start;.*;live_again;brief_life"), >, 60);
}

static void
test_recorder_killed (gconstpointer sampler)
{
  Target target;

  if (!need_sampler (sampler))
    return;
  target = start_target (HW_TEST_AS_USER, TRACED, "signals");
  for (int round = 0; round < 4; round++) {
    g_autoptr (GSubprocess) recorder = attach (sampler, &target, hw_test_new_session_path ());

    g_subprocess_force_exit (recorder);
    g_assert_true (g_subprocess_wait (recorder, NULL, NULL));
  }
  assert_exits_normally (&target);
}

/* Only root can choose a new process's id. */
static void
test_reused_pid (gconstpointer data)
{
  const char *path = hw_test_new_session_path ();
  Sampler sampler = *(const Sampler *) data;
  g_autoptr (GSubprocess) recorder = NULL;
  g_autoptr (HwProfile) profile = NULL;
  Target target;

  if (!hw_test_need_root () || !need_sampler (data))
    return;
  sampler.setting &= ~HW_TEST_AS_USER;
  target = start_target (HW_TEST_PLAIN, TRACED, "reuse");
  recorder = attach (&sampler, &target, path);
  nudge (&target);
  g_assert_true (g_subprocess_wait_check (recorder, NULL, NULL));
  assert_exits_normally (&target);

  profile = hw_test_open_session (path);
  g_assert_true (profile->info.complete);
  g_assert_cmpint (profile->info.end, ==, HW_END_UNKNOWN);
  g_assert_cmpint (hw_test_sum (profile, "samples", "impostor"), ==, 0);
}

static void
assert_refused (HwTestSetting setting, const char *option, const char *pid, const char *cause)
{
  g_autoptr (HwTestRecording) recording = hw_test_record (setting, option, "--pid", pid);

  hw_assert_contains (recording->run->err, cause);
  g_assert_cmpint (recording->run->status, ==, 125);
  g_assert_null (recording->profile);
}

static void
test_gone (gconstpointer data)
{
  const Sampler *sampler = data;
  Target target = start_target (HW_TEST_AS_USER, TRACED, "zombie");

  assert_refused (sampler->setting, sampler->option, "2147483647", "no such process");
  assert_refused (sampler->setting, sampler->option, target.pid, "it has exited");
  assert_exits_normally (&target);
}

/* The exit falls before, in and after the steps of attaching. */
static void
test_exit_while_attaching (gconstpointer data)
{
  static const char script[] = "sleep \"$1\" & exec \"$0\" record \"$2\" -o \"$3\" --pid=$!";
  const Sampler *sampler = data;

  for (int delay = 0; delay < 40 && (delay > 0 || need_sampler (sampler)); delay += 2) {
    g_autofree char *seconds = g_strdup_printf ("0.%03d", delay);
    const char *path = hw_test_new_session_path ();
    g_autoptr (HwTestRun) run = hw_test_run (
        "sh", "-c", script, hw_test_built ("src/cli/hotwick-cli"), seconds, sampler->option, path);
    g_autoptr (HwProfile) profile = hw_test_open_session (path);

    g_assert_cmpint (run->status, ==, profile != NULL ? 0 : 125);
    if (profile != NULL)
      g_assert_true (profile->info.complete);
    else
      hw_assert_contains (run->err, "exited");
  }
}

static void
test_other_user (gconstpointer data)
{
  const Sampler *sampler = data;
  Target target;

  if (!hw_test_need_root ())
    return;
  target = start_target (HW_TEST_PLAIN, TRACED, "split");
  assert_refused (sampler->setting, sampler->option, target.pid, "belongs to another user");
  assert_exits_normally (&target);
}

static void
test_wrong_options (void)
{
  Target target = start_target (HW_TEST_PLAIN, TRACED, "split");

  assert_refused (HW_TEST_PLAIN, "--mode=alloc", target.pid, "start the program itself");
  assert_refused (HW_TEST_PLAIN, "--all", target.pid, "neither a program nor --all");
  assert_refused (HW_TEST_DENY_PERF, "--mode=cpu", target.pid, "Or add --sampler=ptrace");
  assert_exits_normally (&target);
}

/* With perf, nothing is missing. Without it, nothing is offered that would fail in its turn. */
static void
test_ptrace_denied (void)
{
  const Sampler sampler = { "kernel", "--sampler=auto", HW_TEST_AS_USER | HW_TEST_DENY_TRACE };
  Target target = start_target (HW_TEST_AS_USER, TRACED, "split");
  g_autoptr (HwTestRecording) denied =
      hw_test_record (sampler.setting | HW_TEST_DENY_PERF, "--pid", target.pid);

  g_assert_cmpint (denied->run->status, ==, 125);
  hw_assert_contains (denied->run->err, "The kernel sampler is not allowed");
  hw_assert_contains (denied->run->err, "ptrace cannot stand in");
  g_assert_null (strstr (denied->run->err, "--sampler=ptrace"));
  assert_refused (sampler.setting, stopping.option, target.pid, "with ptrace: ");

  if (need_sampler (&kernel))
    assert_split (&sampler, &target, "^_start;.*;main");
  assert_exits_normally (&target);
}

static void
test_debugger (void)
{
  Target target = start_target (HW_TEST_PLAIN, TRACED, "split");

  g_assert_no_errno (
      (int) ptrace (PTRACE_SEIZE, (pid_t) g_ascii_strtoll (target.pid, NULL, 10), NULL, NULL));
  assert_refused (HW_TEST_PLAIN, stopping.option, target.pid, "a debugger or tracer is attached");
  assert_exits_normally (&target);
}

/* The recorder is suspended for a whole round, and no later sample brings news of the loss. */
static void
test_lost_samples (void)
{
  const char *path = hw_test_new_session_path ();
  g_autoptr (GSubprocess) recorder = NULL;
  g_autoptr (HwProfile) profile = NULL;
  g_autofree char *warnings = NULL;
  struct utsname system;
  Target target;

  g_assert_no_errno (uname (&system));
  if (strverscmp (system.release, "6.0") < 0) {
    g_test_skip ("This kernel cannot be asked how many samples it has lost");
    return;
  }
  if (!need_sampler (&kernel))
    return;

  target = start_target (HW_TEST_AS_USER, TRACED, "computes");
  recorder = attach (&kernel, &target, path);
  g_subprocess_send_signal (recorder, SIGSTOP);
  run_round (&target);
  g_subprocess_send_signal (recorder, SIGCONT);
  profile = detach (recorder, path);
  assert_exits_normally (&target);

  g_test_message ("%d samples were lost", (int) profile->info.lost_samples);
  g_assert_cmpint (profile->info.lost_samples, >, 0);
  g_assert_cmpfloat_with_epsilon (
      (double) (profile->info.lost_samples + hw_test_sum (profile, "samples", "")), 1000, 100);
  warnings = hw_test_get_warnings (profile);
  hw_assert_contains (warnings, "Samples were lost");
}

static void
add_for_each_sampler (const char *name, GTestDataFunc test)
{
  g_autofree char *with_kernel = g_strconcat ("/attach/kernel/", name, NULL);
  g_autofree char *with_ptrace = g_strconcat ("/attach/ptrace/", name, NULL);

  g_test_add_data_func (with_kernel, &kernel, test);
  g_test_add_data_func (with_ptrace, &stopping, test);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_for_each_sampler ("twice", test_twice);
  add_for_each_sampler ("32-bit", test_32_bit);
  add_for_each_sampler ("first-thread-gone", test_first_thread_gone);
  add_for_each_sampler ("brief-programs", test_brief_programs);
  add_for_each_sampler ("recorder-killed", test_recorder_killed);
  add_for_each_sampler ("reused-pid", test_reused_pid);
  add_for_each_sampler ("gone", test_gone);
  add_for_each_sampler ("exit-while-attaching", test_exit_while_attaching);
  add_for_each_sampler ("other-user", test_other_user);
  g_test_add_func ("/attach/kernel/lost-samples", test_lost_samples);
  g_test_add_func ("/attach/ptrace/debugger", test_debugger);
  g_test_add_func ("/attach/ptrace-denied", test_ptrace_denied);
  g_test_add_func ("/attach/wrong-options", test_wrong_options);
  return g_test_run ();
}
