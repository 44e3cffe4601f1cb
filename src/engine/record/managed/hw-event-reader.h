/* The part of a reader that turns a runtime's events into spans. */
#pragma once

#include "engine/record/hw-agent-reader-private.h"

extern const HwAgentPart hw_event_part;
