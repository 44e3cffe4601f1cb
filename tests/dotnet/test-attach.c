/* Attaching to .NET programs that are already running, and detaching from them. */

#include "dotnet/hw-test-target.h"
#include "engine/linux/hw-procfs.h"
#include "engine/session/hw-session.h"

#include <gio/gio.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define AGENT "/libhotwick-attach.so"
#define CORE "/libhotwick-attach-core.so"
#define SPIN ";Shop\\.Work\\.Spin"
#define MIXING "start_thread;.*;Shop\\.Program\\.Mixing;"
#define MIB (1024 * 1024)

#define wait_until(condition)                                                                      \
  for (gint64 deadline = g_get_monotonic_time () + 120 * G_TIME_SPAN_SECOND; !(condition);         \
       g_usleep (10000))                                                                           \
  g_assert_cmpint (g_get_monotonic_time (), <, deadline)

#define start(self, scenario, ...)                                                                 \
  hw_test_target_start ((self), (scenario), (const char *const[]){ __VA_ARGS__, NULL })

static gboolean
has_mapped (const HwTestTarget *target, const char *part)
{
  return hw_test_target_count (target, "maps", part) > 0;
}

static void
assert_alive (const HwTestTarget *target)
{
  if (!has_mapped (target, "[stack]")) {
    g_subprocess_wait (target->process, NULL, NULL);
    g_error ("The target ended, with wait status %#x", g_subprocess_get_status (target->process));
  }
}

static void
assert_detached (const HwTestTarget *target)
{
  g_autoptr (GArray) tids = hw_procfs_list_threads (target->pid);

  assert_alive (target);
  g_assert_false (has_mapped (target, AGENT));
  g_assert_true (has_mapped (target, CORE));
  g_assert_false (has_mapped (target, "/memfd:hotwick"));
  g_assert_false (has_mapped (target, "[perf_event]"));
  g_assert_cmpuint (hw_test_target_count (target, "timers", "ID:"), ==, 0);
  for (guint i = 0; i < tids->len; i++) {
    g_autofree char *name =
        hw_procfs_get_thread_name (target->pid, g_array_index (tids, guint32, i));

    g_assert_cmpstr (name, !=, "hotwick");
  }
}

/* Records for longer and longer, until the stacks that match @pattern have had @milliseconds of
 * CPU. */
static HwTestRecording *
record_enough (const HwTestTarget *target, const char *option, const char *pattern,
               gint64 milliseconds)
{
  for (gint64 length = 3 * milliseconds / 2, got;;) {
    g_autofree char *duration = g_strdup_printf ("--duration=%" G_GINT64_FORMAT "e-3", length);
    g_autoptr (HwTestRecording) recording =
        hw_test_record (target->setting, target->option, option, duration);

    hw_test_assert_recorded (recording, 0);
    assert_detached (target);
    got = hw_test_dotnet_get_ms (recording, pattern);
    if (got >= milliseconds)
      return g_steal_pointer (&recording);
    g_assert_cmpint (length, <, 60000);
    length = MIN (length * 8, length * 3 * milliseconds / 2 / MAX (got, 1));
  }
}

static void
attach_briefly (const HwTestTarget *target)
{
  hw_test_recording_free (record_enough (target, "--mode=cpu", "Shop\\.Program\\.", 50));
}

static void
test_twice (const HwTestDotnet *self)
{
  static const struct {
    const char *pattern;
    double share;
  } parts[] = { { "Work\\.Sixty$", 60 }, { "Work\\.Thirty$", 30 }, { "Work\\.Ten$", 10 } };
  HwTestTarget target = start (self, "serve-split", NULL);

  for (int round = 0; round < 2; round++) {
    g_autoptr (HwTestRecording) recording =
        record_enough (&target, "--mode=cpu", "Splitting", 1200);
    g_autofree char *warnings = hw_test_get_warnings (recording->profile);
    double total = (double) hw_test_dotnet_get_ms (recording, "Work\\.(Sixty|Thirty|Ten)$");

    for (gsize i = 0; i < G_N_ELEMENTS (parts); i++) {
      double share = 100 * (double) hw_test_dotnet_get_ms (recording, parts[i].pattern) / total;

      g_test_message ("%s: %.1f%%", parts[i].pattern, share);
      g_assert_cmpfloat_with_epsilon (share, parts[i].share, 6);
    }
    g_assert_cmpfloat (
        hw_test_dotnet_get_ms (recording, "start_thread;.*Splitting;[^;]*(Sixty|Thirty|Ten)$"), >=,
        0.99 * total);
    /* Nothing that it used before the attach. */
    g_assert_cmpfloat (hw_test_share (recording->profile, "cpu", "unsampled"), <, 10);
    g_assert_cmpstr (warnings, ==, "");
  }
  hw_test_target_finish (&target);
}

