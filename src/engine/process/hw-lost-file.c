#include "engine/process/hw-lost-file.h"

#include "engine/linux/hw-procfs.h"
#include "engine/linux/hw-task.h"
#include "engine/model/hw-index.h"
#include "engine/process/hw-loaded-image.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* It holds the file's layout and, as a rule, its build id. */
#define HEAD_SIZE 1024

static gboolean
read_head (const HwLostFile *self, guint8 head[HEAD_SIZE])
{
  return hw_task_read_memory (&(HwTask){ self->pid, self->pid, -1 }, self->start, head,
                              HEAD_SIZE) == HEAD_SIZE &&
         memcmp (head, ELFMAG, SELFMAG) == 0;
}

/* A line is "START-END PERMISSIONS OFFSET DEVICE INODE PATH". In a small file, several segments
 * may start in the first page, and the first of a run of them is the one that has the headers. */
static gboolean
find_first_mapping (HwLostFile *self, char *maps, guint64 address)
{
  gboolean is_in_run = FALSE;

  while (maps != NULL) {
    g_auto (GStrv) fields = g_strsplit (strsep (&maps, "\n"), " ", 6);
    guint64 start, end, inode;
    gboolean is_first_page;
    char *rest;

    if (g_strv_length (fields) < 5)
      continue;
    start = g_ascii_strtoull (fields[0], &rest, 16);
    end = g_ascii_strtoull (rest + (*rest == '-'), NULL, 16);
    inode = g_ascii_strtoull (fields[4], NULL, 10);
    is_first_page = inode != 0 && g_ascii_strtoull (fields[2], NULL, 16) == 0;
    if (is_first_page && (!is_in_run || inode != self->inode))
      *self = (HwLostFile){ self->pid, start, end, inode };
    is_in_run = is_first_page || (is_in_run && inode == 0);
    if (address >= start && address < end)
      return inode != 0 && inode == self->inode;
  }
  return FALSE;
}

gboolean
hw_lost_file_find (HwLostFile *self, guint32 pid, guint64 address)
{
  g_autofree char *maps = hw_procfs_read_maps (pid);
  guint8 head[HEAD_SIZE];

  *self = (HwLostFile){ pid };
  if (!find_first_mapping (self, maps, address) || !read_head (self, head))
    return FALSE;
  self->head_hash = hw_hash_bytes (head, sizeof head);
  return TRUE;
}

/* Inodes of different file systems may be equal, so the bytes are compared too. */
static int
open_if_same (const HwLostFile *self, const char *path)
{
  guint8 head[HEAD_SIZE];
  struct stat status;
  int fd;

  if (stat (path, &status) != 0 || !S_ISREG (status.st_mode) || status.st_ino != self->inode ||
      (fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0)
    return -1;
  if (pread (fd, head, sizeof head, 0) != sizeof head ||
      hw_hash_bytes (head, sizeof head) != self->head_hash)
    close (g_steal_fd (&fd));
  return fd;
}

static int
open_from_descriptors (const HwLostFile *self)
{
  g_autofree char *path = g_strdup_printf ("/proc/%u/fd", self->pid);
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  const char *name;
  int fd = -1;

  while (fd < 0 && folder != NULL && (name = g_dir_read_name (folder)) != NULL) {
    g_autofree char *entry = g_build_filename (path, name, NULL);
    g_autofree char *target = g_file_read_link (entry, NULL);

    /* Any other may be on a file system that does not answer. */
    if (target != NULL && hw_procfs_strip_deleted (target))
      fd = open_if_same (self, entry);
  }
  return fd;
}

int
hw_lost_file_open (const HwLostFile *self)
{
  g_autofree char *mapped =
      g_strdup_printf ("/proc/%u/map_files/%" G_GINT64_MODIFIER "x-%" G_GINT64_MODIFIER "x",
                       self->pid, self->start, self->end);
  int fd = open_if_same (self, mapped);
  guint8 head[HEAD_SIZE];

  if (fd >= 0 || (fd = open_from_descriptors (self)) >= 0)
    return fd;

  fd = hw_loaded_image_copy (self->pid, self->start);
  /* It may have been unloaded meanwhile. */
  if (fd >= 0 && (!read_head (self, head) || hw_hash_bytes (head, sizeof head) != self->head_hash))
    close (g_steal_fd (&fd));
  return fd;
}
