/* Collections are counted as the runtime counts them, background and concurrent ones included, and
 * the time of the collector and of the JIT has frames of its own. */

#include "engine/query/hw-event-lanes.h"
#include "record/hw-test-record.h"
#include "support/hw-test-managed.h"

#include <json-glib/json-glib.h>

/* The budget otherwise depends on the processor's cache. */
#define SMALL_NURSERY                                                                              \
  "DOTNET_GCgen0size=200000", "DOTNET_GCgen0MaxBudget=200000", "DOTNET_GCgen1MaxBudget=400000"

#define LIVE_BYTES ((gint64) 6000 * 4000)
#define ALLOCATED_BYTES ((gint64) 300 * 400 * 4100 + 90 * 1024 * 1024)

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

/* After an attach, the program counts from the end of the first collection that it asks for. */
static char *
dup_counts (const HwProfile *profile, gboolean is_attached)
{
  gboolean has_begun = !is_attached;
  guint counts[3] = { 0 };

  for (const HwSpan *span = profile->spans; span < profile->spans + profile->n_spans; span++) {
    for (guint i = 0; has_begun && i < G_N_ELEMENTS (counts); i++) {
      g_autofree char *name = g_strdup_printf ("Generation %u", i);

      counts[i] += g_str_equal (profile->strings[span->name], name);
    }
    has_begun |= g_str_equal (profile->strings[span->detail], "Asked for by the program");
  }
  return g_strdup_printf ("%u %u %u", counts[0], counts[1], counts[2]);
}

static void
assert_counts (const char *path, const char *printed, gboolean is_server, gboolean is_attached)
{
  g_autoptr (HwProfile) profile = hw_test_open_session (path);
  g_autofree char *counts = dup_counts (profile, is_attached);

  g_test_message ("%s, of which %u were not announced", counts, count_hidden (profile));
  g_assert_cmpstr (counts, ==, printed);
  g_assert_cmpuint (count (profile, "Other pause"), >, 0);
  g_assert_true (is_server || count_hidden (profile) > 0);
  assert_total (path, count (profile, "Generation ?"));
}

static gboolean
has_frame (JsonObject *collection, const char *name)
{
  JsonArray *stack = json_object_get_array_member (collection, "stack");

  for (guint i = 0; i < json_array_get_length (stack); i++) {
    if (g_str_has_prefix (json_array_get_string_element (stack, i), name))
      return TRUE;
  }
  return FALSE;
}

