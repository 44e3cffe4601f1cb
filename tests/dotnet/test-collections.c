/* Collections are counted as the runtime counts them, background and concurrent ones included, and
 * the time of the collector and of the JIT has frames of its own. */

#include "engine/query/hw-event-lanes.h"
#include "record/hw-test-record.h"
#include "support/hw-test-managed.h"

#include <json-glib/json-glib.h>

/* The budget otherwise depends on the processor's cache. */
#define SMALL_NURSERY                                                                              \
  "DOTNET_GCgen0size=200000", "DOTNET_GCgen0MaxBudget=200000", "DOTNET_GCgen1MaxBudget=400000"

static const char *
compile (HwTestRuntime runtime)
{
  return hw_test_compile_csharp (
      runtime, g_test_get_filename (G_TEST_DIST, "dotnet", "Collections.cs", NULL), NULL);
}

static guint
count (const HwProfile *profile, const char *name)
{
  return hw_test_count_spans (profile, "gc", name, NULL);
}

static void
assert_total (const char *path, gint64 expected)
{
  g_autoptr (HwTestRun) run = hw_test_run (hw_test_built ("src/cli/hotwick-cli"), "report", path,
                                           "--view=events", "--json");
  g_autoptr (JsonNode) report = json_from_string (run->out, NULL);
  JsonArray *kinds = json_object_get_array_member (json_node_get_object (report), "categories");
  g_autoptr (HwProfile) profile = hw_test_open_session (path);
  g_autoptr (GArray) lanes = hw_event_lanes_new (profile);
  gint64 total = 0, in_lane = 0;

  for (guint i = 0; i < json_array_get_length (kinds); i++) {
    JsonObject *kind = json_array_get_object_element (kinds, i);

    if (g_str_equal (json_object_get_string_member (kind, "category"), "gc"))
      total = json_object_get_int_member (kind, "count");
  }
  for (guint i = 0; i < lanes->len; i++) {
    if (g_str_equal (g_array_index (lanes, HwEventLane, i).category, "gc"))
      in_lane = g_array_index (lanes, HwEventLane, i).n_counted;
  }
  g_assert_cmpint (total, ==, expected);
  g_assert_cmpint (in_lane, ==, expected);
}

/* Also checks that no moment is in two pauses. */
static guint
count_hidden (const HwProfile *profile)
{
  guint n_hidden = 0;

  for (guint32 i = 0; i < profile->n_spans; i++) {
    const HwSpan *span = &profile->spans[i];

    if (!g_str_equal (profile->strings[span->detail], "Before a background collection"))
      continue;
    n_hidden++;
    for (const HwSpan *other = profile->spans; other < span; other++)
      g_assert_true (other->category != span->category || other->end <= span->start ||
                     other->start >= span->end);
  }
  return n_hidden;
}

static void
assert_counts (const char *path, const char *printed, gboolean is_server)
{
  g_autoptr (HwProfile) profile = hw_test_open_session (path);
  g_autofree char *counts =
      g_strdup_printf ("%u %u %u", count (profile, "Generation 0"), count (profile, "Generation 1"),
                       count (profile, "Generation 2"));

  g_test_message ("%s, of which %u were not announced", counts, count_hidden (profile));
  g_assert_cmpstr (counts, ==, printed);
  g_assert_cmpuint (count (profile, "Other pause"), >, 0);
  g_assert_true (is_server || count_hidden (profile) > 0);
  assert_total (path, count (profile, "Generation ?"));
}

static void
assert_frames (const HwTestRecording *recording)
{
  g_autoptr (HwTestRun) own = hw_test_run (hw_test_built ("src/cli/hotwick-cli"), "export",
                                           recording->path, "--own-code", "--format=folded");
  const HwProfile *profile = recording->profile;

  g_test_message ("[GC] has %.0f%%, and [JIT] %.0f%%", hw_test_share (profile, "cpu", "\\[GC\\]"),
                  hw_test_share (profile, "cpu", "\\[JIT\\]"));
  hw_assert_contains (own->out, "[GC] ");
  hw_assert_contains (own->out, "Collections.Compile;[JIT] ");
  /* A compilation has failed just before this native work. */
  g_assert_cmpfloat (hw_test_share (profile, "cpu", "Collections\\.Fill;.*\\[(GC|JIT)\\]"), <,
                     hw_test_share (profile, "cpu", "Collections\\.Fill;") / 2);
  /* No managed code runs within a collection. */
  g_assert_cmpint (hw_test_sum (profile, "cpu", "\\[GC\\];.*Collections"), ==, 0);
}

