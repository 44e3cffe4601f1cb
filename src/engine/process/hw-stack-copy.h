/* A thread's registers and the innermost part of its stack, as a sampler outside it copied them.
 * Any thread. */
#pragma once

#include "engine/process/hw-python-stack.h"
#include "unwind/hw-arch.h"

#include <glib.h>

#define HW_MAX_OTHER_COPIES 3

typedef struct {
  const HwArch *arch; /* NULL if there are no registers */
  HwRegisters registers;
  guint64 sp;
  guint64 pc;
  HwUnwindView stack;
  HwUnwindView others[HW_MAX_OTHER_COPIES]; /* other memory of that moment; they may be empty */
  const guint64 *chain; /* the return addresses that the kernel found by frame pointer */
  gsize chain_length;

  const HwPythonStack *python; /* NULL unless the process has an interpreter */
  HwUnwindView later;          /* @stack again, if the thread ran on before @python was read */
} HwStackCopy;

/* Empties @self, and sets its registers from the HW_N_KERNEL_REGISTERS @values of a sample from the
 * kernel. */
void hw_stack_copy_set_registers (HwStackCopy *self, const guint64 *values, gboolean is_32_bit);
