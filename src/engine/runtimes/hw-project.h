/* A .NET project, which is built to get the program to record. Any thread. */
#pragma once

#include "engine/linux/hw-command-line.h"

/* Whether @file is a regular one with a project's suffix. */
gboolean hw_project_is_file (const char *file);

/* Makes @command build the project @file, whose path is absolute, in Release. */
gboolean hw_project_set_build (HwCommandLine *command, const char *file, GError **error);

/* Returns the new path of the program that @line of that build's output tells of, or NULL. A
 * project with several target frameworks tells of several. */
char *hw_project_read_program (const char *file, const char *line);
/* Returns more than 0 if the program @a is the better one to run: it is for a newer framework. */
int hw_project_compare_programs (const char *a, const char *b);
