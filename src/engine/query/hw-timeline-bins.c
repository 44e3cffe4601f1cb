/* Reads a timeline for any stretch of time, at any zoom. */
#include "engine/query/hw-sample-filter.h"
#include "engine/query/hw-timeline-points.h"
#include "engine/query/private/hw-result.h"

#include <math.h>

#define NEAR_EDGE 8
#define PROBES_IN_BIN 6

/* When the time that @point stands for began. */
static gint64
get_start (const HwFullTimeline *full, guint32 thread, guint32 point)
{
  gint64 time = hw_series_get (&full->times, point);
  gint64 earliest =
      point > full->firsts[thread] ? hw_series_get (&full->times, point - 1) : MIN (time, 0);

  return hw_lanes_find_start (&full->lanes, thread, earliest, time,
                              hw_sum_points (&full->sums, point, point + 1));
}

/* A moment in a lane: the points before `point` are over, and this much of the next. */
typedef struct {
  guint32 point;
  double part;
} Edge;

static Edge
find_edge (const HwFullTimeline *full, guint32 thread, guint32 low, double time)
{
  guint32 end = full->firsts[thread + 1];
  Edge edge = { hw_seek_point (&full->times, low, end, time), 0 };
  double start;

  if (edge.point == end ||
      (full->timeline.metric.unit != HW_UNIT_NANOSECONDS && !full->lanes.in_snapshots))
    return edge;

  start = (double) get_start (full, thread, edge.point);
  if (time > start)
    edge.part = (time - start) / ((double) hw_series_get (&full->times, edge.point) - start);
  return edge;
}

static double
weigh_part (const HwSeries *sums, Edge edge)
{
  return edge.part > 0 ? edge.part * (double) hw_sum_points (sums, edge.point, edge.point + 1) : 0;
}

static double
weigh (const HwSeries *sums, Edge left, Edge right)
{
  return (double) hw_sum_points (sums, left.point, right.point) + weigh_part (sums, right) -
         weigh_part (sums, left);
}

static double
weigh_matches (const HwFullTimeline *full, Edge left, Edge right)
{
  const HwSeries *sums = &full->matched_sums;
  double weight;

  if (sums->whole == NULL)
    return weigh (sums, left, right);

  weight =
      (double) (hw_series_get_subset (sums, right.point) - hw_series_get_subset (sums, left.point));
  if (hw_series_subset_has (sums, right.point))
    weight += weigh_part (sums->whole, right);
  return hw_series_subset_has (sums, left.point) ? weight - weigh_part (sums->whole, left) : weight;
}

/* Among thousands of brief threads, most bins come before a thread's first sample. */
static guint
find_first_bin (const HwFullTimeline *full, guint32 thread, gint64 from, gint64 to, guint n_bins)
{
  double start;

  if (full->firsts[thread] == full->firsts[thread + 1])
    return n_bins;
  start = (double) get_start (full, thread, full->firsts[thread]);
  return (guint) CLAMP ((start - (double) from) / ((double) to - (double) from) * n_bins - 1, 0,
                        n_bins);
}

/* Goes through the bins in which a thread may have weight. */
typedef struct {
  const HwFullTimeline *full;
  guint32 thread;
  gint64 from, to;
  guint n_bins, next_bin;

  guint bin;
  Edge left, right;
} BinWalk;

static BinWalk
begin_walk (const HwFullTimeline *full, guint32 thread, gint64 from, gint64 to, guint n_bins)
{
  BinWalk walk = { full, thread, from, to, n_bins, n_bins };

  if (thread < full->timeline.profile->n_threads && from < to) {
    walk.next_bin = find_first_bin (full, thread, from, to, n_bins);
    walk.left = walk.right = find_edge (full, thread, full->firsts[thread], (double) from);
  }
  return walk;
}

static inline gboolean
enter_next_bin (BinWalk *walk)
{
  const HwFullTimeline *full = walk->full;
  guint32 low = walk->right.point, n_in_last = low - walk->left.point;
  guint64 guess = (guint64) low + n_in_last - n_in_last / 16;
  double time;

  if (walk->next_bin == walk->n_bins || low >= full->firsts[walk->thread + 1])
    return FALSE;

  walk->bin = walk->next_bin++;
  time = hw_get_bin_edge (walk->from, walk->to, walk->next_bin, walk->n_bins);
  /* A bin mostly has about as many points as the one before. */
  if (guess > low && guess <= full->firsts[walk->thread + 1] &&
      (double) hw_series_get (&full->times, guess - 1) < time)
    low = guess;
  walk->left = walk->right;
  walk->right = find_edge (full, walk->thread, low, time);
  return TRUE;
}

