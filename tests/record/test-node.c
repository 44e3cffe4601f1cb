/* JavaScript has names, lines and whole stacks, in the system's Node.js and in a current one. */

#include "record/hw-test-record.h"

/* Node.js gives a thread's own clock in no other way. */
#define SPIN                                                                                       \
  "function now() { process.cpuUsage();\n"                                                         \
  "  return parseInt(require('fs').readFileSync('/proc/thread-self/schedstat', 'latin1')); }\n"    \
  "function spin(work) { for (const end = now() + 1.5e8; now() < end;) work(); }\n"

static const char *
find_node (gconstpointer is_current)
{
  const char *current = g_getenv ("HW_TEST_NODE");

  if (is_current == NULL)
    return hw_test_need_program ("node") ? "node" : NULL;
  if (current == NULL)
    hw_test_missing ("a current Node.js in HW_TEST_NODE");
  return current;
}

/* Another user may not be able to read the sources. */
static const char *
copy_script (const char *name)
{
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents (
      g_test_get_filename (G_TEST_DIST, "record", "programs", name, NULL), &text, NULL, NULL));
  return hw_test_scratch_write (name, text);
}

static const HwFunction *
find_function (const HwProfile *profile, const char *name)
{
  for (guint32 i = 0; i < profile->n_functions; i++) {
    if (g_str_equal (hw_profile_get_function_name (profile, i), name))
      return &profile->functions[i];
  }
  g_error ("There is no function %s", name);
}

static void
check_split (HwTestSetting setting, const char *sampler, const char *node)
{
  static const char *const patterns[] = { ";heavy(;|$)", ";medium(;|$)", ";light(;|$)" };
  g_autoptr (HwTestRecording) recording =
      hw_test_record (setting, sampler, "--", node, copy_script ("split.js"), "2");
  const HwProfile *profile = recording->profile;
  double taken[3], total;
  char *next;

  hw_test_assert_recorded (recording, 0);
  next = strchr (recording->run->out, '\n');
  for (int i = 0; i < 3; i++)
    taken[i] = g_ascii_strtod (next, &next);

  total = (double) hw_test_sum (profile, "cpu", ";(heavy|medium|light)(;|$)");
  g_assert_cmpfloat (total, >, 0.7 * (taken[0] + taken[1] + taken[2]));
  for (int i = 0; i < 3; i++)
    g_assert_cmpfloat_with_epsilon ((double) hw_test_sum (profile, "cpu", patterns[i]) / total,
                                    taken[i] / (taken[0] + taken[1] + taken[2]), 0.04);
  g_assert_cmpint (hw_test_sum (profile, "samples", "^\\[truncated\\]"), <=,
                   4 + hw_test_sum (profile, "samples", "") / 100);
  g_assert_cmpfloat (hw_test_sum (profile, "cpu", "^_start;.*;main;(heavy|medium|light)(;|$)"), >,
                     0.97 * total);
  g_assert_cmpuint (hw_test_find_hot_line (profile, "heavy"), ==, 13);
  g_assert_cmpuint (find_function (profile, "heavy")->line, ==, 10);
}

static void
test_split (gconstpointer is_current)
{
  const char *node = find_node (is_current);

  if (node != NULL) {
    check_split (HW_TEST_AS_USER, "--sampler=agent", node);
    check_split (HW_TEST_AS_MOST_USERS, "--sampler=agent", node);
  }
}

static void
test_attached (gconstpointer sampler)
{
  g_autoptr (GSubprocess) target = NULL;
  g_autoptr (HwTestRecording) recording = NULL;
  g_autofree char *pid = NULL;

  if (find_node (NULL) == NULL || (g_str_has_suffix (sampler, "kernel") &&
                                   !hw_test_need_kernel_sampler (HW_TEST_PLAIN, sampler)))
    return;
  target = hw_test_start_target (HW_TEST_PLAIN, "node", copy_script ("split.js"), "200");
  pid = hw_test_read_line (target);
  recording = hw_test_record (HW_TEST_PLAIN, sampler, "--duration=2", "--pid", pid);
  g_subprocess_force_exit (target);

  hw_test_assert_recorded (recording, 0);
  g_assert_cmpint (hw_test_sum (recording->profile, "samples", "^_start;.*;main;heavy(;|$)"), >, 0);
}

