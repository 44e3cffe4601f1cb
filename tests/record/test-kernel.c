/* The kernel sampler: static programs, attaching, and the whole system. */

#include "record/hw-test-record.h"

#include <gio/gio.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define STATIC_SCENARIO HW_TEST_PROGRAM ("scenario-static")

static gboolean
is_allowed (HwTestSetting setting, const char *option)
{
  g_autoptr (HwTestRecording) recording = hw_test_record (setting, option, "--", "true");

  if (recording->run->status == 0)
    return TRUE;
  hw_assert_contains (recording->run->err, "is not allowed");
  hw_test_missing ("Permission for the kernel sampler");
  return FALSE;
}

static void
assert_split (const HwProfile *profile, double points)
{
  g_assert_cmpfloat_with_epsilon (hw_test_share (profile, "cpu", ";main;.*sixty(;|$)"), 60, points);
  g_assert_cmpfloat_with_epsilon (hw_test_share (profile, "cpu", ";main;.*thirty(;|$)"), 30,
                                  points);
  g_assert_cmpfloat_with_epsilon (hw_test_share (profile, "cpu", ";main;.*;ten(;|$)"), 10, points);
  g_assert_cmpfloat (hw_test_share (profile, "samples", "^_start;.*;main;"), >=, 99);
}

static void
test_static (void)
{
  g_autoptr (HwTestRecording) recording = NULL;
  g_autoptr (HwTestRecording) denied =
      hw_test_record (HW_TEST_AS_MOST_USERS, "--", STATIC_SCENARIO, "split");

  g_assert_cmpint (denied->run->status, ==, 125);
  g_assert_cmpstr (denied->run->out, ==, "");
  hw_assert_contains (denied->run->err, "statically linked");
  hw_assert_contains (denied->run->err, "is not allowed");
  g_assert_null (denied->profile);
  if (!is_allowed (HW_TEST_AS_USER, "--loading"))
    return;

  recording = hw_test_record (HW_TEST_AS_USER, "--", STATIC_SCENARIO, "split");
  hw_test_assert_recorded (recording, 0);
  assert_split (recording->profile, 4);
  hw_assert_contains (recording->run->err, "Time in system calls");
}

static void
test_threads_and_children (void)
{
  g_autoptr (HwTestRecording) recording = NULL;
  guint n_named = 0;

  if (!is_allowed (HW_TEST_PLAIN, "--loading"))
    return;

  recording = hw_test_record (
      HW_TEST_PLAIN, "--sampler=kernel", "--", "sh", "-c",
      "\"$0\" eight-threads; \"$0\" swap-libraries \"$@\"; \"$0\" wide; exit 3", HW_TEST_SCENARIO,
      HW_TEST_PROGRAM ("libplugin-a.so"), HW_TEST_PROGRAM ("libplugin-b.so"));
  hw_test_assert_recorded (recording, 3);
  g_assert_cmpfloat_with_epsilon (hw_test_share (recording->profile, "cpu", "^[^[].*;named_worker"),
                                  800 / 14.0, 6);
  g_assert_cmpfloat_with_epsilon (hw_test_share (recording->profile, "cpu", ";main;.*;inside_a"),
                                  300 / 14.0, 6);
  g_assert_cmpfloat_with_epsilon (hw_test_share (recording->profile, "cpu", ";main;.*;inside_b"),
                                  100 / 14.0, 4);
  g_assert_cmpfloat_with_epsilon (
      hw_test_share (recording->profile, "cpu", "^\\[truncated\\];.*leaf"), 200 / 14.0, 6);
  hw_assert_contains (recording->run->err, "innermost 64 KB");

  for (guint32 i = 0; i < recording->profile->n_threads; i++)
    n_named += g_str_has_prefix (recording->profile->strings[recording->profile->threads[i].name],
                                 "<b>wé & ");
  g_assert_cmpuint (n_named, ==, 8);
}

