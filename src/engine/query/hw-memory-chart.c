#include "engine/query/hw-memory-chart.h"

#include "engine/query/private/hw-result.h"

#define N_BINS 256
/* Where a profile does not say how long each of its rows took to gather. */
#define LEAST_STEP 10000000

typedef struct {
  gint64 time;
  gint64 bytes;
  guint32 site;
} Change;

typedef struct {
  const HwProfile *profile;
  const guint32 *sites;
  gsize n_sites;
  const gint64 *leaked, *suppressed;
  GArray *changes;
} Replay;

static gint64
get_change (const Replay *self, guint32 row)
{
  return self->leaked[row] + (self->suppressed != NULL ? self->suppressed[row] : 0);
}

static guint32
get_process (const Replay *self, guint32 row)
{
  return self->profile->threads[self->profile->samples.thread[row]].process;
}

static void
add_change (const Replay *self, gint64 time, gint64 bytes, guint32 site)
{
  if (bytes != 0)
    g_array_append_vals (self->changes, &(Change){ time, bytes, site }, 1);
}

/* A process's heap goes with it, but the chart ends with that of the last. */
static void
add_samples (const Replay *self, const gint64 *ends)
{
  const HwProfile *profile = self->profile;
  gint64 last_end = G_MININT64;

  for (guint32 i = 0; i < profile->n_samples; i++) {
    if (self->sites[i] != HW_NONE)
      last_end = MAX (last_end, ends[get_process (self, i)]);
  }
  for (guint32 i = 0; i < profile->n_samples; i++) {
    gint64 end = ends[get_process (self, i)];

    if (self->sites[i] == HW_NONE)
      continue;
    add_change (self, profile->samples.time[i], get_change (self, i), self->sites[i]);
    if (end < last_end)
      add_change (self, end + 1, -get_change (self, i), self->sites[i]);
  }
}

/* The largest process's peak may fall between two snapshots, and is put in for an instant. */
static void
add_peak (const Replay *self, const gint64 *peaks)
{
  const HwProfile *profile = self->profile;
  g_autofree gint64 *totals = g_new0 (gint64, (gsize) profile->n_processes + 1);
  g_autofree gint64 *extra = g_new0 (gint64, self->n_sites);
  guint32 largest = HW_NONE;
  gint64 time = 0;

  for (guint32 i = 0; i < profile->n_samples; i++) {
    guint32 process = get_process (self, i);

    if (self->sites[i] == HW_NONE || peaks[i] == 0)
      continue;
    totals[process] += peaks[i];
    if (largest == HW_NONE || totals[process] >= totals[largest]) {
      largest = process;
      time = profile->samples.time[i];
    }
  }
  for (guint32 i = 0; i < profile->n_samples; i++) {
    if (self->sites[i] != HW_NONE && get_process (self, i) == largest)
      extra[self->sites[i]] +=
          peaks[i] - (profile->samples.time[i] < time ? get_change (self, i) : 0);
  }
  for (guint32 site = 0; site < self->n_sites; site++) {
    add_change (self, time - 1, extra[site], site);
    add_change (self, time, -extra[site], site);
  }
}

static int
compare_changes (gconstpointer a, gconstpointer b)
{
  return HW_COMPARE (((const Change *) a)->time, ((const Change *) b)->time);
}

/* Returns the first change after those at the time of @first. All up to @from are one moment. */
static const Change *
skip_moment (const Change *first, const Change *end, gint64 from)
{
  const Change *next = first;

  while (next < end && next->time <= MAX (first->time, from))
    next++;
  return next;
}

/* Returns a new array with the most that each site held. */
static gint64 *
find_most (const Replay *self, const Change *first, const Change *end, gint64 from)
{
  g_autofree gint64 *held = g_new0 (gint64, self->n_sites);
  gint64 *most = g_new0 (gint64, self->n_sites);

  while (first < end) {
    const Change *next = skip_moment (first, end, from);

    for (const Change *change = first; change < next; change++)
      held[change->site] += change->bytes;
    for (; first < next; first++)
      most[first->site] = MAX (most[first->site], held[first->site]);
  }
  return most;
}

