/* Reads the little-endian and compressed numbers of ECMA-335 from bytes that cannot be trusted. A
 * reader owns nothing.
 *
 * A read past the end gives 0 and marks the reader as failed for good, so a caller may read a whole
 * record and check once. */
#pragma once

#include <glib.h>
#include <string.h>

typedef struct {
  const guint8 *at;
  gsize left;
  gboolean failed;
} HwByteReader;

#define HW_BYTE_READER_FAILED ((HwByteReader){ .failed = TRUE })

/* Returns a reader over the next @size bytes, and moves past them. */
static inline HwByteReader
hw_byte_reader_take (HwByteReader *self, guint64 size)
{
  HwByteReader part = { self->at, size };

  if (self->failed || size > self->left) {
    *self = HW_BYTE_READER_FAILED;
    return HW_BYTE_READER_FAILED;
  }
  if (size > 0)
    self->at += size;
  self->left -= size;
  return part;
}

/* Returns a reader over all that lies @offset bytes further on. */
static inline HwByteReader
hw_byte_reader_seek (HwByteReader self, guint64 offset)
{
  hw_byte_reader_take (&self, offset);
  return self;
}

static inline HwByteReader
hw_byte_reader_slice (HwByteReader self, guint64 offset, guint64 size)
{
  hw_byte_reader_take (&self, offset);
  return hw_byte_reader_take (&self, size);
}

/* @size is at most 4. */
static inline guint32
hw_byte_reader_read (HwByteReader *self, guint size)
{
  HwByteReader bytes = hw_byte_reader_take (self, size);
  guint32 value = 0;

  for (guint i = 0; i < bytes.left; i++)
    value |= (guint32) bytes.at[i] << (8 * i);
  return value;
}

static inline guint32
hw_byte_reader_peek (HwByteReader self, guint64 offset, guint size)
{
  hw_byte_reader_take (&self, offset);
  return hw_byte_reader_read (&self, size);
}

static inline gboolean
hw_byte_reader_starts_with (HwByteReader self, const void *bytes, gsize size)
{
  return size > 0 && self.left >= size && memcmp (self.at, bytes, size) == 0;
}

/* Returns the text up to the next NUL, or NULL if there is no NUL. */
static inline const char *
hw_byte_reader_peek_text (HwByteReader self)
{
  return self.left > 0 && memchr (self.at, 0, self.left) != NULL ? (const char *) self.at : NULL;
}

static inline guint32
hw_byte_reader_read_compressed (HwByteReader *self)
{
  guint32 first = hw_byte_reader_read (self, 1);
  guint n_more = first < 0x80 ? 0 : first < 0xc0 ? 1 : 3;
  guint32 value = first & (first < 0x80 ? 0x7f : 0x3f);

  if (first >= 0xe0)
    *self = HW_BYTE_READER_FAILED;
  for (guint i = 0; i < n_more; i++)
    value = value << 8 | hw_byte_reader_read (self, 1);
  return self->failed ? 0 : value;
}

/* The sign is in the lowest bit, and extends from a width that depends on the size. */
static inline gint32
hw_byte_reader_read_compressed_signed (HwByteReader *self)
{
  gsize before = self->left;
  guint32 value = hw_byte_reader_read_compressed (self);
  gsize size = before - self->left;
  gint32 sign = size == 1 ? 1 << 6 : size == 2 ? 1 << 13 : 1 << 28;

  return (gint32) (value >> 1) - ((value & 1) != 0 ? sign : 0);
}
