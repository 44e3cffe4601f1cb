#include "support/hw-test-managed.h"

#include "support/hw-test-run.h"

#include <glib/gstdio.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

static const struct {
  const char *name;
  const char *variable;
  const char *major;
} runtimes[HW_TEST_N_RUNTIMES] = {
  [HW_TEST_RUNTIME_DOTNET10] = { "dotnet10", "HW_TEST_DOTNET10", "10" },
  [HW_TEST_RUNTIME_DOTNET8] = { "dotnet8", "HW_TEST_DOTNET8", "8" },
  [HW_TEST_RUNTIME_MONO] = { "mono" },
};

const char *
hw_test_runtime_get_name (HwTestRuntime runtime)
{
  return runtimes[runtime].name;
}

void
hw_test_add_for_runtimes (const char *suite, const char *name, HwTestRuntime end,
                          GTestDataFunc test)
{
  for (HwTestRuntime runtime = 0; runtime < end; runtime++) {
    g_autofree char *path = g_strdup_printf ("/%s/%s/%s", suite, runtimes[runtime].name, name);

    g_test_add_data_func (path, GINT_TO_POINTER (runtime), test);
  }
}

const char *
hw_test_need_runtime (HwTestRuntime runtime)
{
  g_autofree char *mono = NULL;
  const char *launcher;

  if (runtime == HW_TEST_RUNTIME_MONO) {
    if (!hw_test_need_program ("mono") || !hw_test_need_program ("mcs"))
      return NULL;
    mono = g_find_program_in_path ("mono");
    return g_intern_string (mono);
  }

  launcher = g_getenv (runtimes[runtime].variable);
  if (launcher == NULL || !g_file_test (launcher, G_FILE_TEST_IS_EXECUTABLE)) {
    hw_test_missing (runtimes[runtime].variable);
    return NULL;
  }
  return g_intern_string (launcher);
}

/* Returns the paths that match @format, with the major version put in, below the launcher's folder.
 */
static GStrv
find_installed (HwTestRuntime runtime, const char *format)
{
  g_autofree char *launcher = realpath (hw_test_need_runtime (runtime), NULL);
  g_autofree char *root = g_path_get_dirname (launcher);
  g_autofree char *relative = g_strdup_printf (format, runtimes[runtime].major);
  g_autofree char *pattern = g_build_filename (root, relative, NULL);
  glob_t found;
  GStrv paths;

  if (glob (pattern, 0, NULL, &found) != 0)
    g_error ("Nothing matches %s", pattern);
  paths = g_strdupv (found.gl_pathv);
  globfree (&found);
  return paths;
}

const char *
hw_test_find_core_library (HwTestRuntime runtime)
{
  g_auto (GStrv) paths = NULL;

  if (hw_test_need_runtime (runtime) == NULL)
    return NULL;
  paths = find_installed (runtime,
                          runtime == HW_TEST_RUNTIME_MONO
                              ? "../lib/mono/4.5/mscorlib.dll"
                              : "shared/Microsoft.NETCore.App/%s.*/System.Private.CoreLib.dll");
  return g_intern_string (paths[0]);
}

static void
add_references (HwTestRuntime runtime, const char *pack_format, GPtrArray *argv)
{
  g_auto (GStrv) packs = find_installed (runtime, pack_format);
  g_autoptr (GDir) references = g_dir_open (packs[0], 0, NULL);
  const char *name;

  while ((name = g_dir_read_name (references)) != NULL) {
    if (g_str_has_suffix (name, ".dll"))
      g_ptr_array_add (argv, g_strdup_printf ("-r:%s/%s", packs[0], name));
  }
}

static void
add_roslyn (HwTestRuntime runtime, GPtrArray *argv)
{
  g_auto (GStrv) compilers = find_installed (runtime, "sdk/%s.*/Roslyn/bincore/csc.dll");

  g_ptr_array_add (argv, g_strdup (hw_test_need_runtime (runtime)));
  g_ptr_array_add (argv, g_strdup (compilers[0]));
  g_ptr_array_add (argv, g_strdup ("-nologo"));
  g_ptr_array_add (argv, g_strdup ("-debug:portable"));
  add_references (runtime, "packs/Microsoft.NETCore.App.Ref/%s.*/ref/net*", argv);
}

static void
write_runtime_config (HwTestRuntime runtime, const char *stem, const char *framework)
{
  g_autofree char *path = g_strconcat (stem, ".runtimeconfig.json", NULL);
  g_autofree char *text =
      g_strdup_printf ("{ \"runtimeOptions\": {\n"
                       "  \"framework\": { \"name\": \"%s\", \"version\": \"%s.0.0\" },\n"
                       "  \"configProperties\": { \"System.Globalization.Invariant\": true } } }\n",
                       framework, runtimes[runtime].major);

  g_assert_true (g_file_set_contents (path, text, -1, NULL));
}

