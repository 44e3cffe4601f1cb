/* Overloads, lambdas, generic instances and ranges of lines, on each runtime. */

#include "engine/query/hw-line-costs.h"
#include "record/hw-test-record.h"
#include "support/hw-test-managed.h"

#include <string.h>

#define CLI hw_test_built ("src/cli/hotwick-cli")
#define UNIT_MS "60"

static const char *
get_source (void)
{
  return g_test_get_filename (G_TEST_DIST, "dotnet", "Namesakes.cs", NULL);
}

static guint
find_line (const char *mark)
{
  g_autofree char *text = NULL;
  guint line = 1;

  g_assert_true (g_file_get_contents (get_source (), &text, NULL, NULL));
  for (const char *at = strstr (text, mark); at > text; at--)
    line += *at == '\n';
  return line;
}

/* Returns NULL if the runtime is missing. @define may be NULL. */
static const char *
compile (HwTestRuntime runtime, const char *define)
{
  const char *platform = runtime == HW_TEST_RUNTIME_MONO ? "-define:MONO" : "-define:NET";

  return hw_test_compile_csharp (runtime, get_source (),
                                 (const char *[]){ platform, define, NULL });
}

static HwTestRecording *
record (gconstpointer data, const char *define, const char *mode, const char *argument)
{
  HwTestRuntime runtime = GPOINTER_TO_INT (data);
  const char *assembly = compile (runtime, define);
  HwTestRecording *recording;

  if (assembly == NULL)
    return NULL;
  recording =
      hw_test_record (HW_TEST_AS_MOST_USERS, mode, "--", hw_test_need_runtime (runtime),
                      runtime == HW_TEST_RUNTIME_MONO ? "--debug" : "exec", assembly, argument);
  hw_test_assert_recorded (recording, 0);
  return recording;
}

/* Sums the samples that have a function of this very name innermost, or for "cpu", anywhere. */
static gint64
sum (const HwProfile *profile, const char *metric, const char *name)
{
  const gint64 *weights = profile->samples.weights[hw_profile_find_metric (profile, metric)];
  gint64 total = 0;

  for (guint32 i = 0; i < profile->n_samples; i++) {
    for (guint32 at = profile->samples.stack[i]; at != HW_NONE; at = profile->stacks[at].parent) {
      guint32 location = profile->frames[profile->stacks[at].frame].location;
      gboolean matches = g_str_equal (
          hw_profile_get_function_name (profile, profile->locations[location].function), name);

      total += matches ? weights[i] : 0;
      if (matches || !g_str_equal (metric, "cpu"))
        break;
    }
  }
  return total;
}

static const char *
name_lambda (const char *mark, guint shift)
{
  g_autofree char *name =
      g_strdup_printf ("Names.Route (lambda, line %u)", find_line (mark) + shift);

  return g_intern_string (name);
}

static void
assert_share (const HwProfile *profile, const char *name, const char *whole, double share)
{
  double found =
      100.0 * (double) sum (profile, "cpu", name) / (double) hw_test_sum (profile, "cpu", whole);

  g_test_message ("%s: %.1f%%", name, found);
  g_assert_cmpfloat_with_epsilon (found, share, 5);
}

/* Whatever the rows are, each must have the cost of the steps on its lines. */
static void
assert_lines (const HwTestRecording *recording)
{
  static const double shares[] = { 10, 30, 60 };
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (HwKey) key = hw_key_new_function ("Names.Steps", NULL);
  g_autoptr (HwLineCosts) costs = hw_line_costs_new (recording->profile, query, key, NULL, NULL);
  g_autoptr (HwTestRun) run =
      hw_test_run (CLI, "report", recording->path, "--view=lines", "--function=Names.Steps");
  guint first = find_line ("// first step");

  g_test_message ("%s", run->out);
  g_assert_cmpuint (costs->n_lines, >, 0);
  for (guint step = 0; step < G_N_ELEMENTS (shares); step++) {
    double least = 0, most = 0;

    for (const HwLineCost *row = costs->lines; row < costs->lines + costs->n_lines; row++) {
      double share = 100.0 * (double) row->total / (double) costs->function_total;
      g_autofree char *text = row->last_line > row->line
                                  ? g_strdup_printf (" %u-%u\n", row->line, row->last_line)
                                  : g_strdup_printf (" %u\n", row->line);

      hw_assert_contains (run->out, text);
      least += row->line == first + step && row->last_line == row->line ? share : 0;
      most += row->line <= first + step && first + step <= row->last_line ? share : 0;
    }
    g_assert_cmpfloat (least, <, shares[step] + 5);
    g_assert_cmpfloat (most, >, shares[step] - 5);
  }
}

static void
assert_shares (const HwTestRecording *recording)
{
  const HwProfile *profile = recording->profile;

  assert_share (profile, "Names.Read(int)", "Names.Read;", 10);
  assert_share (profile, "Names.Read(string)", "Names.Read;", 90);
  assert_share (profile, "Names.Keep<T> (T = System.Int32)", "Names.Keep", 10);
  assert_share (profile, "Names.Keep<T> (T = Wide)", "Names.Keep", 90);
  assert_share (profile, name_lambda ("// first lambda", 0), "Names.Route", 10);
  assert_share (profile, name_lambda ("// second lambda", 0), "Names.Route", 80);
  assert_share (profile, name_lambda ("// third lambda", 0), "Names.Route", 10);
  assert_lines (recording);
}

static void
test_shares (gconstpointer runtime)
{
  g_autoptr (HwTestRecording) recording = record (runtime, NULL, "--mode=cpu", UNIT_MS);

  if (recording != NULL)
    assert_shares (recording);
}

