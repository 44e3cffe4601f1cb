#include "engine/query/hw-timeline.h"

#include "engine/query/private/hw-lanes.h"
#include "engine/query/private/hw-result.h"

#include <math.h>

#define SAMPLES_IN_CACHE 16384

typedef struct {
  HwTimeline timeline;
  HwLanes lanes;
  /* For each place in the lanes. Sums are of all the places before, and have one entry more. */
  gint64 *times;
  gint64 *sums;
  gint64 *matched_sums;
  gint64 *running_sums;

  GArray *readings[HW_N_COUNTERS];
  gint64 peaks[HW_N_COUNTERS];
} Full;

static void
clear (gpointer data)
{
  Full *full = data;

  hw_lanes_clear (&full->lanes);
  hw_profile_unref (full->timeline.profile);
  g_free ((gpointer) full->timeline.thread_totals);
  g_clear_pointer (&full->timeline.events, g_array_unref);
  g_free (full->times);
  g_free (full->sums);
  g_free (full->matched_sums);
  g_free (full->running_sums);
  for (guint i = 0; i < HW_N_COUNTERS; i++)
    g_clear_pointer (&full->readings[i], g_array_unref);
}

HW_DEFINE_RESULT (HwTimeline, hw_timeline, clear)

/* Returns a new array with an entry for each stack, set if it has a match. */
static guint8 *
match_stacks (const HwLanes *lanes, const guint8 *functions)
{
  const HwSteps *steps = &lanes->steps;
  g_autofree guint8 *matched = g_malloc0 ((gsize) steps->n_steps + 1);
  guint8 *stacks = g_malloc0 ((gsize) lanes->profile->n_stacks + 1);

  for (guint32 i = 0; i < steps->n_steps; i++) {
    const HwStep *step = &steps->steps[i];

    matched[i] = (step->function != HW_NONE && functions[step->function]) ||
                 (step->parent != HW_NONE && matched[step->parent]);
  }
  for (guint32 i = 0; i < lanes->profile->n_stacks; i++)
    stacks[i] = steps->leaves[i] != HW_NONE && matched[steps->leaves[i]];
  return stacks;
}

/* Copies the times and weights at these places, each weight into the sum that ends with it. */
static void
gather (Full *full, const guint8 *matched, gsize first, gsize end)
{
  const HwSamples *samples = &full->timeline.profile->samples;

  for (gsize i = first; i < end; i++) {
    guint32 row = full->lanes.samples[i];

    full->times[i] = samples->time[row];
    full->sums[i + 1] = full->lanes.weights[row];
    if (matched != NULL)
      full->matched_sums[i + 1] = matched[samples->stack[row]] ? full->sums[i + 1] : 0;
  }
}

static void
accumulate (gint64 *sums, gsize length)
{
  sums[0] = 0;
  for (gsize i = 0; i < length; i++)
    /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): the slices cover every place. */
    sums[i + 1] += sums[i];
}

/* Leaves one place for each of a thread's data sets, with the sums of all its rows, and the
 * heaviest to stand for them. */
static void
merge_sets (Full *full)
{
  HwLanes *lanes = &full->lanes;
  guint32 length = 0;
  guint32 place = 0;

  for (guint32 thread = 0; thread < lanes->profile->n_threads; thread++) {
    guint32 first = length;

    for (; place < lanes->firsts[thread + 1]; place++) {
      guint32 row = lanes->samples[place];

      if (length == first || full->times[length - 1] != full->times[place])
        lanes->samples[length++] = row;
      else if (lanes->weights[row] > lanes->weights[lanes->samples[length - 1]])
        lanes->samples[length - 1] = row;
      full->times[length - 1] = full->times[place];
      full->sums[length] = full->sums[place + 1];
      if (full->matched_sums != NULL)
        full->matched_sums[length] = full->matched_sums[place + 1];
    }
    lanes->firsts[thread] = first;
  }
  lanes->firsts[lanes->profile->n_threads] = length;
}

static void
sum_lanes (Full *full, const guint8 *functions)
{
  HwTimeline *self = &full->timeline;
  const guint32 *firsts = full->lanes.firsts;
  guint32 n_threads = self->profile->n_threads;
  gsize length = firsts[n_threads];
  guint64 n_rounds = length / MAX (SAMPLES_IN_CACHE, (guint64) n_threads * 16) + 1;
  g_autofree guint8 *matched = functions != NULL ? match_stacks (&full->lanes, functions) : NULL;
  gint64 *totals = g_new0 (gint64, (gsize) n_threads + 1);

  full->times = hw_renew_large (gint64, NULL, length + 1);
  full->sums = hw_renew_large (gint64, NULL, length + 1);
  full->matched_sums = matched != NULL ? hw_renew_large (gint64, NULL, length + 1) : NULL;

  /* The threads' samples are interleaved. Taking one whole lane after another would fetch each
   * cache line once for every sample in it, so each round takes a slice of every lane. */
  for (guint64 round = 0; round < n_rounds; round++) {
    for (guint32 i = 0; i < n_threads; i++) {
      guint64 n_places = firsts[i + 1] - firsts[i];

      gather (full, matched, firsts[i] + n_places * round / n_rounds,
              firsts[i] + n_places * (round + 1) / n_rounds);
    }
  }
  accumulate (full->sums, length);
  if (matched != NULL)
    accumulate (full->matched_sums, length);

  self->end = self->profile->info.duration;
  for (guint32 i = 0; i < n_threads; i++) {
    if (firsts[i] == firsts[i + 1])
      continue;
    totals[i] = full->sums[firsts[i + 1]] - full->sums[firsts[i]];
    self->start = MIN (self->start, full->times[firsts[i]]);
    self->end = MAX (self->end, full->times[firsts[i + 1] - 1] + 1);
  }
  self->thread_totals = totals;
}

