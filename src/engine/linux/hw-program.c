#include "config.h"

#include "engine/linux/hw-program.h"

#include "engine/base/hw-error.h"
#include "engine/base/hw-host.h"
#include "engine/base/hw-paths.h"
#include "wire/hw-obstacle.h"
#include "wire/hw-shared.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#define DEFAULT_SEARCH_PATH "/usr/local/bin:/usr/bin:/bin"
#define AGENT_32_BIT HW_32_BIT_PLATFORM "/" HW_AGENT_STEM ".so"

gboolean
hw_program_refuse (GError **error, HwError code, const char *format, const char *path)
{
  g_autofree char *name = g_filename_display_name (path);

  g_set_error (error, HW_ERROR, code, format, name);
  return FALSE;
}

char *
hw_program_locate (const char *path, const char *folder)
{
  if (folder == NULL || g_path_is_absolute (path))
    return g_strdup (path);
  return g_build_filename (folder, path, NULL);
}

static char *
reach (const char *path, const char *folder)
{
  g_autofree char *file = hw_program_locate (path, folder);

  return hw_host_locate (file);
}

/* Returns 0 or an errno. */
static int
test_runnable (const char *path, const char *folder)
{
  g_autofree char *file = reach (path, folder);
  struct stat status;

  if (stat (file, &status) != 0)
    return errno;
  if (S_ISDIR (status.st_mode))
    return EISDIR;
  return S_ISREG (status.st_mode) && access (file, X_OK) == 0 ? 0 : EACCES;
}

static char *
search (const char *name, const char *folder, const char *search_path)
{
  g_auto (GStrv) places =
      g_strsplit (search_path != NULL ? search_path : DEFAULT_SEARCH_PATH, ":", -1);
  g_autofree char *unrunnable = NULL;

  for (gsize i = 0; places[i] != NULL; i++) {
    g_autofree char *path = g_build_filename (places[i][0] != '\0' ? places[i] : ".", name, NULL);
    g_autofree char *file = reach (path, folder);

    if (test_runnable (path, folder) == 0)
      return g_steal_pointer (&path);
    if (unrunnable == NULL && g_file_test (file, G_FILE_TEST_IS_REGULAR))
      unrunnable = g_steal_pointer (&path);
  }
  return g_steal_pointer (&unrunnable);
}

char *
hw_program_find (const char *name, const char *folder, const char *search_path, GError **error)
{
  g_autofree char *path =
      strchr (name, '/') != NULL ? g_strdup (name) : search (name, folder, search_path);

  if (path == NULL) {
    hw_program_refuse (
        error, HW_ERROR_NOT_FOUND,
        _ ("Cannot run “%s”: the program was not found on PATH. Check the spelling, or give its path."),
        name);
    return NULL;
  }

  switch (test_runnable (path, folder)) {
  case 0:
    return g_steal_pointer (&path);
  case ENOENT:
  case ENOTDIR:
    hw_program_refuse (error, HW_ERROR_NOT_FOUND,
                       _ ("Cannot run “%s”: the file was not found. Check the path."), path);
    return NULL;
  case EISDIR:
    hw_program_refuse (error, HW_ERROR_NOT_RUNNABLE,
                       _ ("Cannot run “%s”: it is a folder. Choose a program inside it."), path);
    return NULL;
  default:
    hw_program_refuse (
        error, HW_ERROR_NOT_RUNNABLE,
        _ ("Cannot run “%s”: there is no permission to execute it. If it is a program, allow that with “chmod +x”, and check that you may enter the folders above it."),
        path);
    return NULL;
  }
}

gboolean
hw_program_gains_rights (const char *file, guint32 user, guint32 group)
{
  struct statvfs volume;
  struct stat status;

  if (stat (file, &status) != 0 ||
      (statvfs (file, &volume) == 0 && (volume.f_flag & ST_NOSUID) != 0))
    return FALSE;

  return ((status.st_mode & S_ISUID) != 0 && status.st_uid != user) ||
         ((status.st_mode & S_ISGID) != 0 && status.st_gid != group) ||
         (user != 0 && getxattr (file, "security.capability", NULL, 0) > 0);
}

static gboolean
has_32_bit_agent (void)
{
  g_autofree char *path = hw_paths_find (HW_PATH_PRIVATE, AGENT_32_BIT, "src/agent/" AGENT_32_BIT);

  return g_file_test (path, G_FILE_TEST_EXISTS);
}

