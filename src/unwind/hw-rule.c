#include "unwind/hw-rule.h"

#include "unwind/hw-cfa.h"

_Static_assert(sizeof (HwRule) == 32, "two rules fill a cache line");

size_t
hw_unwind_cache_size (void)
{
  return sizeof (HwUnwindCache);
}

static bool
add_saved (HwRule *self, unsigned number, HwCfaColumn column, int word_size)
{
  int slot = column.operand / -word_size;

  if (column.kind != HW_COLUMN_AT_OFFSET || column.operand % word_size != 0 || slot < 1 ||
      slot > UINT8_MAX || self->n_saved == HW_RULE_MAX_SAVED)
    return false;
  self->saved[self->n_saved].number = (uint8_t) number;
  self->saved[self->n_saved++].slot = (uint8_t) slot;
  if (slot > self->depth)
    self->depth = (uint8_t) slot;
  return true;
}

bool
hw_rule_set_row (HwRule *self, const HwArch *arch, const HwCfaRow *row)
{
  HwCfaColumn return_address = row->columns[arch->pc];
  HwRule plain = *self;

  if (row->cfa.kind != HW_COLUMN_IN_REGISTER ||
      (uint32_t) row->cfa.operand >= HW_UNWIND_MAX_REGISTERS ||
      return_address.kind != HW_COLUMN_AT_OFFSET || return_address.operand != -arch->word_size ||
      row->columns[arch->sp].kind != HW_COLUMN_UNSPECIFIED)
    return false;

  plain.cfa_register = (uint8_t) row->cfa.operand;
  plain.cfa_offset = row->cfa_offset;
  plain.n_saved = 0;
  plain.depth = 1;
  for (unsigned i = 0; i < HW_UNWIND_MAX_REGISTERS; i++) {
    HwCfaColumn column = row->columns[i];

    if (i != arch->pc && column.kind != HW_COLUMN_UNSPECIFIED &&
        !add_saved (&plain, i, column, arch->word_size))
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
  if (!frame->module || !hw_fde_find (&fde, frame->module, frame->arch->word_size, pc) ||
      !hw_cfa_row_find (&row, &fde, pc))
    return;

  self->ends_fde = pc + 1 == fde.end;
  if (row.columns[fde.return_column].kind == HW_COLUMN_UNDEFINED)
    self->kind = HW_RULE_ROOT;
  else if (fde.is_signal_frame)
    self->kind = HW_RULE_SIGNAL;
  else if (fde.return_column == frame->arch->pc && hw_rule_set_row (self, frame->arch, &row))
    self->kind = HW_RULE_PLAIN;
  else
    self->kind = HW_RULE_GENERAL;
}
