#include "engine/query/hw-timeline.h"

#include "engine/query/hw-lanes.h"
#include "engine/query/hw-measured.h"
#include "engine/query/hw-sample-filter.h"
#include "engine/query/hw-wait-reasons.h"
#include "engine/query/private/hw-counters.h"
#include "engine/query/private/hw-result.h"
#include "engine/query/private/hw-series.h"

#include <math.h>

#define NEAR_EDGE 8
#define PROBES_IN_BIN 6
#define SAMPLES_IN_CACHE 16384
#define POINTS_FOR_TWO_THREADS 1000000

/* A point is one sample, or all of a thread's rows in one snapshot. */
typedef struct {
  HwTimeline timeline;
  HwTimeline *plain; /* with a search: the one without, which owns all but `matched_sums` */

  HwLanes lanes;
  guint32 *firsts; /* for each thread and one more: where its points start */
  guint32 *places; /* for each point and one more: where it starts in the lanes. Only for sets */

  /* For each point. Sums are of all the points before, and have one entry more. */
  HwSeries times;
  HwSeries sums;
  HwSeries matched_sums;
  HwSeries running_sums;
  HwSeries wait_sums[HW_N_WAIT_REASONS]; /* only for the reasons that occur, and not for none */

  HwCounters counters;
} Full;

static void
clear (gpointer data)
{
  Full *full = data;

  hw_series_clear (&full->matched_sums);
  if (full->plain != NULL) {
    hw_timeline_unref (full->plain);
    return;
  }

  hw_lanes_clear (&full->lanes);
  hw_profile_unref (full->timeline.profile);
  g_free ((gpointer) full->timeline.thread_totals);
  g_free ((gpointer) full->timeline.measured);
  g_clear_pointer (&full->timeline.events, g_array_unref);
  g_clear_pointer (&full->timeline.mark_counters, g_array_unref);
  g_free (full->firsts);
  hw_thread_groups_clear (&full->timeline.groups);
  g_free (full->places);
  hw_series_clear (&full->times);
  hw_series_clear (&full->sums);
  hw_series_clear (&full->running_sums);
  for (HwWaitReason reason = 0; reason < HW_N_WAIT_REASONS; reason++)
    hw_series_clear (&full->wait_sums[reason]);
  hw_counters_clear (&full->counters);
}

HW_DEFINE_RESULT (HwTimeline, hw_timeline, clear)

/* Returns a new array with an entry for each stack, set if it has a match. */
static guint8 *
match_stacks (const HwLanes *lanes, const guint8 *functions)
{
  const HwStackSteps *steps = &lanes->steps;
  g_autofree guint8 *matched = g_malloc0 ((gsize) steps->n_steps + 1);
  guint8 *stacks = g_malloc0 ((gsize) lanes->profile->n_stacks + 1);

  for (guint32 i = 0; i < steps->n_steps; i++) {
    const HwStackStep *step = &steps->steps[i];

    matched[i] = (step->function != HW_NONE && functions[step->function]) ||
                 (step->parent != HW_NONE && matched[step->parent]);
  }
  for (guint32 i = 0; i < lanes->profile->n_stacks; i++)
    stacks[i] = steps->leaves[i] != HW_NONE && matched[steps->leaves[i]];
  return stacks;
}

static inline guint32
get_place (const Full *full, gsize point)
{
  return full->places != NULL ? full->places[point] : (guint32) point;
}

static guint32
count_points (const Full *full)
{
  return full->firsts[full->timeline.profile->n_threads];
}

static void
find_points (Full *full)
{
  const HwLanes *lanes = &full->lanes;
  guint32 n_threads = lanes->profile->n_threads;
  guint32 n_points = 0;

  full->firsts = g_memdup2 (lanes->firsts, ((gsize) n_threads + 1) * sizeof (guint32));
  if (!lanes->in_snapshots)
    return;

  full->places = g_new (guint32, (gsize) lanes->firsts[n_threads] + 1);
  for (guint32 thread = 0; thread < n_threads; thread++) {
    for (guint32 place = lanes->firsts[thread]; place < lanes->firsts[thread + 1]; place++) {
      if (place == lanes->firsts[thread] ||
          hw_lanes_get_time (lanes, place) != hw_lanes_get_time (lanes, place - 1))
        full->places[n_points++] = place;
    }
    full->firsts[thread + 1] = n_points;
  }
  full->places[n_points] = lanes->firsts[n_threads];
}

