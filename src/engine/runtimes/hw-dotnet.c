/* .NET's row in the table of runtimes. */

#include "config.h"

#include "engine/runtimes/hw-dotnet.h"

#include "engine/base/hw-host.h"
#include "engine/linux/hw-program.h"
#include "engine/runtimes/hw-assembly-program.h"
#include "engine/runtimes/hw-diagnostics.h"
#include "engine/runtimes/hw-hosted-program.h"
#include "engine/runtimes/hw-project.h"
#include "engine/runtimes/hw-runtime.h"
#include "unwind/runtimes/hw-pinvoke-hook.h"

#include <glib/gi18n.h>

#define OLDEST_DOTNET 6
#define CONFIG_SUFFIX ".runtimeconfig.json"

static const char *const root_variables[] = { "DOTNET_ROOT_X64", "DOTNET_ROOT" };
static const char *const usual_roots[] = { "/usr/share/dotnet", "/usr/lib/dotnet",
                                           "/usr/lib64/dotnet", "/usr/local/share/dotnet" };

static char *
find_in_root (const char *root)
{
  g_autofree char *path = NULL;

  if (root == NULL || !g_path_is_absolute (root))
    return NULL;
  path = g_build_filename (root, "dotnet", NULL);
  return hw_program_find (path, NULL, NULL, NULL);
}

static char *
find_by_variable (const HwCommandLine *command)
{
  char *path = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (root_variables) && path == NULL; i++)
    path = find_in_root (hw_command_line_get (command, root_variables[i]));
  return path;
}

/* Where packages and installers put it. An apphost looks here by itself. */
static char *
find_installed (void)
{
  g_autofree char *for_x64 = hw_host_locate ("/etc/dotnet/install_location_x64");
  g_autofree char *for_any = hw_host_locate ("/etc/dotnet/install_location");
  g_autofree char *registered = NULL;
  char *path = NULL;

  if (g_file_get_contents (for_x64, &registered, NULL, NULL) ||
      g_file_get_contents (for_any, &registered, NULL, NULL))
    path = find_in_root (g_strchomp (registered));
  for (gsize i = 0; i < G_N_ELEMENTS (usual_roots) && path == NULL; i++)
    path = find_in_root (usual_roots[i]);
  return path;
}

char *
hw_dotnet_find (const HwCommandLine *command, GError **error)
{
  const char *home = hw_command_line_get (command, "HOME");
  g_autofree char *own_root = home != NULL ? g_build_filename (home, ".dotnet", NULL) : NULL;
  char *path = hw_hosted_program_find_host (command, "dotnet");

  path = path != NULL ? path : find_by_variable (command);
  path = path != NULL ? path : find_installed ();
  path = path != NULL ? path : find_in_root (own_root);
  if (path == NULL)
    hw_program_refuse (
        error, HW_ERROR_NOT_RUNNABLE,
        _ ("Cannot run “%s”: it needs .NET, which was not found. Install .NET, put “dotnet” on PATH, or set DOTNET_ROOT."),
        command->arguments[0]);
  return path;
}

static gboolean
exists (const char *stem, const char *suffix)
{
  g_autofree char *path = g_strconcat (stem, suffix, NULL);

  return hw_host_test (path, G_FILE_TEST_EXISTS);
}

static gboolean
start_assembly (HwCommandLine *command, const char *file, GError **error)
{
  g_autoptr (HwAssembly) assembly = hw_assembly_program_open (command, file, error);
  const char *dot = strrchr (file, '.');
  g_autofree char *stem =
      dot != NULL && strchr (dot, '/') == NULL ? g_strndup (file, dot - file) : g_strdup (file);
  char *dotnet;

  if (assembly == NULL)
    return TRUE;
  if (assembly->target != HW_ASSEMBLY_FOR_FRAMEWORK && exists (stem, CONFIG_SUFFIX)) {
    if ((dotnet = hw_dotnet_find (command, error)) != NULL)
      hw_hosted_program_set_host (command, dotnet, NULL, file);
    return TRUE;
  }
  if (assembly->target != HW_ASSEMBLY_FOR_DOTNET)
    return FALSE;

  hw_program_refuse (
      error, HW_ERROR_NOT_RUNNABLE,
      _ ("Cannot run “%s”: .NET needs its .runtimeconfig.json file beside it. Choose the copy in the build’s “bin” folder."),
      command->arguments[0]);
  return TRUE;
}

/* The launcher of a .NET program must find .NET. */
static gboolean
start_apphost (HwCommandLine *command, const char *file, GError **error)
{
  g_autofree char *real = hw_host_resolve (file);
  g_autofree char *folder = g_path_get_dirname (real != NULL ? real : file);
  g_autofree char *known = NULL;
  g_autofree char *dotnet = NULL;
  g_autofree char *real_dotnet = NULL;
  g_autofree char *root = NULL;

  if (real == NULL || !exists (real, ".dll") || !exists (real, CONFIG_SUFFIX) ||
      exists (folder, "/libhostfxr.so"))
    return FALSE;
  if ((known = find_by_variable (command)) != NULL || (known = find_installed ()) != NULL)
    return TRUE;

  /* An apphost does not look on PATH. */
  dotnet = hw_dotnet_find (command, error);
  real_dotnet = dotnet != NULL ? hw_host_resolve (dotnet) : NULL;
  root = real_dotnet != NULL ? g_path_get_dirname (real_dotnet) : NULL;
  if (root != NULL && exists (root, "/host/fxr"))
    hw_command_line_set (command, "DOTNET_ROOT", root);
  return TRUE;
}

