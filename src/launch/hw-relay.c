#include "launch/hw-relay.h"

#include <string.h>
#include <unistd.h>

#define CHUNK ((size_t) 32768)
#define MAX_PIPE_SIZE ((size_t) 1024 * 1024)

bool
hw_relay_read (HwRelay *self)
{
  ssize_t size;

  if (self->pipe < 0)
    return false;

  if (self->n_held > HW_RELAY_SIZE - CHUNK) {
    self->n_held -= HW_RELAY_SIZE / 2;
    self->n_dropped += HW_RELAY_SIZE / 2;
    memmove (self->held, self->held + HW_RELAY_SIZE / 2, self->n_held);
  }

  size = read (self->pipe, self->held + self->n_held, CHUNK);
  if (size == 0) {
    close (self->pipe);
    self->pipe = -1;
  } else if (size > 0) {
    self->n_held += size;
  }
  return size > 0;
}

static void
post_held (HwRelay *self)
{
  for (size_t at = 0; at < self->n_held; at += CHUNK) {
    size_t rest = self->n_held - at;

    hw_send_queue_push (self->queue,
                        (HwControl){ .type = HW_CONTROL_OUTPUT, .number = self->n_dropped },
                        self->held + at, rest < CHUNK ? rest : CHUNK, NULL);
    self->n_dropped = 0;
  }
  self->n_held = 0;
}

void
hw_relay_offer (HwRelay *self)
{
  if (!hw_send_queue_is_full (self->queue))
    post_held (self);
}

/* Somebody outside may hold the pipe too, so this reads no more than it can have held. */
void
hw_relay_finish (HwRelay *self)
{
  for (size_t i = 0; i < MAX_PIPE_SIZE / CHUNK && hw_relay_read (self); i++)
    hw_relay_offer (self);
  post_held (self);
}
