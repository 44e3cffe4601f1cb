/* hotwick-cli record: its exit statuses, its refusals, and what is left when things go wrong. */

#include "record/hw-test-record.h"

#include <elf.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <unistd.h>

#define CLI hw_test_built ("src/cli/hotwick-cli")
#define MILLISECOND G_GINT64_CONSTANT (1000000)
#define EARLIER_SESSION "\x89HOTWICK, and no more"

static const char *
write_file (const char *name, const void *contents, gssize length, int mode)
{
  const char *path = hw_test_scratch (name);

  g_assert_true (g_file_set_contents (path, contents, length, NULL));
  g_assert_no_errno (g_chmod (path, mode));
  return path;
}

static const char *
copy_scenario (const char *name, int mode, guint16 machine)
{
  g_autofree char *contents = NULL;
  gsize length;

  g_assert_true (g_file_get_contents (HW_TEST_SCENARIO, &contents, &length, NULL));
  ((Elf64_Ehdr *) contents)->e_machine = machine;
  return write_file (name, contents, (gssize) length, mode);
}

/* A refusal also leaves an earlier file alone. */
static void
assert_refused (const char *option, const char *program, int status, const char *cause)
{
  const char *path = write_file ("precious", EARLIER_SESSION, -1, 0644);
  g_autoptr (HwTestRun) run = hw_test_run (CLI, "record", "-o", path, option, "--", program);
  g_autofree char *contents = NULL;

  hw_assert_contains (run->err, cause);
  g_assert_cmpint (run->status, ==, status);
  g_assert_true (g_file_get_contents (path, &contents, NULL, NULL));
  g_assert_cmpstr (contents, ==, EARLIER_SESSION);
}

static void
test_bad_programs (void)
{
  static const char harmless[] = "--mode=cpu";
  g_autofree char *script =
      g_strdup_printf ("#!%s /no/program\n", HW_TEST_PROGRAM ("restrict-static"));
  g_autofree char *other = g_strdup_printf ("#!%s\n", HW_TEST_PROGRAM ("other-agent"));

  assert_refused (harmless, "no-such-program", 127, "not found on PATH");
  assert_refused (harmless, hw_test_scratch ("absent"), 127, "not found");
  assert_refused (harmless, hw_test_scratch (""), 126, "is a folder");
  assert_refused (harmless, write_file ("text", "true\n", -1, 0644), 126, "chmod +x");
  assert_refused (harmless, write_file ("noise", "\1\2\0\3", 4, 0755), 126, "nor a script");
  assert_refused (harmless, write_file ("orphan", "#!/no/shell\n", -1, 0755), 126, "interpreter");
  assert_refused (harmless, copy_scenario ("arm", 0755, EM_AARCH64), 126, "architecture");
  assert_refused (harmless, copy_scenario ("wide-i386", 0755, EM_386), 126, "architecture");
  assert_refused ("--sampler=agent", HW_TEST_PROGRAM ("other-agent"), 125, "statically linked");
  assert_refused (harmless, write_file ("other", other, -1, 0755), 125, "agent of version");
  assert_refused (harmless, write_file ("static", script, -1, 0755), 125, "did not load");
}

static void
test_set_uid (void)
{
  const char *program = geteuid () == 0 ? copy_scenario ("set-uid", 04711, EM_X86_64) : "su";
  g_autoptr (HwTestRecording) recording = hw_test_record (HW_TEST_AS_USER, "--", program, "--help");

  g_assert_cmpint (recording->run->status, ==, 125);
  hw_assert_contains (recording->run->err, "set-uid");
  g_assert_null (recording->profile);
}

static void
test_bad_options (void)
{
  assert_refused ("--interval=0", "true", 125, "from 100 to");
  assert_refused ("--depth=deep", "true", 125, "whole number");
  assert_refused ("--duration=0", "true", 125, "positive number");
  assert_refused ("--mode=vibes", "true", 125, "Choose from: cpu");
  assert_refused ("--events=gc,rain", "true", 125, "Choose from: marks");
  assert_refused ("--frobnicate", "true", 125, "--frobnicate");
}