static void
test_contents (const HwTestDotnet *self)
{
  HwTestTarget target = start (self, "serve-mixed", "DOTNET_TieredCompilation=0");
  g_autoptr (HwTestRecording) recording =
      record_enough (&target, "--events=jit,gc,exceptions,threads,transitions", "Mixing", 800);
  g_autofree char *warnings = hw_test_get_warnings (recording->profile);
  const HwProfile *profile = recording->profile;

  g_assert_cmpint (hw_test_dotnet_get_ms (
                       recording, MIXING "Shop\\.Work\\.Sort;.*qsort.*;Shop\\.Work\\.Compare" SPIN),
                   >, 50);
  g_assert_cmpint (
      hw_test_dotnet_get_ms (recording,
                             MIXING "Shop\\.Program\\.Precompiled;System\\.Numerics\\.BigInteger"),
      >, 75);
  g_assert_cmpint (hw_test_dotnet_get_ms (recording, MIXING "Old" SPIN), >, 20);
  g_assert_cmpint (hw_test_dotnet_get_ms (recording, MIXING ".*Young" SPIN), >, 20);
  g_assert_cmpint (
      hw_test_dotnet_get_ms (recording, "start_thread;.*Shop\\.Program\\.Newcomer" SPIN), >, 20);
  g_assert_cmpfloat (hw_test_share (profile, "cpu", "\\[unknown|\\[runtime stub\\];|^\\[truncated"),
                     <, 2);

  g_assert_true (hw_test_has_thread (profile, "PollingMasked"));
  g_assert_true (hw_test_has_thread (profile, "Started after the attach"));
  g_assert_false (hw_test_has_thread (profile, "hotwick"));
  for (guint32 i = 0; i < profile->n_modules; i++)
    g_assert_null (strstr (profile->strings[profile->modules[i].name], "hotwick"));

  g_assert_cmpuint (hw_test_count_spans (profile, "jit", "Young", NULL), >, 0);
  g_assert_cmpuint (hw_test_count_spans (profile, "gc", "Generation *", NULL), >, 0);
  g_assert_cmpuint (hw_test_count_spans (profile, "threads", "Thread ended", NULL), >, 0);
  g_assert_cmpuint (hw_test_count_spans (profile, "exceptions", "Shop.Refusal*",
                                         MIXING "Shop\\.Program\\.Refuse"),
                    >, 0);
  hw_assert_contains (warnings, "no transitions after an attach");
  hw_test_target_finish (&target);
}

/* Of the two variables, the runtime heeds the first. */
static void
test_wall (const HwTestDotnet *self)
{
  HwTestTarget target = start (self, "serve-split", "DOTNET_EnableDiagnostics_Profiler=1",
                               "COMPlus_EnableDiagnostics_Profiler=0");
  g_autoptr (HwTestRecording) recording = record_enough (&target, "--mode=wall", "Splitting", 300);
  double all = (double) hw_test_sum (
      recording->profile, "wall",
      "__libc_start_main.*Shop\\.Program\\.Main;Shop\\.Program\\.Serve;.*ReadToEnd.*SystemNative_Read");

  g_assert_cmpfloat (all, >, 200e6);
  g_assert_cmpfloat_with_epsilon (hw_test_sum (recording->profile, "wall", "Program\\.Polling"),
                                  all, all / 10);
  g_assert_cmpfloat_with_epsilon (hw_test_sum (recording->profile, "wall", "Program\\.Splitting"),
                                  all, all / 10);
  hw_test_target_finish (&target);
}

/* The runtime's fault handler fills its alternate stack, and does not return. */
static void
test_faults (const HwTestDotnet *self)
{
  HwTestTarget target = start (self, "serve-faults", NULL);

  for (int round = 0; round < 2; round++) {
    g_autoptr (HwTestRecording) recording = NULL;
    g_autofree char *warnings = NULL;

    recording =
        record_enough (&target, round == 0 ? "--interval=100" : "--events=none", "CatchNulls", 300);
    warnings = hw_test_get_warnings (recording->profile);
    g_assert_cmpint (hw_test_dotnet_get_ms (recording, "CatchNulls" SPIN), >, 30);
    g_assert_null (strstr (warnings, "without being sampled"));
  }
  hw_test_target_finish (&target);
}

/* The runtime crashes if it is asked about the byte before the first method that an image has run.
 */
