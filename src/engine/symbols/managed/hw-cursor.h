/* Reads the little-endian and compressed numbers of ECMA-335 from bytes that cannot be trusted. A
 * cursor owns nothing.
 *
 * A read past the end gives 0 and marks the cursor as failed for good, so a caller may read a whole
 * record and check once. */
#pragma once

#include <glib.h>
#include <string.h>

typedef struct {
  const guint8 *at;
  gsize left;
  gboolean failed;
} HwCursor;

#define HW_CURSOR_FAILED ((HwCursor){ .failed = TRUE })

/* Returns a cursor over the next @size bytes, and moves past them. */
static inline HwCursor
hw_cursor_take (HwCursor *self, guint64 size)
{
  HwCursor part = { self->at, size };

  if (self->failed || size > self->left) {
    *self = HW_CURSOR_FAILED;
    return HW_CURSOR_FAILED;
  }
  if (size > 0)
    self->at += size;
  self->left -= size;
  return part;
}

/* Returns a cursor over all that lies @offset bytes further on. */
static inline HwCursor
hw_cursor_seek (HwCursor self, guint64 offset)
{
  hw_cursor_take (&self, offset);
  return self;
}

static inline HwCursor
hw_cursor_slice (HwCursor self, guint64 offset, guint64 size)
{
  hw_cursor_take (&self, offset);
  return hw_cursor_take (&self, size);
}

/* @size is at most 4. */
static inline guint32
hw_cursor_read (HwCursor *self, guint size)
{
  HwCursor bytes = hw_cursor_take (self, size);
  guint32 value = 0;

  for (guint i = 0; i < bytes.left; i++)
    value |= (guint32) bytes.at[i] << (8 * i);
  return value;
}

static inline guint32
hw_cursor_peek (HwCursor self, guint64 offset, guint size)
{
  hw_cursor_take (&self, offset);
  return hw_cursor_read (&self, size);
}

static inline gboolean
hw_cursor_starts_with (HwCursor self, const void *bytes, gsize size)
{
  return size > 0 && self.left >= size && memcmp (self.at, bytes, size) == 0;
}

/* Returns the text up to the next NUL, or NULL if there is no NUL. */
static inline const char *
hw_cursor_peek_text (HwCursor self)
{
  return self.left > 0 && memchr (self.at, 0, self.left) != NULL ? (const char *) self.at : NULL;
}

static inline guint32
hw_cursor_read_compressed (HwCursor *self)
{
  guint32 first = hw_cursor_read (self, 1);
  guint n_more = first < 0x80 ? 0 : first < 0xc0 ? 1 : 3;
  guint32 value = first & (first < 0x80 ? 0x7f : 0x3f);

  if (first >= 0xe0)
    *self = HW_CURSOR_FAILED;
  for (guint i = 0; i < n_more; i++)
    value = value << 8 | hw_cursor_read (self, 1);
  return self->failed ? 0 : value;
}

/* The sign is in the lowest bit, and extends from a width that depends on the size. */
static inline gint32
hw_cursor_read_compressed_signed (HwCursor *self)
{
  gsize before = self->left;
  guint32 value = hw_cursor_read_compressed (self);
  gsize size = before - self->left;
  gint32 sign = size == 1 ? 1 << 6 : size == 2 ? 1 << 13 : 1 << 28;

  return (gint32) (value >> 1) - ((value & 1) != 0 ? sign : 0);
}
