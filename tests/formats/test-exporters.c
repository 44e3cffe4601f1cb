/* What exports keep, as our own importers and the formats' own tools read them. */

#include "formats/hw-test-formats.h"

#include <json-glib/json-glib.h>
#include <locale.h>

#define N_SEEDS 25

static const char *const names[] = {
  "main",    "parse",   "operator new(unsigned long)", "worker 2",  "größe",
  "(1) odd", "a\"b\\c", "std::map<int, char>::at",     "[unknown]", "#private",
  "fn=x",
};

static guint32
add_frame (HwBuilder *builder, GRand *rand)
{
  HwFrame frame = { g_rand_int (rand), g_rand_int (rand) % 2, HW_NONE };

  /* Every third frame has inlined code. */
  do {
    guint32 number = g_rand_int (rand) % G_N_ELEMENTS (names);
    HwFunction function = { hw_builder_intern_string (builder, names[number], -1), 0, frame.module,
                            hw_builder_intern_file (builder, number % 2 ? "a.c" : "b.c"), number };
    HwLocation location = { hw_builder_intern_function (builder, &function), function.file,
                            g_rand_int (rand) % 50, frame.location };

    frame.location = hw_builder_intern_location (builder, &location);
  } while (g_rand_int (rand) % 3 == 0);
  return hw_builder_add (builder, HW_TABLE_FRAMES, &frame);
}

/* It has recursion, inlining, two threads, and functions of one name in two modules. */
static HwProfile *
make_random (guint32 seed, HwUnit unit, guint32 decimals)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  HwString app = hw_builder_intern_string (builder, "app", -1);
  HwString library = hw_builder_intern_string (builder, "libz.so", -1);
  HwString worker = hw_builder_intern_string (builder, "io \"1\"", -1);

  hw_builder_intern_module (builder, &(HwModule){ app, app });
  hw_builder_intern_module (builder, &(HwModule){ library, library });
  hw_builder_add (builder, HW_TABLE_PROCESSES, &(HwProcessInfo){ 10, app });
  hw_builder_add (builder, HW_TABLE_THREADS, &(HwThread){ 0, -1, 0, 10, app });
  hw_builder_add (builder, HW_TABLE_THREADS, &(HwThread){ 0, -1, 0, 11, worker });
  hw_builder_add (builder, HW_TABLE_METRICS,
                  &(HwMetric){ hw_builder_intern_string (builder, "cost", -1), unit, decimals });
  hw_builder_intern_metric (builder, "samples", HW_UNIT_COUNT);

  for (guint32 i = 0; i < 60; i++) {
    guint32 stack = hw_builder_intern_stack (builder, g_rand_int (rand) % (i + 1) - 1,
                                             add_frame (builder, rand));

    for (guint32 n = i < 2 ? 1 : g_rand_int (rand) % 3; n > 0; n--)
      hw_builder_add_sample (builder, g_rand_int (rand) % 1000, i % 2, stack, 0,
                             (gint64[]){ g_rand_int (rand) + (gint64) 1, 1 });
  }
  hw_builder_get_info (builder)->complete = TRUE;
  return hw_builder_snapshot (builder);
}

static void
test_round_trip (gconstpointer format)
{
  gboolean leaves = g_str_equal (format, "callgrind");

  for (guint32 seed = 0; seed < N_SEEDS; seed++) {
    HwUnit unit = seed % HW_N_UNITS;
    g_autoptr (HwProfile) profile =
        make_random (seed, unit, unit == HW_UNIT_COUNT ? seed % 2 * 2 : 0);
    g_autoptr (HwProfile) copy = hw_test_open (hw_test_export (profile, NULL, format));
    g_autofree char *expected = hw_test_list_stacks (profile, NULL, leaves);
    g_autofree char *actual = hw_test_list_stacks (copy, NULL, leaves);

    g_assert_cmpstr (actual, ==, expected);
    g_assert_cmpuint (copy->metrics[0].decimals, ==, profile->metrics[0].decimals);
    g_assert_cmpuint (copy->metrics[0].unit, ==,
                      g_str_equal (format, "folded") ? HW_UNIT_COUNT : unit);
    g_assert_cmpuint (copy->n_messages, ==, leaves);
    if (g_str_equal (format, "pprof"))
      hw_test_assert_threads (copy, "10/10 app/app\n10/11 app/io \"1\"\n");
  }
}

static void
test_query (gconstpointer format)
{
  g_autoptr (HwProfile) profile = hw_test_profile_new ("a;b 1\na;c 2\na;c;d 4\na;b 8");
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (HwKey) key = hw_key_new_function ("c", NULL);
  g_autoptr (HwProfile) copy = NULL;

  query->from = 1;
  hw_query_add_transform (query, hw_transform_new (HW_TRANSFORM_MERGE, key));
  copy = hw_test_open (hw_test_export (profile, query, format));
  hw_test_assert_stacks (copy, NULL, "a 2\na;b 8\na;d 4\n");
}

