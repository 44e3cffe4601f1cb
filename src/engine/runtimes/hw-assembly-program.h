/* What .NET and Mono share in starting a program that is an assembly. Any thread. */
#pragma once

#include "engine/linux/hw-command-line.h"
#include "engine/symbols/managed/hw-assembly.h"

/* Whether @file begins as an assembly does. So does every Windows program. */
gboolean hw_assembly_program_is_likely (const char *file);

/* Returns the new assembly in @file, which @command names. Fails if it cannot be run. */
HwAssembly *hw_assembly_program_open (const HwCommandLine *command, const char *file,
                                      GError **error);

/* Returns the new path of the program @name on the PATH of @command, or NULL. */
char *hw_assembly_program_find_host (const HwCommandLine *command, const char *name);
/* Makes @command give @file to the program @host, whose path it takes over. */
void hw_assembly_program_set_host (HwCommandLine *command, const char *file, char *host);
