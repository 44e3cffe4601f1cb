/* The kernel sampler: static programs, trees of processes, and the whole system. */

#include "engine/formats/hw-formats.h"
#include "engine/linux/hw-rights.h"
#include "record/hw-test-record.h"

#include <glib/gstdio.h>
#include <unistd.h>

#define STATIC_SCENARIO HW_TEST_PROGRAM ("scenario-static")
#define STATIC_SCENARIO_32 HW_TEST_PROGRAM ("scenario-static-32")

static void
assert_split (const HwProfile *profile, double points)
{
  g_assert_cmpfloat (hw_test_share (profile, "cpu", "^\\[kernel, not sampled\\]$"), <, 25);
  g_assert_cmpfloat_with_epsilon (hw_test_share_of_seen (profile, ";main;.*sixty(;|$)"), 60,
                                  points);
  g_assert_cmpfloat_with_epsilon (hw_test_share_of_seen (profile, ";main;.*thirty(;|$)"), 30,
                                  points);
  g_assert_cmpfloat_with_epsilon (hw_test_share_of_seen (profile, ";main;.*;ten(;|$)"), 10, points);
  g_assert_cmpfloat (hw_test_share (profile, "samples", "^_start;.*;main;"), >=, 99);
}

static void
test_static (void)
{
  g_autoptr (HwTestRecording) recording = NULL;
  g_autoptr (HwTestRecording) denied =
      hw_test_record (HW_TEST_AS_MOST_USERS, "--sampler=kernel", "--", STATIC_SCENARIO, "split");

  g_assert_cmpint (denied->run->status, ==, 125);
  g_assert_cmpstr (denied->run->out, ==, "");
  hw_assert_contains (denied->run->err, "statically linked");
  hw_assert_contains (denied->run->err, "is not allowed");
  g_assert_null (denied->profile);
  if (!hw_test_need_kernel_sampler (HW_TEST_AS_USER, "--loading"))
    return;

  recording = hw_test_record (HW_TEST_AS_USER, "--", STATIC_SCENARIO, "split");
  hw_test_assert_recorded (recording, 0);
  assert_split (recording->profile, 4);
  hw_assert_contains (recording->run->err, "Time in system calls");
}

static void
test_static_32_bit (void)
{
  g_autoptr (HwTestRecording) recording = NULL;

  if (hw_test_need_32_bit () && hw_test_need_kernel_sampler (HW_TEST_PLAIN, "--loading")) {
    recording = hw_test_record (HW_TEST_PLAIN, "--", STATIC_SCENARIO_32, "split");
    hw_test_assert_recorded (recording, 0);
    assert_split (recording->profile, 4);
  }
}

