#include "engine/linux/hw-task.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <sys/uio.h>
#include <unistd.h>

/* A low limit on descriptors is 1024, and the rest of the recorder needs its share. */
#define MAX_KEPT_FD 384
#define SMALLEST_PAGE 4096
#define PAGES_AT_ONCE 64
#define BLOCKS_KEY "\nvoluntary_ctxt_switches:"

static int
open_entry (const HwTask *self, const char *name)
{
  char path[64];

  g_snprintf (path, sizeof path, "/proc/%u/task/%u/%s", self->pid, self->tid, name);
  return open (path, O_RDONLY | O_CLOEXEC);
}

/* Reads from @kept, unless that is -1. Sets errno on failure. */
static gboolean
read_entry (const HwTask *self, const char *name, int kept, char *text, gsize size)
{
  int fd = kept >= 0 ? kept : open_entry (self, name);
  ssize_t length = fd >= 0 ? pread (fd, text, size - 1, 0) : -1;
  int cause = errno;

  if (fd >= 0 && kept < 0)
    close (fd);
  text[MAX (length, 0)] = '\0';
  errno = cause;
  return length > 0;
}

void
hw_task_init (HwTask *self, guint32 pid, guint32 tid)
{
  *self = (HwTask){ pid, tid, -1 };
  self->counters_fd = open_entry (self, "schedstat");
  if (self->counters_fd > MAX_KEPT_FD)
    hw_task_clear (self);
}

void
hw_task_clear (HwTask *self)
{
  if (self->counters_fd >= 0)
    close (self->counters_fd);
  self->counters_fd = -1;
}

gboolean
hw_task_read_counters (HwTask *self, HwTaskCounters *counters)
{
  char text[80], *next = text;

  read_entry (self, "schedstat", self->counters_fd, text, sizeof text);
  counters->cpu = g_ascii_strtoll (next, &next, 10);
  counters->delay = g_ascii_strtoll (next, &next, 10);
  counters->n_runs = g_ascii_strtoll (next, &next, 10);
  return counters->n_runs > 0;
}

/* The line is "running", "NUMBER ARGUMENTS… SP PC", or "-1 SP PC" outside a system call. */
HwTaskState
hw_task_read_state (const HwTask *self, HwTaskPlace *place)
{
  char text[256], *next;

  if (!read_entry (self, "syscall", -1, text, sizeof text))
    return errno == EPERM || errno == EACCES ? HW_TASK_HIDDEN : HW_TASK_GONE;
  if (g_str_has_prefix (text, "running"))
    return HW_TASK_RUNNING;

  place->call = g_ascii_strtoll (text, &next, 10);
  place->in_call = place->call >= 0;
  for (gsize i = 0; place->in_call && i < HW_N_CALL_ARGUMENTS; i++)
    place->arguments[i] = g_ascii_strtoull (next, &next, 16);
  place->sp = g_ascii_strtoull (next, &next, 16);
  place->pc = g_ascii_strtoull (next, &next, 16);
  return place->sp != 0 ? HW_TASK_BLOCKED : HW_TASK_GONE;
}

gint64
hw_task_count_blocks (const HwTask *self)
{
  char text[8192];
  const char *line;

  read_entry (self, "status", -1, text, sizeof text);
  line = strstr (text, BLOCKS_KEY);
  return line != NULL ? g_ascii_strtoll (line + strlen (BLOCKS_KEY), NULL, 10) : -1;
}

/* A read is only promised to stop short between two ranges, so each page is one. */
static ssize_t
read_pages (const HwTask *self, guint64 address, guint8 *bytes, gsize size)
{
  gsize done = 0;

  while (done < size) {
    struct iovec here = { bytes + done, 0 }, there[PAGES_AT_ONCE];
    gsize n_pages = 0;
    ssize_t length;

    for (; n_pages < PAGES_AT_ONCE && done + here.iov_len < size; n_pages++) {
      guint64 start = address + done + here.iov_len;

      there[n_pages] =
          (struct iovec){ (void *) (uintptr_t) start,
                          MIN (SMALLEST_PAGE - start % SMALLEST_PAGE, address + size - start) };
      here.iov_len += there[n_pages].iov_len;
    }

    length = process_vm_readv ((pid_t) self->tid, &here, 1, there, n_pages, 0);
    if (length < (ssize_t) here.iov_len)
      return done > 0 ? (ssize_t) done + MAX (length, 0) : length;
    done += length;
  }
  return (ssize_t) done;
}

gsize
hw_task_read_memory (const HwTask *self, guint64 address, void *bytes, gsize size)
{
  ssize_t length = read_pages (self, address, bytes, size);

  /* Containers often filter out the call and leave the file. */
  if (length < 0 && (errno == EPERM || errno == ENOSYS)) {
    int fd = open_entry (self, "mem");

    if (fd < 0)
      return 0;
    length = pread (fd, bytes, size, (off_t) address);
    close (fd);
  }
  return MAX (length, 0);
}

char *
hw_task_read_path (const HwTask *self, guint64 address)
{
  char path[PATH_MAX];

  if (memchr (path, '\0', hw_task_read_memory (self, address, path, sizeof path)) == NULL)
    return NULL;
  return g_strdup_printf ("/proc/%u/%s%s", self->tid, path[0] == '/' ? "root" : "cwd/", path);
}
