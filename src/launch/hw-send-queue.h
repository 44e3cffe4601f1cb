/* Packets on their way to the recorder. Sending never waits, so a recorder that is slow, stopped or
 * dead holds up neither the supervisor nor the target. */
#pragma once

#include "wire/hw-control.h"

typedef struct _HwQueuedPacket HwQueuedPacket;

typedef struct {
  int socket; /* -1 once the recorder has gone */
  HwQueuedPacket *first;
  HwQueuedPacket *last;
  size_t size;
} HwSendQueue;

/* Gives @control the time if it has none, and takes the descriptors in @fds, which may be NULL. */
void hw_send_queue_push (HwSendQueue *self, HwControl control, const char *text, size_t length,
                         int *fds);
void hw_send_queue_flush (HwSendQueue *self);
/* Whether so much is waiting that what can be dropped should be. */
bool hw_send_queue_is_full (const HwSendQueue *self);
/* Closes the socket and drops what is waiting. */
void hw_send_queue_close (HwSendQueue *self);
