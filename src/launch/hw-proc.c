#include "launch/hw-proc.h"

#include "wire/hw-digits.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define SECOND UINT64_C (1000000000)

static bool
read_clock (clockid_t clock, uint64_t *nanoseconds)
{
  struct timespec time;

  if (clock_gettime (clock, &time) != 0)
    return false;
  *nanoseconds = time.tv_sec * SECOND + time.tv_nsec;
  return true;
}

typedef struct {
  char text[64];
} Path;

static Path
locate (pid_t pid, const char *name)
{
  Path path;

  snprintf (path.text, sizeof path.text, "/proc/%d/%s", pid, name);
  return path;
}

int
hw_proc_open (pid_t pid, const char *name)
{
  return open (locate (pid, name).text, O_RDONLY | O_CLOEXEC);
}

static bool
read_and_close (int fd, char *text, size_t size)
{
  ssize_t length;

  if (fd < 0)
    return false;
  length = read (fd, text, size - 1);
  close (fd);
  text[length > 0 ? length : 0] = '\0';
  return length > 0;
}

uint64_t
hw_proc_now (void)
{
  uint64_t now = 0;

  read_clock (CLOCK_MONOTONIC, &now);
  return now;
}

bool
hw_proc_read (pid_t pid, const char *name, char *text, size_t size)
{
  return read_and_close (hw_proc_open (pid, name), text, size);
}

int
hw_proc_open_program (pid_t pid)
{
  return hw_proc_open (pid, "exe");
}

bool
hw_proc_get_cpu (pid_t pid, uint64_t *nanoseconds)
{
  clockid_t clock;

  return clock_getcpuclockid (pid, &clock) == 0 && read_clock (clock, nanoseconds);
}

uint64_t
hw_proc_get_resident (pid_t pid)
{
  char text[128];
  const char *second = hw_proc_read (pid, "statm", text, sizeof text) ? strchr (text, ' ') : NULL;

  return second != NULL ? hw_digits_read (second, NULL) * getpagesize () : 0;
}

void
hw_proc_get_name (pid_t pid, char *name, size_t size)
{
  char text[32];

  if (hw_proc_read (pid, "comm", text, sizeof text))
    snprintf (name, size, "%.*s", (int) strcspn (text, "\n"), text);
}

pid_t
hw_proc_get_name_and_parent (pid_t pid, char *name, size_t size)
{
  char text[128];
  const char *start = hw_proc_read (pid, "stat", text, sizeof text) ? strchr (text, '(') : NULL;
  const char *end = start != NULL ? strrchr (start, ')') : NULL;

  if (end == NULL || strlen (end) < strlen (") S "))
    return 0;
  snprintf (name, size, "%.*s", (int) (end - start - 1), start + 1);
  return (pid_t) hw_digits_read (end + strlen (") S "), NULL);
}

bool
hw_proc_get_program_path (pid_t pid, char *path, size_t size)
{
  ssize_t length = readlink (locate (pid, "exe").text, path, size - 1);

  path[length > 0 ? length : 0] = '\0';
  return length > 0;
}

uint64_t
hw_proc_get_inode (pid_t pid, const char *name)
{
  struct stat status;

  return stat (locate (pid, name).text, &status) == 0 ? status.st_ino : 0;
}

uint64_t
hw_proc_get_stat (pid_t pid, int field)
{
  char text[1024];
  /* "PID (NAME) STATE PARENT …", where the name may hold anything. */
  const char *next = hw_proc_read (pid, "stat", text, sizeof text) ? strrchr (text, ')') : NULL;

  for (int i = 2; i < field && next != NULL; i++)
    next = strchr (next + 1, ' ');
  return next != NULL ? hw_digits_read (next, NULL) : 0;
}

size_t
hw_proc_get_status (pid_t pid, const char *key, uint64_t *numbers, size_t room)
{
  char text[8192], start[32];
  const char *next = NULL;
  size_t length = snprintf (start, sizeof start, "\n%s:", key);
  size_t n_numbers = 0;

  if (!hw_proc_read (pid, "status", text, sizeof text) || (next = strstr (text, start)) == NULL)
    return 0;
  for (next += length; *next == '\t' && n_numbers < room;)
    numbers[n_numbers++] = hw_digits_read (next + 1, &next);
  return n_numbers;
}

pid_t
hw_proc_get_parent (pid_t pid)
{
  return (pid_t) hw_proc_get_stat (pid, 4);
}

int
hw_proc_open_status (pid_t pid)
{
  return hw_proc_open (pid, "status");
}

bool
hw_proc_is_running (int status)
{
  char text[4096] = "";

  /* The first thread may have gone before the others. */
  return pread (status, text, sizeof text - 1, 0) > 0 &&
         (strstr (text, "\nState:\tZ") == NULL || strstr (text, "\nThreads:\t1\n") == NULL);
}

int
hw_proc_open_ending (pid_t pid)
{
  return (int) syscall (SYS_pidfd_open, pid, 0);
}

bool
hw_proc_get_ending (int ending, int *status)
{
  /* PIDFD_INFO_EXIT, struct pidfd_info and PIDFD_GET_INFO, which older headers lack. */
  const uint64_t wanted = 1 << 3;
  struct {
    uint64_t mask;
    uint32_t others[13];
    int32_t status;
  } info = { wanted };

  if (ioctl (ending, _IOWR (0xFF, 11, info), &info) != 0 || (info.mask & wanted) == 0)
    return false;
  *status = info.status;
  return true;
}

uint64_t
hw_proc_get_system_cpu (void)
{
  enum {
    USER,
    NICE,
    SYSTEM,
    IDLE,
    IOWAIT,
    IRQ,
    SOFTIRQ,
    N_FIELDS
  };
  char text[256];
  const char *next = text + strlen ("cpu");
  uint64_t busy = 0;

  if (!read_and_close (open ("/proc/stat", O_RDONLY | O_CLOEXEC), text, sizeof text) ||
      strncmp (text, "cpu", strlen ("cpu")) != 0)
    return 0;

  for (int field = 0; field < N_FIELDS; field++) {
    uint64_t ticks = hw_digits_read (next, &next);

    if (field != IDLE && field != IOWAIT)
      busy += ticks;
  }
  return busy * (SECOND / sysconf (_SC_CLK_TCK));
}

void
hw_proc_for_each_number (const char *folder, void (*visit) (int number, void *data), void *data)
{
  DIR *entries = opendir (folder);
  const struct dirent *entry;

  if (entries == NULL)
    return;

  while ((entry = readdir (entries)) != NULL) {
    if (entry->d_name[0] >= '0' && entry->d_name[0] <= '9')
      visit ((int) hw_digits_read (entry->d_name, NULL), data);
  }
  closedir (entries);
}
