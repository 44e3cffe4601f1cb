/* Opens a file, and hands it to the importer that recognises it. */

#include "config.h"

#include "engine/base/hw-error.h"
#include "engine/formats/hw-foreign.h"
#include "engine/formats/hw-formats.h"
#include "engine/formats/hw-limits.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <glib/gi18n.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns a copy of @path, or the file to read if it is a folder that perf wrote. */
static char *
find_file (const char *path)
{
  g_autofree char *header = NULL;
  g_autofree char *first_part = NULL;

  if (hw_is_standard_stream (path))
    return NULL;
  header = g_build_filename (path, HW_PERF_FOLDER_HEADER, NULL);
  first_part = g_strconcat (header, ".0", NULL);
  return g_strdup (g_file_test (first_part, G_FILE_TEST_EXISTS) ? header : path);
}

HwInput *
hw_formats_open (const char *path, HwProgress progress, gpointer data, GCancellable *cancellable,
                 GError **error)
{
  gboolean standard = hw_is_standard_stream (path);
  int fd = standard ? STDIN_FILENO : open (path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
  g_autoptr (GInputStream) stream = NULL;
  struct stat file;

  if (fd < 0 || fstat (fd, &file) != 0) {
    g_set_error (error, G_IO_ERROR, g_io_error_from_errno (errno),
                 _ ("%s. Check its name and permissions."), g_strerror (errno));
    return NULL;
  }

  stream = g_unix_input_stream_new (fd, !standard);
  if (S_ISDIR (file.st_mode)) {
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_IS_DIRECTORY,
                 _ ("It is a folder. Choose a file inside it."));
    return NULL;
  }
  if (!S_ISREG (file.st_mode))
    return hw_input_new (stream, NULL, 0, progress, data, cancellable);
  return hw_input_new (stream, standard ? NULL : path, file.st_size, progress, data, cancellable);
}

static HwProfile *
import (HwInput *input, GError **error)
{
  g_autofree char *list = hw_formats_join (TRUE);
  gsize length, n_formats;
  const HwFormat *formats = hw_formats_list (&n_formats);
  const char *head = hw_input_peek (input, HW_SNIFF_SIZE, &length);

  if (!hw_input_check (input, error) || !hw_foreign_check (head, length, error))
    return NULL;

  for (const HwFormat *format = formats; format < formats + n_formats; format++) {
    if (format->sniff != NULL && format->sniff (head, length))
      return format->import (input, error);
  }
  g_set_error (error, HW_ERROR, HW_ERROR_UNKNOWN_FORMAT,
               /* Translators: a sentence that gives the cause, and a list of formats. */
               _ ("%s Hotwick reads these, plain or compressed with gzip or zstd: %s."),
               hw_input_is_cut_short (input) ? _ ("It is compressed, and cut short.")
               : length == 0                 ? _ ("It is empty.")
                                             : _ ("It is not a profile."),
               list);
  return NULL;
}

HwProfile *
hw_formats_load (const char *path, HwProgress progress, gpointer data, GCancellable *cancellable,
                 GError **error)
{
  g_autofree char *file = find_file (path);
  g_autoptr (HwInput) input = hw_formats_open (file, progress, data, cancellable, error);
  HwProfile *profile = input != NULL ? import (input, error) : NULL;

  if (profile != NULL && !hw_limits_check_profile (profile, error))
    g_clear_pointer (&profile, hw_profile_unref);

  if (profile == NULL && hw_is_standard_stream (path)) {
    g_prefix_error (error, _ ("Cannot read standard input: "));
  } else if (profile == NULL) {
    g_autofree char *shown = g_filename_display_name (path);

    g_prefix_error (error, _ ("Cannot open “%s”: "), shown);
  }
  return profile;
}
