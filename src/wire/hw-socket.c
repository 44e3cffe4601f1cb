#include "wire/hw-socket.h"

#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The agent uses this file too. It goes through syscall(), since the usual calls are cancellation
 * points and a target may have replaced them. */

typedef union {
  struct cmsghdr header;
  char room[CMSG_SPACE (HW_SOCKET_MAX_FDS * sizeof (int))];
} Rights;

socklen_t
hw_socket_address (const char *name, struct sockaddr_un *address)
{
  size_t length = strlen (name);

  if (length >= sizeof address->sun_path)
    return 0;

  *address = (struct sockaddr_un){ .sun_family = AF_UNIX };
  memcpy (address->sun_path + 1, name, length);
  return offsetof (struct sockaddr_un, sun_path) + 1 + length;
}

int
hw_socket_listen (const char *name)
{
  struct sockaddr_un address;
  socklen_t length = hw_socket_address (name, &address);
  int listener = socket (AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

  if (listener >= 0 && (bind (listener, (struct sockaddr *) &address, length) != 0 ||
                        listen (listener, SOMAXCONN) != 0)) {
    close (listener);
    return -1;
  }
  return listener;
}

bool
hw_socket_send (int socket, const void *bytes, size_t size, const int *fds, int flags)
{
  struct iovec part = { (void *) bytes, size };
  struct msghdr message = { .msg_iov = &part, .msg_iovlen = 1 };
  Rights rights = { .room = { 0 } };
  size_t n_fds = 0;
  long sent;

  while (fds != NULL && n_fds < HW_SOCKET_MAX_FDS && fds[n_fds] >= 0)
    n_fds++;
  if (n_fds > 0) {
    rights.header.cmsg_len = CMSG_LEN (n_fds * sizeof (int));
    rights.header.cmsg_level = SOL_SOCKET;
    rights.header.cmsg_type = SCM_RIGHTS;
    memcpy (CMSG_DATA (&rights.header), fds, n_fds * sizeof (int));
    message.msg_control = &rights;
    message.msg_controllen = CMSG_SPACE (n_fds * sizeof (int));
  }

  do
    sent = syscall (SYS_sendmsg, socket, &message, flags | MSG_NOSIGNAL);
  while (sent < 0 && errno == EINTR);
  return sent >= 0;
}

ssize_t
hw_socket_receive (int socket, void *bytes, size_t size, int fds[HW_SOCKET_MAX_FDS], int flags)
{
  Rights rights = { .room = { 0 } };
  struct iovec part = { bytes, size };
  struct msghdr message = {
    .msg_iov = &part,
    .msg_iovlen = 1,
    .msg_control = &rights,
    .msg_controllen = CMSG_LEN (HW_SOCKET_MAX_FDS * sizeof (int)),
  };
  long received;

  do
    received = syscall (SYS_recvmsg, socket, &message, flags | MSG_CMSG_CLOEXEC);
  while (received < 0 && errno == EINTR);

  for (size_t i = 0; i < HW_SOCKET_MAX_FDS; i++)
    fds[i] = -1;
  if (received >= 0 && message.msg_controllen > 0 && rights.header.cmsg_type == SCM_RIGHTS)
    memcpy (fds, CMSG_DATA (&rights.header), rights.header.cmsg_len - CMSG_LEN (0));
  return received;
}

void
hw_socket_close_fds (int fds[HW_SOCKET_MAX_FDS])
{
  for (size_t i = 0; i < HW_SOCKET_MAX_FDS; i++) {
    if (fds[i] >= 0)
      syscall (SYS_close, fds[i]);
    fds[i] = -1;
  }
}
