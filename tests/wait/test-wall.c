/* Wall-clock recordings agree with the clocks of the programs themselves. */

#include "record/hw-test-record.h"
#include "support/hw-test-managed.h"

#define TOLERANCE 0.07
#define MILLISECOND G_GINT64_CONSTANT (1000000)

typedef struct {
  const char *program;
  HwTestSetting setting;
} Build;

static const char *
get_program (const Build *build)
{
  g_autofree char *path = g_strconcat ("tests/record/programs/", build->program, NULL);

  return hw_test_built (path);
}

static HwTestRecording *
record (const Build *build, const char *scene)
{
  HwTestRecording *recording =
      hw_test_record (build->setting, "--mode=wall", "--", get_program (build), scene);

  hw_test_assert_recorded (recording, 0);
  return recording;
}

static void
assert_time (const HwTestRecording *recording, const char *metric, const char *pattern,
             const char *part, double tolerance)
{
  char *line = strstr (recording->run->out, part);
  double seen = (double) hw_test_sum (recording->profile, metric, pattern);
  double real;

  g_assert_nonnull (line);
  real = g_ascii_strtod (line + strlen (part), &line);
  if (g_str_equal (metric, "cpu"))
    real = g_ascii_strtod (line, NULL);
  g_test_message ("%s %s: %.1f ms of %.1f", part, metric, seen / 1e6, real / 1e6);
  g_assert_cmpfloat_with_epsilon (seen, real, tolerance * real);
}

/* What a thread used before the agent started in it is counted, but is not in its life. */
static void
assert_lives_add_up (const HwProfile *profile)
{
  const gint64 *weights = profile->samples.weights[hw_profile_find_metric (profile, "wall")];

  for (guint32 i = 0; i < profile->n_threads; i++) {
    double life = (double) (profile->threads[i].end - profile->threads[i].start);
    gint64 total = 0;

    for (guint32 row = 0; row < profile->n_samples; row++)
      total += profile->samples.thread[row] == i ? weights[row] : 0;
    g_test_message ("a life of %.1f ms has %.1f", life / 1e6, (double) total / 1e6);
    g_assert_cmpfloat_with_epsilon ((double) total, life, 0.02 * life + 20 * MILLISECOND);
  }
}

static void
test_once (gconstpointer build)
{
  g_autoptr (HwTestRecording) recording = record (build, "once");
  g_autofree char *warnings = hw_test_get_warnings (recording->profile);

  g_assert_cmpuint (hw_profile_find_metric (recording->profile, "wall"), ==, 0);
  assert_time (recording, "wall", "^_start;.*;main;alternate;work(;|$)", "work", TOLERANCE);
  assert_time (recording, "cpu", "^_start;.*;main;alternate;work(;|$)", "work", TOLERANCE);
  assert_time (recording, "wall", "^_start;.*;main;alternate;rest;.*poll", "rest", TOLERANCE);
  g_assert_cmpint (hw_test_sum (recording->profile, "cpu", ";rest;"), <, 20 * MILLISECOND);
  assert_lives_add_up (recording->profile);
  g_assert_cmpstr (warnings, ==, "");
}

static void
test_32_bit (gconstpointer build)
{
  if (hw_test_need_32_bit ())
    test_once (build);
}

/* On a busy machine a round may pass between two looks, and then the split is an estimate. */
static void
test_often (gconstpointer build)
{
  g_autoptr (HwTestRecording) recording = record (build, "often");

  assert_time (recording, "wall", ";main;alternate;rest;", "rest", 0.3);
  assert_lives_add_up (recording->profile);
}

/* In the last third each wait takes one row, or two if a poll finds the thread awake. */
static void
test_doze (gconstpointer build)
{
  g_autoptr (HwTestRecording) recording = record (build, "doze");
  const HwProfile *profile = recording->profile;
  guint n_rows = 0;

  for (guint32 i = 0; i < profile->n_samples; i++)
    n_rows += profile->samples.wait[i] == HW_WAIT_SLEEP &&
              profile->samples.time[i] > profile->threads[0].end * 2 / 3;
  g_test_message ("%u rows", n_rows);
  g_assert_cmpuint (n_rows, >, 0);
  g_assert_cmpuint (n_rows, <, 50);
  assert_time (recording, "wall", ";main;alternate;rest;", "rest", TOLERANCE);
  assert_lives_add_up (profile);
}

static void
test_stale_links (gconstpointer build)
{
  g_autoptr (HwTestRecording) recording = record (build, "stale");
  const char *const waits[] = { "wait_over_locals", "wait_over_array", "(descend;){300}rest" };

  for (gsize i = 0; i < G_N_ELEMENTS (waits); i++) {
    g_autofree char *pattern = g_strdup_printf (";main;wait_over_stale_links;%s;.*poll", waits[i]);

    g_test_message ("%s", pattern);
    g_assert_cmpint (hw_test_sum (recording->profile, "wall", pattern), >, 50 * MILLISECOND);
  }
  g_assert_cmpint (hw_test_sum (recording->profile, "wall", "litter.*poll|truncated.*poll"), ==, 0);
}