static gboolean
is_program (const char *file)
{
  return hw_project_is_file (file) || hw_assembly_program_is_likely (file);
}

static gboolean
start (HwCommandLine *command, const char *file, GError **error)
{
  if (hw_assembly_program_is_likely (file))
    return start_assembly (command, file, error);
  return command->program != NULL && start_apphost (command, file, error);
}

/* Every version reads CORECLR_@name. From .NET 11 on, DOTNET_@name comes first. */
static const char *
get_profiler_variable (char **environment, const char *name, gboolean is_new)
{
  g_autofree char *older = g_strconcat ("CORECLR_", name, NULL);
  g_autofree char *newer = g_strconcat ("DOTNET_", name, NULL);
  const char *value = is_new ? g_environ_getenv (environment, newer) : NULL;

  return value != NULL && *value != '\0' ? value : g_environ_getenv (environment, older);
}

static gboolean
has_other_profiler (char **environment, gboolean is_new)
{
  const char *enabled = get_profiler_variable (environment, "ENABLE_PROFILING", is_new);
  const char *class = get_profiler_variable (environment, "PROFILER", is_new);

  return enabled != NULL && g_ascii_strtoull (enabled, NULL, 16) != 0 && class != NULL &&
         class[0] != '\0' && !g_str_equal (class, HW_CORECLR_CLASS);
}

/* The runtime takes one profiler, and one that the user has chosen stays. */
static void
offer_agent (HwCommandLine *command, const char *agent, const HwSettings *settings)
{
  static const char *const overrides[] = {
    "CORECLR_PROFILER_PATH_64", "CORECLR_PROFILER_PATH_32", "DOTNET_ENABLE_PROFILING",
    "DOTNET_PROFILER",          "DOTNET_PROFILER_PATH",     "DOTNET_PROFILER_PATH_64",
    "DOTNET_PROFILER_PATH_32",
  };

  /* .NET would turn a last call into a jump or a loop, once the method is hot. */
  if ((settings->modes & (HW_MODE_CALLS | HW_MODE_COVERAGE)) != 0) {
    hw_command_line_set (command, "DOTNET_TailCallOpt", "0");
    hw_command_line_set (command, "DOTNET_TailCallLoopOpt", "0");
  }
  if (has_other_profiler (command->environment, FALSE) ||
      has_other_profiler (command->environment, TRUE))
    return;

  hw_command_line_set (command, "CORECLR_ENABLE_PROFILING", "1");
  hw_command_line_set (command, "CORECLR_PROFILER", HW_CORECLR_CLASS);
  hw_command_line_set (command, "CORECLR_PROFILER_PATH", agent);
  for (gsize i = 0; i < G_N_ELEMENTS (overrides); i++)
    command->environment = g_environ_unsetenv (command->environment, overrides[i]);
}

static char *
explain_silence (const HwSilence *silence)
{
  static const char *const switches[] = { "DOTNET_EnableDiagnostics", "COMPlus_EnableDiagnostics",
                                          "DOTNET_EnableDiagnostics_Profiler",
                                          "COMPlus_EnableDiagnostics_Profiler" };
  static const char framework[] = "/Microsoft.NETCore.App/";
  const char *class = get_profiler_variable (silence->environment, "PROFILER", TRUE);
  const char *version = strstr (silence->path, framework);

  for (gsize i = 0; i < G_N_ELEMENTS (switches); i++) {
    if (g_strcmp0 (g_environ_getenv (silence->environment, switches[i]), "0") == 0)
      return g_strdup_printf (_ ("Diagnostics are turned off. Remove %s=0."), switches[i]);
  }
  if ((class != NULL && !g_str_equal (class, HW_CORECLR_CLASS)) ||
      get_profiler_variable (silence->environment, "PROFILER_PATH_64", TRUE) != NULL)
    return g_strdup (_ (
        "Another profiler is set, and .NET loads only one. Remove the CORECLR_ and DOTNET_PROFILER variables."));
  if (version != NULL && g_ascii_strtoull (version + strlen (framework), NULL, 10) < OLDEST_DOTNET)
    return g_strdup_printf (_ ("The runtime is too old. Use .NET %d or later."), OLDEST_DOTNET);
  if (silence->is_own_environment &&
      (class == NULL ||
       g_strcmp0 (g_environ_getenv (silence->environment, "CORECLR_ENABLE_PROFILING"), "1") != 0))
    return g_strdup (_ ("Whatever started it removed the CORECLR_ variables. Let it keep them."));
  return g_strdup (_ (
      "Check that diagnostics are not turned off in its runtimeconfig.json or its environment, and that no other profiler is set."));
}

const HwRuntime hw_dotnet_runtime = {
  .title = ".NET",
  /* A program published as one file has the runtime inside it, and is known by its code heap. */
  .files = (const char *const[]){ "libcoreclr.so", "memfd:doublemapper", NULL },
  .is_program = is_program,
  .start = start,
  .naming_variable = "DOTNET_PerfMapEnabled",
  .naming_flags = "3",
  .id = HW_RUNTIME_DOTNET,
  /* CoreCLR reports every method, but not the few instructions that it puts between them. */
  .jit = { .stub_name = "[runtime stub]", .blocked_hook = &hw_pinvoke_hook },
  .samples_waits = TRUE,
  .counts_calls = TRUE,
  .offer_agent = offer_agent,
  .is_listening = hw_diagnostics_is_listening,
  .explain_silence = explain_silence,
};
