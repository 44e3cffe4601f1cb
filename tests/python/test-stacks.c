/* The stacks of Python programs that Hotwick starts. */

#include "engine/formats/hw-formats.h"
#include "python/hw-test-python.h"

/* Before 3.11, a name lacks its class and the functions around it. */
#define IN "([^;]*\\.)?"
#define FILE_NAME "( \\([^;]*\\))?"

static void
check_split (HwTestSetting setting, const char *python)
{
  g_autoptr (HwTestRecording) recording =
      hw_test_record_scene (setting, "--mode=cpu", python, "split", NULL);
  g_autofree char *warnings = hw_test_get_warnings (recording->profile);

  hw_test_assert_split (recording->profile, recording->run->out,
                        hw_test_sum (recording->profile, "cpu", "^\\[unsampled\\]$"));
  g_assert_null (strstr (warnings, "Python"));
}

static void
test_split (const char *python)
{
  check_split (HW_TEST_AS_USER, python);
}

static void
test_split_by_timer (const char *python)
{
  check_split (HW_TEST_AS_MOST_USERS, python);
}

static void
test_shapes (const char *python)
{
  static const char *const paths[] = {
    IN "sort;[^;]*;.*ffi_call.*;qsort.*;" IN "compare;light",
    IN "generate;produce;light",
    IN "wait;respond;light",
    IN "descend(;recurse){501};light",
    IN "encode" FILE_NAME ";dumps;" IN "encode" FILE_NAME ";" IN "iterencode;(.*;)?" IN
       "<lambda>" FILE_NAME ";light",
    "(Größe\\.)?計算;light",
    "(First\\.|Second\\.)?run" FILE_NAME ";light",
  };
  g_autoptr (HwTestRecording) recording =
      hw_test_record_scene (HW_TEST_PLAIN, "--mode=cpu", python, "shapes", NULL);
  const HwProfile *profile = recording->profile;
  g_autoptr (GHashTable) methods = g_hash_table_new (g_str_hash, g_str_equal);
  const HwFunction *own = hw_test_find_function (profile, "light");
  gint64 total = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++) {
    g_autofree char *pattern =
        g_strconcat ("^_start;.*;<module>" FILE_NAME ";shapes;timed;", paths[i], "$", NULL);
    gint64 n_samples = hw_test_sum (profile, "samples", pattern);

    g_test_message ("%s", paths[i]);
    g_assert_cmpint (n_samples, >, 0);
    total += n_samples;
  }
  g_assert_cmpint (total, >=, 0.97 * hw_test_sum (profile, "samples", ";light$"));

  for (guint32 i = 0; i < profile->n_functions; i++) {
    const char *name = hw_profile_get_function_name (profile, i);

    if (profile->functions[i].kind == HW_CODE_PYTHON && strstr (name, "run") != NULL)
      g_hash_table_add (methods, (gpointer) name);
  }
  g_assert_cmpuint (g_hash_table_size (methods), ==, 2);

  g_assert_cmpuint (own->kind, ==, HW_CODE_PYTHON);
  g_assert_cmpuint (strlen (profile->strings[profile->files[own->file].digest]), ==, 64);
  g_assert_cmpuint (hw_test_find_function (profile, "dumps")->kind, ==, HW_CODE_PYTHON_LIBRARY);
  for (guint32 i = 0; i < profile->n_modules; i++)
    g_assert_cmpuint (profile->modules[i].kind, !=, HW_CODE_OWN);
}

static void
test_calls (const char *python)
{
  g_autoptr (HwTestRecording) recording =
      hw_test_record_scene (HW_TEST_PLAIN, "--interval=100", python, "calls", "0.3");
  const HwProfile *profile = recording->profile;
  gint64 n_whole = hw_test_sum (profile, "samples",
                                "^_start;.*;calls;timed;" IN "sweep(;" IN "at)*(;fibonacci)*"
                                "(;(?!" IN "at(;|$)|fibonacci|Py)[^;]*)*$");
  gint64 n_all = hw_test_sum (profile, "samples", "^\\[truncated\\]|[;.](sweep|at|fibonacci)(;|$)");

  g_test_message ("%" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " are whole", n_whole, n_all);
  g_assert_cmpint (n_all, >, 20);
  g_assert_cmpint (n_whole, >=, 0.97 * n_all - 3);
}

