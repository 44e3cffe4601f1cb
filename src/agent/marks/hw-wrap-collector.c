/* Stands in front of the calls that Sysprof's collector makes, and answers in Sysprof's place.
 *
 * The collector is linked into each library that uses it. On a thread's first mark, it takes a
 * socket's number from the environment, sends a request, and receives a ring. The number that it
 * gets here is one that no descriptor can have, so there is no socket for the program to close or
 * pass on. Every other call ends in a jump, and leaves no frame here. */

#include "agent/core/hw-arch.h"
#include "agent/marks/hw-mark-rings.h"
#include "agent/native/hw-next.h"
#include "wire/hw-prefix.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define VARIABLE "SYSPROF_CONTROL_FD"
#define CONTROL_FD 2147483646
#define CONTROL_FD_TEXT "2147483646"

/* The ring that the thread's collector has just received. */
static __thread struct {
  bool is_new;
  int fd;
  int copy;
} ring;

/* A program that runs under Sysprof too keeps its marks for that. */
static __attribute__ ((noinline)) char *
get_control_fd (void)
{
  char *value = HW_NEXT (getenv) (VARIABLE);

  return value == NULL && hw_mark_rings_are_wanted () ? (char *) CONTROL_FD_TEXT : value;
}

HW_EXPORT char *
getenv (const char *name)
{
  const char *rest = hw_prefix_skip (name, VARIABLE);

  return rest != NULL && *rest == '\0' ? get_control_fd () : HW_NEXT (getenv) (name);
}

HW_EXPORT ssize_t
send (int fd, const void *bytes, size_t size, int flags)
{
  return fd == CONTROL_FD ? (ssize_t) size : HW_NEXT (send) (fd, bytes, size, flags);
}

static __attribute__ ((noinline)) ssize_t
receive_ring (struct msghdr *message)
{
  int fd = message->msg_controllen >= CMSG_SPACE (sizeof fd) ? hw_mark_rings_add (&ring.copy) : -1;
  struct cmsghdr header = { CMSG_LEN (sizeof fd), SOL_SOCKET, SCM_RIGHTS };

  if (fd < 0) {
    errno = EBADF;
    return -1;
  }
  ring.fd = fd;
  ring.is_new = true;
  memcpy (mempcpy (message->msg_control, &header, CMSG_LEN (0)), &fd, sizeof fd);
  message->msg_controllen = CMSG_SPACE (sizeof fd);
  message->msg_flags = 0;
  return 1;
}

HW_EXPORT ssize_t
recvmsg (int fd, struct msghdr *message, int flags)
{
  return fd == CONTROL_FD ? receive_ring (message) : HW_NEXT (recvmsg) (fd, message, flags);
}

/* An older collector keeps its copy until the thread ends, and would leave it to every child. */
HW_EXPORT int
dup (int fd)
{
  if (!ring.is_new || fd != ring.fd)
    return HW_NEXT (dup) (fd);
  ring.is_new = false;
  return ring.copy;
}

/* The collector asks this in the middle of each record. */
HW_EXPORT int
sched_getcpu (void)
{
  if (hw_thread_rings != NULL)
    hw_mark_rings_note_record ();
  return HW_NEXT (sched_getcpu) ();
}
