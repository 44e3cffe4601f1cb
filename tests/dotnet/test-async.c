/* --events=async, on a real ASP.NET Core service and on async methods of known shapes. */

#include "record/hw-test-record.h"
#include "support/hw-test-managed.h"

#include <json-glib/json-glib.h>
#include <signal.h>

#define CLI hw_test_built ("src/cli/hotwick-cli")
#define BROKEN "^\\[broken async chain\\];"
#define MILLISECOND G_GINT64_CONSTANT (1000000)

typedef struct {
  const char *launcher;
  const char *assembly;
  const char *temporary; /* where a runtime that is killed leaves its sockets */
} Service;

typedef struct {
  HwTestRuntime runtime;
  void (*func) (const Service *service);
} Case;

static gint64
get_figure (const char *figures, const char *name, const char *suffix)
{
  g_auto (GStrv) words = g_strsplit (figures, " ", -1);
  g_autofree char *key = g_strconcat (name, suffix, NULL);

  for (gsize i = 0; words[i] != NULL && words[i + 1] != NULL; i += 2) {
    if (g_str_equal (words[i], key))
      return g_ascii_strtoll (words[i + 1], NULL, 10);
  }
  g_error ("There is no %s in: %s", key, figures);
}

static void
assert_waited (gint64 waited, const char *figures, const char *name)
{
  g_test_message ("%s waited %" G_GINT64_FORMAT " ns", name, waited);
  g_assert_cmpint (waited, >=, get_figure (figures, name, "-least"));
  g_assert_cmpint (waited, <=, get_figure (figures, name, "-most"));
}

/* The total of @function below the handler of @endpoint, as hotwick-cli reports it. */
static gint64
report (const char *path, const char *metric, const char *figures, const char *endpoint,
        const char *function)
{
  g_autofree char *focus = g_strdup_printf ("--focus=Web.Serve (lambda, line %d)",
                                            (int) get_figure (figures, endpoint, "-line"));
  g_autoptr (HwTestRun) run =
      hw_test_run (CLI, "report", path, "--view=flat", "--json", "--limit=0", metric, focus);
  g_autoptr (JsonNode) root = NULL;
  JsonArray *rows;

  g_assert_cmpint (run->status, ==, 0);
  root = json_from_string (run->out, NULL);
  rows = json_object_get_array_member (json_node_get_object (root), "functions");
  for (guint i = 0; i < json_array_get_length (rows); i++) {
    JsonObject *row = json_array_get_object_element (rows, i);

    if (g_str_equal (json_object_get_string_member (row, "name"), function))
      return json_object_get_int_member (row, "total");
  }
  return 0;
}

static void
assert_endpoints (const char *path, const char *figures)
{
  g_autoptr (HwProfile) profile = hw_test_open_session (path);
  g_autoptr (HwTestRun) own = hw_test_run (CLI, "export", path, "--own-code", "--format=folded");
  double all = (double) hw_test_sum (profile, "cpu", "Pricing\\.QuoteAsync;Figures\\.Compute");
  double burn = (double) report (path, "--metric=cpu", figures, "burn", "Figures.Compute");
  double true_burn = (double) get_figure (figures, "burn", "");
  double true_all = true_burn + (double) get_figure (figures, "cheap", "");

  g_test_message ("/burn has %.1f%% of %.0f ms; truly %.1f%% of %.0f ms", 100 * burn / all,
                  all / 1e6, 100 * true_burn / true_all, true_all / 1e6);
  g_assert_cmpfloat (all, >, true_all / 2);
  g_assert_cmpfloat_with_epsilon (burn / all, true_burn / true_all, 0.05);
  g_assert_cmpint (hw_test_sum (profile, "cpu", "Web\\.Serve;.*QuoteAsync;Figures\\.Compute"), ==,
                   (gint64) all);

  assert_waited (report (path, "--metric=await", figures, "slow", "Repo.LoadAsync"), figures,
                 "slow");
  assert_waited (hw_test_sum (profile, "await", "Web\\.Serve;.*Figures\\.Time;.*LoadAsync$"),
                 figures, "slow");

  /* Idle loops do not bury the requests. A handler that is not async leaves its wait to one. */
  g_assert_cmpint (
      hw_test_sum (profile, "await", "(DoSend|DoReceive|AcceptAsync|WaitForShutdownAsync)$"), ==,
      0);
  g_test_message ("The slow handler has %.0f%% of the await time",
                  hw_test_share (profile, "await", "LoadAsync$"));
  g_assert_cmpint (hw_test_sum (profile, "await", "HttpProtocol\\.ProcessRequests[^;]*$"), >, 0);
  g_assert_nonnull (strstr (own->out, "Web.Serve"));
  g_assert_null (strstr (own->out, "lambda_method"));
}

