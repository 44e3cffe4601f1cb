#include "engine/query/hw-flame-chart.h"

#include "engine/query/hw-lanes.h"
#include "engine/query/hw-mark-levels.h"
#include "engine/query/hw-sample-filter.h"
#include "engine/query/private/hw-result.h"

typedef struct {
  HwFlameChart chart;
  GPtrArray *levels; /* of GArray of HwBar */
} Full;

/* The last bar of each level up to `n_open` is open: its weight holds the sum before it began. */
typedef struct {
  GPtrArray *levels;
  const HwStackStep *steps;
  guint32 *depths; /* for each step, from 1 */
  guint32 *open;   /* for each level, the step that the last sample had there */
  guint32 n_open;
  guint32 max_levels;
  gsize n_bars;
  gint64 sum;
  gint64 now;
  gboolean cut;
} Painter;

static void
clear (gpointer data)
{
  Full *full = data;

  hw_profile_unref (full->chart.profile);
  g_ptr_array_unref (full->levels);
  g_ptr_array_unref (full->chart.marks);
}

HW_DEFINE_RESULT (HwFlameChart, hw_flame_chart, clear)

static HwBar *
get_last_bar (const Painter *self, guint32 level)
{
  GArray *bars = self->levels->pdata[level];

  return &g_array_index (bars, HwBar, bars->len - 1);
}

static void
close_from (Painter *self, guint32 level)
{
  for (; self->n_open > level; self->n_open--) {
    HwBar *bar = get_last_bar (self, self->n_open - 1);

    bar->end = self->now;
    bar->weight = self->sum - bar->weight;
  }
}

static void
drop_deepest_levels (Painter *self)
{
  while (self->n_bars > HW_MAX_CHART_BARS && self->levels->len > 1) {
    self->max_levels = self->levels->len - 1;
    self->n_bars -= ((GArray *) self->levels->pdata[self->max_levels])->len;
    self->n_open = MIN (self->n_open, self->max_levels);
    g_ptr_array_remove_index (self->levels, self->max_levels);
    self->cut = TRUE;
  }
}

static void
paint (Painter *self, guint32 leaf, gint64 start)
{
  guint32 n_levels = MIN (self->depths[leaf], self->max_levels);
  guint32 level = n_levels;

  /* Up to a step that is shared with the last sample, since all those above it are too. */
  for (guint32 step = leaf; step != HW_NONE; step = self->steps[step].parent) {
    guint32 depth = self->depths[step] - 1;

    if (depth < self->n_open && self->open[depth] == step)
      break;
    if (depth < n_levels) {
      self->open[depth] = step;
      level = depth;
    }
  }
  while (level < MIN (n_levels, self->n_open) &&
         get_last_bar (self, level)->item.row == self->steps[self->open[level]].function)
    level++;

  close_from (self, level);
  for (; level < n_levels; level++) {
    HwBar bar = {
      start, start, self->sum, { HW_ITEM_FUNCTION, self->steps[self->open[level]].function }
    };

    if (level == self->levels->len)
      g_ptr_array_add (self->levels, g_array_new (FALSE, FALSE, sizeof (HwBar)));
    g_array_append_val (self->levels->pdata[level], bar);
    self->n_bars++;
  }
  self->n_open = n_levels;
  drop_deepest_levels (self);
}

/* Whether the row before @row is a weightless one, which says that the thread did not sleep from
 * @time on. */
static gboolean
was_held_up (const HwProfile *profile, guint32 row, gint64 time)
{
  const HwSamples *samples = &profile->samples;

  if (row == 0 || samples->thread[row - 1] != samples->thread[row] ||
      samples->stack[row - 1] != samples->stack[row] || samples->time[row - 1] > time)
    return FALSE;
  for (guint32 metric = 0; metric < profile->n_metrics; metric++) {
    if (samples->weights[metric][row - 1] != 0)
      return FALSE;
  }
  return profile->info.origin == NULL;
}

/* Returns a new array that says, for each of @thread's samples, whether the thread was at rest
 * before it. A gap no longer than the sample is the clock's jitter. Wall-clock time in the
 * scheduler's queue is handed out late, so there a gap is also closed by later samples that weigh
 * more than the time since the one before. */
