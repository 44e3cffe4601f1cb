/* Coverage, names and own code of a project that the real SDK builds and publishes. */

#include "calls/hw-test-calls.h"
#include "support/hw-test-managed.h"
#include "wire/hw-code-paths.h"

#include <glib/gstdio.h>

#define NOT_RUN "^(Receipt|Till\\.Unused|Till\\.Forgotten)"
#define GENERATED                                                                                  \
  "<>|Equals|GetHashCode|ToString|PrintMembers|Deconstruct|Clone|Equality|operator|Opened|Attribute"

typedef struct {
  const char *launcher;
  const char *folder;
} Project;

static const char *
get_source (const char *name)
{
  return g_test_get_filename (G_TEST_DIST, "dotnet", name, NULL);
}

static const char *
locate (const Project *self, const char *name)
{
  g_autofree char *path = g_build_filename (self->folder, name, NULL);

  return g_intern_string (path);
}

static void
write_file (const Project *self, const char *name, const char *text)
{
  g_assert_true (g_file_set_contents (locate (self, name), text, -1, NULL));
}

static void
assert_runs (HwTestRun *run)
{
  if (run->status != 0)
    g_error ("%s%s", run->out, run->err);
  hw_test_run_free (run);
}

static void
make_package (const Project *self, HwTestRuntime runtime)
{
  g_auto (GStrv) compile = hw_test_get_compile_command (
      runtime, get_source ("Pricing.cs"), (const char *[]){ "-target:library", NULL },
      locate (self, "feed/lib/net8.0/Pricing.dll"));

  g_assert_no_errno (g_mkdir_with_parents (locate (self, "feed/lib/net8.0"), 0755));
  assert_runs (hw_test_runv ((const char *const *) compile));
  write_file (self, "feed/Rates.nuspec",
              "<package><metadata><id>Rates</id><version>1.0.0</version><authors>None</authors>"
              "<description>None</description></metadata></package>");
  assert_runs (hw_test_run ("python3", "-m", "zipfile", "-c",
                            locate (self, "feed/Rates.1.0.0.nupkg"),
                            locate (self, "feed/Rates.nuspec"), locate (self, "feed/lib")));
}

/* Builds into plain/, and publishes that as one file into single/. */
static void
publish (const Project *self, HwTestRuntime runtime)
{
  g_autofree char *project = g_markup_printf_escaped (
      "<Project Sdk='Microsoft.NET.Sdk'><PropertyGroup>"
      "<OutputType>Exe</OutputType><TargetFramework>net%s.0</TargetFramework>"
      "<Configuration>Release</Configuration><OutDir>plain/</OutDir><PublishDir>single/</PublishDir>"
      "<PublishSingleFile>true</PublishSingleFile><SelfContained>false</SelfContained>"
      "<UseCurrentRuntimeIdentifier>true</UseCurrentRuntimeIdentifier>"
      "<EnableSingleFileAnalyzer>false</EnableSingleFileAnalyzer><RunAnalyzers>false</RunAnalyzers>"
      "<NuGetAudit>false</NuGetAudit></PropertyGroup><ItemGroup><Compile Include='%s'/>"
      "<PackageReference Include='Rates' Version='1.0.0'/></ItemGroup></Project>",
      runtime == HW_TEST_RUNTIME_DOTNET10 ? "10" : "8", get_source ("Published.cs"));

  make_package (self, runtime);
  write_file (self, "Till.csproj", project);
  write_file (self, "NuGet.config",
              "<configuration><packageSources><clear/><add key='feed' value='feed'/>"
              "</packageSources></configuration>");
  assert_runs (hw_test_run (self->launcher, "publish", "--disable-build-servers",
                            locate (self, "Till.csproj")));
}

/* Returns FALSE if the runtime is missing. */
static gboolean
prepare (Project *self, gconstpointer data)
{
  HwTestRuntime runtime = GPOINTER_TO_INT (data);
  const char *launcher = hw_test_need_runtime (runtime);
  g_autofree char *real = NULL;
  g_autofree char *root = NULL;

  if (launcher == NULL)
    return FALSE;
  real = realpath (launcher, NULL);
  root = g_path_get_dirname (real);
  *self = (Project){ launcher, hw_test_scratch (hw_test_runtime_get_name (runtime)) };
  g_setenv ("DOTNET_ROOT", root, TRUE);
  g_setenv ("DOTNET_CLI_HOME", self->folder, TRUE);
  g_setenv ("NUGET_PACKAGES", locate (self, "packages"), TRUE);
  if (!g_file_test (self->folder, G_FILE_TEST_EXISTS))
    publish (self, runtime);
  return TRUE;
}

/* Takes @recording, and returns its lcov text. */
static char *
report_coverage (HwTestRecording *recording)
{
  g_autoptr (HwTestRun) run = hw_test_run (hw_test_built ("src/cli/hotwick-cli"), "export",
                                           recording->path, "--format=lcov", "-o", "-");

  hw_test_assert_recorded (recording, 0);
  g_assert_cmpint (run->status, ==, 0);
  hw_assert_calls (recording, "^Till\\.Ring$", 1);
  hw_assert_calls (recording, NOT_RUN, 0);
  /* Each of these has a row for the method, and one for its line. */
  g_assert_cmpuint (hw_test_count_rows (recording, "^Till\\.Unused$"), ==, 2);
  g_assert_cmpuint (hw_test_count_rows (recording, "^Till\\.Forgotten"), ==, 4);
  g_assert_cmpuint (hw_test_count_rows (recording, "^Receipt\\.Total\\.get$"), ==, 2);
  g_assert_cmpuint (hw_test_count_rows (recording, "^(?!Till\\.|Receipt\\.)"), ==, 0);
  g_assert_cmpuint (hw_test_count_rows (recording, GENERATED), ==, 0);
  hw_test_recording_free (recording);
  return g_steal_pointer (&run->out);
}