static void
test_started (const Service *service)
{
  g_autoptr (HwTestRecording) recording =
      hw_test_record (HW_TEST_AS_MOST_USERS, "--events=async", "--", "env", service->temporary,
                      service->launcher, service->assembly);

  hw_test_assert_recorded (recording, 0);
  assert_endpoints (recording->path, recording->run->out);
  g_assert_cmpfloat (hw_test_share (recording->profile, "cpu", BROKEN), <, 2);
  g_assert_null (strstr (recording->run->err, "async"));
}

static char *
ask (GSubprocess *target, const char *line)
{
  g_assert_true (g_output_stream_printf (g_subprocess_get_stdin_pipe (target), NULL, NULL, NULL,
                                         "%s\n", line));
  return hw_test_read_line (target);
}

static void
wait_for_tracing (GSubprocess *target, const char *state)
{
  for (guint i = 0;; i++) {
    g_autofree char *answer = ask (target, "state");

    if (g_str_equal (answer, state))
      return;
    g_assert_cmpuint (i, <, 6000);
    g_usleep (10000);
  }
}

static void
finish (GSubprocess *target)
{
  g_output_stream_close (g_subprocess_get_stdin_pipe (target), NULL, NULL);
  g_assert_true (g_subprocess_wait_check (target, NULL, NULL));
}

static void
test_attached (const Service *service)
{
  g_autoptr (GSubprocess) target = hw_test_start_target (
      HW_TEST_PLAIN, "env", service->temporary, service->launcher, service->assembly, "serve");
  g_autofree char *ready = hw_test_read_line (target);
  g_autofree char *pid = g_strconcat ("--pid=", g_subprocess_get_identifier (target), NULL);
  const char *path = hw_test_new_session_path ();
  g_autoptr (GSubprocess) recorder =
      hw_test_start_recorder (HW_TEST_PLAIN, path, "--events=async", pid);
  g_autoptr (HwProfile) profile = NULL;
  g_autofree char *figures = NULL;

  wait_for_tracing (target, "traced");
  figures = ask (target, "load");
  g_subprocess_send_signal (recorder, SIGINT);
  g_assert_true (g_subprocess_wait_check (recorder, NULL, NULL));
  wait_for_tracing (target, "plain");
  finish (target);

  assert_endpoints (path, figures);
  profile = hw_test_open_session (path);
  g_assert_cmpint (hw_test_sum (profile, "cpu", "BeginEarly;Figures\\.Compute"), >, 0);
  g_assert_cmpint (hw_test_sum (profile, "cpu", "BeginEarly;Figures\\.Compute"), ==,
                   hw_test_sum (profile, "cpu", BROKEN "Shapes\\.BeginEarly;Figures\\.Compute"));
  g_assert_cmpint (hw_test_sum (profile, "await", "^\\[broken async chain\\]$"), ==, 0);
}

/* Every sample that matches @part has the whole of @chain, in which a space stands for any frames.
 */
static void
assert_chain (const HwProfile *profile, const char *metric, const char *part, const char *chain)
{
  g_autoptr (GString) pattern = g_string_new (chain);

  g_string_replace (pattern, " ", ";(.*;)?Shapes.", 0);
  g_string_prepend (pattern, "Program.Main;(.*;)?Shapes.");
  g_test_message ("%s", chain);
  g_assert_cmpint (hw_test_sum (profile, metric, part), >, 0);
  g_assert_cmpint (hw_test_sum (profile, metric, pattern->str), ==,
                   hw_test_sum (profile, metric, part));
}

static gint64
sum_line (const HwProfile *profile, const char *metric, gint64 line)
{
  const gint64 *weights = profile->samples.weights[hw_profile_find_metric (profile, metric)];
  gint64 sum = 0;

  for (guint32 i = 0; i < profile->n_samples; i++) {
    const HwFrame *frame = &profile->frames[profile->stacks[profile->samples.stack[i]].frame];
    const HwLocation *place = &profile->locations[frame->location];

    if (place->line <= line && line <= MAX (place->line, place->last_line) &&
        g_str_equal (hw_profile_get_function_name (profile, place->function), "Shapes.Twice"))
      sum += weights[i];
  }
  return sum;
}

