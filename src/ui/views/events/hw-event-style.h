/* How events read and look, on the Events page and in the timeline. Any thread. */
#pragma once

#include "engine/query/hw-colour.h"

/* Returns new plain text: "Garbage Collections" for "gc". */
char *hw_event_dup_title (const char *category);
HwColour hw_event_get_colour (const char *category, gboolean dark);
/* Returns new plain text: "2.1 ms, at 1.25 s · Worker". */
char *hw_event_dup_when (const HwProfile *profile, const HwSpan *span);
