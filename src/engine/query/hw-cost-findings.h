/* The findings about where a profile's weight went. Any thread. */
#pragma once

#include "engine/query/hw-finders.h"

/* One function has 25% of the first metric: own code with the libraries that it calls, or any other
 * by itself. */
HwFinder hw_find_hot_function;
/* Garbage collection has 10% of the CPU time, and 20 ms. */
HwFinder hw_find_collection;
/* Functions without names, outside [GC] and [JIT], have 20% of the first metric. */
HwFinder hw_find_missing_names;
