/* Frames without an unwind entry.
 *
 * The code is followed forward, without running it, to where it leaves the function or sets up a
 * frame pointer. What it does to the stack pointer on the way tells where the return address is. */
#include "unwind/arch/x86/hw-x86.h"
#include "unwind/hw-hook.h"

#define MAX_SCANNED 512
#define MAX_BRANCHES 32
#define MAX_FRAMELESS_BRANCHES 2
#define MAX_FRAME (1 << 28)
#define MAX_PLT_PUSHES 2
#define MAX_THROWER 256
#define METHOD_ALIGNMENT 16

typedef enum {
  SCAN_GOING,
  SCAN_AT_RETURN, /* the return address is at the scan's stack pointer */
  SCAN_AT_STUB,   /* it is at the top, below anything that a PLT has pushed */
  SCAN_STUCK,     /* the way on is unknown */
  SCAN_LOST,      /* so is the stack pointer */
} ScanState;

typedef struct {
  const HwArch *arch;
  const uint8_t *dwarf_numbers;
  int word;
  uint64_t pc;
  uint8_t base;    /* the stack pointer is this register, as the frame has it now, ... */
  int64_t offset;  /* ... plus this */
  int64_t highest; /* the greatest @offset so far */
  uint32_t pushed; /* registers that the frame has yet to save */
  uint32_t popped;
  int32_t popped_at[HW_X86_N_REGISTERS];
  bool calls;
  int64_t call_offset;
  bool uses_fp;
  bool stored_fp;
  bool loaded_fp;
  int64_t loaded_fp_at;
  uint32_t branches[MAX_BRANCHES];
  unsigned n_branches;
} Scan;

static void
scan_pop (Scan *self, unsigned number)
{
  if ((self->arch->preserved & HW_REGISTER_BIT (self->dwarf_numbers[number])) &&
      !(self->pushed & HW_REGISTER_BIT (number))) {
    self->popped |= HW_REGISTER_BIT (number);
    self->popped_at[number] = (int32_t) self->offset;
  }
  self->offset += self->word;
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
  if (to == HW_X86_BP && from == HW_X86_SP) {
    /* The frame pointer will point just below the return address. After a call, this is more
     * likely the next function, and the call one that never returns. */
    self->offset += addend + self->word;
    return self->calls ? SCAN_LOST : SCAN_AT_RETURN;
  }
  if (to != HW_X86_SP)
    return SCAN_GOING;
  if (from == HW_X86_SP) {
    self->offset += addend;
    return SCAN_GOING;
  }
  if (from != HW_X86_BP || self->popped != 0)
    return SCAN_LOST;
  self->base = HW_X86_BP;
  self->offset = self->highest = addend;
  return SCAN_GOING;
}

/* Go saves and restores the frame pointer with a move, not a push and a pop. */
static void
scan_frame_pointer_slot (Scan *self, const HwX86Instruction *in)
{
  const uint32_t bit = HW_REGISTER_BIT (HW_X86_BP);

  if (in->reg != HW_X86_BP || !in->in_memory || in->indexed || in->base != HW_X86_SP)
    return;
  if (in->opcode == 0x89) {
    self->stored_fp = true;
  } else if (!self->stored_fp && !(self->pushed & bit)) {
    self->loaded_fp = true;
    self->loaded_fp_at = self->offset + in->displacement;
  }
}

static ScanState
scan_arithmetic (Scan *self, const HwX86Instruction *in)
{
  enum {
    ADD = 0,
    SUB = 5,
    CMP = 7
  };
  unsigned other = in->in_memory ? HW_X86_NO_REGISTER : in->base;

  switch (in->opcode) {
  case 0x89:
    scan_frame_pointer_slot (self, in);
    return scan_move (self, other, in->reg, 0);
  case 0x8b:
    scan_frame_pointer_slot (self, in);
    return scan_move (self, in->reg, other, 0);
  case 0x8d:
    return scan_move (self, in->reg, in->indexed ? HW_X86_NO_REGISTER : in->base, in->displacement);
  case 0x81:
  case 0x83:
    if (other != HW_X86_SP || in->group == CMP)
      return SCAN_GOING;
    self->offset += in->group == ADD ? in->immediate : -in->immediate;
    return in->group == ADD || in->group == SUB ? SCAN_GOING : SCAN_LOST;
  case 0x00 ... 0x37: /* the second bit says which operand is written */
    return (in->opcode & 2 ? in->reg : other) == HW_X86_SP ? SCAN_LOST : SCAN_GOING;
  default:
    return SCAN_GOING;
  }
}

