#include "python/hw-test-python.h"

#include "engine/model/hw-function-names.h"

typedef struct {
  HwTestPython test;
  const char *python; /* NULL if it is missing */
} Case;

static void
run_case (gconstpointer data)
{
  const Case *self = data;

  if (self->python != NULL && g_file_test (self->python, G_FILE_TEST_IS_EXECUTABLE))
    self->test (self->python);
  else
    hw_test_missing ("That Python");
}

static void
add_case (const char *path, const char *version, HwTestPython test, const char *python)
{
  g_autofree char *name = g_strconcat (path, "/", version, NULL);

  g_test_add_data_func_full (name, g_memdup2 (&(Case){ test, python }, sizeof (Case)), run_case,
                             g_free);
}

void
hw_test_add_for_pythons (const char *path, const char *versions, HwTestPython test)
{
  g_auto (GStrv) list = g_strsplit (versions, " ", -1);

  add_case (path, "system", test, HW_TEST_SYSTEM_PYTHON);
  for (gsize i = 0; list[i] != NULL; i++) {
    g_autofree char *variable = g_strconcat ("HW_TEST_PYTHON3", list[i] + strlen ("3."), NULL);

    if (g_getenv (variable) != NULL || g_strcmp0 (g_getenv ("CI"), "true") == 0)
      add_case (path, list[i], test, g_getenv (variable));
  }
}

static const char *
get_source (void)
{
  static char *text;
  g_autofree char *path = g_test_build_filename (G_TEST_DIST, "python/programs/scenes.py", NULL);

  if (text == NULL)
    g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  return text;
}

const char *
hw_test_get_scenes (void)
{
  static const char *path;

  if (path == NULL)
    path = hw_test_scratch_write ("scenes.py", get_source ());
  return path;
}

HwTestRecording *
hw_test_record_scene (HwTestSetting setting, const char *option, const char *python,
                      const char *scene, const char *argument)
{
  HwTestRecording *recording =
      hw_test_record (setting, option, "--", python, "-I", hw_test_get_scenes (), scene, argument);

  hw_test_assert_recorded (recording, 0);
  return recording;
}

double
hw_test_get_spent (const char *output, const char *part)
{
  g_autofree char *key = g_strdup_printf ("\"%s\":", part);

  hw_assert_contains (output, key);
  return 1e9 * g_ascii_strtod (strstr (output, key) + strlen (key), NULL);
}

static guint32
find_line (const char *mark)
{
  g_autofree char *comment = g_strdup_printf (" line: %s\n", mark);
  const char *found = strstr (get_source (), comment);
  guint32 line = 1;

  g_assert_nonnull (found);
  for (const char *c = get_source (); c < found; c++)
    line += *c == '\n';
  return line;
}

static gboolean
has_line (const HwProfile *profile, guint32 stack, guint32 line)
{
  for (; stack != HW_NONE; stack = profile->stacks[stack].parent) {
    const HwLocation *at =
        &profile->locations[profile->frames[profile->stacks[stack].frame].location];

    if (at->line == line && at->file != HW_NONE &&
        g_str_equal (profile->strings[profile->files[at->file].path], hw_test_get_scenes ()))
      return TRUE;
  }
  return FALSE;
}

gint64
hw_test_sum_at_line (const HwProfile *profile, const char *metric, const char *mark)
{
  const gint64 *weights = profile->samples.weights[hw_profile_find_metric (profile, metric)];
  guint32 line = find_line (mark);
  gint64 sum = 0;

  for (guint32 i = 0; i < profile->n_samples; i++)
    sum += has_line (profile, profile->samples.stack[i], line) ? weights[i] : 0;
  return sum;
}

const HwFunction *
hw_test_find_function (const HwProfile *profile, const char *name)
{
  for (guint32 i = 0; i < profile->n_functions; i++) {
    if (hw_function_answers_to (profile, i, name))
      return &profile->functions[i];
  }
  g_error ("There is no function “%s”", name);
}

void
hw_test_assert_split (const HwProfile *profile, const char *output, gint64 leeway)
{
  static const char *const parts[] = { "heavy", "medium", "light" };
  double seen = (double) hw_test_sum (profile, "cpu", ";split;timed;(heavy|medium|light)(;|$)");
  double spent = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    spent += hw_test_get_spent (output, parts[i]);
  g_assert_cmpfloat (seen, >, spent / 2);

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++) {
    g_autofree char *pattern = g_strdup_printf (";split;timed;%s(;|$)", parts[i]);
    double time = (double) hw_test_sum (profile, "cpu", pattern);
    double share = 100 * hw_test_get_spent (output, parts[i]) / spent;

    g_test_message ("%s: %.1f%% for %.1f%%", parts[i], 100 * time / seen, share);
    g_assert_cmpfloat (100 * time / (seen + (double) leeway), <, share + 4);
    g_assert_cmpfloat (100 * (time + (double) leeway) / (seen + (double) leeway), >, share - 4);
    g_assert_cmpfloat (hw_test_sum_at_line (profile, "cpu", parts[i]), >=, 0.75 * time);
  }

  g_assert_cmpint (100 * hw_test_sum (profile, "samples", "^\\[truncated\\].*;split;"), <=,
                   hw_test_sum (profile, "samples", ";split;"));
  g_assert_cmpint (hw_test_sum (profile, "cpu", "Py.*;split;|;split;.*Py"), ==, 0);
}