/* A run of rounds. It fills the times and sums; or, given the stacks that match, the matched sums.
 */
typedef struct {
  Full *full;
  const guint8 *matched;
  guint64 first_round, end_round, n_rounds;
} Filler;

static inline gint64
weigh_place (const Filler *filler, guint32 place)
{
  const HwLanes *lanes = &filler->full->lanes;
  guint32 row = lanes->samples[place];

  if (filler->matched == NULL)
    return lanes->weights[row];
  /* Without a branch, which could not be predicted. */
  return lanes->weights[row] & -(gint64) filler->matched[lanes->profile->samples.stack[row]];
}

static void
fill_block (const Filler *filler, gsize block)
{
  Full *full = filler->full;
  gsize first = block * HW_SERIES_BLOCK;
  gsize length = MIN (HW_SERIES_BLOCK, count_points (full) - first);
  gint64 values[HW_SERIES_BLOCK] = { 0 };

  for (gsize i = 0; full->places == NULL && i < length; i++)
    values[i] = weigh_place (filler, first + i);
  for (gsize i = 0; full->places != NULL && i < length; i++) {
    for (guint32 place = full->places[first + i]; place < full->places[first + i + 1]; place++)
      values[i] += weigh_place (filler, place);
  }
  hw_series_set_weights (filler->matched != NULL ? &full->matched_sums : &full->sums, block,
                         values);
  if (filler->matched != NULL)
    return;

  for (gsize i = 0; i < length; i++)
    values[i] = hw_lanes_get_time (&full->lanes, get_place (full, first + i));
  hw_series_set_block (&full->times, block, values);
}

/* The threads' samples are interleaved. Taking one whole lane after another would fetch each cache
 * line once for every sample in it, so each round takes a slice of every lane. */
static gpointer
fill_rounds (gpointer data)
{
  const Filler *filler = data;
  const Full *full = filler->full;

  for (guint64 round = filler->first_round; round < filler->end_round; round++) {
    for (guint32 i = 0; i < full->timeline.profile->n_threads; i++) {
      gsize first = full->firsts[i] / HW_SERIES_BLOCK;
      guint64 n_blocks = full->firsts[i + 1] / HW_SERIES_BLOCK - first;
      gsize end = first + n_blocks * (round + 1) / filler->n_rounds;

      for (gsize block = first + n_blocks * round / filler->n_rounds; block < end; block++)
        fill_block (filler, block);
    }
  }
  return NULL;
}

static void
fill_blocks (Full *full, const guint8 *matched)
{
  guint64 per_round = (guint64) full->timeline.profile->n_threads * HW_SERIES_BLOCK;
  guint64 n_rounds = count_points (full) / MAX (SAMPLES_IN_CACHE, per_round) + 1;
  Filler early = { full, matched, 0, n_rounds / 2, n_rounds };
  Filler late = { full, matched, n_rounds / 2, n_rounds, n_rounds };
  GThread *thread = NULL;

  if (count_points (full) >= POINTS_FOR_TWO_THREADS)
    thread = g_thread_try_new ("hw-timeline", fill_rounds, &late, NULL);
  fill_rounds (&early);
  fill_block (&early, count_points (full) / HW_SERIES_BLOCK);
  if (thread != NULL)
    g_thread_join (thread);
  else
    fill_rounds (&late);
}

static gint64
sum_points (const HwSeries *sums, guint32 first, guint32 end)
{
  return hw_series_get (sums, end) - hw_series_get (sums, first);
}

static void
sum_lanes (Full *full)
{
  HwTimeline *self = &full->timeline;
  const guint32 *firsts = full->firsts;
  gint64 *totals = g_new0 (gint64, (gsize) self->profile->n_threads + 1);

  hw_series_init (&full->times, count_points (full));
  hw_series_init (&full->sums, count_points (full));
  fill_blocks (full, NULL);
  hw_series_join_sums (&full->sums);

  self->end = self->profile->info.duration;
  for (guint32 i = 0; i < self->profile->n_threads; i++) {
    if (firsts[i] == firsts[i + 1])
      continue;
    totals[i] = sum_points (&full->sums, firsts[i], firsts[i + 1]);
    self->start = MIN (self->start, hw_series_get (&full->times, firsts[i]));
    self->end = MAX (self->end, hw_series_get (&full->times, firsts[i + 1] - 1) + 1);
  }
  self->thread_totals = totals;
}

