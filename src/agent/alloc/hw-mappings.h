/* Remembers which site each of the program's mappings came from, so that unmapping any part of one
 * is charged to it. Any thread; no call may interrupt another on the same thread. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Says that the pages from @start now belong to @site, or with 0 to none. Returns the site that the
 * first of them had, or 0. */
uint32_t hw_mappings_assign (uintptr_t start, size_t size, uint32_t site);
