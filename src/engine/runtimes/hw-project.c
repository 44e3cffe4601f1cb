#include "engine/runtimes/hw-project.h"

#include "engine/base/hw-host.h"
#include "engine/runtimes/hw-dotnet.h"

gboolean
hw_project_is_file (const char *file)
{
  return (g_str_has_suffix (file, ".csproj") || g_str_has_suffix (file, ".fsproj") ||
          g_str_has_suffix (file, ".vbproj")) &&
         hw_host_test (file, G_FILE_TEST_IS_REGULAR);
}

/* No server stays behind, to compete with the program that is measured. */
gboolean
hw_project_set_build (HwCommandLine *command, const char *file, GError **error)
{
  char *dotnet = hw_dotnet_find (command, error);
  const char *arguments[] = {
    dotnet,
    "build",
    file,
    "--configuration",
    "Release",
    "--nologo",
    "--verbosity",
    "minimal",
    "-nodeReuse:false",
    "-p:UseSharedCompilation=false",
    "-p:UseRazorBuildServer=false",
    NULL,
  };

  if (dotnet == NULL)
    return FALSE;

  g_strfreev (command->arguments);
  command->arguments = g_strdupv ((char **) arguments);
  g_free (command->program);
  command->program = dotnet;
  hw_command_line_set (command, "MSBUILDTERMINALLOGGER", "off");
  hw_command_line_set (command, "DOTNET_NOLOGO", "1");
  return TRUE;
}

/* Every SDK prints "  NAME -> ASSEMBLY", in every language, even if there was nothing to do. */
char *
hw_project_read_program (const char *file, const char *line)
{
  g_autofree char *name = g_path_get_basename (file);
  g_autofree char *head = g_strdup_printf ("  %.*s -> ", (int) (strrchr (name, '.') - name), name);
  g_autofree char *path = NULL;
  g_autofree char *folder = NULL;
  g_autofree char *host = NULL;

  if (!g_str_has_prefix (line, head) || line[strlen (head)] != '/')
    return NULL;

  path = g_strchomp (g_strdup (line + strlen (head)));
  folder = g_path_get_dirname (path);
  host = g_build_filename (folder, "libhostfxr.so", NULL);
  /* A program with a runtime of its own starts only by its launcher. */
  if (g_str_has_suffix (path, ".dll") && hw_host_test (host, G_FILE_TEST_EXISTS))
    *strrchr (path, '.') = '\0';
  return g_steal_pointer (&path);
}

/* .NET Framework's are .exe files, in folders such as net48 that would sort after net10.0. */
int
hw_project_compare_programs (const char *a, const char *b)
{
  int order = g_str_has_suffix (b, ".exe") - g_str_has_suffix (a, ".exe");

  return order != 0 ? order : strverscmp (a, b);
}
