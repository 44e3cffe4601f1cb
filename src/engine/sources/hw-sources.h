/* The table of sources. Any thread. */
#pragma once

#include "engine/recording/hw-source.h"

/* Returns a new array, ending with NULL, of new sources for a recording with @sampler. */
HwSource **hw_sources_new (HwRecording *recording, HwSampler sampler);

/* Has the sources that poll do so, and returns when they should next, or G_MAXINT64. */
gint64 hw_sources_poll (HwSource **sources, gint64 interval, gint64 now);