GStrv
hw_test_get_compile_command (HwTestRuntime runtime, const char *source, const char *const *options,
                             const char *output)
{
  GPtrArray *argv = g_ptr_array_new_null_terminated (0, g_free, TRUE);

  if (runtime == HW_TEST_RUNTIME_MONO) {
    g_ptr_array_add (argv, g_strdup ("mcs"));
    g_ptr_array_add (argv, g_strdup ("-debug"));
  } else {
    add_roslyn (runtime, argv);
  }
  g_ptr_array_add (argv, g_strdup ("-optimize+"));
  g_ptr_array_add (argv, g_strdup ("-unsafe"));
  g_ptr_array_add (argv, g_strconcat ("-out:", output, NULL));
  for (; options != NULL && *options != NULL; options++)
    g_ptr_array_add (argv, g_strdup (*options));
  g_ptr_array_add (argv, g_canonicalize_filename (source, NULL));
  return (GStrv) g_ptr_array_free (argv, FALSE);
}

static void
compile (HwTestRuntime runtime, const char *source, const char *const *options, const char *output)
{
  g_auto (GStrv) argv = hw_test_get_compile_command (runtime, source, options, output);
  g_autoptr (HwTestRun) run = hw_test_runv ((const char *const *) argv);

  if (run->status != 0)
    g_error ("Cannot compile %s:\n%s%s", source, run->out, run->err);
}

const char *
hw_test_compile_csharp (HwTestRuntime runtime, const char *source, const char *const *options)
{
  g_autofree char *joined = options != NULL ? g_strjoinv (" ", (char **) options) : NULL;
  g_autofree char *request = g_strconcat (source, " ", joined, NULL);
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, request, -1);
  g_autofree char *folder = g_strdup_printf ("%s-%.12s", runtimes[runtime].name, digest);
  g_autofree char *name = g_path_get_basename (source);
  g_autofree char *stem = NULL;
  g_autofree char *output = NULL;

  g_assert_true (g_str_has_suffix (name, ".cs"));
  if (hw_test_need_runtime (runtime) == NULL)
    return NULL;

  name[strlen (name) - strlen (".cs")] = '\0';
  stem = g_build_filename (hw_test_scratch (folder), name, NULL);
  output = g_strconcat (stem, runtime == HW_TEST_RUNTIME_MONO ? ".exe" : ".dll", NULL);
  if (!g_file_test (output, G_FILE_TEST_EXISTS)) {
    g_assert_no_errno (g_mkdir_with_parents (hw_test_scratch (folder), 0755));
    compile (runtime, source, options, output);
    if (runtime != HW_TEST_RUNTIME_MONO)
      write_runtime_config (runtime, stem, "Microsoft.NETCore.App");
  }
  return g_intern_string (output);
}

const char *
hw_test_compile_web (HwTestRuntime runtime, const char *source)
{
  g_autoptr (GPtrArray) options = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  g_autofree char *stem = NULL;
  g_autoptr (HwTestRun) listing = NULL;
  const char *assembly;

  if (hw_test_need_runtime (runtime) == NULL)
    return NULL;
  listing = hw_test_run (hw_test_need_runtime (runtime), "--list-runtimes");
  if (strstr (listing->out, "Microsoft.AspNetCore.App") == NULL) {
    hw_test_missing ("ASP.NET Core");
    return NULL;
  }

  add_references (runtime, "packs/Microsoft.AspNetCore.App.Ref/%s.*/ref/net*", options);
  assembly = hw_test_compile_csharp (runtime, source, (const char *const *) options->pdata);
  stem = g_strndup (assembly, strlen (assembly) - strlen (".dll"));
  write_runtime_config (runtime, stem, "Microsoft.AspNetCore.App");
  return assembly;
}

guint
hw_test_get_rounds (guint usual)
{
  const char *wanted = g_getenv ("HW_TEST_ROUNDS");

  return wanted != NULL ? g_ascii_strtoull (wanted, NULL, 10) : usual;
}

void
hw_test_confine_sdk (void)
{
  g_setenv ("DOTNET_CLI_HOME", hw_test_scratch (""), TRUE);
  g_setenv ("DOTNET_CLI_TELEMETRY_OPTOUT", "1", TRUE);
  g_setenv ("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "1", TRUE);
  g_setenv ("DOTNET_GENERATE_ASPNET_CERTIFICATE", "false", TRUE);
  g_setenv ("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1", TRUE);
}

static void
put_on_path (const char *launcher)
{
  g_autofree char *folder = g_path_get_dirname (launcher);
  g_autofree char *path = g_strconcat (folder, ":", g_getenv ("PATH"), NULL);

  g_setenv ("PATH", path, TRUE);
}

const char *
hw_test_write_project (HwTestRuntime runtime, const char *name, const char *source)
{
  g_autofree char *project = g_strdup_printf (
      "<Project Sdk='Microsoft.NET.Sdk'><PropertyGroup><OutputType>Exe</OutputType>"
      "<TargetFramework>net%s.0</TargetFramework><RunAnalyzers>false</RunAnalyzers>"
      "<NuGetAudit>false</NuGetAudit></PropertyGroup></Project>",
      runtimes[runtime].major);
  g_autofree char *project_name = g_strdup_printf ("%s/%s.csproj", name, name);
  g_autofree char *source_name = g_build_filename (name, "Program.cs", NULL);
  g_autofree char *feeds_name = g_build_filename (name, "NuGet.config", NULL);

  if (hw_test_need_runtime (runtime) == NULL)
    return NULL;
  hw_test_confine_sdk ();
  put_on_path (hw_test_need_runtime (runtime));
  hw_test_scratch_write (source_name, source);
  hw_test_scratch_write (
      feeds_name, "<configuration><packageSources><clear/></packageSources></configuration>");
  return hw_test_scratch_write (project_name, project);
}
