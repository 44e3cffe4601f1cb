#include "agent/core/hw-child.h"

#include "agent/core/hw-arch.h"
#include "agent/core/hw-link.h"
#include "agent/core/hw-seccomp.h"
#include "wire/hw-prefix.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>
#include <unistd.h>

#define DEFAULT_SEARCH_PATH "/bin:/usr/bin"
/* The caller's stack may be small. A program with a longer path is started unexamined. */
#define MAX_PATH 1024
/* The kernel's limits on scripts that are run by scripts, and on their first line. */
#define MAX_INTERPRETERS 4
#define MAX_FIRST_LINE 256
#define ALL_MAY_RUN (S_IXUSR | S_IXGRP | S_IXOTH)

static bool may_have_moved;

static bool
look_at (int folder, const char *path, struct statx *status)
{
  return hw_syscall (SYS_statx, folder, path, AT_EMPTY_PATH, STATX_BASIC_STATS, status) == 0;
}

static uint64_t
get_inode (const char *path)
{
  struct statx status = { 0 };

  return look_at (AT_FDCWD, path, &status) ? status.stx_ino : 0;
}

static bool
is_runnable (int folder, const char *path, struct statx *status)
{
  return look_at (folder, path, status) && S_ISREG (status->stx_mode) &&
         (status->stx_mode & ALL_MAY_RUN) != 0 &&
         ((status->stx_mode & ALL_MAY_RUN) == ALL_MAY_RUN || path[0] == '\0' ||
          hw_syscall (SYS_faccessat, folder, path, X_OK) != -EACCES);
}

static bool
ignores_set_uid (long fd)
{
  struct statfs volume = { 0 };

  return hw_syscall (SYS_prctl, PR_GET_NO_NEW_PRIVS) == 1 ||
         (hw_syscall (SYS_fstatfs, fd, &volume) == 0 && (volume.f_flags & ST_NOSUID) != 0);
}

/* The loader ignores LD_PRELOAD if the program gains rights, or the two kinds of id differ. */
static bool
gains_rights (long fd, const struct statx *status)
{
  uint32_t user = hw_syscall (HW_SYS_GETUID), group = hw_syscall (HW_SYS_GETGID);
  bool sets_user = (status->stx_mode & S_ISUID) != 0 && status->stx_uid != user;
  bool sets_group = (status->stx_mode & S_ISGID) != 0 && status->stx_gid != group;
  bool has_capabilities =
      user != 0 && hw_syscall (SYS_fgetxattr, fd, "security.capability", NULL, 0) > 0;

  return ((sets_user || sets_group || has_capabilities) && !ignores_set_uid (fd)) ||
         user != (uint32_t) hw_syscall (HW_SYS_GETEUID) ||
         group != (uint32_t) hw_syscall (HW_SYS_GETEGID);
}

static void
copy_interpreter (char *path, const char *head, long size)
{
  const char *next = head + strlen ("#!");
  const char *end = head + (size < MAX_FIRST_LINE ? size : MAX_FIRST_LINE);

  while (next < end && (*next == ' ' || *next == '\t'))
    next++;
  while (next<end && * next> ' ')
    *path++ = *next++;
  *path = '\0';
}

static ssize_t
read_at (int fd, void *bytes, size_t size, int64_t offset)
{
  /* i386 takes the offset in two halves. */
  return hw_syscall (SYS_pread64, fd, bytes, size, offset, offset >> 32);
}

static bool
is_too_old (const char *loader)
{
  struct statx status = { 0 };
  long fd;
  bool is_old;

  if (loader == NULL || !is_runnable (AT_FDCWD, loader, &status) ||
      status.stx_ino == hw_link_get_supervisor_inodes ()->loader ||
      (fd = hw_syscall (SYS_openat, AT_FDCWD, loader, O_RDONLY | O_CLOEXEC)) < 0)
    return false;

  is_old = hw_obstacle_is_old_loader (read_at, (int) fd);
  hw_syscall (SYS_close, fd);
  return is_old;
}

static HwObstacle
judge_program (int folder, const char *path, struct statx status)
{
  char head[HW_PROGRAM_HEAD_SIZE] = { 0 }, interpreter[MAX_FIRST_LINE];

  for (int depth = 0; depth <= MAX_INTERPRETERS; depth++) {
    long fd =
        path[0] != '\0' ? hw_syscall (SYS_openat, folder, path, O_RDONLY | O_CLOEXEC) : folder;
    long size = read_at ((int) fd, head, sizeof head, 0);
    bool is_script = size > 2 && hw_prefix_skip (head, "#!") != NULL, is_32_bit = false;
    HwObstacle obstacle = hw_obstacle_find_in_path (path);

    /* A snap's own programs can start each other without its launcher. */
    if (obstacle == HW_OBSTACLE_SNAP)
      obstacle = HW_OBSTACLE_NONE;
    if (obstacle == HW_OBSTACLE_NONE && !is_script && gains_rights (fd, &status))
      obstacle = HW_OBSTACLE_SET_UID;
    if (obstacle == HW_OBSTACLE_NONE && size > 0)
      obstacle = hw_obstacle_find_in_program (path, head, size, &is_32_bit);
    if (obstacle == HW_OBSTACLE_NONE && is_32_bit && !hw_environment_serves_32_bit ())
      obstacle = HW_OBSTACLE_32_BIT;
    if (obstacle == HW_OBSTACLE_NONE && size > 0 &&
        is_too_old (hw_obstacle_get_loader (path, head, size, read_at, (int) fd)))
      obstacle = HW_OBSTACLE_OLD_GLIBC;
    if (path[0] != '\0' && fd >= 0)
      hw_syscall (SYS_close, fd);
    if (!is_script)
      return obstacle;

    copy_interpreter (interpreter, head, size);
    path = interpreter;
    folder = AT_FDCWD;
    if (!is_runnable (folder, path, &status))
      break;
  }
  return HW_OBSTACLE_NONE;
}

