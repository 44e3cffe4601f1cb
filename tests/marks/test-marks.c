/* Records a program that uses the real collector, and reads its marks as a user would. */
#include "engine/model/hw-marks.h"
#include "record/hw-test-record.h"
#include "support/hw-test-finding.h"

#define MARKER HW_TEST_PROGRAM ("marker")
#define CLI hw_test_built ("src/cli/hotwick-cli")

static HwTestRecording *
record (const char *option, const char *scene)
{
  HwTestRecording *recording = hw_test_record (HW_TEST_AS_MOST_USERS, option, "--", MARKER, scene);

  hw_test_assert_recorded (recording, 0);
  hw_assert_contains (recording->run->out, "done");
  return recording;
}

static JsonObject *
report (const HwTestRecording *recording, const char *view)
{
  g_autoptr (HwTestRun) run = hw_test_run (CLI, "report", recording->path, view, "--json");
  g_autoptr (JsonNode) document = json_from_string (run->out, NULL);

  g_assert_cmpint (run->status, ==, 0);
  return json_node_dup_object (document);
}

static JsonObject *
get_item (JsonObject *document, const char *key, guint place)
{
  return json_array_get_object_element (json_object_get_array_member (document, key), place);
}

/* @thread gets the row of the last one's. */
static guint
count_marks (const HwProfile *profile, const char *name, guint32 *thread)
{
  guint count = 0;

  for (guint32 i = 0; i < profile->n_spans; i++) {
    if (!g_str_equal (profile->strings[profile->spans[i].name], name))
      continue;
    count++;
    if (thread != NULL)
      *thread = profile->spans[i].thread;
  }
  return count;
}

/* Adds up the numbers in the warnings about marks that are missing. */
static guint
count_missing (const HwProfile *profile)
{
  g_autofree char *warnings = hw_test_get_warnings (profile);
  g_auto (GStrv) parts = g_regex_split_simple ("Marks [^\n]*: (\\d+) in all", warnings, 0, 0);
  guint count = 0;

  for (guint i = 1; i < g_strv_length (parts); i += 2)
    count += g_ascii_strtoull (parts[i], NULL, 10);
  return count;
}

static void
test_plain (gconstpointer option)
{
  g_autoptr (HwTestRecording) recording = record (option, "plain");
  g_autoptr (JsonObject) document = report (recording, "--view=marks");
  g_autoptr (HwTestRun) text = hw_test_run (CLI, "report", recording->path, "--view=marks");
  JsonObject *load = get_item (document, "marks", 0), *worker = get_item (document, "marks", 1);
  JsonObject *queue = get_item (document, "counters", 0);

  g_assert_cmpuint (recording->profile->n_spans, ==, 2);
  g_assert_cmpint (json_object_get_int_member (load, "duration_ns"), ==, 1234567);
  g_assert_cmpstr (json_object_get_string_member (load, "group"), ==, "test");
  g_assert_cmpstr (json_object_get_string_member (load, "message"), ==, "<b>\033[1m");
  g_assert_cmpint (json_object_get_int_member (load, "tid"), ==,
                   json_object_get_int_member (load, "pid"));
  g_assert_cmpstr (json_object_get_string_member (worker, "name"), ==, "worker");
  g_assert_cmpint (json_object_get_int_member (worker, "tid"), !=,
                   json_object_get_int_member (load, "tid"));
  hw_assert_contains (text->out, "<b>\\x1b[1m");

  g_assert_cmpstr (json_object_get_string_member (queue, "description"), ==, "Jobs that wait");
  g_assert_cmpfloat (json_object_get_double_member (queue, "max"), ==, 7);
  g_assert_cmpfloat (json_object_get_double_member (queue, "last"), ==, -3);
  g_assert_cmpfloat (json_object_get_double_member (get_item (document, "counters", 1), "last"), ==,
                     0.25);
}

static void
test_export (void)
{
  g_autoptr (HwTestRecording) recording = record ("--events=marks", "plain");
  const char *path = hw_test_new_session_path ();
  g_autoptr (HwTestRun) run =
      hw_test_run (CLI, "export", recording->path, "--format=hotwick", "--from=0", "-o", path);
  g_autoptr (HwProfile) copy = hw_test_open_session (path);

  g_assert_cmpint (run->status, ==, 0);
  g_assert_cmpstr (copy->strings[copy->spans[0].group], ==, "test");
  g_assert_cmpuint (copy->n_mark_counters, ==, 2);
  g_assert_cmpuint (copy->n_mark_readings, ==, 3);
}

static void
test_off (void)
{
  g_autoptr (HwTestRecording) recording = record ("--events=none", "plain");

  hw_assert_contains (recording->run->out, "active 0");
  g_assert_cmpuint (recording->profile->n_spans + recording->profile->n_mark_readings, ==, 0);
}

static void
test_laps (void)
{
  g_autoptr (HwTestRecording) recording = record ("--buffer-size=1", "laps");
  g_autoptr (JsonObject) document = report (recording, "--view=marks");

  g_assert_cmpfloat (json_object_get_double_member (get_item (document, "counters", 1), "last"), ==,
                     42);
}

