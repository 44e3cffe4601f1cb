#include "unwind/hw-cfa.h"

#include "unwind/hw-expression.h"

enum {
  CFA_NOP = 0x00,
  CFA_SET_LOC = 0x01,
  CFA_ADVANCE_LOC1 = 0x02,
  CFA_ADVANCE_LOC2 = 0x03,
  CFA_ADVANCE_LOC4 = 0x04,
  CFA_OFFSET_EXTENDED = 0x05,
  CFA_RESTORE_EXTENDED = 0x06,
  CFA_UNDEFINED = 0x07,
  CFA_SAME_VALUE = 0x08,
  CFA_REGISTER = 0x09,
  CFA_REMEMBER_STATE = 0x0a,
  CFA_RESTORE_STATE = 0x0b,
  CFA_DEF_CFA = 0x0c,
  CFA_DEF_CFA_REGISTER = 0x0d,
  CFA_DEF_CFA_OFFSET = 0x0e,
  CFA_DEF_CFA_EXPRESSION = 0x0f,
  CFA_EXPRESSION = 0x10,
  CFA_OFFSET_EXTENDED_SF = 0x11,
  CFA_DEF_CFA_SF = 0x12,
  CFA_DEF_CFA_OFFSET_SF = 0x13,
  CFA_VAL_OFFSET = 0x14,
  CFA_VAL_OFFSET_SF = 0x15,
  CFA_VAL_EXPRESSION = 0x16,
  CFA_GNU_ARGS_SIZE = 0x2e,
  CFA_GNU_NEGATIVE_OFFSET_EXTENDED = 0x2f,
  /* These three keep an operand in their low bits. */
  CFA_ADVANCE_LOC = 0x40,
  CFA_OFFSET = 0x80,
  CFA_RESTORE = 0xc0,
  CFA_OPERAND = 0x3f,
};

/* Compilers nest one deep. Each level costs a row of the signal handler's stack. */
#define MAX_REMEMBERED 4

typedef struct {
  const HwFde *fde;
  HwViewCursor code;
  uint64_t location;
  HwCfaRow *row;
  HwCfaRow initial;
  HwCfaRow remembered[MAX_REMEMBERED];
  unsigned n_remembered;
} Machine;

static int32_t
narrow (Machine *self, uint64_t value)
{
  if ((int64_t) value != (int32_t) value)
    hw_view_cursor_fail (&self->code);
  return (int32_t) value;
}

static uint64_t
read_factored (Machine *self, bool is_signed)
{
  return hw_view_cursor_leb128 (&self->code, is_signed) * (uint64_t) self->fde->data_factor;
}

static uint64_t
read_expression (Machine *self)
{
  uint64_t distance = self->code.at - self->fde->program.at;

  hw_view_cursor_skip (&self->code, hw_view_cursor_uleb (&self->code));
  return distance;
}

/* Rules for vector and other registers play no part in finding a caller. */
static void
set_column (Machine *self, uint64_t number, HwColumnKind kind, uint64_t operand)
{
  if (number < HW_UNWIND_MAX_REGISTERS)
    self->row->columns[number] = (HwCfaColumn){ narrow (self, operand), kind };
}

static void
restore_column (Machine *self, uint64_t number)
{
  if (number < HW_UNWIND_MAX_REGISTERS)
    self->row->columns[number] = self->initial.columns[number];
}

static void
read_cfa_register (Machine *self)
{
  self->row->cfa.kind = HW_COLUMN_IN_REGISTER;
  self->row->cfa.operand = narrow (self, hw_view_cursor_uleb (&self->code));
}

