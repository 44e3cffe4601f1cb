#include "agent/core/hw-bpf.h"

#include <stdint.h>
#include <string.h>

static uint32_t
calculate (unsigned operation, uint32_t a, uint32_t b)
{
  switch (operation) {
  case BPF_ADD:
    return a + b;
  case BPF_SUB:
    return a - b;
  case BPF_MUL:
    return a * b;
  case BPF_DIV:
    return b != 0 ? a / b : 0;
  case BPF_AND:
    return a & b;
  case BPF_OR:
    return a | b;
  case BPF_XOR:
    return a ^ b;
  case BPF_LSH:
    return a << b % 32;
  case BPF_RSH:
    return a >> b % 32;
  default:
    return -a;
  }
}

static size_t
jump (const struct sock_filter *step, uint32_t a, uint32_t b)
{
  switch (BPF_OP (step->code)) {
  case BPF_JEQ:
    return a == b ? step->jt : step->jf;
  case BPF_JGT:
    return a > b ? step->jt : step->jf;
  case BPF_JGE:
    return a >= b ? step->jt : step->jf;
  case BPF_JSET:
    return (a & b) != 0 ? step->jt : step->jf;
  default:
    return step->k < BPF_MAXINSNS ? step->k : BPF_MAXINSNS;
  }
}

static uint32_t
load (const struct sock_filter *step, const struct seccomp_data *call, const uint32_t *memory)
{
  uint32_t word = 0;

  switch (BPF_MODE (step->code)) {
  case BPF_ABS:
    if (step->k <= sizeof *call - sizeof word)
      memcpy (&word, (const char *) call + step->k, sizeof word);
    return word;
  case BPF_MEM:
    return memory[step->k % BPF_MEMWORDS];
  case BPF_LEN:
    return sizeof *call;
  default:
    return step->k;
  }
}

bool
hw_bpf_allows (const struct sock_filter *steps, size_t length, const struct seccomp_data *call)
{
  uint32_t a = 0, x = 0, memory[BPF_MEMWORDS] = { 0 };

  for (size_t i = 0; i < length; i++) {
    const struct sock_filter *step = &steps[i];
    uint32_t operand = BPF_SRC (step->code) == BPF_X ? x : step->k;

    switch (BPF_CLASS (step->code)) {
    case BPF_LD:
      a = load (step, call, memory);
      break;
    case BPF_LDX:
      x = load (step, call, memory);
      break;
    case BPF_ST:
    case BPF_STX:
      memory[step->k % BPF_MEMWORDS] = BPF_CLASS (step->code) == BPF_ST ? a : x;
      break;
    case BPF_ALU:
      a = calculate (BPF_OP (step->code), a, operand);
      break;
    case BPF_JMP:
      i += jump (step, a, operand);
      break;
    case BPF_MISC:
      a = x = BPF_MISCOP (step->code) == BPF_TAX ? a : x;
      break;
    default:
      a = (BPF_RVAL (step->code) == BPF_A ? a : step->k) & SECCOMP_RET_ACTION_FULL;
      return a == SECCOMP_RET_ALLOW || a == SECCOMP_RET_LOG;
    }
  }
  return true;
}
