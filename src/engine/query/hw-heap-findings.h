/* The findings about a managed heap. docs/analysis.md has their thresholds. */
#pragma once

#include "engine/query/hw-finders.h"

/* A heap that grew between a process's snapshots. */
HwFinder hw_find_heap_growth;
/* The static fields that keep much of the heap alive. */
HwFinder hw_find_heap_holders;
