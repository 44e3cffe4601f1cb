/* Simulated loops under a simulated tick, thousands of them, against their true shares. */

#include "engine/sources/agent/ticks/hw-aliasing.h"

#include <math.h>

#define MICROSECOND 1000.0
#define MILLISECOND 1e6
#define LENGTH 4e9
#define N_FUNCTIONS 3

typedef enum {
  BY_DEADLINE, /* it sleeps until the next multiple of its period */
  BY_DELAY,    /* it sleeps for a fixed time */
  BY_CHANCE,   /* it waits for requests, which differ in size */
  BY_SPINNING, /* its last function spins until the deadline */
} Pace;

typedef struct {
  Pace pace;
  double period;
  double work[N_FUNCTIONS];
} Loop;

typedef struct {
  double excess; /* the most by which a function's share is too high, in points */
  double attributed;
} Result;

typedef struct {
  gint64 tick;
  double now, next_tick, cpu, charged;
  gboolean slept;
  double truth[N_FUNCTIONS];
  HwTickBudget budget;
  GArray *samples;
} Machine;

static GRand *dice;

static void
work (Machine *self, guint32 function, double length)
{
  while (self->next_tick < self->now + length) {
    double cpu = self->cpu + self->next_tick - self->now;
    HwTickSample sample = {
      .time = (gint64) self->next_tick + g_rand_int_range (dice, 5000, 60000),
      .cpu = (gint64) cpu,
      .owed = (gint64) (cpu - self->charged),
      .seen = self->tick,
      .function = function,
      .slept = self->slept,
    };

    hw_aliasing_weigh (&sample, &self->budget, self->tick);
    g_array_append_val (self->samples, sample);
    self->charged = cpu;
    self->slept = FALSE;
    self->next_tick += (double) self->tick;
  }
  self->now += length;
  self->cpu += length;
  self->truth[function] += length;
}

static void
sleep_until (Machine *self, double time)
{
  if (time <= self->now)
    return;
  self->now = time + g_rand_double_range (dice, 50, 90) * MICROSECOND;
  self->slept = TRUE;
  while (self->next_tick < self->now)
    self->next_tick += (double) self->tick;
}

static Result
run (const Loop *loop, gint64 tick)
{
  g_autoptr (GArray) samples = g_array_new (FALSE, FALSE, sizeof (HwTickSample));
  Machine machine = { tick, .next_tick = g_rand_double (dice) * (double) tick, .samples = samples };
  double idle = loop->period - loop->work[0] - loop->work[1] - loop->work[2];
  double shown[N_FUNCTIONS] = { 0 };
  Result result = { 0 };

  for (guint round = 1; machine.now < LENGTH; round++) {
    double spread = loop->pace == BY_CHANCE ? 0.5 : 0.01;

    for (guint32 i = 0; i < N_FUNCTIONS; i++)
      work (&machine, i, loop->work[i] * g_rand_double_range (dice, 1 - spread, 1 + spread));
    if (loop->pace == BY_SPINNING)
      work (&machine, N_FUNCTIONS - 1, MAX (round * loop->period - machine.now, 0));
    else if (loop->pace == BY_DEADLINE)
      sleep_until (&machine, round * loop->period);
    else
      sleep_until (&machine,
                   machine.now +
                       idle * (loop->pace == BY_DELAY ? 1 : -log (1 - g_rand_double (dice))));
  }

  hw_aliasing_correct ((HwTickSample *) samples->data, samples->len, tick);
  for (guint i = 0; i < samples->len; i++) {
    const HwTickSample *sample = &g_array_index (samples, HwTickSample, i);

    shown[sample->function] += (double) sample->weight;
  }
  for (guint i = 0; i < N_FUNCTIONS; i++) {
    result.excess = MAX (result.excess, 100 * (shown[i] - machine.truth[i]) / machine.cpu);
    result.attributed += 100 * shown[i] / machine.cpu;
  }
  return result;
}

