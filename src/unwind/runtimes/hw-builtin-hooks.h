/* The hooks that every walk uses. To add one, declare it here and add a row to the table. */
#pragma once

#include "unwind/hw-hook.h"

extern const HwUnwindHook hw_dotnet_hook;
extern const HwUnwindHook hw_go_hook;
extern const HwUnwindHook hw_java_hook;
