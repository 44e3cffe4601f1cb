/* Real .NET tools under Hotwick, and programs that are hard on a profiler. */

#include "dotnet/hw-test-dotnet.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

static GBytes *
read_file (const char *path)
{
  char *contents = NULL;
  gsize size = 0;

  g_assert_true (g_file_get_contents (path, &contents, &size, NULL));
  return g_bytes_new_take (contents, size);
}

/* The runtime's own list of what it compiled tells whether the stubs are really that. */
static void
check_stubs (const HwProfile *profile)
{
  g_autofree char *name = g_strdup_printf ("perf-%u.map", profile->processes[0].pid);
  g_autoptr (GArray) stubs = g_array_new (FALSE, FALSE, sizeof (guint64));
  g_autofree char *text = NULL;
  g_auto (GStrv) lines = NULL;

  for (guint32 i = 0; i < profile->n_frames; i++) {
    guint32 function = profile->locations[profile->frames[i].location].function;

    if (g_str_equal (hw_profile_get_function_name (profile, function), "[runtime stub]"))
      g_array_append_val (stubs, profile->frames[i].offset);
  }

  g_assert_true (g_file_get_contents (hw_test_scratch (name), &text, NULL, NULL));
  lines = g_strsplit (text, "\n", -1);
  g_assert_cmpuint (g_strv_length (lines), >, 100);
  for (gsize i = 0; lines[i] != NULL; i++) {
    char *rest = lines[i];
    guint64 start = g_ascii_strtoull (rest, &rest, 16);
    guint64 size = g_ascii_strtoull (rest, &rest, 16);

    for (guint j = 0; j < stubs->len && strstr (rest, "::") != NULL; j++) {
      if (g_array_index (stubs, guint64, j) - start < size && !g_str_has_prefix (rest, " stub"))
        g_error ("Taken for a stub:%s", rest);
    }
  }
}

static void
test_compiler (const HwTestDotnet *self)
{
  g_auto (GStrv) command = hw_test_get_compile_command (self->runtime, self->source,
                                                        hw_test_dotnet_options, self->assembly);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *folder = g_strconcat ("DOTNET_PerfMapJitDumpPath=", hw_test_scratch (""), NULL);
  g_autoptr (GBytes) expected = read_file (self->assembly);
  g_autoptr (HwTestRecording) recording = NULL;
  g_autoptr (GBytes) written = NULL;
  g_auto (GStrv) arguments = NULL;
  double unnamed, in_stubs, truncated;

  g_strv_builder_add_many (builder, "--", "env", "DOTNET_PerfMapEnabled=3", folder, NULL);
  g_strv_builder_addv (builder, (const char **) command);
  arguments = g_strv_builder_end (builder);
  g_assert_no_errno (g_remove (self->assembly));
  recording = hw_test_recordv (self->setting, (const char *const *) arguments);
  hw_test_assert_recorded (recording, 0);
  written = read_file (self->assembly);
  g_assert_true (g_bytes_equal (written, expected));
  g_assert_cmpstr (recording->run->out, ==, "");

  /* A stub calls nothing, so one that seems to is a method whose name was missed. */
  unnamed = hw_test_share (recording->profile, "cpu", "\\[unknown|\\.dll\\+|\\[runtime stub\\];");
  in_stubs = hw_test_share (recording->profile, "cpu", "\\[runtime stub\\]$");
  truncated = hw_test_share (recording->profile, "cpu", "^\\[truncated\\]");
  g_test_message ("unnamed %.2f%%, stubs %.2f%%, truncated %.2f%%", unnamed, in_stubs, truncated);
  g_assert_cmpfloat (unnamed, <, 1);
  check_stubs (recording->profile);
  g_assert_cmpfloat (truncated, <, 2);
  g_assert_cmpfloat (hw_test_share (recording->profile, "cpu", "Microsoft\\.CodeAnalysis\\."), >,
                     20);
}

static void
write_file (const char *folder, const char *name, const char *text)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  g_assert_true (g_file_set_contents (path, text, -1, NULL));
}

