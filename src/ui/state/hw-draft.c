#include "config.h"

#include "ui/state/hw-draft.h"

#include "engine/base/hw-error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#define SUFFIX ".hotwick"
#define MAX_NAME_CHARS 48
/* A younger folder with no recording may be one that its maker has yet to lock. */
#define STALE_SECONDS 3600

struct _HwDraft {
  char *folder;
  char *path;
  int lock;
};

static char *
dup_root (void)
{
  return g_build_filename (g_get_user_state_dir (), "hotwick", "unsaved", NULL);
}

/* Where files cannot be locked at all, nothing is held: better to offer a recording twice than to
 * make none. @operation is LOCK_SH for a reader, which keeps no other reader out. */
static HwDraft *
lock_folder (const char *folder, int operation)
{
  g_autofree char *path = g_build_filename (folder, "lock", NULL);
  int lock = open (path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
  HwDraft *self;

  if (lock < 0)
    return NULL;
  if (flock (lock, operation | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close (lock);
    return NULL;
  }
  self = g_new (HwDraft, 1);
  *self = (HwDraft){ .folder = g_strdup (folder), .lock = lock };
  return self;
}

HwDraft *
hw_draft_new (const char *program, GError **error)
{
  g_autofree char *root = dup_root ();
  g_autofree char *folder = g_build_filename (root, "XXXXXX", NULL);
  g_autofree char *base = g_filename_display_basename (program);
  g_autofree char *name =
      g_utf8_substring (base, 0, MIN (g_utf8_strlen (base, -1), MAX_NAME_CHARS));
  HwDraft *self = NULL;

  if (g_mkdir_with_parents (root, 0700) == 0 && g_mkdtemp (folder) != NULL)
    self = lock_folder (folder, LOCK_EX);
  if (self == NULL) {
    const char *cause = g_strerror (errno);
    g_autofree char *shown = g_filename_display_name (root);

    g_set_error (
        error, HW_ERROR, HW_ERROR_FAILED,
        _ ("Cannot keep a recording in “%s”: %s. Free some space there, or set XDG_STATE_HOME to a folder you can write to."),
        shown, cause);
    return NULL;
  }
  self->path = g_strconcat (folder, "/", g_strdelimit (name, "/", '_'), SUFFIX, NULL);
  return self;
}

HwDraft *
hw_draft_claim (const char *path, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);
  HwDraft *self = lock_folder (folder, LOCK_EX);

  if (self == NULL) {
    g_set_error (error, HW_ERROR, HW_ERROR_FAILED,
                 _ ("Another window has opened or discarded this recording."));
    return NULL;
  }
  self->path = g_strdup (path);
  return self;
}

static char *
find_recording (const char *folder)
{
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
  const char *name;

  while (entries != NULL && (name = g_dir_read_name (entries)) != NULL) {
    if (g_str_has_suffix (name, SUFFIX))
      return g_build_filename (folder, name, NULL);
  }
  return NULL;
}

static gint64
get_change_time (const char *path)
{
  GStatBuf status;

  if (g_stat (path, &status) != 0)
    return 0;
  return status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
}

static int
compare_newest (gconstpointer a, gconstpointer b)
{
  gint64 first = get_change_time (*(char *const *) a);
  gint64 second = get_change_time (*(char *const *) b);

  return (first < second) - (first > second);
}

GStrv
hw_draft_list (void)
{
  g_autofree char *root = dup_root ();
  g_autoptr (GDir) entries = g_dir_open (root, 0, NULL);
  GPtrArray *paths = g_ptr_array_new ();
  const char *name;

  while (entries != NULL && (name = g_dir_read_name (entries)) != NULL) {
    g_autofree char *folder = g_build_filename (root, name, NULL);
    g_autofree char *path = find_recording (folder);
    gint64 age = (g_get_real_time () - get_change_time (folder)) / G_USEC_PER_SEC;
    g_autoptr (HwDraft) draft = NULL;

    if (!g_file_test (folder, G_FILE_TEST_IS_SYMLINK) && (path != NULL || age > STALE_SECONDS))
      draft = lock_folder (folder, LOCK_SH);
    if (draft != NULL && path != NULL)
      g_ptr_array_add (paths, g_steal_pointer (&path));
    else if (draft != NULL)
      hw_draft_discard (g_steal_pointer (&draft));
  }
  g_ptr_array_sort (paths, compare_newest);
  g_ptr_array_add (paths, NULL);
  return (GStrv) g_ptr_array_free (paths, FALSE);
}

const char *
hw_draft_get_path (HwDraft *self)
{
  return self->path;
}

void
hw_draft_release (HwDraft *self)
{
  close (self->lock);
  g_free (self->folder);
  g_free (self->path);
  g_free (self);
}

void
hw_draft_discard (HwDraft *self)
{
  g_autoptr (GDir) entries = g_dir_open (self->folder, 0, NULL);
  const char *name;

  while (entries != NULL && (name = g_dir_read_name (entries)) != NULL) {
    g_autofree char *path = g_build_filename (self->folder, name, NULL);

    g_unlink (path);
  }
  g_rmdir (self->folder);
  hw_draft_release (self);
}
