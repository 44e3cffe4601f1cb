/* The clock that the agents time calls by, and its worth in nanoseconds. One thread at a time. */
#pragma once

#include <glib.h>

typedef struct {
  gboolean cycles; /* the cycle counter, rather than CLOCK_MONOTONIC */
  guint64 first_ticks;
  gint64 first_time;

  /* As of the last reading. */
  guint64 ticks;
  gint64 time; /* CLOCK_MONOTONIC */
  double tick_length;
} HwCallClock;

/* Chooses the cycle counter if it runs at one rate and agrees between processors. */
void hw_call_clock_init (HwCallClock *self);
/* Each reading measures the rate over a longer stretch. */
void hw_call_clock_read (HwCallClock *self);

/* The ticks at @time, or at the last reading if that is earlier. */
guint64 hw_call_clock_get_ticks (const HwCallClock *self, guint64 time);
