/* Announces where a method's machine code is. Compiled code is announced before it first runs, so
 * no ending of the process can lose its name. Call these as those of hw-clr-names.h. */
#pragma once

#include "agent/coreclr/hw-clr-api.h"

/* Every tier of it, and its ReadyToRun form. Returns whether it has code, and the recorder knows of
 * all of it. */
bool hw_clr_announce_code (HwClrId function);
void hw_clr_announce_dynamic_code (HwClrId function);
