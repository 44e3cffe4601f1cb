/* Runs an unwind entry's call frame instructions (DWARF 5, section 6.4) to get the row of rules
 * for one address, and applies a row to a frame. Signal safe. */
#pragma once

#include "unwind/hw-eh-frame.h"
#include "unwind/hw-frame.h"

typedef enum {
  HW_COLUMN_UNSPECIFIED, /* as the calling convention has it */
  HW_COLUMN_UNDEFINED,
  HW_COLUMN_SAME,
  HW_COLUMN_AT_OFFSET, /* saved at the CFA plus the operand */
  HW_COLUMN_IS_OFFSET,
  HW_COLUMN_IN_REGISTER,
  HW_COLUMN_AT_EXPRESSION, /* the operand is the expression's distance from the entry's program */
  HW_COLUMN_IS_EXPRESSION,
} HwColumnKind;

typedef struct {
  int32_t operand;
  uint8_t kind;
} HwCfaColumn;

struct _HwCfaRow {
  HwCfaColumn cfa; /* HW_COLUMN_IN_REGISTER, to which @cfa_offset is added, or IS_EXPRESSION */
  int32_t cfa_offset;
  HwCfaColumn columns[HW_UNWIND_MAX_REGISTERS];
};

bool hw_cfa_row_find (HwCfaRow *self, const HwFde *fde, uint64_t pc);

/* Fails unless it finds at least the stack pointer and program counter of @caller. */
bool hw_cfa_row_apply (const HwCfaRow *self, const HwFde *fde, const HwUnwindFrame *frame,
                       HwRegisters *caller);

/* Restores register @number of @caller, which starts as a copy of @frame's, from @address. */
void hw_restore_register (const HwUnwindFrame *frame, HwRegisters *caller, unsigned number,
                          uint64_t address);
