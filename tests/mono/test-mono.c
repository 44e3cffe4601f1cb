/* Records Mono programs whose true profile is known. */

#include "record/hw-test-record.h"
#include "support/hw-test-managed.h"

#define PROGRAM "Scenes\\.Program\\."
/* Code that is in no library and has no name, or a precompiled method that has only its symbol. */
#define UNNAMED "\\[unknown|\\.(dll|exe)\\.so\\+|(^|;)(System|Mono)_"

static const char *
get_source (void)
{
  return g_test_get_filename (G_TEST_DIST, "mono", "scenes.cs", NULL);
}

/* Returns NULL if there is no Mono. */
static HwTestRecording *
record (gconstpointer setting, const char *option, const char *scene, int status)
{
  const char *program = hw_test_compile_csharp (HW_TEST_RUNTIME_MONO, get_source (), NULL);
  HwTestRecording *recording;
  g_autofree char *warnings = NULL;

  if (program == NULL)
    return NULL;
  recording = hw_test_record (GPOINTER_TO_INT (setting), option != NULL ? option : "--mode=cpu",
                              "--", program, scene);
  hw_test_assert_recorded (recording, status);
  warnings = hw_test_get_warnings (recording->profile);
  g_assert_cmpstr (warnings, ==, "");
  return recording;
}

static gint64
sum (const HwTestRecording *recording, const char *pattern)
{
  return hw_test_sum (recording->profile, "cpu", pattern);
}

/* At least 99% of the time in the stacks that match @part is in those that match @whole. */
static void
assert_whole (const HwTestRecording *recording, const char *part, const char *whole)
{
  g_test_message ("%s", whole);
  g_assert_cmpint (sum (recording, part), >, 0);
  g_assert_cmpint (sum (recording, whole) * 100, >=, sum (recording, part) * 99);
}

static void
test_split (gconstpointer setting)
{
  g_autoptr (HwTestRecording) recording = record (setting, NULL, "split", 0);
  double all;

  if (recording == NULL)
    return;
  all = (double) sum (recording, PROGRAM "(Sixty|Thirty|Ten)") / 100;
  g_test_message ("%.1f%%, %.1f%%", (double) sum (recording, PROGRAM "Sixty") / all,
                  (double) sum (recording, PROGRAM "Thirty") / all);
  g_assert_cmpfloat_with_epsilon ((double) sum (recording, PROGRAM "Sixty") / all, 60, 5);
  g_assert_cmpfloat_with_epsilon ((double) sum (recording, PROGRAM "Thirty") / all, 30, 5);
  g_assert_cmpfloat_with_epsilon ((double) sum (recording, PROGRAM "Ten") / all, 10, 5);
  assert_whole (recording, "Scenes", "^_start;.*;mono_main;.*;" PROGRAM "Main");
  g_assert_cmpfloat (hw_test_share (recording->profile, "cpu", "^\\[truncated"), <, 1);
}

static gint64
sum_export (const HwTestRecording *recording, const char *option, const char *text)
{
  g_autoptr (HwTestRun) run = hw_test_run (hw_test_built ("src/cli/hotwick-cli"), "export",
                                           "--format=folded", option, recording->path);
  g_auto (GStrv) lines = g_strsplit (run->out, "\n", -1);
  gint64 total = 0;

  g_assert_cmpint (run->status, ==, 0);
  for (gsize i = 0; lines[i] != NULL; i++) {
    if (strstr (lines[i], text) != NULL)
      total += g_ascii_strtoll (strrchr (lines[i], ' '), NULL, 10);
  }
  return total;
}

static void
test_mixed (gconstpointer setting)
{
  g_autoptr (HwTestRecording) recording = record (setting, NULL, "mixed", 0);

#define CALLBACK PROGRAM "Called \\[native-to-managed\\];" PROGRAM "Called;"
#define CALLERS                                                                                    \
  "^(_start;.*;" PROGRAM "Main;.*" PROGRAM "native_outer;native_outer;native_inner|"               \
  "[^;]*clone[^;]*;start_thread;native_thread);" CALLBACK

  if (recording == NULL)
    return;
  assert_whole (recording, PROGRAM "Spin$", CALLERS PROGRAM "Spin$");
  assert_whole (recording, ";native_spin$", CALLERS PROGRAM "native_spin;native_spin$");
  g_assert_cmpint (sum (recording, ";native_thread;" CALLBACK), >, 0);

  g_assert_cmpint (sum_export (recording, "--managed", "Program.Spin "), ==,
                   sum (recording, PROGRAM "Spin$"));
  g_assert_cmpint (sum_export (recording, "--managed", ";native_spin "), ==, 0);
  g_assert_cmpint (sum_export (recording, "--external", ";native_spin "), ==,
                   sum (recording, ";native_spin$"));
  g_assert_cmpint (sum_export (recording, "--external", "Program.Spin "), ==, 0);
}