/* Returns the process once it has printed its first line. */
static GSubprocess *
start_scenario (const char *name, const char *flag)
{
  GSubprocess *process;
  char byte;

  g_assert_true (g_file_set_contents (flag, "", 0, NULL));
  process =
      g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, HW_TEST_SCENARIO, name, flag, NULL);
  g_assert_cmpint (
      g_input_stream_read (g_subprocess_get_stdout_pipe (process), &byte, 1, NULL, NULL), ==, 1);
  return process;
}

static void
finish_scenario (GSubprocess *process, const char *flag)
{
  g_assert_no_errno (g_remove (flag));
  g_assert_true (g_subprocess_wait_check (process, NULL, NULL));
}

static void
test_attach_twice (void)
{
  const char *flag = hw_test_scratch ("flag");
  g_autoptr (GSubprocess) process = NULL;

  if (!is_allowed (HW_TEST_PLAIN, "--loading"))
    return;

  process = start_scenario ("split-while", flag);
  for (int round = 0; round < 2; round++) {
    g_autoptr (HwTestRecording) recording = hw_test_record (
        HW_TEST_PLAIN, "--pid", g_subprocess_get_identifier (process), "--duration=2");

    hw_test_assert_recorded (recording, 0);
    assert_split (recording->profile, 6);
    g_assert_cmpstr (recording->profile->info.command[1], ==, "split-while");
    g_assert_cmpint (recording->profile->info.end, ==, HW_END_STOPPED);
  }
  finish_scenario (process, flag);
}

/* The target exits once the recorder's file is there. */
static void
test_attached_process_exits (void)
{
  static const char script[] =
      "out=$1; sh -c 'until [ -e \"$0\" ]; do :; done' \"$out\" & exec \"$0\" record -o \"$out\" --pid=$!";
  const char *path = hw_test_scratch ("exits.hotwick");
  g_autoptr (HwProfile) profile = NULL;
  g_autoptr (HwTestRun) run = NULL;

  if (!is_allowed (HW_TEST_PLAIN, "--loading"))
    return;

  run = hw_test_run ("sh", "-c", script, hw_test_built ("src/cli/hotwick-cli"), path);
  g_assert_cmpint (run->status, ==, 0);
  profile = hw_test_open_session (path);
  g_assert_true (profile->info.complete);
  g_assert_cmpint (profile->info.end, ==, HW_END_UNKNOWN);
}

static void
assert_refused (HwTestSetting setting, const char *pid, const char *option, const char *cause)
{
  g_autoptr (HwTestRecording) recording = hw_test_record (setting, "--pid", pid, option);

  hw_assert_contains (recording->run->err, cause);
  g_assert_cmpint (recording->run->status, ==, 125);
  g_assert_null (recording->profile);
}

static void
test_refusals (void)
{
  const char *flag = hw_test_scratch ("flag");
  g_autoptr (GSubprocess) process = start_scenario ("split-while", flag);
  const char *pid = g_subprocess_get_identifier (process);

  assert_refused (HW_TEST_PLAIN, "2147483647", "--mode=cpu", "no such process");
  assert_refused (HW_TEST_PLAIN, pid, "--mode=alloc", "start the program itself");
  assert_refused (HW_TEST_PLAIN, pid, "--all", "neither a program nor --all");
  assert_refused (HW_TEST_DENY_PERF, pid, "--mode=cpu", "is not allowed");
  if (geteuid () == 0)
    assert_refused (HW_TEST_AS_USER, pid, "--mode=cpu", "another user");
  finish_scenario (process, flag);
}

