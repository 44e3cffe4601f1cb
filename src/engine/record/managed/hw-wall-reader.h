/* The part of a reader that takes CoreCLR's wall-clock samples. */
#pragma once

#include "engine/record/hw-agent-reader-private.h"

extern const HwAgentPart hw_wall_part;
