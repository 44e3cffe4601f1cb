/* hotwick-perf-helper system|program INTERVAL user|kernel: the only part of Hotwick that is run as
 * root.
 *
 * pkexec starts it. It opens a sampling event on each processor, sends the descriptors over the
 * socket that is its standard input, and exits. The events are the whole system's, or those of each
 * program that the caller's first thread starts from now on. With "kernel" they have the kernel's
 * frames, and a descriptor of the list that names them follows. The caller chooses nothing else:
 * no path, no process and no other attribute of the event. */

#include "wire/hw-online.h"
#include "wire/hw-perf-event.h"
#include "wire/hw-socket.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CALLER STDIN_FILENO
#define MAX_DIGITS 10

enum {
  STATUS_FAILED = 1,
  STATUS_REFUSED
};

static int
refuse (const char *reason)
{
  fprintf (stderr, "hotwick-perf-helper: %s\n", reason);
  return STATUS_REFUSED;
}

/* Digits alone, where strtoull() would also take spaces and a sign. @text may be NULL. */
static bool
parse_number (const char *text, uint64_t min, uint64_t max, uint64_t *number)
{
  size_t length = text != NULL ? strspn (text, "0123456789") : 0;

  if (length == 0 || length > MAX_DIGITS || text[length] != '\0')
    return false;
  *number = strtoull (text, NULL, 10);
  return *number >= min && *number <= max;
}

static bool
get_socket_option (int name, void *value, socklen_t size)
{
  socklen_t length = size;

  return getsockopt (CALLER, SOL_SOCKET, name, value, &length) == 0 && length == size;
}

/* polkit authorised our parent, so the socket must be one that the same process and user made.
 * Returns what is wrong, or NULL. */
static const char *
check_caller (struct ucred *caller)
{
  struct ucred peer;
  uint64_t user;
  int domain, type;

  if (!parse_number (getenv ("PKEXEC_UID"), 0, (uid_t) -2, &user))
    return "Hotwick runs this program through pkexec. It is of no use by itself.";
  if (!get_socket_option (SO_DOMAIN, &domain, sizeof domain) || domain != AF_UNIX ||
      !get_socket_option (SO_TYPE, &type, sizeof type) || type != SOCK_SEQPACKET ||
      !get_socket_option (SO_PEERCRED, &peer, sizeof peer))
    return "Standard input is not Hotwick's socket.";
  if (peer.uid != user || peer.pid <= 0 || peer.pid != getppid ())
    return "The socket does not belong to the process that was authorised.";
  *caller = peer;
  return NULL;
}

/* Closes @fd, which may be -1. */
static bool
hand_over (HwGrantType type, uint32_t number, int fd)
{
  HwGrantPacket packet = { type, number };
  int fds[HW_SOCKET_MAX_FDS] = { fd, -1 };
  bool sent = hw_socket_send (CALLER, &packet, sizeof packet, fds, 0);

  hw_socket_close_fds (fds);
  return sent;
}

/* Root can open an event on any process, and by then the caller may have exited or executed a
 * set-uid program. Its memory in /proc is the user's only if the user may read it. From here on
 * the kernel takes the event off a process that gains privileges. */
static bool
is_still_users (const struct ucred *caller)
{
  struct stat memory;
  char path[32];

  snprintf (path, sizeof path, "/proc/%d/mem", caller->pid);
  return stat (path, &memory) == 0 && memory.st_uid == caller->uid && getppid () == caller->pid;
}

/* @caller is NULL for the whole system. */
static bool
hand_over_events (struct perf_event_attr event, const struct ucred *caller)
{
  pid_t task = caller != NULL ? caller->pid : -1;

  for (int processor = -1; (processor = hw_find_online_processor (processor + 1)) >= 0;) {
    long fd = syscall (SYS_perf_event_open, &event, task, processor, -1, PERF_FLAG_FD_CLOEXEC);

    if (fd < 0 && errno == EINVAL) {
      event.read_format = 0;
      fd = syscall (SYS_perf_event_open, &event, task, processor, -1, PERF_FLAG_FD_CLOEXEC);
    }
    /* A processor may have gone offline. */
    if (fd < 0 && errno != ENODEV) {
      hand_over (HW_GRANT_FAILED, errno, -1);
      return false;
    }
    if (caller != NULL && !is_still_users (caller)) {
      refuse ("The process that was authorised is no longer the user's own.");
      return false;
    }
    if (fd >= 0 && !hand_over (HW_GRANT_EVENT, processor, (int) fd))
      return false;
  }
  return true;
}

/* The kernel shows or hides the addresses by the rights of whoever opened the list. */
static bool
hand_over_symbols (void)
{
  int fd = open ("/proc/kallsyms", O_RDONLY | O_CLOEXEC | O_NOFOLLOW);

  return fd < 0 || hand_over (HW_GRANT_SYMBOLS, 0, fd);
}

static bool
is_either (const char *word, const char *first, const char *second)
{
  return strcmp (word, first) == 0 || strcmp (word, second) == 0;
}

int
main (int argc, char **argv)
{
  struct perf_event_attr event;
  const char *fault;
  uint64_t interval;
  bool system, kernel;
  struct ucred caller;

  if (argc != 4 || !is_either (argv[1], "system", "program") ||
      !parse_number (argv[2], HW_GRANT_MIN_INTERVAL_US, HW_GRANT_MAX_INTERVAL_US, &interval) ||
      !is_either (argv[3], "user", "kernel"))
    return refuse ("The arguments are \"system\" or \"program\", an interval in microseconds, and "
                   "\"user\" or \"kernel\".");
  fault = check_caller (&caller);
  if (fault != NULL)
    return refuse (fault);

  system = strcmp (argv[1], "system") == 0;
  kernel = strcmp (argv[3], "kernel") == 0;
  event = hw_perf_event_describe (system, interval * 1000, kernel);
  event.enable_on_exec = !system;
  if (!hand_over_events (event, system ? NULL : &caller) || (kernel && !hand_over_symbols ()))
    return STATUS_FAILED;
  return 0;
}
