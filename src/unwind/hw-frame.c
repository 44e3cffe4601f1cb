#include "unwind/hw-frame.h"

#define SMALLEST_PAGE 4096

bool
hw_unwind_read_code (const HwUnwindFrame *self, uint64_t start, uint64_t anchor, uint8_t *bytes,
                     size_t size)
{
  uint64_t page = anchor & -(uint64_t) SMALLEST_PAGE;
  uint64_t first = start > page ? start : page;
  uint64_t end = start + size < page + SMALLEST_PAGE ? start + size : page + SMALLEST_PAGE;

  if (hw_unwind_read (self, start, bytes, size))
    return true;
  memset (bytes, self->arch->trap_byte, size);
  return first >= start && first < end && end - first < size &&
         hw_unwind_read (self, first, bytes + (first - start), end - first);
}

bool
hw_unwind_follow_frame_pointer (HwUnwindFrame *self, uint64_t fp)
{
  const HwArch *arch = self->arch;
  HwRegisters *registers = &self->registers;
  uint64_t sp = fp + (uint64_t) arch->frame_record.caller_sp;
  uint64_t next_fp, pc;

  if (fp < registers->values[arch->sp] || (fp & (arch->word_size - 1U)) != 0 ||
      sp <= registers->values[arch->sp] ||
      !hw_unwind_read_word (self, fp + (uint64_t) arch->frame_record.caller_fp, &next_fp) ||
      !hw_unwind_read_word (self, fp + (uint64_t) arch->frame_record.return_address, &pc))
    return false;

  registers->known = 0;
  hw_registers_set (registers, arch->fp, next_fp);
  hw_registers_set (registers, arch->sp, sp);
  hw_registers_set (registers, arch->pc, pc);
  return true;
}
