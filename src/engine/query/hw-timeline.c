#include "engine/query/hw-timeline.h"

#include "engine/query/hw-measured.h"
#include "engine/query/hw-sample-filter.h"
#include "engine/query/hw-timeline-points.h"
#include "engine/query/private/hw-result.h"

#define SAMPLES_IN_CACHE 16384
#define POINTS_FOR_TWO_THREADS 1000000

static void
clear (gpointer data)
{
  HwFullTimeline *full = data;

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

static guint32
count_points (const HwFullTimeline *full)
{
  return full->firsts[full->timeline.profile->n_threads];
}

static void
find_points (HwFullTimeline *full)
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
  HwFullTimeline *full;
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
  HwFullTimeline *full = filler->full;
  gsize first = block * HW_SERIES_BLOCK;
  gsize length = MIN (HW_SERIES_BLOCK, count_points (full) - first);
  gint64 values[HW_SERIES_BLOCK] = { 0 };

  for (gsize i = 0; full->places == NULL && i < length; i++)
    values[i] = weigh_place (filler, first + i);
  for (gsize i = 0; full->places != NULL && i < length; i++) {
    for (guint32 place = full->places[first + i]; place < full->places[first + i + 1]; place++)
      values[i] += weigh_place (filler, place);
  }
  if (full->matched_sums.whole != NULL)
    hw_series_set_subset (&full->matched_sums, block, values);
  else
    hw_series_set_weights (filler->matched != NULL ? &full->matched_sums : &full->sums, block,
                           values);
  if (filler->matched != NULL)
    return;

  for (gsize i = 0; i < length; i++)
    values[i] = hw_lanes_get_time (&full->lanes, hw_get_point_place (full, first + i));
  hw_series_set_block (&full->times, block, values);
}

/* The threads' samples are interleaved. Taking one whole lane after another would fetch each cache
 * line once for every sample in it, so each round takes a slice of every lane. */
static gpointer
fill_rounds (gpointer data)
{
  const Filler *filler = data;
  const HwFullTimeline *full = filler->full;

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
fill_blocks (HwFullTimeline *full, const guint8 *matched)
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

static void
sum_lanes (HwFullTimeline *full)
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
    totals[i] = hw_sum_points (&full->sums, firsts[i], firsts[i + 1]);
    self->start = MIN (self->start, hw_series_get (&full->times, firsts[i]));
    self->end = MAX (self->end, hw_series_get (&full->times, firsts[i + 1] - 1) + 1);
  }
  self->thread_totals = totals;
}

static void
set_sums (const HwFullTimeline *full, HwSeries *sums, const gint64 *weights)
{
  hw_series_init (sums, count_points (full));
  for (gsize block = 0; block < sums->n_blocks; block++)
    hw_series_set_weights (sums, block, weights + block * HW_SERIES_BLOCK);
  hw_series_join_sums (sums);
}

static void
sum_waits (HwFullTimeline *full)
{
  const guint32 *reasons = full->timeline.profile->samples.wait;
  g_autofree gint64 *weights = g_new0 (gint64, (gsize) count_points (full) + HW_SERIES_BLOCK);

  for (HwWaitReason reason = HW_WAIT_NONE + 1; reason < HW_N_WAIT_REASONS; reason++) {
    gboolean occurs = FALSE;

    for (guint32 point = 0; point < count_points (full); point++) {
      guint32 row = full->lanes.samples[hw_get_point_place (full, point)];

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
sum_running (HwFullTimeline *full, const gint64 *cpu, gboolean keeps_running)
{
  const HwProfile *profile = full->timeline.profile;
  const guint32 *firsts = full->firsts;
  g_autofree gint64 *weights = g_new0 (gint64, (gsize) count_points (full) + HW_SERIES_BLOCK);

  for (guint32 point = 0; point < count_points (full); point++)
    weights[point] = cpu[full->lanes.samples[hw_get_point_place (full, point)]];

  for (guint32 row = 0; row < profile->n_samples; row++) {
    guint32 thread = profile->samples.thread[row];
    guint32 point;

    if (full->lanes.weights[row] != 0 || cpu[row] == 0 || !keeps_running)
      continue;
    point = hw_seek_point (&full->times, firsts[thread], firsts[thread + 1],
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
  HwFullTimeline *full = g_atomic_rc_box_new0 (HwFullTimeline);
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
  HwTimeline *plain = self->has_search ? ((HwFullTimeline *) self)->plain : self;
  g_autofree guint8 *functions = NULL;
  g_autofree guint8 *matched = NULL;
  HwFullTimeline *full;

  if (search == NULL)
    return hw_timeline_ref (plain);
  functions = hw_search_dup_function_mask (search, plain->profile, cancellable, error);
  if (functions == NULL)
    return NULL;

  full = g_atomic_rc_box_dup (sizeof (HwFullTimeline), (HwFullTimeline *) plain);
  full->plain = hw_timeline_ref (plain);
  full->timeline.has_search = TRUE;
  matched = match_stacks (&full->lanes, functions);
  /* Only a snapshot's point can match in part. */
  if (full->places == NULL)
    hw_series_init_subset (&full->matched_sums, &full->sums);
  else
    hw_series_init (&full->matched_sums, count_points (full));
  fill_blocks (full, matched);
  hw_series_join_sums (&full->matched_sums);
  return &full->timeline;
}
