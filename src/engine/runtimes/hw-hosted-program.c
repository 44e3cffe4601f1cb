#include "engine/runtimes/hw-hosted-program.h"

#include "engine/base/hw-host.h"
#include "engine/linux/hw-program.h"

#include <fcntl.h>
#include <unistd.h>

gboolean
hw_hosted_program_starts_with (const char *file, const char *head)
{
  g_autofree char *path = hw_host_locate (file);
  int fd = g_file_test (path, G_FILE_TEST_IS_REGULAR) ? open (path, O_RDONLY | O_CLOEXEC) : -1;
  char bytes[9] = "";
  gboolean found =
      fd >= 0 && read (fd, bytes, sizeof bytes - 1) > 0 && g_str_has_prefix (bytes, head);

  if (fd >= 0)
    close (fd);
  return found;
}

/* A relative place on PATH is not searched: the program may run in another folder. */
char *
hw_hosted_program_find_host (const HwCommandLine *command, const char *name)
{
  g_autofree char *path = hw_program_find (name, NULL, hw_command_line_get (command, "PATH"), NULL);

  return path != NULL && g_path_is_absolute (path) ? g_steal_pointer (&path) : NULL;
}

void
hw_hosted_program_set_host (HwCommandLine *command, char *host, const char *option,
                            const char *file)
{
  g_autoptr (GStrvBuilder) arguments = g_strv_builder_new ();
  g_autofree char *absolute = g_canonicalize_filename (file, NULL);

  g_strv_builder_add_many (arguments, host, option, NULL);
  g_strv_builder_add (arguments, absolute);
  g_strv_builder_addv (arguments, (const char **) command->arguments + 1);
  g_strfreev (command->arguments);
  command->arguments = g_strv_builder_end (arguments);
  g_free (command->program);
  command->program = host;
}