static gboolean
check_elf (const Elf64_Ehdr *header, gsize size, const char *path, GError **error)
{
  bool is_i386 = false;
  HwObstacle obstacle = hw_obstacle_find_in_program (path, (const char *) header, size, &is_i386);

  if (obstacle == HW_OBSTACLE_EMULATOR)
    return hw_program_refuse (
        error, HW_ERROR_NOT_RUNNABLE,
        _ ("Cannot run “%s”: it is built for another processor architecture. Build it for x86-64."),
        path);
  if (header->e_type != ET_EXEC && header->e_type != ET_DYN)
    return hw_program_refuse (
        error, HW_ERROR_NOT_RUNNABLE,
        _ ("Cannot run “%s”: it is an object file or a core dump. Choose a linked program."), path);

  /* qemu-user is static in some distributions, which is not what keeps its guest from being seen.
   */
  if (obstacle == HW_OBSTACLE_STATIC && hw_obstacle_find_in_path (path) != HW_OBSTACLE_EMULATOR)
    return hw_program_refuse (
        error, HW_ERROR_NO_AGENT,
        _ ("Cannot profile “%s”: it is statically linked, so it cannot load Hotwick’s agent. Link it dynamically (in Go, with cgo), or measure CPU time."),
        path);
  if (obstacle == HW_OBSTACLE_MUSL)
    return hw_program_refuse (
        error, HW_ERROR_NO_AGENT,
        _ ("Cannot profile “%s”: it uses the musl C library, and Hotwick’s agent needs glibc. Build it against glibc."),
        path);
  if (is_i386 && !has_32_bit_agent ())
    return hw_program_refuse (
        error, HW_ERROR_NO_AGENT,
        _ ("Cannot profile “%s”: it is a 32-bit program, and this Hotwick was built without its 32-bit agent. Build the program for x86-64, or Hotwick with gcc-multilib installed."),
        path);
  return TRUE;
}

static gboolean
check_loader (int fd, char *head, gsize size, const char *path, GError **error)
{
  const char *name = hw_obstacle_get_loader (path, head, size, pread, fd);
  g_autofree char *file = name != NULL ? reach (name, NULL) : NULL;
  int loader = file != NULL ? open (file, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
  gboolean is_old = loader >= 0 && hw_obstacle_is_old_loader (pread, loader);

  if (loader >= 0)
    close (loader);
  if (is_old)
    return hw_program_refuse (
        error, HW_ERROR_NO_AGENT,
        _ ("Cannot profile “%s”: it uses a glibc older than 2.35, which cannot load Hotwick’s agent. Run it on a later one."),
        path);
  return TRUE;
}

static gboolean
check_contents (int fd, const char *path, GError **error)
{
  /* The headers of both word sizes are alike as far as e_machine. */
  union {
    Elf64_Ehdr header;
    char text[HW_PROGRAM_HEAD_SIZE];
  } head = { .text = "" };
  ssize_t size = pread (fd, &head, sizeof head, 0);
  const char *text = head.text;

  if (size >= (ssize_t) sizeof head.header && memcmp (text, ELFMAG, SELFMAG) == 0)
    return check_elf (&head.header, size, path, error) &&
           check_loader (fd, head.text, size, path, error);

  /* As a shell does, take anything for a script unless its first line is binary. */
  if (size > 0 && strnlen (text, size) < (gsize) size && strchr (text, '\n') == NULL)
    return hw_program_refuse (
        error, HW_ERROR_NOT_RUNNABLE,
        _ ("Cannot run “%s”: it is neither a Linux program nor a script. Choose another file."),
        path);
  return TRUE;
}

gboolean
hw_program_check (const char *path, const char *folder, GError **error)
{
  g_autofree char *file = reach (path, folder);
  gboolean good;
  int fd;

  /* The loader then ignores LD_PRELOAD. */
  if (hw_program_gains_rights (file, getuid (), getgid ()))
    return hw_program_refuse (
        error, HW_ERROR_UNSUPPORTED,
        _ ("Cannot profile “%s”: it is set-uid or gains other rights, so the system keeps Hotwick’s agent out. Profile a copy without them."),
        path);

  /* One may be allowed to run a program and not to read it. */
  fd = open (file, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return TRUE;
  good = check_contents (fd, path, error);
  close (fd);
  return good;
}

GError *
hw_program_explain_failure (const char *path, int number)
{
  g_autofree char *name = g_filename_display_name (path);

  if (number == ENOENT)
    return g_error_new (
        HW_ERROR, HW_ERROR_NOT_RUNNABLE,
        _ ("Cannot run “%s”: the interpreter or loader that it names is missing. Install that, or correct its “#!” line."),
        name);
  return g_error_new (HW_ERROR, HW_ERROR_NOT_RUNNABLE, _ ("Cannot run “%s”: %s."), name,
                      g_strerror (number));
}