static void
test_vfork (gconstpointer build)
{
  g_autoptr (HwTestRecording) recording = record (build, "vfork");

  g_assert_cmpint (hw_test_sum (recording->profile, "wall", "^_start;.*;main;lend_stack;_*vfork$"),
                   >, 100 * MILLISECOND);
}

static void
test_competing (gconstpointer build)
{
  g_autoptr (HwTestRecording) recording = record (build, "compete");

  assert_time (recording, "wall", ";rival;work(;|$)", "work", TOLERANCE);
  assert_time (recording, "cpu", ";rival;work(;|$)", "work", 2 * TOLERANCE);
  g_assert_cmpint (hw_test_sum (recording->profile, "wall", ";main;compete;.*join"), >,
                   200 * MILLISECOND);
  assert_lives_add_up (recording->profile);
}

static void
test_child (gconstpointer data)
{
  const Build *build = data;
  g_autoptr (HwTestRecording) recording = hw_test_record (
      build->setting, "--mode=wall", "--", "sh", "-c", "\"$0\" short; true", get_program (build));

  hw_test_assert_recorded (recording, 0);
  assert_time (recording, "wall", ";main;alternate;rest;", "rest", 2 * TOLERANCE);
  g_assert_cmpint (hw_test_sum (recording->profile, "wall", ";_*wait[34]"), >, 400 * MILLISECOND);
}

static void
test_hidden (gconstpointer build)
{
  g_autoptr (HwTestRecording) recording = record (build, "hidden");
  g_autofree char *warnings = hw_test_get_warnings (recording->profile);

  hw_assert_contains (warnings, "undumpable");
  g_assert_cmpint (hw_test_sum (recording->profile, "wall", "^\\[unsampled\\]$"), >,
                   400 * MILLISECOND);
  assert_lives_add_up (recording->profile);
}

static void
test_own_namespace (gconstpointer build)
{
  g_autoptr (HwTestRun) probe = hw_test_run ("unshare", "--pid", "--fork", "true");
  g_autoptr (HwTestRecording) recording = NULL;

  if (probe->status != 0) {
    g_test_skip ("Making namespaces takes privileges");
    return;
  }
  recording = hw_test_record (HW_TEST_PLAIN, "--mode=wall", "--", "unshare", "--pid", "--fork",
                              get_program (build), "once");
  hw_test_assert_recorded (recording, 0);
  hw_assert_contains (recording->run->err, "a process namespace of its own");
}

static void
test_mono (gconstpointer setting)
{
  const char *program = hw_test_compile_csharp (
      HW_TEST_RUNTIME_MONO, g_test_get_filename (G_TEST_DIST, "wait", "waiter.cs", NULL), NULL);
  g_autoptr (HwTestRecording) recording = NULL;

  if (program == NULL)
    return;
  recording = hw_test_record (GPOINTER_TO_INT (setting), "--mode=wall", "--", program);
  hw_test_assert_recorded (recording, 0);
  assert_time (recording, "wall", "^_start;.*Waiter\\.Main.*Waiter\\.Work", "work", TOLERANCE);
  assert_time (recording, "wall",
               "^_start;.*Waiter\\.Main.*Waiter\\.Guard[^;]*;Waiter\\.Rest.*poll", "rest",
               TOLERANCE);
  assert_time (recording, "wall", "^[^[].*Waiter\\.Doze.*Thread\\.Sleep", "doze", TOLERANCE);
}

int
main (int argc, char **argv)
{
  static const Build optimised = { "waiter-O2", HW_TEST_AS_MOST_USERS };
  static const Build with_perf = { "waiter-O2", HW_TEST_PLAIN };
  static const Build plain = { "waiter-O0", HW_TEST_AS_MOST_USERS };
  static const Build with_frame_pointers = { "waiter-fp", HW_TEST_PLAIN };
  static const Build narrow = { "waiter-32", HW_TEST_AS_MOST_USERS };

  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/once/optimised", &optimised, test_once);
  g_test_add_data_func ("/once/with-perf", &with_perf, test_once);
  g_test_add_data_func ("/once/plain", &plain, test_once);
  g_test_add_data_func ("/once/32-bit", &narrow, test_32_bit);
  g_test_add_data_func ("/often", &optimised, test_often);
  g_test_add_data_func ("/doze", &optimised, test_doze);
  g_test_add_data_func ("/stale-links/optimised", &optimised, test_stale_links);
  g_test_add_data_func ("/stale-links/plain", &plain, test_stale_links);
  g_test_add_data_func ("/stale-links/with-frame-pointers", &with_frame_pointers, test_stale_links);
  g_test_add_data_func ("/vfork/optimised", &optimised, test_vfork);
  g_test_add_data_func ("/vfork/plain", &plain, test_vfork);
  g_test_add_data_func ("/competing", &optimised, test_competing);
  g_test_add_data_func ("/child", &optimised, test_child);
  g_test_add_data_func ("/hidden", &optimised, test_hidden);
  g_test_add_data_func ("/own-namespace", &optimised, test_own_namespace);
  g_test_add_data_func ("/mono", GINT_TO_POINTER (HW_TEST_AS_MOST_USERS), test_mono);
  return g_test_run ();
}
