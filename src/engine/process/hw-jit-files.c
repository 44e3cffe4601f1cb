#include "engine/process/hw-jit-files.h"

#include "engine/linux/hw-procfs.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

struct _HwJitFiles {
  guint32 pid;
  guint32 own_pid;
  int root; /* its own two, which stay in reach when it has gone */
  int tmp;
  char *folder;
  uid_t owner;
  gboolean is_archived;
  time_t since;
};

HwJitFiles *
hw_jit_files_new (guint32 pid, const HwArchive *archive, gint64 started_at, const char *folder)
{
  g_autofree char *path = g_strdup_printf ("/proc/%u", pid);
  g_autofree char *root = g_strconcat (path, "/root", NULL);
  g_autofree char *cwd = g_strconcat (path, "/cwd", NULL);
  HwJitFiles *self = g_new (HwJitFiles, 1);
  struct stat process;
  gint64 start;

  if (archive != NULL) {
    *self = (HwJitFiles){ pid,
                          pid,
                          open ("/", O_PATH | O_CLOEXEC),
                          open ("/tmp", O_PATH | O_CLOEXEC),
                          .owner = hw_archive_get_owner (archive),
                          .is_archived = TRUE };
    return self;
  }

  start = hw_procfs_get_start (pid);
  *self = (HwJitFiles){
    .pid = pid,
    .own_pid = hw_procfs_get_own_pid (pid),
    .folder = g_file_read_link (cwd, NULL) ?: g_strdup (folder),
    .owner = stat (path, &process) == 0 ? process.st_uid : geteuid (),
    .since = (start > 0 ? start : started_at) / G_USEC_PER_SEC - 1,
  };
  if ((self->root = open (root, O_PATH | O_CLOEXEC)) < 0 && errno == ENOENT)
    self->root = open ("/", O_PATH | O_CLOEXEC);
  self->tmp = openat (self->root, "tmp", O_PATH | O_CLOEXEC);
  return self;
}

void
hw_jit_files_free (HwJitFiles *self)
{
  if (self->root >= 0)
    close (self->root);
  if (self->tmp >= 0)
    close (self->tmp);
  g_free (self->folder);
  g_free (self);
}

static gboolean
is_acceptable (const HwJitFiles *self, const struct stat *file)
{
  return S_ISREG (file->st_mode) && file->st_mtime >= self->since &&
         (file->st_uid == self->owner ||
          (self->is_archived && (file->st_uid == 0 || file->st_uid == geteuid ())));
}

/* Merely opening a device can have an effect, so the file is looked at first. */
static FILE *
open_file (const HwJitFiles *self, int folder, const char *path)
{
  const char *below = path + strspn (path, "/");
  struct stat file;
  int fd = fstatat (folder, below, &file, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG (file.st_mode)
               ? openat (folder, below, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)
               : -1;

  if (fd < 0)
    return NULL;
  if (fstat (fd, &file) == 0 && is_acceptable (self, &file))
    return fdopen (fd, "r");
  close (fd);
  return NULL;
}

FILE *
hw_jit_files_open_perf_map (HwJitFiles *self)
{
  g_autofree char *path = g_strdup_printf ("perf-%u.map", self->own_pid);

  return open_file (self, self->tmp, path);
}

gboolean
hw_path_is_jitdump (const char *path)
{
  return g_str_has_suffix (path, ".dump") && fnmatch ("/*jit-[0-9]*.dump", path, 0) == 0;
}

static FILE *
open_mapped_jitdump (HwJitFiles *self)
{
  g_autofree char *maps = hw_procfs_read_maps (self->pid);
  FILE *file = NULL;

  for (char *rest = maps; rest != NULL && file == NULL;) {
    const char *path = strchr (strsep (&rest, "\n"), '/');

    if (path != NULL && hw_path_is_jitdump (path))
      file = open_file (self, self->root, path);
  }
  return file;
}

/* Once the process has gone, only the usual places are left. */
FILE *
hw_jit_files_open_jitdump (HwJitFiles *self, const char *path)
{
  const char *folders[] = { "/tmp", self->folder, NULL };
  FILE *file;

  if (path != NULL || self->is_archived)
    return path != NULL ? open_file (self, self->root, path) : NULL;

  file = open_mapped_jitdump (self);
  for (gsize i = 0; file == NULL && folders[i] != NULL; i++) {
    g_autofree char *usual = g_strdup_printf ("%s/jit-%u.dump", folders[i], self->own_pid);

    file = open_file (self, self->root, usual);
  }
  return file;
}
