/* The agent's life: it starts when it is loaded, and follows threads, forks and the exit. */
#pragma once

#include "agent/core/hw-thread.h"

/* Returns state for a thread that is about to be created, or NULL if it is not to be sampled. */
HwThreadState *hw_agent_prepare_thread (size_t stack_size);

/* Starts sampling the calling thread, until it ends. */
void hw_agent_begin_thread (HwThreadState *thread);

/* Stops recording this process, and tells the recorder why. Safe in a signal handler. */
void hw_agent_give_up (HwObstacle obstacle);

/* The process is about to end. Safe in a signal handler and in a vfork() child. */
void hw_agent_note_exit (int status);

/* The hook that `calls` defines, except in the 32-bit agent. The agent calls it once, when it
 * starts. It does nothing in modes that count no calls. */
void hw_tracing_init (const HwLink *link);
