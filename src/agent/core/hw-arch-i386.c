/* The agent's system calls and registers on 32-bit x86. */
#include "agent/core/hw-arch.h"

#include <stddef.h>

/* Unwinders know the signal frame by its instructions. As on x86-64, the string functions are the
 * agent's own. System calls go through the kernel's fast entry, which glibc keeps at %gs:0x10.
 */
__asm__(".text\n"
        ".macro hw_function name\n"
        "  .hidden \\name\n"
        "  .globl \\name\n"
        "  .type \\name, @function\n"
        "\\name:\n"
        "  .cfi_startproc\n"
        ".endm\n"
        ".macro hw_save register\n"
        "  pushl \\register\n"
        "  .cfi_adjust_cfa_offset 4\n"
        "  .cfi_rel_offset \\register, 0\n"
        ".endm\n"
        ".macro hw_restore register\n"
        "  popl \\register\n"
        "  .cfi_adjust_cfa_offset -4\n"
        "  .cfi_restore \\register\n"
        ".endm\n"
        "  nop\n"
        ".hidden hw_return_from_signal\n"
        ".globl hw_return_from_signal\n"
        "hw_return_from_signal:\n"
        "  movl $173, %eax\n"
        "  int $0x80\n"
        "hw_function memcpy\n"
        "  hw_save %edi\n"
        "  hw_save %esi\n"
        "  movl 12(%esp), %edi\n"
        "  movl 16(%esp), %esi\n"
        "  movl 20(%esp), %ecx\n"
        "  movl %edi, %eax\n"
        "  rep movsb\n"
        "  hw_restore %esi\n"
        "  hw_restore %edi\n"
        "  ret\n"
        "  .cfi_endproc\n"
        "hw_function memset\n"
        "  hw_save %edi\n"
        "  movl 8(%esp), %edi\n"
        "  movl 12(%esp), %eax\n"
        "  movl 16(%esp), %ecx\n"
        "  rep stosb\n"
        "  movl 8(%esp), %eax\n"
        "  hw_restore %edi\n"
        "  ret\n"
        "  .cfi_endproc\n"
        "hw_function hw_syscall6\n"
        "  hw_save %ebp\n"
        "  hw_save %edi\n"
        "  hw_save %esi\n"
        "  hw_save %ebx\n"
        "  movl 20(%esp), %eax\n"
        "  movl 24(%esp), %ebx\n"
        "  movl 28(%esp), %ecx\n"
        "  movl 32(%esp), %edx\n"
        "  movl 36(%esp), %esi\n"
        "  movl 40(%esp), %edi\n"
        "  movl 44(%esp), %ebp\n"
        "  call *%gs:0x10\n"
        "  hw_restore %ebx\n"
        "  hw_restore %esi\n"
        "  hw_restore %edi\n"
        "  hw_restore %ebp\n"
        "  ret\n"
        "  .cfi_endproc\n"
        "hw_function hw_context_capture\n"
        "  movl 4(%esp), %eax\n"
        "  movl %edi, 20 + 4 * 4(%eax)\n"
        "  movl %esi, 20 + 4 * 5(%eax)\n"
        "  movl %ebp, 20 + 4 * 6(%eax)\n"
        "  movl %ebx, 20 + 4 * 8(%eax)\n"
        "  leal 4(%esp), %ecx\n"
        "  movl %ecx, 20 + 4 * 7(%eax)\n"
        "  movl (%esp), %ecx\n"
        "  movl %ecx, 20 + 4 * 14(%eax)\n"
        "  ret\n"
        "  .cfi_endproc\n");

_Static_assert(offsetof (ucontext_t, uc_mcontext.gregs) == 20 && REG_EDI == 4 && REG_ESI == 5 &&
                   REG_EBP == 6 && REG_ESP == 7 && REG_EBX == 8 && REG_EIP == 14,
               "The context is not laid out as expected");

uintptr_t
hw_context_get_stack_pointer (const ucontext_t *context)
{
  return context->uc_mcontext.gregs[REG_ESP];
}

/* However __kernel_vsyscall entered the kernel, it comes back just after its "int $0x80". */
bool
hw_context_follows_syscall (const ucontext_t *context)
{
  uintptr_t address = context->uc_mcontext.gregs[REG_EIP];
  const uint8_t *code = (const uint8_t *) address;

  return address % HW_PAGE_SIZE >= 2 && hw_can_read (address) && code[-2] == 0xcd &&
         code[-1] == 0x80;
}
