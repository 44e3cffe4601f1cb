#include "engine/sources/agent/ticks/hw-aliasing.h"

#include <complex.h>
#include <math.h>
#include <string.h>

/* The most that aliasing may add to a function's share. */
#define TOLERANCE 0.09
/* A cycle that is met at more points than this does no harm. */
#define MOST_POINTS 25
/* On a busy machine, a thread's turns can fall between this many ticks by chance. */
#define MOST_MISSED 12
/* In so many ticks without a sleep, a thread's own clock says best what each sample stands for. */
#define LONG_RUN 11
/* The most of a thread's time that may go on waking it. */
#define WAKING 0.14
#define FEWEST_SAMPLES 16
#define FEWEST_CYCLES 4
#define BLOCK 8

/* Some of a thread's samples, with the number of the tick that took each. */
typedef struct {
  HwTickSample **samples;
  guint *slots;
  guint length;
  gint64 owed, seen, given;
  gint64 span; /* the time that they cover */
  guint n_sleeps;
} Group;

static gboolean
is_steady (const HwTickSample *sample, gint64 tick)
{
  return !sample->slept && sample->owed <= sample->seen + MOST_MISSED * tick;
}

/* The number of ticks that find a thread is as uncertain as any count of chance events. */
void
hw_aliasing_weigh (HwTickSample *sample, HwTickBudget *budget, gint64 tick)
{
  double slack;

  sample->seen = MAX (sample->seen, tick);
  sample->weight = sample->owed;
  if (is_steady (sample, tick))
    return;

  budget->seen += sample->seen;
  slack = 2 * (double) tick + 4 * sqrt ((double) budget->seen * (double) tick);
  sample->weight = CLAMP (budget->seen + (gint64) slack - budget->given, 0, sample->owed);
  budget->given += sample->weight;
}

static void
add_to_group (Group *group, HwTickSample *sample, gint64 span)
{
  group->samples[group->length++] = sample;
  group->owed += sample->owed;
  group->seen += sample->seen;
  group->given += sample->weight;
  group->span += span;
  group->n_sleeps += sample->slept;
}

/* A signal comes a little after its tick, by about the same each time. */
static void
number_ticks (Group *group, gint64 tick)
{
  gint64 start = group->length > 0 ? group->samples[0]->time : 0;
  double x = 0, y = 0, phase;

  for (guint i = 0; i < group->length; i++) {
    double angle = 2 * G_PI * (double) ((group->samples[i]->time - start) % tick) / (double) tick;

    x += cos (angle);
    y += sin (angle);
  }
  phase = atan2 (y, x) / (2 * G_PI);
  for (guint i = 0; i < group->length; i++)
    group->slots[i] =
        (guint) ((double) (group->samples[i]->time - start) / (double) tick - phase + 1.5);
}

static guint
count_slots (const Group *group)
{
  return group->slots[group->length - 1] - group->slots[0] + 1;
}

/* How many rounds of the loop there are in a cycle: the strongest frequency in @counts. */
static guint
count_rounds (const guint *counts, guint length)
{
  double strongest = 0;
  guint n_rounds = 1;

  for (guint frequency = 1; frequency <= length / 2; frequency++) {
    double complex turn = cexp (2 * G_PI * I * frequency / length), sum = 0;

    for (guint place = 0; place < length; place++)
      sum = sum * turn + counts[place];
    if (cabs (sum) > strongest * 1.001) {
      strongest = cabs (sum);
      n_rounds = frequency;
    }
  }
  return n_rounds;
}

/* How far the loop moves against the cycle, in units of the distance between two points. */
static double
measure_drift (const Group *group, const guint *counts, guint length)
{
  guint n_rounds = count_rounds (counts, length), n_points = length;
  guint part_length = MAX (count_slots (group) / length / FEWEST_CYCLES * length, 1);
  double complex parts[FEWEST_CYCLES] = { 0 };
  double phase = 0, least = 0, most = 0;

  for (guint divisor = 2; divisor <= n_rounds; divisor++) {
    if (n_rounds % divisor == 0 && length % divisor == 0)
      n_points = length / divisor;
  }
  for (guint i = 0; i < group->length; i++) {
    guint slot = group->slots[i] - group->slots[0];

    if (slot / part_length < FEWEST_CYCLES)
      parts[slot / part_length] += cexp (2 * G_PI * I * (slot % length) * n_rounds / length);
  }
  for (guint i = 1; i < FEWEST_CYCLES; i++) {
    phase += carg (parts[i] * conj (parts[i - 1]));
    least = MIN (least, phase);
    most = MAX (most, phase);
  }
  return (most - least) / (2 * G_PI) * n_points;
}

