/* Packets on their way to the recorder. Sending never waits, so a recorder that is slow, stopped or
 * dead holds up neither the supervisor nor the target. */
#pragma once

#include "wire/hw-control.h"

typedef struct _HwLetter HwLetter;

typedef struct {
  int socket; /* -1 once the recorder has gone */
  HwLetter *first;
  HwLetter *last;
  size_t size;
} HwOutbox;

/* Stamps @control with the time, and takes the descriptors in @fds, which may be NULL. */
void hw_outbox_post (HwOutbox *self, HwControl control, const char *text, size_t length, int *fds);
void hw_outbox_flush (HwOutbox *self);
/* Whether so much is waiting that what can be dropped should be. */
bool hw_outbox_is_full (const HwOutbox *self);
/* Closes the socket and drops what is waiting. */
void hw_outbox_close (HwOutbox *self);
