/* Runs the real hotwick-cli on sessions with known contents, and opens its SVG in a browser. */
#include "engine/store/hw-store.h"
#include "support/hw-test-exact.h"
#include "support/hw-test-profile.h"
#include "support/hw-test-run.h"

#include <json-glib/json-glib.h>
#include <unistd.h>

#define CLI hw_test_built ("src/cli/hotwick-cli")
#define run_cli(...) hw_test_run (CLI, __VA_ARGS__)

/* Checks the status, and that standard output (or error, on a failure) has @part. */
#define expect(code, part, ...)                                                                    \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autoptr (HwTestRun) expected = run_cli (__VA_ARGS__);                                        \
    hw_assert_contains ((code) == 0 ? expected->out : expected->err, part);                        \
    g_assert_cmpint (expected->status, ==, code);                                                  \
  }                                                                                                \
  G_STMT_END

/* Takes @taken. */
static const char *
save_profile (const char *name, HwProfile *taken)
{
  g_autoptr (HwProfile) profile = taken;
  const char *path = hw_test_scratch (name);

  g_assert_true (hw_store_save (profile, path, NULL, NULL, NULL, NULL, NULL));
  return path;
}

static const char *
save (const char *name, const char *lines)
{
  return save_profile (name, hw_test_profile_new (lines));
}

static const char *
save_usual (void)
{
  return save ("usual", "main;parse;read 60\nmain;parse 10\nmain;ns::draw<int>(int);read 30\n");
}

