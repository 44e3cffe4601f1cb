#include "config.h"

#include "engine/formats/perf/hw-perf-part.h"

#include "engine/formats/perf/hw-perf-cursor.h"

#include <glib/gi18n.h>
#include <zstd.h>

/* It holds the largest record several times over. */
#define BUFFER_SIZE ((gsize) 256 << 10)
/* Copies of a stack differ so little that they pack far better than other files do. */
#define MAX_RATIO 8192
#define FREE_SIZE ((guint64) 64 << 20)

typedef struct {
  guint8 *bytes;
  gsize start, end;
} Buffer;

struct _HwPerfPart {
  HwImport *import;
  GInputStream *stream;
  GCancellable *cancellable;
  char *name;
  guint64 unread; /* or HW_PERF_SIZE_UNKNOWN */
  guint64 offset; /* of the start of @raw */
  guint64 record_offset;
  Buffer raw;

  /* All packed records make one zstd stream, in which a record may lie across two of them. */
  ZSTD_DStream *zstd;
  ZSTD_inBuffer packed; /* inside @raw */
  gboolean is_unpacking;
  guint64 n_unpacked;
  Buffer unpacked;
};

static char *
describe_origin (HwPerfOrigin origin)
{
  return g_strdup_printf ("%" G_GUINT64_FORMAT "%s%s%s", origin.offset,
                          origin.name != NULL ? " (" : "", origin.name != NULL ? origin.name : "",
                          origin.name != NULL ? ")" : "");
}

void
hw_perf_fail_damaged (HwImport *import, HwPerfOrigin origin)
{
  g_autofree char *place = describe_origin (origin);

  hw_import_fail (import, _ ("It is damaged at offset %s. Get a new copy of it, or record again."),
                  place);
}

void
hw_perf_warn_cut_short (HwImport *import, HwPerfOrigin origin)
{
  HwInfo *info = hw_builder_get_info (hw_import_get_builder (import));
  g_autofree char *place = describe_origin (origin);

  if (info->complete)
    hw_import_warn (import, _ ("The file is cut short at offset %s, so the end is missing."),
                    place);
  info->complete = FALSE;
}

HwPerfPart *
hw_perf_part_new (HwImport *import, GInputStream *stream, HwPerfOrigin start, guint64 size,
                  GCancellable *cancellable)
{
  HwPerfPart *self = g_new (HwPerfPart, 1);

  *self = (HwPerfPart){
    .import = import,
    .stream = g_object_ref (stream),
    .cancellable = cancellable,
    .name = g_strdup (start.name),
    .unread = size,
    .offset = start.offset,
    .record_offset = start.offset,
    .raw = { g_malloc (BUFFER_SIZE) },
  };
  return self;
}

void
hw_perf_part_free (HwPerfPart *self)
{
  ZSTD_freeDStream (self->zstd);
  g_object_unref (self->stream);
  g_free (self->raw.bytes);
  g_free (self->unpacked.bytes);
  g_free (self->name);
  g_free (self);
}

HwPerfOrigin
hw_perf_part_get_origin (const HwPerfPart *self)
{
  return (HwPerfOrigin){ self->name, self->record_offset };
}

static void
make_room (Buffer *buffer)
{
  memmove (buffer->bytes, buffer->bytes + buffer->start, buffer->end - buffer->start);
  buffer->end -= buffer->start;
  buffer->start = 0;
}

/* Returns FALSE at the end. */
static gboolean
fill (HwPerfPart *self)
{
  g_autoptr (GError) error = NULL;
  gssize got;

  make_room (&self->raw);
  got = g_input_stream_read (self->stream, self->raw.bytes + self->raw.end,
                             MIN (BUFFER_SIZE - self->raw.end, self->unread), self->cancellable,
                             &error);
  if (got < 0)
    hw_import_fail (self->import, "%s", error->message);
  if (got <= 0)
    return FALSE;

  self->raw.end += got;
  if (self->unread != HW_PERF_SIZE_UNKNOWN)
    self->unread -= got;
  return TRUE;
}

/* Takes the record at the start of @buffer, if all of it is there. Returns its bytes, or NULL. */
static const guint8 *
take_record (HwPerfPart *self, Buffer *buffer, struct perf_event_header *header)
{
  const guint8 *bytes;

  if (buffer->end - buffer->start < sizeof *header)
    return NULL;
  bytes = buffer->bytes + buffer->start;
  memcpy (header, bytes, sizeof *header);
  if (header->size < sizeof *header)
    hw_perf_fail_damaged (self->import, hw_perf_part_get_origin (self));
  if (header->size < sizeof *header || header->size > buffer->end - buffer->start)
    return NULL;
  buffer->start += header->size;
  return bytes;
}

