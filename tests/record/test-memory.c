/* Temporaries, sizes, mappings, suppressions and the heap over time, in a native program. */

#include "record/hw-test-cli.h"

#define MEMORY HW_TEST_PROGRAM ("memory")
#define PAGE 4096
#define record(...) hw_test_record (HW_TEST_AS_MOST_USERS, "--mode=alloc", __VA_ARGS__)
#define get json_object_get_int_member

#define assert_sum(recording, metric, pattern, expected)                                           \
  g_assert_cmpint (hw_test_sum ((recording)->profile, (metric), (pattern)), ==, (expected))

static const char *
get_served (void)
{
  static const char *path;

  if (path == NULL) {
    g_autoptr (HwTestRecording) recording = record ("--", MEMORY, "serve");

    hw_test_assert_recorded (recording, 0);
    path = recording->path;
  }
  return path;
}

static void
assert_site (JsonObject *view, const char *list, guint position, const char *name, gint64 amount)
{
  JsonObject *row = hw_test_get_row (view, list, position);

  g_assert_cmpstr (json_object_get_string_member (row, "name"), ==, name);
  g_assert_cmpint (get (row, g_str_equal (list, "leaks") ? "leaked" : "temporary"), ==, amount);
}

static gint64
count_of_size (JsonObject *view, gint64 size)
{
  for (guint i = 0;; i++) {
    JsonObject *row = hw_test_get_row (view, "sizes", i);

    if (size <= get (row, "most")) {
      g_assert_cmpint (size, >=, get (row, "least"));
      return get (row, "allocations");
    }
  }
}

static void
assert_served (const char *path)
{
  g_autoptr (JsonObject) view = hw_test_ask ("report", path, "--view=memory");
  g_autoptr (JsonObject) flat = hw_test_ask ("report", path, "--metric=temporary", "--own-code");
  gint64 highest = 0, last = 0;

  g_assert_cmpint (get (hw_test_find_row (view, "leaks", "fill_cache"), "leaked"), ==, 8000000);
  g_assert_cmpint (get (hw_test_find_row (view, "leaks", "track_request"), "leaked"), ==, 1500000);
  g_assert_cmpint (get (view, "leaked"), ==, 9500000);
  assert_site (view, "temporaries", 0, "make_label", 2000);
  assert_site (view, "temporaries", 1, "make_scratch", 500);
  g_assert_cmpint (get (hw_test_find_row (flat, "functions", "make_label"), "self"), ==, 2000);
  g_assert_cmpint (get (hw_test_find_row (flat, "functions", "make_scratch"), "self"), ==, 500);

  g_assert_cmpint (count_of_size (view, 20), ==, 1000);
  g_assert_cmpint (count_of_size (view, 64), ==, 2000);
  g_assert_cmpint (count_of_size (view, 65), ==, 2500);
  g_assert_cmpint (count_of_size (view, 8000), ==, 1000);
  g_assert_cmpint (count_of_size (view, 50000000), ==, 1);

  /* The swelling lasts for an instant, and is in no snapshot. */
  g_assert_cmpstr (json_object_get_string_member (hw_test_get_row (view, "holders", 0), "name"), ==,
                   "swell");
  g_assert_cmpint (get (hw_test_find_row (view, "holders", "fill_cache"), "most"), ==, 8000000);
  for (guint i = 0; i < hw_test_count_rows (view, "heap"); i++) {
    last = get (hw_test_get_row (view, "heap", i), "total");
    highest = MAX (highest, last);
  }
  g_assert_cmpint (highest / 1000000, ==, 58);
  g_assert_cmpint (last, ==, get (view, "leaked") + get (view, "suppressed"));
}

static void
test_view (void)
{
  const char *copy = hw_test_scratch ("copy.hotwick");
  g_autoptr (HwTestRun) export =
      hw_test_cli ("export", get_served (), "--format=hotwick", "-o", copy);
  g_autoptr (JsonObject) focused =
      hw_test_ask ("report", get_served (), "--view=memory", "--focus=keep_pair");
  g_autoptr (HwTestRun) text = hw_test_cli ("report", get_served (), "--view=memory");

  assert_served (get_served ());
  assert_served (copy);
  g_assert_cmpint (get (focused, "temporary"), ==, 500);
  g_assert_cmpint (count_of_size (focused, 64), ==, 0);
  hw_assert_contains (text->out, "Bytes leaked: 9.06 MiB");
  hw_assert_contains (text->out, "Built in: libstdc++.so, as it is loaded");
}

