/* Keeps HW_TRANSFORM_SIMPLIFY from changing the figures that a result is about. Any thread.
 *
 * These change @query in place. They do nothing if it does not simplify, or if it then focuses on a
 * subtree, whose path holds only in the stacks from which it was taken. */
#pragma once

#include "engine/query/hw-search.h"

/* Every call to @function stays, or to what @search matches. @search may be NULL. */
void hw_query_spare_function (HwQuery *query, const HwKey *function);
void hw_query_spare_matches (HwQuery *query, HwSearch *search);
/* A function that stays in one stack stays in all of them. */
void hw_query_spare_totals (HwQuery *query);
/* Everything stays. */
void hw_query_spare_all (HwQuery *query);