/* Returns the first point from @low to @high whose time is at least @time, or else @high. It
 * gallops from @low, since the next bin's edge is seldom far. */
static guint32
seek (const HwSeries *times, guint32 low, guint32 high, double time)
{
  for (guint64 stride = 1; low + stride < high; stride *= 2) {
    if ((double) hw_series_get (times, low + stride) >= time)
      high = low + stride;
    else
      low += stride;
  }
  while (low < high) {
    guint32 middle = low + (high - low) / 2;

    if ((double) hw_series_get (times, middle) < time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void
set_sums (const Full *full, HwSeries *sums, const gint64 *weights)
{
  hw_series_init (sums, count_points (full));
  for (gsize block = 0; block < sums->n_blocks; block++)
    hw_series_set_weights (sums, block, weights + block * HW_SERIES_BLOCK);
  hw_series_join_sums (sums);
}

static void
sum_waits (Full *full)
{
  const guint32 *reasons = full->timeline.profile->samples.wait;
  g_autofree gint64 *weights = g_new0 (gint64, (gsize) count_points (full) + HW_SERIES_BLOCK);

  for (HwWaitReason reason = HW_WAIT_NONE + 1; reason < HW_N_WAIT_REASONS; reason++) {
    gboolean occurs = FALSE;

    for (guint32 point = 0; point < count_points (full); point++) {
      guint32 row = full->lanes.samples[get_place (full, point)];

      weights[point] = reasons[row] == reason ? full->lanes.weights[row] : 0;
      occurs |= reasons[row] == reason;
    }
    if (occurs)
      set_sums (full, &full->wait_sums[reason], weights);
  }
}

/* A row's CPU time is part of its wall-clock time. Where another sampler gave the one than gave the
 * other, as for .NET, it has a row of its own, which is in no lane: it goes with the next that is.
 */
static void
sum_running (Full *full, const gint64 *cpu, gboolean keeps_running)
{
  const HwProfile *profile = full->timeline.profile;
  const guint32 *firsts = full->firsts;
  g_autofree gint64 *weights = g_new0 (gint64, (gsize) count_points (full) + HW_SERIES_BLOCK);

  for (guint32 point = 0; point < count_points (full); point++)
    weights[point] = cpu[full->lanes.samples[get_place (full, point)]];

  for (guint32 row = 0; row < profile->n_samples; row++) {
    guint32 thread = profile->samples.thread[row];
    guint32 point;

    if (full->lanes.weights[row] != 0 || cpu[row] == 0 || !keeps_running)
      continue;
    point = seek (&full->times, firsts[thread], firsts[thread + 1],
                  (double) profile->samples.time[row]);
    if (point < firsts[thread + 1])
      weights[point] += cpu[row];
  }

  set_sums (full, &full->running_sums, weights);
}

HwTimeline *
hw_timeline_new (HwProfile *profile, const HwQuery *query, const HwSearch *search,
                 GCancellable *cancellable, GError **error)
{
  Full *full = g_atomic_rc_box_new0 (Full);
  g_autoptr (HwTimeline) self = &full->timeline;
  guint32 cpu = hw_profile_find_role (profile, HW_ROLE_CPU_TIME);

  self->profile = hw_profile_ref (profile);
  if (!hw_lanes_init (&full->lanes, profile, query, HW_NONE, cancellable, error))
    return NULL;

  self->metric = full->lanes.metric;
  self->measured = hw_measured_dup_threads (profile, hw_query_get_metric (query, profile));
  hw_thread_groups_init (&self->groups, profile);
  find_points (full);
  sum_lanes (full);
  self->has_waits =
      g_strcmp0 (profile->info.mode, "wall") == 0 && cpu != HW_NONE &&
      hw_query_get_metric (query, profile) == hw_profile_find_role (profile, HW_ROLE_WALL_TIME);
  if (self->has_waits)
    sum_running (full, profile->samples.weights[cpu], hw_query_keeps_reason (query, HW_WAIT_NONE));
  if (self->has_waits && hw_profile_has_reasons (profile))
    sum_waits (full);
  hw_counters_init (&full->counters, profile);
  self->events = hw_event_lanes_new (profile);
  self->mark_counters = hw_mark_counters_new (profile, NULL);
  return hw_timeline_search (self, search, cancellable, error);
}

HwTimeline *
hw_timeline_search (HwTimeline *self, const HwSearch *search, GCancellable *cancellable,
                    GError **error)
{
  HwTimeline *plain = self->has_search ? ((Full *) self)->plain : self;
  g_autofree guint8 *functions = NULL;
  g_autofree guint8 *matched = NULL;
  Full *full;

  if (search == NULL)
    return hw_timeline_ref (plain);
  functions = hw_search_dup_function_mask (search, plain->profile, cancellable, error);
  if (functions == NULL)
    return NULL;

  full = g_atomic_rc_box_dup (sizeof (Full), (Full *) plain);
  full->plain = hw_timeline_ref (plain);
  full->timeline.has_search = TRUE;
  matched = match_stacks (&full->lanes, functions);
  hw_series_init (&full->matched_sums, count_points (full));
  fill_blocks (full, matched);
  hw_series_join_sums (&full->matched_sums);
  return &full->timeline;
}

/* When the time that @point stands for began. */
static gint64
get_start (const Full *full, guint32 thread, guint32 point)
{
  gint64 time = hw_series_get (&full->times, point);
  gint64 earliest =
      point > full->firsts[thread] ? hw_series_get (&full->times, point - 1) : MIN (time, 0);

  return hw_lanes_find_start (&full->lanes, thread, earliest, time,
                              sum_points (&full->sums, point, point + 1));
}

/* A moment in a lane: the points before `point` are over, and this much of the next. */
typedef struct {
  guint32 point;
  double part;
} Edge;

static Edge
find_edge (const Full *full, guint32 thread, guint32 low, double time)
{
  guint32 end = full->firsts[thread + 1];
  Edge edge = { seek (&full->times, low, end, time), 0 };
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
  return edge.part > 0 ? edge.part * (double) sum_points (sums, edge.point, edge.point + 1) : 0;
}

static double
weigh (const HwSeries *sums, Edge left, Edge right)
{
  return (double) sum_points (sums, left.point, right.point) + weigh_part (sums, right) -
         weigh_part (sums, left);
}

/* Among thousands of brief threads, most bins come before a thread's first sample. */
static guint
find_first_bin (const Full *full, guint32 thread, gint64 from, gint64 to, guint n_bins)
{
  double start;

  if (full->firsts[thread] == full->firsts[thread + 1])
    return n_bins;
  start = (double) get_start (full, thread, full->firsts[thread]);
  return (guint) CLAMP ((start - (double) from) / ((double) to - (double) from) * n_bins - 1, 0,
                        n_bins);
}

static void
add_sums (const Full *full, const HwSeries *sums, guint32 thread, gint64 from, gint64 to,
          guint n_bins, double *bins)
{
  Edge left;

  if (sums->blocks == NULL || bins == NULL || thread >= full->timeline.profile->n_threads ||
      from >= to)
    return;

  left = find_edge (full, thread, full->firsts[thread], (double) from);
  for (guint bin = find_first_bin (full, thread, from, to, n_bins);
       bin < n_bins && left.point < full->firsts[thread + 1]; bin++) {
    Edge right = find_edge (full, thread, left.point, hw_get_bin_edge (from, to, bin + 1, n_bins));

    bins[bin] += weigh (sums, left, right);
    left = right;
  }
}

void
hw_timeline_add_bins (const HwTimeline *self, guint32 thread, gint64 from, gint64 to, guint n_bins,
                      double *weights, double *matched)
{
  const Full *full = (const Full *) self;

  add_sums (full, &full->sums, thread, from, to, n_bins, weights);
  add_sums (full, &full->matched_sums, thread, from, to, n_bins, matched);
}

void
hw_timeline_add_running_bins (const HwTimeline *self, guint32 thread, gint64 from, gint64 to,
                              guint n_bins, double *running)
{
  const Full *full = (const Full *) self;

  add_sums (full, &full->running_sums, thread, from, to, n_bins, running);
}

void
hw_timeline_add_wait_bins (const HwTimeline *self, guint32 thread, HwWaitReason reason, gint64 from,
                           gint64 to, guint n_bins, double *waited)
{
  const Full *full = (const Full *) self;

  add_sums (full, &full->wait_sums[reason], thread, from, to, n_bins, waited);
}

static guint32
find_point (const Full *full, guint32 thread, gint64 time, gint64 tolerance)
{
  guint32 first = full->firsts[thread];
  guint32 end = full->firsts[thread + 1];
  guint32 next = seek (&full->times, first, end, (double) time);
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
find_heaviest_place (const Full *full, guint32 point)
{
  const HwLanes *lanes = &full->lanes;
  guint32 heaviest = get_place (full, point);

  for (guint32 place = heaviest + 1; place < get_place (full, point + 1); place++) {
    if (lanes->weights[lanes->samples[place]] > lanes->weights[lanes->samples[heaviest]])
      heaviest = place;
  }
  return heaviest;
}

gint64
hw_timeline_get_total (const HwTimeline *self, guint32 thread, gint64 from, gint64 to)
{
  const Full *full = (const Full *) self;
  guint32 end = full->firsts[thread + 1];
  guint32 first = seek (&full->times, full->firsts[thread], end, (double) from);
  guint32 after = seek (&full->times, first, end, (double) to);
  gint64 total = sum_points (&full->sums, first, after);
  HwQuery range = { .from = from, .to = to };
  HwSampleFilter filter = hw_sample_filter (self->profile, &range);

  /* A wait that reaches across an edge is among the next few points. */
  for (guint32 point = first; filter.wall != NULL && point < end && point < after + NEAR_EDGE;
       point = point + 1 < first + NEAR_EDGE ? point + 1 : MAX (point + 1, after)) {
    guint32 row = full->lanes.samples[get_place (full, point)];
    gint64 weight = full->lanes.weights[row];

    if (hw_sample_filter_is_wait (&filter, row))
      total += hw_sample_filter_clip (&filter, row, weight) - (point < after ? weight : 0);
  }
  return total;
}

/* Of the points from @first to @last that have weight in @sums. A function gets a vote from each
 * probe in its module, and another from each in itself. */
static guint32
elect_function (const Full *full, const HwSeries *sums, guint32 first, guint32 last)
{
  const HwFunction *rows = full->timeline.profile->functions;
  guint32 stride = (last - first) / PROBES_IN_BIN + 1;
  guint32 functions[PROBES_IN_BIN], best = HW_NONE;
  guint n_probes = 0, most = 0;

  for (guint64 point = first; point <= last; point += stride) {
    guint32 at = point;

    while (at < MIN (point + stride - 1, last) && at < point + PROBES_IN_BIN &&
           sum_points (sums, at, at + 1) == 0)
      at++;
    if (sum_points (sums, at, at + 1) != 0)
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
                           guint n_bins, HwCodeBin *bins)
{
  const Full *full = (const Full *) self;
  const HwSeries *sums = self->has_waits ? &full->running_sums : &full->sums;
  guint32 end = full->firsts[thread + 1];
  Edge left = find_edge (full, thread, full->firsts[thread], (double) from);

  for (guint bin = find_first_bin (full, thread, from, to, n_bins);
       bin < n_bins && left.point < end; bin++) {
    Edge right = find_edge (full, thread, left.point, hw_get_bin_edge (from, to, bin + 1, n_bins));
    double weight = fabs (weigh (sums, left, right));

    if (weight > bins[bin].weight)
      bins[bin] = (HwCodeBin){ weight, elect_function (full, sums, left.point,
                                                       right.point - (right.part == 0)) };
    left = right;
  }
}

GArray *
hw_timeline_dup_stack (const HwTimeline *self, guint32 thread, gint64 time, gint64 tolerance)
{
  const Full *full = (const Full *) self;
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
  return ((const Full *) self)->counters.readings[counter]->len > 0;
}

gint64
hw_timeline_get_counter_peak (const HwTimeline *self, HwCounter counter)
{
  return ((const Full *) self)->counters.peaks[counter];
}

gint64
hw_timeline_find_counter_peak (const HwTimeline *self, HwCounter counter, gint64 from, gint64 to)
{
  return hw_counters_find_peak (&((const Full *) self)->counters, counter, from, to);
}

void
hw_timeline_get_counter_bins (const HwTimeline *self, HwCounter counter, gint64 from, gint64 to,
                              guint n_bins, double *values)
{
  hw_counters_get_bins (&((const Full *) self)->counters, counter, from, to, n_bins, values);
}
