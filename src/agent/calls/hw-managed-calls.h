/* Counts the calls of managed methods, for either runtime. Each of these is about the calling
 * thread, takes no lock and asks the runtime nothing.
 *
 * @pointer is the stack pointer of the method's caller, or 0 if the runtime does not give it. */
#pragma once

#include "agent/core/hw-link.h"
#include "wire/hw-call-nodes.h"

void hw_calls_enter (HwFrameWord word, uintptr_t pointer);
/* Also for a tail call, whose callee then takes the method's place. */
void hw_calls_leave (HwFrameWord word, uintptr_t pointer);

/* An exception has come to the innermost call of @word. It is caught there, or else passes on with
 * hw_calls_finish_unwinding(). */
void hw_calls_unwind_to (HwFrameWord word, bool caught);
void hw_calls_finish_unwinding (void);

/* Whether the methods of the assembly at @path are to be counted. */
bool hw_calls_want_assembly (const char *path);