static void
test_deep (gconstpointer setting)
{
  g_autoptr (HwTestRecording) recording = record (setting, NULL, "deep", 0);

  if (recording != NULL)
    assert_whole (recording, PROGRAM "Spin$",
                  "^_start;.*" PROGRAM "Main;(?:" PROGRAM "Recurse;){1000}" PROGRAM "Spin$");
}

static void
test_names (void)
{
  g_autoptr (HwTestRecording) recording = record (NULL, NULL, "names", 0);

  if (recording == NULL)
    return;
  g_assert_cmpint (sum (recording, PROGRAM "Names;.*;System.Collections.Generic.List<T>.Sort;"), >,
                   0);
  g_assert_cmpint (sum (recording, PROGRAM "Until;" PROGRAM "Awkward;" PROGRAM "Spin$"), >, 0);
  g_assert_cmpint (sum (recording, PROGRAM "Main;.*;Emitted;" PROGRAM "Spin$"), >, 0);
  g_assert_cmpint (sum (recording, PROGRAM "Main;.*;Scenes.Guest.Visit;.*Spin$"), >, 0);
  g_assert_cmpint (sum (recording, ";start_thread;.*;" PROGRAM "Later;" PROGRAM "Until;"), >, 0);
  g_assert_cmpfloat (hw_test_share (recording->profile, "cpu", UNNAMED), <, 2);
  g_assert_true (hw_test_has_thread (recording->profile, "Named before it started, é"));
  g_assert_true (hw_test_has_thread (recording->profile, "Named by another thread"));

  g_assert_cmpint (sum_export (recording, "--own-code", "Program.Names"), >, 0);
  g_assert_cmpint (sum_export (recording, "--own-code", "ArraySortHelper"), ==, 0);
  g_assert_cmpint (sum (recording, "ArraySortHelper"), >, 0);
  g_assert_cmpint (sum_export (recording, "--own-code", "mono_main"), ==, 0);
  g_assert_cmpint (sum (recording, "mono_main"), >, 0);
}

static void
test_events (void)
{
  g_autoptr (HwTestRecording) recording = record (NULL, NULL, "events", 0);

  if (recording == NULL)
    return;
  /* Mono counts a full collection in the old generation alone, and may make one more as it ends. */
  g_assert_cmpstr (recording->run->out, ==, "7 3\n");
  g_assert_cmpuint (hw_test_count_spans (recording->profile, "gc", "Generation 0", NULL), ==, 7);
  g_assert_cmpuint (hw_test_count_spans (recording->profile, "gc", "Generation 1", NULL), >=, 3);
  g_assert_cmpuint (hw_test_count_spans (recording->profile, "gc", "Generation 1", NULL), <=,
                    3 + 1);

  g_assert_cmpuint (
      hw_test_count_spans (recording->profile, "exceptions",
                           "Scenes.Failure<System.Collections.Generic.List<System.Int32>[]>",
                           "^_start;.*" PROGRAM "Main;" PROGRAM "Events;" PROGRAM "Throw;"),
      ==, 25);
  g_assert_cmpuint (hw_test_count_spans (
                        recording->profile, "exceptions", "System.NullReferenceException",
                        "^_start;.*" PROGRAM "Events;" PROGRAM "CatchNull;" PROGRAM "Dereference;"),
                    ==, 4);
  g_assert_cmpuint (hw_test_count_spans (recording->profile, "jit", "Emitted", NULL), ==, 6);
  g_assert_cmpuint (hw_test_count_spans (recording->profile, "jit", "Scenes.Program.Throw", NULL),
                    ==, 1);
  g_assert_cmpuint (
      hw_test_count_spans (recording->profile, "jit", "Scenes.Program.native_outer*", NULL), ==, 1);
  g_assert_cmpuint (hw_test_count_spans (recording->profile, "jit", "Scenes.Program.Sixty", NULL),
                    ==, 0);
  g_assert_cmpuint (hw_test_count_spans (recording->profile, "threads", "Thread started", NULL), >=,
                    3);
  g_assert_cmpuint (hw_test_count_spans (recording->profile, "threads", "Thread ended", NULL), >=,
                    1);
  g_assert_cmpuint (hw_test_count_spans (recording->profile, "loads", "Load assembly scenes", NULL),
                    ==, 1);
  g_assert_cmpuint (hw_test_count_spans (recording->profile, "classes", "*", NULL), ==, 0);
  g_assert_cmpuint (hw_test_count_spans (recording->profile, "transitions", "*", NULL), ==, 0);
}

