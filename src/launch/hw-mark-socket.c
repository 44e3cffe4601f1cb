#include "launch/hw-mark-socket.h"

#include "wire/hw-mark-ring.h"
#include "wire/hw-socket.h"

#include <stdio.h>
#include <unistd.h>

int
hw_mark_socket_listen (const char *socket_name)
{
  char name[sizeof (struct sockaddr_un)];

  snprintf (name, sizeof name, "%s" HW_MARK_SOCKET_END, socket_name);
  return hw_socket_listen (name);
}

void
hw_mark_socket_forward (int listener, HwSendQueue *queue)
{
  for (int i = 0; i < SOMAXCONN; i++) {
    int connection = accept4 (listener, NULL, NULL, SOCK_CLOEXEC);
    struct ucred peer;
    socklen_t size = sizeof peer;

    if (connection < 0)
      return;
    if (getsockopt (connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
        peer.uid == geteuid ())
      hw_send_queue_push (queue, (HwControl){ HW_CONTROL_MARK_RING, peer.pid }, NULL, 0,
                          (int[]){ connection, -1 });
    else
      close (connection);
  }
}