static void
test_json (void)
{
  static const char *const keys[] = { "format_version", "command",           "exit_status",
                                      "complete",       "duration_ns",       "samples",
                                      "lost_samples",   "truncated_samples", "metrics",
                                      "warnings",       "processes" };
  const char *file = save_usual ();
  g_autoptr (HwTestRun) run = run_cli ("info", file, "--json");
  g_autoptr (JsonNode) root = json_from_string (run->out, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    g_assert_true (json_object_has_member (json_node_get_object (root), keys[i]));
  hw_assert_contains (run->out, "\"pid\": 1, \"name\": \"test\", \"threads\": [{\"tid\": 1,");
  expect (0, "\"self\": 10, \"total\": 70,", "report", file, "--json");
  expect (0, "\"node\": 2, \"parent\": 1, \"depth\": 2, \"name\": \"parse\"", "report", file,
          "--view", "tree", "--json");
  expect (0, "\"total\": 60, \"percent\": 66.6", "report", file, "--view=callers", "--json");
  expect (0, "\"events\": []", "report", file, "--view=events", "--json");
}

static void
test_queries (void)
{
  const char *file = save_usual ();

  expect (0, "90 ns  90.0%   90 ns   90.0%  read\n", "report", file);
  expect (0, "1 function matches: 70 ns (70.0%)", "report", file, "--search=^pa", "--regex");
  expect (0, "CPU time: 10 ns", "report", file, "--from=0.001", "--to", "0.002");
  expect (0, "CPU time: 30 ns", "report", file, "--focus=draw");
  expect (0, "CPU time: 70 ns", "report", file, "--focus-subtree=main;parse");
  expect (0, "CPU time: 10 ns", "report", file, "--drop=read", "--thread=test", "--process=1");
  expect (0, "main;parse 70\n", "export", file, "--format=folded", "--merge=read");
  expect (0, "test (1);read;parse;main 60\n", "export", file, "--format=folded", "--invert",
          "--group=thread");
}

static void
test_bad_input (void)
{
  const char *file = save_usual ();
  const char *counts = hw_test_scratch ("counts");

  g_assert_true (g_file_set_contents (counts, "main;read 1\n", -1, NULL));
  expect (2, "regular expression", "report", file, "--search=(", "--regex");
  expect (2, "range is empty", "report", file, "--from=2", "--to=1");
  expect (0, "No samples match", "report", file, "--from=100");
  expect (1, "test (1)", "report", file, "--thread=nobody");
  expect (1, "has: cpu", "report", file, "--metric=bytes");
  expect (1, "No function", "report", file, "--focus=absent");
  expect (1, "different things", "diff", counts, file);
  expect (1, "Cannot open", "info", hw_test_scratch ("absent"));
  expect (2, "is for --view=flat", "report", file, "--view=tree", "--group=module");
  expect (2, "is for --view=flat", "export", file, "--format=folded", "--group=module");
  expect (125, "cannot go to standard output", "record", "-o", "-", "--", "true");
  expect (2, "no view", "report", file, "--view=pie");
  expect (2, "no command", "profile");
}

static void
test_diff (void)
{
  const char *before = save ("before", "main;a 50\nmain;b 50\n");
  const char *after = save ("after", "main;a 50\nmain;b 60\n");

  expect (0, "\"functions\": [\n    {\"name\": \"b\"", "diff", before, after, "--json");
  expect (0, "+10.0%", "diff", before, after, "--fail-above=10");
  expect (3, "+10.0%", "diff", before, after, "--fail-above=9.9");
  expect (0, "\"before\": 55, \"after\": 60", "diff", before, after, "--normalise", "--json");
}

static void
test_namesakes (void)
{
  const char *one = hw_test_scratch_write ("one.callgrind", "events: Ir\nfl=a.py\nfn=run\n1 10\n");
  const char *two = hw_test_scratch_write (
      "two.callgrind", "events: Ir\nfl=a.py\nfn=run\n1 11\nfl=b.py\nfn=run\n1 30\nfn=rest\n1 5\n");

  expect (0, "run (a.py) 11\nrun (b.py) 30\n", "export", two, "--format=folded", "--focus=run");
  expect (0, "rest 5\nrun (b.py) 30\n", "export", two, "--format=folded", "--drop=run (a.py)");
  expect (1, "could be “run (a.py)” or “run (b.py)”", "report", two, "--function=run");
  expect (0, "\"before\": 10, \"after\": 11", "diff", one, two, "--json");
  expect (0, "\"before\": 11, \"after\": 10", "diff", two, one, "--json");
}

static void
test_recorded_namesakes (void)
{
  const char *a =
      hw_test_scratch_write ("a.c", "static void run (void) {}\nvoid a (void) { run (); }\n");
  const char *b = hw_test_scratch_write (
      "b.c",
      "void a (void);\nstatic void run (void) {}\nint main (void) { a (); run (); run (); }\n");
  const char *program = hw_test_scratch ("twins"), *file = hw_test_scratch ("twins.hotwick");
  g_autoptr (HwTestRun) build = NULL;

  if (!hw_test_need_program ("gcc"))
    return;
  build = hw_test_run ("gcc", "-g", "-finstrument-functions", "-o", program, a, b);
  g_assert_cmpint (build->status, ==, 0);
  expect (0, "", "record", "--mode=calls", "-o", file, "--", program);
  expect (0, "main;a;run (a.c) 1\nmain;run (b.c) 2\n", "export", file, "--format=folded",
          "--metric=calls");
}

static void
test_diff_in_one_file (void)
{
  const char *file = hw_test_scratch_write ("both", "main;parse 30 60\nmain;draw 70 20\n");

  expect (0, "100 before, 80 after", "diff", file);
  expect (0, "\"before\": 30, \"after\": 60", "diff", "--json", "--", file);
  expect (0, "main;draw 70\n", "export", file, "--format=folded", "--metric=before");
  expect (2, "Name two profiles", "diff", save_usual ());
}

static void
test_diff_decimals (void)
{
  const char *whole = hw_test_scratch ("whole");
  const char *fractions = hw_test_scratch ("fractions");

  g_assert_true (g_file_set_contents (whole, "main;a 2\n", -1, NULL));
  g_assert_true (g_file_set_contents (fractions, "main;a 2.5\n", -1, NULL));
  expect (3, "+25.0%", "diff", whole, fractions, "--fail-above=24");
  expect (0, "-20.0%", "diff", fractions, whole);
}

static void
test_awkward_stacks (void)
{
  const char *escapes = save ("escapes", "a\033[2Jb 1\n");
  g_autoptr (GString) line = g_string_new (NULL);
  g_autoptr (HwTestRun) piped = NULL;
  const char *deep;

  expect (0, "a\\x1b[2Jb", "report", escapes);
  expect (0, "a\\u001b[2Jb", "report", escapes, "--json");
  /* Punctuation in a name is not spaced out, and what JSON allows but a terminal obeys is escaped.
   */
  expect (0, "\"name\": \"\\\",\\\"{\\\\U\\u007f\\u009b\\u202eö\", ", "report",
          save ("marks", "\",\"{\\U\177\302\233\342\200\256ö 1\n"),
          "--json"); // NOLINT(misc-misleading-bidirectional)

  for (int i = 1; i < 10000; i++)
    g_string_append (line, "f;");
  deep = save ("deep", g_string_append (line, "leaf 1\n")->str);
  expect (0, "[10000] leaf", "report", deep, "--view=tree");
  piped = hw_test_run ("sh", "-c", "\"$0\" report \"$1\" --view=tree | head -n 1", CLI, deep);
  g_assert_cmpstr (piped->out, ==, "CPU time: 1 ns\n");
  g_assert_cmpstr (piped->err, ==, "");
}

/* Twelve processes, of which number n has n milliseconds. */
static const char *
save_processes (void)
{
  g_autoptr (GString) text = g_string_new (NULL);
  const char *path = hw_test_scratch ("processes");

  for (int i = 1; i <= 12; i++)
    g_string_append_printf (text, "job %d/%d %d.5: %d000000 cpu-clock:\n\t1000 main (/opt/job)\n\n",
                            i, i + 100, i, i);
  g_assert_true (g_file_set_contents (path, text->str, -1, NULL));
  return path;
}

static void
test_many_processes (void)
{
  const char *file = save_processes ();

  expect (0, "Process\n  12.0 ms  15.4%  job (112)        job (12)\n", "info", file);
  expect (0, "job (3)\nAnd 2 more threads", "info", file);
  expect (0, "{\"tid\": 101,", "info", file, "--json");
  expect (0, "job (7);main 7000000\n", "export", file, "--format=folded", "--group=process");
  expect (0, "78.0 ms  100.0%  job\n", "report", file, "--group=module");
}

static void
assert_file_has (const char *path, const char *part)
{
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  hw_assert_contains (text, part);
}

static void
test_output (void)
{
  const char *file = save_processes ();
  const char *out = hw_test_scratch ("out.SVG");
  const char *folder = hw_test_scratch ("threads");
  g_autoptr (HwTestRun) quiet = run_cli ("report", file, "-o", out);

  g_assert_cmpstr (quiet->out, ==, "");
  assert_file_has (out, "78.0 ms");
  expect (1, "has: cpu-clock", "export", file, "--format=folded", "--metric=bytes", "-o", out);
  assert_file_has (out, "78.0 ms");
  expect (0, "", "export", file, "-o", out);
  assert_file_has (out, "</svg>");
  expect (1, "absent", "report", file, "-o", hw_test_scratch ("absent/out"));

  expect (2, "would be lost", "export", file, "--format=folded", "-o", file);
  expect (2, "would be lost", "diff", save_usual (), file, "-o", file);
  expect (2, "needs a folder", "export", file, "--format=callgrind", "--per-thread");
  expect (0, "", "export", file, "--format=callgrind", "--per-thread", "-o", folder);
  expect (0, "main 5000000\n", "export", hw_test_scratch ("threads/callgrind.out.5-105"),
          "--format=folded");
}

static void
test_decimal_comma (void)
{
  static const char *const commands[][2] = {
    { "info", "--json" },
    { "report", "--json" },
    { "report", "--view=tree" },
    { "report", "--from=0.0005" },
    { "export", "--format=folded" },
    { "export", "--format=svg" },
    { "export", "--format=speedscope" },
    { "export", "--format=callgrind" },
  };
  const char *file = save ("thirds", "main;a 1234567\nmain;b 7654321\nmain 5\n");
  g_autofree char *locales = g_strconcat ("LOCPATH=", hw_test_scratch ("."), NULL);
  g_autoptr (HwTestRun) proof = NULL;

  if (!hw_test_make_comma_locale ())
    return;
#define run_with_comma(...) hw_test_run ("env", "-i", locales, "LC_NUMERIC=comma", __VA_ARGS__)
  proof = run_with_comma ("printf", "%.1f", "2");
  g_assert_cmpstr (proof->out, ==, "2,0");

  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++) {
    g_autoptr (HwTestRun) point = run_cli (commands[i][0], file, commands[i][1]);
    g_autoptr (HwTestRun) comma = run_with_comma (CLI, commands[i][0], file, commands[i][1]);

    g_assert_cmpint (comma->status, ==, 0);
    g_assert_cmpstr (comma->out, ==, point->out);
  }
}

