/* Static programs where perf is denied: the tracer follows them, and they must not notice. */

#include "engine/linux/hw-procfs.h"
#include "record/hw-test-record.h"

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define FOLLOWED HW_TEST_PROGRAM ("followed")
#define STATIC_SCENARIO HW_TEST_PROGRAM ("scenario-static")
#define OTHER_USER 65533

#define record(...) check (hw_test_record (HW_TEST_AS_MOST_USERS, "--", __VA_ARGS__))

static HwTestRecording *
check (HwTestRecording *recording)
{
  hw_test_assert_recorded (recording, 0);
  g_assert_cmpstr (recording->profile->info.sampler, ==, "ptrace");
  return recording;
}

static void
assert_sampled (const HwProfile *profile, const char *pattern)
{
  g_assert_cmpint (hw_test_sum (profile, "samples", pattern), >, 0);
}

/* The scenario checks its own behaviour. */
static void
test_scenario (gconstpointer data)
{
  const char *const *scenario = data;
  g_autoptr (HwTestRecording) recording = record (STATIC_SCENARIO, scenario[0]);

  assert_sampled (recording->profile, scenario[1]);
}

static void
test_threads (gconstpointer name)
{
  g_autofree char *relative = g_strconcat ("tests/record/programs/", name, NULL);
  g_autoptr (HwTestRecording) recording = NULL;

  if (g_str_has_suffix (name, "-32") && !hw_test_need_32_bit ())
    return;
  recording = record (hw_test_built (relative), "threads");
  assert_sampled (recording->profile, "start_thread;work_in_thread;work$");
  g_assert_cmpint (hw_test_sum (recording->profile, "cpu", ""), >=, 100000000);
  g_assert_false (recording->profile->info.lacks_data);
}

static void
test_exec (void)
{
  g_autoptr (HwTestRecording) recording =
      record (FOLLOWED, "start", FOLLOWED, "replace-from-thread", "/bin/sh", "-c",
              "exec env -i \"$0\" threads", FOLLOWED);
  g_autoptr (HwTestRecording) alone = check (hw_test_record (
      HW_TEST_AS_MOST_USERS, "--no-children", "--", FOLLOWED, "start", FOLLOWED, "threads"));

  assert_sampled (recording->profile, "start_thread;work_in_thread;work$");
  g_assert_cmpint (hw_test_sum (alone->profile, "cpu", "work"), ==, 0);
  g_assert_cmpuint (alone->profile->n_processes, ==, 1);
}

static void
test_ignored_signals (void)
{
  hw_test_recording_free (record (FOLLOWED, "ignore-signals"));
}

static void
test_other_tracers (void)
{
  g_autoptr (HwTestRecording) debugger = record (FOLLOWED, "debug-child");
  g_autoptr (HwTestRecording) sanitized =
      record (FOLLOWED, "start", HW_TEST_PROGRAM ("scenario-with-asan"), "work", "100");

  hw_assert_contains (debugger->run->err, "needs ptrace for itself");
  hw_assert_contains (sanitized->run->err, "needs ptrace for itself");
  g_assert_cmpint (hw_test_sum (sanitized->profile, "cpu", "^\\[not recorded\\]"), >=, 90000000);
  g_assert_true (sanitized->profile->info.lacks_data);
}

static void
test_filter (void)
{
  g_autoptr (HwTestRecording) recording = record (FOLLOWED, "forbid-timers");

  hw_assert_contains (recording->run->err, "could not be given a timer");
  g_assert_cmpint (hw_test_sum (recording->profile, "cpu", "^\\[unsampled\\]"), >=, 100000000);
}

/* Denying perf would also take away the bit's effect. */
static void
assert_gains_rights (const char *way, mode_t mode)
{
  const char *program = hw_test_scratch ("set-uid");
  g_autoptr (HwTestRun) copy = hw_test_run ("cp", FOLLOWED, program);
  g_autoptr (HwTestRecording) recording = NULL;

  g_assert_no_errno (chown (program, OTHER_USER, OTHER_USER));
  g_assert_no_errno (chmod (program, mode));
  recording = check (hw_test_record (HW_TEST_AS_USER, "--sampler=ptrace", "--", "env", "WORD=two",
                                     FOLLOWED, way, program, "identity", "one"));
  g_assert_cmpstr (recording->run->out, ==, "set-uid " G_STRINGIFY (OTHER_USER) " one two\n");
  hw_assert_contains (recording->run->err, "“set-uid” and its children were not recorded");
}

static void
test_set_uid (void)
{
  struct statvfs volume;

  if (!hw_test_need_root ())
    return;
  g_assert_no_errno (statvfs (hw_test_scratch (""), &volume));
  if ((volume.f_flag & ST_NOSUID) != 0) {
    hw_test_missing ("A temporary folder that allows set-uid programs");
    return;
  }

  assert_gains_rights ("start", 04755);
  assert_gains_rights ("start", 04711);
  assert_gains_rights ("replace", 04755);
}

typedef struct {
  GSubprocess *recorder;
  const char *path;
  guint32 pid;
} Server;

static guint32
find_tracer (guint32 pid)
{
  g_autofree char *status = hw_procfs_read (pid, "status", NULL);

  g_assert_nonnull (status);
  return g_ascii_strtoull (strstr (status, "TracerPid:") + strlen ("TracerPid:"), NULL, 10);
}

