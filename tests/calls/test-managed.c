/* Calls and coverage of .NET and Mono programs. */

#include "calls/hw-test-calls.h"
#include "support/hw-test-managed.h"

#include <string.h>

#define MAIN "(^|;)Calls.Main;"

static const char *
get_source (void)
{
  return g_test_get_filename (G_TEST_DIST, "calls", "programs", "calls.cs", NULL);
}

/* Returns NULL if the runtime is missing. */
static HwTestRecording *
record (gconstpointer runtime, const char *mode, const char *option)
{
  gboolean is_mono = GPOINTER_TO_INT (runtime) == HW_TEST_RUNTIME_MONO;
  const char *assembly =
      hw_test_compile_csharp (GPOINTER_TO_INT (runtime), get_source (),
                              (const char *[]){ is_mono ? "-define:MONO" : NULL, NULL });
  HwTestRecording *recording;

  if (assembly == NULL)
    return NULL;

  recording = hw_test_record (HW_TEST_AS_USER, mode, option, "--",
                              hw_test_need_runtime (GPOINTER_TO_INT (runtime)), assembly);
  hw_test_assert_recorded (recording, 0);
  g_assert_cmpstr (recording->run->out, ==, "6765 63 255\n");
  return recording;
}

static void
assert_tree (const HwTestRecording *recording)
{
  g_autofree char *warnings = hw_test_get_warnings (recording->profile);

  hw_assert_calls (recording, MAIN "(Calls.Fib;)*Calls.Fib$", FIB_20_CALLS);
  hw_assert_calls (recording, "(^|;)Calls.Work(;Calls.Fib)+$", 8L * FIB_20_CALLS);
  hw_assert_calls (recording, MAIN "Calls.Throws(;Calls.Dive){1,3}$", 3000);
  hw_assert_calls (recording, MAIN "Calls.Throws;Calls.Dive;Calls.Dive;Calls.InFinally$", 1000);
  hw_assert_calls (recording, MAIN "Calls.Throws;Calls.InCatch$", 1000);
  hw_assert_calls (recording, MAIN "Calls.Throws;Calls.After$", 1000);
  hw_assert_calls (recording, MAIN "Calls.Reflect;Calls.InCatch$", 10);
  hw_assert_calls (recording, MAIN "Calls.Reflect;Calls.After$", 10);
  hw_assert_calls (recording, MAIN "Calls.TailCalls;Made.Hop$", 1000);
  hw_assert_calls (recording, MAIN "Calls.TailCalls;(Made.Hop;)?Calls.Land$", 1000);
  hw_assert_calls (recording, MAIN "Calls.TailCalls;Calls.After$", 1000);
  hw_assert_calls (recording, MAIN "Calls.Loop$", 1);
  hw_assert_calls (recording, MAIN "Calls.Loop;Calls.Tiny$", 200000);
  hw_assert_calls (recording, MAIN "(Calls.CountDown;)*Calls.CountDown$", 100);
  hw_assert_calls (recording, MAIN "Box<T>.Keep$", 2);
  g_assert_cmpint (hw_test_sum (recording->profile, "wall", "Calls.Throws"), >, 0);
  g_assert_cmpstr (warnings, ==, "");
}

static void
test_calls (gconstpointer runtime)
{
  g_autoptr (HwTestRecording) recording = record (runtime, "--mode=calls", "--events=none");

  if (recording == NULL)
    return;
  assert_tree (recording);
  hw_assert_calls (recording, MAIN "System.Console.WriteLine$", 1);
}

/* .NET then optimises every method from the start. */
static void
test_own_code (gconstpointer runtime)
{
  g_autoptr (HwTestRecording) recording = NULL;

  g_setenv ("DOTNET_TieredCompilation", "0", TRUE);
  recording = record (runtime, "--mode=calls", "--own-code");
  g_unsetenv ("DOTNET_TieredCompilation");
  if (recording == NULL)
    return;
  assert_tree (recording);
  g_assert_cmpuint (hw_test_count_rows (recording, "System"), ==, 0);
}

/* Returns -1 if the line has no row. */
static gint64
count_line (const HwProfile *profile, guint line)
{
  const gint64 *weights = profile->samples.weights[hw_profile_find_metric (profile, "lines")];
  gint64 count = -1;

  for (guint32 i = 0; i < profile->n_samples; i++) {
    const HwFrame *frame = &profile->frames[profile->stacks[profile->samples.stack[i]].frame];
    const HwLocation *location = &profile->locations[frame->location];

    if (location->line == line && location->file != HW_NONE &&
        g_str_has_suffix (profile->strings[profile->files[location->file].path], "/calls.cs"))
      count = MAX (count, 0) + weights[i];
  }
  return count;
}

static void
assert_lines (const HwProfile *profile)
{
  g_autofree char *text = NULL;
  g_auto (GStrv) lines = NULL;
  guint n_checked = 0;

  g_assert_cmpuint (hw_profile_find_metric (profile, "lines"), !=, HW_NONE);
  g_assert_true (g_file_get_contents (get_source (), &text, NULL, NULL));
  lines = g_strsplit (text, "\n", -1);
  for (guint i = 0; lines[i] != NULL; i++) {
    const char *mark = strstr (lines[i], "// runs ");

    if (mark != NULL) {
      g_assert_cmpint (count_line (profile, i + 1), ==, g_ascii_strtoll (mark + 8, NULL, 10));
      n_checked++;
    }
  }
  g_assert_cmpuint (n_checked, ==, 7);
}

static void
test_coverage (gconstpointer runtime)
{
  g_autoptr (HwTestRecording) recording = record (runtime, "--mode=coverage", "--events=none");

  if (recording == NULL)
    return;
  hw_assert_calls (recording, "^Calls.Fib$", 9L * FIB_20_CALLS);
  hw_assert_calls (recording, "^Calls.Tiny$", 200000);
  hw_assert_calls (recording, "^Calls.NeverCalled$", 0);
  g_assert_cmpuint (hw_test_count_rows (recording, "^Calls.NeverCalled$"), >, 0);
  g_assert_cmpuint (hw_test_count_rows (recording, ";|^System"), ==, 0);
  if (GPOINTER_TO_INT (runtime) == HW_TEST_RUNTIME_MONO)
    assert_lines (recording->profile);
}

static void
test_filter (void)
{
  g_autoptr (HwTestRecording) recording = record (GINT_TO_POINTER (HW_TEST_RUNTIME_DOTNET10),
                                                  "--mode=coverage", "--cover=System.Console");

  if (recording == NULL)
    return;
  hw_assert_calls (recording, "^System.Console.WriteLine$", 1);
  g_assert_cmpuint (hw_test_count_rows (recording, "^System.Console.ReadLine$"), ==, 1);
  g_assert_cmpuint (hw_test_count_rows (recording, "^Calls"), ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  hw_test_add_for_runtimes ("calls", "tree", HW_TEST_N_RUNTIMES, test_calls);
  hw_test_add_for_runtimes ("calls", "own-code", HW_TEST_N_RUNTIMES, test_own_code);
  hw_test_add_for_runtimes ("calls", "coverage", HW_TEST_N_RUNTIMES, test_coverage);
  g_test_add_func ("/calls/dotnet10/filter", test_filter);
  return g_test_run ();
}
