/* Finds an instruction's length and operands. */
#include "unwind/arch/x86/hw-x86.h"

/* What follows each one-byte opcode:
 *   .  nothing      m  ModRM           b  8 bits           M  ModRM and 8 bits
 *   p  an opcode    o  an address      z  16 or 32 bits    Z  ModRM and 16 or 32 bits
 *   w  16 bits      v  16 to 64 bits   g  ModRM, and an immediate only for TEST
 *   x  not worth decoding: invalid, privileged, a trap, or a rare way to move the stack pointer */
static const char operand_forms[] = "mmmmbzxxmmmmbzxx"
                                    "mmmmbzxxmmmmbzxx"
                                    "mmmmbzpxmmmmbzpx"
                                    "mmmmbzpxmmmmbzpx"
                                    "pppppppppppppppp"
                                    "................"
                                    "xxxmppppzZbMxxxx"
                                    "bbbbbbbbbbbbbbbb"
                                    "MZxMmmmmmmmmmmmx"
                                    "..........x.xx.."
                                    "oooo....bz......"
                                    "bbbbbbbbvvvvvvvv"
                                    "MMw.xxMZx.xxxxxx"
                                    "mmmmxxx.mmmmmmmm"
                                    "bbbbxxxxzzxbxxxx"
                                    "pxppx.gg......mm";

enum {
  MAP_0F38 = 2 * HW_X86_MAP_0F,
  MAP_0F3A = 3 * HW_X86_MAP_0F
};

/* What x86-64 has as REX prefixes, i386 has as INC and DEC. Its 16-bit addresses are not followed.
 */
static char
plain_operand_form (uint8_t opcode, unsigned word_size)
{
  if (word_size == 4 && (opcode & 0xf0) == 0x40)
    return '.';
  if (word_size == 4 && opcode == 0x67)
    return 'x';
  return operand_forms[opcode];
}

static char
escaped_operand_form (unsigned opcode)
{
  switch (opcode - HW_X86_MAP_0F) {
  case 0x05: /* syscall */
  case 0x31: /* rdtsc */
  case 0x77: /* vzeroupper */
  case 0xa2: /* cpuid */
  case 0xc8 ... 0xcf:
    return '.';
  case 0x80 ... 0x8f:
    return 'z';
  case 0x70 ... 0x73:
  case 0xa4:
  case 0xac:
  case 0xba:
  case 0xc2:
  case 0xc4 ... 0xc6:
  case MAP_0F3A - HW_X86_MAP_0F... MAP_0F3A - HW_X86_MAP_0F + 0xff:
    return 'M';
  case 0x06 ... 0x0b:
  case 0xa0 ... 0xa1:
  case 0xa8 ... 0xa9:
  case 0xb9:
  case 0xff:
    return 'x';
  default:
    return 'm';
  }
}

/* Goes on from the first byte after the prefixes, through any escape, VEX or EVEX bytes. */
static unsigned
decode_opcode (HwViewCursor *code, uint8_t first)
{
  unsigned map = 1;
  uint8_t second;

  switch (first) {
  case 0x0f:
    second = hw_view_cursor_byte (code);
    if (second != 0x38 && second != 0x3a)
      return HW_X86_MAP_0F + second;
    return (second == 0x38 ? MAP_0F38 : MAP_0F3A) + hw_view_cursor_byte (code);
  case 0xc4:
  case 0x62:
    map = hw_view_cursor_byte (code) & 7;
    hw_view_cursor_skip (code, first == 0x62 ? 2 : 1);
    if (map == 0)
      hw_view_cursor_fail (code);
    break;
  case 0xc5:
    hw_view_cursor_skip (code, 1);
    break;
  default:
    return first;
  }
  return map * HW_X86_MAP_0F + hw_view_cursor_byte (code);
}

static void
decode_modrm (HwX86Instruction *self, HwViewCursor *code)
{
  uint8_t modrm = hw_view_cursor_byte (code);
  unsigned mode = modrm >> 6;
  unsigned base = modrm & 7;
  bool has_sib = mode != 3 && base == 4;

  self->group = modrm >> 3 & 7;
  self->reg = hw_x86_register (self->group, self->rex & HW_X86_REX_R);
  self->in_memory = mode != 3;
  if (has_sib) {
    uint8_t sib = hw_view_cursor_byte (code);

    self->indexed = (sib >> 3 & 7) != 4;
    base = sib & 7;
  }
  self->base = hw_x86_register (base, self->rex & HW_X86_REX_B);
  if (mode == 0 && base == 5)
    self->base = has_sib ? HW_X86_NO_REGISTER : HW_X86_FIXED_ADDRESS;
  if (mode == 1)
    self->displacement = hw_view_cursor_signed (code, 1);
  else if (mode == 2 || (mode == 0 && base == 5))
    self->displacement = hw_view_cursor_signed (code, 4);
}

bool
hw_x86_decode (HwX86Instruction *self, HwViewCursor *code, unsigned word_size)
{
  unsigned full_size = 4;
  unsigned size = 0;
  uint8_t first;
  char form;

  *self = (HwX86Instruction){ .reg = HW_X86_NO_REGISTER, .base = HW_X86_NO_REGISTER };
  while (plain_operand_form (first = hw_view_cursor_byte (code), word_size) == 'p') {
    self->rex = (first & 0xf0) == 0x40 ? first : 0;
    if (first == 0x66)
      full_size = 2;
  }
  if (self->rex & HW_X86_REX_W)
    full_size = 4;

  self->opcode = decode_opcode (code, first);
  if (self->opcode < HW_X86_MAP_0F)
    form = plain_operand_form (first, word_size);
  else
    form = escaped_operand_form (self->opcode);
  if (form == 'm' || form == 'M' || form == 'Z' || form == 'g')
    decode_modrm (self, code);

  if (form == 'b' || form == 'M')
    size = 1;
  else if (form == 'w')
    size = 2;
  else if (form == 'o' || (form == 'v' && (self->rex & HW_X86_REX_W)))
    size = word_size;
  else if (form == 'z' || form == 'Z' || form == 'v')
    size = full_size;
  else if (form == 'g' && self->group < 2)
    size = self->opcode == 0xf6 ? 1 : full_size;
  if (size > 0)
    self->immediate = hw_view_cursor_signed (code, size);
  return form != 'x' && !code->failed;
}
