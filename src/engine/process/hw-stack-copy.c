#include "engine/process/hw-stack-copy.h"

#include "unwind/hw-frame.h"

void
hw_stack_copy_set_registers (HwStackCopy *self, const guint64 *values, gboolean is_32_bit)
{
  *self = (HwStackCopy){ hw_arch_for_width (is_32_bit) };
  for (gsize i = 0; i < self->arch->n_registers; i++)
    hw_registers_set (&self->registers, self->arch->kernel_registers[i],
                      is_32_bit ? (guint32) values[i] : values[i]);
  self->sp = self->registers.values[self->arch->sp];
  self->pc = self->registers.values[self->arch->pc];
}
