#include "config.h"

#include "engine/query/hw-memory-use.h"

#include "engine/query/hw-memory-chart.h"
#include "engine/query/hw-steps.h"
#include "engine/query/private/hw-result.h"
#include "wire/hw-size-class.h"

#include <glib/gi18n.h>

#define N_QUARTERS 4
#define LEAST_GROWTH (512 * 1024)
#define LEAST_SHARE_OF_QUARTER 16

/* What one call site leaked in one process. */
typedef struct {
  guint64 key;
  gint64 quarters[N_QUARTERS];
} Growth;

typedef struct {
  HwMemoryUse *use;
  const HwProfile *profile;
  const HwQuery *query;
  guint32 *sites;        /* for each sample, whatever its time: a function plus one, or HW_NONE */
  gint64 *starts, *ends; /* for each process */
  gint64 from, to;
} Summer;

static void
clear (gpointer data)
{
  HwMemoryUse *self = data;

  hw_profile_unref (self->profile);
  g_free ((gpointer) self->chart.points);
  g_free ((gpointer) self->leaks);
  g_free ((gpointer) self->temporaries);
  g_free ((gpointer) self->suppressions);
  g_free ((gpointer) self->sizes);
}

HW_DEFINE_RESULT (HwMemoryUse, hw_memory_use, clear)

gboolean
hw_profile_has_memory_use (const HwProfile *profile)
{
  return hw_profile_find_role (profile, HW_ROLE_LEAKED_BYTES) != HW_NONE &&
         hw_profile_find_role (profile, HW_ROLE_ALLOCATED_BYTES) != HW_NONE &&
         hw_profile_find_role (profile, HW_ROLE_ALLOCATIONS) != HW_NONE;
}

/* Returns NULL if the profile has no such metric. */
static const gint64 *
get_weights (const HwProfile *profile, HwMetricRole role)
{
  guint32 metric = hw_profile_find_role (profile, role);

  return metric != HW_NONE ? profile->samples.weights[metric] : NULL;
}

static guint32
get_process (const Summer *self, guint32 row)
{
  return self->profile->threads[self->profile->samples.thread[row]].process;
}

static gboolean
is_chosen (const Summer *self, guint32 row)
{
  return self->sites[row] != HW_NONE &&
         hw_query_covers (self->query, self->profile->samples.time[row]);
}

static void
find_sites (const Summer *self, const HwStackSteps *steps)
{
  const HwProfile *profile = self->profile;
  g_autofree guint8 *threads = hw_query_dup_thread_mask (self->query, profile);
  g_autofree guint8 *system = hw_dup_function_marks (profile, NULL);
  g_autofree guint32 *own = hw_rows_new (steps->n_steps);
  HwString type = hw_query_find_type (self->query, profile);

  for (guint32 i = 0; i < steps->n_steps; i++) {
    const HwStackStep *step = &steps->steps[i];

    if (step->function != HW_NONE && !hw_is_marked (system, step->function) &&
        profile->functions[step->function].kind != HW_CODE_MARKER)
      own[i] = i;
    else if (step->parent != HW_NONE)
      own[i] = own[step->parent];
  }
  for (guint32 i = 0; i < profile->n_samples; i++) {
    guint32 leaf = steps->leaves[profile->samples.stack[i]];

    if (leaf != HW_NONE && threads[profile->samples.thread[i]] &&
        hw_sample_has_type (&profile->samples, i, type))
      self->sites[i] = steps->steps[own[leaf] != HW_NONE ? own[leaf] : leaf].function + 1;
  }
}

static void
find_times (Summer *self)
{
  const HwProfile *profile = self->profile;
  gint64 end = profile->info.duration;

  for (guint32 i = 0; i < profile->n_samples; i++)
    end = MAX (end, profile->samples.time[i]);
  self->from = CLAMP (self->query->from, 0, end);
  self->to = CLAMP (self->query->to, self->from, end);

  for (guint32 i = 0; i < profile->n_processes; i++)
    self->starts[i] = end;
  for (const HwThread *row = profile->threads; row < profile->threads + profile->n_threads; row++) {
    self->starts[row->process] = MIN (self->starts[row->process], row->start);
    self->ends[row->process] = MAX (self->ends[row->process], row->end >= 0 ? row->end : end);
  }
  for (guint32 i = 0; i < profile->n_samples; i++)
    self->ends[get_process (self, i)] =
        MAX (self->ends[get_process (self, i)], profile->samples.time[i]);
}

