/* Which calls can have led to a function, as far as the machine code tells. When in doubt, the
 * answer is that they can. */
#pragma once

#include "engine/process/hw-frame-size.h"
#include "engine/symbols/native/hw-elf.h"

/* Whether a call, or the delivery of a signal, can have put @address on the stack. */
gboolean hw_call_site_is_believable (const HwUnwindTarget *target, guint64 address);
/* Returns what the call that returns to @address calls, or 0 unless that is a direct call. */
guint64 hw_call_site_get_callee (const HwUnwindTarget *target, guint64 address);

/* Whether a call to @callee can end up in @function, by tail calls or through a stub. */
gboolean hw_call_can_reach (const HwUnwindTarget *target, guint64 callee, HwCodeRange function);

/* Whether @file, loaded with @bias, enters the function at @address by direct calls alone. It does
 * not if it exports the function, takes its address or jumps to it. This reads all of @file, and
 * gives FALSE for a very large one. */
gboolean hw_function_is_only_called (const HwUnwindTarget *target, HwElf *file, guint64 bias,
                                     guint64 address);
