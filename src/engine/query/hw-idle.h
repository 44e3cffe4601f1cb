/* Finds the threads that only idle. docs/waiting.md has the rule. Any thread. */
#pragma once

#include "engine/query/hw-query.h"

/* Returns a new array with an entry for each thread, set if it only idles in the query's range. It
 * reads every sample. None is set if the query picks threads, or if none would be left. */
guint8 *hw_idle_dup_threads (const HwProfile *profile, const HwQuery *query);

/* As hw_query_dup_thread_mask(), without the idle threads if the query hides them. */
guint8 *hw_idle_dup_thread_mask (const HwProfile *profile, const HwQuery *query);
