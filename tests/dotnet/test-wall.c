/* Wall-clock time on .NET, against the program's own stopwatches: started and attached, by default
 * and with the runtime sampler. */

#include "dotnet/hw-test-target.h"

#define WAITS "Shop\\.Waits\\."
#define MAX_TIMES 3

typedef struct {
  HwTestRecording *recording;
  double times[MAX_TIMES]; /* as the scenario printed them, in nanoseconds */
} Result;

/* A scenario fails if one of its calls is cut short. */
static Result
record (const HwTestDotnet *self, gboolean attach, const char *sampler, const char *scenario)
{
  Result result;
  char text[128] = "", *next = text;

  if (attach) {
    HwTestTarget target =
        hw_test_target_start (self, scenario, (const char *const[]){ "AWAIT_ATTACH=1", NULL });

    result.recording = hw_test_record (self->setting, "--mode=wall", sampler, target.option);
    hw_test_assert_recorded (result.recording, 0);
    g_input_stream_read_all (g_subprocess_get_stdout_pipe (target.process), text, sizeof text - 1,
                             NULL, NULL, NULL);
    hw_test_target_finish (&target);
  } else {
    result.recording = hw_test_record (self->setting, "--mode=wall", sampler, "--", self->launcher,
                                       self->assembly, scenario);
    hw_test_assert_recorded (result.recording, 0);
    g_strlcpy (text, result.recording->run->out, sizeof text);
  }
  for (gsize i = 0; i < MAX_TIMES; i++)
    result.times[i] = g_ascii_strtod (next, &next) * 1e6;
  return result;
}

static double
get_wall (const Result *result, const char *pattern)
{
  return (double) hw_test_sum (result->recording->profile, "wall", pattern);
}

static void
check_blocking (const HwTestDotnet *self, gboolean attach)
{
  static const char *const kinds[][2] = { { "Poll", "poll" },
                                          { "Sleep", "nanosleep" },
                                          { "Wait", "epoll_wait" } };
  Result result = record (self, attach, "--sampler=auto", "block");
  /* On a busy machine, a thread waits for a processor after its last sample. */
  double unsampled = get_wall (&result, "^\\[unsampled\\]$");

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++) {
    g_autofree char *method = g_strconcat ("start_thread;.*;" WAITS, kinds[i][0], "(;|$)", NULL);
    g_autofree char *call =
        g_strconcat ("start_thread;.*;" WAITS, kinds[i][0], ";.*", kinds[i][1], NULL);
    double in_method = 100 * get_wall (&result, method) / result.times[i];
    double in_call = 100 * get_wall (&result, call) / result.times[i];

    g_test_message ("%s: %.1f%% of its stopwatch, and %.1f%% in the call", kinds[i][0], in_method,
                    in_call);
    g_assert_cmpfloat (in_method, <, 105);
    g_assert_cmpfloat (in_method + MIN (100 * unsampled / result.times[i], 10), >, 95);
    g_assert_cmpfloat (in_call, >, 40);
  }
  hw_test_recording_free (result.recording);
}

static void
check_collections (const HwTestDotnet *self, gboolean attach, const char *sampler)
{
  Result result = record (self, attach, sampler, "collect");
  g_autofree char *warnings = hw_test_get_warnings (result.recording->profile);
  gboolean by_runtime = g_str_has_suffix (sampler, "runtime");
  double total = result.times[0] + result.times[1];
  double collect = get_wall (&result, WAITS "Collect");
  double innocent = get_wall (&result, WAITS "Innocent");

  g_test_message ("Collect %.0f ms, seen %.0f; Innocent %.0f ms, seen %.0f", result.times[0] / 1e6,
                  collect / 1e6, result.times[1] / 1e6, innocent / 1e6);
  g_assert_cmpfloat_with_epsilon (collect + innocent, total, total / 10);
  g_assert_cmpfloat_with_epsilon (100 * collect / (collect + innocent),
                                  100 * result.times[0] / total, 5);
  /* Only one of the two samplers has given time. */
  g_assert_cmpint (get_wall (&result, "__libc_start_main.*" WAITS "Collect") == 0, ==, by_runtime);
  g_assert_cmpint (strstr (warnings, "safe points") != NULL, ==, by_runtime);
  hw_test_recording_free (result.recording);
}

static void
test_blocking_started (const HwTestDotnet *self)
{
  check_blocking (self, FALSE);
}

static void
test_blocking_attached (const HwTestDotnet *self)
{
  check_blocking (self, TRUE);
}

static void
test_collections (const HwTestDotnet *self)
{
  check_collections (self, FALSE, "--sampler=auto");
  check_collections (self, TRUE, "--sampler=auto");
}

static void
test_runtime_sampler (const HwTestDotnet *self)
{
  check_collections (self, FALSE, "--sampler=runtime");
  check_collections (self, TRUE, "--sampler=runtime");
}

/* The recorder loses what Yama takes from one that is not the process's ancestor. */
static void
test_no_right_to_trace (const HwTestDotnet *self)
{
  static const char hide[] =
      "for entry in /proc/$0/mem /proc/$0/task/*/mem /proc/$0/task/*/syscall;"
      " do mount --bind /dev/null $entry; done; exec \"$@\"";
  g_autoptr (HwTestRun) run = hw_test_run ("unshare", "-m", "true");
  const char *path = hw_test_new_session_path ();
  g_autoptr (HwProfile) profile = NULL;
  g_autofree char *warnings = NULL;
  g_autofree char *pid = NULL;
  HwTestTarget target;
  double reading;

  if (run->status != 0) {
    g_test_skip ("Making namespaces takes privileges");
    return;
  }

  target = hw_test_target_start (self, "serve-idle", (const char *const[]){ NULL });
  pid = g_strdup_printf ("%u", target.pid);
  hw_test_run_free (run);
  run = hw_test_run ("unshare", "-m", "sh", "-c", hide, pid, HW_TEST_PROGRAM ("restrict"),
                     "--deny-perf", "--deny-trace", hw_test_built ("src/cli/hotwick-cli"), "record",
                     "-o", path, "--mode=wall", "--duration=1", target.option);
  hw_test_target_finish (&target);
  g_assert_cmpint (run->status, ==, 0);

  profile = hw_test_open_session (path);
  warnings = hw_test_get_warnings (profile);
  reading = (double) hw_test_sum (profile, "wall",
                                  "__libc_start_main.*Program\\.Serve;.*SystemNative_Read");
  g_assert_cmpfloat (reading, >, 500e6);
  g_assert_cmpfloat_with_epsilon (
      hw_test_sum (profile, "wall", "start_thread;.*Program\\.Polling;.*poll"), reading,
      reading / 10);
  g_assert_cmpstr (warnings, ==, "");
}

void
hw_test_dotnet_add_wall_tests (void)
{
  hw_test_dotnet_add ("wall/blocking/started", HW_TEST_AS_MOST_USERS, test_blocking_started);
  hw_test_dotnet_add ("wall/blocking/attached", HW_TEST_AS_MOST_USERS, test_blocking_attached);
  hw_test_dotnet_add ("wall/collections", HW_TEST_AS_USER, test_collections);
  hw_test_dotnet_add ("wall/runtime-sampler", HW_TEST_AS_USER, test_runtime_sampler);
  hw_test_dotnet_add_for (HW_TEST_RUNTIME_DOTNET10, "wall/no-right-to-trace", HW_TEST_PLAIN,
                          test_no_right_to_trace);
}