static bool
is_on_words (const Scan *self, const HwX86Instruction *in)
{
  return self->word == 4 ? in->opcode & 1 : in->rex & HW_X86_REX_W;
}

/* An i386 library's PLT finds its table through %ebx. */
static bool
is_stub_jump (const Scan *self, const HwX86Instruction *in)
{
  enum {
    BX = 3
  };

  return in->base == HW_X86_FIXED_ADDRESS ||
         (self->word == 4 && in->in_memory && !in->indexed && in->base == BX);
}

static ScanState
scan_instruction (Scan *self, const HwX86Instruction *in)
{
  enum {
    JUMP = 4,
    PUSH = 6
  };

  /* This is how i386 code reads its own address. */
  if (in->opcode == 0xe8 && in->immediate == 0 && self->word == 4) {
    self->offset -= self->word;
    return SCAN_GOING;
  }

  self->uses_fp |= in->in_memory && in->base == HW_X86_BP;
  if (hw_x86_is_call (in) && !self->calls) {
    self->calls = true;
    self->call_offset = self->offset;
  }

  switch (in->opcode) {
  case 0x50 ... 0x57:
    self->pushed |=
        HW_REGISTER_BIT (hw_x86_register (in->opcode, in->rex & HW_X86_REX_B)) & ~self->popped;
    self->offset -= self->word;
    return SCAN_GOING;
  case 0x68:
  case 0x6a:
    self->offset -= self->word;
    return SCAN_GOING;
  case 0x58 ... 0x5f:
    scan_pop (self, hw_x86_register (in->opcode, in->rex & HW_X86_REX_B));
    return SCAN_GOING;
  case 0xc9: /* leave */
    if (scan_move (self, HW_X86_SP, HW_X86_BP, 0) == SCAN_LOST)
      return SCAN_LOST;
    scan_pop (self, HW_X86_BP);
    return SCAN_GOING;
  case 0xc2:
  case 0xc3:
    return SCAN_AT_RETURN;
  case 0x70 ... 0x7f:
  case HW_X86_MAP_0F + 0x80 ... HW_X86_MAP_0F + 0x8f:
    return scan_branch (self, in->immediate);
  case 0xe9:
  case 0xeb:
    self->pc += (uint64_t) in->immediate;
    return SCAN_GOING;
  case 0xff:
    if (in->group == PUSH)
      self->offset -= self->word;
    if (in->group != JUMP)
      return SCAN_GOING;
    /* A jump through a register is a switch, unless the frame has just been taken down. */
    if (self->offset == self->highest && (self->offset > 0 || self->popped != 0))
      return SCAN_AT_RETURN;
    return is_stub_jump (self, in) && !self->calls ? SCAN_AT_STUB : SCAN_STUCK;
  default:
    return is_on_words (self, in) ? scan_arithmetic (self, in) : SCAN_GOING;
  }
}

