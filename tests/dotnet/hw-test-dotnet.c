#include "dotnet/hw-test-dotnet.h"

typedef struct {
  HwTestDotnet dotnet;
  HwTestDotnetFunc func;
} Case;

const char *const hw_test_dotnet_options[] = { "-deterministic", NULL };

static void
run_case (gconstpointer data)
{
  g_autofree char *source = g_test_build_filename (G_TEST_DIST, "dotnet", "Scenarios.cs", NULL);
  Case test = *(const Case *) data;

  test.dotnet.source = source;
  test.dotnet.assembly =
      hw_test_compile_csharp (test.dotnet.runtime, source, hw_test_dotnet_options);
  if (test.dotnet.assembly == NULL)
    return;
  test.dotnet.launcher = hw_test_need_runtime (test.dotnet.runtime);
  test.func (&test.dotnet);
}

void
hw_test_dotnet_add_for (HwTestRuntime runtime, const char *name, HwTestSetting setting,
                        HwTestDotnetFunc func)
{
  g_autofree char *path = g_strdup_printf ("/%s/%s", hw_test_runtime_get_name (runtime), name);
  Case test = { { runtime, setting }, func };

  g_test_add_data_func_full (path, g_memdup2 (&test, sizeof test), run_case, g_free);
}

void
hw_test_dotnet_add (const char *name, HwTestSetting setting, HwTestDotnetFunc func)
{
  hw_test_dotnet_add_for (HW_TEST_RUNTIME_DOTNET10, name, setting, func);
  hw_test_dotnet_add_for (HW_TEST_RUNTIME_DOTNET8, name, setting, func);
}

HwTestRecording *
hw_test_dotnet_record (const HwTestDotnet *self, const char *option, const char *variable,
                       const char *scenario, const char *argument, int status)
{
  /* A runtime that is killed leaves its diagnostics sockets in the temporary folder. */
  g_autofree char *temporary = g_strconcat ("TMPDIR=", hw_test_scratch (""), NULL);
  HwTestRecording *recording =
      hw_test_record (self->setting, option != NULL ? option : "--mode=cpu",
                      self->suspends ? "--sampler=runtime" : "--sampler=auto", "--", "env",
                      variable != NULL ? variable : temporary, temporary, self->launcher,
                      self->assembly, scenario, argument);

  hw_test_assert_recorded (recording, status);
  return recording;
}

gint64
hw_test_dotnet_get_ms (const HwTestRecording *recording, const char *pattern)
{
  return hw_test_sum (recording->profile, "cpu", pattern) / 1000000;
}

void
hw_test_dotnet_assert_faults_named (const HwTestRecording *recording, const char *metric)
{
  g_test_message ("Faults in %s", metric);
  g_assert_cmpint (
      hw_test_sum (recording->profile, metric, "FaultAtStart;[^;]*Point\\.X\\.get;.*Linger"), >, 0);
  g_assert_cmpint (
      hw_test_sum (recording->profile, metric, "FaultAtStart;Shop\\.Program\\.Measure;.*Linger"), >,
      0);
}
