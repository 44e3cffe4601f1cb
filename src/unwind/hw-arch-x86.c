/* All that the unwinder knows of x86-64. */
#include "unwind/hw-frame.h"

enum {
  RAX,
  RDX,
  RCX,
  RBX,
  RSI,
  RDI,
  RBP,
  RSP,
  R12 = 12,
  R13,
  R14,
  R15,
  RIP
};

void
hw_registers_from_context (HwRegisters *self, const ucontext_t *context)
{
  static const uint8_t slots[HW_UNWIND_MAX_REGISTERS] = {
    REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
    REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
  };

  for (unsigned i = 0; i < HW_UNWIND_MAX_REGISTERS; i++)
    self->values[i] = (uint64_t) context->uc_mcontext.gregs[slots[i]];
  self->known = HW_REGISTER_BIT (HW_UNWIND_MAX_REGISTERS) - 1;
}

static HwSite
classify_site (const HwFrame *frame, uint64_t address)
{
  uint8_t before[7];

  if (!hw_frame_read (frame, address - sizeof before, before, sizeof before))
    return HW_SITE_UNREADABLE;
  for (unsigned i = 0; i < 6; i++)
    if (before[i] == 0xff && (before[i + 1] & 0x38) == 0x10)
      return HW_SITE_CALL;
  return before[2] == 0xe8 ? HW_SITE_CALL : HW_SITE_NONE;
}

static HwGuess
guess_caller (const HwFrame *frame, HwRegisters *caller)
{
  uint64_t address;

  if (!frame->interrupted || !hw_frame_read_word (frame, frame->registers.values[RSP], &address) ||
      classify_site (frame, address) != HW_SITE_CALL)
    return HW_GUESS_NOTHING;
  *caller = frame->registers;
  caller->values[RIP] = address;
  caller->values[RSP] += 8;
  return HW_GUESS_CALLER;
}

const HwArch hw_arch_native = {
  .word_size = 8,
  .sp = RSP,
  .fp = RBP,
  .pc = RIP,
  .preserved = 1 << RBX | 1 << RBP | 1 << R12 | 1 << R13 | 1 << R14 | 1 << R15,
  .classify_site = classify_site,
  .guess_caller = guess_caller,
};
