/* The steps of counting one allocation that blocks and objects share. For the allocating thread. */
#pragma once

#include "agent/alloc/hw-alloc-tracker.h"
#include "agent/alloc/hw-word-map.h"
#include "agent/core/hw-thread.h"

/* It goes with an HwThreadState, from one thread to the next. The walker is not the sampler's,
 * whose handler may interrupt it. */
struct _HwAllocThread {
  HwWordMap known; /* fingerprint → site, for the three below */
  uint32_t tid;
  uint32_t serial;
  uint32_t generation;

  int64_t bytes_to_skip;
  uint64_t random;

  HwFrameWord *frames; /* each has room for the depth, the spare frames and one more */
  HwFrameWord *hidden;
  uintptr_t *trace;
  HwWalker walker;
};

typedef struct {
  const HwLink *link;
  HwAllocTracker *tracker;
  HwAllocThread *state;
  HwThreadState *borrowed;
} HwAllocCounter;

/* Returns false, and needs no ending, if the mode is off, the recording is paused or over, or this
 * thread is left out. */
bool hw_alloc_counter_begin (HwAllocCounter *self);

HwWeight hw_alloc_counter_sample (const HwAllocCounter *self, size_t size);

/* Completes @key, whose frames are the state's, and returns its site. Unless @fingerprint is 0, the
 * site can be recalled by it. */
uint32_t hw_alloc_counter_intern_site (const HwAllocCounter *self, HwSiteKey *key,
                                       uint64_t fingerprint);

static inline void
hw_alloc_counter_end (const HwAllocCounter *self)
{
  if (self->borrowed != NULL)
    hw_thread_release (self->borrowed);
}

/* A count of 0 means that the allocation is passed over. One that is as large as the interval is
 * always taken, for just what it is. */
static inline HwWeight
hw_alloc_counter_weigh (const HwAllocCounter *self, size_t size)
{
  return size >= self->link->settings.alloc_interval ? (HwWeight){ size, 1 }
                                                     : hw_alloc_counter_sample (self, size);
}

/* Returns 0 if there is no such site. */
static inline uint32_t
hw_alloc_counter_recall (const HwAllocCounter *self, uint64_t fingerprint)
{
  return fingerprint != 0 ? hw_word_map_lookup (&self->state->known, fingerprint) : 0;
}
