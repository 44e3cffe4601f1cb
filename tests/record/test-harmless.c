/* The target behaves as it would without Hotwick, and is sampled all the same. */

#include "record/hw-test-record.h"

#define SETTING(data) ((HwTestSetting) GPOINTER_TO_INT (data))

/* At this limit, the perf clock's signals would fill the queue long before they are let in. */
static void
test_blocked_unseen (gconstpointer setting)
{
  g_autoptr (HwTestRecording) recording =
      hw_test_record (SETTING (setting), "--interval=100", "--", "prlimit", "--sigpending=2048",
                      HW_TEST_SCENARIO, "block-unseen");

  hw_test_assert_recorded (recording, 0);
  hw_assert_contains (recording->run->err, "without being sampled");
  g_assert_cmpfloat (hw_test_share (recording->profile, "cpu", "^\\[unsampled\\]$"), >, 75);
  g_assert_cmpfloat (hw_test_share (recording->profile, "cpu", ";block_unseen;work"), >, 10);
  g_assert_cmpfloat (hw_test_share (recording->profile, "cpu", ";block_unseen;"), <, 25);
}

static void
test_children (gconstpointer setting)
{
  g_autoptr (HwTestRecording) recording =
      hw_test_record (SETTING (setting), "--", HW_TEST_SCENARIO, "start-every-way");
  g_autoptr (GHashTable) pids = g_hash_table_new (NULL, NULL);
  const HwProfile *profile = recording->profile;

  hw_test_assert_recorded (recording, 0);
  for (guint32 i = 0; i < profile->n_samples; i++) {
    g_autofree char *path = hw_test_stack_to_path (profile, profile->samples.stack[i]);
    guint32 pid = profile->processes[profile->threads[profile->samples.thread[i]].process].pid;

    if (g_regex_match_simple (";main;.*(in_child|work;burn)", path, 0, 0))
      g_hash_table_add (pids, GUINT_TO_POINTER (pid));
  }
  g_assert_cmpuint (g_hash_table_size (pids), ==, 3);
  g_assert_false (g_hash_table_contains (pids, GUINT_TO_POINTER (profile->processes[0].pid)));
}

static void
test_exec_with_nothing (gconstpointer setting)
{
  g_autoptr (HwTestRecording) recording =
      hw_test_record (SETTING (setting), "--", HW_TEST_SCENARIO, "exec-with-nothing");
  g_autoptr (GHashTable) pids = g_hash_table_new (NULL, NULL);

  hw_test_assert_recorded (recording, 0);
  for (guint32 i = 0; i < recording->profile->n_processes; i++)
    g_hash_table_add (pids, GUINT_TO_POINTER (recording->profile->processes[i].pid));
  g_assert_cmpuint (g_hash_table_size (pids), ==, 1001);
}

static void
check_churn (HwTestSetting setting, const char *program)
{
  g_autoptr (HwTestRecording) recording = hw_test_record (
      setting, "--interval=100", "--", program, "churn", HW_TEST_PROGRAM ("libplugin-a.so"),
      HW_TEST_PROGRAM ("libplugin-b.so"), HW_TEST_PROGRAM ("libthrower.so"));

  hw_test_assert_recorded (recording, 0);
  g_assert_cmpfloat (hw_test_share (recording->profile, "samples", ";churn;"), >, 90);
}

static void
test_churn (gconstpointer setting)
{
  check_churn (SETTING (setting), HW_TEST_SCENARIO);
  check_churn (SETTING (setting), HW_TEST_PROGRAM ("scenario-with-allocator"));
}

static void
test_preloaded_allocator (void)
{
  g_autoptr (HwTestRecording) recording = NULL;

  g_setenv ("LD_PRELOAD", HW_TEST_PROGRAM ("liballocator.so"), TRUE);
  recording = hw_test_record (
      HW_TEST_PLAIN, "--", HW_TEST_SCENARIO, "churn", HW_TEST_PROGRAM ("libplugin-a.so"),
      HW_TEST_PROGRAM ("libplugin-b.so"), HW_TEST_PROGRAM ("libthrower.so"));
  g_unsetenv ("LD_PRELOAD");

  hw_test_assert_recorded (recording, 0);
  g_assert_cmpint (hw_test_sum (recording->profile, "samples", ";malloc;enter$"), >, 0);
}

static void
test_address_sanitizer (gconstpointer setting)
{
  g_autoptr (HwTestRecording) recording = hw_test_record (
      SETTING (setting), "--", HW_TEST_PROGRAM ("scenario-with-asan"), "eight-threads");

  hw_test_assert_recorded (recording, 0);
  g_assert_null (strstr (recording->run->err, "ASan"));
  g_assert_cmpfloat (hw_test_share (recording->profile, "cpu", ";named_worker;work"), >, 70);
}

