#include "config.h"

#include "engine/store/hw-store.h"

#include "engine/base/hw-atomic-file.h"
#include "engine/base/hw-error.h"
#include "engine/model/hw-own-code.h"
#include "engine/store/hw-decoder.h"
#include "engine/store/hw-encoder.h"

#include <glib/gi18n.h>
#include <string.h>

/* The part of the magic that survives a transfer as text. */
#define MAGIC_NAME_SIZE 8

gboolean
hw_store_sniff (const guint8 *head, gsize length)
{
  return length > 0 && memcmp (head, HW_FILE_MAGIC, MIN (length, MAGIC_NAME_SIZE)) == 0;
}

/* A header that is cut short passes, and then no chunk follows it. */
static gboolean
read_header (GInputStream *stream, guint *minor, GCancellable *cancellable, GError **error)
{
  guint8 header[HW_FILE_HEADER_SIZE] = { [HW_FILE_MAGIC_SIZE] = HW_STORE_VERSION };
  guint version;
  gsize got;

  if (!g_input_stream_read_all (stream, header, sizeof header, &got, cancellable, error))
    return FALSE;
  version = header[HW_FILE_MAGIC_SIZE] | header[HW_FILE_MAGIC_SIZE + 1] << 8;
  *minor = header[HW_FILE_MAGIC_SIZE + 2] | header[HW_FILE_MAGIC_SIZE + 3] << 8;

  if (!hw_store_sniff (header, got))
    g_set_error (error, HW_ERROR, HW_ERROR_UNKNOWN_FORMAT, _ ("It is not a Hotwick session."));
  else if (memcmp (header, HW_FILE_MAGIC, MIN (got, HW_FILE_MAGIC_SIZE)) != 0 || version == 0)
    g_set_error (error, HW_ERROR, HW_ERROR_DAMAGED,
                 _ ("The session’s header is damaged. Copy the original again, as binary data."));
  else if (version > HW_STORE_VERSION)
    g_set_error (
        error, HW_ERROR, HW_ERROR_TOO_NEW,
        _ ("The session has format version %u, and this release reads up to version %d. Open it with a newer Hotwick."),
        version, HW_STORE_VERSION);
  else
    return TRUE;
  return FALSE;
}

static void
add_warning (HwBuilder *builder, HwChunkResult result, goffset offset)
{
  g_autofree char *place = g_strdup_printf ("%" G_GOFFSET_FORMAT, offset);
  HwInfo *info = hw_builder_get_info (builder);

  info->complete = FALSE;
  if (result == HW_CHUNK_DAMAGED)
    hw_builder_add_message (
        builder, HW_MESSAGE_WARNING, info->duration,
        _ ("The session is damaged at offset %s. Only what comes before that is shown."), place);
  else if (result == HW_CHUNK_TOO_LARGE)
    hw_builder_add_message (
        builder, HW_MESSAGE_WARNING, info->duration,
        _ ("The session is damaged at offset %s. A chunk there is larger than the limit of %u MiB, or of %d times its stored size. Only what comes before that is shown."),
        place, HW_CHUNK_MAX_SIZE >> 20, HW_CHUNK_MAX_RATIO);
  else if (result == HW_CHUNK_CUT_SHORT)
    hw_builder_add_message (
        builder, HW_MESSAGE_WARNING, info->duration,
        _ ("The session is incomplete: it is cut short or damaged at offset %s. Only what comes before that is shown."),
        place);
  else
    hw_builder_add_message (
        builder, HW_MESSAGE_WARNING, info->duration,
        _ ("The session is incomplete: its recording was interrupted or is still going on, so the end is missing."));
}

HwBuilder *
hw_store_read (GInputStream *stream, goffset size, HwProgress progress, gpointer data,
               GCancellable *cancellable, GError **error)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  g_autoptr (HwDecoder) decoder = hw_decoder_new (builder);
  g_autoptr (HwChunkReader) reader = hw_chunk_reader_new (stream);
  goffset offset = HW_FILE_HEADER_SIZE;
  gboolean ended = FALSE;
  HwChunkResult result;
  HwChunk chunk;
  guint minor;

  if (!read_header (stream, &minor, cancellable, error))
    return NULL;

  while ((result = hw_chunk_reader_next (reader, &chunk, cancellable, error)) == HW_CHUNK_READ) {
    if (!hw_decoder_apply (decoder, &chunk)) {
      result = HW_CHUNK_DAMAGED;
      break;
    }
    ended = g_str_equal (chunk.type, HW_CHUNK_END);
    offset = HW_FILE_HEADER_SIZE + hw_chunk_reader_get_offset (reader);
    if (progress != NULL)
      progress (size > 0 ? MIN ((double) offset / (double) size, 1) : HW_PROGRESS_UNKNOWN, data);
  }
  if (result == HW_CHUNK_FAILED)
    return NULL;

  hw_decoder_finish (decoder);
  if (minor == 0)
    hw_own_code_classify (builder);
  if (result != HW_CHUNK_NO_MORE || !ended)
    add_warning (builder, result, offset);
  hw_builder_get_info (builder)->format_version = HW_STORE_VERSION;
  return g_steal_pointer (&builder);
}

HwProfile *
hw_store_load (GInputStream *stream, goffset size, HwProgress progress, gpointer data,
               GCancellable *cancellable, GError **error)
{
  g_autoptr (HwBuilder) builder = hw_store_read (stream, size, progress, data, cancellable, error);

  return builder != NULL ? hw_builder_snapshot (builder) : NULL;
}

gboolean
hw_store_write (const HwProfile *profile, GOutputStream *stream, const char *view_state,
                HwProgress progress, gpointer data, GCancellable *cancellable, GError **error)
{
  g_autoptr (HwEncoder) encoder = hw_encoder_new (stream, progress, data, cancellable);
  HwProfile borrowed = *profile;

  if (view_state != NULL)
    borrowed.info.view_state = (char *) view_state;

  return hw_chunk_write_file_header (stream, error) &&
         hw_encoder_put (encoder, &borrowed, NULL, error) && hw_encoder_put_end (encoder, error);
}

gboolean
hw_store_save (const HwProfile *profile, const char *path, const char *view_state,
               HwProgress progress, gpointer data, GCancellable *cancellable, GError **error)
{
  g_autoptr (HwAtomicFile) file =
      hw_atomic_file_new (path, HW_ATOMIC_FILE_PRIVATE | HW_ATOMIC_FILE_KEEP_MODE, error);

  return file != NULL &&
         hw_store_write (profile, G_OUTPUT_STREAM (file), view_state, progress, data, cancellable,
                         error) &&
         hw_atomic_file_sync (file, error) && hw_atomic_file_commit (file, error);
}