static void
test_first_instruction (const HwTestDotnet *self)
{
  HwTestTarget target = start (self, "serve-fault-at-start", "DOTNET_TieredCompilation=0");
  g_autoptr (HwTestRecording) recording =
      record_enough (&target, "--mode=wall", "FaultAtStart", 200);

  hw_test_dotnet_assert_faults_named (recording, "wall");
  hw_test_dotnet_assert_faults_named (recording, "cpu");
  hw_test_target_finish (&target);
}

/* HW_TEST_ROUNDS says how many there are. The program faults, collects, unloads and awaits
 * meanwhile. So that it is level by itself, tiers are off, its pool is fixed, and it collects after
 * 1 MiB rather than after an amount that grows with the processor's cache. */
static void
test_rounds (const HwTestDotnet *self)
{
  static const char *const modes[] = { "--mode=cpu", "--mode=wall" };
  HwTestTarget target = start (self, "serve-busy", "DOTNET_TieredCompilation=0",
                               "DOTNET_ThreadPool_ForceMinWorkerThreads=2",
                               "DOTNET_ThreadPool_ForceMaxWorkerThreads=2",
                               "DOTNET_GCgen0size=100000", "DOTNET_GCgen0MaxBudget=100000");
  guint n_rounds = hw_test_get_rounds (2);
  HwTestLevel before = { 0 }, after;

  for (guint round = 0; round < G_N_ELEMENTS (modes) + n_rounds; round++) {
    if (round == G_N_ELEMENTS (modes))
      before = hw_test_target_measure (&target);
    hw_test_recording_free (record_enough (&target, modes[round % 2], "Shop\\.Program\\.", 100));
  }
  after = hw_test_target_measure (&target);
  g_assert_cmpint (after.threads, <=, before.threads);
  g_assert_cmpint (after.descriptors, <=, before.descriptors);
  g_assert_cmpint (after.resident, <, before.resident + 8 * MIB);
  hw_test_target_finish (&target);
}

static GSubprocess *
attach_for_good (const HwTestTarget *target)
{
  const char *path = hw_test_scratch ("open-ended.hotwick");
  GSubprocess *recorder;

  g_remove (path);
  recorder = g_subprocess_new (G_SUBPROCESS_FLAGS_STDERR_SILENCE, NULL,
                               hw_test_built ("src/cli/hotwick-cli"), "record", "-o", path,
                               "--mode=wall", target->option, NULL);
  /* The file appears with the first data. */
  wait_until (g_file_test (path, G_FILE_TEST_EXISTS));
  assert_alive (target);
  g_assert_true (has_mapped (target, AGENT));
  return recorder;
}

/* Each refusal comes with the remedy. */
static void
assert_refused (const HwTestTarget *target, const char *option, const char *cause,
                const char *remedy)
{
  g_autoptr (HwTestRecording) recording =
      hw_test_record (target->setting, target->option, option, "--duration=0.1");

  g_assert_cmpint (recording->run->status, ==, 125);
  g_assert_null (recording->profile);
  hw_assert_contains (recording->run->err, cause);
  hw_assert_contains (recording->run->err, remedy);
}

static void
kill_with_supervisor (GSubprocess *recorder)
{
  g_autoptr (HwTestRun) children =
      hw_test_run ("sh", "-c", "grep -l \"^PPid:.$0$\" /proc/[0-9]*/status | cut -d/ -f3",
                   g_subprocess_get_identifier (recorder));
  pid_t supervisor = (pid_t) g_ascii_strtoull (children->out, NULL, 10);

  g_assert_cmpint (supervisor, >, 0);
  g_subprocess_send_signal (recorder, SIGSTOP);
  g_assert_no_errno (kill (supervisor, SIGKILL));
}

static void
test_killed (const HwTestDotnet *self)
{
  HwTestTarget target = start (self, "serve-split", NULL);

  for (int with_supervisor = 0; with_supervisor < 2; with_supervisor++) {
    g_autoptr (GSubprocess) recorder = attach_for_good (&target);

    if (with_supervisor)
      kill_with_supervisor (recorder);
    else
      assert_refused (&target, "--mode=cpu", "already attached", "Stop that recording");
    g_subprocess_force_exit (recorder);
    g_subprocess_wait (recorder, NULL, NULL);
    wait_until (!has_mapped (&target, AGENT));
    assert_detached (&target);
  }
  attach_briefly (&target);
  hw_test_target_finish (&target);
}

static void
test_exit_while_attached (const HwTestDotnet *self)
{
  HwTestTarget target = start (self, "serve-busy", NULL);
  g_autoptr (GSubprocess) recorder = attach_for_good (&target);
  g_autoptr (HwProfile) profile = NULL;

  hw_test_target_finish (&target);
  g_assert_true (g_subprocess_wait_check (recorder, NULL, NULL));
  profile = hw_test_open_session (hw_test_scratch ("open-ended.hotwick"));
  g_assert_true (profile->info.complete);
}

