#include "engine/query/hw-lanes.h"

#include "engine/query/hw-exact.h"
#include "engine/query/hw-sample-filter.h"
#include "engine/query/private/hw-result.h"

#define DEFAULT_INTERVAL 1000000

typedef struct {
  const HwLanes *lanes;
  HwSampleFilter samples;
  guint32 thread;
} Filter;

static inline gboolean
is_chosen (const Filter *filter, guint32 row)
{
  const HwSamples *samples = &filter->lanes->profile->samples;

  if (filter->thread != HW_NONE &&
      (samples->thread[row] != filter->thread || !hw_sample_filter_takes (&filter->samples, row)))
    return FALSE;
  return filter->lanes->weights[row] != 0 && hw_sample_filter_has_reason (&filter->samples, row) &&
         hw_sample_has_type (samples, row, filter->samples.type);
}

static int
compare_times (gconstpointer first, gconstpointer second, gpointer data)
{
  const gint64 *times = data;
  guint32 a = *(const guint32 *) first;
  guint32 b = *(const guint32 *) second;

  return times[a] != times[b] ? HW_COMPARE (times[a], times[b]) : HW_COMPARE (a, b);
}

static void
place_samples (HwLanes *self, const Filter *filter, guint32 n_samples, const guint8 *kept)
{
  const HwProfile *profile = self->profile;
  const HwSamples *samples = &profile->samples;
  g_autofree guint32 *next = g_new0 (guint32, (gsize) profile->n_threads + 1);
  g_autofree gint64 *latest = g_new0 (gint64, (gsize) profile->n_threads + 1);
  g_autofree guint8 *disordered = g_malloc0 ((gsize) profile->n_threads + 1);

  for (guint32 i = 0; i < n_samples; i++)
    self->firsts[samples->thread[i] + 1] += is_chosen (filter, i) && kept[samples->stack[i]];
  for (guint32 thread = 0; thread < profile->n_threads; thread++) {
    next[thread] = self->firsts[thread];
    self->firsts[thread + 1] += self->firsts[thread];
  }

  self->samples = hw_renew_large (guint32, NULL, (gsize) self->firsts[profile->n_threads] + 1);
  for (guint32 i = 0; i < n_samples; i++) {
    guint32 thread = samples->thread[i];

    if (!is_chosen (filter, i) || !kept[samples->stack[i]])
      continue;
    self->samples[next[thread]++] = i;
    disordered[thread] |= samples->time[i] < latest[thread];
    latest[thread] = samples->time[i];
  }

  for (guint32 thread = 0; thread < profile->n_threads; thread++) {
    if (disordered[thread])
      qsort_r (self->samples + self->firsts[thread], next[thread] - self->firsts[thread],
               sizeof (guint32), compare_times, (gpointer) samples->time);
  }
}

gboolean
hw_lanes_init (HwLanes *self, const HwProfile *profile, const HwQuery *query, guint32 thread,
               GCancellable *cancellable, GError **error)
{
  guint32 metric = hw_query_get_metric (query, profile);
  guint32 n_samples = metric != HW_NONE ? profile->n_samples : 0;
  g_autofree guint8 *stacks = g_malloc0 ((gsize) profile->n_stacks + 1);
  Filter filter = { self, hw_sample_filter (profile, query), thread };
  gboolean is_calls = metric != HW_NONE && hw_metric_is_calls (profile, &profile->metrics[metric]);

  if (!hw_query_check (query, profile, error))
    return FALSE;

  self->profile = profile;
  self->in_snapshots = hw_profile_is_exact (profile);
  if (metric != HW_NONE) {
    self->metric = profile->metrics[metric];
    self->weights = profile->samples.weights[metric];
  }

  for (guint32 i = 0; thread != HW_NONE && i < n_samples; i++) {
    if (is_chosen (&filter, i))
      stacks[profile->samples.stack[i]] = TRUE;
  }
  if (!hw_steps_init (&self->steps, profile, query, thread != HW_NONE ? stacks : NULL, cancellable,
                      error))
    return FALSE;
  for (guint32 i = 0; i < profile->n_stacks; i++)
    stacks[i] = self->steps.leaves[i] != HW_NONE && !(is_calls && self->steps.handed_up[i]);

  self->firsts = g_new0 (guint32, (gsize) profile->n_threads + 1);
  place_samples (self, &filter, n_samples, stacks);
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

void
hw_lanes_clear (HwLanes *self)
{
  hw_steps_clear (&self->steps);
  g_free (self->samples);
  g_free (self->firsts);
  *self = (HwLanes){ 0 };
}

gint64
hw_lanes_find_start (const HwLanes *self, guint32 thread, gint64 earliest, gint64 time,
                     gint64 weight)
{
  gint64 length =
      self->profile->info.interval > 0 ? self->profile->info.interval : DEFAULT_INTERVAL;

  /* Snapshots come a little late, and one in which nothing changed has no rows. */
  if (self->in_snapshots) {
    gint64 start = time - earliest < length * 3 / 2 ? earliest : time - length;

    start = MAX (start, self->profile->threads[thread].start);
    return CLAMP (start, earliest, time);
  }
  if (self->metric.unit == HW_UNIT_NANOSECONDS && self->metric.decimals == 0)
    length = MAX (weight, 0);
  return CLAMP (time - length, earliest, time);
}

gint64
hw_lanes_get_start (const HwLanes *self, guint32 thread, guint32 place)
{
  gint64 time = hw_lanes_get_time (self, place);
  gint64 earliest =
      place > self->firsts[thread] ? hw_lanes_get_time (self, place - 1) : MIN (time, 0);

  return hw_lanes_find_start (self, thread, earliest, time, self->weights[self->samples[place]]);
}

guint32
hw_lanes_find_first_after (const HwLanes *self, guint32 thread, gint64 time)
{
  guint32 low = self->firsts[thread];

  for (guint32 high = self->firsts[thread + 1]; low < high;) {
    guint32 middle = low + (high - low) / 2;

    if (hw_lanes_get_time (self, middle) <= time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}
