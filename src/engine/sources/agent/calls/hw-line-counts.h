/* Turns the counts of one .NET process's blocks of IL into those of lines, by its PDBs. Only for
 * the recorder's thread. */
#pragma once

#include "engine/process/hw-managed-names.h"
#include "engine/sources/agent/calls/hw-calls.h"

typedef struct _HwLineCounts HwLineCounts;

/* It borrows both. */
HwLineCounts *hw_line_counts_new (HwCalls *calls, HwManagedNames *names);
void hw_line_counts_free (HwLineCounts *self);

/* Adds a row with no weight for each line of @assembly, an agent's number, once in a recording. */
void hw_line_counts_list (HwLineCounts *self, guint32 assembly, guint32 thread, gint64 time);

/* Returns a number for the block that ends at @il_end, or HW_NONE if no statement that is covered
 * starts in it. Add a method's blocks in order, and one after another. */
guint32 hw_line_counts_add_block (HwLineCounts *self, guint32 method, guint64 il_end);
/* The block with that @number has run @count more times. */
void hw_line_counts_count (HwLineCounts *self, guint32 number, gint64 count, guint32 thread,
                           gint64 time);
