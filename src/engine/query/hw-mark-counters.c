#include "engine/query/hw-mark-counters.h"

#include "engine/base/hw-compare.h"
#include "engine/query/private/hw-counters.h"

#include <math.h>

static void
clear_series (gpointer data)
{
  g_array_unref (((HwCounterSeries *) data)->readings);
}

static int
compare_times (gconstpointer a, gconstpointer b)
{
  return HW_COMPARE (((const HwMarkReading *) a)->time, ((const HwMarkReading *) b)->time);
}

static guint8 *
dup_process_mask (const HwProfile *profile, const HwQuery *query)
{
  g_autofree guint8 *threads = query != NULL ? hw_query_dup_thread_mask (query, profile) : NULL;
  guint8 *processes = g_malloc0 ((gsize) profile->n_processes + 1);

  for (guint32 i = 0; i < profile->n_threads; i++)
    processes[profile->threads[i].process] |= threads == NULL || threads[i];
  return processes;
}

GArray *
hw_mark_counters_new (const HwProfile *profile, const HwQuery *query)
{
  g_autofree guint8 *chosen = dup_process_mask (profile, query);
  GArray *all = g_array_new (FALSE, FALSE, sizeof (HwCounterSeries));

  g_array_set_clear_func (all, clear_series);
  for (guint32 i = 0; i < profile->n_mark_counters; i++) {
    HwCounterSeries series = { g_array_new (FALSE, FALSE, sizeof (HwMarkReading)), NAN, NAN };

    g_array_append_val (all, series);
  }
  for (guint32 i = 0; i < profile->n_mark_readings; i++) {
    const HwMarkReading *reading = &profile->mark_readings[i];
    HwCounterSeries *series = &g_array_index (all, HwCounterSeries, reading->counter);

    if (query != NULL && (!chosen[profile->mark_counters[reading->counter].process] ||
                          !hw_query_covers (query, reading->time)))
      continue;
    g_array_append_vals (series->readings, reading, 1);
    series->least = fmin (series->least, reading->value);
    series->greatest = fmax (series->greatest, reading->value);
  }
  for (guint i = 0; i < all->len; i++)
    g_array_sort (g_array_index (all, HwCounterSeries, i).readings, compare_times);
  return all;
}

void
hw_counter_series_get_bins (const HwCounterSeries *self, gint64 from, gint64 to, guint n_bins,
                            double *values)
{
  const HwMarkReading *next = (const HwMarkReading *) (gpointer) self->readings->data;
  guint n_left = self->readings->len;
  double value = NAN;

  for (guint bin = 0; bin < n_bins; bin++) {
    double left = hw_get_bin_edge (from, to, bin, n_bins);
    double right = hw_get_bin_edge (from, to, bin + 1, n_bins);

    for (values[bin] = value; n_left > 0 && (double) next->time < right; next++, n_left--) {
      value = next->value;
      values[bin] = (double) next->time <= left ? value : fmax (values[bin], value);
    }
  }
}

char *
hw_counter_dup_value (double value, HwTextFlags flags)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (fabs (value) < 1e18 && (value == rint (value) || fabs (value) >= 1000))
    return hw_text_count (llrint (value), flags);
  return (flags & HW_TEXT_LOCAL) != 0
             ? g_strdup_printf ("%.4g", value)
             : g_strdup (g_ascii_formatd (text, sizeof text, "%.4g", value));
}
