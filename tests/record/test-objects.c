/* --mode=alloc on .NET and Mono, with a program whose objects are known. */

#include "record/hw-test-record.h"
#include "support/hw-test-managed.h"

#define assert_objects(profile, type, pattern, count, size)                                        \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_assert_cmpint (sum_type ((profile), "allocations", (type), (pattern)), ==, (count));         \
    g_assert_cmpint (sum_type ((profile), "bytes", (type), (pattern)), ==,                         \
                     (gint64) (count) * (size));                                                   \
  }                                                                                                \
  G_STMT_END

static gint64
sum_type (const HwProfile *profile, const char *metric, const char *type, const char *pattern)
{
  const gint64 *weights = profile->samples.weights[hw_profile_find_metric (profile, metric)];
  gint64 sum = 0;

  g_assert_nonnull (profile->samples.type);
  for (guint32 i = 0; i < profile->n_samples; i++) {
    if (g_str_equal (profile->strings[profile->samples.type[i]], type)) {
      g_autofree char *path = hw_test_stack_to_path (profile, profile->samples.stack[i]);

      sum += g_regex_match_simple (pattern, path, 0, 0) ? weights[i] : 0;
    }
  }
  return sum;
}

/* Returns NULL if the test is skipped. */
static HwTestRecording *
record_objects (HwTestRuntime runtime, const char *mode, const char *option)
{
  const char *source = g_test_get_filename (G_TEST_DIST, "record/programs/objects.cs", NULL);
  const char *assembly = hw_test_compile_csharp (runtime, source, NULL);
  HwTestRecording *recording;

  if (assembly == NULL)
    return NULL;

  recording = hw_test_record (HW_TEST_DENY_PERF, mode, option, "--", hw_test_need_runtime (runtime),
                              assembly);
  hw_test_assert_recorded (recording, 0);
  return recording;
}

/* The short snapshots let the runtime's first calls to malloc() into the session. */
static void
test_exact (gconstpointer data)
{
  HwTestRuntime runtime = GPOINTER_TO_INT (data);
  g_autoptr (HwTestRecording) recording =
      record_objects (runtime, "--mode=alloc", "--snapshot-interval=50");
  gint64 array_header = runtime == HW_TEST_RUNTIME_MONO ? 32 : 24;
  gint64 empty = runtime == HW_TEST_RUNTIME_MONO ? 16 : 24;
  g_autofree char *warnings = NULL;
  const HwProfile *profile;

  if (recording == NULL)
    return;
  profile = recording->profile;
  warnings = hw_test_get_warnings (profile);
  g_assert_cmpstr (warnings, ==, "");

  assert_objects (profile, "Widget", "^Objects.Main;Objects.MakeWidgets$", 50000, 32);
  assert_objects (profile, "Widget", "", 50000, 32);
  assert_objects (profile, "Gadget<System.Int32>", "MakeOthers", 100, 24);
  assert_objects (profile, "Widget[]", "MakeOthers", 100, array_header + 80);
  assert_objects (profile, "Pair", "MakeOthers$", 100, 32);
  assert_objects (profile, "System.Double[]", "MakeOthers", 1, array_header + 800000);
  assert_objects (profile, "Shared", "Objects.MakeShared$", 80000, empty);
  assert_objects (profile, "Looped", "Objects.Left;Objects.Loop$", 30000, empty);
  assert_objects (profile, "Looped", "Objects.Right;Objects.Loop$", 20000, empty);
  assert_objects (profile, "Emitted", "Even$", 5, empty);
  assert_objects (profile, "Emitted", "Odd$", 10, empty);

  g_assert_cmpint (hw_test_sum (profile, "allocations", "^\\[truncated"), ==, 0);
  assert_objects (profile, "", "", 0, 0);
  g_assert_cmpint (hw_test_sum (profile, "leaked", ""), ==, 0);
  g_assert_cmpint (hw_test_sum (profile, "peak", ""), ==, 0);
}

static void
test_with_calls (gconstpointer runtime)
{
  g_autoptr (HwTestRecording) recording =
      record_objects (GPOINTER_TO_INT (runtime), "--mode=calls,alloc", "--events=none");

  if (recording == NULL)
    return;

  assert_objects (recording->profile, "Widget", "^Objects.Main;Objects.MakeWidgets$", 50000, 32);
  g_assert_cmpint (sum_type (recording->profile, "allocations", "Pair", "MakeOthers$"), ==, 100);
  g_assert_cmpint (
      hw_test_sum (recording->profile, "calls", "^Objects.Main;Objects.MakeWidgets;Widget[^;]*$"),
      ==, 50000);
}

/* With over 6,000 samples, a tenth is many standard deviations. */
static void
test_sampling (gconstpointer runtime)
{
  g_autoptr (HwTestRecording) recording =
      record_objects (GPOINTER_TO_INT (runtime), "--mode=alloc", "--alloc-interval=256");

  if (recording != NULL)
    g_assert_cmpfloat_with_epsilon (sum_type (recording->profile, "allocations", "Widget", ""),
                                    50000, 5000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (HwTestRuntime runtime = 0; runtime < HW_TEST_N_RUNTIMES; runtime++) {
    const char *name = hw_test_runtime_get_name (runtime);
    g_autofree char *exact = g_strconcat ("/objects/", name, "/exact", NULL);
    g_autofree char *sampling = g_strconcat ("/objects/", name, "/sampling", NULL);
    g_autofree char *with_calls = g_strconcat ("/objects/", name, "/with-calls", NULL);

    g_test_add_data_func (with_calls, GINT_TO_POINTER (runtime), test_with_calls);
    g_test_add_data_func (exact, GINT_TO_POINTER (runtime), test_exact);
    g_test_add_data_func (sampling, GINT_TO_POINTER (runtime), test_sampling);
  }
  return g_test_run ();
}
