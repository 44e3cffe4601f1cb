#include "engine/linux/hw-command-line.h"

void
hw_command_line_clear (HwCommandLine *self)
{
  g_clear_pointer (&self->program, g_free);
  g_clear_pointer (&self->arguments, g_strfreev);
  g_clear_pointer (&self->environment, g_strfreev);
}

const char *
hw_command_line_get (const HwCommandLine *self, const char *variable)
{
  return g_environ_getenv (self->environment, variable);
}

void
hw_command_line_set (HwCommandLine *self, const char *variable, const char *value)
{
  self->environment = g_environ_setenv (self->environment, variable, value, TRUE);
}

void
hw_command_line_prepend (HwCommandLine *self, const char *variable, const char *value,
                         const char *separator)
{
  const char *old = hw_command_line_get (self, variable);
  g_autofree char *joined =
      g_strjoin (separator, value, old != NULL && *old != '\0' ? old : NULL, NULL);

  hw_command_line_set (self, variable, joined);
}
