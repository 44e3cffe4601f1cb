#include "engine/sources/agent/calls/hw-call-clock.h"

#include "engine/linux/hw-clock.h"
#include "wire/hw-call-nodes.h"

#include <cpuid.h>

#define CLOCK_SOURCES "/sys/devices/system/clocksource/clocksource0/available_clocksource"
#define POWER_LEAF 0x80000007
#define INVARIANT_COUNTER (1u << 8)
#define N_TRIES 8

/* The kernel takes the counter off its list when it finds that processors disagree. */
static gboolean
has_steady_counter (void)
{
  g_autofree char *sources = NULL;
  unsigned a, b, c, d;

  if (g_strcmp0 (g_getenv ("HOTWICK_CALL_CLOCK"), "monotonic") == 0)
    return FALSE;
  return __get_cpuid (POWER_LEAF, &a, &b, &c, &d) && (d & INVARIANT_COUNTER) != 0 &&
         (!g_file_get_contents (CLOCK_SOURCES, &sources, NULL, NULL) ||
          strstr (sources, "tsc") != NULL);
}

/* Of several tries, keeps the one that was least interrupted. */
static void
read_both (HwCallClock *self)
{
  guint64 narrowest = G_MAXUINT64;

  for (int i = 0; i < N_TRIES; i++) {
    guint64 before = hw_read_cycles ();
    gint64 time = hw_clock_read (CLOCK_MONOTONIC);
    guint64 width = hw_read_cycles () - before;

    if (width <= narrowest) {
      narrowest = width;
      self->ticks = before + width / 2;
      self->time = time;
    }
  }
}

void
hw_call_clock_init (HwCallClock *self)
{
  *self = (HwCallClock){ .cycles = has_steady_counter (), .tick_length = 1 };
  if (self->cycles)
    read_both (self);
  self->first_ticks = self->ticks;
  self->first_time = self->time;
}

void
hw_call_clock_read (HwCallClock *self)
{
  if (!self->cycles) {
    self->ticks = self->time = hw_clock_read (CLOCK_MONOTONIC);
    return;
  }

  read_both (self);
  if (self->ticks > self->first_ticks && self->time > self->first_time)
    self->tick_length =
        (double) (self->time - self->first_time) / (double) (self->ticks - self->first_ticks);
}

guint64
hw_call_clock_get_ticks (const HwCallClock *self, guint64 time)
{
  if (time < (guint64) self->first_time || time >= (guint64) self->time)
    return self->ticks;
  return self->ticks - (guint64) ((double) (self->time - time) / self->tick_length);
}
