#include "engine/sources/ptrace/hw-outbox.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

HwStop *
hw_outbox_add (HwOutbox *self, HwStop *stop)
{
  if (stop != NULL) {
    g_queue_push_tail (&self->stops, stop);
    self->size += sizeof *stop + stop->size;
  }
  return stop;
}

gboolean
hw_outbox_send (HwOutbox *self, int flags)
{
  const HwStop *stop;

  while ((stop = g_queue_peek_head (&self->stops)) != NULL) {
    gsize size = sizeof *stop + stop->size;
    ssize_t sent = send (STDIN_FILENO, (const char *) stop + self->n_sent, size - self->n_sent,
                         flags | MSG_NOSIGNAL);

    if (sent < 0)
      return errno == EAGAIN;
    self->n_sent += sent;
    if (self->n_sent == size) {
      g_free (g_queue_pop_head (&self->stops));
      self->size -= size;
      self->n_sent = 0;
    }
  }
  return TRUE;
}
