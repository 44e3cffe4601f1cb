/* The two clocks that signal a thread as it uses the processor, and what each signal is worth.
 *
 * The perf clock keeps to the interval but sees only user code, and is often not allowed. The CPU
 * timer always works and sees system calls, but only fires on the kernel's tick. Neither interrupts
 * a system call. Any thread may start and stop them; the rest is for the thread itself. All is safe
 * in a signal handler. */
#pragma once

#include "agent/core/hw-arch.h"
#include "agent/core/hw-link.h"

typedef enum {
  HW_CLOCK_NONE,
  HW_CLOCK_PERF,
  HW_CLOCK_PERF_ENDED, /* its last signal, until hw_clocks_renew() */
  HW_CLOCK_TIMER,
} HwClockKind;

typedef struct {
  uint64_t charged; /* the thread's CPU time up to which samples have been weighted */
  uint64_t interval;
  uint64_t cost;       /* of the last sample */
  uint64_t rest_until; /* no tick takes a sample before this CPU time */

  int timer; /* -1 if there is none */
  uint64_t last_tick;
  uint64_t user_ticks;

  /* At the last sample by a tick. */
  uint64_t seen;     /* the ticks that could bring one */
  uint64_t time_off; /* the wall clock less the thread's */
  long n_sleeps;

  void *perf_page; /* keeps the event alive; NULL if there is none */
  uint64_t last_perf;
  uint32_t n_to_skip;
  uint32_t n_skipped;
} HwClocks;

void hw_clocks_start (HwClocks *self, const HwLink *link, uint32_t tid, int signal_number);
void hw_clocks_stop (HwClocks *self);
void hw_clocks_renew (HwClocks *self, const HwLink *link, uint32_t tid, int signal_number);

/* Tells which clock sent a signal, if any. */
HwClockKind hw_clocks_identify (const siginfo_t *info);

/* Moves @charged on and returns by how much: the weight of the sample to take, or 0 for none. */
uint64_t hw_clocks_charge (HwClocks *self, HwClockKind kind, const ucontext_t *context);

/* After a charge by the timer: returns the sample's flags, and in @seen the ticks that it covers.
 */
uint32_t hw_clocks_describe_tick (HwClocks *self, uint64_t *seen);
/* Whether the thread has run mostly between ticks since then. */
bool hw_clocks_missed_ticks (const HwClocks *self, uint64_t now);

/* Call it after each sample. Where samples are dear, it lowers the rate, or the thread would go
 * from one to the next and never get anywhere. */
void hw_clocks_rest (HwClocks *self);