static void
test_costly_events (void)
{
  g_autoptr (HwTestRecording) recording =
      record (NULL, "--events=classes,transitions", "events", 0);

  if (recording == NULL)
    return;
  g_assert_cmpuint (hw_test_count_spans (recording->profile, "classes", "Scenes.Program", NULL), ==,
                    1);
  g_assert_cmpuint (hw_test_count_spans (recording->profile, "transitions",
                                         "*.native_outer [managed-to-native]", NULL),
                    ==, 9);
  g_assert_cmpuint (
      hw_test_count_spans (recording->profile, "transitions", "*.Called [native-to-managed]", NULL),
      ==, 10);
  g_assert_cmpuint (hw_test_count_spans (recording->profile, "jit", "*", NULL), ==, 0);
  g_assert_cmpuint (hw_test_count_spans (recording->profile, "gc", "*", NULL), ==, 0);
}

static void
test_unload (void)
{
  g_autoptr (HwTestRecording) recording = record (NULL, NULL, "unload", 0);

  if (recording == NULL)
    return;
  g_assert_cmpuint (hw_test_count_spans (recording->profile, "loads", "Load domain guest", NULL),
                    ==, 1);
  g_assert_cmpuint (hw_test_count_spans (recording->profile, "loads", "Unload domain guest", NULL),
                    ==, 1);
  g_assert_cmpint (sum (recording, PROGRAM "Unload;.*;Scenes.Guest.Visit;"), >, 0);
  g_assert_cmpint (sum (recording, PROGRAM "Main;" PROGRAM "Until;" PROGRAM "Sixty;"), >, 0);
}

static void
test_null_dereferences (gconstpointer setting)
{
  g_autoptr (HwTestRecording) recording = record (setting, "--events=none", "null", 0);

  if (recording == NULL)
    return;
  assert_whole (recording, PROGRAM "Dereference",
                "^_start;.*" PROGRAM "Main;" PROGRAM "Until;" PROGRAM "CatchNull;(.*;)?" PROGRAM
                "Dereference");
  g_assert_cmpuint (recording->profile->n_spans, ==, 0);
}

/* Faults, dynamic methods, collections, unloading and async code at once. HW_TEST_ROUNDS says how
 * often. */
static void
test_stress (gconstpointer setting)
{
  for (guint round = 0; round < hw_test_get_rounds (1); round++) {
    g_autoptr (HwTestRecording) recording = record (setting, "--buffer-size=64", "stress", 0);

    if (recording == NULL)
      return;
    g_assert_cmpstr (recording->run->out, ==, "survived\n");
  }
}

static void
test_unhandled (void)
{
  g_autoptr (HwTestRecording) recording = record (NULL, NULL, "unhandled", 1);

  if (recording == NULL)
    return;
  g_assert_cmpint (sum (recording, PROGRAM "Sixty"), >, 0);
  g_assert_cmpuint (
      hw_test_count_spans (recording->profile, "exceptions", "Scenes.Failure*", PROGRAM "Throw"),
      ==, 1);
}

/* Another thread stops this one for a collection, and then for good, in each way that Mono has. */
static void
test_exit (void)
{
  static const char *const policies[] = { "hybrid", "preemptive", "coop" };

  for (gsize i = 0; i < G_N_ELEMENTS (policies); i++) {
    g_autoptr (HwTestRecording) recording = NULL;

    g_setenv ("MONO_THREADS_SUSPEND", policies[i], TRUE);
    recording = record (NULL, NULL, "exit", 7);
    g_unsetenv ("MONO_THREADS_SUSPEND");
    if (recording == NULL)
      return;
    g_assert_cmpint (sum (recording, PROGRAM "Sixty"), >, 0);
    g_assert_cmpuint (hw_test_count_spans (recording->profile, "gc", "Generation 1", NULL), >, 0);
  }
}