static void
test_unwritable_output (void)
{
  const char *witness = hw_test_scratch ("witness");
  g_autoptr (HwTestRun) run =
      hw_test_run (CLI, "record", "-o", hw_test_scratch ("no/folder"), "--", "touch", witness);

  g_assert_cmpint (run->status, ==, 125);
  hw_assert_contains (run->err, "no/folder");
  g_assert_false (g_file_test (witness, G_FILE_TEST_EXISTS));
}

static void
test_full_disk (void)
{
  g_autoptr (HwTestRun) run =
      hw_test_run (CLI, "record", "-o", "/dev/full", "--", HW_TEST_SCENARIO, "work", "50");

  g_assert_cmpint (run->status, ==, 125);
  hw_assert_contains (run->err, "/dev/full");
  hw_assert_contains (run->err, "space");
}

static void
test_exit_status (void)
{
  const char *no_first_line = write_file ("plain", "exit $1\n", -1, 0755);
  g_autoptr (HwTestRecording) exited = hw_test_record (0, "--", no_first_line, "42");
  g_autoptr (HwTestRecording) killed = hw_test_record (0, "--", HW_TEST_SCENARIO, "die", "9");

  hw_test_assert_recorded (exited, 42);
  g_assert_cmpint (exited->profile->info.end, ==, HW_END_EXITED);
  g_assert_cmpint (exited->profile->info.exit_status, ==, 42);

  hw_test_assert_recorded (killed, 128 + SIGKILL);
  g_assert_cmpint (killed->profile->info.end, ==, HW_END_SIGNALED);
  g_assert_true (killed->profile->info.complete);
  g_assert_cmpint (hw_test_sum (killed->profile, "cpu", ";die;work"), >, 150 * MILLISECOND);
}

static void
test_duration (void)
{
  /* The output is read to its end, so this returns only when the child has gone too. */
  g_autoptr (HwTestRecording) recording =
      hw_test_record (0, "--duration=0.5", "--", "sh", "-c", "trap '' TERM; sleep 9999 & wait");

  hw_test_assert_recorded (recording, 0);
  g_assert_cmpint (recording->profile->info.end, ==, HW_END_ENDED);
}

static void
test_children_left (void)
{
  /* These children begin once the recorder has gone, and well after their parent has. */
  static const char outlasting[] =
      "read -r _ _ _ recorder _ < /proc/$PPID/stat;"
      " (while [ -e /proc/$recorder/exe ]; do sleep 0.05; done; \"$0\" work 200) & exit 5";
  static const char script[] =
      "(while kill -0 $$ 2> /dev/null; do sleep 0.05; done; sleep 0.5; \"$0\" work 200) & exit 5";
  g_autoptr (HwTestRecording) left =
      hw_test_record (0, "--", "sh", "-c", outlasting, HW_TEST_SCENARIO);
  g_autoptr (HwTestRecording) waited =
      hw_test_record (0, "--wait-children", "--", "sh", "-c", script, HW_TEST_SCENARIO);

  hw_test_assert_recorded (left, 5);
  hw_assert_contains (left->run->err, "--wait-children");
  hw_assert_contains (left->run->out, "cpu ");
  hw_test_assert_recorded (waited, 5);
  g_assert_cmpint (hw_test_sum (waited->profile, "cpu", ";work"), >, 150 * MILLISECOND);
}

typedef struct {
  GSubprocess *recorder;
  GDataInputStream *lines;
  const char *flag;
  int pid;
  gint64 cpu;
} Live;

/* Reads the target's output until it has used this much more CPU time. */
static void
let_work (Live *live, gint64 cpu)
{
  for (gint64 goal = live->cpu + cpu; live->cpu < goal;) {
    g_autofree char *line = g_data_input_stream_read_line (live->lines, NULL, NULL, NULL);
    char *rest;

    g_assert_nonnull (line);
    live->pid = (int) g_ascii_strtoll (line, &rest, 10);
    live->cpu = g_ascii_strtoll (rest, NULL, 10);
  }
}

static void
start_live (Live *live, const char *program, const char *output)
{
  *live = (Live){ .flag = write_file ("keep-going", "", 0, 0644) };
  live->recorder =
      g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE, NULL,
                        CLI, "record", "-o", output, "--", program, "work-while", live->flag, NULL);
  live->lines = g_data_input_stream_new (g_subprocess_get_stdout_pipe (live->recorder));
}

