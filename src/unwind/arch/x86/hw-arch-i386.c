/* The unwinder's table for 32-bit x86. */
#include "unwind/arch/x86/hw-x86.h"

/* DWARF's numbering, which is also the instructions'. */
enum {
  EAX,
  ECX,
  EDX,
  EBX,
  ESP,
  EBP,
  ESI,
  EDI,
  EIP,
  N_REGISTERS
};

#ifdef __i386__
void
hw_registers_from_context (HwRegisters *self, const ucontext_t *context)
{
  static const uint8_t slots[N_REGISTERS] = {
    REG_EAX, REG_ECX, REG_EDX, REG_EBX, REG_ESP, REG_EBP, REG_ESI, REG_EDI, REG_EIP,
  };

  *self = (HwRegisters){ .known = HW_REGISTER_BIT (N_REGISTERS) - 1 };
  for (unsigned i = 0; i < N_REGISTERS; i++)
    self->values[i] = (uint32_t) context->uc_mcontext.gregs[slots[i]];
}
#endif

static HwSite
classify_site (const uint8_t *code)
{
  static const HwX86Sites sites = {
    /* The end of glibc's makecontext(), to which the function given to it returns. */
    .planted = "\x8d\x24\x9c\x83\x3c\x24",
    /* rt_sigreturn, and sigreturn for a handler without SA_SIGINFO. */
    .signal_returns = { "\xb8\xad???\xcd\x80", "\x58\xb8\x77???\xcd\x80" },
    /* The dynamic loader's entry point, at its calls of _dl_start and _dl_init. */
    .roots = { "?\x0c\x50\xe8????\x83\xc4\x10\x89\xc7\xe8",
               "?\x31\xed\xe8????\x8d\x93????\x8b\x64\x24" },
  };

  return hw_x86_classify_site (code, 4, &sites);
}

/* glibc ends clone's unwind entry before the system call, because the two threads that come out of
 * it have different stacks. The new one has 0 in eax. */
static bool
is_new_thread (const HwUnwindFrame *frame)
{
  uint64_t result;
  uint8_t bytes[16];

  if (!frame->module || !frame->interrupted ||
      !hw_registers_get (&frame->registers, EAX, &result) || result != 0 ||
      !hw_unwind_read (frame, frame->registers.values[EIP] - 8, bytes, sizeof bytes))
    return false;

  for (unsigned i = 0; i <= 6; i++)
    if (hw_x86_matches (bytes + i, "\xcd\x80\x5f\x5e\x5b\x85\xc0") ||
        hw_x86_matches (bytes + i, "\xcd\x80\x85\xc0"))
      return true;
  return false;
}

static HwGuess
guess_row (const HwUnwindFrame *frame, HwCfaRow *row)
{
  static const uint8_t numbers[] = { EAX, ECX, EDX, EBX, ESP, EBP, ESI, EDI };

  return is_new_thread (frame) ? HW_GUESS_ROOT : hw_x86_guess_row (frame, row, numbers);
}

static const uint8_t kernel_registers[N_REGISTERS] = {
  EAX, EBX, ECX, EDX, ESI, EDI, EBP, ESP, EIP
};
static const uint8_t syscall_arguments[] = { EBX, ECX, EDX, ESI, EDI, EBP };

const HwArch hw_arch_i386 = {
  .machine = EM_386,
  .word_size = 4,
  .n_registers = N_REGISTERS,
  .sp = ESP,
  .fp = EBP,
  .pc = EIP,
  .preserved = 1 << EBX | 1 << EBP | 1 << ESI | 1 << EDI,
  .return_column = EIP,
  .return_slot = 1,
  .frame_record = { .caller_fp = 0, .return_address = 4, .caller_sp = 8 },
  .signal_entry_may_start_late = true, /* in some kernels' vDSO */
  .trap_byte = HW_X86_BREAKPOINT,
  .kernel_registers = kernel_registers,
  .syscall_arguments = syscall_arguments,
  .classify_site = classify_site,
  .guess_row = guess_row,
};
