/* Each finding about cost is raised by one program, and not by another. */

#include "record/hw-test-record.h"
#include "support/hw-test-finding.h"
#include "support/hw-test-managed.h"

#define EVEN hw_test_built ("tests/reading/even")

static const char *
get_text (JsonObject *finding, const char *key)
{
  g_assert_nonnull (finding);
  return json_object_get_string_member (finding, key);
}

/* Takes @recording. */
static JsonObject *
find (HwTestRecording *recording, const char *kind)
{
  g_autoptr (HwTestRecording) taken = recording;

  hw_test_assert_recorded (taken, 0);
  return hw_test_find (taken->path, kind);
}

static void
test_nothing (void)
{
  g_autoptr (HwTestRecording) recording = hw_test_record (HW_TEST_DENY_PERF, "--", EVEN);

  hw_test_assert_recorded (recording, 0);
  g_assert_cmpfloat (hw_test_share (recording->profile, "cpu", ";stage_.$"), >, 50);
  g_assert_null (hw_test_find (recording->path, "hot"));
  g_assert_null (hw_test_find (recording->path, "names"));
  g_assert_null (hw_test_find (recording->path, "collection"));
}

static void
test_hot (void)
{
  g_autoptr (JsonObject) finding = find (hw_test_record (HW_TEST_PLAIN, "--", EVEN, "one"), "hot");

  hw_assert_contains (get_text (finding, "text"), "“stage_3” uses ");
  g_assert_cmpstr (get_text (finding, "function"), ==, "stage_3");
  g_assert_cmpstr (get_text (finding, "page"), ==, "flame");
}

/* None of the C library's innermost functions has most of the time. */
static void
test_library (void)
{
  g_autoptr (JsonObject) named = find (hw_test_record (HW_TEST_PLAIN, "--", EVEN, "a", "b"), "hot");
  g_autoptr (JsonObject) stripped = find (
      hw_test_record (HW_TEST_PLAIN, "--", hw_test_built ("tests/reading/even-stripped"), "a", "b"),
      "hot");

  g_assert_cmpstr (get_text (named, "function"), ==, "main");
  g_assert_true (
      g_regex_match_simple ("Most of that is in “\\w*printf", get_text (named, "text"), 0, 0));
  hw_assert_contains (get_text (stripped, "function"), "printf");
}

static void
test_idle (void)
{
  g_autoptr (JsonObject) finding = find (
      hw_test_record (HW_TEST_PLAIN, "--mode=wall", "--", HW_TEST_PROGRAM ("contender"), "idle"),
      "hot");

  hw_assert_contains (get_text (finding, "text"), "Idle threads are left out.");
  g_assert_cmpstr (get_text (finding, "function"), !=, "on_condition");
  g_assert_cmpstr (get_text (finding, "function"), !=, "on_signal");
}

static void
test_threshold (void)
{
  g_autoptr (JsonObject) at =
      hw_test_find (hw_test_scratch_write ("at", "a 250\nb 249\nc 249\nd 249\ne 3\n"), "hot");

  g_assert_cmpstr (get_text (at, "text"), ==, "“a” accounts for 25.0% of the total.");
  g_assert_null (
      hw_test_find (hw_test_scratch_write ("under", "a 249\nb 249\nc 249\nd 249\ne 4\n"), "hot"));
  g_assert_null (hw_test_find (hw_test_scratch_write ("few", "a 19\n"), "hot"));
}

static void
test_names (void)
{
  g_autoptr (JsonObject) finding = find (
      hw_test_record (HW_TEST_PLAIN, "--", hw_test_built ("tests/reading/even-stripped")), "names");

  hw_assert_contains (get_text (finding, "text"), "without names. “even-stripped” has no symbols.");
}

static void
test_collection (void)
{
  const char *assembly = hw_test_compile_csharp (
      HW_TEST_RUNTIME_DOTNET10,
      g_test_get_filename (G_TEST_DIST, "reading", "programs", "Garbage.cs", NULL), NULL);
  g_autoptr (HwTestRecording) recording = NULL;
  g_autoptr (JsonObject) finding = NULL;
  const char *dotnet;

  if (assembly == NULL)
    return;
  dotnet = hw_test_need_runtime (HW_TEST_RUNTIME_DOTNET10);
  recording = hw_test_record (HW_TEST_PLAIN, "--", dotnet, assembly, "collect");
  hw_test_assert_recorded (recording, 0);
  finding = hw_test_find (recording->path, "collection");
  g_assert_cmpstr (get_text (finding, "function"), ==, "[GC]");
  g_assert_cmpfloat_with_epsilon (
      g_ascii_strtod (get_text (finding, "text") + strlen ("Garbage collection uses"), NULL),
      hw_test_share (recording->profile, "cpu", "\\[GC\\]"), 0.1);
  g_assert_null (find (hw_test_record (HW_TEST_PLAIN, "--", dotnet, assembly), "collection"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/findings/nothing", test_nothing);
  g_test_add_func ("/findings/hot", test_hot);
  g_test_add_func ("/findings/library", test_library);
  g_test_add_func ("/findings/idle", test_idle);
  g_test_add_func ("/findings/threshold", test_threshold);
  g_test_add_func ("/findings/names", test_names);
  g_test_add_func ("/findings/collection", test_collection);
  return g_test_run ();
}
