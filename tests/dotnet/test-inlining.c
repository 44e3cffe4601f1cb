/* Methods that the JIT would inline have their own costs, on each runtime. */

#include "record/hw-test-record.h"
#include "support/hw-test-managed.h"

/* Returns NULL if the runtime is missing. */
static HwTestRecording *
record (gconstpointer data, const char *option, const char *scenario, const char *milliseconds)
{
  HwTestRuntime runtime = GPOINTER_TO_INT (data);
  const char *assembly = hw_test_compile_csharp (
      runtime, g_test_get_filename (G_TEST_DIST, "dotnet", "Inlined.cs", NULL), NULL);
  HwTestRecording *recording;

  if (assembly == NULL)
    return NULL;
  recording = hw_test_record (HW_TEST_AS_MOST_USERS, option, "--", hw_test_need_runtime (runtime),
                              assembly, scenario, milliseconds);
  hw_test_assert_recorded (recording, 0);
  return recording;
}

static const char *
get_name (const HwProfile *profile, guint32 stack)
{
  guint32 location = profile->frames[profile->stacks[stack].frame].location;

  return hw_profile_get_function_name (profile, profile->locations[location].function);
}

/* The per cent of the time in Spin whose caller's full name matches @pattern. */
static double
get_share (const HwTestRecording *recording, const char *pattern)
{
  const HwProfile *profile = recording->profile;
  const gint64 *weights = profile->samples.weights[hw_profile_find_metric (profile, "cpu")];
  double part = 0, whole = 0;

  for (guint32 i = 0; i < profile->n_samples; i++) {
    guint32 stack = profile->samples.stack[i], caller = profile->stacks[stack].parent;

    if (caller == HW_NONE || !g_str_equal (get_name (profile, stack), "Inlined.Spin"))
      continue;
    whole += (double) weights[i];
    if (g_regex_match_simple (pattern, get_name (profile, caller), 0, 0))
      part += (double) weights[i];
  }
  g_test_message ("%s: %.1f%%", pattern, 100 * part / whole);
  return 100 * part / whole;
}

/* Of 80 parts, the query's lambdas take 5, 40 and 5, and the other three methods 10 each. */
static void
test_guessed (gconstpointer runtime)
{
  g_autoptr (HwTestRecording) recording = record (runtime, "--mode=cpu", "guessed", "2500");

  if (recording == NULL)
    return;
  g_assert_cmpfloat (get_share (recording, "lambda|Key.Equals|Wrapper"), >, 95);
  g_assert_cmpfloat_with_epsilon (get_share (recording, "Query \\(lambda, line 40\\)"), 50, 15);
  g_assert_cmpfloat_with_epsilon (get_share (recording, "Own \\(lambda\\)"), 12.5, 10);
  g_assert_cmpfloat_with_epsilon (get_share (recording, "Wrapper"), 12.5, 10);
  g_assert_cmpfloat_with_epsilon (get_share (recording, "Key.Equals"), 12.5, 10);
}

static void
test_off (gconstpointer runtime)
{
  g_autoptr (HwTestRecording) recording = record (runtime, "--no-inlining", "helpers", "1500");

  if (recording == NULL)
    return;
  g_assert_cmpfloat (get_share (recording, "Inlined.(Cheap|Dear)"), >, 95);
  g_assert_cmpfloat_with_epsilon (get_share (recording, "Inlined.Dear"), 90, 9);
}

/* With tiers, when a method is optimised depends on the machine's load. */
static void
test_on (gconstpointer runtime)
{
  g_autoptr (HwTestRecording) recording = NULL;

  g_setenv ("DOTNET_TieredCompilation", "0", TRUE);
  recording = record (runtime, "--mode=cpu", "helpers", "300");
  g_unsetenv ("DOTNET_TieredCompilation");
  if (recording == NULL)
    return;
  g_assert_cmpfloat (get_share (recording, "Inlined.(Helpers|Main)"), >, 95);
  if (GPOINTER_TO_INT (runtime) != HW_TEST_RUNTIME_MONO)
    g_assert_cmpstr (recording->run->out, ==, "inlined\n");
}

static void
test_refused (void)
{
  g_autoptr (HwTestRecording) recording = NULL;
  g_autoptr (GSubprocess) target = hw_test_start_target (HW_TEST_PLAIN, "cat");
  g_autofree char *option = g_strconcat ("--pid=", g_subprocess_get_identifier (target), NULL);

  recording = hw_test_record (HW_TEST_PLAIN, "--no-inlining", option);
  g_subprocess_force_exit (target);
  g_assert_null (recording->profile);
  hw_assert_contains (recording->run->err, "Start the program with --no-inlining");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  hw_test_add_for_runtimes ("inlining", "guessed", HW_TEST_RUNTIME_MONO, test_guessed);
  hw_test_add_for_runtimes ("inlining", "off", HW_TEST_N_RUNTIMES, test_off);
  hw_test_add_for_runtimes ("inlining", "on", HW_TEST_N_RUNTIMES, test_on);
  g_test_add_func ("/inlining/refused", test_refused);
  return g_test_run ();
}