static void
test_sleepers (const char *python)
{
  const char *path = hw_test_new_session_path ();
  g_autoptr (GSubprocess) recorder = hw_test_start_target (
      HW_TEST_AS_MOST_USERS, hw_test_built ("src/cli/hotwick-cli"), "record", "--mode=wall", "-o",
      path, "--", python, "-I", hw_test_get_scenes (), "sleepers");
  g_autofree char *line = hw_test_read_line (recorder);
  g_autoptr (HwProfile) profile = NULL;

  g_assert_cmpstr (line, ==, "asleep");
  /* The session is written as it goes. */
  do {
    g_usleep (G_USEC_PER_SEC / 4);
    g_clear_pointer (&profile, hw_profile_unref);
    g_assert_nonnull (g_subprocess_get_identifier (recorder));
    profile = hw_formats_load (path, NULL, NULL, NULL, NULL);
  } while (profile == NULL || profile->n_metrics == 0 || profile->info.duration < 1000000000 ||
           hw_test_sum (profile, "wall", "read$") < 100000000);
  g_assert_true (g_subprocess_communicate_utf8 (recorder, "", NULL, NULL, NULL, NULL));
  g_clear_pointer (&profile, hw_profile_unref);
  profile = hw_test_open_session (path);

  g_assert_cmpint (hw_test_sum_at_line (profile, "wall", "nap"), >, 50000000);
  g_assert_cmpint (hw_test_sum_at_line (profile, "wall", "lock"), >, 50000000);
  g_assert_cmpint (hw_test_sum (profile, "wall",
                                "^[^[].*;" IN "_bootstrap;" IN "_bootstrap_inner;" IN
                                "run" FILE_NAME ";nap;[^;]*(sleep|select)"),
                   >, 50000000);
  g_assert_cmpint (hw_test_sum (profile, "wall", "^_start;.*;sleepers;[^;]*read"), >, 0);
  g_assert_cmpint (hw_test_sum (profile, "cpu", "^[^[].*_bootstrap;.*;timed;medium$"), >, 0);
  g_assert_true (hw_test_has_thread (profile, "schläft"));
  g_assert_true (hw_test_has_thread (profile, "waits for a lock, with a long name"));
  g_assert_true (hw_test_has_thread (profile, "worker"));
}

static void
test_processes (const char *python)
{
  g_autoptr (HwTestRecording) recording =
      hw_test_record_scene (HW_TEST_PLAIN, "--mode=cpu", python, "processes", NULL);
  const HwProfile *profile = recording->profile;

  g_assert_cmpint (hw_test_sum (profile, "cpu", ";processes;.*;in_child;timed;heavy$"), >,
                   75000000);
  g_assert_cmpint (hw_test_sum (profile, "cpu", ";spawn_main;.*;in_child;timed;medium$"), >,
                   75000000);
  g_assert_cmpint (hw_test_sum (profile, "cpu", ";_serve_one;.*;in_child;timed;light$"), >,
                   75000000);
  g_assert_cmpint (hw_test_sum (profile, "cpu", "\\[Python\\]"), ==, 0);
}

static void
test_environment (const char *python)
{
  static const char install[] = "import site, sys\n"
                                "open(site.getsitepackages()[0] + '/package.py', 'w').write("
                                "'def call(function): function(\"0.2\")')";
  g_autofree char *folder = g_strconcat (hw_test_new_session_path (), "-venv", NULL);
  g_autofree char *inside = g_build_filename (folder, "bin", "python", NULL);
  g_autoptr (HwTestRun) made =
      hw_test_run (python, "-m", "venv", "--without-pip", "--copies", folder);
  g_autoptr (HwTestRun) installed = hw_test_run (inside, "-c", install);
  const char *script = hw_test_scratch_write ("use.py", "import package, scenes\n"
                                                        "package.call(scenes.split)\n");
  g_autoptr (HwTestRecording) recording = NULL;
  const HwFunction *call;

  g_assert_cmpstr (installed->err, ==, "");
  hw_test_get_scenes ();
  recording = hw_test_record (HW_TEST_PLAIN, "--", inside, "-B", script);
  hw_test_assert_recorded (recording, 0);
  g_assert_cmpint (
      hw_test_sum (recording->profile, "cpu", ";<module>[^;]*;call;split;timed;heavy$"), >, 0);
  call = hw_test_find_function (recording->profile, "call");
  g_assert_cmpuint (call->kind, ==, HW_CODE_PYTHON_LIBRARY);
  g_assert_cmpstr (recording->profile->strings[recording->profile->modules[call->module].name], ==,
                   "package.py");
}