static void
end_live (Live *live)
{
  g_assert_no_errno (g_remove (live->flag));
  while (g_input_stream_skip (G_INPUT_STREAM (live->lines), 4096, NULL, NULL) > 0)
    ;
  g_object_unref (live->lines);
  g_object_unref (live->recorder);
}

static void
test_interrupt (void)
{
  const char *output = hw_test_scratch ("interrupted.hotwick");
  g_autoptr (HwProfile) profile = NULL;
  Live live;

  start_live (&live, HW_TEST_SCENARIO, output);
  let_work (&live, 200 * MILLISECOND);
  g_subprocess_send_signal (live.recorder, SIGINT);
  g_subprocess_wait (live.recorder, NULL, NULL);
  g_assert_cmpint (g_subprocess_get_exit_status (live.recorder), ==, 128 + SIGINT);
  end_live (&live);

  profile = hw_test_open_session (output);
  g_assert_true (profile->info.complete);
  g_assert_cmpint (hw_test_sum (profile, "cpu", ";work_while;work"), >, 150 * MILLISECOND);
}

static gboolean
has_shared_memory (int pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/maps", pid);
  g_autofree char *maps = NULL;

  g_assert_true (g_file_get_contents (path, &maps, NULL, NULL));
  return strstr (maps, "memfd:hotwick") != NULL;
}

static void
test_recorder_killed (void)
{
  const char *program = copy_scenario ("short-lived", 0755, EM_X86_64);
  const char *output = hw_test_scratch ("killed.hotwick");
  g_autoptr (HwProfile) profile = NULL;
  gint64 cpu_at_death;
  Live live;

  start_live (&live, program, output);
  let_work (&live, 1);
  g_assert_no_errno (g_remove (program));
  let_work (&live, 1600 * MILLISECOND);
  g_assert_true (has_shared_memory (live.pid));
  g_subprocess_force_exit (live.recorder);
  g_subprocess_wait (live.recorder, NULL, NULL);
  cpu_at_death = live.cpu;

  do
    let_work (&live, 100 * MILLISECOND);
  while (has_shared_memory (live.pid));
  end_live (&live);

  profile = hw_test_open_session (output);
  g_assert_false (profile->info.complete);
  g_assert_cmpint (hw_test_sum (profile, "cpu", ";main;work_while;work"), >,
                   cpu_at_death - 1000 * MILLISECOND);
}

static void
test_prefix_with_space (void)
{
  static const char script[] =
      "mkdir \"$2\"; cd \"$1\"; cp --parents -t \"$2\" src/engine/base/uninstalled src/cli/hotwick-cli"
      " src/agent/*.so src/launch/hotwick-supervisor; \"$2/src/cli/hotwick-cli\" record -o \"$2/out\" \"$3\" work 100";
  g_autoptr (HwTestRun) run = hw_test_run ("sh", "-ec", script, "sh", hw_test_built (""),
                                           hw_test_scratch ("my apps"), HW_TEST_SCENARIO);
  g_autoptr (HwProfile) profile = hw_test_open_session (hw_test_scratch ("my apps/out"));

  g_assert_cmpint (run->status, ==, 0);
  g_assert_cmpint (hw_test_sum (profile, "cpu", ";work"), >, 50 * MILLISECOND);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  signal (SIGINT, SIG_DFL);
  g_test_add_func ("/command/bad-programs", test_bad_programs);
  g_test_add_func ("/command/set-uid", test_set_uid);
  g_test_add_func ("/command/bad-options", test_bad_options);
  g_test_add_func ("/command/unwritable-output", test_unwritable_output);
  g_test_add_func ("/command/full-disk", test_full_disk);
  g_test_add_func ("/command/exit-status", test_exit_status);
  g_test_add_func ("/command/duration", test_duration);
  g_test_add_func ("/command/children-left", test_children_left);
  g_test_add_func ("/command/interrupt", test_interrupt);
  g_test_add_func ("/command/recorder-killed", test_recorder_killed);
  g_test_add_func ("/command/prefix-with-space", test_prefix_with_space);
  return g_test_run ();
}
