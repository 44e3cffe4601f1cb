#include "unwind/hw-rule.h"

#include "unwind/hw-cfa.h"
#include "unwind/hw-hook.h"

_Static_assert(sizeof (HwRule) == 32, "two rules fill a cache line");

size_t
hw_unwind_cache_size (void)
{
  return sizeof (HwUnwindCache);
}

/* Returns 0 unless the register is saved in a slot that a rule can name. */
static uint8_t
find_slot (HwCfaColumn column, int word_size)
{
  int slot = column.operand / -word_size;

  if (column.kind != HW_COLUMN_AT_OFFSET || column.operand % word_size != 0 || slot < 1 ||
      slot > UINT8_MAX)
    return 0;
  return (uint8_t) slot;
}

static bool
add_saved (HwRule *self, unsigned number, uint8_t slot)
{
  if (slot == 0 || self->n_saved == HW_RULE_MAX_SAVED)
    return false;
  self->saved[self->n_saved].number = (uint8_t) number;
  self->saved[self->n_saved++].slot = slot;
  if (slot > self->depth)
    self->depth = slot;
  return true;
}

bool
hw_rule_set_row (HwRule *self, const HwArch *arch, const HwCfaRow *row)
{
  uint8_t return_slot = find_slot (row->columns[arch->return_column], arch->word_size);
  HwRule plain = *self;

  /* An entry that moves the return address from where a call puts it is no ordinary function's. */
  if (row->cfa.kind != HW_COLUMN_IN_REGISTER || (uint32_t) row->cfa.operand >= arch->n_registers ||
      return_slot == 0 || (arch->return_slot != 0 && return_slot != arch->return_slot) ||
      row->columns[arch->sp].kind != HW_COLUMN_UNSPECIFIED)
    return false;

  plain.cfa_register = (uint8_t) row->cfa.operand;
  plain.cfa_offset = row->cfa_offset;
  plain.n_saved = 0;
  plain.depth = plain.return_slot = return_slot;
  for (unsigned i = 0; i < arch->n_registers; i++) {
    HwCfaColumn column = row->columns[i];

    if (i != arch->return_column && column.kind != HW_COLUMN_UNSPECIFIED &&
        !add_saved (&plain, i, find_slot (column, arch->word_size)))
      return false;
  }
  *self = plain;
  return true;
}

void
hw_rule_compile (HwRule *self, const HwUnwindFrame *frame, uint64_t pc)
{
  HwFde fde;
  HwCfaRow row;

  *self = (HwRule){ .kind = HW_RULE_NO_ENTRY };
  if (!frame->module)
    return;
  if (!hw_fde_find (&fde, frame->module, frame->arch->word_size, pc) ||
      !hw_cfa_row_find (&row, &fde, pc)) {
    if (hw_hooks_find_row (frame, pc, &row) && hw_rule_set_row (self, frame->arch, &row))
      self->kind = HW_RULE_PLAIN;
    return;
  }

  self->ends_fde = pc + 1 == fde.end;
  if (row.columns[fde.return_column].kind == HW_COLUMN_UNDEFINED)
    self->kind = HW_RULE_ROOT;
  else if (fde.is_signal_frame)
    self->kind = HW_RULE_SIGNAL;
  else if (fde.return_column == frame->arch->return_column &&
           hw_rule_set_row (self, frame->arch, &row))
    self->kind = HW_RULE_PLAIN;
  else
    self->kind = HW_RULE_GENERAL;
}
