/* Reads one of the system's clocks. Any thread. */
#pragma once

#include <glib.h>
#include <time.h>

/* In nanoseconds. */
static inline gint64
hw_clock_read (clockid_t clock)
{
  struct timespec time;

  clock_gettime (clock, &time);
  return time.tv_sec * G_GINT64_CONSTANT (1000000000) + time.tv_nsec;
}