static void
add_sums (const HwFullTimeline *full, const HwSeries *sums, guint32 thread, gint64 from, gint64 to,
          guint n_bins, double *bins)
{
  if (sums->blocks == NULL)
    return;
  for (BinWalk walk = begin_walk (full, thread, from, to, n_bins); enter_next_bin (&walk);)
    bins[walk.bin] += weigh (sums, walk.left, walk.right);
}

void
hw_timeline_add_bins (const HwTimeline *self, guint32 thread, gint64 from, gint64 to, guint n_bins,
                      double *weights, double *matched)
{
  const HwFullTimeline *full = (const HwFullTimeline *) self;

  for (BinWalk walk = begin_walk (full, thread, from, to, n_bins); enter_next_bin (&walk);) {
    weights[walk.bin] += weigh (&full->sums, walk.left, walk.right);
    if (self->has_search && matched != NULL)
      matched[walk.bin] += weigh_matches (full, walk.left, walk.right);
  }
}

void
hw_timeline_add_running_bins (const HwTimeline *self, guint32 thread, gint64 from, gint64 to,
                              guint n_bins, double *running)
{
  const HwFullTimeline *full = (const HwFullTimeline *) self;

  add_sums (full, &full->running_sums, thread, from, to, n_bins, running);
}

void
hw_timeline_add_wait_bins (const HwTimeline *self, guint32 thread, HwWaitReason reason, gint64 from,
                           gint64 to, guint n_bins, double *waited)
{
  const HwFullTimeline *full = (const HwFullTimeline *) self;

  add_sums (full, &full->wait_sums[reason], thread, from, to, n_bins, waited);
}

static guint32
find_point (const HwFullTimeline *full, guint32 thread, gint64 time, gint64 tolerance)
{
  guint32 first = full->firsts[thread];
  guint32 end = full->firsts[thread + 1];
  guint32 next = hw_seek_point (&full->times, first, end, (double) time);
  double to_next = INFINITY;
  double to_previous = INFINITY;

  if (next < end)
    to_next = (double) get_start (full, thread, next) - (double) time;
  if (next > first)
    to_previous = (double) time - (double) hw_series_get (&full->times, next - 1);

  if (MIN (to_next, to_previous) > (double) tolerance)
    return HW_NONE;
  return to_next <= to_previous ? next : next - 1;
}

static guint32
find_heaviest_place (const HwFullTimeline *full, guint32 point)
{
  const HwLanes *lanes = &full->lanes;
  guint32 heaviest = hw_get_point_place (full, point);

  for (guint32 place = heaviest + 1; place < hw_get_point_place (full, point + 1); place++) {
    if (lanes->weights[lanes->samples[place]] > lanes->weights[lanes->samples[heaviest]])
      heaviest = place;
  }
  return heaviest;
}

gint64
hw_timeline_get_total (const HwTimeline *self, guint32 thread, gint64 from, gint64 to)
{
  const HwFullTimeline *full = (const HwFullTimeline *) self;
  guint32 end = full->firsts[thread + 1];
  guint32 first = hw_seek_point (&full->times, full->firsts[thread], end, (double) from);
  guint32 after = hw_seek_point (&full->times, first, end, (double) to);
  gint64 total = hw_sum_points (&full->sums, first, after);
  HwQuery range = { .from = from, .to = to };
  HwSampleFilter filter = hw_sample_filter (self->profile, &range);

  /* A wait that reaches across an edge is among the next few points. */
  for (guint32 point = first; filter.wall != NULL && point < end && point < after + NEAR_EDGE;
       point = point + 1 < first + NEAR_EDGE ? point + 1 : MAX (point + 1, after)) {
    guint32 row = full->lanes.samples[hw_get_point_place (full, point)];
    gint64 weight = full->lanes.weights[row];

    if (hw_sample_filter_is_wait (&filter, row))
      total += hw_sample_filter_clip (&filter, row, weight) - (point < after ? weight : 0);
  }
  return total;
}