static void
test_shapes (const Service *service)
{
  static const char *const waits[][2] = {
    { "nest", "Shapes.All;(.*;)?Shapes.Nest" },
    { "fan", "Shapes.Fan" },
    { "limit", "Shapes.Limit" },
    { "forget", "Shapes.Forget$" },
    { "consume", "Shapes.Consume" },
    { "posted", "Shapes.Posted" },
    { "hand", "Shapes.Hand" },
  };
  g_autoptr (HwTestRecording) recording =
      hw_test_record (HW_TEST_PLAIN, "--mode=wall", "--events=async,exceptions", "--", "env",
                      service->temporary, service->launcher, service->assembly, "shapes");
  const HwProfile *profile = recording->profile;
  const char *figures = recording->run->out;

  hw_test_assert_recorded (recording, 0);
  assert_chain (profile, "cpu", "QuoteAsync;Figures.Compute",
                "All Outer Inner;.*QuoteAsync;Figures.Compute");
  assert_chain (profile, "cpu", "Outer;Figures.Compute", "All Outer;Figures.Compute");
  assert_chain (profile, "cpu", "Offload;Figures.Compute", "All Offload Offload;Figures.Compute");
  assert_chain (profile, "cpu", "Spread;Figures.Compute", "All Spread Spread;Figures.Compute");
  assert_chain (profile, "cpu", "Catch;Figures.Compute", "All Catch;Figures.Compute");
  assert_chain (profile, "wall", "Block;System.Threading.Thread.Sleep.*(wait|sleep)",
                "All Block;System.Threading.Thread.Sleep.*(wait|sleep)");
  g_assert_cmpuint (hw_test_count_spans (profile, "exceptions", "*InvalidOperation*",
                                         "Program.Main;.*Shapes.Catch;.*Shapes.Fail"),
                    ==, 1);

  /* What a method goes on to do is no part of the one whose end resumed it. */
  g_assert_cmpint (hw_test_sum (profile, "cpu", "(Inner|QuoteAsync);.*Outer;Figures.Compute"), ==,
                   0);
  g_assert_cmpint (hw_test_sum (profile, "cpu", "Produce;.*Figures.Compute"), ==, 0);
  g_assert_cmpfloat (hw_test_share (profile, "wall", BROKEN), <, 2);

  for (gsize i = 0; i < G_N_ELEMENTS (waits); i++)
    assert_waited (hw_test_sum (profile, "await", waits[i][1]), figures, waits[i][0]);
  g_assert_cmpint (hw_test_sum (profile, "await", "Forget;.*Linger$"), >, 1000 * MILLISECOND);
  g_assert_cmpint (sum_line (profile, "await", get_figure (figures, "twice", "-line")), >, 0);
}

static gboolean
has_waits (const char *path)
{
  g_autoptr (HwProfile) profile = hw_test_open_session (path);

  return profile != NULL && hw_profile_find_metric (profile, "await") != HW_NONE &&
         hw_test_sum (profile, "await", "Shapes.Spin") > 0;
}

static void
test_lost (const Service *service)
{
  const char *path = hw_test_new_session_path ();
  g_autoptr (GSubprocess) recorder = hw_test_start_target (
      HW_TEST_PLAIN, CLI, "record", "-o", path, "--events=async", "--buffer-size=1", "--", "env",
      service->temporary, service->launcher, service->assembly, "flood");
  g_autofree char *ready = hw_test_read_line (recorder);
  pid_t pid = (pid_t) g_ascii_strtoll (g_subprocess_get_identifier (recorder), NULL, 10);
  g_autoptr (HwProfile) profile = NULL;
  g_autofree char *warnings = NULL;

  g_assert_no_errno (kill (pid, SIGSTOP));
  g_free (ask (recorder, ""));
  g_assert_no_errno (kill (pid, SIGCONT));
  for (guint i = 0; !has_waits (path); i++) {
    g_assert_cmpuint (i, <, 600);
    g_usleep (100000);
  }
  finish (recorder);

  profile = hw_test_open_session (path);
  warnings = hw_test_get_warnings (profile);
  g_assert_true (g_regex_match_simple ("were lost .*: [1-9][0-9]{4,} in all", warnings, 0, 0));
  hw_assert_contains (warnings, "[broken async chain]");
  g_assert_cmpint (hw_test_sum (profile, "cpu", BROKEN ".*QuoteAsync;Figures.Compute"), >, 0);
  g_assert_cmpint (hw_test_sum (profile, "cpu", "^[^[].*Spin;.*Figures.Compute"), ==, 0);
  g_assert_cmpint (hw_test_sum (profile, "cpu", "Main;.*Recover;.*Figures.Compute"), >, 0);
  g_assert_cmpint (hw_test_sum (profile, "cpu", "Figures.Compute"), ==,
                   hw_test_sum (profile, "cpu", "(" BROKEN "|Main;.*Recover;).*Figures.Compute"));
}