static void
keep_message (HwSession *session, const GError *error, char **message)
{
  g_assert_null (*message);
  *message = g_strdup (error->message);
}

/* As the window does it. A process that is stopped cannot unload anything. The scenario has no
 * sleeper, which the runtime's own handler of SIGCONT would wake. */
static void
test_deregister_failed (const HwTestDotnet *self)
{
  HwTestTarget target = start (self, "serve-faults", NULL);
  g_autoptr (HwOptions) options = hw_options_new ();
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  g_autoptr (HwSession) session = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *message = NULL;

  options->target = (HwTarget){ HW_TARGET_PROCESS, .pid = target.pid };
  options->output = g_strdup (hw_test_scratch ("stopped.hotwick"));
  session = hw_session_new (options);
  g_signal_connect (session, "deregister-failed", G_CALLBACK (keep_message), &message);
  g_signal_connect_swapped (session, "session-ended", G_CALLBACK (g_main_loop_quit), loop);
  hw_session_start (session, &error);
  g_assert_no_error (error);
  while (hw_test_sum (hw_session_get_profile (session), "cpu", "CatchNulls") == 0)
    g_main_context_iteration (NULL, TRUE);

  g_subprocess_send_signal (target.process, SIGSTOP);
  wait_until (hw_test_target_count (&target, "status", "State:\tT") > 0);
  hw_session_stop (session);
  g_main_loop_run (loop);
  g_assert_nonnull (message);
  hw_assert_contains (message, "because it is stopped");
  g_assert_no_error (hw_session_get_error (session));
  assert_refused (&target, "--mode=cpu", "It is stopped", "kill -CONT");

  g_subprocess_send_signal (target.process, SIGCONT);
  wait_until (!has_mapped (&target, AGENT));
  attach_briefly (&target);
  hw_test_target_finish (&target);
}

static char *
find_socket (const HwTestTarget *target)
{
  g_autofree char *prefix = g_strdup_printf ("dotnet-diagnostic-%u-", target->pid);
  g_autoptr (GDir) folder = g_dir_open (hw_test_scratch (""), 0, NULL);
  const char *name;

  while ((name = g_dir_read_name (folder)) != NULL && !g_str_has_prefix (name, prefix))
    ;
  g_assert_nonnull (name);
  return g_strdup (hw_test_scratch (name));
}

