#include "config.h"

#include "engine/recording/hw-target.h"

#include "engine/base/hw-error.h"
#include "engine/linux/hw-procfs.h"

#include <glib/gi18n.h>

gboolean
hw_target_check (const HwTarget *self, GError **error)
{
  gboolean has_program = hw_target_has_program (self);
  const char *fault = NULL;

  if (has_program ? self->command[0] == NULL || self->command[0][0] == '\0'
                  : self->kind == HW_TARGET_PROGRAM)
    fault = _ ("No program was given to record.");
  else if (self->kind == HW_TARGET_PROCESS ? has_program : self->pid != 0)
    fault = _ ("--pid goes with neither a program nor --all.");

  if (fault != NULL)
    g_set_error_literal (error, HW_ERROR, HW_ERROR_USAGE, fault);
  return fault == NULL;
}

GStrv
hw_target_dup_command (const HwTarget *self)
{
  return self->kind == HW_TARGET_PROCESS ? hw_procfs_get_command (self->pid)
                                         : g_strdupv (self->command);
}