static void
test_session_is_unchanged (void)
{
  g_autoptr (HwProfile) profile = make_random (1, HW_UNIT_BYTES, 0);
  g_autoptr (HwProfile) copy = hw_test_open (hw_test_export (profile, NULL, "hotwick"));

  hw_test_assert_same_profile (copy, profile);
}

static char *
read_file (const char *path)
{
  char *text = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  return text;
}

static void
test_awkward_names (void)
{
  g_autoptr (HwProfile) profile = hw_test_import (
      "{\"shared\":{\"frames\":[{\"name\":\"f<[u8; 32]>\"},{\"name\":\"a\\nb\\u001b\"}]},"
      "\"profiles\":[{\"samples\":[[0,1]],\"weights\":[1.5]}]}");
  g_autofree char *folded = read_file (hw_test_export (profile, NULL, "folded"));
  g_autoptr (HwProfile) callgrind = hw_test_open (hw_test_export (profile, NULL, "callgrind"));
  g_autoptr (JsonParser) parser = json_parser_new ();

  g_assert_true (
      g_regex_match_simple ("^f<\\[u8: 32\\]>;a[^;\\s\\x1b]+ 1\\.5\\n\\z", folded, 0, 0));
  g_assert_cmpint (hw_test_sum (callgrind, "samples", "^f<\\[u8; 32\\]>;a"), ==, 15);
  g_assert_true (
      json_parser_load_from_file (parser, hw_test_export (profile, NULL, "speedscope"), NULL));
}

static void
test_failure_keeps_file (void)
{
  static const char *const cases[][3] = {
    { "speedscope", "cpu", "negative" },
    { "callgrind", "cpu", "negative" },
    { "folded", "bytes", "bytes" },
    { "pprof", "bytes", "bytes" },
    { "cpuprofile", "cpu", "The formats are: hotwick, pprof" },
  };
  g_autoptr (HwProfile) profile = hw_test_profile_new ("a -1");
  g_autoptr (HwQuery) query = hw_query_new ();
  const char *path = hw_test_save ("old", -1);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;
    g_autofree char *text = NULL;

    hw_query_set_metric (query, cases[i][1]);
    g_assert_false (hw_formats_export (&(HwExport){ profile, query }, cases[i][0], path, &error));
    hw_assert_contains (error->message, cases[i][2]);
    text = read_file (path);
    g_assert_cmpstr (text, ==, "old");
  }
}

