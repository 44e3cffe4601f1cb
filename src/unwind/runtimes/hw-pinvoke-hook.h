/* Gives a .NET method that is inside a P/Invoke its frame pointer back, in a walk that began
 * without one. Signal safe. */
#pragma once

#include "unwind/hw-hook.h"

extern const HwUnwindHook hw_pinvoke_hook;
