/* Stands in front of the calls that Sysprof's collector makes, and answers in Sysprof's place.
 *
 * The collector is linked into each library that uses it. On a thread's first mark, it takes a
 * socket's number from the environment, sends a request, and receives a ring. The number that it
 * gets here is one that no descriptor can have, so there is no socket for the program to close or
 * pass on. Every other call ends in a jump, and leaves no frame here. */

#include "agent/core/hw-arch.h"
#include "agent/marks/hw-gtk-guard.h"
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

/* A library may have functions of its own by these names, so whole registers are passed on. */
HW_EXPORT long wrap_send (long fd, long bytes, long size, long flags) __asm__("send");
HW_EXPORT long wrap_dup (long fd) __asm__("dup");

/* The ring that the thread's collector has just received. */
static __thread struct {
  bool is_new;
  int fd;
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
  static __typeof__ (&secure_getenv) volatile get_early = secure_getenv;
  const char *rest;

  /* An ifunc's resolver runs before the agent is relocated, and before there is an environment. */
  if (get_early == NULL)
    return NULL;
  /* A malloc() or a stand-in for dlsym() must not be led back into dlsym(). */
  if (hw_next_addresses[HW_NEXT_getenv] == NULL)
    return get_early (name);

  rest = hw_prefix_skip (name, VARIABLE);
  return rest != NULL && *rest == '\0' ? get_control_fd () : HW_NEXT (getenv) (name);
}

long
wrap_send (long fd, long bytes, long size, long flags)
{
  if ((int) fd == CONTROL_FD)
    return size;
  return ((__typeof__ (&wrap_send)) hw_next_get (HW_NEXT_send)) (fd, bytes, size, flags);
}

static __attribute__ ((noinline)) ssize_t
receive_ring (struct msghdr *message, void *caller)
{
  int fd = message->msg_controllen >= CMSG_SPACE (sizeof fd) ? hw_mark_rings_add () : -1;
  struct cmsghdr header = { CMSG_LEN (sizeof fd), SOL_SOCKET, SCM_RIGHTS };

  if (fd < 0) {
    errno = EBADF;
    return -1;
  }
  hw_gtk_guard_install (caller);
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
  return fd == CONTROL_FD ? receive_ring (message, __builtin_return_address (0))
                          : HW_NEXT (recvmsg) (fd, message, flags);
}

/* Where the collector made no copy, the number may by now be that of a file of the program's. */
static __attribute__ ((noinline)) long
copy_ring (int fd)
{
  int copy = hw_mark_rings_copy (fd);

  ring.is_new = false;
  return copy >= 0 ? copy : HW_NEXT (dup) (fd);
}

/* A collector may keep a copy until the thread ends, and would leave it to every child. */
long
wrap_dup (long fd)
{
  if (ring.is_new && (int) fd == ring.fd)
    return copy_ring ((int) fd);
  return ((__typeof__ (&wrap_dup)) hw_next_get (HW_NEXT_dup)) (fd);
}

/* The collector asks this in the middle of each record. */
HW_EXPORT int
sched_getcpu (void)
{
  if (hw_thread_rings != NULL)
    hw_mark_rings_note_record ();
  return HW_NEXT (sched_getcpu) ();
}