static gint64
ask_heaptrack (const char *path, const char *metric, const char *function)
{
  const char *script =
      "heaptrack_print \"$0\" --flamegraph-cost-type \"$1\" -F \"$0.folded\" >/dev/null &&"
      "grep \";$2 (\" \"$0.folded\" | awk '{ sum += $NF } END { print sum + 0 }'";
  g_autoptr (HwTestRun) run = hw_test_run ("sh", "-c", script, path, metric, function);

  g_assert_cmpint (run->status, ==, 0);
  return g_ascii_strtoll (run->out, NULL, 10);
}

/* For heaptrack's own report, any other free in between makes a block last. */
static void
test_heaptrack (void)
{
  static const char *const figures[][2] = {
    { "allocations", "make_label" }, { "allocations", "keep_pair" }, { "leaked", "track_request" },
    { "leaked", "fill_cache" },      { "temporary", "keep_pair" },
  };
  g_autoptr (HwProfile) profile = NULL;
  g_autoptr (HwTestRun) run = NULL;

  if (!hw_test_need_program ("heaptrack") || !hw_test_need_program ("heaptrack_print"))
    return;
  run = hw_test_run ("sh", "-c",
                     "QT_QPA_PLATFORM=none heaptrack -o \"$0\" \"$1\" serve >&2; ls \"$0\".*",
                     hw_test_scratch ("served"), MEMORY);
  assert_served (g_strchomp (run->out));

  profile = hw_test_open_session (get_served ());
  for (gsize i = 0; i < G_N_ELEMENTS (figures); i++)
    g_assert_cmpint (hw_test_sum (profile, figures[i][0], figures[i][1]), ==,
                     ask_heaptrack (run->out, figures[i][0], figures[i][1]));
}

static void
test_not_temporary (void)
{
  g_autoptr (HwTestRecording) recording = record ("--", MEMORY, "not-temporary");

  assert_sum (recording, "bytes", ";(hand_over|fail_to_resize)$", 343);
  assert_sum (recording, "leaked", ";(hand_over|fail_to_resize)$", 10);
  assert_sum (recording, "temporary", ";(hand_over|fail_to_resize)$", 0);
}

static void
test_mappings (void)
{
  static const struct {
    const char *pattern;
    gint64 mapped, left;
  } truths[] = {
    { ";map_with_holes", 100, 81 }, { ";map_over", 9, 9 }, { ";map_and_grow", 32, 30 },
    { ";map_briefly", 1000, 0 },    { "", 1141, 120 },
  };
  g_autoptr (HwTestRecording) recording = record ("--", MEMORY, "map");

  hw_test_assert_recorded (recording, 0);
  for (gsize i = 0; i < G_N_ELEMENTS (truths); i++) {
    assert_sum (recording, "mmap", truths[i].pattern, truths[i].mapped * PAGE);
    assert_sum (recording, "mmap-leaked", truths[i].pattern, truths[i].left * PAGE);
  }
  assert_sum (recording, "bytes", ";map_", 0);
  assert_sum (recording, "allocations", ";map_", 0);
}

static gint64
get_total (const char *path, const char *metric, const char *option)
{
  g_autoptr (JsonObject) info = hw_test_ask ("info", path, option);

  return get (json_object_get_object_member (info, "totals"), metric);
}

static void
test_built_in (void)
{
  g_autoptr (HwTestRecording) gobject = record ("--", MEMORY, "gobject");
  g_autoptr (JsonObject) view = hw_test_ask ("report", gobject->path, "--view=memory");
  gint64 suppressed = get_total (get_served (), "suppressed", "--json");

  g_assert_cmpint (suppressed, >, 4096);
  g_assert_cmpint (get_total (get_served (), "leaked", "--no-builtin-suppressions"), ==,
                   9500000 + suppressed);
  g_assert_cmpint (get (view, "leaked"), ==, 4321);
  g_assert_cmpint (get (view, "leaked") + get (view, "suppressed"), ==,
                   hw_test_sum (gobject->profile, "leaked", ""));
}

