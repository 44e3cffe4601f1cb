/* Reads DWARF's encodings from a view without ever leaving it. A read that does not fit gives 0 and
 * fails the cursor for good, so a parser need only check once, at its end. Signal safe. */
#pragma once

#include "unwind/hw-unwind.h"

#include <string.h>

typedef struct {
  const HwUnwindView *view;
  uint64_t at; /* in the target; view->start <= at <= end <= view->end */
  uint64_t end;
  bool failed;
} HwViewCursor;

static inline bool
hw_view_holds (const HwUnwindView *view, uint64_t address, uint64_t size)
{
  return address >= view->start && address <= view->end && size <= view->end - address;
}

static inline const uint8_t *
hw_view_at (const HwUnwindView *view, uint64_t address)
{
  return view->bytes + (address - view->start);
}

static inline void
hw_view_cursor_fail (HwViewCursor *self)
{
  self->at = self->end;
  self->failed = true;
}

/* From @address to the end of @view. */
static inline HwViewCursor
hw_view_cursor (const HwUnwindView *view, uint64_t address)
{
  HwViewCursor self = { view, address, view->end, false };

  if (!hw_view_holds (view, address, 0))
    hw_view_cursor_fail (&self);
  return self;
}

static inline bool
hw_view_cursor_skip (HwViewCursor *self, uint64_t size)
{
  if (size > self->end - self->at)
    hw_view_cursor_fail (self);
  else
    self->at += size;
  return !self->failed;
}

/* Splits off the next @size bytes. */
static inline HwViewCursor
hw_view_cursor_take (HwViewCursor *self, uint64_t size)
{
  HwViewCursor part = *self;

  if (!hw_view_cursor_skip (self, size))
    return *self;
  part.end = self->at;
  return part;
}

/* A little-endian number of 1 to 8 bytes. */
static inline uint64_t
hw_view_cursor_unsigned (HwViewCursor *self, unsigned size)
{
  uint64_t value = 0;

  if (hw_view_cursor_skip (self, size))
    memcpy (&value, hw_view_at (self->view, self->at - size), size);
  return value;
}

static inline uint8_t
hw_view_cursor_byte (HwViewCursor *self)
{
  return (uint8_t) hw_view_cursor_unsigned (self, 1);
}

static inline int64_t
hw_sign_extend (uint64_t value, unsigned bits)
{
  return bits >= 64 ? (int64_t) value : (int64_t) (value << (64 - bits)) >> (64 - bits);
}

static inline int64_t
hw_view_cursor_signed (HwViewCursor *self, unsigned size)
{
  return hw_sign_extend (hw_view_cursor_unsigned (self, size), size * 8);
}

static inline uint64_t
hw_view_cursor_leb128 (HwViewCursor *self, bool is_signed)
{
  uint64_t value = 0;

  for (unsigned shift = 0; shift < 64; shift += 7) {
    uint8_t byte = hw_view_cursor_byte (self);

    value |= (uint64_t) (byte & 0x7f) << shift;
    if (!(byte & 0x80))
      return is_signed ? (uint64_t) hw_sign_extend (value, shift + 7) : value;
  }
  hw_view_cursor_fail (self);
  return 0;
}

static inline uint64_t
hw_view_cursor_uleb (HwViewCursor *self)
{
  return hw_view_cursor_leb128 (self, false);
}

static inline int64_t
hw_view_cursor_sleb (HwViewCursor *self)
{
  return (int64_t) hw_view_cursor_leb128 (self, true);
}
