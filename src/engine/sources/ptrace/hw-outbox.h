/* The records on their way from the tracer to the recorder. Only for the tracer. */
#pragma once

#include "engine/sources/ptrace/hw-tracer.h"

/* It starts as zeros. */
typedef struct {
  GQueue stops;
  gsize size;
  gsize n_sent; /* bytes of the first */
} HwOutbox;

/* Takes @stop, which may be NULL, and returns it. It lasts until the next sending. */
HwStop *hw_outbox_add (HwOutbox *self, HwStop *stop);
/* Sends all, or with MSG_DONTWAIT in @flags what fits. Returns FALSE if the recorder has gone. */
gboolean hw_outbox_send (HwOutbox *self, int flags);
