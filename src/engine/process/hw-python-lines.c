#include "engine/process/hw-python-lines.h"

#include "wire/hw-python-records.h"

#define OLD_NO_LINE (-128)

/* From 3.11, the first byte of an entry has this bit, its kind and its length less one. */
#define ENTRY_START 0x80
#define KIND_SAME_LINE 10 /* with the next two, the step is the kind less this */
#define KIND_NO_COLUMNS 13
#define KIND_LONG 14
#define NUMBER_MORE 0x40

static guint32
to_line (gint64 line)
{
  return line > 0 && line <= G_MAXINT32 ? (guint32) line : 0;
}

/* 3.10 has pairs of a length in bytes and a step of the line. */
static guint32
find_in_pairs (const HwPythonLines *self, guint32 position)
{
  gint64 line = self->first_line;
  guint64 end = 0;

  for (gsize i = 0; i + 1 < self->size; i += 2) {
    if ((gint8) self->bytes[i + 1] != OLD_NO_LINE)
      line += (gint8) self->bytes[i + 1];
    if ((end += self->bytes[i]) > 2 * (guint64) position)
      return to_line (line);
  }
  return 0;
}

/* Six bits to a byte, lowest first, of which the very lowest is the sign. */
static gint64
read_step (const HwPythonLines *self, gsize at)
{
  guint64 value = 0;

  for (guint shift = 0; at < self->size && shift < 36; at++, shift += 6) {
    value |= (guint64) (self->bytes[at] & (NUMBER_MORE - 1)) << shift;
    if ((self->bytes[at] & NUMBER_MORE) == 0)
      break;
  }
  return value % 2 == 1 ? -(gint64) (value / 2) : (gint64) (value / 2);
}

static guint32
find_in_entries (const HwPythonLines *self, guint32 position)
{
  gint64 line = self->first_line;
  guint64 end = 0;

  for (gsize i = 0; i < self->size; i++) {
    guint kind = self->bytes[i] >> 3 & 15;

    if ((self->bytes[i] & ENTRY_START) == 0)
      continue;
    if (kind == KIND_NO_COLUMNS || kind == KIND_LONG)
      line += read_step (self, i + 1);
    else if (kind > KIND_SAME_LINE && kind < KIND_NO_COLUMNS)
      line += kind - KIND_SAME_LINE;
    if ((end += (self->bytes[i] & 7) + 1) > position)
      return to_line (line);
  }
  return 0;
}

guint32
hw_python_lines_find (const HwPythonLines *self, guint32 position)
{
  if (position == HW_PYTHON_NO_POSITION)
    return 0;
  return self->version < HW_PYTHON_VERSION (3, 11) ? find_in_pairs (self, position)
                                                   : find_in_entries (self, position);
}