static const char *
get_search_path (void)
{
  for (char **variable = environ; variable != NULL && *variable != NULL; variable++) {
    if (hw_prefix_skip (*variable, "PATH=") != NULL)
      return *variable + strlen ("PATH=");
  }
  return DEFAULT_SEARCH_PATH;
}

static HwObstacle
search (const char *name, bool *is_found)
{
  size_t name_size = hw_text_length (name) + 1;
  const char *next = get_search_path ();
  char path[MAX_PATH];

  do {
    const char *start = next;
    struct statx status = { 0 };
    size_t length;

    while (*next != ':' && *next != '\0')
      next++;
    length = next - start;
    if (length + name_size < sizeof path) {
      memcpy (path, start, length);
      path[length] = '/';
      memcpy (path + length + (length > 0), name, name_size);
      if ((*is_found = is_runnable (AT_FDCWD, path, &status)))
        return judge_program (AT_FDCWD, path, status);
    }
  } while (*next++ != '\0');
  return HW_OBSTACLE_NONE;
}

void
hw_child_note_new_namespace (void)
{
  may_have_moved = true;
}

bool
hw_child_is_cut_off (void)
{
  uint64_t theirs = hw_link_get_supervisor_inodes ()->network;
  /* A link shows that it was there as it started, and /proc is slow to ask. */
  bool is_in_doubt = may_have_moved || hw_link_get () == NULL;
  uint64_t ours = theirs != 0 && is_in_doubt ? get_inode ("/proc/thread-self/ns/net") : 0;

  return ours != 0 && ours != theirs;
}

static HwObstacle
judge_surroundings (void)
{
  long access = hw_syscall (SYS_faccessat, AT_FDCWD, hw_environment_get_agent (), R_OK);

  if (access == -EACCES)
    return HW_OBSTACLE_USER;
  if (access == -ENOENT || access == -ENOTDIR)
    return HW_OBSTACLE_FILES;
  return hw_child_is_cut_off () ? HW_OBSTACLE_NETWORK : HW_OBSTACLE_NONE;
}

static void
set_name (HwUnrecordedEntry *entry, const char *file)
{
  const char *name = hw_prefix_skip_folders (file);

  for (size_t i = 0; i < sizeof entry->name - 1 && name[i] != '\0'; i++)
    entry->name[i] = name[i];
}

HwChild
hw_child_foresee (int folder, const char *file, bool searches, char *const *environment)
{
  HwChild self = { 0 };
  HwObstacle obstacle = HW_OBSTACLE_NONE;
  struct statx status = { 0 };

  if (hw_environment_get_agent () == NULL || file == NULL ||
      hw_environment_is_foreign (environment))
    return self;

  /* A filter may forbid even the calls that look at the program. */
  if ((self.is_found = !hw_seccomp_allows_start ()))
    obstacle = HW_OBSTACLE_SECCOMP;
  else if (searches && hw_prefix_skip_folders (file) == file)
    obstacle = search (file, &self.is_found);
  else if ((self.is_found = is_runnable (folder, file, &status)))
    obstacle = judge_program (folder, file, status);

  /* A static program takes no notice of the variables, and passes them on to its own children. */
  if (obstacle == HW_OBSTACLE_NONE || obstacle == HW_OBSTACLE_STATIC) {
    HwObstacle around = judge_surroundings ();

    self.edit = around != HW_OBSTACLE_NONE ? HW_EDIT_REMOVE : HW_EDIT_NONE;
    obstacle = obstacle ?: around;
  } else if (!hw_seccomp_has_unknown_filter ()) {
    /* Otherwise the child stays out by itself, unless system() is passing on a new count. */
    self.edit = HW_EDIT_REMOVE;
  }

  /* Among another system's files, the C library may be too old to start with the agent at all. */
  if (obstacle == HW_OBSTACLE_NONE && hw_link_can_log_unrecorded () &&
      hw_environment_measure (environment, HW_EDIT_ADD) > 0) {
    if (get_inode (HW_SYSTEM_LOADER) == hw_link_get_supervisor_inodes ()->loader)
      self.edit = HW_EDIT_ADD;
    else
      obstacle = HW_OBSTACLE_FILES;
  }

  if (obstacle != HW_OBSTACLE_NONE && self.is_found && hw_link_can_log_unrecorded ()) {
    self.entry =
        (HwUnrecordedEntry){ .time = hw_read_clock (CLOCK_MONOTONIC), .obstacle = obstacle };
    set_name (&self.entry, file);
  }
  return self;
}