static Loop
make_loop (Pace pace, double period, double least_busy)
{
  double busy = g_rand_double_range (dice, least_busy, 0.9) * period;
  double first = g_rand_double_range (dice, 0.05, 0.9), second = g_rand_double (dice) * (1 - first);

  return (Loop){ pace, period, { first * busy, second * busy, (1 - first - second) * busy } };
}

#define N_LOOPS 500

/* A loop can hide by waking just as the tick comes, often enough to be seen for its due. And a few
 * hundred samples are out by ten points now and then in any case. */
static void
test_periodic (gconstpointer tick_ms)
{
  static const double steps[] = { 1, 0.5, 0.1, 0.0001 };

  g_rand_set_seed (dice, 1);
  for (gsize i = 0; i < G_N_ELEMENTS (steps); i++) {
    guint n_wrong = 0;

    for (guint round = 0; round < N_LOOPS; round++) {
      double period = nearbyint (g_rand_double_range (dice, 1, 20) / steps[i]) * steps[i];
      Loop loop = make_loop (round % 4 == 0 ? BY_DELAY : BY_DEADLINE, period * MILLISECOND, 0.1);

      n_wrong += run (&loop, (gint64) MILLISECOND * GPOINTER_TO_INT (tick_ms)).excess > 10;
    }
    g_assert_cmpuint (n_wrong, <=, N_LOOPS / 200);
  }
}

static void
test_spinning (void)
{
  g_rand_set_seed (dice, 1);
  for (guint period = 5; period <= 10; period++) {
    Loop loop = { BY_SPINNING, 4 * period * MILLISECOND, { 5 * MILLISECOND, 5 * MILLISECOND } };

    for (guint round = 0; round < 20; round++)
      g_assert_cmpfloat (run (&loop, 4 * (gint64) MILLISECOND).excess, <=, 10);
  }
}

/* On a shared processor it has every other tick, and one sample falls between and elsewhere. */
static void
test_odd_sample (void)
{
  const gint64 tick = 4 * (gint64) MILLISECOND;
  HwTickSample samples[200];

  for (gint64 i = 0; i < (gint64) G_N_ELEMENTS (samples); i++) {
    gboolean is_odd = i == 100;

    samples[i] = (HwTickSample){ (2 * i + is_odd) * tick, i * tick, tick, tick, tick, is_odd };
  }
  hw_aliasing_correct (samples, G_N_ELEMENTS (samples), tick);
  for (gsize i = 0; i < G_N_ELEMENTS (samples); i++)
    g_assert_cmpint (samples[i].weight, ==, tick);
}

static void
test_out_of_step (gconstpointer tick_ms)
{
  static const double periods[] = { 1.37, 2.71, 5.13, 7.31, 13.07, 19.43 };
  gint64 tick = (gint64) MILLISECOND * GPOINTER_TO_INT (tick_ms);
  guint n_short = 0;

  g_rand_set_seed (dice, 1);
  for (guint round = 0; round < N_LOOPS; round++) {
    Loop requests = make_loop (BY_CHANCE, g_rand_double_range (dice, 1, 20) * MILLISECOND, 0.2);
    Loop loop = make_loop (BY_DEADLINE, periods[round % G_N_ELEMENTS (periods)] * MILLISECOND, 0.3);

    n_short += run (&requests, tick).attributed < 95;
    g_assert_cmpfloat (run (&loop, tick).attributed, >=, 95);
  }
  g_assert_cmpuint (n_short, <=, N_LOOPS / 100);
}

int
main (int argc, char **argv)
{
  g_autoptr (GRand) own_dice = dice = g_rand_new ();

  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/aliasing/periodic/250-hz", GINT_TO_POINTER (4), test_periodic);
  g_test_add_data_func ("/aliasing/periodic/1000-hz", GINT_TO_POINTER (1), test_periodic);
  g_test_add_data_func ("/aliasing/out-of-step/250-hz", GINT_TO_POINTER (4), test_out_of_step);
  g_test_add_data_func ("/aliasing/out-of-step/1000-hz", GINT_TO_POINTER (1), test_out_of_step);
  g_test_add_func ("/aliasing/odd-sample", test_odd_sample);
  g_test_add_func ("/aliasing/spinning", test_spinning);
  return g_test_run ();
}
