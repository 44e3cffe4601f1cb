/* The frame a walk has reached, and checked access to its registers and the target's memory. It
 * borrows all that it points to. Signal safe. */
#pragma once

#include "unwind/hw-arch.h"
#include "unwind/hw-view-cursor.h"

struct _HwUnwindFrame {
  const HwArch *arch;
  const HwUnwindTarget *target;
  const HwUnwindModule *module; /* NULL in a JIT's code */
  HwRegisters registers;
  bool interrupted; /* stopped at any instruction, rather than waiting for a call to return */
};

/* Nothing is mapped in the first page, and a frame word has room for no higher address. */
static inline bool
hw_can_be_code (uint64_t address)
{
  return address >= 4096 && address >> HW_FRAME_OFFSET_BITS == 0;
}

static inline bool
hw_registers_get (const HwRegisters *self, uint64_t number, uint64_t *value)
{
  if (number >= HW_UNWIND_MAX_REGISTERS || !(self->known & HW_REGISTER_BIT (number)))
    return false;
  *value = self->values[number];
  return true;
}

static inline void
hw_registers_set (HwRegisters *self, unsigned number, uint64_t value)
{
  self->values[number] = value;
  self->known |= HW_REGISTER_BIT (number);
}

static inline bool
hw_unwind_read (const HwUnwindFrame *self, uint64_t address, void *bytes, size_t size)
{
  const HwUnwindTarget *target = self->target;

  if (hw_view_holds (&target->stack, address, size))
    memcpy (bytes, hw_view_at (&target->stack, address), size);
  else if (self->module && hw_view_holds (&self->module->tables, address, size))
    memcpy (bytes, hw_view_at (&self->module->tables, address), size);
  else
    return target->read && target->read (target->data, address, bytes, size);
  return true;
}

/* Each size is a constant, so that the copy is one load. */
static inline uint64_t
hw_load_word (const uint8_t *bytes, unsigned word_size)
{
  uint64_t wide;
  uint32_t narrow;

  if (word_size == sizeof wide) {
    memcpy (&wide, bytes, sizeof wide);
    return wide;
  }
  memcpy (&narrow, bytes, sizeof narrow);
  return narrow;
}

static inline bool
hw_unwind_read_word (const HwUnwindFrame *self, uint64_t address, uint64_t *value)
{
  unsigned size = self->arch->word_size;

  if (hw_view_holds (&self->target->stack, address, size)) {
    *value = hw_load_word (hw_view_at (&self->target->stack, address), size);
    return true;
  }
  *value = 0;
  return hw_unwind_read (self, address, value, size);
}

/* Reads the part of @size bytes from @start that is mapped, given that @anchor among them must be.
 * The rest becomes traps, which match nothing. */
bool hw_unwind_read_code (const HwUnwindFrame *self, uint64_t start, uint64_t anchor,
                          uint8_t *bytes, size_t size);

/* Moves to the caller by the frame record at @fp, or fails and changes nothing. Where such code
 * saved the other registers is unknown, so they are lost. */
bool hw_unwind_follow_frame_pointer (HwUnwindFrame *self, uint64_t fp);
