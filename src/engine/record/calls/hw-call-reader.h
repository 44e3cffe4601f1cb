/* The part of a reader that takes data sets from a process's call trees: a row for each node whose
 * count or time has changed. */
#pragma once

#include "engine/record/hw-agent-reader-private.h"

extern const HwAgentPart hw_call_part;
