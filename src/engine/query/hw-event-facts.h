/* What one event has to say beyond its name and time. Any thread. */
#pragma once

#include "engine/query/hw-query.h"
#include "engine/query/hw-text.h"

/* Returns a new array of the functions in @stack, innermost first. It leaves out the runtime, on
 * its way from the innermost method to report the event. */
GArray *hw_event_list_functions (const HwProfile *profile, guint32 stack);

/* Returns the innermost of those that is the user's own, or else the innermost, or HW_NONE. */
guint32 hw_event_find_cause (const HwProfile *profile, guint32 stack);

/* Returns new, translated text with the heap's sizes around a collection, or "". */
char *hw_event_dup_sizes (const HwSpan *span, HwTextFlags flags);

/* Whether @span starts in the query's range, on a thread in its @mask or on none. */
gboolean hw_event_is_chosen (const HwSpan *span, const HwQuery *query, const guint8 *mask);

/* Returns a new array of the rows of the chosen spans that count in @category, the longest first.
 * Frames count as marks too. */
GArray *hw_event_list_longest (const HwProfile *profile, const HwQuery *query,
                               const char *category);
