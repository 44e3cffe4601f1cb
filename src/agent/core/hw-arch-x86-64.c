/* The agent's system calls and registers on x86-64. */
#include "agent/core/hw-arch.h"

#include <stddef.h>

/* The program's own handler can run inside ours, so this has an unwind entry. Unwinders look one
 * byte back for it. The stack pointer is at the ucontext_t, and the registers are listed in its
 * order, by their DWARF numbers. The bytes are DW_CFA_expression or DW_CFA_def_cfa_expression, with
 * DW_OP_breg7 and an offset of two bytes. */
__asm__(".text\n"
        "  .cfi_startproc simple\n"
        "  .cfi_signal_frame\n"
        "  .set .Lat, 40\n"
        "  .irp number, 8, 9, 10, 11, 12, 13, 14, 15, 5, 4, 6, 3, 1, 0, 2, 7, 16\n"
        "    .cfi_escape 0x10, \\number, 3, 0x77, (.Lat & 0x7f) | 0x80, .Lat >> 7\n"
        "    .if \\number == 7\n"
        "      .cfi_escape 0x0f, 4, 0x77, (.Lat & 0x7f) | 0x80, .Lat >> 7, 0x06\n"
        "    .endif\n"
        "    .set .Lat, .Lat + 8\n"
        "  .endr\n"
        "  nop\n"
        ".hidden hw_return_from_signal\n"
        ".globl hw_return_from_signal\n"
        "hw_return_from_signal:\n"
        "  movq $15, %rax\n"
        "  syscall\n"
        "  .cfi_endproc\n");

/* The string functions are the agent's own and hidden, since a sanitizer's would object to reading
 * the target's stack. A string instruction is slow to start, and most copies are of a few words. */
__asm__(".text\n"
        ".hidden memcpy, memset\n"
        ".globl memcpy, memset\n"
        ".type memcpy, @function\n"
        "memcpy:\n"
        "  .cfi_startproc\n"
        "  movq %rdi, %rax\n"
        "  movq %rdx, %rcx\n"
        "  testq $~0x78, %rdx\n"
        "  jz 2f\n"
        "  rep movsb\n"
        "  ret\n"
        "1:movq (%rsi,%rcx), %rdx\n"
        "  movq %rdx, (%rdi,%rcx)\n"
        "2:subq $8, %rcx\n"
        "  jns 1b\n"
        "  ret\n"
        "  .cfi_endproc\n"
        ".type memset, @function\n"
        "memset:\n"
        "  .cfi_startproc\n"
        "  movq %rdi, %r8\n"
        "  movl %esi, %eax\n"
        "  movq %rdx, %rcx\n"
        "  rep stosb\n"
        "  movq %r8, %rax\n"
        "  ret\n"
        "  .cfi_endproc\n");

long
hw_syscall6 (long number, long a, long b, long c, long d, long e, long f)
{
  register long r10 __asm__("r10") = d;
  register long r8 __asm__("r8") = e;
  register long r9 __asm__("r9") = f;
  long result;

  __asm__ volatile("syscall"
                   : "=a"(result)
                   : "a"(number), "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return result;
}

/* Written out, since a prologue would move the very registers that are wanted. */
_Static_assert(offsetof (ucontext_t, uc_mcontext.gregs) == 40 && REG_R12 == 4 && REG_RBP == 10 &&
                   REG_RBX == 11 && REG_RSP == 15 && REG_RIP == 16,
               "The context is not laid out as expected");
__asm__(".text\n"
        ".hidden hw_context_capture\n"
        ".globl hw_context_capture\n"
        ".type hw_context_capture, @function\n"
        "hw_context_capture:\n"
        "  .cfi_startproc\n"
        "  movq %r12, 40 + 8 * 4(%rdi)\n"
        "  movq %r13, 40 + 8 * 5(%rdi)\n"
        "  movq %r14, 40 + 8 * 6(%rdi)\n"
        "  movq %r15, 40 + 8 * 7(%rdi)\n"
        "  movq %rbp, 40 + 8 * 10(%rdi)\n"
        "  movq %rbx, 40 + 8 * 11(%rdi)\n"
        "  leaq 8(%rsp), %rax\n"
        "  movq %rax, 40 + 8 * 15(%rdi)\n"
        "  movq (%rsp), %rax\n"
        "  movq %rax, 40 + 8 * 16(%rdi)\n"
        "  ret\n"
        "  .cfi_endproc\n");

__asm__(".text\n"
        ".hidden hw_call_on_stack\n"
        ".globl hw_call_on_stack\n"
        ".type hw_call_on_stack, @function\n"
        "hw_call_on_stack:\n"
        "  .cfi_startproc\n"
        "  pushq %rbp\n"
        "  .cfi_def_cfa_offset 16\n"
        "  .cfi_offset %rbp, -16\n"
        "  movq %rsp, %rbp\n"
        "  .cfi_def_cfa_register %rbp\n"
        "  movq %rdx, %rsp\n"
        "  call *%rsi\n"
        "  leave\n"
        "  .cfi_def_cfa %rsp, 8\n"
        "  ret\n"
        "  .cfi_endproc\n");

uintptr_t
hw_context_get_stack_pointer (const ucontext_t *context)
{
  return context->uc_mcontext.gregs[REG_RSP];
}

bool
hw_context_follows_syscall (const ucontext_t *context)
{
  return context->uc_mcontext.gregs[REG_RCX] == context->uc_mcontext.gregs[REG_RIP];
}
