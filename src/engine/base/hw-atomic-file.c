#include "config.h"

#include "engine/base/hw-atomic-file.h"

#include "engine/base/hw-host.h"
#include "engine/base/hw-name-lock.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define MAX_LINKS 40
#define OPEN_FILES "/proc/self/fd"

struct _HwAtomicFile {
  GOutputStream parent_instance;

  char *shown;     /* the path as given, for messages */
  char *path;      /* with links followed */
  char *temporary; /* the new file's name until the commit, if it has one */
  int fd;
  int lock; /* on the path, or -1 */
  goffset length;
  gboolean direct;
  gboolean committed;
};

G_DEFINE_FINAL_TYPE (HwAtomicFile, hw_atomic_file, G_TYPE_OUTPUT_STREAM)

static const char *
find_remedy (int cause)
{
  switch (cause) {
  case ENOSPC:
  case EDQUOT:
    return _ ("Free some space, or choose another disk.");
  case EFBIG:
    return _ ("Raise the limit on the size of files (ulimit -f), or choose another disk.");
  case ENOENT:
  case ENOTDIR:
    return _ ("Create its folder first, or choose another place.");
  case EISDIR:
    return _ ("Give the name of a file.");
  case EACCES:
  case EPERM:
    return _ ("Change the permissions of the file or its folder, or choose another place.");
  default:
    return _ ("Choose another place.");
  }
}

static gboolean
fail (HwAtomicFile *self, int cause, GError **error)
{
  /* Translators: a file, the system's reason, and a sentence of advice. */
  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (cause), _ ("Cannot write “%s”: %s. %s"),
               self->shown, g_strerror (cause), find_remedy (cause));
  return FALSE;
}

/* A closed pipe and a size limit raise signals that would end the program. They are held back here
 * rather than ignored for good, because a profiled program would inherit that. */
static gssize
write_without_signals (int fd, const void *buffer, gsize count)
{
  sigset_t fatal, before;
  gssize written;
  int cause;

  sigemptyset (&fatal);
  sigaddset (&fatal, SIGPIPE);
  sigaddset (&fatal, SIGXFSZ);
  pthread_sigmask (SIG_BLOCK, &fatal, &before);

  written = TEMP_FAILURE_RETRY (write (fd, buffer, count));
  cause = errno;
  if (written != (gssize) count)
    sigtimedwait (&fatal, NULL, &(struct timespec){ 0 });

  pthread_sigmask (SIG_SETMASK, &before, NULL);
  errno = cause;
  return written;
}

static gssize
hw_atomic_file_write (GOutputStream *stream, const void *buffer, gsize count,
                      GCancellable *cancellable, GError **error)
{
  HwAtomicFile *self = HW_ATOMIC_FILE (stream);
  gssize written;

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return -1;

  written = write_without_signals (self->fd, buffer, count);
  if (written < 0)
    fail (self, errno, error);
  else
    self->length += written;
  return written;
}

static void
hw_atomic_file_finalize (GObject *object)
{
  HwAtomicFile *self = HW_ATOMIC_FILE (object);

  if (self->temporary != NULL)
    unlink (self->temporary);
  if (self->fd >= 0)
    close (self->fd);
  if (self->lock >= 0)
    close (self->lock);
  g_free (self->shown);
  g_free (self->path);
  g_free (self->temporary);

  G_OBJECT_CLASS (hw_atomic_file_parent_class)->finalize (object);
}

static void
hw_atomic_file_class_init (HwAtomicFileClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = hw_atomic_file_finalize;
  G_OUTPUT_STREAM_CLASS (klass)->write_fn = hw_atomic_file_write;
}

static void
hw_atomic_file_init (HwAtomicFile *self)
{
  self->fd = self->lock = -1;
}

/* Unlike realpath(), this follows a link to a file that does not exist yet. It stops at a link in
 * /proc, which stands for a file that is already open and must not be replaced. */
