/* Walks the calling thread's own stack without ever faulting. Safe in a signal handler. */
#pragma once

#include "agent/core/hw-interpreter.h"

/* What one thread needs for its walks. */
typedef struct {
  HwUnwindCache *cache;
  uintptr_t stack_low; /* any stack pointer between these is on the thread's own stack */
  uintptr_t stack_high;
  HwInterpreterState interpreter;
  char scratch[HW_MODULES_SCRATCH_SIZE];
} HwWalker;

/* From now on, every walk uses @hook, which must last. There is room for HW_UNWIND_MAX_HOOKS. */
void hw_walker_add_hook (const HwUnwindHook *hook);

/* @observe sees every stack that is walked, often in a signal handler. Set it before the first. */
typedef void (*HwStackObserver) (const HwFrameWord *frames, size_t n_frames);
void hw_walker_set_observer (HwStackObserver observe);
/* Shows it a stack that something else has walked. */
void hw_walker_observe (const HwFrameWord *frames, size_t n_frames);

/* As hw_unwind_walk(), with an interpreter's frames and without the agent's own. Returns 0 if the
 * stack cannot be reported. */
size_t hw_walker_walk (HwWalker *self, const HwLink *link, const ucontext_t *context,
                       HwFrameWord *frames, size_t max_frames, bool *complete);

/* The same, from the code that called into the agent. */
size_t hw_walker_walk_here (HwWalker *self, const HwLink *link, HwFrameWord *frames,
                            size_t max_frames, bool *complete);
