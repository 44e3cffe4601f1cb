/* How a program is to be started. One thread at a time. */
#pragma once

#include <glib.h>

/* Owns its strings. */
typedef struct {
  char *program; /* the path to run, or NULL if none has been found */
  GStrv arguments;
  GStrv environment;
} HwCommandLine;

void hw_command_line_clear (HwCommandLine *self);

/* Each is about one variable of the environment. */
const char *hw_command_line_get (const HwCommandLine *self, const char *variable);
void hw_command_line_set (HwCommandLine *self, const char *variable, const char *value);
/* Puts @value before the variable's other entries, which are parted by @separator. */
void hw_command_line_prepend (HwCommandLine *self, const char *variable, const char *value,
                              const char *separator);