/* Returns the first place from @low to @high whose time is at least @time, or else @high. It
 * gallops from @low, since the next bin's edge is seldom far. */
static guint32
seek (const gint64 *times, guint32 low, guint32 high, double time)
{
  for (guint64 stride = 1; low + stride < high; stride *= 2) {
    if ((double) times[low + stride] >= time)
      high = low + stride;
    else
      low += stride;
  }
  while (low < high) {
    guint32 middle = low + (high - low) / 2;

    if ((double) times[middle] < time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* A row's CPU time is part of its wall-clock time. Where another sampler gave the one than gave the
 * other, as for .NET, it has a row of its own, which is in no lane: it goes with the next that is.
 */
static void
sum_running (Full *full, const gint64 *cpu)
{
  const HwProfile *profile = full->timeline.profile;
  const guint32 *firsts = full->lanes.firsts;
  gint64 *sums = g_new0 (gint64, (gsize) firsts[profile->n_threads] + 1);

  for (guint32 place = 0; place < firsts[profile->n_threads]; place++)
    sums[place + 1] = cpu[full->lanes.samples[place]];

  for (guint32 row = 0; row < profile->n_samples; row++) {
    guint32 thread = profile->samples.thread[row];
    guint32 place;

    if (full->lanes.weights[row] != 0 || cpu[row] == 0)
      continue;
    place =
        seek (full->times, firsts[thread], firsts[thread + 1], (double) profile->samples.time[row]);
    if (place < firsts[thread + 1])
      sums[place + 1] += cpu[row];
  }

  accumulate (sums, firsts[profile->n_threads]);
  full->running_sums = sums;
}

static void
part_readings (Full *full, const HwProfile *profile)
{
  for (guint i = 0; i < HW_N_COUNTERS; i++)
    full->readings[i] = g_array_new (FALSE, FALSE, sizeof (HwReading));

  for (guint32 i = 0; i < profile->n_readings; i++) {
    const HwReading *reading = &profile->readings[i];

    if (reading->counter >= HW_N_COUNTERS)
      continue;
    g_array_append_vals (full->readings[reading->counter], reading, 1);
    full->peaks[reading->counter] = MAX (full->peaks[reading->counter], reading->value);
  }
}

HwTimeline *
hw_timeline_new (HwProfile *profile, const HwQuery *query, const HwSearch *search,
                 GCancellable *cancellable, GError **error)
{
  Full *full = g_atomic_rc_box_new0 (Full);
  g_autoptr (HwTimeline) self = &full->timeline;
  g_autofree guint8 *functions = NULL;
  guint32 cpu = hw_profile_find_metric (profile, "cpu");

  self->profile = hw_profile_ref (profile);
  if (!hw_lanes_init (&full->lanes, profile, query, HW_NONE, cancellable, error))
    return NULL;
  if (search != NULL) {
    functions = hw_search_dup_function_mask (search, profile, cancellable, error);
    if (functions == NULL)
      return NULL;
  }

  self->metric = full->lanes.metric;
  self->has_search = search != NULL;
  sum_lanes (full, functions);
  if (full->lanes.in_sets)
    merge_sets (full);
  self->has_waits =
      g_strcmp0 (profile->info.mode, "wall") == 0 && cpu != HW_NONE &&
      hw_query_get_metric (query, profile) == hw_profile_find_metric (profile, "wall");
  if (self->has_waits)
    sum_running (full, profile->samples.weights[cpu]);
  part_readings (full, profile);
  self->events = hw_event_lanes_new (profile);
  return g_steal_pointer (&self);
}

/* A moment in a lane: the samples before `place` are over, and this much of the next. */
typedef struct {
  guint32 place;
  double part;
} Edge;

static Edge
find_edge (const Full *full, guint32 thread, guint32 low, double time)
{
  guint32 end = full->lanes.firsts[thread + 1];
  Edge edge = { seek (full->times, low, end, time), 0 };
  double start;

  if (edge.place == end ||
      (full->timeline.metric.unit != HW_UNIT_NANOSECONDS && !full->lanes.in_sets))
    return edge;

  start = (double) hw_lanes_get_start (&full->lanes, thread, edge.place);
  if (time > start)
    edge.part = (time - start) / ((double) full->times[edge.place] - start);
  return edge;
}

static double
weigh_part (const gint64 *sums, Edge edge)
{
  return edge.part > 0 ? edge.part * (double) (sums[edge.place + 1] - sums[edge.place]) : 0;
}

static double
weigh (const gint64 *sums, Edge left, Edge right)
{
  return (double) (sums[right.place] - sums[left.place]) + weigh_part (sums, right) -
         weigh_part (sums, left);
}

static double
get_edge_time (gint64 from, gint64 to, guint edge, guint n_bins)
{
  return (double) from + ((double) to - (double) from) * edge / n_bins;
}

static void
add_sums (const Full *full, const gint64 *sums, guint32 thread, gint64 from, gint64 to,
          guint n_bins, double *bins)
{
  Edge left;

  if (sums == NULL || bins == NULL || thread >= full->timeline.profile->n_threads || from >= to)
    return;

  left = find_edge (full, thread, full->lanes.firsts[thread], (double) from);
  for (guint bin = 0; bin < n_bins && left.place < full->lanes.firsts[thread + 1]; bin++) {
    Edge right = find_edge (full, thread, left.place, get_edge_time (from, to, bin + 1, n_bins));

    bins[bin] += weigh (sums, left, right);
    left = right;
  }
}

void
hw_timeline_add_bins (const HwTimeline *self, guint32 thread, gint64 from, gint64 to, guint n_bins,
                      double *weights, double *matched)
{
  const Full *full = (const Full *) self;

  add_sums (full, full->sums, thread, from, to, n_bins, weights);
  add_sums (full, full->matched_sums, thread, from, to, n_bins, matched);
}

void
hw_timeline_add_running_bins (const HwTimeline *self, guint32 thread, gint64 from, gint64 to,
                              guint n_bins, double *running)
{
  const Full *full = (const Full *) self;

  add_sums (full, full->running_sums, thread, from, to, n_bins, running);
}

static guint32
find_sample (const Full *full, guint32 thread, gint64 time, gint64 tolerance)
{
  guint32 first = full->lanes.firsts[thread];
  guint32 end = full->lanes.firsts[thread + 1];
  guint32 next = seek (full->times, first, end, (double) time);
  double to_next = INFINITY;
  double to_previous = INFINITY;

  if (next < end)
    to_next = (double) hw_lanes_get_start (&full->lanes, thread, next) - (double) time;
  if (next > first)
    to_previous = (double) time - (double) full->times[next - 1];

  if (MIN (to_next, to_previous) > (double) tolerance)
    return HW_NONE;
  return to_next <= to_previous ? next : next - 1;
}

GArray *
hw_timeline_dup_stack (const HwTimeline *self, guint32 thread, gint64 time, gint64 tolerance)
{
  const Full *full = (const Full *) self;
  const HwStep *steps = full->lanes.steps.steps;
  guint32 place =
      thread < self->profile->n_threads ? find_sample (full, thread, time, tolerance) : HW_NONE;
  GArray *stack;

  if (place == HW_NONE)
    return NULL;

  stack = g_array_new (FALSE, FALSE, sizeof (HwItem));
  for (guint32 i = hw_lanes_get_leaf (&full->lanes, place); i != HW_NONE; i = steps[i].parent)
    g_array_append_vals (stack, &(HwItem){ HW_ITEM_FUNCTION, steps[i].function }, 1);
  return stack;
}

gboolean
hw_timeline_has_counter (const HwTimeline *self, HwCounter counter)
{
  return ((const Full *) self)->readings[counter]->len > 0;
}

gint64
hw_timeline_get_counter_peak (const HwTimeline *self, HwCounter counter)
{
  return ((const Full *) self)->peaks[counter];
}

/* A reading holds from the one before it, or from the start. @next is the first after @left. */
static double
read_bin (const GArray *readings, guint next, double left, double right, gboolean is_rate)
{
  const HwReading *rows = (const HwReading *) (gpointer) readings->data;
  double peak = NAN;
  double area = 0;
  double covered = 0;

  for (guint i = next; i < readings->len; i++) {
    double start = MAX (i > 0 ? (double) rows[i - 1].time : 0, left);
    double length = MIN ((double) rows[i].time, right) - start;

    if (start >= right)
      break;
    peak = fmax (peak, (double) rows[i].value);
    area += length * (double) rows[i].value;
    covered += length;
  }
  return is_rate && covered > 0 ? area / covered : peak;
}

void
hw_timeline_get_counter_bins (const HwTimeline *self, HwCounter counter, gint64 from, gint64 to,
                              guint n_bins, double *values)
{
  const GArray *readings = ((const Full *) self)->readings[counter];
  gboolean is_rate = counter == HW_COUNTER_TARGET_CPU || counter == HW_COUNTER_SYSTEM_CPU;
  guint next = 0;

  for (guint bin = 0; bin < n_bins; bin++) {
    double left = get_edge_time (from, to, bin, n_bins);

    while (next < readings->len && (double) g_array_index (readings, HwReading, next).time <= left)
      next++;
    values[bin] =
        read_bin (readings, next, left, get_edge_time (from, to, bin + 1, n_bins), is_rate);
  }
}
