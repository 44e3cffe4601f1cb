/* Samples the threads of a process that loaded the agent late, and so goes through no wrapper.
 *
 * Another thread starts their clocks, so none is woken. They keep their own alternate stacks, which
 * may be small and which .NET frees by itself: the signal arrives on the thread's own stack, and
 * the handler moves to one of ours at once. Any thread, but not a signal handler. */
#pragma once

#include "agent/core/hw-link.h"

/* The version of Hotwick that this library is from. It stays loaded while others come and go. */
extern const char hw_adopted_version[];

/* Needs a link. Returns false if there is no memory. */
bool hw_adopted_begin (void);
/* Starts sampling a thread, unless that has been done. */
void hw_adopted_add (uint32_t tid);
/* Finds the threads that have started or ended. Returns how many are sampled. */
size_t hw_adopted_update (void);
/* Returns their ids, to be freed, or NULL if there is no memory. */
uint32_t *hw_adopted_list (size_t *n_threads);
/* Stops the clocks, waits for the samples under way and frees everything. The signal handler stays,
 * for a late signal. Only once no other thread calls these, or hw_thread_get(). */
void hw_adopted_end (void);
