/* What the unwinder's tables for x86-64 and i386 share: reading instructions, and telling a frame's
 * layout from them. The frame's word size says which of the two it is. Signal safe. */
#pragma once

#include "unwind/hw-cfa.h"

#include <elf.h>

#define HW_X86_MAX_INSTRUCTION 15
#define HW_X86_N_REGISTERS 16
#define HW_X86_BREAKPOINT 0xcc

/* Registers are numbered as instructions encode them. */
enum {
  HW_X86_SP = 4,
  HW_X86_BP = 5,
  HW_X86_FIXED_ADDRESS = 0xfe, /* in place of a base: absolute, or from the program counter */
  HW_X86_NO_REGISTER = 0xff,
};

enum {
  HW_X86_REX_B = 1,
  HW_X86_REX_R = 4,
  HW_X86_REX_W = 8
};

#define HW_X86_MAP_0F 0x100

typedef struct {
  unsigned opcode; /* plus its map */
  uint8_t rex;
  uint8_t group; /* ModRM's middle field, where it extends the opcode */
  uint8_t reg;   /* the same field as a register */
  uint8_t base;  /* the other operand's register, or the base of its address */
  bool in_memory;
  bool indexed;
  int64_t displacement;
  int64_t immediate;
} HwX86Instruction;

/* What tells a return address's kind. A list ends with NULL. */
typedef struct {
  const char *planted;
  const char *signal_returns[3];
  const char *roots[3]; /* these start HW_X86_ROOT_LEAD bytes before the address */
} HwX86Sites;

#define HW_X86_ROOT_LEAD 8

static inline uint8_t
hw_x86_register (unsigned field, bool extended)
{
  return (field & 7) + (extended ? 8 : 0);
}

static inline bool
hw_x86_is_call (const HwX86Instruction *self)
{
  return self->opcode == 0xe8 || (self->opcode == 0xff && self->group == 2);
}

/* With or without a condition. */
static inline bool
hw_x86_is_direct_jump (const HwX86Instruction *self)
{
  return self->opcode == 0xe9 || self->opcode == 0xeb || (self->opcode & ~0xfU) == 0x70 ||
         (self->opcode & ~0xfU) == HW_X86_MAP_0F + 0x80;
}

static inline bool
hw_x86_is_indirect_jump (const HwX86Instruction *self)
{
  return self->opcode == 0xff && self->group == 4;
}

/* Fails for an instruction that is invalid, or too rare to be worth following. */
bool hw_x86_decode (HwX86Instruction *self, HwViewCursor *code, unsigned word_size);

/* In @pattern, a question mark stands for any byte. */
bool hw_x86_matches (const uint8_t *bytes, const char *pattern);
HwSite hw_x86_classify_site (const uint8_t *code, unsigned word_size, const HwX86Sites *sites);

/* @dwarf_numbers has an entry for each register that the processor's instructions can name. */
HwGuess hw_x86_guess_row (const HwUnwindFrame *frame, HwCfaRow *row, const uint8_t *dwarf_numbers);
