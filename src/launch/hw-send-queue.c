#include "launch/hw-send-queue.h"

#include "launch/hw-proc.h"
#include "wire/hw-socket.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FULL_SIZE ((size_t) 8 * 1024 * 1024)

struct _HwQueuedPacket {
  HwQueuedPacket *next;
  int fds[HW_SOCKET_MAX_FDS];
  size_t size;
  HwControl control;
  char text[];
};

static void
drop_first (HwSendQueue *self)
{
  HwQueuedPacket *packet = self->first;

  self->first = packet->next;
  self->size -= packet->size;
  hw_socket_close_fds (packet->fds);
  free (packet);
}

void
hw_send_queue_push (HwSendQueue *self, HwControl control, const char *text, size_t length, int *fds)
{
  HwQueuedPacket *packet = self->socket >= 0 ? malloc (sizeof *packet + length) : NULL;

  if (packet == NULL) {
    if (fds != NULL)
      hw_socket_close_fds (fds);
    return;
  }

  *packet =
      (HwQueuedPacket){ .fds = { -1, -1 }, .size = sizeof control + length, .control = control };
  packet->control.time = control.time ?: hw_proc_now ();
  if (length > 0)
    memcpy (packet->text, text, length);
  if (fds != NULL)
    memcpy (packet->fds, fds, sizeof packet->fds);

  *(self->first != NULL ? &self->last->next : &self->first) = packet;
  self->last = packet;
  self->size += packet->size;
  hw_send_queue_flush (self);
}

void
hw_send_queue_flush (HwSendQueue *self)
{
  while (self->first != NULL) {
    HwQueuedPacket *packet = self->first;

    if (!hw_socket_send (self->socket, &packet->control, packet->size, packet->fds, MSG_DONTWAIT) &&
        (errno == EAGAIN || errno == ETOOMANYREFS || errno == ENOBUFS))
      return;
    drop_first (self);
  }
}

bool
hw_send_queue_is_full (const HwSendQueue *self)
{
  return self->size > FULL_SIZE;
}

void
hw_send_queue_close (HwSendQueue *self)
{
  while (self->first != NULL)
    drop_first (self);
  if (self->socket >= 0)
    close (self->socket);
  self->socket = -1;
}
