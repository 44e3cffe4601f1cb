/* Every sampler names the code that a process lists in its perf map or its jitdump. */

#include "engine/process/hw-jit-names.h"
#include "engine/process/hw-perf-map.h"
#include "record/hw-test-record.h"

#include <glib/gstdio.h>

static void
remove_map (const char *pid)
{
  g_autofree char *path = g_strdup_printf ("/tmp/perf-%lu.map", strtoul (pid, NULL, 10));

  g_assert_no_errno (g_remove (path));
}

static double
get_named_share (const HwTestRecording *recording)
{
  hw_test_assert_recorded (recording, 0);
  g_assert_cmpint (hw_test_sum (recording->profile, "samples", ""), >, 10);
  return hw_test_share (recording->profile, "samples", ";main;made_here$");
}

static double
record_started (HwTestSetting setting, const char *sampler, const char *when)
{
  g_autoptr (HwTestRecording) recording =
      hw_test_record (setting, sampler, "--", HW_TEST_PROGRAM ("listed"), when, "300");

  remove_map (recording->run->out);
  return get_named_share (recording);
}

static void
check_started (HwTestSetting setting, const char *sampler)
{
  g_assert_cmpfloat (record_started (setting, sampler, "first"), >, 90);
  g_assert_cmpfloat (record_started (setting, sampler, "last"), >, 90);
  g_assert_cmpfloat (record_started (setting, sampler, "stale"), ==, 0);
}

static void
test_agent (gconstpointer setting)
{
  check_started (GPOINTER_TO_INT (setting), "--sampler=agent");
}

static void
test_kernel (void)
{
  if (hw_test_need_kernel_sampler (HW_TEST_AS_USER, "--sampler=kernel"))
    check_started (HW_TEST_AS_USER, "--sampler=kernel");
}

static void
test_ptrace (void)
{
  g_autoptr (GSubprocess) target =
      hw_test_start_target (HW_TEST_PLAIN, HW_TEST_PROGRAM ("listed"), "first", "60000");
  g_autofree char *pid = hw_test_read_line (target);
  g_autoptr (HwTestRecording) recording =
      hw_test_record (HW_TEST_PLAIN, "--sampler=ptrace", "--duration=1", "--pid", pid);

  g_subprocess_force_exit (target);
  remove_map (pid);
  g_assert_cmpfloat (get_named_share (recording), >, 90);
}

static void
check_jitdump (HwTestSetting setting, const char *sampler, const char *mode)
{
  g_autoptr (HwTestRecording) recording = hw_test_record (
      setting, sampler, "--", HW_TEST_PROGRAM ("dumped"), mode, hw_test_scratch (""));
  const HwProfile *profile = recording->profile;
  g_autofree char *warnings = NULL;
  double total;

  hw_test_assert_recorded (recording, 0);
  total = (double) hw_test_sum (profile, "cpu", ";main;run;(first|second|third)$");
  g_assert_cmpint (hw_test_sum (profile, "cpu", "unknown"), ==, 0);
  g_assert_cmpfloat_with_epsilon (hw_test_sum (profile, "cpu", ";first$") / total, 0.25, 0.12);
  g_assert_cmpfloat_with_epsilon (hw_test_sum (profile, "cpu", ";third$") / total, 0.25, 0.12);
  g_assert_cmpuint (hw_test_find_hot_line (profile, "second"), ==, 20);
  g_assert_cmpuint (hw_test_find_hot_line (profile, "third"), ==, 30);

  warnings = hw_test_get_warnings (profile);
  g_assert_cmpint (strstr (warnings, "jitdump") != NULL, ==, g_str_equal (mode, "damaged"));
}

static void
test_jitdump (void)
{
  check_jitdump (HW_TEST_AS_MOST_USERS, "--sampler=agent", "prompt");
  check_jitdump (HW_TEST_AS_USER, "--sampler=agent", "held");
  check_jitdump (HW_TEST_PLAIN, "--sampler=agent", "damaged");
  if (hw_test_need_kernel_sampler (HW_TEST_AS_USER, "--sampler=kernel"))
    check_jitdump (HW_TEST_AS_USER, "--sampler=kernel", "held");
}

