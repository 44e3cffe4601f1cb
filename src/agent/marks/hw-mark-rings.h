/* The rings that the calling thread's collectors write to: see hw-mark-ring.h. Each library has a
 * collector of its own, so a thread may have several. None of this waits, or changes errno. */
#pragma once

#include <stdbool.h>

typedef struct _HwThreadRings HwThreadRings;

/* NULL in a thread that has none. */
extern __thread HwThreadRings *hw_thread_rings;

/* Whether marks are being recorded, and a collector may make the calls that it needs. */
bool hw_mark_rings_are_wanted (void);

/* Makes a ring, and sends it to the recorder. Returns a descriptor for the collector, or -1. */
int hw_mark_rings_add (void);
/* Returns another for it, with a high number, or -1 if @fd is no ring's. exec() closes both. */
int hw_mark_rings_copy (int fd);

/* Call it once or more for each record, after that has its size and type but before the tail moves.
 */
void hw_mark_rings_note_record (void);
