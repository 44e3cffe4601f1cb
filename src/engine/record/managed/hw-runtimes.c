#include "config.h"

#include "engine/record/managed/hw-runtimes.h"

#include "engine/base/hw-error.h"
#include "engine/base/hw-host.h"
#include "engine/record/hw-program.h"
#include "engine/record/managed/hw-diagnostics.h"
#include "engine/record/remote/hw-process-facts.h"
#include "engine/symbols/managed/hw-assembly.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <unistd.h>

#define CONFIG_SUFFIX ".runtimeconfig.json"

static const char *const root_variables[] = { "DOTNET_ROOT_X64", "DOTNET_ROOT" };
static const char *const usual_roots[] = { "/usr/share/dotnet", "/usr/lib/dotnet",
                                           "/usr/lib64/dotnet", "/usr/local/share/dotnet" };

gboolean
hw_runtimes_may_be_assembly (const char *file)
{
  g_autofree char *path = hw_host_locate (file);
  int fd = g_file_test (path, G_FILE_TEST_IS_REGULAR) ? open (path, O_RDONLY | O_CLOEXEC) : -1;
  char head[2] = { 0 };
  gboolean found = fd >= 0 && read (fd, head, sizeof head) == 2 && memcmp (head, "MZ", 2) == 0;

  if (fd >= 0)
    close (fd);
  return found;
}

/* A relative place on PATH is not searched: the program may run in another folder. */
static char *
find_on_path (const HwPlan *plan, const char *name)
{
  g_autofree char *path =
      hw_program_find (name, NULL, g_environ_getenv (plan->environment, "PATH"), NULL);

  return path != NULL && g_path_is_absolute (path) ? g_steal_pointer (&path) : NULL;
}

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
find_by_variable (const HwPlan *plan)
{
  char *path = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (root_variables) && path == NULL; i++)
    path = find_in_root (g_environ_getenv (plan->environment, root_variables[i]));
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

static char *
find_dotnet (const HwPlan *plan, GError **error)
{
  const char *home = g_environ_getenv (plan->environment, "HOME");
  g_autofree char *own_root = home != NULL ? g_build_filename (home, ".dotnet", NULL) : NULL;
  char *path = find_on_path (plan, "dotnet");

  path = path != NULL ? path : find_by_variable (plan);
  path = path != NULL ? path : find_installed ();
  path = path != NULL ? path : find_in_root (own_root);
  if (path == NULL)
    hw_program_refuse (
        error, HW_ERROR_NOT_RUNNABLE,
        _ ("Cannot run “%s”: it needs .NET, which was not found. Install .NET, put “dotnet” on PATH, or set DOTNET_ROOT."),
        plan->arguments[0]);
  return path;
}

static char *
find_mono (const HwPlan *plan, GError **error)
{
  char *path = find_on_path (plan, "mono");

  if (path == NULL)
    hw_program_refuse (
        error, HW_ERROR_NOT_RUNNABLE,
        _ ("Cannot run “%s”: it needs Mono, which was not found. Install Mono, or put “mono” on PATH."),
        plan->arguments[0]);
  return path;
}

static gboolean
exists (const char *stem, const char *suffix)
{
  g_autofree char *path = g_strconcat (stem, suffix, NULL);

  return hw_host_test (path, G_FILE_TEST_EXISTS);
}

static HwAssembly *
open_program (const char *file, const char *name, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (HwAssembly) assembly = hw_assembly_open (file, -1, &failure);

  if (g_error_matches (failure, HW_ERROR, HW_ERROR_UNKNOWN_FORMAT))
    hw_program_refuse (
        error, HW_ERROR_NOT_RUNNABLE,
        _ ("Cannot run “%s”: it is a Windows program, not an assembly. If it is written for .NET, choose its .dll."),
        name);
  else if (failure != NULL)
    g_set_error_literal (error, HW_ERROR, HW_ERROR_NOT_RUNNABLE, failure->message);
  else if (assembly->entry_point == 0)
    hw_program_refuse (
        error, HW_ERROR_NOT_RUNNABLE,
        _ ("Cannot run “%s”: it is a library, with no entry point. Choose the program that uses it."),
        name);
  else
    return g_steal_pointer (&assembly);
  return NULL;
}

