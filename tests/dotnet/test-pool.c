/* The thread pool's lanes, and its starvation: named where it happens, and nowhere else. */

#include "record/hw-test-record.h"
#include "support/hw-test-finding.h"
#include "support/hw-test-managed.h"

#include <json-glib/json-glib.h>

#define N_ORDERS 60
#define MAX_THREADS (N_ORDERS + 4)
#define CLI hw_test_built ("src/cli/hotwick-cli")

static const char *
compile (HwTestRuntime runtime)
{
  return hw_test_compile_csharp (
      runtime, g_test_get_filename (G_TEST_DIST, "dotnet", "Pool.cs", NULL), NULL);
}

static JsonObject *
parse (HwTestRun *run)
{
  g_autoptr (JsonNode) node = json_from_string (run->out, NULL);

  g_assert_cmpint (run->status, ==, 0);
  hw_test_run_free (run);
  return json_node_dup_object (node);
}

static gint64
get_peak (JsonObject *report, const char *name)
{
  JsonArray *lanes = json_object_get_array_member (report, "lanes");

  for (guint i = 0; i < json_array_get_length (lanes); i++) {
    JsonObject *lane = json_array_get_object_element (lanes, i);

    if (g_str_equal (json_object_get_string_member (lane, "name"), name))
      return json_object_get_int_member (lane, "peak");
  }
  return -1;
}

static void
assert_pool (const HwTestRecording *recording, const char *printed, gboolean is_starved)
{
  g_autoptr (JsonObject) report =
      parse (hw_test_run (CLI, "report", recording->path, "--view=events", "--json"));
  g_autoptr (HwTestRun) text = hw_test_run (CLI, "report", recording->path, "--view=events");
  g_autoptr (JsonObject) finding = hw_test_find (recording->path, "starvation");
  gint64 n_threads = g_ascii_strtoll (printed, NULL, 10);

  g_test_message ("%s", text->out);
  g_assert_cmpint (get_peak (report, "pool-queue"), >, 0);
  /* The timers that end the delays are work too. */
  g_assert_cmpint (get_peak (report, "pool-queue"), <=, N_ORDERS + N_ORDERS);
  g_assert_cmpint (get_peak (report, "pool-threads"), >=, MAX (n_threads / 2, 2));
  g_assert_cmpint (get_peak (report, "pool-threads"), <=, MAX_THREADS);
  g_assert_cmpint (finding != NULL, ==, is_starved);
  g_assert_cmpint (hw_test_count_spans (recording->profile, "pool", "Starvation", NULL) > 0, ==,
                   is_starved);
  /* The thread that looks at the pool is no part of the profile. */
  for (guint32 i = 0; i < recording->profile->n_threads; i++)
    g_assert_cmpstr (recording->profile->strings[recording->profile->threads[i].name], !=,
                     "hotwick");
  if (!is_starved)
    return;

  hw_assert_contains (json_object_get_string_member (finding, "text"),
                      "“Pool.GetPrice” starves the thread pool");
  hw_assert_contains (text->out, "\n  Pool.GetPrice\n");

  /* A wait of the framework's is not blamed for itself. */
  g_clear_pointer (&text, hw_test_run_free);
  text = hw_test_run (CLI, "report", recording->path, "--view=events", "--not-own=Pool");
  hw_assert_contains (text->out, "None of your methods is in their stacks");
}

static void
record (HwTestRuntime runtime, const char *scenario)
{
  const char *assembly = compile (runtime);
  g_autoptr (HwTestRecording) recording = NULL;

  if (assembly == NULL)
    return;
  recording = hw_test_record (HW_TEST_AS_MOST_USERS, "--", hw_test_need_runtime (runtime), assembly,
                              scenario);
  hw_test_assert_recorded (recording, 0);
  assert_pool (recording, recording->run->out, g_str_equal (scenario, "block"));
}

static void
test_starved (gconstpointer runtime)
{
  record (GPOINTER_TO_INT (runtime), "block");
}

static void
test_busy (gconstpointer runtime)
{
  record (GPOINTER_TO_INT (runtime), "await");
}

static void
test_attached (gconstpointer runtime)
{
  const char *assembly = compile (GPOINTER_TO_INT (runtime));
  g_autoptr (HwTestRecording) recording = NULL;
  g_autofree char *printed = NULL;

  if (assembly == NULL)
    return;
  recording = hw_test_record_attached (&printed, hw_test_need_runtime (GPOINTER_TO_INT (runtime)),
                                       assembly, "block", "wait");
  assert_pool (recording, printed, TRUE);
}

static void
test_mono (void)
{
  const char *assembly = compile (HW_TEST_RUNTIME_MONO);
  g_autoptr (HwTestRecording) recording = NULL;

  if (assembly == NULL)
    return;
  recording = hw_test_record (HW_TEST_AS_MOST_USERS, "--events=pool", "--",
                              hw_test_need_runtime (HW_TEST_RUNTIME_MONO), assembly, "await");
  hw_test_assert_recorded (recording, 0);
  hw_assert_contains (recording->run->err, "Mono does not give them. .NET 6 and later do.");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  hw_test_add_for_runtimes ("pool", "starved", HW_TEST_RUNTIME_MONO, test_starved);
  hw_test_add_for_runtimes ("pool", "busy", HW_TEST_RUNTIME_MONO, test_busy);
  hw_test_add_for_runtimes ("pool", "attached", HW_TEST_RUNTIME_MONO, test_attached);
  g_test_add_func ("/pool/mono", test_mono);
  return g_test_run ();
}