static void
test_whole_system (void)
{
  const char *flag = hw_test_scratch ("flag");
  g_autoptr (HwTestRecording) recording = NULL;
  g_autoptr (GSubprocess) outsider = NULL;
  double in_kernel, in_user;

  if (!is_allowed (HW_TEST_PLAIN, "--all"))
    return;

  /* The functions asserted on belong to these programs alone. */
  outsider = start_scenario ("split-while", flag);
  recording =
      hw_test_record (HW_TEST_PLAIN, "--all", "--kernel", "--", "sh", "-c",
                      "\"$0\" for-whole-system user 300 & \"$0\" for-whole-system kernel 600; wait",
                      HW_TEST_SCENARIO);
  finish_scenario (outsider, flag);
  hw_test_assert_recorded (recording, 0);

  in_user = (double) hw_test_sum (recording->profile, "cpu", ";main;for_whole_system;work");
  in_kernel = (double) hw_test_sum (recording->profile, "cpu", ";main;for_whole_system;in_kernel");
  g_assert_cmpfloat_with_epsilon (100 * in_kernel / (in_kernel + in_user), 66.7, 6);
  g_assert_cmpfloat (
      hw_test_sum (recording->profile, "cpu", ";for_whole_system;in_kernel;.*;vfs_read"), >,
      0.8 * in_kernel);
  g_assert_cmpint (hw_test_sum (recording->profile, "samples", ";main;split_while;sixty"), >, 10);
}

/* Node.js lists its compiled code in a map file. */
static void
test_perf_map (void)
{
  static const char script[] =
      "function hotspot (n) { let s = 0; for (let i = 0; i < n; i++) s = (s + i) % 7; return s; }"
      "while (process.cpuUsage ().user < 600000) hotspot (1000000); console.log (process.pid);";
  g_autoptr (HwTestRecording) recording = NULL;
  g_autofree char *map = NULL;

  if (!hw_test_need_program ("node") || !is_allowed (HW_TEST_PLAIN, "--loading"))
    return;

  recording = hw_test_record (HW_TEST_PLAIN, "--sampler=kernel", "--", "env", "-C",
                              hw_test_scratch (""), "node", "--perf-basic-prof", "-e", script);
  hw_test_assert_recorded (recording, 0);
  map = g_strdup_printf ("/tmp/perf-%s.map", g_strchomp (recording->run->out));
  g_assert_no_errno (g_remove (map));
  g_assert_cmpfloat (hw_test_share (recording->profile, "cpu", "hotspot[^;]*$"), >, 30);
}

static void
test_agrees_with_agent (void)
{
  static const char *const patterns[] = { ";lzma_code;", ";main;|;__libc_start_main;",
                                          "^_start|^xz\\+" };
  static const char script[] =
      "head -c 2000000 /usr/bin/python3 > \"$0\" && exec xz -c -T1 \"$0\" > /dev/null";
  g_autoptr (HwTestRecording) agent = NULL;
  g_autoptr (HwTestRecording) kernel = NULL;

  if (!hw_test_need_program ("xz") || !is_allowed (HW_TEST_PLAIN, "--loading"))
    return;

  agent = hw_test_record (0, "--interval=500", "--", "sh", "-c", script, hw_test_scratch ("input"));
  kernel = hw_test_record (0, "--interval=500", "--sampler=kernel", "--", "sh", "-c", script,
                           hw_test_scratch ("input"));
  g_assert_cmpfloat (hw_test_share (agent->profile, "cpu", patterns[0]), >, 80);
  for (gsize i = 0; i < G_N_ELEMENTS (patterns); i++)
    g_assert_cmpfloat_with_epsilon (hw_test_share (agent->profile, "cpu", patterns[i]),
                                    hw_test_share (kernel->profile, "cpu", patterns[i]), 3);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/kernel/static", test_static);
  g_test_add_func ("/kernel/threads-and-children", test_threads_and_children);
  g_test_add_func ("/kernel/attach-twice", test_attach_twice);
  g_test_add_func ("/kernel/attached-process-exits", test_attached_process_exits);
  g_test_add_func ("/kernel/refusals", test_refusals);
  g_test_add_func ("/kernel/whole-system", test_whole_system);
  g_test_add_func ("/kernel/perf-map", test_perf_map);
  g_test_add_func ("/kernel/agrees-with-agent", test_agrees_with_agent);
  return g_test_run ();
}