#define cover(...)                                                                                 \
  report_coverage (hw_test_record (HW_TEST_DENY_PERF, "--mode=coverage", "--", __VA_ARGS__))

static void
test_coverage (gconstpointer runtime)
{
  g_autofree char *plain = NULL;
  g_autofree char *single = NULL;
  g_autofree char *through_sdk = NULL;
  Project project;

  if (!prepare (&project, runtime))
    return;
  plain = cover (locate (&project, "plain/Till"));
  /* Main, Ring, Items and Pay run. Unused, Forgotten and the record's own members do not. */
  hw_assert_contains (plain, "FNH:4\n");
  g_assert_null (strstr (plain, "FNF:4\n"));
  single = cover (locate (&project, "single/Till"));
  g_assert_cmpstr (single, ==, plain);
  if (GPOINTER_TO_INT (runtime) != HW_TEST_RUNTIME_DOTNET10)
    return;
  through_sdk = cover (project.launcher, "run", "--no-build", "--project", project.folder);
  g_assert_cmpstr (through_sdk, ==, plain);
}

static HwCodeKind
get_kind (const HwProfile *profile, const char *name)
{
  for (guint32 i = 0; i < profile->n_modules; i++) {
    if (g_str_equal (profile->strings[profile->modules[i].name], name))
      return profile->modules[i].kind;
  }
  return HW_CODE_UNKNOWN;
}

static gboolean
has_busy_line (const HwProfile *profile)
{
  g_autofree char *text = NULL;
  guint line = 1;

  g_assert_true (g_file_get_contents (get_source ("Published.cs"), &text, NULL, NULL));
  for (const char *at = strstr (text, "// the busy line"); at > text; at--)
    line += *at == '\n';
  for (guint32 i = 0; i < profile->n_locations; i++) {
    const HwLocation *location = &profile->locations[i];

    if (location->line == line &&
        g_str_equal (profile->strings[profile->functions[location->function].signature],
                     "static void Till.Ring()"))
      return TRUE;
  }
  return FALSE;
}

static void
test_own_code (gconstpointer runtime)
{
  static const char *const programs[] = { "plain/Till", "single/Till" };
  Project project;

  if (!prepare (&project, runtime))
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (programs); i++) {
    g_autoptr (HwTestRecording) recording = hw_test_expect_success (
        hw_test_record (HW_TEST_DENY_PERF, "--", locate (&project, programs[i])));
    g_autoptr (HwTestRun) own =
        hw_test_run (hw_test_built ("src/cli/hotwick-cli"), "export", recording->path, "--own-code",
                     "--format=folded", "-o", "-");
    const HwProfile *profile = recording->profile;

    g_assert_cmpint (hw_test_sum (profile, "cpu", "Till\\.Main;Till\\.Ring;Pricing\\.Rates"), >, 0);
    g_assert_true (has_busy_line (profile));
    g_assert_cmpint (get_kind (profile, "Till.dll"), ==, HW_CODE_MANAGED);
    g_assert_cmpint (get_kind (profile, "Pricing.dll"), ==, HW_CODE_MANAGED_LIBRARY);
    g_assert_cmpint (get_kind (profile, "Till"), ==, HW_CODE_LIBRARY);
    hw_assert_contains (own->out, "Till.Main;Till.Ring ");
    g_assert_null (strstr (own->out, "Pricing"));
    g_assert_null (strstr (own->out, "Till+"));
  }
}

static void
test_paths (void)
{
  g_assert_true (hw_path_is_managed_library ("/opt/shop/FSharp.Core.dll"));
  g_assert_true (hw_path_is_managed_library ("/usr/lib/dotnet/sdk/8.0.408/MSBuild.dll"));
  g_assert_true (hw_path_is_managed_library ("/opt/shop/runtimes/unix/lib/net8.0/Rates.dll"));
  g_assert_true (hw_path_is_in_dotnet_package ("/opt/shop/runtimes/linux-x64/native/librates.so"));
  g_assert_false (hw_path_is_managed_library ("/opt/sdk/1.2.3/Shop.dll"));
  g_assert_false (hw_path_is_managed_library ("/opt/runtimes/shop/bin/Shop.dll"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  hw_test_confine_sdk ();
  for (HwTestRuntime runtime = 0; runtime < HW_TEST_RUNTIME_MONO; runtime++) {
    const char *name = hw_test_runtime_get_name (runtime);
    g_autofree char *coverage = g_strdup_printf ("/published/%s/coverage", name);
    g_autofree char *own_code = g_strdup_printf ("/published/%s/own-code", name);

    g_test_add_data_func (own_code, GINT_TO_POINTER (runtime), test_own_code);
    g_test_add_data_func (coverage, GINT_TO_POINTER (runtime), test_coverage);
  }
  g_test_add_func ("/published/paths", test_paths);
  return g_test_run ();
}
