#include "launch/hw-outbox.h"

#include "launch/hw-proc.h"
#include "wire/hw-socket.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FULL_SIZE ((size_t) 8 * 1024 * 1024)

struct _HwLetter {
  HwLetter *next;
  int fds[HW_SOCKET_MAX_FDS];
  size_t size;
  HwControl control;
  char text[];
};

static void
drop_first (HwOutbox *self)
{
  HwLetter *letter = self->first;

  self->first = letter->next;
  self->size -= letter->size;
  hw_socket_close_fds (letter->fds);
  free (letter);
}

void
hw_outbox_post (HwOutbox *self, HwControl control, const char *text, size_t length, int *fds)
{
  HwLetter *letter = self->socket >= 0 ? malloc (sizeof *letter + length) : NULL;

  if (letter == NULL) {
    if (fds != NULL)
      hw_socket_close_fds (fds);
    return;
  }

  *letter = (HwLetter){ .fds = { -1, -1 }, .size = sizeof control + length, .control = control };
  letter->control.time = hw_proc_now ();
  if (length > 0)
    memcpy (letter->text, text, length);
  if (fds != NULL)
    memcpy (letter->fds, fds, sizeof letter->fds);

  *(self->first != NULL ? &self->last->next : &self->first) = letter;
  self->last = letter;
  self->size += letter->size;
  hw_outbox_flush (self);
}

void
hw_outbox_flush (HwOutbox *self)
{
  while (self->first != NULL) {
    HwLetter *letter = self->first;

    if (!hw_socket_send (self->socket, &letter->control, letter->size, letter->fds, MSG_DONTWAIT) &&
        (errno == EAGAIN || errno == ETOOMANYREFS || errno == ENOBUFS))
      return;
    drop_first (self);
  }
}

bool
hw_outbox_is_full (const HwOutbox *self)
{
  return self->size > FULL_SIZE;
}

void
hw_outbox_close (HwOutbox *self)
{
  while (self->first != NULL)
    drop_first (self);
  if (self->socket >= 0)
    close (self->socket);
  self->socket = -1;
}
