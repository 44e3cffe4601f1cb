#include "config.h"

#include "engine/runtimes/hw-assembly-program.h"

#include "engine/linux/hw-program.h"
#include "engine/runtimes/hw-hosted-program.h"

#include <glib/gi18n.h>

gboolean
hw_assembly_program_is_likely (const char *file)
{
  return hw_hosted_program_starts_with (file, "MZ");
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
