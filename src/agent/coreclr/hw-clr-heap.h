/* What other parts need to know of heap snapshots. Any thread. */
#pragma once

#include <stdbool.h>

/* Whether a collection is being forced for a snapshot. */
bool hw_clr_heap_is_collecting (void);