static Server
start_server (void)
{
  Server self = { .path = hw_test_new_session_path () };
  g_autofree char *line = NULL;

  self.recorder =
      hw_test_start_target (HW_TEST_AS_MOST_USERS, hw_test_built ("src/cli/hotwick-cli"), "record",
                            "-o", self.path, "--", FOLLOWED, "serve", "threads");
  line = hw_test_read_line (self.recorder);
  self.pid = g_ascii_strtoull (line, NULL, 10);
  g_assert_cmpuint (find_tracer (self.pid), !=, 0);
  return self;
}

static void
run_rounds (const Server *self, int n_rounds)
{
  for (int i = 0; i < n_rounds; i++) {
    g_assert_cmpint (
        g_output_stream_write (g_subprocess_get_stdin_pipe (self->recorder), "", 1, NULL, NULL), ==,
        1);
    g_free (hw_test_read_line (self->recorder));
  }
}

/* Returns the recorder's status. */
static int
finish (Server *self)
{
  g_autoptr (GSubprocess) recorder = self->recorder;
  g_autofree char *line = NULL;

  g_assert_true (g_output_stream_close (g_subprocess_get_stdin_pipe (recorder), NULL, NULL));
  line = hw_test_read_line (recorder);
  g_assert_cmpstr (line, ==, "done");
  g_assert_true (g_subprocess_wait (recorder, NULL, NULL));
  return g_subprocess_get_status (recorder);
}

static void
test_recorder_stopped (void)
{
  Server server = start_server ();
  pid_t recorder =
      (pid_t) g_ascii_strtoll (g_subprocess_get_identifier (server.recorder), NULL, 10);
  g_autoptr (HwProfile) profile = NULL;

  g_assert_no_errno (kill (recorder, SIGSTOP));
  run_rounds (&server, 10);
  g_assert_no_errno (kill (recorder, SIGCONT));
  g_assert_cmpint (finish (&server), ==, 0);

  profile = hw_test_open_session (server.path);
  assert_sampled (profile, ";serve;work$");
  g_assert_cmpint (hw_test_sum (profile, "cpu", ""), >=, 11 * 50000000);
}

static void
test_recorder_killed (void)
{
  Server server = start_server ();

  g_subprocess_force_exit (server.recorder);
  while (find_tracer (server.pid) != 0)
    g_usleep (1000);
  run_rounds (&server, 2);
  g_assert_cmpint (finish (&server), ==, SIGKILL);
}

/* It is busy with new threads, so the blow often falls while it is setting one up. */
static void
test_tracer_killed (void)
{
  for (int i = 0; i < 4; i++) {
    Server server = start_server ();
    g_autoptr (HwProfile) profile = NULL;
    g_autofree char *warnings = NULL;
    pid_t tracer = (pid_t) find_tracer (server.pid);

    g_assert_cmpint (tracer, >, 0);
    g_assert_no_errno (kill (tracer, SIGKILL));
    run_rounds (&server, 1);
    g_assert_cmpint (finish (&server), ==, 0);

    profile = hw_test_open_session (server.path);
    warnings = hw_test_get_warnings (profile);
    hw_assert_contains (warnings, "tracer process was killed");
    g_assert_true (profile->info.lacks_data);
  }
}

static void
test_denied (void)
{
  g_autoptr (HwTestRecording) recording =
      hw_test_record (HW_TEST_AS_MOST_USERS | HW_TEST_DENY_TRACE, "--", FOLLOWED, "identity", "");

  g_assert_cmpint (recording->run->status, ==, 125);
  g_assert_cmpstr (recording->run->out, ==, "");
  hw_assert_contains (recording->run->err, "statically linked");
  hw_assert_contains (recording->run->err, "is not allowed");
  hw_assert_contains (recording->run->err, "ptrace");
  g_assert_null (recording->profile);
}

int
main (int argc, char **argv)
{
  static const char *const scenarios[][2] = {
    { "wait-without-retry", "main;wait_without_retry" },
    { "block-everything", "blocked_worker;work" },
    { "reset-handlers", "main;reset_handlers;work" },
    { "own-sigurg", "main;own_sigurg;work" },
    { "minimal-stack", "use_most_of_stack;leaf" },
    { "start-every-way", "main;work" },
  };

  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (scenarios); i++) {
    g_autofree char *path = g_strconcat ("/followed/", scenarios[i][0], NULL);

    g_test_add_data_func (path, scenarios[i], test_scenario);
  }
  g_test_add_data_func ("/followed/threads", "followed", test_threads);
  g_test_add_data_func ("/followed/32-bit", "followed-32", test_threads);
  g_test_add_func ("/followed/exec", test_exec);
  g_test_add_func ("/followed/ignored-signals", test_ignored_signals);
  g_test_add_func ("/followed/other-tracers", test_other_tracers);
  g_test_add_func ("/followed/filter", test_filter);
  g_test_add_func ("/followed/set-uid", test_set_uid);
  g_test_add_func ("/followed/recorder-stopped", test_recorder_stopped);
  g_test_add_func ("/followed/recorder-killed", test_recorder_killed);
  g_test_add_func ("/followed/tracer-killed", test_tracer_killed);
  g_test_add_func ("/followed/denied", test_denied);
  return g_test_run ();
}