static void
follow_links (HwAtomicFile *self)
{
  for (int i = 0; i < MAX_LINKS; i++) {
    g_autofree char *target = g_file_read_link (self->path, NULL);
    g_autofree char *folder = g_path_get_dirname (self->path);
    struct statfs system;

    if (target == NULL)
      return;
    if (statfs (folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC) {
      self->direct = TRUE;
      return;
    }
    g_free (self->path);
    self->path = g_path_is_absolute (target) ? g_steal_pointer (&target)
                                             : g_build_filename (folder, target, NULL);
  }
}

static char *
invent_name (HwAtomicFile *self)
{
  g_autofree char *folder = g_path_get_dirname (self->path);

  return g_strdup_printf ("%s/.hotwick-%08x%08x", folder, g_random_int (), g_random_int ());
}

/* A file with no name leaves nothing behind after a kill, but not every file system has them, and
 * naming one later needs /proc. */
static int
create_beside (HwAtomicFile *self, mode_t mode)
{
  g_autofree char *folder = g_path_get_dirname (self->path);
  g_autofree char *name = invent_name (self);
  int fd = -1;

  if (access (OPEN_FILES, X_OK) == 0)
    fd = open (folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
  if (fd < 0 && (fd = open (name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode)) >= 0)
    self->temporary = g_steal_pointer (&name);
  return fd;
}

/* Returns 0, or the cause of the failure. */
static int
start (HwAtomicFile *self, HwAtomicFileFlags flags)
{
  struct stat old;
  gboolean exists = stat (self->path, &old) == 0;

  if (!exists && (errno != ENOENT || self->path[0] == '\0'))
    return errno;
  if (exists ? S_ISDIR (old.st_mode) : g_str_has_suffix (self->path, "/"))
    return EISDIR;
  if (exists && S_ISBLK (old.st_mode))
    return ENOTSUP;

  if (exists && (self->direct || !S_ISREG (old.st_mode))) {
    self->direct = TRUE;
    self->fd = TEMP_FAILURE_RETRY (open (self->path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC));
    return self->fd < 0 ? errno : 0;
  }

  /* A rename would replace a read-only file, and root may write to any. */
  if (exists && (old.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0)
    return EACCES;
  if (exists && access (self->path, W_OK) != 0)
    return errno;

  self->fd = create_beside (self, (flags & HW_ATOMIC_FILE_PRIVATE) ? 0600 : 0666);
  if (self->fd < 0)
    return errno;
  /* Some file systems have no permissions to keep. */
  if (exists && (flags & HW_ATOMIC_FILE_KEEP_MODE))
    (void) fchmod (self->fd, old.st_mode & ACCESSPERMS);
  return 0;
}

HwAtomicFile *
hw_atomic_file_new (const char *path, HwAtomicFileFlags flags, GError **error)
{
  g_autoptr (HwAtomicFile) self = NULL;
  int cause;

  g_return_val_if_fail (path != NULL, NULL);

  self = g_object_new (HW_TYPE_ATOMIC_FILE, NULL);
  self->shown = g_filename_display_name (path);
  self->path = g_strdup (path);
  follow_links (self);

  if (hw_host_is_hidden (self->path)) {
    g_set_error (
        error, G_IO_ERROR, G_IO_ERROR_FAILED,
        _ ("Cannot write “%s”: in the Flatpak that folder is private, and the file would be lost. Choose a place in your home folder."),
        self->shown);
    return NULL;
  }
  if ((cause = start (self, flags)) != 0) {
    fail (self, cause, error);
    return NULL;
  }
  if (!self->direct &&
      ((flags & HW_ATOMIC_FILE_RECORDING) ? !hw_name_lock_take (self->path, &self->lock)
                                          : hw_name_lock_is_held (self->path))) {
    g_set_error (
        error, G_IO_ERROR, G_IO_ERROR_BUSY,
        _ ("Cannot write “%s”: another recording is being written there. Choose another name, or wait until it has ended."),
        self->shown);
    return NULL;
  }
  return g_steal_pointer (&self);
}

gboolean
hw_atomic_file_is_direct (HwAtomicFile *self)
{
  return self->direct;
}

const char *
hw_atomic_file_get_path (HwAtomicFile *self)
{
  return self->path;
}

goffset
hw_atomic_file_get_length (HwAtomicFile *self)
{
  return self->length;
}

gboolean
hw_atomic_file_truncate (HwAtomicFile *self, goffset length)
{
  if (length == self->length)
    return TRUE;
  if (self->direct || ftruncate (self->fd, length) != 0 || lseek (self->fd, length, SEEK_SET) < 0)
    return FALSE;

  self->length = length;
  return TRUE;
}

gboolean
hw_atomic_file_sync (HwAtomicFile *self, GError **error)
{
  if (self->direct || fdatasync (self->fd) == 0 || errno == EINVAL)
    return TRUE;
  return fail (self, errno, error);
}

gboolean
hw_atomic_file_commit (HwAtomicFile *self, GError **error)
{
  if (self->direct || self->committed)
    return TRUE;

  /* A link cannot replace a file, so the new one gets a passing name first. */
  if (self->temporary == NULL) {
    g_autofree char *open_file = g_strdup_printf (OPEN_FILES "/%d", self->fd);
    g_autofree char *name = invent_name (self);

    if (linkat (AT_FDCWD, open_file, AT_FDCWD, name, AT_SYMLINK_FOLLOW) != 0)
      return fail (self, errno, error);
    self->temporary = g_steal_pointer (&name);
  }
  if (rename (self->temporary, self->path) != 0)
    return fail (self, errno, error);

  g_clear_pointer (&self->temporary, g_free);
  self->committed = TRUE;
  return TRUE;
}