static void
test_threads_and_children (void)
{
  g_autoptr (HwTestRecording) recording = NULL;
  guint n_named = 0;

  if (!hw_test_need_kernel_sampler (HW_TEST_PLAIN, "--loading"))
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

/* The first recording takes what any user may lock, and so one inside it gets nothing. */
/* As a guest that could be given more processors does. */
static void
test_offline_processors (void)
{
  const char *possible = hw_test_scratch_write ("possible", "0-127\n");
  g_autoptr (HwTestRun) run = NULL;

  if (!hw_test_need_program ("bwrap") || !hw_test_need_kernel_sampler (HW_TEST_PLAIN, "--loading"))
    return;
  run = hw_test_run ("bwrap", "--dev-bind", "/", "/", "--ro-bind", possible,
                     "/sys/devices/system/cpu/possible", hw_test_built ("src/cli/hotwick-cli"),
                     "record", "--sampler=kernel", "-o", hw_test_new_session_path (), "--",
                     "getconf", "_NPROCESSORS_CONF");
  g_assert_cmpint (run->status, ==, 0);
  g_assert_cmpstr (run->out, ==, "128\n");
}

static void
test_no_locked_memory (void)
{
  const HwTestSetting setting = HW_TEST_AS_USER | HW_TEST_NO_LOCKED_MEMORY;
  g_autoptr (HwTestRecording) alone = NULL;
  g_autoptr (HwTestRecording) outer = NULL;

  if (!hw_test_need_root () || !hw_test_need_kernel_sampler (HW_TEST_AS_USER, "--loading"))
    return;

  alone = hw_test_record (setting, "--", STATIC_SCENARIO, "work", "300");
  hw_test_assert_recorded (alone, 0);
  g_assert_cmpfloat (hw_test_share_of_seen (alone->profile, ";main;.*work"), >, 90);
  if (alone->profile->info.lost_samples > 0)
    hw_assert_contains (alone->run->err, "raise “ulimit -l”");

  /* With this setting, the kernel has no limit. */
  if (hw_rights_read ().paranoid < 0)
    return;
  outer =
      hw_test_record (setting, "--loading", "--", hw_test_built ("src/cli/hotwick-cli"), "record",
                      "-o", hw_test_new_session_path (), "--loading", "--", "echo", "ran");
  g_assert_cmpint (outer->run->status, ==, 125);
  g_assert_cmpstr (outer->run->out, ==, "");
  hw_assert_contains (outer->run->err, "Raise “ulimit -l”");
}

/* The outer recording has taken the user's share, so the agent gets no page for its perf clock. */
static void
test_agent_without_locked_memory (void)
{
  const char *path = hw_test_new_session_path ();
  g_autoptr (HwTestRecording) outer = NULL;
  g_autoptr (HwProfile) profile = NULL;
  gboolean is_said = FALSE;

  if (!hw_test_need_root () || !hw_test_need_kernel_sampler (HW_TEST_AS_USER, "--loading"))
    return;

  outer = hw_test_record (HW_TEST_AS_USER | HW_TEST_NO_LOCKED_MEMORY, "--loading", "--",
                          hw_test_built ("src/cli/hotwick-cli"), "record", "-o", path, "--",
                          HW_TEST_SCENARIO, "work", "300");
  hw_test_assert_recorded (outer, 0);
  profile = hw_formats_load (path, NULL, NULL, NULL, NULL);
  g_assert_nonnull (profile);
  g_assert_cmpfloat_with_epsilon ((double) hw_test_sum (profile, "cpu", ";main;.*work"), 300e6,
                                  45e6);
  for (guint32 i = 0; i < profile->n_messages; i++)
    is_said |= strstr (profile->strings[profile->messages[i].text], "got no perf clock") != NULL;
  g_assert_true (is_said || hw_rights_read ().paranoid < 0);
}

static void
test_whole_system (void)
{
  const char *flag = hw_test_scratch ("flag");
  g_autoptr (HwTestRecording) recording = NULL;
  g_autoptr (GSubprocess) outsider = NULL;
  double in_kernel, in_user;

  if (!hw_test_need_kernel_sampler (HW_TEST_PLAIN, "--all"))
    return;

  /* The functions asserted on belong to these programs alone. */
  g_assert_true (g_file_set_contents (flag, "", 0, NULL));
  outsider = hw_test_start_target (HW_TEST_PLAIN, HW_TEST_SCENARIO, "split-while", flag);
  g_free (hw_test_read_line (outsider));
  recording =
      hw_test_record (HW_TEST_PLAIN, "--all", "--kernel", "--", "sh", "-c",
                      "\"$0\" for-whole-system user 300 & \"$0\" for-whole-system kernel 600; wait",
                      HW_TEST_SCENARIO);
  g_assert_no_errno (g_remove (flag));
  g_assert_true (g_subprocess_wait_check (outsider, NULL, NULL));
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

  if (!hw_test_need_program ("node") || !hw_test_need_kernel_sampler (HW_TEST_PLAIN, "--loading"))
    return;

  recording = hw_test_record (HW_TEST_PLAIN, "--sampler=kernel", "--", "env", "-C",
                              hw_test_scratch (""), "node", "--perf-basic-prof", "-e", script);
  hw_test_assert_recorded (recording, 0);
  map = g_strdup_printf ("/tmp/perf-%s.map", g_strchomp (recording->run->out));
  g_assert_no_errno (g_remove (map));
  g_assert_cmpfloat (hw_test_share (recording->profile, "cpu", "hotspot[^;]*$"), >, 30);
}

/* Adds @weight times each function's per cent of the time in liblzma to @shares, by name. */
static void
add_shares (GHashTable *shares, const HwProfile *profile, double weight)
{
  g_autoptr (GHashTable) times = g_hash_table_new (g_str_hash, g_str_equal);
  GHashTableIter iter;
  gpointer name, time;
  double total = 0;

  for (guint32 i = 0; i < profile->n_functions; i++) {
    const HwFunction *function = &profile->functions[i];
    g_autofree char *escaped = g_regex_escape_string (profile->strings[function->name], -1);
    g_autofree char *pattern = g_strdup_printf (";%s$", escaped);
    gint64 self;

    if (function->module == HW_NONE ||
        !g_str_has_prefix (profile->strings[profile->modules[function->module].name], "liblzma"))
      continue;
    self = hw_test_sum (profile, "cpu", pattern);
    if (g_hash_table_insert (times, (char *) profile->strings[function->name],
                             GSIZE_TO_POINTER (self)))
      total += (double) self;
  }

  g_hash_table_iter_init (&iter, times);
  while (g_hash_table_iter_next (&iter, &name, &time)) {
    if (!g_hash_table_contains (shares, name))
      g_hash_table_insert (shares, name, g_new0 (double, 1));
    *(double *) g_hash_table_lookup (shares, name) +=
        weight * 100 * (double) GPOINTER_TO_SIZE (time) / total;
  }
}

/* Both watch the same run, since two runs differ on a busy machine. */
static void
test_agrees_with_agent (void)
{
  static const char script[] =
      "head -c 3000000 /usr/bin/python3 > \"$1.in\" &&"
      " \"$0\" record -o \"$1\" --interval=263 -- xz -T1 --lzma2=dict=1MiB \"$1.in\"";
  g_autoptr (GHashTable) shares = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  const char *path = hw_test_new_session_path ();
  g_autoptr (HwTestRecording) kernel = NULL;
  g_autoptr (HwProfile) agent = NULL;
  gpointer name, share;
  GHashTableIter iter;
  guint n_large = 0;

  if (!hw_test_need_program ("xz") || !hw_test_need_kernel_sampler (HW_TEST_PLAIN, "--loading"))
    return;

  kernel = hw_test_record (HW_TEST_PLAIN, "--interval=211", "--sampler=kernel", "--buffer-size=64",
                           "--", "sh", "-c", script, hw_test_built ("src/cli/hotwick-cli"), path);
  hw_test_assert_recorded (kernel, 0);
  agent = hw_test_open_session (path);
  g_assert_cmpstr (agent->info.sampler, !=, kernel->profile->info.sampler);

  add_shares (shares, agent, 1);
  for (g_hash_table_iter_init (&iter, shares); g_hash_table_iter_next (&iter, NULL, &share);)
    n_large += *(double *) share > 4;
  g_assert_cmpuint (n_large, >=, 3);

  add_shares (shares, kernel->profile, -1);
  for (g_hash_table_iter_init (&iter, shares); g_hash_table_iter_next (&iter, &name, &share);) {
    g_test_message ("%s differs by %.1f points", (char *) name, *(double *) share);
    g_assert_cmpfloat_with_epsilon (*(double *) share, 0, 3);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/kernel/static", test_static);
  g_test_add_func ("/kernel/threads-and-children", test_threads_and_children);
  g_test_add_func ("/kernel/static-32-bit", test_static_32_bit);
  g_test_add_func ("/kernel/offline-processors", test_offline_processors);
  g_test_add_func ("/kernel/no-locked-memory", test_no_locked_memory);
  g_test_add_func ("/kernel/agent-without-locked-memory", test_agent_without_locked_memory);
  g_test_add_func ("/kernel/whole-system", test_whole_system);
  g_test_add_func ("/kernel/perf-map", test_perf_map);
  g_test_add_func ("/kernel/agrees-with-agent", test_agrees_with_agent);
  return g_test_run ();
}