static void
unpack (HwPerfPart *self)
{
  ZSTD_outBuffer out;

  make_room (&self->unpacked);
  out = (ZSTD_outBuffer){ self->unpacked.bytes, BUFFER_SIZE, self->unpacked.end };
  if (ZSTD_isError (ZSTD_decompressStream (self->zstd, &out, &self->packed)))
    hw_perf_fail_damaged (self->import, hw_perf_part_get_origin (self));

  self->is_unpacking = self->packed.pos < self->packed.size || out.pos == out.size;
  self->n_unpacked += out.pos - self->unpacked.end;
  self->unpacked.end = out.pos;
  if (self->n_unpacked > FREE_SIZE && (self->n_unpacked - FREE_SIZE) / MAX_RATIO > self->offset)
    hw_import_fail (
        self->import,
        _ ("Its records unpack to more than the limit of %d times their size. Record without --compression-level."),
        MAX_RATIO);
}

static void
start_unpacking (HwPerfPart *self, guint32 type, HwPerfCursor body)
{
  guint64 size = type == HW_PERF_RECORD_COMPRESSED2 ? hw_perf_cursor_read (&body, 8) : body.left;

  if (self->zstd == NULL) {
    self->zstd = ZSTD_createDStream ();
    self->unpacked.bytes = g_malloc (BUFFER_SIZE);
  }
  self->packed = (ZSTD_inBuffer){ hw_perf_cursor_take (&body, size, 1), size };
  self->is_unpacking = TRUE;
  if (body.failed)
    hw_perf_fail_damaged (self->import, hw_perf_part_get_origin (self));
}

/* For data that follows a record, and that its size does not count. */
static void
skip (HwPerfPart *self, guint64 size)
{
  while (size > 0 && (self->raw.start < self->raw.end || fill (self))) {
    gsize step = MIN (size, self->raw.end - self->raw.start);

    self->raw.start += step;
    self->offset += step;
    size -= step;
  }
  if (size > 0)
    hw_perf_warn_cut_short (self->import, hw_perf_part_get_origin (self));
}

static void
check_end (HwPerfPart *self)
{
  gboolean is_inside = self->raw.start < self->raw.end;

  if (is_inside && self->unread == 0)
    hw_perf_fail_damaged (self->import, hw_perf_part_get_origin (self));
  else if (is_inside || self->unpacked.start < self->unpacked.end ||
           (self->unread != 0 && self->unread != HW_PERF_SIZE_UNKNOWN))
    hw_perf_warn_cut_short (self->import, hw_perf_part_get_origin (self));
}

/* Returns NULL if the record was a packed one. */
static struct perf_event_header *
accept_raw (HwPerfPart *self, const guint8 *bytes, const struct perf_event_header *header)
{
  HwPerfCursor body = { bytes + sizeof *header, header->size - sizeof *header };
  struct perf_event_header *record;

  self->offset += header->size;
  if (header->type == HW_PERF_RECORD_COMPRESSED || header->type == HW_PERF_RECORD_COMPRESSED2) {
    start_unpacking (self, header->type, body);
    return NULL;
  }

  record = g_memdup2 (bytes, header->size);
  if (header->type == HW_PERF_RECORD_TRACING_DATA || header->type == HW_PERF_RECORD_AUXTRACE)
    skip (self, hw_perf_cursor_read (&body, header->type == HW_PERF_RECORD_AUXTRACE ? 8 : 4));
  return record;
}

struct perf_event_header *
hw_perf_part_read (HwPerfPart *self)
{
  struct perf_event_header header, *record = NULL;
  const guint8 *bytes;

  while (record == NULL && hw_import_count (self->import, HW_IMPORT_VALUES, 1)) {
    if ((bytes = take_record (self, &self->unpacked, &header)) != NULL)
      return g_memdup2 (bytes, header.size);
    if (self->is_unpacking) {
      unpack (self);
      continue;
    }

    self->record_offset = self->offset;
    if ((bytes = take_record (self, &self->raw, &header)) != NULL) {
      record = accept_raw (self, bytes, &header);
    } else if (!fill (self)) {
      check_end (self);
      break;
    }
  }
  return record;
}