/* The instructions whose first operand is a register. */
static void
execute_on_column (Machine *self, uint8_t opcode)
{
  uint64_t number = hw_view_cursor_uleb (&self->code);

  switch (opcode) {
  case CFA_OFFSET_EXTENDED:
  case CFA_OFFSET_EXTENDED_SF:
    set_column (self, number, HW_COLUMN_AT_OFFSET,
                read_factored (self, opcode == CFA_OFFSET_EXTENDED_SF));
    break;
  case CFA_GNU_NEGATIVE_OFFSET_EXTENDED:
    set_column (self, number, HW_COLUMN_AT_OFFSET, -read_factored (self, false));
    break;
  case CFA_VAL_OFFSET:
  case CFA_VAL_OFFSET_SF:
    set_column (self, number, HW_COLUMN_IS_OFFSET,
                read_factored (self, opcode == CFA_VAL_OFFSET_SF));
    break;
  case CFA_RESTORE_EXTENDED:
    restore_column (self, number);
    break;
  case CFA_UNDEFINED:
    set_column (self, number, HW_COLUMN_UNDEFINED, 0);
    break;
  case CFA_SAME_VALUE:
    set_column (self, number, HW_COLUMN_SAME, 0);
    break;
  case CFA_REGISTER:
    set_column (self, number, HW_COLUMN_IN_REGISTER, hw_view_cursor_uleb (&self->code));
    break;
  case CFA_EXPRESSION:
    set_column (self, number, HW_COLUMN_AT_EXPRESSION, read_expression (self));
    break;
  case CFA_VAL_EXPRESSION:
    set_column (self, number, HW_COLUMN_IS_EXPRESSION, read_expression (self));
    break;
  default:
    hw_view_cursor_fail (&self->code);
  }
}

static void
execute (Machine *self, uint8_t opcode)
{
  HwViewCursor *code = &self->code;
  HwCfaRow *row = self->row;

  switch (opcode > CFA_OPERAND ? opcode & ~CFA_OPERAND : opcode) {
  case CFA_NOP:
    break;
  case CFA_ADVANCE_LOC:
    self->location += (opcode & CFA_OPERAND) * self->fde->code_factor;
    break;
  case CFA_ADVANCE_LOC1:
  case CFA_ADVANCE_LOC2:
  case CFA_ADVANCE_LOC4:
    self->location +=
        hw_view_cursor_unsigned (code, 1U << (opcode - CFA_ADVANCE_LOC1)) * self->fde->code_factor;
    break;
  case CFA_SET_LOC:
    self->location = hw_fde_read_address (self->fde, code);
    break;
  case CFA_OFFSET:
    set_column (self, opcode & CFA_OPERAND, HW_COLUMN_AT_OFFSET, read_factored (self, false));
    break;
  case CFA_RESTORE:
    restore_column (self, opcode & CFA_OPERAND);
    break;
  case CFA_REMEMBER_STATE:
    if (self->n_remembered < MAX_REMEMBERED)
      self->remembered[self->n_remembered++] = *row;
    else
      hw_view_cursor_fail (code);
    break;
  case CFA_RESTORE_STATE:
    if (self->n_remembered > 0)
      *row = self->remembered[--self->n_remembered];
    else
      hw_view_cursor_fail (code);
    break;
  case CFA_DEF_CFA:
    read_cfa_register (self);
    row->cfa_offset = narrow (self, hw_view_cursor_uleb (code));
    break;
  case CFA_DEF_CFA_SF:
    read_cfa_register (self);
    row->cfa_offset = narrow (self, read_factored (self, true));
    break;
  case CFA_DEF_CFA_REGISTER:
    read_cfa_register (self);
    break;
  case CFA_DEF_CFA_OFFSET:
    row->cfa_offset = narrow (self, hw_view_cursor_uleb (code));
    break;
  case CFA_DEF_CFA_OFFSET_SF:
    row->cfa_offset = narrow (self, read_factored (self, true));
    break;
  case CFA_DEF_CFA_EXPRESSION:
    row->cfa = (HwCfaColumn){ narrow (self, read_expression (self)), HW_COLUMN_IS_EXPRESSION };
    break;
  case CFA_GNU_ARGS_SIZE:
    hw_view_cursor_uleb (code);
    break;
  default:
    execute_on_column (self, opcode);
  }
}

static bool
run (Machine *self, HwViewCursor code, uint64_t pc)
{
  self->code = code;
  while (self->code.at < self->code.end && self->location <= pc)
    execute (self, hw_view_cursor_byte (&self->code));
  return !self->code.failed;
}

