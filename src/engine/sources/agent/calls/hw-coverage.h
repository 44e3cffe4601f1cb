/* Decides which modules a recording of coverage is about, and lists what could have run in them. */
#pragma once

#include "engine/sources/agent/calls/hw-calls.h"

/* @module is a row of the modules table, or HW_NONE. */
gboolean hw_coverage_includes_module (HwCalls *calls, guint32 module);
/* Whether the calls of @frame, a row of the frames table, count. */
gboolean hw_coverage_includes (HwCalls *calls, guint32 frame);

/* Adds a row of no weight, on @thread, for every method of each included module that is new. */
void hw_coverage_list_methods (HwCalls *calls, guint32 thread, gint64 time);
