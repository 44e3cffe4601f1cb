#include "engine/process/hw-stack-copy.h"

#include "unwind/hw-frame.h"

const HwArch *
hw_arch_for_width (gboolean is_32_bit)
{
  return is_32_bit ? &hw_arch_i386 : &hw_arch_x86_64;
}

guint
hw_arch_get_call_argument (const HwArch *arch, gsize index)
{
  static const guint8 narrow[] = { 3, 1, 2, 6, 7, 5 }; /* ebx, ecx, edx, esi, edi, ebp */
  static const guint8 wide[] = { 5, 4, 1, 10, 8, 9 };  /* rdi, rsi, rdx, r10, r8, r9 */

  return arch == &hw_arch_i386 ? narrow[index] : wide[index];
}

void
hw_stack_copy_set_registers (HwStackCopy *self, const guint64 *values, gboolean is_32_bit)
{
  /* Their DWARF numbers. */
  static const guint8 narrow[] = { 0, 3, 1, 2, 6, 7, 5, 4, 8 };
  static const guint8 wide[] = { 0, 3, 2, 1, 4, 5, 6, 7, 16, 8, 9, 10, 11, 12, 13, 14, 15 };

  self->arch = hw_arch_for_width (is_32_bit);
  self->registers = (HwRegisters){ 0 };
  for (gsize i = 0; i < (is_32_bit ? sizeof narrow : sizeof wide); i++)
    hw_registers_set (&self->registers, is_32_bit ? narrow[i] : wide[i],
                      is_32_bit ? (guint32) values[i] : values[i]);
  self->sp = self->registers.values[self->arch->sp];
  self->pc = self->registers.values[self->arch->pc];
}
