/* The part of a reader that notices a runtime which did not load its agent. Neither runtime says a
 * word when that happens. */
#pragma once

#include "engine/record/hw-agent-reader-private.h"

extern const HwAgentPart hw_silent_runtime_part;