static void
test_svg (void)
{
  static const char driver[] =
      "<script>const box = document.querySelector('[data-name=parse] rect');"
      "const before = box.getBBox().width;"
      "box.dispatchEvent(new MouseEvent('click', {bubbles: true}));"
      "const field = document.getElementById('search'); field.value = 'b>';"
      "field.dispatchEvent(new Event('input'));"
      "document.documentElement.setAttribute('data-seen', [before, box.getBBox().width,"
      " document.querySelectorAll('.hidden').length, document.querySelectorAll('b').length,"
      " document.getElementById('matched').textContent].join());</script></svg>";
  const char *file = save ("markup", "main;parse 75\nmain;<b>\"&</b> 25\n");
  const char *page = hw_test_scratch ("flame.svg");
  g_autoptr (HwTestRun) svg = run_cli ("export", file, "--format=svg");
  g_autofree char *uri = g_filename_to_uri (page, NULL, NULL);
  g_autofree char *folder = g_strconcat ("--user-data-dir=", hw_test_scratch ("browser"), NULL);
  g_autofree char *driven = NULL;
  g_autoptr (HwTestRun) browser = NULL;

  if (!hw_test_need_program ("chromium"))
    return;

  *g_strrstr (svg->out, "</svg>") = '\0';
  driven = g_strconcat (svg->out, driver, NULL);
  g_assert_true (g_file_set_contents (page, driven, -1, NULL));
  browser = hw_test_run ("chromium", "--headless", "--disable-gpu", "--disable-quic",
                         "--no-first-run", "--disable-background-networking",
                         "--disable-component-update", "--disable-sync", folder, "--dump-dom", uri,
                         geteuid () == 0 ? "--no-sandbox" : NULL);
  hw_assert_contains (browser->out, "data-seen=\"885,1180,1,0,Matched: 25.0%\"");
}

