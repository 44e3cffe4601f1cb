/* Java's row in the table of runtimes. */

#include "config.h"

#include "engine/linux/hw-program.h"
#include "engine/runtimes/hw-hosted-program.h"
#include "engine/runtimes/hw-runtime.h"

#include <glib/gi18n.h>

static char *
find_java (const HwCommandLine *command)
{
  const char *home = hw_command_line_get (command, "JAVA_HOME");
  g_autofree char *path = home != NULL && g_path_is_absolute (home)
                              ? g_build_filename (home, "bin", "java", NULL)
                              : NULL;
  char *java = path != NULL ? hw_program_find (path, NULL, NULL, NULL) : NULL;

  return java != NULL ? java : hw_hosted_program_find_host (command, "java");
}

static gboolean
start (HwCommandLine *command, const char *file, GError **error)
{
  char *java = find_java (command);

  if (java != NULL)
    hw_hosted_program_set_host (command, java, "-jar", file);
  else
    hw_program_refuse (
        error, HW_ERROR_NOT_RUNNABLE,
        _ ("Cannot run “%s”: it needs Java, which was not found. Install Java, put “java” on PATH, or set JAVA_HOME."),
        command->arguments[0]);
  return TRUE;
}

const HwRuntime hw_java_runtime = {
  .title = "Java",
  .files = (const char *const[]){ "libjvm.so", NULL },
  .suffixes = (const char *const[]){ ".jar", NULL },
  .start = start,
  .naming_variable = "JAVA_TOOL_OPTIONS",
  .naming_flags = "-XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit",
};
