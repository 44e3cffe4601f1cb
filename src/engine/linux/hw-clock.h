/* Reads one of the system's clocks. Any thread. */
#pragma once

#include <glib.h>
#include <time.h>

/* In nanoseconds, or 0 if there is no such clock. */
static inline gint64
hw_clock_read (clockid_t clock)
{
  struct timespec time = { 0 };

  clock_gettime (clock, &time);
  return time.tv_sec * G_GINT64_CONSTANT (1000000000) + time.tv_nsec;
}

/* The time between two of the kernel's ticks. */
static inline gint64
hw_clock_get_tick (void)
{
  struct timespec step;

  clock_getres (CLOCK_MONOTONIC_COARSE, &step);
  return step.tv_nsec;
}

/* The CPU clock of any process. With @by_ticks, it counts the ticks that found it running. */
static inline clockid_t
hw_clock_for_process (guint32 pid, gboolean by_ticks)
{
  return (clockid_t) (~pid << 3 | (by_ticks ? 0 : 2));
}