static guint8 *
find_rests (const HwLanes *lanes, guint32 thread)
{
  const HwProfile *profile = lanes->profile;
  guint32 first = lanes->firsts[thread];
  guint32 n_places = lanes->firsts[thread + 1] - first;
  guint8 *rests = g_malloc0 ((gsize) n_places + 1);
  gboolean is_wall =
      !lanes->in_snapshots && hw_metric_get_role (profile, &lanes->metric) == HW_ROLE_WALL_TIME;
  double surplus = 0;

  rests[0] = TRUE;
  for (guint32 place = first + n_places; place-- > first + 1;) {
    guint32 row = lanes->samples[place];
    gint64 start = hw_lanes_get_start (lanes, thread, place);
    gint64 last = hw_lanes_get_time (lanes, place - 1);
    gint64 time = hw_lanes_get_time (lanes, place);

    rests[place - first] = (double) (start - last) - surplus > (double) (time - start) &&
                           !was_held_up (profile, row, last);
    if (is_wall)
      surplus = MAX (surplus + (double) lanes->weights[row] - (double) (time - last), 0);
  }
  return rests;
}

static gboolean
paint_all (Full *full, const HwLanes *lanes, const HwQuery *query, GCancellable *cancellable,
           GError **error)
{
  HwFlameChart *chart = &full->chart;
  const HwStackSteps *steps = &lanes->steps;
  g_autofree guint32 *depths = hw_steps_dup_depths (steps->steps, steps->n_steps);
  g_autofree guint32 *open = hw_rows_new (steps->n_steps);
  Painter self = { full->levels, steps->steps, depths, open, .max_levels = HW_NONE };
  g_autofree guint8 *rests = find_rests (lanes, chart->thread);
  guint32 first = lanes->firsts[chart->thread];
  HwSampleFilter filter = hw_sample_filter (lanes->profile, query);

  for (guint32 place = first; place < lanes->firsts[chart->thread + 1]; place++) {
    guint32 row = lanes->samples[place];
    gint64 start = hw_lanes_get_start (lanes, chart->thread, place);
    gint64 time = hw_lanes_get_time (lanes, place);

    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;
    if (hw_sample_filter_is_wait (&filter, row)) {
      start = CLAMP (start, query->from, query->to);
      time = MIN (time, query->to);
    }
    if (place == first)
      chart->start = start;

    if (rests[place - first])
      close_from (&self, 0);
    else
      start = self.now;

    paint (&self, hw_lanes_get_leaf (lanes, place), start);
    self.sum += hw_sample_filter_clip (&filter, row, lanes->weights[row]);
    self.now = time;
  }
  close_from (&self, 0);

  chart->end = self.now;
  chart->n_levels = full->levels->len;
  chart->cut = self.cut;
  return TRUE;
}

HwFlameChart *
hw_flame_chart_new (HwProfile *profile, const HwQuery *query, guint32 thread,
                    GCancellable *cancellable, GError **error)
{
  Full *full = g_atomic_rc_box_new0 (Full);
  g_autoptr (HwFlameChart) self = &full->chart;
  g_auto (HwLanes) lanes = { 0 };

  full->levels = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  self->profile = hw_profile_ref (profile);
  self->thread = thread;
  self->marks = hw_mark_levels_new (profile, query, thread);

  if (!hw_lanes_init (&lanes, profile, query, MIN (thread, profile->n_threads), cancellable, error))
    return NULL;
  self->metric = lanes.metric;
  if (thread < profile->n_threads && !paint_all (full, &lanes, query, cancellable, error))
    return NULL;
  return g_steal_pointer (&self);
}

/* Counts the bars that end by @time, or with @by_start, that start before it. */
static guint32
count_before (const GArray *bars, gint64 time, gboolean by_start)
{
  guint32 low = 0;

  for (guint32 high = bars->len; low < high;) {
    guint32 middle = low + (high - low) / 2;
    const HwBar *bar = &g_array_index (bars, HwBar, middle);

    if (by_start ? bar->start < time : bar->end <= time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

const HwBar *
hw_flame_chart_get_bars (const HwFlameChart *self, guint32 level, gint64 from, gint64 to,
                         guint32 *n_bars)
{
  const GArray *bars;
  guint32 first;
  guint32 end;

  *n_bars = 0;
  if (level >= self->n_levels)
    return NULL;

  bars = ((const Full *) self)->levels->pdata[level];
  first = count_before (bars, from, FALSE);
  end = count_before (bars, to, TRUE);
  *n_bars = end > first ? end - first : 0;
  return &g_array_index (bars, HwBar, first);
}

const HwBar *
hw_flame_chart_find (const HwFlameChart *self, guint32 level, gint64 time)
{
  guint32 n_bars;
  const HwBar *bars = hw_flame_chart_get_bars (self, level, time, time + 1, &n_bars);

  return n_bars > 0 ? bars : NULL;
}
