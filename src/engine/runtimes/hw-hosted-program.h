/* Starts a program that another one runs, as an interpreter does a script. Any thread. */
#pragma once

#include "engine/linux/hw-command-line.h"

/* Whether @file is a regular one whose first bytes are @head, of which there are at most 8. */
gboolean hw_hosted_program_starts_with (const char *file, const char *head);

/* Returns the new path of the program @name on the PATH of @command, or NULL. */
char *hw_hosted_program_find_host (const HwCommandLine *command, const char *name);
/* Makes @command give @file to the program @host, whose path it takes over. An @option that is not
 * NULL goes between the two. */
void hw_hosted_program_set_host (HwCommandLine *command, char *host, const char *option,
                                 const char *file);
