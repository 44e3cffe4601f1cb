/* The session file's framing: its header, its chunks and the numbers inside them. Private to the
 * store. One thread at a time for each reader or writer. */
#pragma once

#include "engine/base/hw-varint.h"

#include <gio/gio.h>

#define HW_FILE_MAGIC "\x89HOTWICK\r\n\x1a\n"
#define HW_FILE_MAGIC_SIZE (sizeof HW_FILE_MAGIC - 1)
#define HW_FILE_HEADER_SIZE 16

#define HW_CHUNK_TYPE_SIZE 4
#define HW_CHUNK_INFO "INFO"
#define HW_CHUNK_STRINGS "STRS"
#define HW_CHUNK_END "DONE"

#define HW_CHUNK_MAX_ROWS 65536
#define HW_CHUNK_MAX_SIZE (64U << 20)
#define HW_CHUNK_MAX_RATIO 256

typedef struct {
  char type[HW_CHUNK_TYPE_SIZE + 1];
  HwVarints content; /* lasts until the next chunk is read */
  guint32 max_rows;  /* that a chunk of this size may hold */
} HwChunk;

typedef enum {
  HW_CHUNK_READ,
  HW_CHUNK_NO_MORE,
  HW_CHUNK_CUT_SHORT,
  HW_CHUNK_DAMAGED,
  HW_CHUNK_TOO_LARGE,
  HW_CHUNK_FAILED, /* the stream's fault; the error is set */
} HwChunkResult;

typedef struct _HwChunkWriter HwChunkWriter;
typedef struct _HwChunkReader HwChunkReader;

gboolean hw_chunk_write_file_header (GOutputStream *stream, GError **error);

/* Both hold a reference to @stream. */
HwChunkWriter *hw_chunk_writer_new (GOutputStream *stream);
void hw_chunk_writer_free (HwChunkWriter *self);
gboolean hw_chunk_writer_put (HwChunkWriter *self, const char *type, const GByteArray *content,
                              guint32 n_rows, GCancellable *cancellable, GError **error);

HwChunkReader *hw_chunk_reader_new (GInputStream *stream);
void hw_chunk_reader_free (HwChunkReader *self);
HwChunkResult hw_chunk_reader_next (HwChunkReader *self, HwChunk *chunk, GCancellable *cancellable,
                                    GError **error);
/* The bytes in the whole chunks read so far. */
goffset hw_chunk_reader_get_offset (HwChunkReader *self);

void hw_varint_append (GByteArray *bytes, guint64 value);

/* Maps 0, -1, 1, -2 to 0, 1, 2, 3, so that small negative numbers are short too. */
static inline guint64
hw_zigzag (gint64 value)
{
  return ((guint64) value << 1) ^ (value < 0 ? G_MAXUINT64 : 0);
}

static inline gint64
hw_unzigzag (guint64 value)
{
  return (gint64) ((value >> 1) ^ -(value & 1));
}

/* Takes a length, and then that many bytes. */
HwVarints hw_varints_take_block (HwVarints *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwChunkWriter, hw_chunk_writer_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwChunkReader, hw_chunk_reader_free)
