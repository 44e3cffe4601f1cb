/* Calls and coverage of native programs, as real compilers instrument them. */

#include "calls/hw-test-calls.h"
#include "engine/session/hw-session.h"

#include <glib/gstdio.h>
#include <signal.h>

#define FIB_10_CALLS 177
#define MILLISECOND G_GINT64_CONSTANT (1000000)

typedef struct {
  const char *name;
  const char *compiler;
  const char *cxx_compiler;
  const char *options[2];
} Build;

static const Build builds[] = {
  { "gcc-O2", "gcc", "g++", { "-O2", "-D_FORTIFY_SOURCE=2" } },
  { "gcc-O0", "gcc", "g++", { "-O0", "-fno-plt" } },
  { "clang-O2", "clang", "clang++", { "-O2", "-no-pie" } },
};

/* Returns NULL, having skipped the test, if there is no compiler. @option may be NULL. */
static const char *
compile (const Build *build, const char *source, const char *name, const char *option)
{
  const char *compiler = g_str_has_suffix (source, ".cc") ? build->cxx_compiler : build->compiler;
  const char *output = hw_test_scratch (name);
  g_autoptr (HwTestRun) run = NULL;

  if (!hw_test_need_program (compiler))
    return NULL;
  if (g_file_test (output, G_FILE_TEST_EXISTS))
    return output;

  run = hw_test_run (compiler, "-g", "-w", "-finstrument-functions", "-pthread", build->options[0],
                     build->options[1], "-o", output,
                     g_test_get_filename (G_TEST_DIST, "calls", "programs", source, NULL), option,
                     option != NULL ? "-shared" : NULL, "-fPIC");
  g_assert_cmpstr (run->err, ==, "");
  g_assert_cmpint (run->status, ==, 0);
  return output;
}

#define NEED_PROGRAM(build)                                                                        \
  const char *program = compile ((build), "calls.c", ((const Build *) (build))->name, NULL);       \
  g_autoptr (HwTestRecording) recording = NULL;                                                    \
  if (program == NULL)                                                                             \
  return

static void
assert_warns (const HwTestRecording *recording, const char *text)
{
  g_autofree char *warnings = hw_test_get_warnings (recording->profile);

  if (text != NULL)
    hw_assert_contains (warnings, text);
  else
    g_assert_cmpstr (warnings, ==, "");
}

static void
test_fib (gconstpointer build)
{
  NEED_PROGRAM (build);
  const HwProfile *profile;

  recording = hw_test_record_calls ("--", program, "fib");
  profile = recording->profile;
  g_assert_cmpstr (recording->run->out, ==, "6765\n");
  hw_assert_calls (recording, "^main;run_fib(;fib)+$", FIB_20_CALLS);
  hw_assert_calls (recording, "^main;run_fib(;fib){4}$", 8);
  hw_assert_calls (recording, "", FIB_20_CALLS + 2);
  assert_warns (recording, NULL);

  g_assert_cmpuint (hw_profile_find_metric (profile, "wall"), ==, 0);
  g_assert_cmpuint (profile->n_messages, ==, 1);
  hw_assert_contains (profile->strings[profile->messages[0].text], "left out of the times");
}

static void
test_jumps (gconstpointer build)
{
  NEED_PROGRAM (build);

  recording = hw_test_record_calls ("--", program, "jumps");
  hw_assert_calls (recording, "^main;run_jumps;start_dive$", 1000);
  hw_assert_calls (recording, "^main;run_jumps;start_dive(;dive){1,3}$", 3000);
  hw_assert_calls (recording, "^main;run_jumps;after$", 1000);
  hw_assert_calls (recording, "^main;run_jumps(;catch_own){1,4}$", 4000);
  hw_assert_calls (recording, "^main;run_jumps;leaf$", 1000);
  hw_assert_calls (recording, "", 10002);
}

static void
test_throws (gconstpointer data)
{
  const Build *build = data;
  g_autofree char *name = g_strconcat ("throws-", build->name, NULL);
  const char *program = compile (build, "throws.cc", name, NULL);
  g_autoptr (HwTestRecording) recording = NULL;

  if (program == NULL)
    return;

  recording = hw_test_record_calls ("--", program);
  hw_assert_calls (recording, "^main;rethrow[^;]*(;dive[^;]*){1,3}$", 3000);
  hw_assert_calls (recording, "^main;rethrow[^;]*;after[^;]*$", 1000);
  hw_assert_calls (recording, "^main;after[^;]*$", 1000);
  hw_assert_calls (recording, "", 6001);
}

