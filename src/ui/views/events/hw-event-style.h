/* How events read and look, on the Events page and in the timeline. Any thread. */
#pragma once

#include "engine/model/hw-marks.h"
#include "engine/query/hw-colour.h"

/* Returns new plain text: "Garbage Collections" for "gc". */
char *hw_event_dup_title (const char *category);
HwColour hw_event_get_colour (const char *category, gboolean dark);
HwColour hw_frame_get_colour (const HwSpan *frame);
/* Returns new plain text: "2.1 ms, at 1.25 s · Worker". */
char *hw_event_dup_when (const HwProfile *profile, const HwSpan *span);
