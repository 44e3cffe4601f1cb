/* The methods of a .NET trace, and which of them was at an address at a time. One thread at a time.
 *
 * Precompiled methods are named only as the trace ends, and the address of code that was freed is
 * used again. So all are added first, and then the stacks are asked for in order of time. */
#pragma once

#include "engine/formats/nettrace/hw-nettrace-stream.h"

typedef struct _HwNettraceCode HwNettraceCode;

/* Both must outlast the result. */
HwNettraceCode *hw_nettrace_code_new (HwImport *import, const HwNettraceStream *stream);
void hw_nettrace_code_free (HwNettraceCode *self);

/* Each takes an event that says that the thing was loaded, unloaded, or still there. */
void hw_nettrace_code_add_module (HwNettraceCode *self, HwNettraceEvent *event);
void hw_nettrace_code_add_method (HwNettraceCode *self, HwNettraceEvent *event);
/* Call it once, after the last of those. */
void hw_nettrace_code_start (HwNettraceCode *self);

/* Returns the profile's stack for one of the stream's, or HW_NONE. @time never goes back. */
guint32 hw_nettrace_code_intern_stack (HwNettraceCode *self, guint32 stack, gint64 time);
/* Whether the runtime may have cut off the root of one of the stream's stacks. */
gboolean hw_nettrace_code_is_truncated (HwNettraceCode *self, guint32 stack);
/* Whether any stack so far had an address in no known method. */
gboolean hw_nettrace_code_has_unknown (HwNettraceCode *self);

/* Tells apart the functions that would read alike. Call it after the last stack. */
void hw_nettrace_code_finish (HwNettraceCode *self);
