#include "config.h"

#include "engine/runtimes/hw-python-program.h"

#include "engine/base/hw-host.h"
#include "engine/linux/hw-program.h"
#include "engine/runtimes/hw-hosted-program.h"

#include <glib/gi18n.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const environment_names[] = { ".venv", "venv", "env", ".env" };
static const char *const project_files[] = { "pyproject.toml", "setup.py", "requirements.txt",
                                             ".git" };

/* Returns -1 if there is no such file. */
static uid_t
get_owner (const char *path, const char *name)
{
  g_autofree char *whole = g_build_filename (path, name, NULL);
  g_autofree char *reached = hw_host_locate (whole);
  struct stat status;

  return stat (reached, &status) == 0 ? status.st_uid : (uid_t) -1;
}

static char *
find_in_environment (const char *environment)
{
  g_autofree char *path = NULL;

  if (environment == NULL || !g_path_is_absolute (environment))
    return NULL;
  path = g_build_filename (environment, "bin", "python", NULL);
  return hw_program_find (path, NULL, NULL, NULL);
}

/* In a folder such as /tmp, anybody may have put one there. */
static char *
find_in_folder (const char *folder, uid_t author)
{
  char *python = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (environment_names) && python == NULL; i++) {
    g_autofree char *environment = g_build_filename (folder, environment_names[i], NULL);
    uid_t owner = get_owner (environment, "pyvenv.cfg");

    if (owner == get_owner (environment, NULL) && (owner == author || owner == getuid ()))
      python = find_in_environment (environment);
  }
  return python;
}

static gboolean
is_project (const char *folder)
{
  for (gsize i = 0; i < G_N_ELEMENTS (project_files); i++) {
    if (get_owner (folder, project_files[i]) != (uid_t) -1)
      return TRUE;
  }
  return FALSE;
}

static char *
find_near (const char *file)
{
  g_autofree char *script = g_canonicalize_filename (file, NULL);
  g_autofree char *folder = g_path_get_dirname (script);
  uid_t author = get_owner (script, NULL);
  char *python = find_in_folder (folder, author);

  for (char *slash; python == NULL && !is_project (folder); *slash = '\0') {
    if ((slash = strrchr (folder, '/')) == folder)
      return NULL;
  }
  return python != NULL ? python : find_in_folder (folder, author);
}

gboolean
hw_python_program_start (HwCommandLine *command, const char *file, GError **error)
{
  char *python = find_in_environment (hw_command_line_get (command, "VIRTUAL_ENV"));

  python = python != NULL ? python : find_near (file);
  python = python != NULL ? python : hw_hosted_program_find_host (command, "python3");
  python = python != NULL ? python : hw_hosted_program_find_host (command, "python");
  if (python != NULL)
    hw_hosted_program_set_host (command, python, NULL, file);
  else
    hw_program_refuse (
        error, HW_ERROR_NOT_RUNNABLE,
        _ ("Cannot run “%s”: it needs Python, which was not found. Install Python, or put “python3” on PATH."),
        command->arguments[0]);
  return TRUE;
}
