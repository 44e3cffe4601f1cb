/* Wall-clock time of a native process that is already running. */

#include "record/hw-test-record.h"

#define MILLISECOND G_GINT64_CONSTANT (1000000)
#define TOLERANCE 0.15

static double
read_time (const char *printed, const char *part)
{
  return g_ascii_strtod (strstr (printed, part) + strlen (part), NULL);
}

static void
assert_time (gint64 seen, const char *printed, const char *part)
{
  double real = read_time (printed, part);

  g_test_message ("%s: %.1f ms of %.1f", part, (double) seen / 1e6, real / 1e6);
  g_assert_cmpfloat_with_epsilon ((double) seen, real, TOLERANCE * real);
}

static void
assert_lives_add_up (const HwProfile *profile)
{
  const gint64 *weights = profile->samples.weights[hw_profile_find_metric (profile, "wall")];

  for (guint32 i = 0; i < profile->n_threads; i++) {
    const HwThread *thread = &profile->threads[i];
    double life =
        (double) ((thread->end >= 0 ? thread->end : profile->info.duration) - thread->start);
    gint64 total = 0;

    for (guint32 row = 0; row < profile->n_samples; row++)
      total += profile->samples.thread[row] == i ? weights[row] : 0;
    g_test_message ("a life of %.1f ms has %.1f", life / 1e6, (double) total / 1e6);
    g_assert_cmpfloat_with_epsilon ((double) total, life, 0.1 * life + 100 * MILLISECOND);
  }
}

static gboolean
has_function (const HwProfile *profile, guint32 stack, const char *name)
{
  for (; stack != HW_NONE; stack = profile->stacks[stack].parent) {
    guint32 location = profile->frames[profile->stacks[stack].frame].location;

    for (; location != HW_NONE; location = profile->locations[location].caller) {
      if (g_str_equal (
              hw_profile_get_function_name (profile, profile->locations[location].function), name))
        return TRUE;
    }
  }
  return FALSE;
}

static void
assert_lock (const HwProfile *profile, const char *printed, gboolean sees_running)
{
  gint64 total = 0, in_rebuild = 0, in_prepare = 0;

  for (guint32 i = 0; i < profile->n_lock_waits; i++) {
    const HwLockWait *wait = &profile->lock_waits[i];
    gint64 length = wait->end - wait->start;

    if (!g_str_equal (profile->strings[profile->locks[wait->lock].name], "cache_lock"))
      continue;
    total += length;
    in_rebuild += has_function (profile, wait->holder_stack, "rebuild") ? length : 0;
    in_prepare += has_function (profile, wait->holder_stack, "prepare") ? length : 0;
  }
  assert_time (total, printed, "queue");
  g_test_message ("%.1f ms held in rebuild", (double) in_rebuild / 1e6);
  g_assert_cmpint (in_prepare, ==, 0);
  if (sees_running)
    g_assert_cmpint (in_rebuild, >, total / 2);
}

static void
test_server (gconstpointer data)
{
  HwTestSetting setting = GPOINTER_TO_UINT (data);
  gboolean sees_running = (setting & HW_TEST_DENY_PERF) == 0;
  const char *path = hw_test_new_session_path ();
  g_autoptr (GSubprocess) target = NULL, recorder = NULL;
  g_autofree char *option = NULL, *printed = NULL, *warnings = NULL;
  g_autoptr (HwProfile) profile = NULL;

  if (sees_running && !hw_test_need_kernel_sampler (setting, "--sampler=kernel"))
    return;
  target = hw_test_start_target (setting, HW_TEST_PROGRAM ("served"));
  option = g_strconcat ("--pid=", g_subprocess_get_identifier (target), NULL);
  g_free (hw_test_read_line (target));
  recorder = hw_test_start_recorder (setting, path, "--mode=wall", option);
  g_output_stream_close (g_subprocess_get_stdin_pipe (target), NULL, NULL);
  printed = hw_test_read_line (target);
  g_assert_true (g_subprocess_wait_check (target, NULL, NULL));
  g_assert_true (g_subprocess_wait_check (recorder, NULL, NULL));

  profile = hw_test_open_session (path);
  warnings = hw_test_get_warnings (profile);
  g_assert_cmpuint (hw_profile_find_metric (profile, "wall"), ==, 0);
  assert_time (hw_test_sum (profile, "wall", ";main;rest;.*epoll_wait"), printed, "rest");
  g_assert_cmpint (hw_test_sum (profile, "wall", ";tick;.*epoll_wait"), >, 0);
  assert_lives_add_up (profile);
  assert_lock (profile, printed, sees_running);

  if (sees_running) {
    g_assert_cmpint (hw_test_sum (profile, "cpu", ";main;work(;|$)"), >, 100 * MILLISECOND);
    g_assert_cmpint (hw_test_sum (profile, "wall", "nanosleep"), >, 100 * MILLISECOND);
  } else {
    g_assert_cmpint (hw_test_sum (profile, "cpu", "^\\[unsampled\\]$"), >, 500 * MILLISECOND);
    hw_assert_contains (warnings, "Only waits have stacks");
    g_assert_true (profile->info.lacks_data);
  }
}

static void
test_refusal (gconstpointer data)
{
  HwTestSetting setting = GPOINTER_TO_UINT (data);
  g_autoptr (GSubprocess) target =
      hw_test_start_target (HW_TEST_AS_USER, HW_TEST_PROGRAM ("served"));
  g_autofree char *option = g_strconcat ("--pid=", g_subprocess_get_identifier (target), NULL);
  g_autoptr (HwTestRecording) denied = NULL, stopping = NULL;

  g_free (hw_test_read_line (target));
  denied = hw_test_record (setting | HW_TEST_AS_USER | HW_TEST_DENY_DEBUGGING, "--mode=wall",
                           "--duration=1", option);
  g_assert_cmpint (denied->run->status, ==, 125);
  g_assert_null (denied->profile);
  hw_assert_contains (denied->run->err, "the right to debug it");

  stopping =
      hw_test_record (HW_TEST_AS_USER, "--mode=wall", "--sampler=ptrace", "--duration=1", option);
  g_assert_cmpint (stopping->run->status, ==, 125);
  hw_assert_contains (stopping->run->err, "Leave out --sampler");

  g_subprocess_force_exit (target);
  g_subprocess_wait (target, NULL, NULL);
  g_assert_true (g_subprocess_get_if_signaled (target));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/running/server/as-it-comes", GUINT_TO_POINTER (HW_TEST_PLAIN),
                        test_server);
  g_test_add_data_func ("/running/server/as-user", GUINT_TO_POINTER (HW_TEST_AS_USER), test_server);
  g_test_add_data_func ("/running/server/without-perf", GUINT_TO_POINTER (HW_TEST_AS_MOST_USERS),
                        test_server);
  hw_test_add_for_each_clock ("/running/refusal", test_refusal);
  return g_test_run ();
}