static ScanState
scan_code (Scan *self, const HwUnwindFrame *frame)
{
  uint8_t bytes[192];
  HwUnwindView window = { 0, 0, bytes };
  ScanState state = SCAN_GOING;

  for (unsigned i = 0; i < MAX_SCANNED && state == SCAN_GOING; i++) {
    HwX86Instruction instruction;
    HwViewCursor code;

    if (!hw_view_holds (&window, self->pc, HW_X86_MAX_INSTRUCTION)) {
      window.start = self->pc;
      window.end = self->pc + sizeof bytes;
      if (!hw_unwind_read_code (frame, self->pc, self->pc, bytes, sizeof bytes))
        return SCAN_LOST;
    }
    code = hw_view_cursor (&window, self->pc);
    if (!hw_x86_decode (&instruction, &code, self->word))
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
try_row (const Scan *self, const HwUnwindFrame *frame, int64_t offset, HwCfaRow *row)
{
  int32_t cfa = (int32_t) offset + self->word;
  uint8_t base_number = self->dwarf_numbers[self->base];
  uint64_t base, address;

  /* On x86-64 the stack is aligned at every call, so a frame that calls has a size to match. */
  if (offset < 0 || (self->word == 8 && self->base == HW_X86_SP && self->calls &&
                     (cfa - self->call_offset) % 16 != 0))
    return false;
  if (!hw_registers_get (&frame->registers, base_number, &base) ||
      !hw_unwind_read_word (frame, base + (uint64_t) offset, &address) ||
      hw_site_classify (frame, address) < HW_SITE_CALL)
    return false;

  *row = (HwCfaRow){ { base_number, HW_COLUMN_IN_REGISTER }, cfa };
  row->columns[self->arch->return_column] = (HwCfaColumn){ -self->word, HW_COLUMN_AT_OFFSET };
  /* From anywhere but beside the return address, it is just a local. */
  if (self->loaded_fp && self->loaded_fp_at == offset - self->word)
    row->columns[self->arch->fp] = (HwCfaColumn){ -2 * self->word, HW_COLUMN_AT_OFFSET };
  for (unsigned i = 0; i < HW_X86_N_REGISTERS; i++)
    if (self->popped & HW_REGISTER_BIT (i))
      row->columns[self->dwarf_numbers[i]] =
          (HwCfaColumn){ self->popped_at[i] - cfa, HW_COLUMN_AT_OFFSET };
  return true;
}

/* Reads from @start to the end of @window in order, past any epilogue. Returns the room that the
 * prologue at @start makes, or 0 unless all that is one method with no frame pointer. */
static int64_t
measure_thrower (Scan scan, const HwUnwindView *window, uint64_t start)
{
  HwViewCursor code = hw_view_cursor (window, start);
  bool in_prologue = true;
  int64_t room = 0;

  while (code.at < window->end) {
    HwX86Instruction instruction;

    scan.offset = 0;
    if (!hw_x86_decode (&instruction, &code, scan.word) ||
        scan_instruction (&scan, &instruction) == SCAN_LOST || scan.uses_fp ||
        (scan.pushed & HW_REGISTER_BIT (HW_X86_BP)) != 0)
      return 0;

    if (scan.offset < 0 && in_prologue)
      room -= scan.offset;
    else if (scan.offset < 0 || room == 0)
      return 0;
    else
      in_prologue = false;
  }
  return room;
}

/* Where a small .NET method throws, a trap follows the call and no epilogue can be reached. Its
 * prologue is looked for instead: aligned, and after a code header, padding or a return. */
static bool
guess_thrower (const Scan *blank, const HwUnwindFrame *frame, HwCfaRow *row)
{
  uint8_t bytes[MAX_THROWER + 1];
  HwUnwindView window = { blank->pc - MAX_THROWER, blank->pc, bytes };

  if (frame->module || frame->interrupted || blank->word != 8 ||
      !hw_unwind_read_code (frame, window.start, blank->pc - 1, bytes, sizeof bytes) ||
      bytes[MAX_THROWER] != 0xcc)
    return false;

  for (uint64_t start = (blank->pc - 1) & -(uint64_t) METHOD_ALIGNMENT; start > window.start;
       start -= METHOD_ALIGNMENT) {
    uint8_t before = bytes[start - window.start - 1];
    int64_t room;

    if ((before == 0 || before == 0xcc || before == 0x90 || before == 0xc3) &&
        (room = measure_thrower (*blank, &window, start)) > 0)
      return try_row (blank, frame, room, row);
  }
  return false;
}

HwGuess
hw_x86_guess_row (const HwUnwindFrame *frame, HwCfaRow *row, const uint8_t *dwarf_numbers)
{
  Scan scan = {
    .arch = frame->arch,
    .dwarf_numbers = dwarf_numbers,
    .word = frame->arch->word_size,
    .pc = frame->registers.values[frame->arch->pc],
    .base = HW_X86_SP,
    .calls = !frame->interrupted,
  };
  bool found = false;

  if (guess_thrower (&scan, frame, row))
    return HW_GUESS_ROW;

  switch (scan_code (&scan, frame)) {
  case SCAN_AT_RETURN:
    found = try_row (&scan, frame, scan.offset, row);
    break;
  case SCAN_AT_STUB:
    for (int64_t i = 0; i <= MAX_PLT_PUSHES && !found; i++)
      found = try_row (&scan, frame, scan.highest + i * scan.word, row);
    break;
  case SCAN_STUCK: /* with no sign of a frame, it may be a leaf */
    found = !scan.calls && !scan.uses_fp && scan.base == HW_X86_SP && scan.highest == 0 &&
            try_row (&scan, frame, 0, row);
    break;
  default:
    break;
  }
  return found ? HW_GUESS_ROW : HW_GUESS_NOTHING;
}
