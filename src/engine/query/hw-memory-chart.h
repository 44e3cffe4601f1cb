/* Replays the changes of a heap to find who held it at each moment. Any thread. */
#pragma once

#include "engine/query/hw-memory-use.h"

/* Fills @chart, whose points are new. @sites gives each sample its call site, as a function's row
 * plus one, or HW_NONE if it is left out. @ends gives each process the time at which it ended. */
void hw_heap_chart_init (HwHeapChart *chart, const HwProfile *profile, const guint32 *sites,
                         const gint64 *ends, gint64 from, gint64 to);
