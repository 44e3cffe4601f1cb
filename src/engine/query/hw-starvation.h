/* Says what starved a thread pool. Any thread. */
#pragma once

#include "engine/query/hw-finders.h"

/* Adds a finding for each method that kept work waiting for 50 ms or more, the worst first. */
void hw_starvation_find (const HwProfile *profile, const HwQuery *query, GPtrArray *findings);
/* The same, for the whole profile. */
HwFinder hw_find_starvation;
