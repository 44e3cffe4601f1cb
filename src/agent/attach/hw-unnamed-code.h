/* Addresses in stacks that no module holds, kept until somebody asks the runtime about them. Code
 * that was there before an attach gets its name in this way. */
#pragma once

#include "wire/hw-frame-word.h"

#include <stddef.h>

/* An HwStackObserver. Safe in a signal handler. */
void hw_unnamed_code_note (const HwFrameWord *frames, size_t n_frames);

/* Returns when there is a new address, or after @nanoseconds, which is less than a second. */
void hw_unnamed_code_wait (uint64_t nanoseconds);
/* Calls @func for each new address. One thread at a time. */
void hw_unnamed_code_take (void (*func) (uintptr_t address));
void hw_unnamed_code_forget (void);