static void
test_full_disk (gconstpointer format)
{
  g_autoptr (HwProfile) profile = hw_test_profile_new ("a 1");
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (GError) error = NULL;

  g_assert_false (hw_formats_export (&(HwExport){ profile, query }, format, "/dev/full", &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE);
}

static void
test_per_thread (void)
{
  g_autoptr (HwProfile) profile = make_random (2, HW_UNIT_COUNT, 0);
  g_autoptr (HwQuery) query = hw_query_new ();

  g_assert_true (hw_formats_export_per_thread (&(HwExport){ profile, query }, "callgrind",
                                               hw_test_scratch ("new/threads"), NULL));
  for (guint32 thread = 0; thread < 2; thread++) {
    g_autofree char *name = g_strdup_printf ("new/threads/callgrind.out.10-%u", 10 + thread);
    g_autoptr (HwProfile) part = hw_test_open (hw_test_scratch (name));
    gint64 total = 0;

    for (guint32 i = 0; i < profile->n_samples; i++)
      total += profile->samples.thread[i] == thread ? profile->samples.weights[0][i] : 0;
    g_assert_cmpint (hw_test_sum (part, "cost", ""), ==, total);
    g_assert_cmpuint (part->threads[0].tid, ==, 10 + thread);
  }
}

/* Checks each function's line in a tool's report, where @layout is a pattern with a %s for the name
 * and a group for the number. */
static void
assert_report (const HwProfile *profile, const char *report, const char *layout, gboolean inclusive)
{
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autofree char *name = g_regex_escape_string (names[i], -1);
    g_autofree char *line = g_strdup_printf (layout, name);
    g_autofree char *path = g_strdup_printf (inclusive ? "(^|;)%s(;|$)" : "(^|;)%s$", name);
    g_autoptr (GRegex) regex = g_regex_new (line, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr (GMatchInfo) match = NULL;
    gint64 sum = 0;

    for (g_regex_match (regex, report, 0, &match); g_match_info_matches (match);
         g_match_info_next (match, NULL)) {
      g_autofree char *number = g_match_info_fetch (match, 1);
      g_autoptr (GString) digits = g_string_new (number);

      g_string_replace (digits, ",", "", 0);
      sum += g_ascii_strtoll (digits->str, NULL, 10);
    }
    g_assert_cmpint (sum, ==, hw_test_sum (profile, "cost", path));
  }
}

static void
test_callgrind_annotate (void)
{
  g_autoptr (HwProfile) profile = make_random (3, HW_UNIT_COUNT, 0);
  g_autoptr (HwTestRun) run = NULL;

  if (!hw_test_need_program ("callgrind_annotate"))
    return;
  run = hw_test_run ("callgrind_annotate", "--threshold=100", "--show=cost", "--auto=no",
                     hw_test_export (profile, NULL, "callgrind"));
  g_assert_cmpstr (run->err, ==, "");
  assert_report (profile, run->out, "^ *([0-9,]+) .* [ab]\\.c:%s( \\[.*\\])?$", FALSE);
}

static void
test_callgrind_inclusive (void)
{
  g_autoptr (HwProfile) profile =
      hw_test_import ("main;parse;größe;parse;worker 2 1\nmain;parse 2\n"
                      "main;größe 4\nmain;parse;parse 8\n");
  g_autoptr (HwTestRun) run = NULL;

  if (!hw_test_need_program ("callgrind_annotate"))
    return;
  run = hw_test_run ("callgrind_annotate", "--inclusive=yes", "--threshold=100", "--auto=no",
                     "--show-percs=no", hw_test_export (profile, NULL, "callgrind"));
  hw_assert_contains (run->out, "15  PROGRAM TOTALS");
  hw_assert_contains (run->out, "15  ???:main");
  hw_assert_contains (run->out, "11  ???:parse");
  hw_assert_contains (run->out, " 5  ???:größe");
}

static void
test_go_pprof (void)
{
  g_autoptr (HwProfile) profile = make_random (4, HW_UNIT_COUNT, 0);
  g_autoptr (HwProfile) rewritten = NULL;
  g_autoptr (HwTestRun) top = NULL;
  g_autoptr (HwTestRun) proto = NULL;
  g_autofree char *expected = hw_test_list_stacks (profile, NULL, FALSE);
  const char *path = hw_test_export (profile, NULL, "pprof");

  if (!hw_test_need_program ("go"))
    return;
  top = hw_test_run ("go", "tool", "pprof", "-top", "-nodefraction=0", path);
  g_assert_cmpint (top->status, ==, 0);
  assert_report (profile, top->out, "^ *([0-9]+) .*%%  %s( \\([a-z-]*inline\\))?$", FALSE);
  assert_report (profile, top->out, " ([0-9]+) +[0-9.]+%%  %s( \\([a-z-]*inline\\))?$", TRUE);

  proto =
      hw_test_run ("go", "tool", "pprof", "-proto", "-output", hw_test_scratch ("go.pb.gz"), path);
  g_assert_cmpint (proto->status, ==, 0);
  rewritten = hw_test_open (hw_test_scratch ("go.pb.gz"));
  hw_test_assert_stacks (rewritten, NULL, expected);
}

static GBytes *
export_bytes (HwProfile *profile, const char *format)
{
  g_autoptr (GFile) file = g_file_new_for_path (hw_test_export (profile, NULL, format));

  return g_file_load_bytes (file, NULL, NULL, NULL);
}

/* The window exports in the user's locale. */
static void
test_decimal_comma (void)
{
  static const char *const formats[] = {
    "html", "folded", "svg", "speedscope", "callgrind", "pprof"
  };
  g_autoptr (HwProfile) profile = make_random (1, HW_UNIT_COUNT, 3);

  if (!hw_test_make_comma_locale ())
    return;
  g_setenv ("LOCPATH", hw_test_scratch ("."), TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autoptr (GBytes) point = export_bytes (profile, formats[i]);
    g_autoptr (GBytes) comma = NULL;

    g_assert_nonnull (setlocale (LC_NUMERIC, "comma"));
    g_assert_cmpstr (localeconv ()->decimal_point, ==, ",");
    comma = export_bytes (profile, formats[i]);
    g_assert_nonnull (setlocale (LC_NUMERIC, "C"));
    g_assert_true (g_bytes_equal (point, comma));
  }
  g_unsetenv ("LOCPATH");
}

static void
add_for_each_format (const char *name, GTestDataFunc test)
{
  static const char *const formats[] = { "folded", "speedscope", "pprof", "callgrind" };

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autofree char *path = g_strdup_printf ("/export/%s/%s", name, formats[i]);

    g_test_add_data_func (path, formats[i], test);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_for_each_format ("round-trip", test_round_trip);
  add_for_each_format ("query", test_query);
  add_for_each_format ("full-disk", test_full_disk);
  g_test_add_data_func ("/export/query/hotwick", "hotwick", test_query);
  g_test_add_func ("/export/session-is-unchanged", test_session_is_unchanged);
  g_test_add_func ("/export/decimal-comma", test_decimal_comma);
  g_test_add_func ("/export/awkward-names", test_awkward_names);
  g_test_add_func ("/export/failure-keeps-file", test_failure_keeps_file);
  g_test_add_func ("/export/per-thread", test_per_thread);
  g_test_add_func ("/export/callgrind-annotate", test_callgrind_annotate);
  g_test_add_func ("/export/callgrind-inclusive", test_callgrind_inclusive);
  g_test_add_func ("/export/go-pprof", test_go_pprof);
  return g_test_run ();
}
