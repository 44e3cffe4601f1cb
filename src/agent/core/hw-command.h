/* Tells the recorder the process's command line. A brief process is gone before the recorder could
 * look, and would have to wait while the supervisor did. */
#pragma once

#include "agent/core/hw-link.h"

/* Takes a copy, since a program may overwrite its arguments. */
void hw_command_init (char *const *arguments);
/* Once at the start, and once in each child of fork(). */
void hw_command_send (const HwLink *link);
