/* A thread's registers and the innermost part of its stack, as a sampler outside it copied them.
 * Any thread. */
#pragma once

#include "unwind/hw-unwind.h"

#include <glib.h>

/* The kernel gives these for a 32-bit thread too. In the order of perf_event_open()'s mask: ax, bx,
 * cx, dx, si, di, bp, sp, ip, and r8 to r15. */
#define HW_N_KERNEL_REGISTERS 17

typedef struct {
  const HwArch *arch; /* NULL if there are no registers */
  HwRegisters registers;
  guint64 sp;
  guint64 pc;
  HwUnwindView stack;
} HwStackCopy;

/* Sets all but the stack. */
void hw_stack_copy_set_registers (HwStackCopy *self, const guint64 *values, gboolean is_32_bit);

const HwArch *hw_arch_for_width (gboolean is_32_bit);
/* The register that holds a system call's argument number @index, from 0 to 5. */
guint hw_arch_get_call_argument (const HwArch *arch, gsize index);