static gboolean
is_inlined (const HwProfile *profile, const HwFunction *function, guint32 line)
{
  for (guint32 i = 0; i < profile->n_locations; i++) {
    const HwLocation *location = &profile->locations[i];

    if (&profile->functions[location->function] == function && location->caller != HW_NONE &&
        location->line == function->line + 1 && profile->locations[location->caller].line == line)
      return TRUE;
  }
  return FALSE;
}

/* In a child, of a shell that passes on no variables. */
static void
test_functions (gconstpointer is_current)
{
  const char *node = find_node (is_current);
  g_autofree char *path = node != NULL ? g_find_program_in_path (node) : NULL;
  const char *script = hw_test_scratch_write (
      "shop/main.js", SPIN
      "const { mix } = require('@acme/mixer');\n"
      "class A { run() { let s = 1; for (let i = 0; i < 1e5; i++) s = mix(s + i); return s; } }\n"
      "class B { run() { let s = 1; for (let i = 0; i < 1e5; i++) s = s * i % 77; return s; } }\n"
      "function größe() { Array.from({ length: 9999 }, Math.random).sort((a, b) => a - b); }\n"
      "spin(A.prototype.run); spin(B.prototype.run); spin(größe);\n"
      "spin(require('./count.js'));\n"
      "import('./late.mjs').then((late) => spin(late.late));\n"
      "console.log(process.execArgv.length, process.env.NODE_OPTIONS, process.pid);\n");
  g_autoptr (HwTestRecording) recording = NULL;
  g_autoptr (HwTestRun) left = NULL;
  g_autoptr (HwTestRun) own = NULL;
  g_autoptr (HwTestRun) diff = NULL;
  g_autofree char *map = NULL;
  const HwProfile *profile;

  if (node == NULL)
    return;
  hw_test_scratch_write ("shop/node_modules/@acme/mixer/index.js",
                         "\nexports.mix = function mix(x) {\n"
                         "  return x % 1000003 % 999983 % 999979;\n};\n");
  /* The module's one function counts down to zero. */
  hw_test_scratch_write (
      "shop/count.js",
      "const code = Buffer.from('0061736d0100000001060160017f017f03020100070501016600000a1201100003"
      "40200041016b22000d000b20000b', 'hex');\n"
      "const { f } = new WebAssembly.Instance(new WebAssembly.Module(code)).exports;\n"
      "module.exports = () => f(1e6);\n");
  hw_test_scratch_write (
      "shop/late.mjs", "export function late() { for (let i = 0; i < 1e5; i++) JSON.parse('1'); }");
  recording = hw_test_record (
      HW_TEST_PLAIN, "--", "sh", "-c",
      "cd \"${1%/*}\" && env -i \"$0\" --no-concurrent-recompilation \"$1\"; :", path, script);
  hw_test_assert_recorded (recording, 0);
  profile = recording->profile;

  g_assert_true (g_str_has_prefix (recording->run->out, "1 undefined "));
  map = g_strdup_printf ("/tmp/perf-%lu.map", strtoul (recording->run->out + 12, NULL, 10));
  g_assert_cmpint (hw_test_sum (profile, "samples", "\\[unknown\\].*;spin"), ==, 0);
  left = hw_test_run ("sh", "-c", "ls \"${0%/*}\"; find \"$1\" -newer \"$0\"", script, map);
  g_assert_cmpstr (left->out, ==, "count.js\nlate.mjs\nmain.js\nnode_modules\n");

  g_assert_cmpint (hw_test_sum (profile, "samples", ";spin;run \\(main.js:5\\);mix$"), >, 0);
  g_assert_cmpint (hw_test_sum (profile, "samples", ";spin;run \\(main.js:6\\)$"), >, 0);
  g_assert_cmpint (hw_test_sum (profile, "samples", ";größe;sort;\\(anonymous\\)"), >, 0);
  g_assert_cmpint (hw_test_sum (profile, "samples", ";spin;.*;\\[WebAssembly\\]$"), >, 0);
  g_assert_true (is_inlined (profile, find_function (profile, "mix"), 5));
  g_assert_cmpuint (find_function (profile, "mix")->kind, ==, HW_CODE_JAVASCRIPT_LIBRARY);
  g_assert_cmpuint (find_function (profile, "sort")->kind, ==, HW_CODE_JAVASCRIPT_LIBRARY);
  g_assert_cmpstr (profile->strings[profile->files[find_function (profile, "late")->file].path], ==,
                   hw_test_scratch ("shop/late.mjs"));

  own = hw_test_run (hw_test_built ("src/cli/hotwick-cli"), "export", "--format=folded",
                     "--own-code", recording->path);
  hw_assert_contains (own->out, ";spin;run (main.js:5) ");
  g_assert_false (g_regex_match_simple (";mix|;sort|_compile|node::|v8::", own->out, 0, 0));

  diff = hw_test_run (hw_test_built ("src/cli/hotwick-cli"), "diff", "--json", "--limit=0",
                      recording->path, recording->path);
  hw_assert_contains (diff->out, "\"run (main.js)\"");
}

