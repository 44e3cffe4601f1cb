/* What else needs .NET's launcher. Any thread. */
#pragma once

#include "engine/linux/hw-command-line.h"

/* Returns the new path of the “dotnet” that @command would use. */
char *hw_dotnet_find (const HwCommandLine *command, GError **error);
