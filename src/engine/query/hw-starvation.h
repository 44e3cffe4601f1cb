/* Says what starved a thread pool. Any thread. */
#pragma once

#include "engine/query/hw-query.h"

/* Adds new, translated sentences to @findings: one for each method that kept work waiting for long
 * enough to matter, the worst first. */
void hw_starvation_find (const HwProfile *profile, const HwQuery *query, GPtrArray *findings);
