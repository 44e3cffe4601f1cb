/* Finds the interpreter for a Python script. Any thread. */
#pragma once

#include "engine/linux/hw-command-line.h"

/* An HwRuntime's start(). It takes the active virtual environment, or else one that is beside @file
 * or at the top of its project, or else the Python on PATH. */
gboolean hw_python_program_start (HwCommandLine *command, const char *file, GError **error);