static void
test_contexts (gconstpointer build)
{
  NEED_PROGRAM (build);

  recording = hw_test_record_calls ("--", program, "contexts");
  hw_assert_calls (recording, "^main;run_contexts;resume$", 2002);
  hw_assert_calls (recording, "^main;run_contexts;resume;after$", 2002);
  hw_assert_calls (recording, "^coroutine$", 2);
  hw_assert_calls (recording, "^coroutine;yield$", 2000);
  hw_assert_calls (recording, "^coroutine;leaf$", 2000);
}

static void
test_signals (gconstpointer build)
{
  NEED_PROGRAM (build);

  for (int jump = 0; jump < 2; jump++) {
    g_auto (GStrv) counts = NULL;
    gint64 n_signals;

    g_clear_pointer (&recording, hw_test_recording_free);
    recording = hw_test_record_calls ("--", program, "signals", jump ? "jump" : "return");
    counts = g_strsplit (recording->run->out, " ", 2);
    n_signals = g_ascii_strtoll (counts[0], NULL, 10);
    hw_assert_calls (recording, "^main;run_signals;.*handle$", n_signals);
    hw_assert_calls (recording, "^main;run_signals;.*handle;after$", n_signals);
    hw_assert_calls (recording, "^main;run_signals;raise_one;(handle|leaf)$", 2);
    hw_assert_calls (recording, "^main;run_signals(;fib)+$", FIB_10_CALLS);
    if (!jump)
      hw_assert_calls (recording, "^main;run_signals;leaf$", g_ascii_strtoll (counts[1], NULL, 10));
  }
}

static void
test_coverage (gconstpointer build)
{
  NEED_PROGRAM (build);

  recording = hw_test_record_coverage ("--", program, "threads");
  g_assert_cmpstr (recording->profile->info.mode, ==, "coverage");
  g_assert_cmpuint (recording->profile->n_metrics, ==, 1);
  hw_assert_calls (recording, "^fib$", 8L * FIB_20_CALLS);
  hw_assert_calls (recording, "^never_called$", 0);
  g_assert_cmpuint (hw_test_count_rows (recording, "^never_called$"), ==, 1);
  g_assert_cmpuint (hw_test_count_rows (recording, ";|^_start$|^now$|^printf"), ==, 0);
}

static void
test_threads (void)
{
  NEED_PROGRAM (builds);
  gint64 by_thread[9] = { 0 };
  const HwProfile *profile;

  recording = hw_test_record_calls ("--", program, "threads");
  profile = recording->profile;
  hw_assert_calls (recording, "^work(;fib)+$", 8L * FIB_20_CALLS);
  g_assert_cmpuint (profile->n_threads, ==, 9);
  for (guint32 i = 0; i < profile->n_samples; i++)
    by_thread[profile->samples.thread[i]] += profile->samples.weights[1][i];
  for (guint i = 1; i < 9; i++)
    g_assert_cmpint (by_thread[i], ==, FIB_20_CALLS + 1);

  hw_test_recording_free (recording);
  recording = hw_test_record_calls ("--no-threads", "--", program, "threads");
  hw_assert_calls (recording, "", 2);
}

static void
test_short_threads (void)
{
  NEED_PROGRAM (builds);

  recording = hw_test_record_calls ("--", program, "short-threads");
  hw_assert_calls (recording, "^work$", 10000);
  hw_assert_calls (recording, "^work(;fib)+$", 30000);
  assert_warns (recording, NULL);
}

/* The bounds come from the program's own clock, so they hold under any load. */
static void
test_times (gconstpointer clock)
{
  NEED_PROGRAM (builds);
  g_auto (GStrv) limits = NULL;
  gint64 rest;

  g_setenv ("HOTWICK_CALL_CLOCK", clock, TRUE);
  recording = hw_test_record_calls ("--snapshot-interval=50", "--", program, "rests");
  g_unsetenv ("HOTWICK_CALL_CLOCK");

  limits = g_strsplit (recording->run->out, " ", 2);
  rest = hw_test_sum (recording->profile, "wall", ";rest$");
  g_assert_cmpint (rest, >=, 999 * MILLISECOND);
  g_assert_cmpint (rest, <=, g_ascii_strtoll (limits[1], NULL, 10) + MILLISECOND);
  hw_assert_calls (recording, ";rest$", 1);
  hw_assert_calls (recording, "^quit;leaf$", 1);
  g_assert_cmpint (hw_test_sum (recording->profile, "wall", "^quit"), <=,
                   g_ascii_strtoll (limits[0], NULL, 10));
  /* The one call is in more than one snapshot. */
  g_assert_cmpuint (hw_test_count_rows (recording, ";rest$"), >, 1);
}

