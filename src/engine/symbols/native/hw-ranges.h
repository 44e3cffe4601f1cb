/* Finds the innermost of some address ranges, which may nest or overlap. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 start;
  guint64 end;   /* the first address past it */
  guint64 reach; /* the highest end so far, once sorted */
  guint32 value;
} HwRange;

/* Returns a new, empty array of HwRange. */
GArray *hw_ranges_new (void);
void hw_ranges_add (GArray *ranges, guint64 start, guint64 end, guint32 value);
/* Sorts by start, then the longest first, then by value. Call it again after any change. */
void hw_ranges_sort (GArray *ranges);

/* Any thread may call these two on sorted ranges. */

/* Returns the last range that holds @address, or NULL. */
const HwRange *hw_ranges_find (const GArray *ranges, guint64 address);
/* Returns the lowest start above @address, or G_MAXUINT64. */
guint64 hw_ranges_find_next_start (const GArray *ranges, guint64 address);