static void
test_counts (void)
{
  g_autoptr (HwBuilder) builder = hw_test_counts_new ();
  const char *file = save_profile ("counts", hw_builder_snapshot (builder));

  expect (0, "800    500 us  Parse", "report", file);
  expect (0, "\"calls\": 800, \"per_call\": 500000}", "report", file, "--json");
  expect (0, "\"calls\": 800, \"per_call\": 500000}", "report", file, "--json", "--own-code");
  expect (0, "\"calls\": 600, \"per_call\": 333333.333}", "report", file, "--json", "--view=tree");
  expect (0, "\"calls\": 200, \"per_call\": 1000000, \"count_percent\": 25}", "report", file,
          "--json", "--function=Parse");
  expect (0, "Main;Load;Parse 600\n", "export", file, "--format=folded", "--metric=calls",
          "--own-code");
  expect (0, "Note: Each call cost 9 ns", "info", file);
  expect (0, "\"allocations\": 2002", "info", file, "--json");

  expect (
      0,
      "\"name\": \"Node\", \"bytes\": 19200, \"allocations\": 800, \"functions\": [{\"name\": \"Parse\"",
      "report", file, "--view=types", "--json");
  expect (0, "\"bytes\": 26400, \"allocations\": 900, \"types\": [{\"name\": \"string\"", "report",
          file, "--view=types", "--json", "--invert", "--own-code", "--to=0.6");
  expect (0, "4.00 KiB  byte[]\n", "report", file, "--view=types", "--search=byte");
  expect (0, "--mode=alloc", "report", save_usual (), "--view=types");
  expect (1, "Record in the coverage mode", "export", file, "--format=lcov");
}