/* Returns a new array with each site's layer. */
static guint8 *
choose_layers (HwHeapChart *chart, gint64 *most, gsize n_sites)
{
  guint8 *layers = memset (g_malloc (n_sites), HW_MAX_HEAP_LAYERS - 1, n_sites);

  for (; chart->n_layers < HW_MAX_HEAP_LAYERS; chart->n_layers++) {
    guint32 best = 0;

    for (guint32 site = 1; site < n_sites; site++)
      best = most[site] > most[best] ? site : best;
    if (most[best] == 0)
      break;
    chart->layers[chart->n_layers].item = chart->n_layers < HW_MAX_HEAP_LAYERS - 1
                                              ? (HwItem){ HW_ITEM_FUNCTION, best - 1 }
                                              : (HwItem){ HW_ITEM_ROOT, 0 };
    layers[best] = chart->n_layers;
    most[best] = 0;
  }
  return layers;
}

/* Of the points within one bin, the highest is kept. The first and the last always are. */
static void
add_point (HwHeapChart *chart, GArray *points, const HwHeapPoint *point, gint64 from, gint64 to)
{
  gint64 bin = (to - from) / N_BINS + 1;
  HwHeapPoint *last =
      points->len > 1 ? &g_array_index (points, HwHeapPoint, points->len - 1) : NULL;

  chart->highest = MAX (chart->highest, point->total);
  for (guint32 i = 0; i < chart->n_layers; i++)
    chart->layers[i].most = MAX (chart->layers[i].most, point->held[i]);

  if (last == NULL || (last->time - from) / bin != (point->time - from) / bin)
    g_array_append_vals (points, point, 1);
  else if (point->total >= last->total)
    *last = *point;
}

static void
trace (HwHeapChart *chart, const Replay *self, const Change *first, const Change *end, gint64 from,
       gint64 to)
{
  g_autofree gint64 *most = find_most (self, first, end, from);
  g_autofree guint8 *layers = choose_layers (chart, most, self->n_sites);
  GArray *points = g_array_new (FALSE, FALSE, sizeof (HwHeapPoint));
  HwHeapPoint point = { from };

  if (first < end && first->time > from)
    add_point (chart, points, &point, from, to);
  while (first < end) {
    gint64 time = MAX (first->time, from);
    gint64 step = self->profile->info.interval > 0 ? self->profile->info.interval
                                                   : MAX (LEAST_STEP, time / 100);

    /* A snapshot in which nothing changed has no rows. */
    if (time - point.time > step + step / 2) {
      point.time = time - step;
      add_point (chart, points, &point, from, to);
    }
    point.time = time;
    for (const Change *next = skip_moment (first, end, from); first < next; first++) {
      point.held[layers[first->site]] += first->bytes;
      point.total += first->bytes;
    }
    add_point (chart, points, &point, from, to);
  }
  point.time = to;
  g_array_append_val (points, point);

  chart->n_points = chart->n_layers > 0 ? points->len : 0;
  chart->points = (HwHeapPoint *) (gpointer) g_array_free (points, FALSE);
}

void
hw_heap_chart_init (HwHeapChart *chart, const HwProfile *profile, const guint32 *sites,
                    const gint64 *ends, gint64 from, gint64 to)
{
  const gint64 *const *weights = profile->samples.weights;
  guint32 suppressed = hw_profile_find_role (profile, HW_ROLE_SUPPRESSED_BYTES);
  guint32 peak = hw_profile_find_role (profile, HW_ROLE_PEAK_BYTES);
  g_autoptr (GArray) changes = g_array_sized_new (FALSE, FALSE, sizeof (Change), 1);
  Replay self = { profile,
                  sites,
                  (gsize) profile->n_functions + 1,
                  weights[hw_profile_find_role (profile, HW_ROLE_LEAKED_BYTES)],
                  suppressed != HW_NONE ? weights[suppressed] : NULL,
                  changes };
  const Change *first, *end;

  add_samples (&self, ends);
  if (peak != HW_NONE)
    add_peak (&self, weights[peak]);
  g_array_sort (changes, compare_changes);

  first = (const Change *) (gpointer) changes->data;
  for (end = first + changes->len; end > first && end[-1].time > to;)
    end--;
  trace (chart, &self, first, end, from, to);
}
