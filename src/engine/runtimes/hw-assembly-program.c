#include "config.h"

#include "engine/runtimes/hw-assembly-program.h"

#include "engine/base/hw-host.h"
#include "engine/linux/hw-program.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <unistd.h>

gboolean
hw_assembly_program_is_likely (const char *file)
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
char *
hw_assembly_program_find_host (const HwCommandLine *command, const char *name)
{
  g_autofree char *path = hw_program_find (name, NULL, hw_command_line_get (command, "PATH"), NULL);

  return path != NULL && g_path_is_absolute (path) ? g_steal_pointer (&path) : NULL;
}

HwAssembly *
hw_assembly_program_open (const HwCommandLine *command, const char *file, GError **error)
{
  const char *name = command->arguments[0];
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

void
hw_assembly_program_set_host (HwCommandLine *command, const char *file, char *host)
{
  g_autoptr (GStrvBuilder) arguments = g_strv_builder_new ();
  g_autofree char *absolute = g_canonicalize_filename (file, NULL);

  g_strv_builder_add_many (arguments, host, absolute, NULL);
  g_strv_builder_addv (arguments, (const char **) command->arguments + 1);
  g_strfreev (command->arguments);
  command->arguments = g_strv_builder_end (arguments);
  g_free (command->program);
  command->program = host;
}