static void
test_killed (void)
{
  g_autoptr (HwTestRecording) recording = hw_test_record (HW_TEST_PLAIN, "--", MARKER, "killed");

  hw_test_assert_recorded (recording, 128 + SIGKILL);
  g_assert_cmpuint (count_marks (recording->profile, "last words", NULL), ==, 3);
}

/* The first overruns its buffer, and the second may pass the limit instead. */
static void
test_flood (gconstpointer option)
{
  g_autoptr (HwTestRecording) recording = record (option, "flood");
  guint n_kept = count_marks (recording->profile, "flood", NULL);

  g_assert_cmpuint (n_kept, >, 1000);
  g_assert_cmpuint (n_kept, <=, 1000000);
  g_assert_cmpuint (n_kept + count_missing (recording->profile), ==, 1500000);
  g_assert_cmpuint (count_marks (recording->profile, "frame", NULL), ==, 1);
  g_assert_cmpint (recording->profile->info.lost_samples, ==, 0);
}

static void
test_threads (void)
{
  g_autoptr (HwTestRecording) recording = record ("--events=marks", "threads");

  g_assert_cmpuint (count_marks (recording->profile, "short", NULL), ==, 100);
  g_assert_cmpuint (recording->profile->n_threads, ==, 101);
}

static void
test_forks (gconstpointer option)
{
  g_autoptr (HwTestRecording) recording = record (option, "forks");
  const HwProfile *profile = recording->profile;
  gboolean has_children = !g_str_equal (option, "--no-children");
  guint32 parent = HW_NONE, child = HW_NONE;

  g_assert_cmpuint (count_marks (profile, "parent", &parent), ==, 1001);
  g_assert_cmpuint (count_marks (profile, "child", &child), ==, has_children ? 1000 : 0);
  if (has_children)
    g_assert_cmpuint (profile->threads[parent].process, !=, profile->threads[child].process);
}

static void
test_stopped (void)
{
  g_autoptr (HwTestRecording) recording = record ("--events=marks", "stopped");

  g_assert_cmpuint (count_marks (recording->profile, "unheard", NULL) +
                        count_missing (recording->profile),
                    ==, 100000);
}

static void
test_orphaned (void)
{
  const char *path = hw_test_scratch ("orphan");
  const char *script = "mkfifo \"$3\"; cat \"$3\" & \"$0\" record -o \"$2\" -- "
                       "sh -c 'exec \"$0\" orphaned > \"$1\"' \"$1\" \"$3\"; wait";
  g_autoptr (HwTestRun) run =
      hw_test_run ("sh", "-c", script, CLI, MARKER, hw_test_new_session_path (), path);

  hw_assert_contains (run->out, "done");
}

static void
test_damage (void)
{
  g_autoptr (HwTestRecording) recording = record ("--events=marks", "damage");
  g_autofree char *warnings = hw_test_get_warnings (recording->profile);

  hw_assert_contains (warnings, "overwrote a thread’s buffer of marks");
  g_assert_cmpuint (count_marks (recording->profile, "sound", NULL), ==, 5);
  g_assert_cmpfloat (hw_test_share (recording->profile, "cpu", "spin"), >, 0);
  g_assert_false (recording->profile->info.lacks_data);
}

static void
test_refused (gconstpointer scene)
{
  g_autoptr (HwTestRecording) recording = record ("--events=marks", scene);
  g_autofree char *warnings = hw_test_get_warnings (recording->profile);

  g_assert_cmpuint (recording->profile->n_spans, ==, 0);
  hw_assert_contains (warnings, "could not be given a buffer");
}

/* It loses its marks only if the filter forbids what they need, and its samples never. */
static void
test_sandboxed (gconstpointer scene)
{
  g_autoptr (HwTestRecording) recording = record ("--events=marks", scene);
  g_autofree char *warnings = hw_test_get_warnings (recording->profile);
  gboolean has_marks = g_str_equal (scene, "child_no_mount");

  g_assert_cmpfloat (hw_test_share (recording->profile, "cpu", "spin"), >, 0);
  g_assert_cmpuint (count_marks (recording->profile, "sandboxed", NULL), ==, has_marks);
  g_assert_cmpint (strstr (warnings, "could not be given a buffer") == NULL, ==, has_marks);
}

static void
test_no_copy (void)
{
  g_autoptr (HwTestRecording) recording = record ("--events=marks", "no_copy");

  g_assert_cmpuint (recording->profile->n_spans, ==, 0);
}

static void
test_leak_check (void)
{
  g_autoptr (HwTestRecording) recording =
      hw_test_record (HW_TEST_PLAIN, "--", HW_TEST_PROGRAM ("marker-with-asan"), "plain");

  hw_test_assert_recorded (recording, 0);
  g_assert_null (strstr (recording->run->err, "Sanitizer"));
  g_assert_cmpuint (count_marks (recording->profile, "load", NULL), ==, 1);
}