static void
test_attached (gconstpointer data)
{
  HwTestRuntime runtime = GPOINTER_TO_INT (data);
  const char *assembly = compile (runtime, NULL);
  HwTestRecording recording = { .path = hw_test_new_session_path () };
  g_autoptr (HwProfile) profile = NULL;
  g_autoptr (GSubprocess) recorder = NULL;
  g_autoptr (GSubprocess) target = NULL;
  g_autofree char *option = NULL;

  if (assembly == NULL)
    return;
  target = hw_test_start_target (HW_TEST_AS_MOST_USERS, hw_test_need_runtime (runtime), assembly,
                                 UNIT_MS, "wait");
  g_free (hw_test_read_line (target));
  option = g_strconcat ("--pid=", g_subprocess_get_identifier (target), NULL);
  recorder = hw_test_start_recorder (HW_TEST_AS_MOST_USERS, recording.path, option);
  g_assert_true (g_subprocess_communicate_utf8 (target, "go\n", NULL, NULL, NULL, NULL));
  g_assert_true (g_subprocess_wait_check (recorder, NULL, NULL));
  recording.profile = profile = hw_test_open_session (recording.path);
  assert_shares (&recording);
}

static void
test_calls (gconstpointer runtime)
{
  static const struct {
    const char *name;
    gint64 calls;
  } rows[] = {
    { "Names.Once", 1 },
    { "Names.Once (lambda)", 500 },
    { "Names.Pause", 1 },
    { "Names.Later", 1 },
    { "Names.Later (lambda)", 3 },
    { "Names.Count", 2 },
    { "Names.Count (lambda)", 0 },
    { "Names.Read(int)", 7 },
    { "Names.Read(string)", 3 },
    { "Shelf<T>.Put (T = System.Int32)", 4 },
    { "Shelf<T>.Put (T = shared)", 2 },
  };
  g_autoptr (HwTestRecording) recording = record (runtime, NULL, "--mode=calls", "calls");
  g_autoptr (HwTestRun) all = NULL;
  g_autoptr (HwTestRun) one = NULL;
  g_autofree char *pattern = NULL;

  if (recording == NULL)
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++) {
    g_test_message ("%s", rows[i].name);
    g_assert_cmpint (sum (recording->profile, "calls", rows[i].name), ==, rows[i].calls);
  }

  all = hw_test_run (CLI, "report", recording->path, "--focus=Names.Pair");
  pattern =
      g_strdup_printf ("(Names.Pair \\(lambda \\d, line %u\\).*){2}", find_line ("// two lambdas"));
  g_assert_true (g_regex_match_simple (pattern, all->out, G_REGEX_DOTALL, 0));
  hw_test_run_free (all);

  all = hw_test_run (CLI, "report", recording->path, "--focus=Names.Read");
  hw_assert_contains (all->out, "Names.Read(int)");
  hw_assert_contains (all->out, "Names.Read(string)");
  one = hw_test_run (CLI, "report", recording->path, "--function=Names.Once", "--metric=calls");
  hw_assert_contains (one->out, "Names.Once");
  g_assert_null (strstr (one->out, "(lambda)"));
}

/* Returns the new names in a comparison that start with @prefix, one to a line. */
static char *
list_compared (const char *before, const char *after, const char *prefix, guint *n_names)
{
  g_autoptr (HwTestRun) run =
      hw_test_run (CLI, "diff", before, after, "--json", "--metric=calls", "--limit=0");
  g_autoptr (JsonNode) document = json_from_string (run->out, NULL);
  GString *text = g_string_new (NULL);
  JsonArray *rows;

  g_assert_cmpint (run->status, ==, 0);
  rows = json_object_get_array_member (json_node_get_object (document), "functions");
  *n_names = 0;
  for (guint i = 0; i < json_array_get_length (rows); i++) {
    const char *name =
        json_object_get_string_member (json_array_get_object_element (rows, i), "name");

    if (g_str_has_prefix (name, prefix)) {
      g_string_append_printf (text, "%s\n", name);
      ++*n_names;
    }
  }
  return g_string_free (text, FALSE);
}

static void
test_diff (gconstpointer runtime)
{
  g_autoptr (HwTestRecording) before = record (runtime, NULL, "--mode=calls", "0");
  g_autoptr (HwTestRecording) after = record (runtime, "-define:MOVED", "--mode=calls", "0");
  g_autofree char *moved = NULL;
  g_autofree char *lumped = NULL;
  const char *plain;
  guint n_names;

  if (before == NULL)
    return;
  moved = list_compared (before->path, after->path, "Names.Route (", &n_names);
  g_assert_cmpuint (n_names, ==, 3);
  hw_assert_contains (moved, name_lambda ("// third lambda", 1));

  /* As a profile that does not tell them apart has them. */
  plain = hw_test_scratch_write (
      "plain.callgrind",
      "events: calls\nob=Namesakes.exe\nfn=Names.Route\n1 4\nfn=Names.Read\n1 2\n");
  lumped = list_compared (plain, after->path, "Names.R", &n_names);
  hw_assert_contains (lumped, "Names.Route\n");
  g_assert_null (strchr (lumped, '('));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  hw_test_add_for_runtimes ("names", "calls", HW_TEST_N_RUNTIMES, test_calls);
  hw_test_add_for_runtimes ("names", "shares", HW_TEST_N_RUNTIMES, test_shares);
  hw_test_add_for_runtimes ("names", "attached", HW_TEST_RUNTIME_MONO, test_attached);
  g_test_add_data_func ("/names/mono/diff", GINT_TO_POINTER (HW_TEST_RUNTIME_MONO), test_diff);
  return g_test_run ();
}