static void
record (HwTestRuntime runtime, gboolean is_server)
{
  const char *assembly = compile (runtime);
  g_autoptr (HwTestRecording) recording = NULL;

  if (assembly == NULL)
    return;
  recording = hw_test_record (HW_TEST_AS_MOST_USERS, "--", "env", SMALL_NURSERY,
                              is_server ? "DOTNET_gcServer=1" : "DOTNET_gcServer=0",
                              hw_test_need_runtime (runtime), assembly);
  hw_test_assert_recorded (recording, 0);
  assert_counts (recording->path, g_strchomp (recording->run->out), is_server);
  assert_frames (recording);
}

static void
test_workstation (gconstpointer runtime)
{
  record (GPOINTER_TO_INT (runtime), FALSE);
}

static void
test_server (gconstpointer runtime)
{
  record (GPOINTER_TO_INT (runtime), TRUE);
}

static void
test_attached (gconstpointer runtime)
{
  const char *assembly = compile (GPOINTER_TO_INT (runtime));
  g_autoptr (HwTestRecording) recording = NULL;
  g_autoptr (GSubprocess) target = NULL;
  g_autofree char *option = NULL;
  g_autofree char *printed = NULL;

  if (assembly == NULL)
    return;
  target =
      hw_test_start_target (HW_TEST_AS_MOST_USERS, "env", SMALL_NURSERY,
                            hw_test_need_runtime (GPOINTER_TO_INT (runtime)), assembly, "wait");
  g_free (hw_test_read_line (target));
  option = g_strconcat ("--pid=", g_subprocess_get_identifier (target), NULL);
  recording = hw_test_record (HW_TEST_AS_MOST_USERS, option);
  hw_test_assert_recorded (recording, 0);
  printed = hw_test_read_line (target);
  assert_counts (recording->path, g_strchomp (printed), FALSE);
  assert_frames (recording);
}

static void
test_mono (void)
{
  const char *assembly = compile (HW_TEST_RUNTIME_MONO);
  g_autoptr (HwTestRecording) recording = NULL;
  g_auto (GStrv) printed = NULL;

  if (assembly == NULL)
    return;
  recording = hw_test_record (HW_TEST_AS_MOST_USERS, "--",
                              hw_test_need_runtime (HW_TEST_RUNTIME_MONO), assembly);
  hw_test_assert_recorded (recording, 0);
  printed = g_strsplit (recording->run->out, " ", 2);
  g_assert_cmpuint (count (recording->profile, "Generation 0"), ==,
                    g_ascii_strtoull (printed[0], NULL, 10));
  /* Mono may make one more as it ends. */
  g_assert_cmpuint (
      count (recording->profile, "Generation 1") - g_ascii_strtoull (printed[1], NULL, 10), <=, 1);
  assert_total (recording->path, count (recording->profile, "Generation ?"));
  assert_frames (recording);
}

int
main (int argc, char **argv)
{
  static const struct {
    const char *name;
    GTestDataFunc run;
  } tests[] = {
    { "workstation", test_workstation },
    { "server", test_server },
    { "attached", test_attached },
  };

  g_test_init (&argc, &argv, NULL);
  for (HwTestRuntime runtime = 0; runtime < HW_TEST_RUNTIME_MONO; runtime++) {
    for (gsize i = 0; i < G_N_ELEMENTS (tests); i++) {
      g_autofree char *path =
          g_strdup_printf ("/collections/%s/%s", hw_test_runtime_get_name (runtime), tests[i].name);

      g_test_add_data_func (path, GINT_TO_POINTER (runtime), tests[i].run);
    }
  }
  g_test_add_func ("/collections/mono", test_mono);
  return g_test_run ();
}