static void
test_waiting (gconstpointer is_current)
{
  const char *node = find_node (is_current);
  g_autoptr (HwTestRecording) recording = NULL;

  if (node == NULL)
    return;
  recording = hw_test_record (
      HW_TEST_PLAIN, "--mode=wall", "--", node, "-e",
      "(function nap() { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500) })()");
  hw_test_assert_recorded (recording, 0);
  g_assert_cmpint (hw_test_sum (recording->profile, "wall", "^_start;.*;nap;"), >, 300000000);
}

/* A name and a line that were read from a heap in motion must still belong together.
 */
static void
test_churn (gconstpointer is_current)
{
  const char *node = find_node (is_current), *script = copy_script ("churn.js");
  g_autoptr (HwTestRecording) recording = NULL;
  g_autoptr (HwTestRun) bare = NULL;
  guint n_made = 0;

  if (node == NULL)
    return;
  bare = hw_test_run (node, "--expose-gc", script);
  recording = hw_test_record (HW_TEST_PLAIN, "--interval=100", "--", node, "--expose-gc",
                              "--compact-on-every-full-gc", script);
  hw_test_assert_recorded (recording, 0);
  g_assert_cmpstr (recording->run->out, ==, bare->out);

  for (guint32 i = 0; i < recording->profile->n_functions; i++) {
    const char *name = hw_profile_get_function_name (recording->profile, i);

    if (g_str_has_prefix (name, "made")) {
      g_assert_cmpuint (recording->profile->functions[i].line, ==, strtoul (name + 4, NULL, 10));
      n_made++;
    }
  }
  g_assert_cmpuint (n_made, >, 3);
}

/* If a sample took longer than the time to the next, the program would never get anywhere. */
static void
test_deep (gconstpointer is_current)
{
  static const HwTestSetting settings[] = { HW_TEST_AS_USER, HW_TEST_AS_MOST_USERS };
  static const char script[] =
      "function work() { let s = 1; for (let i = 0; i < 1e7; i++) s = s * i % 77; return s; }\n"
      "function down(n) { return n > 0 ? down(n - 1) + 1 : work(); }\n"
      "down(50000);\n";
  const char *node = find_node (is_current);

  for (gsize i = 0; node != NULL && i < G_N_ELEMENTS (settings); i++) {
    g_autoptr (HwTestRecording) recording =
        hw_test_record (settings[i], "--", "sh", "-c", "ulimit -t 10; exec \"$@\"", "sh", node,
                        "--stack-size=6000", "-e", script);

    hw_test_assert_recorded (recording, 0);
    g_assert_cmpuint (find_function (recording->profile, "down")->line, ==, 2);
  }
}

static void
add_for_each_node (const char *name, GTestDataFunc test)
{
  g_autofree char *system = g_strconcat ("/node/system/", name, NULL);
  g_autofree char *current = g_strconcat ("/node/current/", name, NULL);

  g_test_add_data_func (system, NULL, test);
  g_test_add_data_func (current, "", test);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_for_each_node ("split", test_split);
  add_for_each_node ("functions", test_functions);
  add_for_each_node ("waiting", test_waiting);
  add_for_each_node ("churn", test_churn);
  add_for_each_node ("deep", test_deep);
  g_test_add_data_func ("/node/attached/kernel", "--sampler=kernel", test_attached);
  g_test_add_data_func ("/node/attached/ptrace", "--sampler=ptrace", test_attached);
  return g_test_run ();
}
