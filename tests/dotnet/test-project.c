/* A project as the program: the real SDK builds it, and only what it made is recorded. */

#include "record/hw-test-record.h"
#include "support/hw-test-managed.h"

static const char program[] = "#if DEBUG\n"
                              "#error This is not a Release build\n"
                              "#endif\n"
                              "System.Console.WriteLine(\"got \" + args[0]);\n"
                              "return 7;\n";

static HwTestRecording *
record (HwTestRuntime runtime, const char *name, const char *source)
{
  const char *project = hw_test_write_project (runtime, name, source);

  return project != NULL ? hw_test_record (HW_TEST_DENY_PERF, "--", project, "two words") : NULL;
}

static void
test_built (void)
{
  g_autoptr (HwTestRecording) recording = record (HW_TEST_RUNTIME_DOTNET10, "Till Roll", program);

  if (recording == NULL)
    return;
  hw_test_assert_recorded (recording, 7);
  g_assert_cmpstr (recording->run->out, ==, "got two words\n");
  hw_assert_contains (recording->run->err, "/bin/Release/net10.0/Till Roll.dll");
  g_assert_cmpuint (recording->profile->n_processes, ==, 1);
  g_assert_cmpuint (
      hw_test_count_spans (recording->profile, "loads", "Load assembly Till Roll", NULL), ==, 1);
  g_assert_true (g_str_has_suffix (recording->profile->info.command[0], "Till Roll.csproj"));
}

static void
test_broken (void)
{
  g_autoptr (HwTestRecording) recording =
      record (HW_TEST_RUNTIME_DOTNET8, "Broken", "Missing();\n");

  if (recording == NULL)
    return;
  g_assert_cmpint (recording->run->status, ==, 126);
  g_assert_cmpstr (recording->run->out, ==, "");
  hw_assert_contains (recording->run->err, "Program.cs(1,1): error CS0103");
  hw_assert_contains (recording->run->err, "did not build, so nothing was recorded");
  g_assert_false (g_file_test (recording->path, G_FILE_TEST_EXISTS));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/project/built", test_built);
  g_test_add_func ("/project/broken", test_broken);
  return g_test_run ();
}
