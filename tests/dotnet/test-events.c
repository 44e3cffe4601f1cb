/* The events of .NET programs, and wall-clock samples. */

#include "dotnet/hw-test-dotnet.h"
#include "wire/hw-managed-records.h"

static guint
count_thread_events (const HwProfile *profile, const char *thread, const char *name)
{
  guint n_found = 0;

  for (guint32 i = 0; i < profile->n_spans; i++) {
    const HwSpan *span = &profile->spans[i];

    n_found += span->thread != HW_NONE && g_str_equal (profile->strings[span->name], name) &&
               g_str_equal (profile->strings[profile->threads[span->thread].name], thread);
  }
  return n_found;
}

static void
test_counts (const HwTestDotnet *self)
{
  g_autoptr (HwTestRecording) recording =
      hw_test_dotnet_record (self, "--events=jit,gc,exceptions,threads,loads,classes,transitions",
                             NULL, "events", NULL, 0);
  const HwProfile *profile = recording->profile;
  g_autofree char *collections =
      g_strdup_printf ("%u %u %u", hw_test_count_spans (profile, "gc", "Generation 0", NULL),
                       hw_test_count_spans (profile, "gc", "Generation 1", NULL),
                       hw_test_count_spans (profile, "gc", "Generation 2", NULL));

  /* The program prints the runtime's own counts. */
  g_assert_cmpstr (collections, ==, recording->run->out);
  g_assert_cmpuint (hw_test_count_spans (profile, "gc", "Generation 0", NULL), >=, 7);
  g_assert_cmpuint (
      hw_test_count_spans (profile, "exceptions", "Shop.Refusal<System.Int32[]>",
                           "Program\\.Main;Shop\\.Program\\.Events;Shop\\.Program\\.Refuse"),
      ==, 11);
  g_assert_cmpuint (hw_test_count_spans (profile, "jit", "Shop.Program.Fresh<T>", NULL), ==, 4);
  g_assert_cmpuint (hw_test_count_spans (profile, "jit", "Even", NULL), ==, 1);
  g_assert_cmpuint (hw_test_count_spans (profile, "jit", "Lengthy*", NULL), ==, 1);
  g_assert_cmpuint (count_thread_events (profile, "Brief", "Thread started"), ==, 5);
  g_assert_cmpuint (count_thread_events (profile, "Brief", "Thread ended"), ==, 5);
  g_assert_cmpuint (hw_test_count_spans (profile, "loads", "Load domain *", NULL), >=, 1);
  g_assert_cmpuint (hw_test_count_spans (profile, "loads", "Load assembly Scenarios", NULL), ==, 2);
  g_assert_cmpuint (hw_test_count_spans (profile, "loads", "Load module Scenarios.dll", NULL), ==,
                    2);
  g_assert_cmpuint (hw_test_count_spans (profile, "loads", "Unload assembly Scenarios", NULL), ==,
                    1);
  g_assert_cmpuint (hw_test_count_spans (profile, "loads", "Unload module Scenarios.dll", NULL), ==,
                    1);
  g_assert_cmpuint (hw_test_count_spans (profile, "classes", "Shop.Refusal<System.Int32[]>", NULL),
                    ==, 1);
  g_assert_cmpuint (hw_test_count_spans (profile, "transitions", "Shop.Work.qsort", NULL), ==, 1);
  g_assert_cmpuint (hw_test_count_spans (profile, "transitions", "Shop.Work.Compare", NULL), ==, 1);

  for (guint32 i = 0; i < profile->n_spans; i++) {
    const char *category = profile->strings[profile->spans[i].category];

    if (g_str_equal (category, "gc") || g_str_equal (category, "jit"))
      g_assert_cmpint (profile->spans[i].end, >, profile->spans[i].start);
  }
}

/* Each type is reported twice: as it is loaded, and as it is unloaded. */
static void
test_unloaded_types (const HwTestDotnet *self)
{
  static const char *const names[] = {
    "Shop.Price",
    "System.Collections.Generic.LinkedList<Shop.Price>",
    "System.Tuple<Shop.Price, System.__Canon>",
    "System.Tuple<System.__Canon, Shop.Price>",
  };
  g_autoptr (HwTestRecording) recording =
      hw_test_dotnet_record (self, "--events=classes", NULL, "unload-pair", NULL, 0);

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    g_assert_cmpuint (hw_test_count_spans (recording->profile, "classes", names[i], NULL), ==, 2);
}

