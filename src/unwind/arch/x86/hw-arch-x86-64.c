/* The unwinder's table for x86-64. */
#include "unwind/arch/x86/hw-x86.h"

/* DWARF's numbering. */
enum {
  RAX,
  RDX,
  RCX,
  RBX,
  RSI,
  RDI,
  RBP,
  RSP,
  R8,
  R9,
  R10,
  R11,
  R12,
  R13,
  R14,
  R15,
  RIP,
  N_REGISTERS
};

#ifdef __x86_64__
void
hw_registers_from_context (HwRegisters *self, const ucontext_t *context)
{
  static const uint8_t slots[N_REGISTERS] = {
    REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
    REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
  };

  for (unsigned i = 0; i < N_REGISTERS; i++)
    self->values[i] = (uint64_t) context->uc_mcontext.gregs[slots[i]];
  self->known = HW_REGISTER_BIT (N_REGISTERS) - 1;
}
#endif

static HwSite
classify_site (const uint8_t *code)
{
  static const HwX86Sites sites = {
    /* glibc's __start_context, to which a function given to makecontext() returns. */
    .planted = "\x48\x89\xdc\x48\x8b\x3c\x24",
    .signal_returns = { "\x48\xc7\xc0\x0f???\x0f\x05" },
    /* The dynamic loader's entry point, at its calls of _dl_start and _dl_init. */
    .roots = { "\x48\x89\xe7\xe8????\x49\x89\xc4",
               "????????\x48\x8d\x15????\x4c\x89\xec\x41\xff\xe4" },
  };

  return hw_x86_classify_site (code, 8, &sites);
}

/* glibc ends clone's unwind entry before the system call, because the two threads that come out of
 * it have different stacks. The new one has 0 in rax, and the address after the call in rcx. */
static bool
is_new_thread (const HwUnwindFrame *frame)
{
  const HwRegisters *registers = &frame->registers;
  uint64_t result, after;
  uint8_t bytes[5];

  return hw_registers_get (registers, RAX, &result) && result == 0 &&
         hw_registers_get (registers, RCX, &after) && registers->values[RIP] - after < 16 &&
         hw_unwind_read (frame, after - 2, bytes, sizeof bytes) &&
         (hw_x86_matches (bytes, "\x0f\x05\x48\x85\xc0") ||
          hw_x86_matches (bytes, "\x0f\x05\x85\xc0")) &&
         frame->module;
}

static HwGuess
guess_row (const HwUnwindFrame *frame, HwCfaRow *row)
{
  static const uint8_t numbers[] = { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI,
                                     R8,  R9,  R10, R11, R12, R13, R14, R15 };

  return is_new_thread (frame) ? HW_GUESS_ROOT : hw_x86_guess_row (frame, row, numbers);
}

static const uint8_t kernel_registers[N_REGISTERS] = { RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP, RIP,
                                                       R8,  R9,  R10, R11, R12, R13, R14, R15 };
static const uint8_t syscall_arguments[] = { RDI, RSI, RDX, R10, R8, R9 };

const HwArch hw_arch_x86_64 = {
  .machine = EM_X86_64,
  .word_size = 8,
  .n_registers = N_REGISTERS,
  .sp = RSP,
  .fp = RBP,
  .pc = RIP,
  .preserved = 1 << RBX | 1 << RBP | 1 << R12 | 1 << R13 | 1 << R14 | 1 << R15,
  .return_column = RIP,
  .return_slot = 1,
  .frame_record = { .caller_fp = 0, .return_address = 8, .caller_sp = 16 },
  .red_zone = 128,
  .trap_byte = HW_X86_BREAKPOINT,
  .kernel_registers = kernel_registers,
  .syscall_arguments = syscall_arguments,
  .classify_site = classify_site,
  .guess_row = guess_row,
};