static void
test_lines (void)
{
  g_autoptr (HwTestRecording) recording = NULL;
  g_autofree char *text = NULL;
  g_auto (GStrv) lines = NULL;
  const HwProfile *profile;
  guint32 n_on_line = 0;

  g_setenv ("MONO_ENV_OPTIONS", "--debug", TRUE);
  recording = record (NULL, NULL, "deep", 0);
  g_unsetenv ("MONO_ENV_OPTIONS");
  if (recording == NULL)
    return;

  profile = recording->profile;
  g_assert_true (g_file_get_contents (get_source (), &text, NULL, NULL));
  lines = g_strsplit (text, "\n", -1);
  for (guint32 i = 0; i < profile->n_samples; i++) {
    guint32 frame = profile->stacks[profile->samples.stack[i]].frame;
    const HwLocation *place = &profile->locations[profile->frames[frame].location];

    if (place->file != HW_NONE &&
        g_str_has_suffix (profile->strings[profile->files[place->file].path], "/scenes.cs"))
      n_on_line += place->line > 0 && strstr (lines[place->line - 1], "the hot line") != NULL;
  }
  g_assert_cmpuint (n_on_line, >, profile->n_samples / 3);
}

static void
test_compiler (gconstpointer setting)
{
  static const char build[] =
      "cd \"$(mktemp -d -p \"$1\")\"; for i in $3; do "
      "mcs -deterministic -unsafe -out:built.exe \"$2\"; done; sha256sum built.exe";
  const char *source = hw_test_scratch ("copy.cs");
  g_autoptr (HwTestRecording) recording = NULL;
  g_autoptr (HwTestRun) usual = NULL;

  if (hw_test_need_runtime (HW_TEST_RUNTIME_MONO) == NULL)
    return;
  hw_test_run_free (hw_test_run ("cp", get_source (), source));
  usual = hw_test_run ("sh", "-ec", build, "sh", hw_test_scratch (""), source, "1");
  recording = hw_test_record (GPOINTER_TO_INT (setting), "--", "sh", "-ec", build, "sh",
                              hw_test_scratch (""), source, "1 2 3 4");

  hw_test_assert_recorded (recording, 0);
  hw_assert_contains (usual->out, "built.exe");
  g_assert_cmpstr (recording->run->out, ==, usual->out);
  g_assert_cmpfloat (hw_test_share (recording->profile, "cpu", "Mono.CSharp.Driver.Main"), >, 40);
  g_test_message ("unnamed %.2f%%", hw_test_share (recording->profile, "cpu", UNNAMED));
  g_assert_cmpfloat (hw_test_share (recording->profile, "cpu", UNNAMED), <, 1);
  g_assert_cmpfloat (hw_test_share (recording->profile, "cpu", "^\\[truncated"), <, 1);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_setenv ("LD_LIBRARY_PATH", hw_test_scratch (""), TRUE);
  hw_test_run_free (
      hw_test_run ("cp", hw_test_built ("tests/mono/libhw-mono-helper.so"), hw_test_scratch ("")));

  hw_test_add_for_each_clock ("/mono/split", test_split);
  hw_test_add_for_each_clock ("/mono/mixed", test_mixed);
  hw_test_add_for_each_clock ("/mono/deep", test_deep);
  hw_test_add_for_each_clock ("/mono/null-dereferences", test_null_dereferences);
  hw_test_add_for_each_clock ("/mono/stress", test_stress);
  hw_test_add_for_each_clock ("/mono/compiler", test_compiler);
  g_test_add_func ("/mono/names", test_names);
  g_test_add_func ("/mono/lines", test_lines);
  g_test_add_func ("/mono/events", test_events);
  g_test_add_func ("/mono/costly-events", test_costly_events);
  g_test_add_func ("/mono/unload", test_unload);
  g_test_add_func ("/mono/exit", test_exit);
  g_test_add_func ("/mono/unhandled", test_unhandled);
  return g_test_run ();
}
