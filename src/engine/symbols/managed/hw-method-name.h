/* Spells a method's name and signature as C# does. Any thread. */
#pragma once

#include "engine/symbols/managed/hw-assembly.h"

/* Returns FALSE if @token is no method of @assembly, or its metadata is damaged. */
gboolean hw_method_name_spell (const HwAssembly *assembly, guint32 token, HwMethodName *method);
/* As hw_assembly_name_instance(), without its guard. */
char *hw_method_instance_spell (const HwAssembly *assembly, guint32 token,
                                const char *const *arguments);