/* Mono gives no reasons, and its sizes count the heap's free space. */
static void
assert_facts (const char *path, gboolean is_mono, gboolean is_server)
{
  g_autoptr (HwTestRun) run = hw_test_run (hw_test_built ("src/cli/hotwick-cli"), "report", path,
                                           "--view=events", "--json");
  g_autoptr (JsonNode) node = json_from_string (run->out, NULL);
  JsonObject *report = json_node_get_object (node);
  JsonArray *collections = json_object_get_array_member (report, "collections");
  JsonObject *lane =
      json_array_get_object_element (json_object_get_array_member (report, "lanes"), 0);
  guint n_asked = 0, n_small = 0, n_large = 0, n_in_main = 0, n_sized = 0;
  gint64 peak = 0;

  for (guint i = 0; i < json_array_get_length (collections); i++) {
    JsonObject *collection = json_array_get_object_element (collections, i);
    const char *reason = json_object_get_string_member (collection, "reason");
    gint64 before = json_object_get_int_member (collection, "bytes_before");
    gint64 after = json_object_get_int_member (collection, "bytes_after");

    g_assert_cmpint (before, >, 0);
    n_sized += after > 0;
    g_assert_true (is_mono || reason != NULL);
    peak = MAX (peak, MAX (before, after));
    n_small += g_strcmp0 (reason, "Allocating small objects") == 0;
    n_large += g_strcmp0 (reason, "Allocating large objects") == 0;
    n_in_main += has_frame (collection, "Collections.Main");
    if (has_frame (collection, "Collections.Tidy") &&
        !g_str_equal (json_object_get_string_member (collection, "name"), "Generation 0")) {
      n_asked++;
      g_assert_true (is_mono || g_str_equal (reason, "Asked for by the program"));
      g_assert_cmpint (after, >=, LIVE_BYTES);
      g_assert_true (is_mono || after < before);
    }
  }
  /* Mono first ends a concurrent collection that is under way. */
  g_assert_cmpuint (n_asked, >=, 3);
  g_assert_true (is_mono || (n_asked == 3 && n_small + n_large > 0));
  /* Server GC sets its own budgets. */
  g_assert_true (is_mono || is_server || (n_small > 0 && n_large > 0));
  /* A background collection may be under way as the program ends. */
  g_assert_cmpuint (n_sized + 1, >=, json_array_get_length (collections));
  g_assert_cmpuint (n_in_main, >=, json_array_get_length (collections) * 3 / 4);
  g_assert_cmpstr (json_object_get_string_member (lane, "name"), ==, "managed-heap");
  g_assert_cmpint (json_object_get_int_member (lane, "peak"), >=, peak);
  g_assert_cmpint (json_object_get_int_member (lane, "peak"), <=, ALLOCATED_BYTES);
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
  /* Nor does the runtime start within its work for Main, or for its own end. */
  g_assert_cmpint (
      hw_test_sum (profile, "cpu", "\\[(GC|JIT)\\];(.*;)?(mono_main|coreclr_execute_assembly);"),
      ==, 0);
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
  assert_counts (recording->path, g_strchomp (recording->run->out), is_server, FALSE);
  assert_facts (recording->path, FALSE, is_server);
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
  g_autofree char *printed = NULL;

  if (assembly == NULL)
    return;
  recording =
      hw_test_record_attached (&printed, "env", SMALL_NURSERY,
                               hw_test_need_runtime (GPOINTER_TO_INT (runtime)), assembly, "wait");
  assert_counts (recording->path, g_strchomp (printed), FALSE, TRUE);
  assert_facts (recording->path, FALSE, FALSE);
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
  assert_facts (recording->path, TRUE, FALSE);
  assert_frames (recording);
}

/* With server GC the program's thread only waits for its collections. */
static void
test_wall (gconstpointer sampler)
{
  const char *assembly = compile (HW_TEST_RUNTIME_DOTNET10);
  gboolean suspends = g_str_has_suffix (sampler, "runtime");
  g_autoptr (HwTestRecording) recording = NULL;
  gint64 paused = 0, shown;

  if (assembly == NULL)
    return;
  recording = hw_test_record (HW_TEST_AS_MOST_USERS, "--mode=wall", sampler, "--", "env",
                              SMALL_NURSERY, suspends ? "DOTNET_gcServer=0" : "DOTNET_gcServer=1",
                              hw_test_need_runtime (HW_TEST_RUNTIME_DOTNET10), assembly);
  hw_test_assert_recorded (recording, 0);
  for (guint32 i = 0; i < recording->profile->n_spans; i++) {
    const HwSpan *span = &recording->profile->spans[i];

    paused += span->size_before > 0 ? span->end - span->start : 0;
  }
  shown = hw_test_sum (recording->profile, "wall", "Collections\\.Main;.*\\[GC\\]");
  g_test_message ("[GC] has %.0f%% of the pauses’ time", 100.0 * (double) shown / (double) paused);
  g_assert_cmpint (shown, >, paused / 10);
  g_assert_cmpint (hw_test_sum (recording->profile, "wall", "Collections\\.Compile;.*\\[JIT\\]"), >,
                   0);
  /* This thread sleeps through every pause. */
  g_assert_cmpint (hw_test_sum (recording->profile, "wall", "Collections\\.Doze;.*\\[GC\\]"), <,
                   paused / 10);
  g_assert_cmpint (hw_test_sum (recording->profile, "wall", "Collections\\.Doze;"), >, paused / 2);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  hw_test_add_for_runtimes ("collections", "workstation", HW_TEST_RUNTIME_MONO, test_workstation);
  hw_test_add_for_runtimes ("collections", "server", HW_TEST_RUNTIME_MONO, test_server);
  hw_test_add_for_runtimes ("collections", "attached", HW_TEST_RUNTIME_MONO, test_attached);
  g_test_add_data_func ("/collections/wall/agent", "--sampler=agent", test_wall);
  g_test_add_data_func ("/collections/wall/runtime", "--sampler=runtime", test_wall);
  g_test_add_func ("/collections/mono", test_mono);
  return g_test_run ();
}