static void
sum_sizes (const Summer *self)
{
  const HwSamples *samples = &self->profile->samples;
  const gint64 *counts = get_weights (self->profile, HW_ROLE_ALLOCATIONS);
  const gint64 *bytes = get_weights (self->profile, HW_ROLE_ALLOCATED_BYTES);
  HwSizeRow rows[HW_N_SIZE_CLASSES] = { 0 };
  guint32 first = 1, end = HW_N_SIZE_CLASSES;

  for (guint32 i = 0; samples->size != NULL && i < self->profile->n_samples; i++) {
    if (is_chosen (self, i)) {
      rows[hw_size_get_class (samples->size[i])].allocations += counts[i];
      rows[hw_size_get_class (samples->size[i])].bytes += bytes[i];
    }
  }
  while (first < end && rows[first].allocations == 0)
    first++;
  while (first < end && rows[end - 1].allocations == 0)
    end--;

  for (guint32 i = first; i < end; i++) {
    rows[i].least = i > 1 ? (gint64) hw_size_class_get_most (i - 1) + 1 : 0;
    rows[i].most = (gint64) hw_size_class_get_most (i);
    self->use->allocations += rows[i].allocations;
    self->use->bytes += rows[i].bytes;
  }
  self->use->n_sizes = end - first;
  self->use->sizes = g_memdup2 (rows + first, (end - first) * sizeof *rows);
}

/* The part of the range in which @process ran. */
static double
get_span (const Summer *self, guint32 process, gint64 *start)
{
  *start = MAX (self->starts[process], self->from);
  return MAX ((double) (MIN (self->ends[process], self->to) - *start), 1);
}

static void
add_growth (const Summer *self, GHashTable *growths, guint32 row, gint64 bytes)
{
  guint32 process = get_process (self, row);
  guint64 key = (guint64) process << 32 | self->sites[row];
  Growth *growth = g_hash_table_lookup (growths, &key);
  gint64 start;
  double span = get_span (self, process, &start);
  double quarter = (double) (self->profile->samples.time[row] - start) / span * N_QUARTERS;

  if (growth == NULL) {
    growth = g_memdup2 (&(Growth){ key }, sizeof *growth);
    g_hash_table_add (growths, growth);
  }
  growth->quarters[(int) CLAMP (quarter, 0, N_QUARTERS - 1)] += bytes;
}

/* Returns bytes a second, or 0 if it does not keep growing. The first quarter is for starting up.
 */
static double
judge_growth (const Summer *self, const Growth *growth)
{
  gint64 total = 0, least = G_MAXINT64, start;

  for (int i = 1; i < N_QUARTERS; i++) {
    total += growth->quarters[i];
    least = MIN (least, growth->quarters[i]);
  }
  if (total < LEAST_GROWTH || least < total / LEAST_SHARE_OF_QUARTER)
    return 0;
  return (double) total * 1e9 * N_QUARTERS / (N_QUARTERS - 1) /
         get_span (self, growth->key >> 32, &start);
}

static int
compare_leaks (gconstpointer first, gconstpointer second, gpointer profile)
{
  const HwCallSite *a = first, *b = second;
  int order = HW_COMPARE (b->growth > 0, a->growth > 0);

  if (order == 0)
    order = HW_COMPARE (b->leaked, a->leaked);
  return order != 0 ? order : hw_item_compare (profile, a->item, b->item);
}

static int
compare_temporaries (gconstpointer first, gconstpointer second, gpointer profile)
{
  const HwCallSite *a = first, *b = second;
  int order = HW_COMPARE (b->temporary, a->temporary);

  return order != 0 ? order : hw_item_compare (profile, a->item, b->item);
}

static void
list_sites (const Summer *self, HwCallSite *sites)
{
  GArray *leaks = g_array_new (FALSE, FALSE, sizeof (HwCallSite));
  GArray *temporaries = g_array_new (FALSE, FALSE, sizeof (HwCallSite));
  HwMemoryUse *use = self->use;

  for (guint32 i = 0; i <= self->profile->n_functions; i++) {
    sites[i].item = (HwItem){ HW_ITEM_FUNCTION, i - 1 };
    use->leaked += sites[i].leaked;
    use->temporary += sites[i].temporary;
    if (sites[i].leaked != 0)
      g_array_append_val (leaks, sites[i]);
    if (sites[i].temporary != 0)
      g_array_append_val (temporaries, sites[i]);
  }
  use->leaks = hw_array_finish (leaks, compare_leaks, self->profile, &use->n_leaks);
  use->temporaries =
      hw_array_finish (temporaries, compare_temporaries, self->profile, &use->n_temporaries);
}

static void
sum_sites (const Summer *self)
{
  const HwProfile *profile = self->profile;
  const gint64 *counts = get_weights (profile, HW_ROLE_ALLOCATIONS);
  const gint64 *leaked = get_weights (profile, HW_ROLE_LEAKED_BYTES);
  const gint64 *temporary = get_weights (profile, HW_ROLE_TEMPORARY);
  g_autofree HwCallSite *sites = g_new0 (HwCallSite, (gsize) profile->n_functions + 1);
  g_autoptr (GHashTable) growths =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  GHashTableIter iter;
  Growth *growth;

  for (guint32 i = 0; i < profile->n_samples; i++) {
    if (!is_chosen (self, i))
      continue;
    sites[self->sites[i]].allocations += counts[i];
    sites[self->sites[i]].leaked += leaked[i];
    sites[self->sites[i]].temporary += temporary != NULL ? temporary[i] : 0;
    if (leaked[i] != 0)
      add_growth (self, growths, i, leaked[i]);
  }
  g_hash_table_iter_init (&iter, growths);
  while (g_hash_table_iter_next (&iter, (gpointer *) &growth, NULL))
    sites[(guint32) growth->key].growth =
        MAX (sites[(guint32) growth->key].growth, judge_growth (self, growth));

  self->use->has_temporary = temporary != NULL;
  list_sites (self, sites);
}