bool
hw_cfa_row_find (HwCfaRow *self, const HwFde *fde, uint64_t pc)
{
  Machine machine;

  memset (self, 0, sizeof *self);
  machine.fde = fde;
  machine.location = fde->start;
  machine.row = self;
  machine.initial = *self;
  machine.n_remembered = 0;

  if (!run (&machine, fde->common_program, pc))
    return false;
  machine.initial = *self;
  return run (&machine, fde->program, pc) && self->cfa.kind != HW_COLUMN_UNSPECIFIED &&
         fde->return_column < HW_UNWIND_MAX_REGISTERS;
}

static bool
evaluate (HwCfaColumn column, const HwFde *fde, const HwUnwindFrame *frame, const uint64_t *cfa,
          uint64_t *result)
{
  HwViewCursor cursor =
      hw_view_cursor (fde->program.view, fde->program.at + (uint64_t) column.operand);

  return hw_expression_evaluate (hw_view_cursor_take (&cursor, hw_view_cursor_uleb (&cursor)),
                                 frame, cfa, result);
}

void
hw_restore_register (const HwUnwindFrame *frame, HwRegisters *caller, unsigned number,
                     uint64_t address)
{
  uint64_t value;
  /* Compilers leave a rule standing after its register is popped, and a copy of a stack starts at
   * the stack pointer. The register then already has the caller's value. */
  bool popped = frame->interrupted && number != frame->arch->pc &&
                address < frame->registers.values[frame->arch->sp];

  if (hw_unwind_read_word (frame, address, &value))
    hw_registers_set (caller, number, value);
  else if (!popped)
    caller->known &= ~HW_REGISTER_BIT (number);
}

/* Finds a register's value by a rule that does not say where in memory it is. */
static bool
compute_column (HwCfaColumn column, unsigned number, const HwFde *fde, const HwUnwindFrame *frame,
                const uint64_t *cfa, uint64_t *value)
{
  switch (column.kind) {
  case HW_COLUMN_SAME:
    return hw_registers_get (&frame->registers, number, value);
  case HW_COLUMN_IN_REGISTER:
    return hw_registers_get (&frame->registers, (uint64_t) column.operand, value);
  case HW_COLUMN_IS_OFFSET:
    *value = cfa ? *cfa + (uint64_t) column.operand : 0;
    return cfa != NULL;
  case HW_COLUMN_IS_EXPRESSION:
    return evaluate (column, fde, frame, cfa, value);
  default:
    return false;
  }
}

bool
hw_cfa_row_apply (const HwCfaRow *self, const HwFde *fde, const HwUnwindFrame *frame,
                  HwRegisters *caller)
{
  const HwArch *arch = frame->arch;
  uint64_t cfa, value;

  if (!compute_column (self->cfa, 0, fde, frame, NULL, &cfa))
    return false;
  if (self->cfa.kind == HW_COLUMN_IN_REGISTER)
    cfa += (uint64_t) self->cfa_offset;

  *caller = frame->registers;
  caller->known &= arch->preserved;
  /* Until a function saves the link register, that still holds its return address. */
  if (frame->interrupted && arch->return_column != arch->pc)
    caller->known |= frame->registers.known & HW_REGISTER_BIT (arch->return_column);
  hw_registers_set (caller, arch->sp, cfa);

  for (unsigned i = 0; i < arch->n_registers; i++) {
    HwCfaColumn column = self->columns[i];

    if (column.kind == HW_COLUMN_UNSPECIFIED)
      continue;
    if (column.kind == HW_COLUMN_AT_OFFSET)
      hw_restore_register (frame, caller, i, cfa + (uint64_t) column.operand);
    else if (column.kind == HW_COLUMN_AT_EXPRESSION && evaluate (column, fde, frame, &cfa, &value))
      hw_restore_register (frame, caller, i, value);
    else if (compute_column (column, i, fde, frame, &cfa, &value))
      hw_registers_set (caller, i, value);
    else
      caller->known &= ~HW_REGISTER_BIT (i);
  }

  if (!hw_registers_get (caller, fde->return_column, &value))
    return false;
  hw_registers_set (caller, arch->pc, value);
  return caller->known & HW_REGISTER_BIT (arch->sp);
}