static char *
write_option (const char *bytes, gsize length)
{
  const char *path = hw_test_scratch ("leaks.supp");

  g_assert_true (g_file_set_contents (path, bytes, (gssize) length, NULL));
  return g_strconcat ("--suppressions=", path, NULL);
}

static void
test_files (void)
{
  static const struct {
    const char *text;
    gint64 leaked;
  } files[] = {
    { "", 9500000 },
    { "# the cache\n\nleak:fill_cache\n", 1500000 },
    { "\xef\xbb\xbfleak:fill_cache\r\nleak:^request\r\n", 1500000 },
    { "# caf\xe9\r  leak: ^track*est$\t# why\rleak:^cache", 8000000 },
    { "leak:fill$\nleak:^t*t$", 8000000 },
    { "leak:programs/memory.cc", 0 },
    { "leak:libstdc++.so", 8000000 },
    { "leak:^main$", 0 },
  };
  static const char wide[] = "\xff\xfel\0e\0a\0k\0:\0f\0i\0l\0l\0_\0\r\0\n";
  g_autofree char *option = NULL;
  g_autoptr (JsonObject) view = NULL;
  g_autoptr (JsonObject) diff = NULL;
  g_autoptr (HwTestRun) text = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++) {
    g_autofree char *each = write_option (files[i].text, strlen (files[i].text));

    g_assert_cmpint (get_total (get_served (), "leaked", each), ==, files[i].leaked);
  }

  option = write_option (wide, sizeof wide);
  view = hw_test_ask ("report", get_served (), "--view=memory", option);
  text = hw_test_cli ("report", get_served (), "--metric=leaked", "--focus=fill_cache", option);
  hw_assert_contains (text->out, "Bytes leaked: 0 B\nAnother 7.63 MiB is suppressed");
  diff = hw_test_ask ("diff", get_served (), get_served (), "--metric=leaked", option);
  g_assert_cmpstr (
      json_object_get_string_member (hw_test_get_row (view, "suppressions", 0), "pattern"), ==,
      "fill_");
  g_assert_cmpint (get (hw_test_get_row (view, "suppressions", 0), "bytes"), ==, 8000000);
  g_assert_cmpint (get (json_object_get_object_member (diff, "total"), "before"), ==, 1500000);
}

static void
assert_refused (const char *text, const char *reason)
{
  g_autofree char *option = write_option (text, strlen (text));
  g_autoptr (HwTestRun) run = hw_test_cli ("report", get_served (), option);

  g_assert_cmpint (run->status, ==, 1);
  hw_assert_contains (run->err, "leaks.supp");
  hw_assert_contains (run->err, reason);
}

static void
test_bad_files (void)
{
  g_autoptr (GString) many = g_string_new (NULL);
  g_autofree char *huge = g_strnfill ((1 << 20) + 1, '#');
  g_autofree char *lengthy = g_strdup_printf ("leak:%01025d", 0);

  for (int i = 0; i <= 1024; i++)
    g_string_append_printf (many, "leak:f%d\n", i);
  assert_refused ("leak:a\nrace:b\n", "Line 2: It must be");
  assert_refused ("leak: # nothing\n", "no pattern");
  assert_refused ("{\n name\n Memcheck:Leak\n}\n", "Valgrind");
  assert_refused (many->str, "Line 1025: It is past the limit");
  assert_refused (lengthy, "1024 bytes");
  assert_refused (huge, "1 MiB");
}