static void
test_advice (const Service *service)
{
  g_autoptr (HwTestRecording) recording =
      hw_test_record (HW_TEST_PLAIN, "--", "env", service->temporary, service->launcher,
                      service->assembly, "quote");
  g_autoptr (HwTestRun) info = hw_test_run (CLI, "info", recording->path);
  g_autoptr (HwTestRecording) mute = hw_test_record (
      HW_TEST_PLAIN, "--events=async", "--", "env", service->temporary, service->launcher, "exec",
      "--runtimeconfig",
      hw_test_scratch_write (
          "mute.runtimeconfig.json",
          "{ \"runtimeOptions\": { \"rollForward\": \"LatestMajor\", \"framework\":"
          " { \"name\": \"Microsoft.AspNetCore.App\", \"version\": \"8.0.0\" }, \"configProperties\":"
          " { \"System.Globalization.Invariant\": true,"
          " \"System.Diagnostics.Tracing.EventSource.IsSupported\": false } } }"),
      service->assembly, "quote");

  hw_test_assert_recorded (recording, 0);
  hw_assert_contains (recording->run->err, "record again with --events=async");
  hw_assert_contains (info->out, "record again with --events=async");
  g_assert_cmpuint (hw_profile_find_metric (recording->profile, "await"), ==, HW_NONE);

  hw_test_assert_recorded (mute, 0);
  hw_assert_contains (mute->run->err, "EventSourceSupport");
}

/* A program that runs on does not go on paying for the events. */
static void
test_left_running (const Service *service)
{
  g_autoptr (GSubprocess) recorder = hw_test_start_target (
      HW_TEST_PLAIN, CLI, "record", "-o", hw_test_new_session_path (), "--events=async", "--",
      "env", service->temporary, service->launcher, service->assembly, "idle");

  wait_for_tracing (recorder, "traced");
  g_subprocess_force_exit (recorder);
  wait_for_tracing (recorder, "plain");
  g_output_stream_close (g_subprocess_get_stdin_pipe (recorder), NULL, NULL);
  g_assert_cmpint (g_input_stream_skip (g_subprocess_get_stdout_pipe (recorder), 1, NULL, NULL), ==,
                   0);
}

static void
test_elsewhere (void)
{
  g_autofree char *source = g_test_build_filename (G_TEST_DIST, "record", "Idle.cs", NULL);
  const char *program = hw_test_compile_csharp (HW_TEST_RUNTIME_MONO, source, NULL);
  g_autoptr (HwTestRecording) exact =
      hw_test_record (HW_TEST_PLAIN, "--mode=alloc", "--events=async", "--", "true");
  g_autoptr (HwTestRecording) mono = NULL;

  hw_assert_contains (exact->run->err, "need the mode “cpu” or “wall”");
  if (program == NULL)
    return;
  mono = hw_test_record (HW_TEST_PLAIN, "--events=async", "--", "sh", "-c",
                         "exec mono \"$0\" < /dev/null", program);
  hw_assert_contains (mono->run->err, "Mono, which has no “async” events. Only .NET has them.");
}

static void
run_case (gconstpointer data)
{
  const Case *test = data;
  g_autofree char *source = g_test_build_filename (G_TEST_DIST, "dotnet", "Service.cs", NULL);
  g_autofree char *temporary = g_strconcat ("TMPDIR=", hw_test_scratch (""), NULL);
  const char *assembly = hw_test_compile_web (test->runtime, source);

  if (assembly != NULL)
    test->func (&(Service){ hw_test_need_runtime (test->runtime), assembly, temporary });
}

static void
add (HwTestRuntime runtime, const char *name, void (*func) (const Service *service))
{
  g_autofree char *path = g_strdup_printf ("/%s/%s", hw_test_runtime_get_name (runtime), name);

  g_test_add_data_func_full (path, g_memdup2 (&(Case){ runtime, func }, sizeof (Case)), run_case,
                             g_free);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (HwTestRuntime runtime = 0; runtime <= HW_TEST_RUNTIME_DOTNET8; runtime++) {
    add (runtime, "started", test_started);
    add (runtime, "attached", test_attached);
    add (runtime, "shapes", test_shapes);
  }
  add (HW_TEST_RUNTIME_DOTNET10, "lost", test_lost);
  add (HW_TEST_RUNTIME_DOTNET10, "advice", test_advice);
  add (HW_TEST_RUNTIME_DOTNET10, "left-running", test_left_running);
  g_test_add_func ("/elsewhere", test_elsewhere);
  return g_test_run ();
}
