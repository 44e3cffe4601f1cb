/* The test program itself, as a target for the unwinder. */
#pragma once

#include "unwind/hw-unwind.h"

#include <glib.h>

#define HW_TEST_MAX_FRAMES 12000
/* Defines a function that keeps its own frame and that hw_test_stack_names() can name. */
#define EXPORTED(name, parameters)                                                                 \
  void name parameters;                                                                            \
  __attribute__ ((noinline, weak)) void name parameters
#define KEEP(pointer) __asm__ volatile("" ::"r"(pointer) : "memory")
/* After a call, keeps it from becoming a jump. */
#define KEEP_FRAME() __asm__ volatile("" ::: "memory")

typedef struct {
  HwFrameWord frames[HW_TEST_MAX_FRAMES];
  size_t n_frames;
  bool complete;
} HwTestStack;

/* Lists the loaded modules. Call it first, and again after dlopen(). */
void hw_test_self_scan (void);

/* With the main thread's stack from @sp up, and a reader for all other memory. Signal safe. */
HwUnwindTarget hw_test_self_target (uint64_t sp);
const HwUnwindModule *hw_test_self_module (uint64_t pc);

/* Signal safe. All walks share one cache, so only one may run at a time. */
void hw_test_stack_walk (HwTestStack *self, const HwUnwindTarget *target,
                         const HwRegisters *registers);
void hw_test_stack_walk_context (HwTestStack *self, const ucontext_t *context);

/* The absolute address of a frame. Signal safe. */
uint64_t hw_test_stack_address (const HwTestStack *self, size_t index);

/* The exported functions among the frames, innermost first, each followed by a space. */
char *hw_test_stack_names (const HwTestStack *self);

void hw_test_handle (int number, void (*handler) (int, siginfo_t *, void *), int flags);
