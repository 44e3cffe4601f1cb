/* Passes on what the target prints. It always reads, so the target never waits; while the recorder
 * is behind, it keeps the newest and counts the rest. */
#pragma once

#include "launch/hw-send-queue.h"

#define HW_RELAY_SIZE ((size_t) 1024 * 1024)

typedef struct {
  HwSendQueue *queue;
  int pipe;           /* or terminal; not blocking; -1 if there is none, or it has ended */
  uint64_t n_dropped; /* just before what is held */
  size_t n_held;
  char held[HW_RELAY_SIZE];
} HwRelay;

/* Reads once from the pipe, and returns whether there may be more. */
bool hw_relay_read (HwRelay *self);
/* Posts what is held, unless the queue is full. */
void hw_relay_offer (HwRelay *self);
/* Posts all that has been printed so far, however full the queue is. */
void hw_relay_finish (HwRelay *self);