static void
test_namesakes (gconstpointer option)
{
  g_autoptr (HwTestRecording) recording =
      hw_test_record (HW_TEST_PLAIN, option, "--", hw_test_built ("tests/marks/namesakes"));

  hw_test_assert_recorded (recording, 0);
  g_assert_cmpstr (recording->run->out, ==, "usual\nsent a b c d e 0.5\n");
}

static void
test_style_sheets (void)
{
  g_autoptr (HwTestRecording) recording =
      hw_test_record (HW_TEST_PLAIN, "--", hw_test_built ("tests/marks/styler"));

  hw_test_assert_recorded (recording, 0);
  if (recording->profile->n_spans == 0)
    hw_test_missing ("A GTK that is built for Sysprof");
  else
    g_assert_cmpuint (count_marks (recording->profile, "theme load", NULL) +
                          count_marks (recording->profile, "CSS theme load", NULL),
                      ==, 2);
}

static void
test_smooth (void)
{
  g_autoptr (HwTestRecording) recording = record ("--events=marks", "smooth");
  g_autoptr (JsonObject) document = report (recording, "--view=frames");
  g_autoptr (HwTestRun) text = hw_test_run (CLI, "report", recording->path, "--view=frames");

  hw_assert_contains (text->out, "not running");
  g_assert_cmpint (json_object_get_int_member (document, "slow_count"), ==, 2);
  for (guint i = 0; i < 3; i++)
    g_assert_cmpint (json_object_get_int_member (get_item (document, "frames", i), "duration_ns"),
                     ==, ((const gint64[]){ 60000000, 30000000, 5000000 })[i]);
  g_assert_null (hw_test_find (recording->path, "slow-frames"));
}

static void
test_rough (void)
{
  g_autoptr (HwTestRecording) recording = record ("--mode=wall", "rough");
  g_autoptr (JsonObject) document = report (recording, "--view=frames");
  g_autoptr (JsonObject) finding = hw_test_find (recording->path, "slow-frames");
  g_autoptr (HwTestRun) found =
      hw_test_run (CLI, "report", recording->path, "--view=frames", "--search=spin");
  g_autoptr (HwTestRun) other =
      hw_test_run (CLI, "report", recording->path, "--view=frames", "--search=other");
  JsonObject *slowest = get_item (document, "frames", 0);

  hw_assert_contains (found->out, "spin");
  g_assert_null (strstr (other->out, "spin"));
  hw_assert_contains (json_object_get_string_member (finding, "text"), "1 frame took over");
  g_assert_cmpint (json_object_get_int_member (finding, "from_ns"), ==,
                   json_object_get_int_member (slowest, "start_ns"));
  g_assert_cmpstr (
      json_object_get_string_member (json_object_get_object_member (slowest, "cause"), "name"), ==,
      "spin");
}

static void
test_no_collector (void)
{
  hw_test_missing ("libsysprof-capture");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/marks/namesakes/cpu", "--mode=cpu", test_namesakes);
  g_test_add_data_func ("/marks/namesakes/alloc", "--mode=alloc", test_namesakes);
  g_test_add_func ("/marks/style-sheets", test_style_sheets);
  if (!g_file_test (MARKER, G_FILE_TEST_EXISTS)) {
    g_test_add_func ("/marks/collector", test_no_collector);
    return g_test_run ();
  }

  g_test_add_data_func ("/marks/plain/cpu", "--mode=cpu", test_plain);
  g_test_add_data_func ("/marks/plain/alloc", "--mode=alloc", test_plain);
  g_test_add_func ("/marks/export", test_export);
  g_test_add_func ("/marks/off", test_off);
  g_test_add_func ("/marks/laps", test_laps);
  g_test_add_func ("/marks/killed", test_killed);
  g_test_add_data_func ("/marks/flood/small", "--buffer-size=1", test_flood);
  g_test_add_data_func ("/marks/flood/large", "--buffer-size=64", test_flood);
  g_test_add_func ("/marks/threads", test_threads);
  g_test_add_data_func ("/marks/forks/recorded", "--events=marks", test_forks);
  g_test_add_data_func ("/marks/forks/left-out", "--no-children", test_forks);
  g_test_add_func ("/marks/stopped", test_stopped);
  g_test_add_func ("/marks/orphaned", test_orphaned);
  g_test_add_func ("/marks/damage", test_damage);
  g_test_add_data_func ("/marks/refused/memfd", "no_memfd", test_refused);
  g_test_add_data_func ("/marks/refused/lseek", "no_lseek", test_refused);
  g_test_add_data_func ("/marks/refused/file-size", "small_files", test_refused);
  g_test_add_data_func ("/marks/sandboxed/memfd", "child_no_memfd", test_sandboxed);
  g_test_add_data_func ("/marks/sandboxed/sendmsg", "child_no_sendmsg", test_sandboxed);
  g_test_add_data_func ("/marks/sandboxed/mount", "child_no_mount", test_sandboxed);
  g_test_add_func ("/marks/leak-check", test_leak_check);
  g_test_add_func ("/marks/no-copy", test_no_copy);
  g_test_add_func ("/frames/smooth", test_smooth);
  g_test_add_func ("/frames/rough", test_rough);
  return g_test_run ();
}
