/* Numbers of seven bits a byte, as in session files and protocol buffers. Any thread. */
#pragma once

#include <glib.h>

#define HW_VARINT_MAX_SIZE 10

/* Bytes being read. Reading past the end gives zeros and sets @failed. */
typedef struct {
  const guint8 *next;
  const guint8 *end;
  gboolean failed;
} HwVarints;

/* Returns the place after the number. */
static inline guint8 *
hw_varint_put (guint8 *out, guint64 value)
{
  for (; value >= 0x80; value >>= 7)
    *out++ = (guint8) (value | 0x80);
  *out++ = (guint8) value;
  return out;
}

static inline guint64
hw_varints_take (HwVarints *self)
{
  guint64 value = 0;

  for (guint shift = 0; shift < 64 && self->next < self->end; shift += 7) {
    guint8 byte = *self->next++;

    value |= (guint64) (byte & 0x7f) << shift;
    if (byte < 0x80)
      return value;
  }
  self->failed = TRUE;
  return 0;
}