/* Clang links its sanitizers into the program, where they start after the agent. */
static void
test_linked_sanitizer (gconstpointer flag)
{
  const char *source = g_test_get_filename (G_TEST_DIST, "record/programs/sanitized.c", NULL);
  const char *program = hw_test_scratch ("sanitized");
  g_autoptr (HwTestRecording) recording = NULL;
  g_autoptr (HwTestRun) build = NULL;

  if (!hw_test_need_program ("clang"))
    return;
  build = hw_test_run ("clang", "-O1", "-w", flag, source, "-o", program);
  g_assert_cmpstr (build->err, ==, "");

  recording = hw_test_record (HW_TEST_PLAIN, "--", program);
  hw_test_assert_recorded (recording, 0);
  g_assert_null (strstr (recording->run->err, "Sanitizer"));
  g_assert_cmpint (hw_test_sum (recording->profile, "samples", ";worker"), >, 10);
}

/* One lost SIGURG would leave it waiting for good. */
static void
test_go_preemption (void)
{
  const char *program = hw_test_build_go ("preempt");
  g_autoptr (HwTestRecording) recording = NULL;

  if (program == NULL)
    return;
  recording =
      hw_test_record (HW_TEST_PLAIN, "--interval=100", "--", "timeout", "-s9", "30", program);
  hw_test_assert_recorded (recording, 0);
  g_assert_cmpstr (recording->run->out, ==, "42\n");
  g_assert_cmpint (hw_test_sum (recording->profile, "samples", "main\\.spin"), >, 0);
}

static void
test_overwritten_memory (void)
{
  /* With the header, without it, and from the rings' cursors on. */
  static const char *const skipped[] = { "0", "4096", "128" };

  for (gsize i = 0; i < G_N_ELEMENTS (skipped); i++) {
    g_autoptr (HwTestRecording) recording =
        hw_test_record (HW_TEST_PLAIN, "--", HW_TEST_SCENARIO, "scribble", skipped[i]);

    hw_test_assert_recorded (recording, 0);
    g_assert_cmpint (hw_test_sum (recording->profile, "cpu", ""), <, 1000000000);
    if (i != 1)
      hw_assert_contains (recording->run->err, "overwrote the memory");
  }
}

static void
test_full_buffer (void)
{
  /* The recorder is the parent of the shell's parent. */
  g_autoptr (HwTestRecording) recording = hw_test_record (
      HW_TEST_PLAIN, "--buffer-size=1", "--", "sh", "-c",
      "read -r a b c recorder d < /proc/$PPID/stat; exec \"$0\" flood $recorder", HW_TEST_SCENARIO);

  hw_test_assert_recorded (recording, 0);
  g_assert_cmpint (recording->profile->info.lost_samples, >, 0);
  hw_assert_contains (recording->run->err, "buffer was full");
}

/* What the target can see of its surroundings, but for the variables that load the agent. */
static void
test_inheritance (void)
{
  static const char script[] =
      "cd /proc/self; trap '' HUP; exec 7< /dev/null; echo input |"
      " \"$@\" sh -c 'cat; ls /proc/self/fd; ulimit -n; umask; while read -r line; do"
      " case $line in Sig[BI]*) echo $line;; esac; done < /proc/$$/status'";
  g_autoptr (HwTestRun) bare = hw_test_run ("sh", "-c", script, "sh", "env");
  g_autoptr (HwTestRun) recorded =
      hw_test_run ("sh", "-c", script, "sh", hw_test_built ("src/cli/hotwick-cli"), "record", "-o",
                   hw_test_scratch ("inheritance.hotwick"), "--");

  hw_assert_contains (bare->out, "input\n");
  g_assert_cmpstr (recorded->out, ==, bare->out);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  hw_test_add_for_each_clock ("/harmless/blocked-unseen", test_blocked_unseen);
  hw_test_add_for_each_clock ("/harmless/children", test_children);
  hw_test_add_for_each_clock ("/harmless/exec-with-nothing", test_exec_with_nothing);
  hw_test_add_for_each_clock ("/harmless/churn", test_churn);
  hw_test_add_for_each_clock ("/harmless/address-sanitizer", test_address_sanitizer);
  g_test_add_data_func ("/harmless/linked-sanitizer/address", "-fsanitize=address",
                        test_linked_sanitizer);
  g_test_add_data_func ("/harmless/linked-sanitizer/memory", "-fsanitize=memory",
                        test_linked_sanitizer);
  g_test_add_data_func ("/harmless/linked-sanitizer/thread", "-fsanitize=thread",
                        test_linked_sanitizer);
  g_test_add_func ("/harmless/preloaded-allocator", test_preloaded_allocator);
  g_test_add_func ("/harmless/go-preemption", test_go_preemption);
  g_test_add_func ("/harmless/overwritten-memory", test_overwritten_memory);
  g_test_add_func ("/harmless/full-buffer", test_full_buffer);
  g_test_add_func ("/harmless/inheritance", test_inheritance);
  return g_test_run ();
}
