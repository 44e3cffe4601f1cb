/* Python programs give the same results under Hotwick at its highest rate. */

#include "python/hw-test-python.h"

#define HIGHEST_RATE "--interval=100"

/* Each function is made under a name and in a file of its own, which a stale name would not match.
 */
static void
assert_names_fit (const HwProfile *profile)
{
  guint n_made = 0;

  for (guint32 i = 0; i < profile->n_functions; i++) {
    const char *name = hw_profile_get_function_name (profile, i);
    g_autofree char *file = g_strdup_printf ("<%s>", name);

    if (!g_str_has_prefix (name, "made_"))
      continue;
    g_assert_cmpstr (profile->strings[profile->modules[profile->functions[i].module].name], ==,
                     file);
    n_made++;
  }
  g_assert_cmpuint (n_made, >, 0);
  g_assert_cmpint (hw_test_sum (profile, "samples", ";(made_\\w+);(?!\\1(;|$))made_"), ==, 0);
}

static void
test_churn (const char *python)
{
  g_autoptr (HwTestRun) bare = hw_test_run (python, "-I", hw_test_get_scenes (), "churn", "100");
  g_autoptr (HwTestRecording) recording =
      hw_test_record (HW_TEST_PLAIN, "--mode=wall", HIGHEST_RATE, "--", python, "-I",
                      hw_test_get_scenes (), "churn", "100");

  hw_test_assert_recorded (recording, 0);
  g_assert_cmpstr (recording->run->out, ==, bare->out);
  assert_names_fit (recording->profile);
}

/* If a sample took longer than the time to the next, the program would never get anywhere. */
static void
test_deep_inside (const char *python)
{
  g_autoptr (HwTestRecording) recording =
      hw_test_record (HW_TEST_PLAIN, HIGHEST_RATE, "--", "sh", "-c", "ulimit -t 10; exec \"$@\"",
                      "sh", python, "-I", hw_test_get_scenes (), "nest");

  hw_test_assert_recorded (recording, 0);
  g_assert_cmpint (hw_test_sum (recording->profile, "samples", ";nest$"), >, 0);
}

static void
test_wild_pointers (const char *python)
{
  static const char *const modes[] = { "--mode=wall", "--mode=alloc" };

  for (gsize i = 0; i < G_N_ELEMENTS (modes); i++) {
    g_autoptr (HwTestRecording) recording =
        hw_test_record_scene (HW_TEST_PLAIN, modes[i], python, "damage", NULL);
    const char *metric = i == 0 ? "cpu" : "bytes";

    g_assert_cmpint (hw_test_sum (recording->profile, metric, "^\\[truncated\\].*;fill"), >, 0);
    g_assert_cmpint (hw_test_sum (recording->profile, metric, "^_start;.*;fill"), ==, 0);
  }
}

/* Its tests of the things that a sampler reads: frames, code, generators and tracing. */
static void
test_own_suite (const char *python)
{
  const char *suite = g_getenv ("HW_TEST_PYTHON_SUITE");
  g_autoptr (HwTestRun) bare = NULL;
  g_autoptr (HwTestRecording) recording = NULL;

  if (suite == NULL) {
    hw_test_missing ("CPython's test suite");
    return;
  }
  bare = hw_test_run (python, "-I", hw_test_get_scenes (), "run_suite", suite);
  recording = hw_test_record_scene (HW_TEST_PLAIN, HIGHEST_RATE, python, "run_suite", suite);
  g_test_message ("%s", bare->out);
  g_assert_cmpstr (recording->run->out, ==, bare->out);
  g_assert_cmpfloat (hw_test_get_spent (bare->out, "passed"), >, 500e9);
  g_assert_cmpint (hw_test_sum (recording->profile, "samples", ";run_suite;.*test_"), >, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  hw_test_add_for_pythons ("/python/harmless/churn", "3.10 3.12 3.13 3.14", test_churn);
  hw_test_add_for_pythons ("/python/harmless/deep-inside", "", test_deep_inside);
  hw_test_add_for_pythons ("/python/harmless/wild-pointers", "", test_wild_pointers);
  hw_test_add_for_pythons ("/python/harmless/own-suite", "", test_own_suite);
  return g_test_run ();
}
