#include "engine/symbols/managed/hw-mdb.h"

#define MAJOR_VERSION 50
#define HIDDEN_LINE 0xfeefee
#define METHOD_SIZE 12 /* its token, where its other data is, and where its lines are */
#define SOURCE_SIZE 8  /* its number, and where its path is */

/* Offsets in the header. */
enum {
  AT_VERSION = 8,
  AT_MVID = 16,
  AT_FILE_SIZE = 32,
  AT_N_SOURCES = 56,
  AT_SOURCES = 60,
  AT_N_METHODS = 68,
  AT_METHODS = 72,
  AT_LINE_BASE = 96,
  AT_LINE_RANGE = 100,
  AT_OPCODE_BASE = 104,
};

/* A method's lines are a program like that of DWARF. */
enum {
  OP_EXTENDED = 0,
  OP_COPY = 1,
  OP_ADVANCE_OFFSET = 2,
  OP_ADVANCE_LINE = 3,
  OP_SET_FILE = 4,
  OP_ADD_CONSTANT = 8,
  EXTENDED_END = 1,
  EXTENDED_TOGGLE_HIDDEN = 0x40,
};

typedef struct {
  HwSequencePoint point;
  gboolean is_hidden;
  gboolean is_pending;
} State;

gboolean
hw_mdb_has_magic (HwByteReader file)
{
  return hw_byte_reader_starts_with (file, "\x14\xa6\x7f\xfd\x23\x26\xe8\x45", 8);
}

HwByteReader
hw_mdb_get_mvid (HwByteReader file)
{
  if (hw_byte_reader_peek (file, AT_VERSION, 4) != MAJOR_VERSION ||
      hw_byte_reader_peek (file, AT_FILE_SIZE, 4) > file.left ||
      hw_byte_reader_peek (file, AT_LINE_RANGE, 4) == 0)
    return HW_BYTE_READER_FAILED;
  return hw_byte_reader_slice (file, AT_MVID, HW_GUID_SIZE);
}

/* Seven bits to a byte, the lowest first. A negative number has all 32. */
static guint32
read_number (HwByteReader *self)
{
  guint32 value = 0, byte = 0x80;

  for (guint shift = 0; shift < 32 && (byte & 0x80) != 0; shift += 7) {
    byte = hw_byte_reader_read (self, 1);
    value |= (byte & 0x7f) << shift;
  }
  return value;
}

static void
add_point (State *state, GArray *points)
{
  HwSequencePoint point = state->point;

  if (state->is_hidden || point.line == HIDDEN_LINE || point.line > G_MAXINT32)
    point.line = 0;
  g_array_append_val (points, point);
  state->is_pending = FALSE;
}

static gboolean
run_line_program (HwByteReader file, HwByteReader program, GArray *points)
{
  guint32 line_base = hw_byte_reader_peek (file, AT_LINE_BASE, 4);
  guint32 range = MAX (hw_byte_reader_peek (file, AT_LINE_RANGE, 4), 1);
  guint32 opcode_base = hw_byte_reader_peek (file, AT_OPCODE_BASE, 4);
  State state = { { .document = 1, .line = 1 } };

  while (program.left > 0) {
    guint opcode = hw_byte_reader_read (&program, 1);
    gboolean was_pending = state.is_pending;

    state.is_pending = TRUE;
    if (opcode == OP_EXTENDED) {
      opcode = hw_byte_reader_peek (
          hw_byte_reader_take (&program, hw_byte_reader_read (&program, 1)), 0, 1);
      state.is_hidden ^= opcode == EXTENDED_TOGGLE_HIDDEN;
      if (opcode == EXTENDED_END && was_pending)
        add_point (&state, points);
      if (opcode == EXTENDED_END)
        return TRUE;
    } else if (opcode >= opcode_base) {
      state.point.il_offset += (opcode - opcode_base) / range;
      state.point.line += line_base + (opcode - opcode_base) % range;
      add_point (&state, points);
    } else if (opcode == OP_COPY) {
      add_point (&state, points);
    } else if (opcode == OP_ADVANCE_OFFSET) {
      state.point.il_offset += read_number (&program);
    } else if (opcode == OP_ADVANCE_LINE) {
      state.point.line += read_number (&program);
    } else if (opcode == OP_SET_FILE) {
      state.point.document = read_number (&program);
    } else if (opcode == OP_ADD_CONSTANT) {
      state.point.il_offset += (G_MAXUINT8 - opcode_base) / range;
    } else {
      break;
    }
  }
  return FALSE;
}

static HwByteReader
get_table (HwByteReader file, guint at_count, guint at_offset, guint row_size)
{
  return hw_byte_reader_slice (file, hw_byte_reader_peek (file, at_offset, 4),
                               (guint64) hw_byte_reader_peek (file, at_count, 4) * row_size);
}

gboolean
hw_mdb_decode_points (HwByteReader file, guint32 token, GArray *points)
{
  HwByteReader methods = get_table (file, AT_N_METHODS, AT_METHODS, METHOD_SIZE);
  gsize low = 0, high = methods.left / METHOD_SIZE;

  while (low < high) {
    gsize middle = low + (high - low) / 2;
    HwByteReader method = hw_byte_reader_seek (methods, middle * METHOD_SIZE);
    guint32 found = hw_byte_reader_peek (method, 0, 4), lines = hw_byte_reader_peek (method, 8, 4);

    if (found == token)
      return lines == 0 || run_line_program (file, hw_byte_reader_seek (file, lines), points);
    if (found < token)
      low = middle + 1;
    else
      high = middle;
  }
  return !methods.failed;
}

gboolean
hw_mdb_decode_path (HwByteReader file, guint32 document, GString *path)
{
  HwByteReader source =
      hw_byte_reader_slice (get_table (file, AT_N_SOURCES, AT_SOURCES, SOURCE_SIZE),
                            (guint64) (document - 1) * SOURCE_SIZE, SOURCE_SIZE);
  HwByteReader data = hw_byte_reader_seek (file, hw_byte_reader_peek (source, 4, 4));
  HwByteReader text = hw_byte_reader_take (&data, read_number (&data));

  if (source.failed || text.failed || text.left > PATH_MAX)
    return FALSE;
  g_string_append_len (path, (const char *) text.at, (gssize) text.left);
  return TRUE;
}
