#include "config.h"

#include "engine/store/hw-chunk.h"

#include "engine/base/hw-error.h"
#include "engine/store/hw-store.h"

#include <glib/gi18n.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#define COMPRESSION_LEVEL 3
#define MAX_STORED_SIZE (65U << 20)

/* This and HW_CHUNK_MAX_RATIO keep a small hostile file from filling the memory. The writer pads a
 * chunk that would compress further. */
#define MAX_ROWS_PER_BYTE 4

/* The numbers are little-endian. */
typedef struct {
  char type[HW_CHUNK_TYPE_SIZE];
  guint32 stored_size;
  guint32 content_size;
  guint32 checksum;
} Header;

struct _HwChunkWriter {
  GOutputStream *stream;
  ZSTD_CCtx *zstd;
  GByteArray *buffer;
};

struct _HwChunkReader {
  GInputStream *stream;
  ZSTD_DCtx *zstd;
  GByteArray *stored;
  GByteArray *content;
  goffset offset;
};

static guint32
compute_checksum (const Header *header, const guint8 *stored)
{
  uLong sum = crc32 (0, (const Bytef *) header, offsetof (Header, checksum));

  return GUINT32_TO_LE (crc32 (sum, stored, GUINT32_FROM_LE (header->stored_size)));
}

gboolean
hw_chunk_write_file_header (GOutputStream *stream, GError **error)
{
  guint8 header[HW_FILE_HEADER_SIZE] = HW_FILE_MAGIC;

  header[HW_FILE_MAGIC_SIZE] = HW_STORE_VERSION;
  header[HW_FILE_MAGIC_SIZE + 2] = HW_STORE_MINOR_VERSION;
  return g_output_stream_write_all (stream, header, sizeof header, NULL, NULL, error);
}

HwChunkWriter *
hw_chunk_writer_new (GOutputStream *stream)
{
  HwChunkWriter *self = g_new0 (HwChunkWriter, 1);

  self->stream = g_object_ref (stream);
  self->zstd = ZSTD_createCCtx ();
  self->buffer = g_byte_array_new ();
  return self;
}

void
hw_chunk_writer_free (HwChunkWriter *self)
{
  g_object_unref (self->stream);
  ZSTD_freeCCtx (self->zstd);
  g_byte_array_unref (self->buffer);
  g_free (self);
}

gboolean
hw_chunk_writer_put (HwChunkWriter *self, const char *type, const GByteArray *content,
                     guint32 n_rows, GCancellable *cancellable, GError **error)
{
  gsize least = MAX (content->len / HW_CHUNK_MAX_RATIO, n_rows / MAX_ROWS_PER_BYTE) + 1;
  gsize room = MAX (ZSTD_compressBound (content->len), least);
  Header header = { .content_size = GUINT32_TO_LE (content->len) };
  guint8 *stored;
  gsize size;

  if (content->len > HW_CHUNK_MAX_SIZE) {
    g_set_error (error, HW_ERROR, HW_ERROR_FAILED,
                 _ ("A session cannot hold a text of more than %u MiB."), HW_CHUNK_MAX_SIZE >> 20);
    return FALSE;
  }

  g_byte_array_set_size (self->buffer, sizeof header + room);
  stored = self->buffer->data + sizeof header;
  size =
      ZSTD_compressCCtx (self->zstd, stored, room, content->data, content->len, COMPRESSION_LEVEL);
  if (ZSTD_isError (size)) {
    g_set_error (error, HW_ERROR, HW_ERROR_FAILED, _ ("Cannot compress the session: %s."),
                 ZSTD_getErrorName (size));
    return FALSE;
  }
  if (size < least) {
    memset (stored + size, 0, least - size);
    size = least;
  }

  memcpy (header.type, type, sizeof header.type);
  header.stored_size = GUINT32_TO_LE (size);
  header.checksum = compute_checksum (&header, stored);
  memcpy (self->buffer->data, &header, sizeof header);

  return g_output_stream_write_all (self->stream, self->buffer->data, sizeof header + size, NULL,
                                    cancellable, error);
}

HwChunkReader *
hw_chunk_reader_new (GInputStream *stream)
{
  HwChunkReader *self = g_new0 (HwChunkReader, 1);

  self->stream = g_object_ref (stream);
  self->zstd = ZSTD_createDCtx ();
  self->stored = g_byte_array_sized_new (1);
  self->content = g_byte_array_sized_new (1);
  return self;
}

void
hw_chunk_reader_free (HwChunkReader *self)
{
  g_object_unref (self->stream);
  ZSTD_freeDCtx (self->zstd);
  g_byte_array_unref (self->stored);
  g_byte_array_unref (self->content);
  g_free (self);
}

static gboolean
decompress (HwChunkReader *self, guint32 content_size)
{
  gsize frame_size = ZSTD_findFrameCompressedSize (self->stored->data, self->stored->len);

  if (ZSTD_isError (frame_size))
    return FALSE;

  g_byte_array_set_size (self->content, content_size);
  return ZSTD_decompressDCtx (self->zstd, self->content->data, content_size, self->stored->data,
                              frame_size) == content_size;
}

HwChunkResult
hw_chunk_reader_next (HwChunkReader *self, HwChunk *chunk, GCancellable *cancellable,
                      GError **error)
{
  guint32 stored_size, content_size;
  Header header;
  gsize got;

  if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
      !g_input_stream_read_all (self->stream, &header, sizeof header, &got, cancellable, error))
    return HW_CHUNK_FAILED;
  if (got < sizeof header)
    return got == 0 ? HW_CHUNK_NO_MORE : HW_CHUNK_CUT_SHORT;

  stored_size = GUINT32_FROM_LE (header.stored_size);
  content_size = GUINT32_FROM_LE (header.content_size);
  if (stored_size > MAX_STORED_SIZE || content_size > HW_CHUNK_MAX_SIZE ||
      content_size > (guint64) stored_size * HW_CHUNK_MAX_RATIO)
    return HW_CHUNK_TOO_LARGE;

  g_byte_array_set_size (self->stored, stored_size);
  if (!g_input_stream_read_all (self->stream, self->stored->data, stored_size, &got, cancellable,
                                error))
    return HW_CHUNK_FAILED;
  if (got < stored_size)
    return HW_CHUNK_CUT_SHORT;
  if (header.checksum != compute_checksum (&header, self->stored->data) ||
      !decompress (self, content_size))
    return HW_CHUNK_DAMAGED;

  *chunk = (HwChunk){
    .content = { self->content->data, self->content->data + content_size },
    .max_rows = MIN (stored_size * MAX_ROWS_PER_BYTE, HW_CHUNK_MAX_ROWS),
  };
  memcpy (chunk->type, header.type, sizeof header.type);
  self->offset += (goffset) (sizeof header + stored_size);
  return HW_CHUNK_READ;
}

goffset
hw_chunk_reader_get_offset (HwChunkReader *self)
{
  return self->offset;
}

void
hw_varint_append (GByteArray *bytes, guint64 value)
{
  guint8 coded[HW_VARINT_MAX_SIZE];

  g_byte_array_append (bytes, coded, hw_varint_put (coded, value) - coded);
}

HwVarints
hw_varints_take_block (HwVarints *self)
{
  guint64 length = hw_varints_take (self);
  const guint8 *start = self->next;

  if (length > (guint64) (self->end - self->next))
    self->failed = TRUE;
  else
    self->next += length;
  return (HwVarints){ start, self->next, self->failed };
}