static void
test_memory (void)
{
  NEED_PROGRAM (builds);
  gint64 peak;

  recording = hw_test_record_calls ("--", program, "loop", "1000");
  peak = g_ascii_strtoll (recording->run->out, NULL, 10);
  g_assert_cmpint (peak, >, 0);
  hw_test_recording_free (recording);

  /* A byte for each call would be 30 MB. */
  recording = hw_test_record_calls ("--snapshot-interval=50", "--", program, "loop", "30000000");
  g_assert_cmpint (g_ascii_strtoll (recording->run->out, NULL, 10), <, peak + 1024);
  hw_assert_calls (recording, "^main;run_loop;leaf$", 30000000);
  g_assert_cmpuint (hw_test_count_rows (recording, ";leaf$"), >, 1);
  g_assert_cmpint (recording->profile->n_samples, <=,
                   3 * (recording->profile->info.duration / (50 * MILLISECOND) + 2));
}

static void
test_fork (void)
{
  NEED_PROGRAM (builds);

  recording = hw_test_record_calls ("--", program, "fork");
  g_assert_cmpuint (recording->profile->n_processes, ==, 2);
  hw_assert_calls (recording, "^main;run_fork(;fib)+$", 2L * FIB_10_CALLS);
  hw_assert_calls (recording, "", 2L * FIB_10_CALLS + 3);
}

static void
test_plugins (void)
{
  NEED_PROGRAM (builds);
  g_autofree char *folder = g_path_get_dirname (program);

  compile (builds, "plugin.c", "libplugin-a.so", "-DPLUGIN=plugin_a");
  compile (builds, "plugin.c", "libplugin-b.so", "-DPLUGIN=plugin_b");
  recording = hw_test_record_calls ("--", program, "plugins", folder);
  hw_assert_calls (recording, "^main;run_plugins;plugin_a$", 3);
  hw_assert_calls (recording, "^main;run_plugins;plugin_b$", 3);

  hw_test_recording_free (recording);
  recording = hw_test_record_coverage ("--cover=other,lib*-b", "--", program, "plugins", folder);
  hw_assert_calls (recording, "^plugin_b$", 3);
  g_assert_cmpuint (hw_test_count_rows (recording, "^(?!plugin_b$)"), ==, 0);
}

static void
test_limits (void)
{
  NEED_PROGRAM (builds);

  recording = hw_test_record_calls ("--buffer-size=1", "--", program, "paths");
  hw_assert_calls (recording, "", 65535 + 3);
  g_assert_cmpint (hw_test_sum (recording->profile, "calls", "^\\[buffer full\\]$"), >, 30000);
  assert_warns (recording, "larger buffer size");

  hw_test_recording_free (recording);
  recording = hw_test_record_calls ("--buffer-size=1", "--fold-recursion", "--", program, "paths");
  hw_assert_calls (recording, "^main;run_paths;left$", 32768);
  hw_assert_calls (recording, "^main;run_paths;left;right$", 32767);
  hw_assert_calls (recording, "^main;run_paths;leaf$", 1);
  assert_warns (recording, NULL);

  hw_test_recording_free (recording);
  recording = hw_test_record_calls ("--depth=3", "--", program, "fib");
  hw_assert_calls (recording, "^main;run_fib;fib;\\[too deep\\]$", FIB_20_CALLS - 1);
  assert_warns (recording, "greater depth");
}

static void
test_with_allocations (void)
{
  NEED_PROGRAM (builds);

  recording = hw_test_record (HW_TEST_AS_USER, "--mode=calls,alloc", "--", program, "allocate");
  hw_test_assert_recorded (recording, 0);
  g_assert_cmpuint (hw_profile_find_metric (recording->profile, "wall"), ==, 0);
  hw_assert_calls (recording, "^main;run_allocate;leaf$", 1000);
  g_assert_cmpint (hw_test_sum (recording->profile, "bytes", ";run_allocate$"), ==, 100000);
}

