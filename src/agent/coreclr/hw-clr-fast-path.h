/* Closes a way of allocating that CoreCLR does not report.
 *
 * From .NET 10, boxing in unoptimised code, reflection and multicast delegates first try
 * RuntimeTypeHandle.InternalAllocNoChecks_FastPath, which ignores the profiler. Its one caller is
 * rewritten in memory to take the slow way that it has anyway. Other versions are left alone. */
#pragma once

#include "agent/coreclr/hw-clr-api.h"

/* Call it for every module, as it finishes loading. */
void hw_clr_fast_path_close (HwClrId module);

/* Whether the precompiled code of @function has the old caller inlined, and must not be used. */
bool hw_clr_fast_path_is_inlined_in (HwClrId function);

/* Whether @function is part of the runtime's allocator, which other versions write in C++. */
bool hw_clr_is_allocator (HwClrId function);
