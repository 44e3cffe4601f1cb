/* Keeps the agent's memory from counting against the limits that are meant for the target's. Safe
 * in a signal handler. Failures are negative errnos. */
#pragma once

#include <sys/resource.h>

/* As mlockall(), for all but the agent's memory. */
long hw_footprint_lock_all (int flags);

/* Turns a limit on address space that the target asks for into one with room for the agent. */
struct rlimit64 hw_footprint_widen_limit (struct rlimit64 asked);
/* The reverse, for a limit that the kernel reports. */
struct rlimit64 hw_footprint_narrow_limit (struct rlimit64 real);
/* Sets the limit that was asked for, since a new process or program fits itself into that. */
void hw_footprint_restore_limit (void);
