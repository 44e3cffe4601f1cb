/* Weighs one thread's samples from the kernel's tick, and takes away what aliasing may have put on
 * the wrong stack. Plain arithmetic, for any thread.
 *
 * The tick comes at fixed times. A loop whose period is a simple fraction or multiple of the tick's
 * is met at the same few points in every round, however long it is recorded, and what it does
 * between them is never seen. With n such points a function's share can be out by 1/n, which is
 * here called the resolution. Three signs give it away:
 *
 *  - Ticks find a thread that sleeps at only some places of a cycle.
 *  - They find it far more or less often than its CPU time allows.
 *  - They find a busy thread in the same function at the same place of a cycle.
 *
 * Weights are then lowered until no function can be more than nine points above its true share. */
#pragma once

#include <glib.h>

typedef struct {
  gint64 time;
  gint64 cpu;  /* the thread's clock */
  gint64 owed; /* CPU time that no earlier sample stands for */
  gint64 seen; /* the length of the ticks that found the thread since the last such sample */
  gint64 weight;
  guint32 function; /* equal for samples in one function with the same callers */
  gboolean slept;   /* since the last such sample */
} HwTickSample;

/* What the ticks have vouched for so far. It starts as zeros. */
typedef struct {
  gint64 seen;
  gint64 given;
} HwTickBudget;

/* Gives a new sample its first weight: what it is owed, as far as that can be its own. */
void hw_aliasing_weigh (HwTickSample *sample, HwTickBudget *budget, gint64 tick);

/* Weighs a few seconds of samples again, in the light of each other. The sum does not grow. */
void hw_aliasing_correct (HwTickSample *samples, guint n_samples, gint64 tick);
