/* Without perf, real programs that keep step with the kernel's tick get no wrong answer. */

#include "record/hw-test-record.h"

#include <math.h>
#include <sched.h>

static HwTestRecording *
record_loop (const char *arguments)
{
  HwTestRecording *recording =
      hw_test_record (HW_TEST_AS_MOST_USERS, "--", "sh", "-c", "exec \"$0\" $1",
                      HW_TEST_PROGRAM ("periodic"), arguments);

  hw_test_assert_recorded (recording, 0);
  return recording;
}

/* A busy machine takes a loop out of step, and its samples are then as uncertain as any. */
static void
assert_no_excess (const HwTestRecording *recording)
{
  static const char *const patterns[] = { ";first(;|$)", ";second(;|$)" };
  const HwProfile *profile = recording->profile;
  double total = (double) hw_test_sum (profile, "cpu", "");
  double attributed = hw_test_share (profile, "cpu", ";main;") / 100;
  double noise = 50 * attributed / sqrt (MAX ((double) hw_test_sum (profile, "samples", ""), 1));
  char *text = recording->run->out;
  double real = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (patterns); i++) {
    double used = g_ascii_strtod (text, &text);

    g_assert_cmpfloat (hw_test_share (profile, "cpu", patterns[i]), <=,
                       100 * used / total + 10 + 3 * noise);
    real += used;
  }
  g_assert_cmpfloat_with_epsilon (total, real, 0.1 * real + 20e6);
}

static void
test_periodic (void)
{
  static const int periods[] = { 2000, 4000, 5000, 8000, 10000, 20000 };

  for (gsize i = 0; i < G_N_ELEMENTS (periods); i++) {
    int busy = g_test_rand_int_range (periods[i] / 10, periods[i] / 3);
    int first = g_test_rand_int_range (busy / 4, busy * 3 / 4);
    g_autofree char *arguments =
        g_strdup_printf ("%d %d %d 1500000", periods[i], first, busy - first);
    g_autoptr (HwTestRecording) recording = record_loop (arguments);

    g_test_message ("periodic %s", arguments);
    assert_no_excess (recording);
  }
}

/* No tick may see the loop at all, and its time must not go to the batch. */
static void
test_batch_after_loop (void)
{
  g_autoptr (HwTestRecording) recording = record_loop ("20000 1500 0 3000000 50000");
  const HwProfile *profile = recording->profile;

  assert_no_excess (recording);
  g_assert_null (strstr (recording->run->err, "without being sampled"));
  if (hw_test_share (profile, "cpu", "^\\[unsampled\\]$") > 40) {
    hw_assert_contains (recording->run->err, "in step with the kernel");
    g_assert_cmpint (profile->info.in_step_cpu, >, hw_test_sum (profile, "cpu", "") / 5);
  }
}

static void
test_killed (void)
{
  g_autoptr (HwTestRecording) recording =
      hw_test_record (HW_TEST_AS_MOST_USERS, "--", "timeout", "--foreground", "-s9", "1.5",
                      HW_TEST_PROGRAM ("periodic"), "20000", "1000", "0", "60000000");

  hw_test_assert_recorded (recording, 128 + SIGKILL);
  g_assert_cmpint (hw_test_sum (recording->profile, "cpu", ""), >, 50000000);
}

/* Beside rivals, a thread that keeps reading its CPU clock is switched out just before each tick.
 */
static void
test_crowded_processor (gconstpointer setting)
{
  static const char script[] =
      "spin() { while [ -d /proc/$$ ]; do :; done; }; spin & spin & exec \"$0\" split";
  g_autofree char *processor = g_strdup_printf ("%d", sched_getcpu ());
  g_autoptr (HwTestRecording) recording =
      hw_test_record (GPOINTER_TO_INT (setting), "--", "taskset", "-c", processor, "sh", "-c",
                      script, HW_TEST_SCENARIO);
  double sixty, split;

  hw_test_assert_recorded (recording, 0);
  sixty = (double) hw_test_sum (recording->profile, "cpu", ";split;sixty");
  split = (double) hw_test_sum (recording->profile, "cpu", ";split;");
  g_assert_cmpfloat (split, >, 0.95e9);
  g_assert_cmpfloat_with_epsilon (sixty / split, 0.6, 0.05);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/ticks/periodic", test_periodic);
  g_test_add_func ("/ticks/batch-after-loop", test_batch_after_loop);
  g_test_add_func ("/ticks/killed", test_killed);
  hw_test_add_for_each_clock ("/ticks/crowded-processor", test_crowded_processor);
  return g_test_run ();
}
