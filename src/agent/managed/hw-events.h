/* Tells the recorder of what a runtime does. Any thread, but not a signal handler.
 *
 * Sending never waits. Events may fill only half of the ring, so that a flood of them costs no
 * samples; the rest are dropped and counted. */
#pragma once

#include "agent/core/hw-link.h"

/* Totals are kept by category and name, so what differs each time belongs in the detail. Text is
 * UTF-8, is not translated, and may be NULL. */
typedef struct {
  HwEvents category;
  uint64_t start; /* from hw_events_now(); 0 for an instant */
  uint64_t end;   /* 0 for now */
  uint32_t tid;   /* 0 for the calling thread */

  uint32_t method; /* the number of an announced method, or of a type, in place of @name */
  uint32_t type;
  const char *name;
  const char *detail;

  bool with_stack;           /* walk the calling thread's stack */
  const HwFrameWord *frames; /* or give one, innermost first */
  uint32_t n_frames;
  bool is_truncated;

  uint64_t values[2]; /* see hw-event-records.h */
} HwEvent;

/* Whether the user asked for any of @categories, and the recording still goes on. */
bool hw_events_are_wanted (HwEvents categories);

uint64_t hw_events_now (void);

/* Does nothing if the category is not wanted, or while the recording is paused. */
void hw_events_send (const HwEvent *event);

/* Gives @event the calling thread's stack, in @frames, for sending later. */
void hw_events_take_stack (HwEvent *event, HwFrameWord *frames, uint32_t room);

/* Says whether the runtime holds the program's threads for a collection. */
void hw_events_set_pause (bool is_under_way);

/* As hw_ring_reserve(), within the half of the data ring that events may fill. */
void *hw_events_reserve (const HwLink *link, size_t size);

/* Says whether the calling thread is at @work, a flag for its samples such as HW_SAMPLE_COMPILING.
 */
void hw_events_set_work (uint32_t work, bool is_under_way);

/* For runtimes that report a start and an end apart. Each thread keeps its open spans, which nest.
 * Closing returns the start, or 0 if there was none, and forgets those opened since. */
void hw_events_open (const void *subject);
uint64_t hw_events_close (const void *subject);