/* Optimised or precompiled, a method that only throws has no frame pointer and no epilogue. */
static void
test_throw_helpers (const HwTestDotnet *self)
{
  g_autoptr (HwTestRecording) recording =
      hw_test_dotnet_record (self, NULL, "DOTNET_TieredCompilation=0", "helpers", NULL, 0);

  g_assert_cmpuint (hw_test_count_spans (recording->profile, "exceptions", "Shop.Refusal*",
                                         "Main;Shop\\.Program\\.Helpers;Shop\\.Program\\.Refuse;"),
                    ==, 1);
  g_assert_cmpuint (
      hw_test_count_spans (
          recording->profile, "exceptions", "System.ArgumentNullException",
          "Main;Shop\\.Program\\.Helpers;Shop\\.Program\\.Apply;System\\.Version\\.Parse;System\\.ArgumentNullException\\.Throw;"),
      ==, 1);
}

/* The runtime makes these from faults, on a stack of its own devising. */
static void
test_null_dereferences (const HwTestDotnet *self)
{
  g_autoptr (HwTestRecording) recording =
      hw_test_dotnet_record (self, NULL, NULL, "nulls", NULL, 0);
  const HwProfile *profile = recording->profile;
  guint n_thrown =
      hw_test_count_spans (profile, "exceptions", "System.NullReferenceException", NULL);

  g_assert_cmpuint (n_thrown, >, 0);
  g_assert_cmpuint (hw_test_count_spans (profile, "exceptions", "System.NullReferenceException",
                                         "Shop\\.Program\\.CatchNulls;Shop\\.Program\\.Measure"),
                    ==, n_thrown);
  /* Sampling goes on afterwards. */
  g_assert_cmpint (hw_test_dotnet_get_ms (recording, "CatchNulls;Shop\\.Work\\.Spin"), >, 60);
  g_assert_cmpuint (hw_test_count_spans (profile, "classes", "*", NULL), ==, 0);
  g_assert_cmpuint (hw_test_count_spans (profile, "transitions", "*", NULL), ==, 0);
}

static void
test_wall (const HwTestDotnet *self)
{
  g_autoptr (HwTestRecording) recording =
      hw_test_dotnet_record (self, "--mode=wall", NULL, "sleep", NULL, 0);
  g_autofree char *warnings = hw_test_get_warnings (recording->profile);
  const HwProfile *profile = recording->profile;
  double slept = g_ascii_strtod (recording->run->out, NULL) * 1e6;
  double seen =
      (double) hw_test_sum (profile, "wall", "Program\\.Doze;.*Thread\\.Sleep.*pthread_cond");
  double joined =
      (double) hw_test_sum (profile, "wall", "__libc_start_main.*Program\\.Main;.*Thread\\.Join");

  g_test_message ("slept %.0f ms, seen %.0f ms", slept / 1e6, seen / 1e6);
  g_assert_cmpfloat_with_epsilon (seen, slept, slept / 4);
  g_assert_cmpfloat (joined, >, slept * 3 / 4);
  g_assert_cmpuint (hw_profile_find_metric (profile, "wall"), ==, 0);
  g_assert_cmpint (hw_test_sum (profile, "cpu", ""), >, 0);
  g_assert_null (strstr (warnings, "safe points"));
}

/* Returns what the program is given, as "OLDER CLASS/NEWER CLASS/PATH". */
static char *
ask_for_profilers (const char *switch_name, const char *enabled, const char *class_name)
{
  g_autoptr (HwTestRecording) recording = NULL;

  g_setenv (switch_name, enabled, TRUE);
  g_setenv (class_name, "{theirs}", TRUE);
  recording =
      hw_test_record (HW_TEST_PLAIN, "--", "sh", "-c",
                      "printf %s \"$CORECLR_PROFILER/$DOTNET_PROFILER/$CORECLR_PROFILER_PATH\"");
  g_unsetenv (switch_name);
  g_unsetenv (class_name);
  return g_strdup (recording->run->out);
}

static void
test_other_profiler (void)
{
  g_autofree char *older = ask_for_profilers ("CORECLR_ENABLE_PROFILING", "1", "CORECLR_PROFILER");
  g_autofree char *newer = ask_for_profilers ("DOTNET_ENABLE_PROFILING", "1", "DOTNET_PROFILER");
  g_autofree char *off = ask_for_profilers ("DOTNET_ENABLE_PROFILING", "0", "DOTNET_PROFILER");

  g_assert_cmpstr (older, ==, "{theirs}//");
  g_assert_cmpstr (newer, ==, "/{theirs}/");
  g_assert_true (g_str_has_prefix (off, HW_CORECLR_CLASS "///"));
}

void
hw_test_dotnet_add_event_tests (void)
{
  hw_test_dotnet_add ("events", HW_TEST_AS_USER, test_counts);
  hw_test_dotnet_add ("unloaded-types", HW_TEST_AS_USER, test_unloaded_types);
  hw_test_dotnet_add ("throw-helpers", HW_TEST_AS_USER, test_throw_helpers);
  hw_test_dotnet_add ("null-dereferences", HW_TEST_AS_USER, test_null_dereferences);
  hw_test_dotnet_add ("wall/sleep", HW_TEST_AS_MOST_USERS, test_wall);
  g_test_add_func ("/other-profiler", test_other_profiler);
}