static int
listen_at (const char *path)
{
  struct sockaddr_un address = { .sun_family = AF_UNIX };
  int fd = socket (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

  g_strlcpy (address.sun_path, path, sizeof address.sun_path);
  g_assert_no_errno (bind (fd, (struct sockaddr *) &address, sizeof address));
  g_assert_no_errno (listen (fd, 1));
  return fd;
}

static void
test_sockets (const HwTestDotnet *self)
{
  HwTestTarget target = start (self, "serve-split", NULL);
  g_autofree char *path = find_socket (&target);
  g_autofree char *aside = g_strconcat (path, ".aside", NULL);
  g_autofree char *earlier = g_strdup_printf ("dotnet-diagnostic-%u-1-socket", target.pid);
  int listener;

  /* What an earlier owner of the pid would have left. */
  close (listen_at (hw_test_scratch (earlier)));
  g_assert_no_errno (g_rename (path, aside));
  assert_refused (&target, "--mode=cpu", "no diagnostics socket", "TMPDIR");
  assert_refused (&target, "--mode=cpu", "no diagnostics socket", "use --sampler=kernel");
  listener = listen_at (path);
  assert_refused (&target, "--mode=cpu", "is stale", "Start the program again");
  close (listener);
  assert_refused (&target, "--mode=cpu", "is stale", "Start the program again");

  g_assert_no_errno (g_rename (aside, path));
  assert_refused (&target, "--mode=calls", "already running", "start the program");
  assert_refused (&target, "--mode=calls,alloc", "already running", "start the program");
  assert_refused (&target, "--mode=coverage", "already running", "start the program");
  g_assert_false (has_mapped (&target, CORE));
  attach_briefly (&target);
  hw_test_target_finish (&target);
}

static void
check_refusal (HwTestTarget target, const char *cause, const char *remedy)
{
  assert_refused (&target, "--mode=cpu", cause, remedy);
  hw_test_target_finish (&target);
}

static void
test_refusals (const HwTestDotnet *self)
{
  g_autofree char *path = g_strconcat (
      "CORECLR_PROFILER_PATH=", hw_test_built ("tests/dotnet/libother-profiler.so"), NULL);
  HwTestDotnet ordinary = *self;
  HwTestTarget target;

  check_refusal (start (self, "serve-idle", "DOTNET_EnableDiagnostics=0"), "turned off",
                 "without DOTNET_EnableDiagnostics=0");
  check_refusal (start (self, "serve-idle", "DOTNET_EnableDiagnostics_Profiler=0"), "turned off",
                 "without DOTNET_EnableDiagnostics_Profiler=0");
  check_refusal (start (self, "serve-idle", "CORECLR_ENABLE_PROFILING=1",
                        "CORECLR_PROFILER={00000000-0000-0000-0000-000000000001}", path),
                 "Another profiler", "CORECLR_");
  if (geteuid () != 0)
    return;

  ordinary.setting = HW_TEST_AS_USER;
  target = start (&ordinary, "serve-idle", NULL);
  target.setting = HW_TEST_PLAIN;
  check_refusal (target, "another user", "sudo -u");
  target = start (self, "serve-idle", NULL);
  target.setting = HW_TEST_AS_USER;
  check_refusal (target, "another user", "as that user");
}

static void
test_namespaces (const HwTestDotnet *self)
{
  static const char cover[] = "mount -t tmpfs none \"$0\" && exec \"$@\"";
  g_autoptr (HwTestRun) run =
      hw_test_run ("unshare", "-mn", "mount", "-t", "tmpfs", "none", hw_test_scratch (""));
  g_autofree char *private = g_strconcat ("TMPDIR=", hw_test_scratch ("private"), NULL);
  HwTestTarget target;

  if (run->status != 0) {
    g_test_skip ("Making namespaces takes privileges");
    return;
  }

  /* As with systemd's PrivateTmp. */
  g_assert_no_errno (g_mkdir (hw_test_scratch ("private"), 0755));
  target = start (self, "serve-split", private, "unshare", "-m", "sh", "-c", cover,
                  hw_test_scratch ("private"));
  attach_briefly (&target);
  hw_test_target_finish (&target);

  check_refusal (
      start (self, "serve-idle", "unshare", "-m", "sh", "-c", cover, hw_test_built ("src/agent")),
      "mount namespace", "Mount “");
  check_refusal (start (self, "serve-idle", "unshare", "-n"), "container", "inside that container");
}

static void
test_not_dotnet (void)
{
  HwTestTarget target = { g_subprocess_new (G_SUBPROCESS_FLAGS_STDIN_PIPE, NULL, "cat", NULL) };

  g_snprintf (target.option, sizeof target.option, "--pid=%s",
              g_subprocess_get_identifier (target.process));
  assert_refused (&target, "--sampler=agent", "only a .NET process", "Leave out --sampler");
  hw_test_target_finish (&target);
}

int
main (int argc, char **argv)
{
  HwTestRuntime newest = HW_TEST_RUNTIME_DOTNET10;

  g_test_init (&argc, &argv, NULL);
  hw_test_dotnet_add ("twice", HW_TEST_AS_MOST_USERS, test_twice);
  hw_test_dotnet_add ("contents", HW_TEST_AS_USER, test_contents);
  hw_test_dotnet_add_for (newest, "faults", HW_TEST_AS_USER, test_faults);
  hw_test_dotnet_add ("first-instruction", HW_TEST_AS_MOST_USERS, test_first_instruction);
  hw_test_dotnet_add_for (newest, "wall", HW_TEST_AS_MOST_USERS, test_wall);
  hw_test_dotnet_add_for (newest, "rounds", HW_TEST_AS_USER, test_rounds);
  if (hw_test_get_rounds (0) > 0)
    hw_test_dotnet_add_for (HW_TEST_RUNTIME_DOTNET8, "rounds", HW_TEST_AS_MOST_USERS, test_rounds);
  hw_test_dotnet_add_for (newest, "killed", HW_TEST_PLAIN, test_killed);
  hw_test_dotnet_add_for (newest, "exit", HW_TEST_PLAIN, test_exit_while_attached);
  hw_test_dotnet_add_for (newest, "deregister-failed", HW_TEST_PLAIN, test_deregister_failed);
  hw_test_dotnet_add_for (newest, "sockets", HW_TEST_PLAIN, test_sockets);
  hw_test_dotnet_add_for (newest, "refusals", HW_TEST_PLAIN, test_refusals);
  hw_test_dotnet_add_for (newest, "namespaces", HW_TEST_PLAIN, test_namespaces);
  g_test_add_func ("/not-dotnet", test_not_dotnet);
  return g_test_run ();
}