static void
test_embedded (const char *python)
{
  g_autoptr (HwTestRun) facts =
      hw_test_run (python, "-c",
                   "import sys, sysconfig\n"
                   "print(sys.prefix, '%s/libpython3.%d.so.1.0' %"
                   " (sysconfig.get_config_var('LIBDIR'), sys.version_info.minor), sep='\\n')");
  g_auto (GStrv) lines = g_strsplit (facts->out, "\n", -1);
  g_autofree char *home = g_strconcat ("PYTHONHOME=", lines[0], NULL);
  g_autoptr (HwTestRecording) recording = NULL;

  if (!g_file_test (lines[1], G_FILE_TEST_EXISTS)) {
    hw_test_missing ("Python's shared library");
    return;
  }
  recording = hw_test_record (HW_TEST_PLAIN, "--", "env", home, hw_test_built ("tests/python/host"),
                              lines[1]);
  hw_test_assert_recorded (recording, 0);
  g_assert_cmpint (hw_test_sum (recording->profile, "cpu",
                                "^_start;.*;main;run_script;<module>[^;]*;first;spin"),
                   >, 50000000);
  g_assert_cmpint (hw_test_sum (recording->profile, "cpu",
                                "^_start;.*;main;run_script;<module>[^;]*;second;spin"),
                   >, 50000000);
  g_assert_cmpint (hw_test_sum (recording->profile, "cpu", "^_start;.*;main;work_alone"), >, 0);
}

/* A program that has the interpreter linked in has functions of its own beside it. */
static void
test_linked_in (const char *python)
{
  const char *host = hw_test_scratch ("editor");
  g_autoptr (HwTestRun) copy = hw_test_run ("cp", python, host);
  g_autoptr (HwTestRecording) recording =
      hw_test_record_scene (HW_TEST_PLAIN, "--mode=cpu", host, "split", "0.2");

  g_assert_cmpint (hw_test_sum (recording->profile, "cpu", ";Py_RunMain;.*;split;timed;heavy"), >,
                   0);
}

static void
test_numpy (const char *python)
{
  g_autoptr (HwTestRun) import = hw_test_run (python, "-I", "-c", "import numpy");
  g_autoptr (HwTestRecording) timed = NULL;
  g_autoptr (HwTestRecording) counted = NULL;

  if (import->status != 0) {
    hw_test_missing ("numpy");
    return;
  }

  timed = hw_test_record_scene (HW_TEST_AS_MOST_USERS, "--mode=cpu", python, "through_numpy", NULL);
  g_assert_cmpint (hw_test_sum (timed->profile, "cpu",
                                "^_start;.*;" IN
                                "apply;(.*;)?(_multiarray_umath|PyUFunc)[^;]*;(.*;)?" IN
                                "callback;light$"),
                   >, 150000000);
  for (guint32 i = 0; i < timed->profile->n_modules; i++)
    g_assert_cmpuint (timed->profile->modules[i].kind, !=, HW_CODE_OWN);

  counted = hw_test_record_scene (HW_TEST_AS_MOST_USERS, "--mode=alloc", python, "arrays", NULL);
  for (guint32 i = 0; i < counted->profile->n_modules; i++) {
    const HwModule *module = &counted->profile->modules[i];

    if (strstr (counted->profile->strings[module->name], "__array_function__") != NULL)
      g_assert_cmpuint (module->kind, ==, HW_CODE_PYTHON_LIBRARY);
  }
  g_assert_cmpint (hw_test_sum_at_line (counted->profile, "leaked", "numpy"), >=, 40000000);
  g_assert_cmpint (hw_test_sum_at_line (counted->profile, "leaked", "numpy"), <, 42000000);
  g_assert_cmpint (hw_test_sum (counted->profile, "bytes", ";" IN "use;"), >=, 80000000);
  g_assert_cmpint (hw_test_sum (counted->profile, "leaked", ";" IN "use;"), <, 2000000);
}

