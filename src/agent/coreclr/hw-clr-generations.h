/* The heap's generations, as they were at the last start or end of a collection. There are none
 * until the profiler has seen one. Any thread. */
#pragma once

#include "agent/coreclr/hw-clr-api.h"

typedef void (*HwClrRangeFunc) (const HwClrGenerationRange *range, void *data);

bool hw_clr_list_generations (HwClrRangeFunc func, void *data);
/* Their size, gaps included. */
uint64_t hw_clr_measure_heap (void);