static void
test_coverage (void)
{
  const char *source = hw_test_scratch ("App.cs");
  g_autoptr (HwBuilder) builder = hw_test_coverage_new (source);
  const char *file = save_profile ("coverage", hw_builder_snapshot (builder));
  const char *trace = hw_test_scratch ("coverage.info");
  g_autoptr (HwTestRun) run = NULL;
  g_autofree char *page = NULL;

  expect (0, "3 of 4   75.0%  3 of 5   60.0%", "report", file, "--view=coverage");
  expect (0, "\"line\": 9, \"hit\": false, \"calls\": 0, \"lines_hit\": 0, \"lines_found\": 1}",
          "report", file, "--view=coverage", "--json");
  expect (0, "\"functions_found\": 3,\n", "report", file, "--view=coverage", "--json",
          "--own-code");
  expect (0, "DA:2,1\nDA:3,1\nDA:4,0\nDA:7,7\nDA:10,0\nLF:5\nLH:3\n", "export", file,
          "--format=lcov");
  expect (0, "FN:2,Main\nFN:7,Add(int; int)\nFN:10,Add(int; string)\n", "export", file,
          "--format=lcov");
  expect (0, "", "export", file, "-o", trace);
  if (!hw_test_need_program ("genhtml"))
    return;

  g_assert_true (g_file_set_contents (source, "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n", -1, NULL));
  run = hw_test_run ("genhtml", "-o", hw_test_scratch ("html"), trace);
  g_assert_cmpint (run->status, ==, 0);
  hw_assert_contains (run->out, "(3 of 5 lines)");
  hw_assert_contains (run->out, "(2 of 3 functions)");

  g_clear_pointer (&run, hw_test_run_free);
  run = hw_test_run ("find", hw_test_scratch ("html"), "-name", "App.cs.func.html");
  g_assert_true (g_file_get_contents (g_strchomp (run->out), &page, NULL, NULL));
  g_assert_true (g_regex_match_simple (
      "Add\\(int; string\\)</a></td>\\s*<td class=\"coverFnLo\">0<", page, 0, 0));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/cli/json", test_json);
  g_test_add_func ("/cli/queries", test_queries);
  g_test_add_func ("/cli/bad-input", test_bad_input);
  g_test_add_func ("/cli/diff", test_diff);
  g_test_add_func ("/cli/diff-in-one-file", test_diff_in_one_file);
  g_test_add_func ("/cli/recorded-namesakes", test_recorded_namesakes);
  g_test_add_func ("/cli/namesakes", test_namesakes);
  g_test_add_func ("/cli/diff-decimals", test_diff_decimals);
  g_test_add_func ("/cli/awkward-stacks", test_awkward_stacks);
  g_test_add_func ("/cli/many-processes", test_many_processes);
  g_test_add_func ("/cli/output", test_output);
  g_test_add_func ("/cli/decimal-comma", test_decimal_comma);
  g_test_add_func ("/cli/svg", test_svg);
  g_test_add_func ("/cli/counts", test_counts);
  g_test_add_func ("/cli/coverage", test_coverage);
  return g_test_run ();
}