/* All of these have one native stack. An arena may come due at any line, and is 1 MiB. */
static void
test_heap (const char *python)
{
  g_autoptr (HwTestRecording) recording =
      hw_test_record_scene (HW_TEST_PLAIN, "--mode=alloc", python, "heap", NULL);
  const HwProfile *profile = recording->profile;
  const gint64 arena = 1 << 20;

  g_assert_cmpint ((hw_test_sum_at_line (profile, "leaked", "large") - 50 * 300000) % arena / 4000,
                   ==, 0);
  g_assert_cmpint (
      (hw_test_sum_at_line (profile, "leaked", "smaller") - 50 * 100000) % arena / 4000, ==, 0);
  g_assert_cmpint (hw_test_sum (profile, "bytes", ";heap;drop;allocate"), >=, 50 * 200000);
  g_assert_cmpint (hw_test_sum (profile, "leaked", ";heap;drop;allocate") % arena, ==, 0);
  g_assert_cmpint (hw_test_sum (profile, "leaked", ";heap;keep_small"), >, 20000000);

  for (gint64 number = 1; number <= 20; number++) {
    g_autofree char *pattern = g_strdup_printf (";made_%02d;allocate", (int) number);

    g_assert_cmpint ((hw_test_sum (profile, "bytes", pattern) - number * 100000) % arena / 100, ==,
                     0);
  }
}

static void
test_unknown (void)
{
  static const char *const cases[][2] = {
    { "future", "^Python 3\\.99 \\(“.*/future”\\) is sampled as native code, .* that version" },
    { "beta", "^Python 3\\.14\\.0b2 .* that version" },
    { "free-threaded", "^Python 3\\.14 .* free-threaded" },
    { "other-objects", "^Python 3\\.12 .* lays out its objects" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *path = g_strconcat ("tests/python/", cases[i][0], NULL);
    g_autoptr (HwTestRecording) recording =
        hw_test_record (HW_TEST_PLAIN, "--", hw_test_built (path));
    g_autofree char *warnings = NULL;

    hw_test_assert_recorded (recording, 0);
    warnings = hw_test_get_warnings (recording->profile);
    g_test_message ("%s", warnings);
    g_assert_true (g_regex_match_simple (cases[i][1], warnings, G_REGEX_MULTILINE, 0));
    g_assert_cmpint (hw_test_sum (recording->profile, "cpu", "^_start;.*;main;PyEval_EvalCode"), >,
                     0);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  hw_test_add_for_pythons ("/python/split/best-clock", HW_TEST_ALL_PYTHONS, test_split);
  hw_test_add_for_pythons ("/python/split/timer", HW_TEST_ALL_PYTHONS, test_split_by_timer);
  hw_test_add_for_pythons ("/python/shapes", "3.10 3.12 3.13 3.14", test_shapes);
  hw_test_add_for_pythons ("/python/calls", "3.10 3.12 3.13 3.14", test_calls);
  hw_test_add_for_pythons ("/python/sleepers", "3.10 3.12 3.13 3.14", test_sleepers);
  hw_test_add_for_pythons ("/python/heap", "3.10 3.12 3.13 3.14", test_heap);
  hw_test_add_for_pythons ("/python/processes", "3.14", test_processes);
  hw_test_add_for_pythons ("/python/environment", "", test_environment);
  hw_test_add_for_pythons ("/python/embedded", "3.12", test_embedded);
  hw_test_add_for_pythons ("/python/linked-in", "", test_linked_in);
  hw_test_add_for_pythons ("/python/numpy", "", test_numpy);
  g_test_add_func ("/python/unknown", test_unknown);
  return g_test_run ();
}