/* Orders reach the target in turn, so each step falls on a known side of the pause. */
static void
test_pause_and_stop (void)
{
  NEED_PROGRAM (builds);
  const char *flag = hw_test_scratch ("flag");
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  g_autoptr (HwOptions) options = hw_options_new ();
  g_autoptr (HwSession) session = NULL;

  g_assert_true (g_file_set_contents (flag, "", 0, NULL));
  options->target.command = g_strdupv ((char **) (const char *[]){ program, "steps", flag, NULL });
  options->output = g_strdup (hw_test_scratch ("steps.hotwick"));
  options->modes = HW_MODE_CALLS;
  options->capture_output = TRUE;
  session = hw_session_new (options);
  g_signal_connect_swapped (session, "session-ended", G_CALLBACK (g_main_loop_quit), loop);
  g_assert_true (hw_session_start (session, NULL));

  hw_wait_for_output (session);
  for (int step = 0; step < 3; step++) {
    hw_session_set_paused (session, step == 1);
    hw_session_send_signal (session, SIGUSR1);
    hw_wait_for_output (session);
  }
  hw_session_stop (session);
  g_main_loop_run (loop);

  g_assert_cmpint (g_remove (flag), ==, 0);
  while (!g_file_test (flag, G_FILE_TEST_IS_DIR))
    g_usleep (1000);
  g_assert_cmpint (hw_test_sum (hw_session_get_profile (session), "calls", ";fib$"), ==,
                   2L * FIB_10_CALLS);
}

static void
test_killed (void)
{
  NEED_PROGRAM (builds);

  recording = hw_test_record (HW_TEST_AS_USER, "--mode=calls", "--", program, "killed");
  hw_test_assert_recorded (recording, 128 + SIGKILL);
  hw_assert_calls (recording, ";fib$", FIB_20_CALLS);
}

static void
test_scribble (gconstpointer offset)
{
  NEED_PROGRAM (builds);

  recording = hw_test_record_calls ("--buffer-size=1", "--", program, "scribble", offset);
  g_assert_cmpstr (recording->run->out, ==, "6765\n");
  assert_warns (recording, "overwrote");
}

static void
test_not_instrumented (void)
{
  static const char *const modes[] = { "--mode=calls", "--mode=coverage" };

  for (gsize i = 0; i < G_N_ELEMENTS (modes); i++) {
    g_autoptr (HwTestRecording) recording =
        hw_test_record (HW_TEST_AS_USER, modes[i], "--", "true");

    hw_assert_contains (recording->run->err, "-finstrument-functions");
  }
}

int
main (int argc, char **argv)
{
  static const struct {
    const char *name;
    GTestDataFunc run;
  } for_each_build[] = {
    { "fib", test_fib },           { "jumps", test_jumps },     { "throws", test_throws },
    { "contexts", test_contexts }, { "signals", test_signals }, { "coverage", test_coverage },
  };

  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (builds); i++) {
    for (gsize j = 0; j < G_N_ELEMENTS (for_each_build); j++) {
      g_autofree char *path =
          g_strdup_printf ("/calls/native/%s/%s", builds[i].name, for_each_build[j].name);

      g_test_add_data_func (path, &builds[i], for_each_build[j].run);
    }
  }
  g_test_add_func ("/calls/native/threads", test_threads);
  g_test_add_func ("/calls/native/short-threads", test_short_threads);
  g_test_add_data_func ("/calls/native/times", "best", test_times);
  g_test_add_data_func ("/calls/native/times-monotonic", "monotonic", test_times);
  g_test_add_func ("/calls/native/memory", test_memory);
  g_test_add_func ("/calls/native/fork", test_fork);
  g_test_add_func ("/calls/native/plugins", test_plugins);
  g_test_add_func ("/calls/native/limits", test_limits);
  g_test_add_func ("/calls/native/with-allocations", test_with_allocations);
  g_test_add_func ("/calls/native/pause-and-stop", test_pause_and_stop);
  g_test_add_func ("/calls/native/killed", test_killed);
  g_test_add_data_func ("/calls/native/scribble-on-header", "0", test_scribble);
  g_test_add_data_func ("/calls/native/scribble-on-nodes", "64", test_scribble);
  g_test_add_func ("/calls/native/not-instrumented", test_not_instrumented);
  return g_test_run ();
}
