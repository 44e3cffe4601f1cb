/* Leaves a frame of Mono's compiled code. Safe in a signal handler.
 *
 * Mono keeps no frame pointer in most methods, and exports no unwind tables. Its own walker takes
 * hazard pointers, may decode AOT data, and passes over native frames. But every prologue that it
 * writes is made of the same few instructions, so a frame's layout is read from those. */
#pragma once

#include "unwind/hw-frame.h"

/* Distances are in bytes below the caller's stack pointer. */
typedef struct {
  uint32_t length;   /* of the prologue */
  uint32_t depth;    /* where the stack pointer is after it */
  uint32_t base;     /* where the frame pointer points; 0 if there is none */
  uint32_t saved_fp; /* where the caller's frame pointer is; 0 if it is still in its register */
} HwMonoFrame;

/* Reads the prologue in the first @size bytes at @code. */
HwMonoFrame hw_mono_frame_read (const uint8_t *code, size_t size);

/* Fills @caller for @frame, which is in the code at @start. Fails if the stack cannot be read. */
bool hw_mono_frame_leave (const HwMonoFrame *self, uintptr_t start, const HwUnwindFrame *frame,
                          HwRegisters *caller);

/* Mono turns a fault into a call from the faulting instruction, with the stack pointer moved. If
 * @frame is such a caller, gives it the registers that it had, and marks it as interrupted. */
void hw_mono_frame_undo_fault (HwUnwindFrame *frame);

#define HW_MONO_CALL_SIZE 5

/* Returns the target of the direct call or jump that would begin at @code, or 0. */
uintptr_t hw_mono_frame_find_callee (const uint8_t *code);
