/* What --mode=alloc can and cannot say of managed objects, started and attached. */

#include "record/hw-test-cli.h"
#include "support/hw-test-managed.h"

#include <signal.h>

#define get json_object_get_int_member
#define SMALL_BYTES (1600000 * 128.0)
#define LARGE_BYTES (50 * 2000024.0)

static const char *
compile (HwTestRuntime runtime, const char *source)
{
  return hw_test_compile_csharp (
      runtime, g_test_get_filename (G_TEST_DIST, "record/programs", source, NULL), NULL);
}

static void
assert_no_gate (const char *path)
{
  g_autoptr (HwTestRun) gate =
      hw_test_cli ("diff", path, path, "--metric=leaked", "--fail-above=5");

  g_assert_cmpint (gate->status, ==, 1);
  hw_assert_contains (gate->err, "--mode=heap");
}

/* Scripts keep their keys and their statuses. */
static void
assert_not_measured (const char *path)
{
  g_autoptr (JsonObject) info = hw_test_ask ("info", path);
  g_autoptr (JsonObject) flat = hw_test_ask ("report", path, "--metric=peak");
  g_autoptr (JsonObject) diff = hw_test_ask ("diff", path, path, "--metric=leaked");
  g_autoptr (JsonObject) view = hw_test_ask ("report", path, "--view=memory");
  g_autoptr (HwTestRun) text = hw_test_cli ("info", path);
  g_autoptr (HwTestRun) tree = hw_test_cli ("report", path, "--view=tree", "--metric=leaked");
  g_autoptr (HwTestRun) all = hw_test_cli ("export", path, "--format=callgrind", "-o", "-");
  g_autoptr (HwTestRun) one =
      hw_test_cli ("export", path, "--format=folded", "--metric=leaked", "-o", "-");

  g_assert_true (
      json_object_get_null_member (json_object_get_object_member (info, "totals"), "leaked"));
  g_assert_true (json_object_get_null_member (flat, "total"));
  g_assert_cmpuint (hw_test_count_rows (flat, "functions"), ==, 0);
  g_assert_true (
      json_object_get_null_member (json_object_get_object_member (diff, "total"), "after"));
  g_assert_true (json_object_get_null_member (view, "leaked"));
  g_assert_cmpuint (hw_test_count_rows (view, "heap"), ==, 0);
  g_assert_true (g_regex_match_simple ("Bytes leaked +Not measured", text->out, 0, 0));
  g_assert_false (g_regex_match_simple ("[a-z] +0 B", text->out, 0, 0));
  hw_assert_contains (text->out, "--mode=heap");
  hw_assert_contains (tree->out, "Bytes leaked: Not measured");
  hw_assert_contains (all->out, "allocations");
  g_assert_null (strstr (all->out, "leaked"));
  hw_assert_contains (one->err, "--mode=heap");
  assert_no_gate (path);
}

static void
test_started (gconstpointer data)
{
  HwTestRuntime runtime = GPOINTER_TO_INT (data);
  const char *assembly = compile (runtime, "objects.cs");
  g_autoptr (HwTestRecording) recording = NULL;
  g_autoptr (JsonObject) types = NULL;
  g_autoptr (JsonObject) flat = NULL;
  g_autoptr (JsonObject) view = NULL;
  g_autoptr (HwTestRun) folded = NULL;
  g_autoptr (HwTestRun) unknown = NULL;

  if (assembly == NULL)
    return;
  recording = hw_test_record (HW_TEST_DENY_PERF, "--mode=alloc", "--snapshot-interval=50", "--",
                              hw_test_need_runtime (runtime), assembly);
  hw_test_assert_recorded (recording, 0);
  assert_not_measured (recording->path);

  types = hw_test_ask ("report", recording->path, "--view=types");
  g_assert_cmpint (get (hw_test_find_row (types, "types", "System.Double[]"), "large_allocations"),
                   ==, 1);
  g_assert_cmpint (get (hw_test_find_row (types, "types", "Widget"), "large_bytes"), ==, 0);

  flat = hw_test_ask ("report", recording->path, "--type=Widget", "--group=thread");
  view = hw_test_ask ("report", recording->path, "--type=Widget", "--view=memory");
  folded = hw_test_cli ("export", recording->path, "--type=Widget", "--format=folded", "-o", "-");
  unknown = hw_test_cli ("report", recording->path, "--type=Objects.Main");
  g_assert_cmpint (get (flat, "total"), ==, 1600000);
  g_assert_cmpuint (hw_test_count_rows (view, "sizes"), ==, 1);
  g_assert_cmpint (get (hw_test_get_row (view, "sizes", 0), "allocations"), ==, 50000);
  g_assert_cmpstr (folded->out, ==, "Objects.Main;Objects.MakeWidgets 1600000\n");
  hw_assert_contains (unknown->err, "No object has the type");
}