/* Folds the ticks at each length of cycle. Two samples fall on the same place with a chance of one
 * in the number of points, if the thread keeps to that cycle, and else of one in its length. */
static double
find_cycle_of_sleeps (const Group *group)
{
  double n = group->length, n_slots = count_slots (group), busy = n / n_slots, resolution = 0;
  guint longest = (guint) MIN (n_slots / FEWEST_CYCLES, MOST_POINTS / busy);
  g_autofree guint *counts = g_new (guint, longest + 1);

  for (guint length = 2; length <= longest && busy < 1; length++) {
    double n_pairs = 0, n_cycles = n_slots / length, chance, found, drift;

    memset (counts, 0, length * sizeof *counts);
    for (guint i = 0; i < group->length; i++)
      n_pairs += counts[group->slots[i] % length]++;
    chance = 2 * n_pairs / (n * (n - 1)) * n_cycles / (n_cycles - 1);
    found = (chance - 1.0 / length) / (1 - busy);
    if (found < MAX (resolution, TOLERANCE / 2) || found < 6 * (sqrt (2.0 / length) + 4 / n) / n)
      continue;

    if (chance * length > 1.5)
      found = MAX (found, chance);
    /* Once each point has moved as far as the next, little is left unseen. */
    drift = measure_drift (group, counts, length);
    resolution = MAX (resolution, drift > 1.1 ? 0.25 * found / drift : found);
  }
  return resolution;
}

/* How far what the ticks saw strays from the CPU time by chance, over the whole group. Neighbouring
 * blocks of samples show that, whatever drift there is. */
static double
estimate_noise (const Group *group, gint64 tick)
{
  double sum = 0, before = 0, block = 0;
  guint n_blocks = group->length / BLOCK;

  if (group->length < FEWEST_SAMPLES * 3)
    return sqrt ((double) MAX (group->owed, group->seen) * (double) tick);

  for (guint i = 0; i < n_blocks * BLOCK; i++) {
    block += (double) (group->samples[i]->seen - group->samples[i]->owed);
    if (i % BLOCK == BLOCK - 1) {
      sum += i >= BLOCK ? (block - before) * (block - before) / 2 : 0;
      before = block;
      block = 0;
    }
  }
  sum *= (double) n_blocks / (n_blocks - 1) * (1 + 2.0 / sqrt (n_blocks));
  return sqrt (MIN (sum, (double) MAX (group->owed, group->seen) * (double) tick));
}

/* A loop that drifts slowly past the tick is seen too often for a while, and then too seldom. */
static double
find_bias (const Group *group, gint64 tick)
{
  double noise = estimate_noise (group, tick), resolution;
  gint64 surplus = 0, least = 0, most = 0;

  for (guint i = 0; i < group->length; i++) {
    surplus += group->samples[i]->seen - group->samples[i]->owed;
    least = MIN (least, surplus);
    most = MAX (most, surplus);
  }
  if ((double) (most - least) < 3.5 * noise + 2 * (double) tick)
    return 0;

  resolution = ((double) (most - least) - noise) / (double) group->owed;
  /* Waking a thread counts as its time, and no tick sees that. */
  if (surplus < 0 && most - least + surplus < (gint64) (3.5 * noise) && resolution < WAKING)
    return 0;
  /* If it is seldom asleep, the bias can be no more than its sleep, however few the points. */
  if (group->seen > group->owed && group->span > group->owed)
    resolution /= 1 - (double) group->owed / (double) group->span;
  return resolution;
}

static int
compare_keys (gconstpointer a, gconstpointer b)
{
  return (*(const guint64 *) a > *(const guint64 *) b) -
         (*(const guint64 *) a < *(const guint64 *) b);
}

/* The chance that two samples at the same place of a cycle are in the same function. */
static double
measure_agreement (const Group *group, guint length, guint64 *keys)
{
  guint counts[MOST_POINTS] = { 0 };
  double n_pairs = 0, n_alike = 0;

  for (guint i = 0; i < group->length; i++) {
    keys[i] = (guint64) group->samples[i]->function << 32 | group->slots[i] % length;
    n_pairs += counts[group->slots[i] % length]++;
  }
  qsort (keys, group->length, sizeof *keys, compare_keys);
  for (guint i = 1, first = 0; i < group->length; i++) {
    first = keys[i] == keys[first] ? first : i;
    n_alike += i - first;
  }
  return n_alike / MAX (n_pairs, 1);
}

