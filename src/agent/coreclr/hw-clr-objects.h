/* Writes the objects of a heap snapshot, and the roots other than static fields. Only while the
 * runtime is suspended, at the end of a full collection. */
#pragma once

#include "agent/coreclr/hw-clr-pipe.h"

/* Whether @event is part of the runtime's report of the heap. */
bool hw_clr_objects_are_in (const HwClrPipeEvent *event);
void hw_clr_objects_read (const HwClrPipeEvent *event);

/* From the callback for the collection's end: writes the static fields, and with @with_objects all
 * the objects, for want of that report. */
bool hw_clr_objects_walk (bool with_objects);
