#include "cli/hw-record-streams.h"

#include "engine/linux/hw-procfs.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define POLL_INTERVAL_MS 100
/* Many programs close standard error just before they exit, and our messages come after that. */
#define POLLS_TO_BE_SURE 4

static struct stat errors;
static guint n_polls_closed;
static int errors_path = -1; /* an O_PATH descriptor, which does not hold a pipe open */

void
hw_record_streams_reserve (void)
{
  int fd;

  do
    fd = open ("/dev/null", O_RDWR | O_CLOEXEC);
  while (fd >= 0 && fd <= STDERR_FILENO);
  if (fd >= 0)
    close (fd);
}

static gboolean
reopen (int fd, const char *path, int flags)
{
  int opened = open (path, flags | O_NOCTTY | O_CLOEXEC);

  if (opened < 0)
    return FALSE;
  dup2 (opened, fd);
  close (opened);
  return TRUE;
}

/* All that we open ourselves is closed on exec. */
void
hw_record_streams_release (void)
{
  g_autoptr (GDir) folder = g_dir_open ("/proc/self/fd", 0, NULL);
  const char *name;

  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL) {
    int fd = (int) g_ascii_strtoll (name, NULL, 10);

    if (fd > STDERR_FILENO && fcntl (fd, F_GETFD) == 0)
      close (fd);
  }
  reopen (STDIN_FILENO, "/dev/null", O_RDONLY);
  reopen (STDOUT_FILENO, "/dev/null", O_WRONLY);
}

static gboolean
is_errors (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  struct stat file;

  return stat (path, &file) == 0 && file.st_dev == errors.st_dev && file.st_ino == errors.st_ino;
}

static gboolean
may_hold_errors (guint32 tid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%u/fd", tid);
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  const char *name;

  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL) {
    if (is_errors (path, name))
      return TRUE;
  }
  return folder == NULL;
}

static gboolean
poll_errors (gpointer data)
{
  guint32 pid = GPOINTER_TO_UINT (data);
  g_autofree char *folder = g_strdup_printf ("/proc/%u/fd", pid);
  guint32 tid;

  if (is_errors (folder, "2")) {
    n_polls_closed = 0;
    return G_SOURCE_CONTINUE;
  }
  if ((tid = hw_procfs_find_living_thread (pid)) == 0)
    return G_SOURCE_REMOVE;

  n_polls_closed = may_hold_errors (tid) ? 0 : n_polls_closed + 1;
  if (n_polls_closed < POLLS_TO_BE_SURE)
    return G_SOURCE_CONTINUE;

  errors_path = open ("/proc/self/fd/2", O_PATH | O_CLOEXEC);
  reopen (STDERR_FILENO, "/dev/null", O_WRONLY);
  return G_SOURCE_REMOVE;
}

void
hw_record_streams_follow_errors (guint32 pid)
{
  if (fstat (STDERR_FILENO, &errors) == 0 &&
      (S_ISFIFO (errors.st_mode) || S_ISSOCK (errors.st_mode)))
    g_timeout_add (POLL_INTERVAL_MS, poll_errors, GUINT_TO_POINTER (pid));
}

/* A pipe that has other writers, such as the log of a build, is still being read. */
void
hw_record_streams_regain_errors (void)
{
  g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", errors_path);

  if (errors_path >= 0)
    reopen (STDERR_FILENO, path, O_WRONLY | O_NONBLOCK);
}