/* Of the points from @first to @last that have weight in @sums. A function gets a vote from each
 * probe in its module, and another from each in itself. */
static guint32
elect_function (const HwFullTimeline *full, const HwSeries *sums, guint32 first, guint32 last)
{
  const HwFunction *rows = full->timeline.profile->functions;
  guint32 stride = (last - first) / PROBES_IN_BIN + 1;
  guint32 functions[PROBES_IN_BIN], best = HW_NONE;
  guint n_probes = 0, most = 0;

  for (guint64 point = first; point <= last; point += stride) {
    guint32 at = point;

    while (at < MIN (point + stride - 1, last) && at < point + PROBES_IN_BIN &&
           hw_sum_points (sums, at, at + 1) == 0)
      at++;
    if (hw_sum_points (sums, at, at + 1) != 0)
      functions[n_probes++] =
          full->lanes.steps.steps[hw_lanes_get_leaf (&full->lanes, find_heaviest_place (full, at))]
              .function;
  }

  for (guint i = 0; i < n_probes; i++) {
    guint votes = 0;

    for (guint j = 0; functions[i] != HW_NONE && j < n_probes; j++)
      votes += (functions[j] == functions[i]) +
               (functions[j] != HW_NONE && rows[functions[j]].module == rows[functions[i]].module);
    if (votes > most) {
      most = votes;
      best = functions[i];
    }
  }
  return best;
}

void
hw_timeline_add_code_bins (const HwTimeline *self, guint32 thread, gint64 from, gint64 to,
                           guint n_bins, double *weights, double *matched, HwCodeBin *code)
{
  const HwFullTimeline *full = (const HwFullTimeline *) self;
  const HwSeries *sums = self->has_waits ? &full->running_sums : &full->sums;

  for (BinWalk walk = begin_walk (full, thread, from, to, n_bins); enter_next_bin (&walk);) {
    double weight = weigh (&full->sums, walk.left, walk.right);

    weights[walk.bin] += weight;
    if (self->has_search)
      matched[walk.bin] += weigh_matches (full, walk.left, walk.right);
    weight = fabs (self->has_waits ? weigh (sums, walk.left, walk.right) : weight);
    if (weight > code[walk.bin].weight)
      code[walk.bin] =
          (HwCodeBin){ weight, elect_function (full, sums, walk.left.point,
                                               walk.right.point - (walk.right.part == 0)) };
  }
}

GArray *
hw_timeline_dup_stack (const HwTimeline *self, guint32 thread, gint64 time, gint64 tolerance)
{
  const HwFullTimeline *full = (const HwFullTimeline *) self;
  const HwStackStep *steps = full->lanes.steps.steps;
  guint32 point =
      thread < self->profile->n_threads ? find_point (full, thread, time, tolerance) : HW_NONE;
  guint32 place;
  GArray *stack;

  if (point == HW_NONE)
    return NULL;

  place = find_heaviest_place (full, point);
  stack = g_array_new (FALSE, FALSE, sizeof (HwItem));
  for (guint32 i = hw_lanes_get_leaf (&full->lanes, place); i != HW_NONE; i = steps[i].parent)
    g_array_append_vals (stack, &(HwItem){ HW_ITEM_FUNCTION, steps[i].function }, 1);
  return stack;
}

gboolean
hw_timeline_has_counter (const HwTimeline *self, HwCounter counter)
{
  return ((const HwFullTimeline *) self)->counters.readings[counter]->len > 0;
}

gint64
hw_timeline_get_counter_peak (const HwTimeline *self, HwCounter counter)
{
  return ((const HwFullTimeline *) self)->counters.peaks[counter];
}

gint64
hw_timeline_find_counter_peak (const HwTimeline *self, HwCounter counter, gint64 from, gint64 to)
{
  return hw_counters_find_peak (&((const HwFullTimeline *) self)->counters, counter, from, to);
}

void
hw_timeline_get_counter_bins (const HwTimeline *self, HwCounter counter, gint64 from, gint64 to,
                              guint n_bins, double *values)
{
  hw_counters_get_bins (&((const HwFullTimeline *) self)->counters, counter, from, to, n_bins,
                        values);
}
