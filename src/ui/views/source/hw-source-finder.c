#include "config.h"

#include "ui/views/source/hw-source-finder.h"

#include "engine/base/hw-host.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

#define MAX_MEGABYTES 16
#define MAX_FOLDERS 32
#define MAX_PARTS 32 /* of a path, tried below each folder */

static char *
dup_folders_file (void)
{
  return g_build_filename (g_get_user_state_dir (), "hotwick", "source-folders.ini", NULL);
}

/* They are kept as URIs, since a key file holds only UTF-8. */
static GStrv
dup_folders (void)
{
  g_autoptr (GKeyFile) keys = g_key_file_new ();
  g_autofree char *file = dup_folders_file ();
  GStrv folders = NULL;

  if (g_key_file_load_from_file (keys, file, G_KEY_FILE_NONE, NULL))
    folders = g_key_file_get_string_list (keys, "Source", "Folders", NULL, NULL);
  return folders ? folders : g_new0 (char *, 1);
}

gboolean
hw_source_remember_folder (const char *folder, GError **error)
{
  g_autoptr (GKeyFile) keys = g_key_file_new ();
  g_autofree char *file = dup_folders_file ();
  g_autofree char *parent = g_path_get_dirname (file);
  g_auto (GStrv) old = dup_folders ();
  g_autofree char *uri = g_filename_to_uri (folder, NULL, error);
  const char *folders[MAX_FOLDERS] = { uri };
  guint n_folders = 1;

  if (uri == NULL)
    return FALSE;
  for (guint i = 0; old[i] != NULL && n_folders < MAX_FOLDERS; i++) {
    if (!g_str_equal (old[i], uri))
      folders[n_folders++] = old[i];
  }
  g_key_file_set_string_list (keys, "Source", "Folders", folders, n_folders);
  g_mkdir_with_parents (parent, 0700);
  return g_key_file_save_to_file (keys, file, error);
}

static gboolean
check_file (int status, const GStatBuf *info, GError **error)
{
  int cause = errno;

  if (status != 0)
    g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (cause), g_strerror (cause));
  else if (!S_ISREG (info->st_mode))
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE, _ ("Not a regular file"));
  else if (info->st_size > (goffset) MAX_MEGABYTES << 20)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, _ ("Larger than %d MiB"), MAX_MEGABYTES);
  else
    return TRUE;
  return FALSE;
}

static HwFoundSource *
read_file (const char *path, const char *digest, GError **error)
{
  g_autofree char *reached = hw_host_locate (path);
  g_autoptr (GInputStream) stream = NULL;
  g_autofree char *bytes = NULL;
  g_autofree char *actual = NULL;
  HwFoundSource *self;
  GStatBuf info = { 0 };
  gsize length = 0;
  int fd;

  /* Checked before, since opening a device can act on it; and after, in case it was swapped. */
  if (!check_file (g_stat (reached, &info), &info, error))
    return NULL;
  fd = open (reached, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  stream = fd >= 0 ? g_unix_input_stream_new (fd, TRUE) : NULL;
  if (!check_file (fd >= 0 ? fstat (fd, &info) : -1, &info, error))
    return NULL;

  bytes = g_malloc (info.st_size + 1);
  if (!g_input_stream_read_all (stream, bytes, info.st_size, &length, NULL, error))
    return NULL;

  actual = g_compute_checksum_for_data (G_CHECKSUM_SHA256, (const guchar *) bytes, length);
  self = g_new (HwFoundSource, 1);
  self->path = g_strdup (path);
  self->bytes = g_bytes_new_take (g_steal_pointer (&bytes), length);
  self->changed = *digest != '\0' && g_ascii_strcasecmp (digest, actual) != 0;
  return self;
}

HwFoundSource *
hw_source_find (const char *path, const char *digest, GError **error)
{
  g_autoptr (GError) first_error = NULL;
  g_auto (GStrv) folders = dup_folders ();
  g_auto (GStrv) parts = g_strsplit_set (path, "/\\", -1);
  guint n_parts = g_strv_length (parts);
  HwFoundSource *best = read_file (path, digest, &first_error);

  /* The more of the path that fits, the likelier it is the same file. */
  for (guint i = n_parts - MIN (n_parts, MAX_PARTS); i < n_parts; i++) {
    g_autofree char *tail = g_build_filenamev (parts + i);

    for (guint f = 0; folders[f] != NULL && (best == NULL || best->changed); f++) {
      g_autofree char *folder = g_filename_from_uri (folders[f], NULL, NULL);
      g_autofree char *candidate = folder ? g_build_filename (folder, tail, NULL) : NULL;
      g_autoptr (HwFoundSource) found = folder ? read_file (candidate, digest, NULL) : NULL;

      if (found != NULL && (best == NULL || !found->changed)) {
        g_clear_pointer (&best, hw_found_source_free);
        best = g_steal_pointer (&found);
      }
    }
  }

  if (best == NULL)
    g_set_error (error, first_error->domain, first_error->code,
                 _ ("Cannot read “%s”: %s. If it has moved, choose the folder that it is in now."),
                 path, first_error->message);
  return best;
}

void
hw_found_source_free (HwFoundSource *self)
{
  g_free (self->path);
  g_bytes_unref (self->bytes);
  g_free (self);
}