/* Returns a new string with the functions that are found to grow, each ending in a semicolon. */
static char *
list_growing (const char *path)
{
  g_autoptr (JsonObject) info = hw_test_ask ("info", path);
  GString *names = g_string_new (NULL);

  for (guint i = 0; i < hw_test_count_rows (info, "findings"); i++) {
    JsonObject *finding = hw_test_get_row (info, "findings", i);

    if (g_str_equal (json_object_get_string_member (finding, "kind"), "growing-memory"))
      g_string_append_printf (names, "%s;", json_object_get_string_member (finding, "function"));
  }
  return g_string_free (names, FALSE);
}

/* Whether no tenth of the run is without a snapshot of the leak, as it is unless the machine
 * stalls.
 */
static gboolean
ran_evenly (const HwProfile *profile)
{
  const gint64 *leaked = profile->samples.weights[hw_profile_find_metric (profile, "leaked")];
  gint64 last = 0, longest = 0;

  for (guint32 i = 0; i < profile->n_samples; i++) {
    if (leaked[i] > 0) {
      longest = MAX (longest, profile->samples.time[i] - last);
      last = profile->samples.time[i];
    }
  }
  return MAX (longest, profile->threads[0].end - last) < last / 10;
}

static HwTestRecording *
record_growing (void)
{
  for (int n_left = 10;; n_left--) {
    g_autoptr (HwTestRecording) recording =
        record ("--snapshot-interval=50", "--", MEMORY, "growing");

    hw_test_assert_recorded (recording, 0);
    if (ran_evenly (recording->profile) || n_left == 0)
      return g_steal_pointer (&recording);
  }
}

static void
test_growth (void)
{
  const char *path = hw_test_new_session_path ();
  g_autoptr (GSubprocess) other = hw_test_start_recorder (
      HW_TEST_AS_MOST_USERS, path, "--mode=alloc", "--snapshot-interval=50", "--", MEMORY, "level");
  g_autoptr (HwTestRecording) growing = record_growing ();
  g_autofree char *found = list_growing (growing->path);
  g_autoptr (JsonObject) view = hw_test_ask ("report", growing->path, "--view=memory");
  g_autofree char *level = NULL;

  assert_site (view, "leaks", 0, "track_request", 1200000);
  assert_site (view, "leaks", 1, "fill_cache", 8000000);
  g_assert_cmpstr (found, ==, "track_request;");

  g_assert_true (g_subprocess_wait_check (other, NULL, NULL));
  level = list_growing (path);
  g_assert_cmpstr (level, ==, "");
}

/* What each leaves behind goes with it, so the heap is never that of all three. */
static void
test_processes (void)
{
  g_autoptr (HwTestRecording) recording =
      record ("--", "sh", "-c", "for i in 1 2 3; do \"$0\" serve; done", MEMORY);
  g_autoptr (JsonObject) view = hw_test_ask ("report", recording->path, "--view=memory");

  g_assert_cmpint (get (hw_test_find_row (view, "leaks", "fill_cache"), "leaked"), ==, 24000000);
  g_assert_cmpint (get (hw_test_find_row (view, "holders", "fill_cache"), "most"), ==, 8000000);
}

static void
test_hidden_allocator (void)
{
  g_autoptr (HwTestRecording) recording =
      record ("--", HW_TEST_PROGRAM ("scenario-with-allocator"), "eight-threads");
  g_autoptr (JsonObject) info = hw_test_ask ("info", recording->path);
  g_autoptr (HwTestRun) text = hw_test_cli ("report", recording->path, "--metric=leaked");

  g_assert_true (json_object_get_null_member (info, "total"));
  hw_assert_contains (text->out, "Bytes leaked: Not measured");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/memory/view", test_view);
  g_test_add_func ("/memory/heaptrack", test_heaptrack);
  g_test_add_func ("/memory/not-temporary", test_not_temporary);
  g_test_add_func ("/memory/mappings", test_mappings);
  g_test_add_func ("/memory/suppressions/built-in", test_built_in);
  g_test_add_func ("/memory/suppressions/files", test_files);
  g_test_add_func ("/memory/suppressions/bad-files", test_bad_files);
  g_test_add_func ("/memory/growth", test_growth);
  g_test_add_func ("/memory/processes", test_processes);
  g_test_add_func ("/memory/hidden-allocator", test_hidden_allocator);
  return g_test_run ();
}