static void
test_damaged_map (void)
{
  g_autofree char *long_name = g_strnfill (4086, 'x');
  g_autofree char *text =
      g_strconcat ("1000 10 kept\n0 ffffffffffff vast\n1000x 10 odd\n\n2000 10 ", long_name,
                   " 1000 10 inside\n0x3000 0x8 last one\r\n1000 10 half writ", NULL);
  HwPerfMap *map = hw_perf_map_new (fmemopen (text, strlen (text), "r"));

  hw_perf_map_read (map, TRUE);
  g_assert_cmpstr (hw_perf_map_find (map, 0x100f), ==, "kept");
  g_assert_cmpstr (hw_perf_map_find (map, 0x2000), ==, long_name);
  g_assert_cmpstr (hw_perf_map_find (map, 0x3007), ==, "last one");
  g_assert_null (hw_perf_map_find (map, 0x3008));
  g_assert_true (hw_perf_map_is_damaged (map));
  hw_perf_map_free (map);
}

static void
test_names (void)
{
  static const struct {
    const char *listed, *shown;
    HwCodeKind kind;
    guint32 line;
  } rows[] = {
    { "int a.B.c(int, java.lang.String)", "a.B.c", HW_CODE_JAVA },
    { "void java.lang.Object.<init>()", "java.lang.Object.<init>", HW_CODE_JAVA_LIBRARY },
    { "JS:*get size /my shop/a.js:12:3", "get size", HW_CODE_JAVASCRIPT, 12 },
    { "LazyCompile:~ node:fs:7", "(anonymous)", HW_CODE_JAVASCRIPT_LIBRARY, 7 },
    { "void [App] A.B::C(int32)", "void [App] A.B::C(int32)", HW_CODE_MANAGED },
    { "StubRoutines (1)", "StubRoutines (1)", HW_CODE_MANAGED },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++) {
    g_autoptr (HwBuilder) builder = hw_builder_new ();
    const HwFunction *function;

    hw_jit_name_intern_frame (&(HwJitName){ rows[i].listed }, builder, FALSE);
    function = hw_builder_get (builder, HW_TABLE_FUNCTIONS, 0);
    g_assert_cmpstr (hw_builder_get_string (builder, function->name), ==, rows[i].shown);
    g_assert_cmpuint (function->kind, ==, rows[i].kind);
    g_assert_cmpuint (function->line, ==, rows[i].line);
  }
}

static void
check_java (HwTestSetting setting, const char *sampler, const char *jar)
{
  g_autoptr (HwTestRecording) recording = hw_test_record (setting, sampler, "--", jar);
  const HwProfile *profile = recording->profile;
  g_autofree char *warnings = NULL;
  gint64 n_counting;

  hw_test_assert_recorded (recording, 0);
  remove_map (recording->run->out);
  n_counting = hw_test_sum (profile, "samples", "Primes.count");
  g_assert_cmpint (n_counting, >, 10);
  g_assert_cmpint (hw_test_sum (profile, "samples", "^\\[truncated\\].*Primes.count"), <=,
                   2 + n_counting / 100);
  warnings = hw_test_get_warnings (profile);
  g_assert_null (strstr (warnings, "JAVA_TOOL_OPTIONS"));
}

/* It takes the flags from the warning. */
static void
test_java (void)
{
  const char *jar = hw_test_build_jar ("Primes");
  g_autoptr (HwTestRecording) bare = NULL;
  g_auto (GStrv) advice = NULL;

  if (jar == NULL)
    return;
  bare = hw_test_record (HW_TEST_AS_USER, "--", jar);
  hw_test_assert_recorded (bare, 0);
  advice = g_regex_split_simple ("JAVA_TOOL_OPTIONS='(.*)'", bare->run->err, 0, 0);
  g_assert_cmpuint (g_strv_length (advice), ==, 3);

  g_setenv ("JAVA_TOOL_OPTIONS", advice[1], TRUE);
  check_java (HW_TEST_AS_MOST_USERS, "--sampler=agent", jar);
  if (hw_test_need_kernel_sampler (HW_TEST_AS_USER, "--sampler=kernel"))
    check_java (HW_TEST_AS_USER, "--sampler=kernel", jar);
  g_unsetenv ("JAVA_TOOL_OPTIONS");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  hw_test_add_for_each_clock ("/perf-map/agent", test_agent);
  g_test_add_func ("/perf-map/kernel", test_kernel);
  g_test_add_func ("/perf-map/ptrace", test_ptrace);
  g_test_add_func ("/perf-map/damaged", test_damaged_map);
  g_test_add_func ("/perf-map/names", test_names);
  g_test_add_func ("/perf-map/jitdump", test_jitdump);
  g_test_add_func ("/perf-map/java", test_java);
  return g_test_run ();
}