static int
compare_suppressed (gconstpointer a, gconstpointer b, gpointer unused)
{
  return HW_COMPARE (((const HwSuppressedRow *) b)->bytes, ((const HwSuppressedRow *) a)->bytes);
}

static void
sum_suppressed (const Summer *self, guint32 metric)
{
  const HwProfile *profile = self->profile;
  guint32 n_suppressions = hw_suppressions_count (profile);
  g_autofree guint32 *found = hw_suppressions_match (profile, metric);
  g_autofree gint64 *sums = g_new0 (gint64, n_suppressions);
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (HwSuppressedRow));

  for (guint32 i = 0; i < profile->n_samples; i++) {
    if (is_chosen (self, i) && found[profile->samples.stack[i]] != HW_NONE)
      sums[found[profile->samples.stack[i]]] += profile->samples.weights[metric][i];
  }
  for (guint32 i = 0; i < n_suppressions; i++) {
    HwSuppressedRow row = { hw_suppressions_get (profile, i), sums[i] };

    self->use->suppressed += row.bytes;
    if (row.bytes != 0 || row.suppression.library == NULL)
      g_array_append_val (rows, row);
  }
  self->use->suppressions =
      hw_array_finish (rows, compare_suppressed, NULL, &self->use->n_suppressions);
}

/* What a runtime asked of malloc() as it started is no part of any figure. */
static void
leave_out_managed (const Summer *self)
{
  g_autofree guint8 *managed = hw_measured_dup_managed (self->profile);

  for (guint32 i = 0; i < self->profile->n_samples; i++) {
    if (managed[get_process (self, i)])
      self->sites[i] = HW_NONE;
  }
}

static void
sum (HwMemoryUse *use, const HwQuery *query, const HwStackSteps *steps)
{
  const HwProfile *profile = use->profile;
  guint32 suppressed = hw_profile_find_role (profile, HW_ROLE_SUPPRESSED_BYTES);
  g_autofree guint8 *threads = hw_query_dup_thread_mask (query, profile);
  g_autofree guint32 *sites = hw_rows_new (profile->n_samples);
  g_autofree gint64 *times = g_new0 (gint64, 2 * (gsize) profile->n_processes + 1);
  Summer self = { use, profile, query, sites, times, times + profile->n_processes };

  find_sites (&self, steps);
  sum_sizes (&self);
  use->measured =
      hw_measured_find (profile, hw_profile_find_role (profile, HW_ROLE_LEAKED_BYTES), threads);
  if (use->measured.extent == HW_MEASURED_NOT)
    return;

  leave_out_managed (&self);
  find_times (&self);
  sum_sites (&self);
  if (suppressed != HW_NONE)
    sum_suppressed (&self, suppressed);
  if (!profile->info.untimed)
    hw_heap_chart_init (&use->chart, profile, sites, self.ends, self.from, self.to);
}

HwMemoryUse *
hw_memory_use_new (HwProfile *profile, const HwQuery *query, GCancellable *cancellable,
                   GError **error)
{
  gboolean has_data = hw_profile_has_memory_use (profile);
  g_auto (HwStackSteps) steps = { 0 };
  HwMemoryUse *self;

  if (!hw_query_check (query, profile, error) ||
      (has_data && !hw_steps_init (&steps, profile, query, NULL, cancellable, error)))
    return NULL;

  self = g_atomic_rc_box_new0 (HwMemoryUse);
  self->profile = hw_profile_ref (profile);
  self->measured = (HwMeasured){ HW_MEASURED_NOT, _ ("Record the program with --mode=alloc.") };
  if (has_data)
    sum (self, query, &steps);
  return self;
}

char *
hw_size_row_dup_label (const HwSizeRow *self, HwTextFlags flags)
{
  g_autofree char *most = hw_text_bytes (self->most, flags);

  /* Translators: a size such as "64 B". */
  return g_strdup_printf (_ ("Up to %s"), most);
}

char *
hw_call_site_dup_growth (const HwCallSite *self, HwTextFlags flags)
{
  g_autofree char *bytes = hw_text_bytes ((gint64) MIN (self->growth, 0x1p62), flags);

  /* Translators: an amount of memory for each second. */
  return g_strdup_printf (_ ("%s/s"), bytes);
}
