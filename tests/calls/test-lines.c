/* The coverage of lines on .NET, as lcov gets it. */

#include "calls/hw-test-calls.h"
#include "support/hw-test-managed.h"

#include <signal.h>
#include <string.h>

#define RUNS "runs "
#define N_MARKS 34

typedef struct {
  const char *name;
  HwTestRuntime runtime;
  const char *compiler_option;
  const char *variable;
  const char *ending;
} Case;

static const char *
get_source (void)
{
  return g_test_get_filename (G_TEST_DIST, "calls", "programs", "lines.cs", NULL);
}

/* Returns NULL if the runtime is missing. */
static HwTestRecording *
record (const Case *test)
{
  const char *assembly = hw_test_compile_csharp (test->runtime, get_source (),
                                                 (const char *[]){ test->compiler_option, NULL });
  g_autofree char *temporary = g_strconcat ("TMPDIR=", hw_test_scratch (""), NULL);
  HwTestRecording *recording;

  if (assembly == NULL)
    return NULL;
  recording = hw_test_record (HW_TEST_AS_USER, "--mode=coverage", "--", "env", temporary,
                              test->variable != NULL ? test->variable : temporary,
                              hw_test_need_runtime (test->runtime), assembly, test->ending);
  hw_test_assert_recorded (recording, g_str_equal (test->ending, "killed") ? 128 + SIGKILL : 0);
  return recording;
}

/* Returns -1 if the line is not listed. */
static gint64
find_count (const char *lcov, guint line)
{
  g_autofree char *prefix = g_strdup_printf ("\nDA:%u,", line);
  const char *found = strstr (lcov, prefix);

  return found != NULL ? g_ascii_strtoll (found + strlen (prefix), NULL, 10) : -1;
}

static void
test_counts (gconstpointer test)
{
  g_autoptr (HwTestRecording) recording = record (test);
  g_autoptr (HwTestRun) lcov = NULL;
  g_autofree char *text = NULL;
  g_auto (GStrv) lines = NULL;
  guint n_marks = 0;

  if (recording == NULL)
    return;
  lcov = hw_test_run (hw_test_built ("src/cli/hotwick-cli"), "export", recording->path,
                      "--format=lcov");
  g_assert_true (g_file_get_contents (get_source (), &text, NULL, NULL));
  lines = g_strsplit (text, "\n", -1);

  for (guint i = 1; lines[i] != NULL; i++) {
    const char *mark = strstr (lines[i], RUNS);
    gint64 count = find_count (lcov->out, i + 1);

    if (mark != NULL && count != g_ascii_strtoll (mark + strlen (RUNS), NULL, 10))
      g_test_fail_printf ("Line %u has %" G_GINT64_FORMAT ": %s", i + 1, count, lines[i]);
    if (lines[i][0] == '\0' || g_str_has_suffix (lines[i], " else"))
      g_assert_cmpint (count, ==, -1);
    n_marks += mark != NULL;

    /* The program's own stack traces still have the right lines. */
    if (strstr (lines[i], "// throws") != NULL) {
      g_autofree char *expected = g_strdup_printf ("%u\n7\n", i + 1);

      g_assert_cmpstr (recording->run->out, ==, expected);
    }
  }
  g_assert_cmpuint (n_marks, ==, N_MARKS);
}

/* Lines that nothing counted must not pass for lines that never ran. */
static void
test_without_pdb (gconstpointer test)
{
  g_autoptr (HwTestRecording) recording = record (test);

  if (recording == NULL)
    return;
  g_assert_cmpint (hw_test_sum (recording->profile, "calls", "^Lines.Branches$"), ==, 12);
  g_assert_cmpuint (hw_profile_find_metric (recording->profile, "lines"), ==, HW_NONE);
}

/* The steps run 1, 10 and 100 times, and the second is in the pause. */
static void
test_pause (void)
{
  const char *assembly = hw_test_compile_csharp (
      HW_TEST_RUNTIME_DOTNET10,
      g_test_get_filename (G_TEST_DIST, "calls", "programs", "steps.cs", NULL), NULL);
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  g_autoptr (HwOptions) options = hw_options_new ();
  g_autoptr (HwSession) session = NULL;
  const HwProfile *profile;

  if (assembly == NULL)
    return;
  options->target.command = g_strdupv ((char **) (const char *[]){
      hw_test_need_runtime (HW_TEST_RUNTIME_DOTNET10), assembly, NULL });
  options->output = g_strdup (hw_test_scratch ("steps.hotwick"));
  options->modes = HW_MODE_COVERAGE;
  options->capture_output = TRUE;
  session = hw_session_new (options);
  g_signal_connect_swapped (session, "session-ended", G_CALLBACK (g_main_loop_quit), loop);
  g_assert_true (hw_session_start (session, NULL));

  for (int step = 0; step < 3; step++) {
    hw_wait_for_output (session);
    hw_session_set_paused (session, step == 1);
    hw_session_send_signal (session, SIGWINCH);
  }
  g_main_loop_run (loop);

  profile = hw_session_get_profile (session);
  for (const char *const *metric = (const char *[]){ "calls", "lines", NULL }; *metric != NULL;
       metric++) {
    g_assert_cmpint (hw_test_sum (profile, *metric, "^Steps.Early$"), ==, 101);
    g_assert_cmpint (hw_test_sum (profile, *metric, "^Steps.Late$"), ==, 100);
    g_assert_cmpint (hw_test_sum (profile, *metric, "^Steps.OnlySecond$"), ==, 0);
  }
}

int
main (int argc, char **argv)
{
  static const Case cases[] = {
    { "/dotnet10/release", HW_TEST_RUNTIME_DOTNET10, NULL, NULL, "normal" },
    { "/dotnet10/untiered", HW_TEST_RUNTIME_DOTNET10, NULL, "DOTNET_TieredCompilation=0",
      "normal" },
    { "/dotnet10/debug", HW_TEST_RUNTIME_DOTNET10, "-optimize-", NULL, "killed" },
    { "/dotnet8/embedded", HW_TEST_RUNTIME_DOTNET8, "-debug:embedded", NULL, "normal" },
    { "/dotnet8/untiered", HW_TEST_RUNTIME_DOTNET8, "-debug:embedded", "DOTNET_TieredCompilation=0",
      "killed" },
  };
  static const Case bare = { "/dotnet10/no-pdb", HW_TEST_RUNTIME_DOTNET10, "-debug-", NULL,
                             "normal" };

  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (cases[i].name, &cases[i], test_counts);
  g_test_add_data_func (bare.name, &bare, test_without_pdb);
  g_test_add_func ("/dotnet10/pause", test_pause);
  return g_test_run ();
}