/* The shell's few bytes must not pass for the whole program's. */
static void
test_mixed (void)
{
  const char *assembly = compile (HW_TEST_RUNTIME_MONO, "objects.cs");
  g_autoptr (HwTestRecording) recording = NULL;
  g_autoptr (HwTestRun) text = NULL;
  g_autoptr (JsonObject) shell = NULL;
  g_autoptr (HwTestRun) processes = NULL;

  if (assembly == NULL)
    return;
  recording = hw_test_record (HW_TEST_DENY_PERF, "--mode=alloc", "--", "sh", "-c",
                              "mono \"$0\"; exit", assembly);
  text = hw_test_cli ("report", recording->path, "--metric=leaked");
  shell = hw_test_ask ("report", recording->path, "--metric=leaked", "--process=sh");
  processes = hw_test_cli ("report", recording->path, "--metric=leaked", "--view=processes");
  g_assert_true (g_regex_match_simple ("Not measured.*mono", processes->out, 0, 0));
  hw_assert_contains (text->out, "not measured in managed ones");
  g_assert_cmpint (get (shell, "total"), >, 0);
  assert_no_gate (recording->path);
}

static void
order (GSubprocess *target, const char *line)
{
  g_autofree char *answer = NULL;

  g_assert_true (g_output_stream_write_all (g_subprocess_get_stdin_pipe (target), line,
                                            strlen (line), NULL, NULL, NULL));
  answer = hw_test_read_line (target);
  hw_assert_contains (answer, "done");
}

static gboolean
has_allocations (const char *path)
{
  g_autoptr (HwProfile) profile = hw_test_open_session (path);

  return profile != NULL && profile->n_samples > 0;
}

static void
attach_and_order (GSubprocess *target, const char *path, const char *first, const char *then)
{
  g_autofree char *option = g_strconcat ("--pid=", g_subprocess_get_identifier (target), NULL);
  g_autoptr (GSubprocess) recorder = hw_test_start_recorder (
      HW_TEST_DENY_PERF, path, "--mode=alloc", "--snapshot-interval=50", option);

  /* Only a sample shows that the runtime has begun to take them. */
  for (; !has_allocations (path); g_usleep (400000))
    order (target, first);
  order (target, then);
  g_subprocess_send_signal (recorder, SIGINT);
  g_assert_true (g_subprocess_wait (recorder, NULL, NULL));
}

/* The small objects have 2,000 samples, so 15% is over six standard deviations. A large one is
 * missed once in 300 million. */
static void
test_attached (gconstpointer data)
{
  HwTestRuntime runtime = GPOINTER_TO_INT (data);
  const char *assembly = compile (runtime, "churner.cs");
  const char *paths[] = { hw_test_new_session_path (), hw_test_new_session_path () };
  g_autoptr (GSubprocess) target = NULL;
  g_autoptr (JsonObject) info = NULL;
  g_autoptr (JsonObject) first = NULL;
  g_autoptr (JsonObject) second = NULL;
  g_autoptr (HwTestRun) text = NULL;
  JsonObject *small, *large;

  if (assembly == NULL)
    return;
  target = hw_test_start_target (HW_TEST_DENY_PERF, hw_test_need_runtime (runtime), assembly);
  g_free (hw_test_read_line (target));
  attach_and_order (target, paths[0], "large\n", "small\n");
  attach_and_order (target, paths[1], "small\n", "large\n");
  g_output_stream_close (g_subprocess_get_stdin_pipe (target), NULL, NULL);
  g_assert_true (g_subprocess_wait_check (target, NULL, NULL));

  first = hw_test_ask ("report", paths[0], "--view=types");
  small = hw_test_find_row (first, "types", "Small");
  g_assert_cmpfloat_with_epsilon ((double) get (small, "bytes") / SMALL_BYTES, 1, 0.15);
  g_assert_cmpfloat_with_epsilon ((double) get (small, "allocations") / 1600000, 1, 0.15);
  g_assert_cmpint (get (small, "large_bytes"), ==, 0);
  g_assert_cmpint (get (hw_test_find_row (small, "functions", "Churner.MakeSmall"), "bytes"), ==,
                   get (small, "bytes"));

  second = hw_test_ask ("report", paths[1], "--view=types",
                        "--focus-subtree=Churner.Main;Churner.MakeLarge");
  large = hw_test_find_row (second, "types", "System.Int64[]");
  g_assert_cmpfloat_with_epsilon ((double) get (large, "large_bytes") / LARGE_BYTES, 1, 0.05);

  info = hw_test_ask ("info", paths[0]);
  text = hw_test_cli ("report", paths[0]);
  g_assert_true (json_object_get_boolean_member (info, "estimated"));
  hw_assert_contains (text->out, "(estimate)");
  assert_not_measured (paths[0]);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/managed-memory/started/dotnet",
                        GINT_TO_POINTER (HW_TEST_RUNTIME_DOTNET10), test_started);
  g_test_add_data_func ("/managed-memory/started/mono", GINT_TO_POINTER (HW_TEST_RUNTIME_MONO),
                        test_started);
  g_test_add_func ("/managed-memory/mixed", test_mixed);
  g_test_add_data_func ("/managed-memory/attached/dotnet-10",
                        GINT_TO_POINTER (HW_TEST_RUNTIME_DOTNET10), test_attached);
  g_test_add_data_func ("/managed-memory/attached/dotnet-8",
                        GINT_TO_POINTER (HW_TEST_RUNTIME_DOTNET8), test_attached);
  return g_test_run ();
}
