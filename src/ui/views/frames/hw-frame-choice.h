/* What choosing a frame does, in the timeline and on the Frames page. Main thread only. */
#pragma once

#include "ui/analysis/hw-analysis.h"

/* Selects the range and thread of a frame or a stall. If the analysis has found
 * its cause, that is selected too, which brings it into view in a flame graph. */
void hw_frame_choose (HwAnalysis *analysis, const HwSpan *span);
