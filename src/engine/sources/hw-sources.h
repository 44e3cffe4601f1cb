/* The table of sources. Any thread. */
#pragma once

#include "engine/recording/hw-source.h"

/* Returns a new array, ending with NULL, of new sources for a recording with @sampler. */
HwSource **hw_sources_new (HwRecording *recording, HwSampler sampler);
