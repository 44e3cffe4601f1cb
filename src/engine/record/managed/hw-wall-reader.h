/* The part of a reader that takes CoreCLR's wall-clock samples. */
#pragma once

#include "engine/record/hw-agent-reader-private.h"

extern const HwAgentPart hw_wall_part;

/* Call when the recording is over. Explains a wall-clock recording that nothing took part in. */
void hw_wall_reader_check_recording (HwRecording *recording);
