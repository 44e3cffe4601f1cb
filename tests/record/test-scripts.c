/* A script or a .jar is given to its interpreter. */

#include "record/hw-test-record.h"

#include <glib/gstdio.h>
#include <unistd.h>

#define PRINT_PREFIX "import sys\nprint(sys.prefix, sys.argv[1:])\n"

/* With @variable set to @value, if it is not NULL. */
static HwTestRecording *
record (const char *file, const char *variable, const char *value)
{
  g_autofree char *old = variable != NULL ? g_strdup (g_getenv (variable)) : NULL;
  HwTestRecording *recording;

  if (variable != NULL)
    g_setenv (variable, value, TRUE);
  recording = hw_test_record (HW_TEST_PLAIN, "--", file, "a b");
  if (old != NULL)
    g_setenv (variable, old, TRUE);
  else if (variable != NULL)
    g_unsetenv (variable);
  return recording;
}

static void
assert_prints (const char *text, const char *file, const char *variable, const char *value)
{
  g_autoptr (HwTestRecording) recording = record (file, variable, value);

  hw_test_assert_recorded (recording, 0);
  hw_assert_contains (recording->run->out, text);
}

static const char *
make_environment (const char *name)
{
  const char *path = hw_test_scratch (name);
  g_autoptr (HwTestRun) run = hw_test_run ("python3", "-m", "venv", "--without-pip", path);

  g_assert_cmpint (run->status, ==, 0);
  return path;
}

static void
test_python (void)
{
  const char *beside = hw_test_scratch_write ("shop/run.py", PRINT_PREFIX);
  const char *below = hw_test_scratch_write ("shop/src/cart/run.py", PRINT_PREFIX);
  const char *shell = hw_test_scratch_write ("shop/shell.py", "#!/bin/sh\necho by the shell\n");
  g_autoptr (HwTestRecording) recording = NULL;

  make_environment ("shop/.venv");
  assert_prints ("/shop/.venv ['a b']", beside, NULL, NULL);
  assert_prints ("/active ['a b']", beside, "VIRTUAL_ENV", make_environment ("active"));

  recording = record (below, NULL, NULL);
  hw_test_assert_recorded (recording, 0);
  g_assert_null (strstr (recording->run->out, ".venv"));
  hw_test_scratch_write ("shop/pyproject.toml", "");
  assert_prints ("/shop/.venv ['a b']", below, NULL, NULL);

  g_assert_no_errno (g_chmod (shell, 0755));
  assert_prints ("by the shell", shell, NULL, NULL);
}

static void
test_strangers_environment (void)
{
  const char *script = hw_test_scratch_write ("common/run.py", PRINT_PREFIX);
  g_autoptr (HwTestRecording) recording = NULL;

  if (!hw_test_need_root ())
    return;
  g_assert_no_errno (chown (make_environment ("common/.venv"), 12345, 12345));
  recording = record (script, NULL, NULL);
  hw_test_assert_recorded (recording, 0);
  g_assert_null (strstr (recording->run->out, ".venv"));
}

static void
test_node (void)
{
  if (hw_test_need_program ("node"))
    assert_prints ("[ 'a b' ]",
                   hw_test_scratch_write ("run.mjs", "console.log(process.argv.slice(2));\n"),
                   "NO_COLOR", "1");
}

/* The test of Java's names runs a real one. */
static void
test_java_home (void)
{
  const char *jar = hw_test_scratch_write ("run.jar", "PK");
  g_autofree char *expected = g_strconcat ("-jar ", jar, " a b", NULL);

  g_assert_no_errno (
      g_chmod (hw_test_scratch_write ("jdk/bin/java", "#!/bin/sh\necho \"$@\"\n"), 0755));
  assert_prints (expected, jar, "JAVA_HOME", hw_test_scratch ("jdk"));
}

static void
assert_refused (const char *file, const char *text)
{
  g_autoptr (HwTestRecording) recording = record (file, "PATH", "/nonexistent");

  g_assert_null (recording->profile);
  hw_assert_contains (recording->run->err, text);
}

static void
test_missing (void)
{
  assert_refused (hw_test_scratch_write ("lone.py", ""), "it needs Python");
  assert_refused (hw_test_scratch_write ("lone.js", ""), "it needs Node.js");
  assert_refused (hw_test_scratch_write ("lone.jar", ""), "it needs Java");
  assert_refused (hw_test_scratch ("absent.py"), "the file was not found");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_unsetenv ("VIRTUAL_ENV");
  g_unsetenv ("JAVA_HOME");
  g_test_add_func ("/scripts/python", test_python);
  g_test_add_func ("/scripts/strangers-environment", test_strangers_environment);
  g_test_add_func ("/scripts/node", test_node);
  g_test_add_func ("/scripts/java-home", test_java_home);
  g_test_add_func ("/scripts/missing", test_missing);
  return g_test_run ();
}