/* With no package source, no telemetry and no check for updates, the SDK stays offline. */
static void
test_dotnet_run (const HwTestDotnet *self)
{
  const char *folder = hw_test_scratch ("project");
  g_autofree char *home = g_strconcat ("DOTNET_CLI_HOME=", folder, NULL);
  g_autofree char *launcher = realpath (self->launcher, NULL);
  g_autofree char *root = g_path_get_dirname (launcher);
  g_autofree char *root_variable = g_strconcat ("DOTNET_ROOT=", root, NULL);
  g_autofree char *project = g_markup_printf_escaped (
      "<Project Sdk='Microsoft.NET.Sdk'><PropertyGroup>"
      "<OutputType>Exe</OutputType><TargetFramework>net10.0</TargetFramework>"
      "<AllowUnsafeBlocks>true</AllowUnsafeBlocks><NuGetAudit>false</NuGetAudit>"
      "<RunAnalyzers>false</RunAnalyzers>"
      "</PropertyGroup><ItemGroup><Compile Include='%s'/></ItemGroup></Project>",
      self->source);
  g_autoptr (HwTestRecording) recording = NULL;

  g_assert_no_errno (g_mkdir (folder, 0755));
  write_file (folder, "Shop.csproj", project);
  write_file (folder, "NuGet.config",
              "<configuration><packageSources><clear/></packageSources></configuration>");
  recording = hw_test_record (
      self->setting, "--", "env", home, root_variable, "DOTNET_CLI_TELEMETRY_OPTOUT=1",
      "DOTNET_NOLOGO=1", "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1",
      "DOTNET_GENERATE_ASPNET_CERTIFICATE=false", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1",
      launcher, "run", "--disable-build-servers", "--project", folder, "--", "split", "200");

  hw_test_assert_recorded (recording, 0);
  g_assert_cmpint (hw_test_dotnet_get_ms (recording, "Shop\\.Program\\.Main;Shop\\.Work\\.Split"),
                   >, 100);
  g_assert_cmpint (hw_test_dotnet_get_ms (recording, "Microsoft\\.Build\\."), >, 0);
}

/* HW_TEST_ROUNDS says how often each runs. Every third round is in wall-clock mode, by turns with
 * the runtime sampler. */
static void
test_hard_cases (const HwTestDotnet *self)
{
  static const char *const cases[][2] = {
    { "async" }, { "server", "DOTNET_gcServer=1" }, { "unload" }, { "nulls" }
  };

  for (guint round = 0; round < hw_test_get_rounds (2); round++) {
    for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
      HwTestDotnet dotnet = *self;
      g_autoptr (HwTestRecording) recording = NULL;

      dotnet.suspends = round % 3 == 1 && (round / 3 + i) % 2 == 1;
      dotnet.setting |= round % 3 == 2 ? HW_TEST_DENY_PERF : 0;
      recording = hw_test_dotnet_record (&dotnet, round % 3 == 1 ? "--mode=wall" : NULL,
                                         cases[i][1], cases[i][0], "2", 0);
      g_assert_cmpint (hw_test_sum (recording->profile, "samples", "Shop\\.Program\\."), >, 0);
    }
  }
}

/* Faults that the runtime handles, and a runtime that starts another, while calls are counted. */
static void
test_exact_modes (const HwTestDotnet *self)
{
  static const char *const modes[][2] = { { "--mode=calls", "calls" },
                                          { "--mode=alloc", "allocations" },
                                          { "--mode=coverage", "calls" } };

  for (gsize i = 0; i < G_N_ELEMENTS (modes); i++) {
    g_autoptr (HwTestRecording) nulls =
        hw_test_dotnet_record (self, modes[i][0], NULL, "nulls", "2", 0);
    g_autoptr (HwTestRecording) parent =
        hw_test_dotnet_record (self, modes[i][0], NULL, "parent", NULL, 0);

    g_assert_cmpint (hw_test_sum (nulls->profile, modes[i][1], "Shop\\.Program\\.CatchNulls"), >,
                     0);
    g_assert_cmpint (hw_test_sum (parent->profile, modes[i][1], "Shop\\.Program\\.Main"), >, 0);
    if (g_str_equal (modes[i][1], "calls"))
      g_assert_cmpint (hw_test_sum (parent->profile, "calls", "Shop\\.Program\\.Main$"), ==, 2);
  }
}

void
hw_test_dotnet_add_real_tests (void)
{
  hw_test_dotnet_add_for (HW_TEST_RUNTIME_DOTNET10, "exact-modes", HW_TEST_AS_MOST_USERS,
                          test_exact_modes);
  hw_test_dotnet_add ("hard-cases", HW_TEST_AS_USER, test_hard_cases);
  hw_test_dotnet_add ("compiler", HW_TEST_PLAIN, test_compiler);
  hw_test_dotnet_add_for (HW_TEST_RUNTIME_DOTNET10, "dotnet-run", HW_TEST_DENY_PERF,
                          test_dotnet_run);
}
