/* All that the unwinder knows of x86-64: its registers, what a call looks like, and how to tell a
 * frame's layout from its instructions. */
#include "unwind/hw-cfa.h"

#define WORD 8
#define SMALLEST_PAGE 4096
#define MAX_INSTRUCTION 15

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

/* Reads the part of @size bytes from @start that is mapped, given that @anchor among them must be.
 * The rest becomes breakpoints, which match nothing. */
static bool
read_code (const HwFrame *frame, uint64_t start, uint64_t anchor, uint8_t *bytes, size_t size)
{
  uint64_t page = anchor & -(uint64_t) SMALLEST_PAGE;
  uint64_t first = start > page ? start : page;
  uint64_t end = start + size < page + SMALLEST_PAGE ? start + size : page + SMALLEST_PAGE;

  if (hw_frame_read (frame, start, bytes, size))
    return true;
  memset (bytes, 0xcc, size);
  return first >= start && first < end && end - first < size &&
         hw_frame_read (frame, first, bytes + (first - start), end - first);
}

/* In @pattern, a question mark stands for any byte. */
static bool
matches (const uint8_t *bytes, const char *pattern)
{
  for (; *pattern; pattern++, bytes++)
    if (*pattern != '?' && (uint8_t) *pattern != *bytes)
      return false;
  return true;
}

/* Decoding */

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
  REX_B = 1,
  REX_R = 4,
  REX_W = 8
};
enum {
  NO_REGISTER = 0xff,
  MAP_0F = 0x100,
  MAP_0F38 = 0x200,
  MAP_0F3A = 0x300
};

typedef struct {
  unsigned opcode; /* plus its map */
  uint8_t rex;
  uint8_t group; /* ModRM's middle field, where it extends the opcode */
  uint8_t reg;   /* the same field as a DWARF register */
  uint8_t base;  /* the other operand's register, or the base of its address */
  bool in_memory;
  bool indexed;
  int64_t displacement;
  int64_t immediate;
} Instruction;

static uint8_t
dwarf_register (unsigned field, bool extended)
{
  static const uint8_t low[] = { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI };

  return extended ? 8 + (field & 7) : low[field & 7];
}

