#include "config.h"

#include "ui/views/source/hw-source-buffer.h"

#include <glib/gi18n.h>

/* The loader holds its buffer and its file only weakly. */
typedef struct {
  char *name;
  GtkSourceBuffer *buffer;
  GtkSourceFile *file;
} Load;

static void
load_free (Load *load)
{
  g_free (load->name);
  g_object_unref (load->buffer);
  g_object_unref (load->file);
  g_free (load);
}

static void
loaded (GObject *loader, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  g_autoptr (GError) error = NULL;
  const Load *load = g_task_get_task_data (task);
  GtkSourceLanguageManager *languages = gtk_source_language_manager_get_default ();

  if (!gtk_source_file_loader_load_finish (GTK_SOURCE_FILE_LOADER (loader), result, &error)) {
    g_task_return_new_error (task, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                             _ ("Cannot read “%s” as text. Save it as UTF-8."), load->name);
    return;
  }
  gtk_source_buffer_set_language (
      load->buffer, gtk_source_language_manager_guess_language (languages, load->name, NULL));
  g_task_return_pointer (task, g_object_ref (load->buffer), g_object_unref);
}

/* The loader judges by the first block alone. If it settles on UTF-8 and meets other bytes later,
 * it escapes them along with the line ends that follow, and the costs would be on the wrong lines.
 */
static GSList *
list_encodings (GBytes *bytes)
{
  gsize size;
  const char *text = g_bytes_get_data (bytes, &size);
  GSList *encodings = gtk_source_encoding_get_default_candidates ();

  if (size == 0 || g_utf8_validate_len (text, size, NULL))
    return encodings;
  encodings = g_slist_remove (encodings, gtk_source_encoding_get_utf8 ());
  return g_slist_remove (encodings, gtk_source_encoding_get_current ());
}

void
hw_source_buffer_load (const char *name, GBytes *bytes, GCancellable *cancellable,
                       GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_bytes (bytes);
  g_autoptr (GFile) location = g_file_new_for_path (name);
  g_autoptr (GSList) encodings = list_encodings (bytes);
  g_autoptr (GtkSourceFileLoader) loader = NULL;
  GTask *task = g_task_new (NULL, cancellable, callback, user_data);
  Load *load = g_new (Load, 1);

  /* Each load has a buffer of its own, since one that is cancelled may still write. */
  *load = (Load){ g_strdup (name), gtk_source_buffer_new (NULL), gtk_source_file_new () };
  g_task_set_task_data (task, load, (GDestroyNotify) load_free);
  gtk_text_buffer_set_enable_undo (GTK_TEXT_BUFFER (load->buffer), FALSE);
  gtk_source_buffer_set_implicit_trailing_newline (load->buffer, FALSE);

  /* Only the stream is read, but GtkSourceView 5.16 logs a critical warning without a location. */
  loader = g_object_new (GTK_SOURCE_TYPE_FILE_LOADER, "buffer", load->buffer, "file", load->file,
                         "input-stream", stream, "location", location, NULL);
  gtk_source_file_loader_set_candidate_encodings (loader, encodings);
  gtk_source_file_loader_load_async (loader, G_PRIORITY_DEFAULT, cancellable, NULL, NULL, NULL,
                                     loaded, task);
}

GtkSourceBuffer *
hw_source_buffer_load_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
