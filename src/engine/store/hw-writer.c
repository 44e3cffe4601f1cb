#include "engine/store/hw-writer.h"

#include "engine/base/hw-atomic-file.h"
#include "engine/store/hw-backup.h"
#include "engine/store/hw-chunk.h"
#include "engine/store/hw-encoder.h"

#include <stdio.h>

struct _HwWriter {
  HwAtomicFile *file;
  HwEncoder *encoder;
  HwProfile *written; /* what the file holds */
  GError *failure;    /* why the file is behind the last snapshot, if it is */
  gboolean torn;      /* it ends in part of an append that could not be taken back */
  gboolean in_place;
  char *backup;
};

static gboolean
ensure_header (HwWriter *self, GError **error)
{
  return hw_atomic_file_get_length (self->file) > 0 ||
         hw_chunk_write_file_header (G_OUTPUT_STREAM (self->file), error);
}

HwWriter *
hw_writer_new (const char *path, GError **error)
{
  HwAtomicFile *file =
      hw_atomic_file_new (path, HW_ATOMIC_FILE_PRIVATE | HW_ATOMIC_FILE_RECORDING, error);
  g_autoptr (HwWriter) self = NULL;

  if (file == NULL)
    return NULL;

  self = g_new0 (HwWriter, 1);
  self->file = file;
  self->encoder = hw_encoder_new (G_OUTPUT_STREAM (file), NULL, NULL, NULL);
  self->in_place = hw_atomic_file_is_direct (file);

  /* This finds a full disk before the program starts. A pipe gets nothing until there is data. */
  if (!self->in_place &&
      (!hw_backup_check (hw_atomic_file_get_path (file), error) || !ensure_header (self, error)))
    return NULL;
  return g_steal_pointer (&self);
}

gboolean
hw_writer_commit (HwWriter *self, GError **error)
{
  const char *path = hw_atomic_file_get_path (self->file);

  if (self->in_place)
    return TRUE;
  if (!hw_backup_make (path, &self->backup, error))
    return FALSE;

  self->in_place = hw_atomic_file_commit (self->file, error);
  if (!self->in_place && self->backup != NULL) {
    (void) rename (self->backup, path);
    g_clear_pointer (&self->backup, g_free);
  }
  return self->in_place;
}

const char *
hw_writer_get_backup (HwWriter *self)
{
  return self->backup;
}

static gboolean
report (HwWriter *self, GError **error)
{
  if (self->failure != NULL)
    g_propagate_error (error, g_error_copy (self->failure));
  return self->failure == NULL;
}

gboolean
hw_writer_append (HwWriter *self, HwProfile *snapshot, GError **error)
{
  goffset length = hw_atomic_file_get_length (self->file);

  g_return_val_if_fail (snapshot != NULL, FALSE);

  if (self->torn)
    return report (self, error);

  g_clear_error (&self->failure);
  if (ensure_header (self, &self->failure) &&
      hw_encoder_put (self->encoder, snapshot, self->written, &self->failure)) {
    hw_profile_ref (snapshot);
    g_clear_pointer (&self->written, hw_profile_unref);
    self->written = snapshot;
  } else {
    self->torn = !hw_atomic_file_truncate (self->file, length);
  }
  return report (self, error);
}

gboolean
hw_writer_close (HwWriter *self, GError **error)
{
  /* A file that lacks data gets no end mark, so that it opens with a warning. */
  if (self->failure != NULL) {
    hw_atomic_file_sync (self->file, NULL);
    return report (self, error);
  }
  return ensure_header (self, error) && hw_encoder_put_end (self->encoder, error) &&
         hw_atomic_file_sync (self->file, error);
}

void
hw_writer_free (HwWriter *self)
{
  hw_encoder_free (self->encoder);
  g_object_unref (self->file);
  g_clear_pointer (&self->written, hw_profile_unref);
  g_clear_error (&self->failure);
  g_free (self->backup);
  g_free (self);
}
