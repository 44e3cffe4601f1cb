/* One thread's marks, stacked so that each lies under those that hold it. It is part of an
 * HwFlameChart. Any thread. */
#pragma once

#include "engine/query/hw-query.h"

/* Marks that would be deeper are left out. */
#define HW_MAX_MARK_LEVELS 6

/* Returns a new array of the levels of the marks that reach into the query's range. Each is an
 * array of rows of spans, in order, of which none overlap. */
GPtrArray *hw_mark_levels_new (const HwProfile *profile, const HwQuery *query, guint32 thread);

/* Returns the place in @level of the first mark that ends at @time or later; or its length. */
guint hw_mark_level_find (const GArray *level, const HwProfile *profile, gint64 time);
