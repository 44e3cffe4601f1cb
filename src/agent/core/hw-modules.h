/* Finds the module that holds an address, and tells the recorder about it the first time.
 *
 * dlopen() is not wrapped, since it searches by its caller's address. Every sample asks the loader
 * anew, without a lock, so a library that lands where another one was gets a number of its own. */
#pragma once

#include "agent/core/hw-link.h"
#include "unwind/hw-unwind.h"

#include <limits.h>

#define HW_MAX_MODULES 16384
#define HW_MODULES_SCRATCH_SIZE (PATH_MAX + 256)

/* Call once, outside a signal handler. */
void hw_modules_init (void);

/* After an attach the agent has a second module, which holds @address. @link may be NULL. */
void hw_modules_set_companion (const HwLink *link, uintptr_t address);
/* Whether @id is the number of a module of the agent's own. */
bool hw_modules_is_agent (uint32_t id);

/* @id is that of a module that has been found. The program's is 1. */
const HwUnwindModule *hw_modules_get (uint32_t id);

/* Returns a module that lasts as long as the process, or NULL. Sets @log_full, and returns NULL, if
 * the recorder could not be told. Safe in a signal handler. */
const HwUnwindModule *hw_modules_find (const HwLink *link, uintptr_t address,
                                       char scratch[HW_MODULES_SCRATCH_SIZE], bool *log_full);