static char *
find_runtime (const HwPlan *plan, const HwAssembly *assembly, const char *file, GError **error)
{
  const char *dot = strrchr (file, '.');
  g_autofree char *stem =
      dot != NULL && strchr (dot, '/') == NULL ? g_strndup (file, dot - file) : g_strdup (file);

  if (assembly->target != HW_TARGET_FRAMEWORK && exists (stem, CONFIG_SUFFIX))
    return find_dotnet (plan, error);
  if (assembly->target != HW_TARGET_DOTNET)
    return find_mono (plan, error);

  hw_program_refuse (
      error, HW_ERROR_NOT_RUNNABLE,
      _ ("Cannot run “%s”: .NET needs its .runtimeconfig.json file beside it. Choose the copy in the build’s “bin” folder."),
      plan->arguments[0]);
  return NULL;
}

gboolean
hw_runtimes_plan_assembly (HwPlan *plan, const char *file, GError **error)
{
  g_autoptr (HwAssembly) assembly = open_program (file, plan->arguments[0], error);
  g_autoptr (GStrvBuilder) arguments = g_strv_builder_new ();
  g_autofree char *absolute = g_canonicalize_filename (file, NULL);

  plan->program = assembly != NULL ? find_runtime (plan, assembly, file, error) : NULL;
  if (plan->program == NULL)
    return FALSE;

  g_strv_builder_add_many (arguments, plan->program, absolute, NULL);
  g_strv_builder_addv (arguments, (const char **) plan->arguments + 1);
  g_strfreev (plan->arguments);
  plan->arguments = g_strv_builder_end (arguments);
  return TRUE;
}

gboolean
hw_runtimes_plan_apphost (HwPlan *plan, const char *file, GError **error)
{
  g_autofree char *real = hw_host_resolve (file);
  g_autofree char *folder = g_path_get_dirname (real != NULL ? real : file);
  g_autofree char *known = NULL;
  g_autofree char *dotnet = NULL;
  g_autofree char *real_dotnet = NULL;
  g_autofree char *root = NULL;

  if (real == NULL || !exists (real, ".dll") || !exists (real, CONFIG_SUFFIX) ||
      exists (folder, "/libhostfxr.so"))
    return TRUE;
  if ((known = find_by_variable (plan)) != NULL || (known = find_installed ()) != NULL)
    return TRUE;

  /* An apphost does not look on PATH. */
  dotnet = find_dotnet (plan, error);
  real_dotnet = dotnet != NULL ? hw_host_resolve (dotnet) : NULL;
  root = real_dotnet != NULL ? g_path_get_dirname (real_dotnet) : NULL;
  if (root != NULL && exists (root, "/host/fxr"))
    hw_plan_set (plan, "DOTNET_ROOT", root);
  return dotnet != NULL;
}

gboolean
hw_runtimes_plan_attach (HwPlan *plan, const HwOptions *options, GError **error)
{
  gboolean is_dotnet = hw_diagnostics_is_dotnet (options->pid);
  g_autofree char *maps = NULL;

  if (plan->sampler == HW_SAMPLER_AUTO)
    plan->sampler = is_dotnet ? HW_SAMPLER_AGENT : HW_SAMPLER_KERNEL;
  if (is_dotnet || plan->sampler != HW_SAMPLER_AGENT)
    return TRUE;

  /* One that is exiting looks like nothing, and the source will say so. */
  maps = hw_process_read (options->pid, "maps", NULL);
  if (maps == NULL || maps[0] == '\0')
    return TRUE;

  g_set_error (
      error, HW_ERROR, HW_ERROR_UNSUPPORTED,
      options->modes == HW_MODE_CPU
          ? _ ("Cannot attach to %u with the agent: only a .NET process can load it once it is running, and this is not one. Leave out --sampler, or have Hotwick start the program.")
          : _ ("Cannot attach to %u in this mode: it needs the agent, which only a .NET process can load once it is running. Measure CPU time, or have Hotwick start the program."),
      options->pid);
  return FALSE;
}
