/* What .NET and Mono share in starting a program that is an assembly. Any thread. */
#pragma once

#include "engine/linux/hw-command-line.h"
#include "engine/symbols/managed/hw-assembly.h"

/* Whether @file begins as an assembly does. So does every Windows program. */
gboolean hw_assembly_program_is_likely (const char *file);

/* Returns the new assembly in @file, which @command names. Fails if it cannot be run. */
HwAssembly *hw_assembly_program_open (const HwCommandLine *command, const char *file,
                                      GError **error);
