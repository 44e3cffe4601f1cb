/* Samples the calling thread by its CPU time. Call these with every signal blocked. */
#pragma once

#include "agent/core/hw-thread.h"

void hw_sampler_start (HwThread *thread, const HwLink *link);
void hw_sampler_stop (HwThread *thread);

/* The HwTickHandler. */
void hw_sampler_tick (HwClockKind kind, const ucontext_t *context);
