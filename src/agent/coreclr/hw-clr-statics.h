/* The static fields that are roots of a heap snapshot. A field is known by its address, and gets
 * its name once the program runs again. Only for the thread at work on a snapshot. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Writes a root for a slot that may be a static field. */
void hw_clr_statics_add (uintptr_t slot, uintptr_t object);
/* After the collection, on the thread that forced it: writes the names of those fields. */
void hw_clr_statics_finish (void);

/* Whether there may be an assembly that can be unloaded. */
bool hw_clr_statics_can_be_unloaded (void);
/* Any thread, as a module begins to be unloaded. */
void hw_clr_statics_note_unloading (void);
