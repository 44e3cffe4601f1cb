/* hotwick-perf-helper INTERVAL user|kernel: the only part of Hotwick that is run as root.
 *
 * pkexec starts it. It opens the whole system's sampling event on each processor, sends the
 * descriptors over the socket that is its standard input, and exits. With "kernel" the events have
 * the kernel's frames, and a descriptor of the list that names them follows. The caller chooses
 * nothing else: no path, no process and no other attribute of the event. */

#include "wire/hw-perf-event.h"
#include "wire/hw-socket.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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
check_caller (void)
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

static bool
hand_over_events (struct perf_event_attr event)
{
  long n_processors = sysconf (_SC_NPROCESSORS_CONF);

  for (int processor = 0; processor < n_processors; processor++) {
    long fd = syscall (SYS_perf_event_open, &event, -1, processor, -1, PERF_FLAG_FD_CLOEXEC);

    if (fd < 0 && errno == EINVAL) {
      event.read_format = 0;
      fd = syscall (SYS_perf_event_open, &event, -1, processor, -1, PERF_FLAG_FD_CLOEXEC);
    }
    /* A processor may be offline. */
    if (fd < 0 && errno != ENODEV) {
      hand_over (HW_GRANT_FAILED, errno, -1);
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

int
main (int argc, char **argv)
{
  const char *fault;
  uint64_t interval;
  bool kernel;

  if (argc != 3 ||
      !parse_number (argv[1], HW_GRANT_MIN_INTERVAL_US, HW_GRANT_MAX_INTERVAL_US, &interval) ||
      (strcmp (argv[2], "user") != 0 && strcmp (argv[2], "kernel") != 0))
    return refuse ("The arguments are an interval in microseconds, and \"user\" or \"kernel\".");
  fault = check_caller ();
  if (fault != NULL)
    return refuse (fault);

  kernel = strcmp (argv[2], "kernel") == 0;
  if (!hand_over_events (hw_perf_event_describe (true, interval * 1000, kernel)) ||
      (kernel && !hand_over_symbols ()))
    return STATUS_FAILED;
  return 0;
}