static char
escaped_operand_form (unsigned opcode)
{
  switch (opcode - MAP_0F) {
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
  case MAP_0F3A - MAP_0F... MAP_0F3A - MAP_0F + 0xff:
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
decode_opcode (HwCursor *code, uint8_t first)
{
  unsigned map = 1;
  uint8_t second;

  switch (first) {
  case 0x0f:
    second = hw_cursor_byte (code);
    if (second != 0x38 && second != 0x3a)
      return MAP_0F + second;
    return (second == 0x38 ? MAP_0F38 : MAP_0F3A) + hw_cursor_byte (code);
  case 0xc4:
  case 0x62:
    map = hw_cursor_byte (code) & 7;
    hw_cursor_skip (code, first == 0x62 ? 2 : 1);
    if (map == 0)
      hw_cursor_fail (code);
    break;
  case 0xc5:
    hw_cursor_skip (code, 1);
    break;
  default:
    return first;
  }
  return map * MAP_0F + hw_cursor_byte (code);
}

static void
decode_modrm (Instruction *self, HwCursor *code)
{
  uint8_t modrm = hw_cursor_byte (code);
  unsigned mode = modrm >> 6;
  unsigned base = modrm & 7;
  bool has_sib = mode != 3 && base == 4;

  self->group = modrm >> 3 & 7;
  self->reg = dwarf_register (self->group, self->rex & REX_R);
  self->in_memory = mode != 3;
  if (has_sib) {
    uint8_t sib = hw_cursor_byte (code);

    self->indexed = (sib >> 3 & 7) != 4;
    base = sib & 7;
  }
  self->base = dwarf_register (base, self->rex & REX_B);
  if (mode == 0 && base == 5)
    self->base = has_sib ? NO_REGISTER : RIP;
  if (mode == 1)
    self->displacement = hw_cursor_signed (code, 1);
  else if (mode == 2 || (mode == 0 && base == 5))
    self->displacement = hw_cursor_signed (code, 4);
}

static bool
decode (Instruction *self, HwCursor *code)
{
  unsigned full_size = 4;
  unsigned size = 0;
  uint8_t first;
  char form;

  *self = (Instruction){ .reg = NO_REGISTER, .base = NO_REGISTER };
  while (operand_forms[first = hw_cursor_byte (code)] == 'p') {
    self->rex = (first & 0xf0) == 0x40 ? first : 0;
    if (first == 0x66)
      full_size = 2;
  }
  if (self->rex & REX_W)
    full_size = 4;

  self->opcode = decode_opcode (code, first);
  if (self->opcode < MAP_0F)
    form = operand_forms[self->opcode];
  else
    form = escaped_operand_form (self->opcode);
  if (form == 'm' || form == 'M' || form == 'Z' || form == 'g')
    decode_modrm (self, code);

  if (form == 'b' || form == 'M')
    size = 1;
  else if (form == 'w')
    size = 2;
  else if (form == 'o' || (form == 'v' && (self->rex & REX_W)))
    size = 8;
  else if (form == 'z' || form == 'Z' || form == 'v')
    size = full_size;
  else if (form == 'g' && self->group < 2)
    size = self->opcode == 0xf6 ? 1 : full_size;
  if (size > 0)
    self->immediate = hw_cursor_signed (code, size);
  return form != 'x' && !code->failed;
}

static bool
is_call (const Instruction *self)
{
  return self->opcode == 0xe8 || (self->opcode == 0xff && self->group == 2);
}

/* Return addresses */

#define SITE_BEFORE 32
#define SITE_AFTER 16
#define MAX_CALL 7 /* without prefixes */

static bool
ends_with_call (const uint8_t *end)
{
  HwUnwindView view = { 0, MAX_CALL, end - MAX_CALL };

  for (unsigned start = 0; start < MAX_CALL; start++) {
    HwCursor code = hw_cursor (&view, start);
    Instruction instruction;

    if (decode (&instruction, &code) && is_call (&instruction) && code.at == view.end)
      return true;
  }
  return false;
}

/* A counter in the frame is compared with 0. While it is greater, a branch skips the passing of its
 * address and the call. */
static bool
ends_with_patchpoint (const uint8_t *end)
{
  for (uint8_t size = 11; size <= 18; size++) {
    const uint8_t *start = end - size;

    if (start[-3] == 0 && start[-2] == 0x7f && start[-1] == size &&
        (matches (start, "\x48\x8d\x7d") || matches (start, "\x48\x8d\xbd")))
      return true;
  }
  return false;
}

static HwSite
classify_site (const HwFrame *frame, uint64_t address)
{
  uint8_t bytes[SITE_BEFORE + SITE_AFTER];
  const uint8_t *at = bytes + SITE_BEFORE;

  /* A pointer into the stack is the commonest garbage, and data can look like a call. */
  if (hw_view_holds (&frame->target->stack, address, 0))
    return HW_SITE_NONE;
  if (!read_code (frame, address - SITE_BEFORE, address - 1, bytes, sizeof bytes))
    return HW_SITE_UNREADABLE;

  /* glibc's __start_context, to which a function given to makecontext() returns. */
  if (matches (at + (matches (at, "\xf3\x0f\x1e\xfa") ? 4 : 0), "\x48\x89\xdc\x48\x8b\x3c\x24"))
    return HW_SITE_PLANTED;
  /* rt_sigreturn, to which a signal handler returns. */
  if (matches (at, "\x48\xc7\xc0\x0f???\x0f\x05"))
    return HW_SITE_CALL;
  if (!ends_with_call (at))
    return HW_SITE_NONE;
  /* The dynamic loader's entry point, at its calls of _dl_start and _dl_init. */
  if (matches (at - 8, "\x48\x89\xe7\xe8????\x49\x89\xc4") ||
      matches (at, "\x48\x8d\x15????\x4c\x89\xec\x41\xff\xe4"))
    return HW_SITE_ROOT;

  if (ends_with_patchpoint (at))
    return HW_SITE_PATCHPOINT;

  for (unsigned i = 0; i < SITE_BEFORE - 2; i++)
    if (matches (bytes + i, "\x31\xed")) /* xor %ebp, %ebp */
      return HW_SITE_ENTRY;
  return HW_SITE_CALL;
}

/* Frames without an unwind entry
 *
 * The code is followed forward, without running it, to where it leaves the function or sets up a
 * frame pointer. What it does to the stack pointer on the way tells where the return address is. */

#define MAX_SCANNED 512
#define MAX_BRANCHES 32
#define MAX_FRAMELESS_BRANCHES 2
#define MAX_FRAME (1 << 28)
#define MAX_PLT_PUSHES 2

typedef enum {
  SCAN_GOING,
  SCAN_AT_RETURN, /* the return address is at the scan's stack pointer */
  SCAN_AT_STUB,   /* it is at the top, below anything that a PLT has pushed */
  SCAN_STUCK,     /* the way on is unknown */
  SCAN_LOST,      /* so is the stack pointer */
} ScanState;

typedef struct {
  uint64_t pc;
  uint8_t base;    /* the stack pointer is this register, as the frame has it now, ... */
  int64_t offset;  /* ... plus this */
  int64_t highest; /* the greatest @offset so far */
  uint32_t pushed; /* registers that the frame has yet to save */
  uint32_t popped;
  int32_t popped_at[RIP];
  bool calls;
  int64_t call_offset;
  bool uses_fp;
  uint32_t branches[MAX_BRANCHES];
  unsigned n_branches;
} Scan;

static void
scan_pop (Scan *self, unsigned number)
{
  if (hw_arch_native.preserved & ~self->pushed & HW_REGISTER_BIT (number)) {
    self->popped |= HW_REGISTER_BIT (number);
    self->popped_at[number] = (int32_t) self->offset;
  }
  self->offset += WORD;
}

/* A branch is passed the first time and taken the second, which leads out of a loop. */
static ScanState
scan_branch (Scan *self, int64_t distance)
{
  for (unsigned i = 0; i < self->n_branches; i++) {
    if (self->branches[i] == (uint32_t) self->pc) {
      self->branches[i] = self->branches[--self->n_branches];
      self->pc += (uint64_t) distance;
      return SCAN_GOING;
    }
  }
  if (self->n_branches == MAX_BRANCHES)
    return SCAN_STUCK;
  self->branches[self->n_branches++] = (uint32_t) self->pc;
  return SCAN_GOING;
}

/* Follows @to = @from + @addend. */
static ScanState
scan_move (Scan *self, unsigned to, unsigned from, int64_t addend)
{
  if (to == RBP && from == RSP) {
    /* The frame pointer will point just below the return address. After a call, this is more
     * likely the next function, and the call one that never returns. */
    self->offset += addend + WORD;
    return self->calls ? SCAN_LOST : SCAN_AT_RETURN;
  }
  if (to != RSP)
    return SCAN_GOING;
  if (from == RSP) {
    self->offset += addend;
    return SCAN_GOING;
  }
  if (from != RBP || self->popped != 0)
    return SCAN_LOST;
  self->base = RBP;
  self->offset = self->highest = addend;
  return SCAN_GOING;
}

static ScanState
scan_arithmetic (Scan *self, const Instruction *in)
{
  enum {
    ADD = 0,
    SUB = 5,
    CMP = 7
  };
  unsigned other = in->in_memory ? NO_REGISTER : in->base;

  switch (in->opcode) {
  case 0x89:
    return scan_move (self, other, in->reg, 0);
  case 0x8b:
    return scan_move (self, in->reg, other, 0);
  case 0x8d:
    return scan_move (self, in->reg, in->indexed ? NO_REGISTER : in->base, in->displacement);
  case 0x81:
  case 0x83:
    if (other != RSP || in->group == CMP)
      return SCAN_GOING;
    self->offset += in->group == ADD ? in->immediate : -in->immediate;
    return in->group == ADD || in->group == SUB ? SCAN_GOING : SCAN_LOST;
  case 0x00 ... 0x37: /* the second bit says which operand is written */
    return (in->opcode & 2 ? in->reg : other) == RSP ? SCAN_LOST : SCAN_GOING;
  default:
    return SCAN_GOING;
  }
}

static ScanState
scan_instruction (Scan *self, const Instruction *in)
{
  enum {
    JUMP = 4,
    PUSH = 6
  };

  self->uses_fp |= in->in_memory && in->base == RBP;
  if (is_call (in) && !self->calls) {
    self->calls = true;
    self->call_offset = self->offset;
  }

  switch (in->opcode) {
  case 0x50 ... 0x57:
    self->pushed |= HW_REGISTER_BIT (dwarf_register (in->opcode, in->rex & REX_B)) & ~self->popped;
    self->offset -= WORD;
    return SCAN_GOING;
  case 0x68:
  case 0x6a:
    self->offset -= WORD;
    return SCAN_GOING;
  case 0x58 ... 0x5f:
    scan_pop (self, dwarf_register (in->opcode, in->rex & REX_B));
    return SCAN_GOING;
  case 0xc9: /* leave */
    if (scan_move (self, RSP, RBP, 0) == SCAN_LOST)
      return SCAN_LOST;
    scan_pop (self, RBP);
    return SCAN_GOING;
  case 0xc2:
  case 0xc3:
    return SCAN_AT_RETURN;
  case 0x70 ... 0x7f:
  case MAP_0F + 0x80 ... MAP_0F + 0x8f:
    return scan_branch (self, in->immediate);
  case 0xe9:
  case 0xeb:
    self->pc += (uint64_t) in->immediate;
    return SCAN_GOING;
  case 0xff:
    if (in->group == PUSH)
      self->offset -= WORD;
    if (in->group != JUMP)
      return SCAN_GOING;
    /* A jump through a register is a switch, unless the frame has just been taken down. */
    if (self->offset == self->highest && (self->offset > 0 || self->popped != 0))
      return SCAN_AT_RETURN;
    return in->base == RIP && !self->calls ? SCAN_AT_STUB : SCAN_STUCK;
  default:
    return in->rex & REX_W ? scan_arithmetic (self, in) : SCAN_GOING;
  }
}

static ScanState
scan_code (Scan *self, const HwFrame *frame)
{
  uint8_t bytes[192];
  HwUnwindView window = { 0, 0, bytes };
  ScanState state = SCAN_GOING;

  for (unsigned i = 0; i < MAX_SCANNED && state == SCAN_GOING; i++) {
    Instruction instruction;
    HwCursor code;

    if (!hw_view_holds (&window, self->pc, MAX_INSTRUCTION)) {
      window.start = self->pc;
      window.end = self->pc + sizeof bytes;
      if (!read_code (frame, self->pc, self->pc, bytes, sizeof bytes))
        return SCAN_LOST;
    }
    code = hw_cursor (&window, self->pc);
    if (!decode (&instruction, &code))
      return SCAN_STUCK;
    self->pc = code.at;
    state = scan_instruction (self, &instruction);
    if (self->offset > MAX_FRAME || self->offset < -MAX_FRAME)
      return SCAN_LOST;
    if (self->offset > self->highest)
      self->highest = self->offset;
    /* A JIT gives a frame pointer to any method that calls and has more than a few blocks. */
    if (!frame->module && !frame->interrupted &&
        (self->uses_fp || self->n_branches > MAX_FRAMELESS_BRANCHES))
      return SCAN_LOST;
  }
  return state == SCAN_GOING ? SCAN_STUCK : state;
}

/* Fills @row if a believable return address lies @offset from the scan's base. */
static bool
try_row (const Scan *self, const HwFrame *frame, int64_t offset, HwCfaRow *row)
{
  int32_t cfa = (int32_t) offset + WORD;
  uint64_t base, address;

  /* The stack is aligned at every call, so a frame that calls has a size to match. */
  if (offset < 0 || (self->base == RSP && self->calls && (cfa - self->call_offset) % 16 != 0))
    return false;
  if (!hw_registers_get (&frame->registers, self->base, &base) ||
      !hw_frame_read_word (frame, base + (uint64_t) offset, &address) ||
      classify_site (frame, address) < HW_SITE_CALL)
    return false;

  *row = (HwCfaRow){ { self->base, HW_COLUMN_IN_REGISTER }, cfa };
  row->columns[RIP] = (HwCfaColumn){ -WORD, HW_COLUMN_AT_OFFSET };
  for (unsigned i = 0; i < RIP; i++)
    if (self->popped & HW_REGISTER_BIT (i))
      row->columns[i] = (HwCfaColumn){ self->popped_at[i] - cfa, HW_COLUMN_AT_OFFSET };
  return true;
}

/* glibc ends clone's unwind entry before the system call, because the two threads that come out of
 * it have different stacks. The new one has 0 in rax, and the address after the call in rcx. */
static bool
is_new_thread (const HwFrame *frame)
{
  const HwRegisters *registers = &frame->registers;
  uint64_t result, after;
  uint8_t bytes[5];

  return hw_registers_get (registers, RAX, &result) && result == 0 &&
         hw_registers_get (registers, RCX, &after) && registers->values[RIP] - after < 16 &&
         hw_frame_read (frame, after - 2, bytes, sizeof bytes) &&
         (matches (bytes, "\x0f\x05\x48\x85\xc0") || matches (bytes, "\x0f\x05\x85\xc0")) &&
         frame->module;
}

static HwGuess
guess_row (const HwFrame *frame, HwCfaRow *row)
{
  Scan scan = { .pc = frame->registers.values[RIP], .base = RSP, .calls = !frame->interrupted };
  bool found = false;

  if (is_new_thread (frame))
    return HW_GUESS_ROOT;

  switch (scan_code (&scan, frame)) {
  case SCAN_AT_RETURN:
    found = try_row (&scan, frame, scan.offset, row);
    break;
  case SCAN_AT_STUB:
    for (int64_t i = 0; i <= MAX_PLT_PUSHES && !found; i++)
      found = try_row (&scan, frame, scan.highest + i * WORD, row);
    break;
  case SCAN_STUCK: /* with no sign of a frame, it may be a leaf */
    found = !scan.calls && !scan.uses_fp && scan.base == RSP && scan.highest == 0 &&
            try_row (&scan, frame, 0, row);
    break;
  default:
    break;
  }
  return found ? HW_GUESS_ROW : HW_GUESS_NOTHING;
}

const HwArch hw_arch_native = {
  .word_size = WORD,
  .sp = RSP,
  .fp = RBP,
  .pc = RIP,
  .preserved = 1 << RBX | 1 << RBP | 1 << R12 | 1 << R13 | 1 << R14 | 1 << R15,
  .classify_site = classify_site,
  .guess_row = guess_row,
};
