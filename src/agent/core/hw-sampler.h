/* Samples the calling thread by its CPU time. Call the first three with every signal blocked. */
#pragma once

#include "agent/core/hw-thread.h"

void hw_sampler_start (HwThreadState *thread, const HwLink *link);
void hw_sampler_stop (HwThreadState *thread);

/* The HwTickHandler. */
void hw_sampler_tick (HwClockKind kind, const ucontext_t *context);

/* The target has just named a thread, which may now sleep and bring no sample to notice it by. */
void hw_sampler_note_name (uint32_t tid, const char *name);