static double
find_cycle_of_functions (const Group *group)
{
  g_autofree guint64 *keys = g_new (guint64, group->length);
  double by_chance = measure_agreement (group, 1, keys);

  /* A few odd samples can agree by accident. */
  if (by_chance > 1 - TOLERANCE)
    return 0;

  for (guint length = 2; length * TOLERANCE < 1 && length * FEWEST_SAMPLES <= group->length;
       length++) {
    if (measure_agreement (group, length, keys) - by_chance > 0.5 * (1 - by_chance))
      return 1.0 / length;
  }
  return 0;
}

static int
compare_functions (gconstpointer first, gconstpointer second)
{
  guint32 a = (*(HwTickSample *const *) first)->function;
  guint32 b = (*(HwTickSample *const *) second)->function;

  return (a > b) - (a < b);
}

/* Any function, or any caller of several, may have up to @doubt of time that is not its own.
 * Scaling every weight would bring that down to @allowed, but none need give up more than the
 * difference. */
static void
take_doubt (Group *group, double doubt, double allowed)
{
  if (doubt <= allowed)
    return;

  qsort (group->samples, group->length, sizeof (HwTickSample *), compare_functions);
  for (guint first = 0, end = 0; first < group->length; first = end) {
    double sum = 0, factor;

    for (; end < group->length && group->samples[end]->function == group->samples[first]->function;
         end++)
      sum += (double) group->samples[end]->weight;
    factor = 1 - (doubt - allowed) / MAX (doubt, sum);
    for (guint i = first; i < end; i++)
      group->samples[i]->weight = (gint64) ((double) group->samples[i]->weight * factor);
  }
}

static void
correct_bursts (Group *group, gint64 cpu, gint64 tick)
{
  double total = (double) group->given, resolution;
  gboolean is_coarse;

  if (group->length == 0)
    return;

  number_ticks (group, tick);
  resolution = find_bias (group, tick);
  if (group->length >= FEWEST_SAMPLES)
    resolution = MAX (resolution, find_cycle_of_sleeps (group));
  /* The ticks of one burst are all at different points of it. */
  resolution = MIN (resolution, (double) MAX (group->n_sleeps, 1) / group->length);
  is_coarse = resolution * total > TOLERANCE / 2 * (double) cpu;
  total = MIN (total, (double) group->seen + (is_coarse ? 0
                                                        : MAX (2.5 * estimate_noise (group, tick),
                                                               TOLERANCE * (double) cpu)));

  /* What a sample is owed lies mostly in earlier bursts, so each tick counts the same. */
  for (guint i = 0; i < group->length; i++)
    group->samples[i]->weight =
        (gint64) (total * (double) group->samples[i]->seen / (double) group->seen);
  take_doubt (group, MIN (resolution * (double) group->given, total), TOLERANCE * (double) cpu);
}

/* Time that the ticks missed is as near to the sample before it as to the one after. */
static void
share_gaps (Group *group)
{
  for (guint i = 1; i < group->length; i++) {
    HwTickSample *sample = group->samples[i];
    gint64 half = (sample->owed - sample->seen) / 2;

    if (group->samples[i - 1] == sample - 1 && half > sample->seen / 16) {
      sample[-1].weight += half;
      sample->weight -= half;
    }
  }
}

static void
correct_runs (Group *group, gint64 cpu, gint64 tick)
{
  share_gaps (group);
  if (group->length < FEWEST_SAMPLES)
    return;

  number_ticks (group, tick);
  take_doubt (group, find_cycle_of_functions (group) * (double) group->given,
              TOLERANCE * (double) cpu);
}

void
hw_aliasing_correct (HwTickSample *samples, guint n_samples, gint64 tick)
{
  g_autofree HwTickSample **members = g_new (HwTickSample *, 2 * (gsize) n_samples);
  g_autofree guint *slots = g_new (guint, n_samples);
  Group bursts = { members, slots }, runs = { members + n_samples, slots };
  gint64 cpu;

  if (n_samples == 0)
    return;

  for (guint first = 0, end; first < n_samples; first = end) {
    gboolean is_long;

    for (end = first + 1; end < n_samples && is_steady (&samples[end], tick);)
      end++;
    is_long = samples[end - 1].cpu - samples[first].cpu >= (LONG_RUN - 1) * tick;
    for (guint i = first; i < end; i++)
      add_to_group (is_long && is_steady (&samples[i], tick) ? &runs : &bursts, &samples[i],
                    i > 0 ? samples[i].time - samples[i - 1].time : tick);
  }

  cpu = MAX (samples[n_samples - 1].cpu - samples[0].cpu + samples[0].owed, 1);
  correct_bursts (&bursts, cpu, tick);
  correct_runs (&runs, cpu, tick);
}
