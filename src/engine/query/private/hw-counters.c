#include "engine/query/private/hw-counters.h"

#include "engine/model/hw-metrics.h"

#include <math.h>

void
hw_counters_init (HwCounters *self, const HwProfile *profile)
{
  for (guint i = 0; i < HW_N_COUNTERS; i++)
    self->readings[i] = g_array_new (FALSE, FALSE, sizeof (HwReading));

  for (guint32 i = 0; i < profile->n_readings; i++) {
    const HwReading *reading = &profile->readings[i];

    if (reading->counter >= HW_N_COUNTERS || !hw_counter_is_measured (profile, reading->counter))
      continue;
    g_array_append_vals (self->readings[reading->counter], reading, 1);
    self->peaks[reading->counter] = MAX (self->peaks[reading->counter], reading->value);
  }
}

void
hw_counters_clear (HwCounters *self)
{
  for (guint i = 0; i < HW_N_COUNTERS; i++)
    g_clear_pointer (&self->readings[i], g_array_unref);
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

static double
interpolate (const HwReading *first, const HwReading *second, double time)
{
  double length = (double) (second->time - first->time);
  double share = length > 0 ? CLAMP ((time - (double) first->time) / length, 0, 1) : 1;

  return (double) first->value + share * ((double) second->value - (double) first->value);
}

/* A heap that is read only at its collections grows from each to the next. */
static double
read_slope (const GArray *readings, guint next, double left, double right)
{
  const HwReading *rows = (const HwReading *) (gpointer) readings->data;
  double peak = NAN;

  for (guint i = MAX (next, 1); i < readings->len && (double) rows[i - 1].time < right; i++)
    peak = fmax (peak, fmax (interpolate (&rows[i - 1], &rows[i], left),
                             interpolate (&rows[i - 1], &rows[i], right)));
  return peak;
}

gint64
hw_counters_find_peak (const HwCounters *self, HwCounter counter, gint64 from, gint64 to)
{
  const GArray *readings = self->readings[counter];
  guint next = 0;
  double peak;

  while (next < readings->len && g_array_index (readings, HwReading, next).time <= from)
    next++;
  peak = counter == HW_COUNTER_MANAGED_HEAP
             ? read_slope (readings, next, (double) from, (double) to)
             : read_bin (readings, next, (double) from, (double) to, FALSE);
  /* Rounding may have taken it past what a gint64 holds. */
  return peak >= (double) self->peaks[counter] ? self->peaks[counter] : (gint64) fmax (peak, 0);
}

void
hw_counters_get_bins (const HwCounters *self, HwCounter counter, gint64 from, gint64 to,
                      guint n_bins, double *values)
{
  const GArray *readings = self->readings[counter];
  gboolean is_rate = counter == HW_COUNTER_TARGET_CPU || counter == HW_COUNTER_SYSTEM_CPU;
  guint next = 0;

  for (guint bin = 0; bin < n_bins; bin++) {
    double left = hw_get_bin_edge (from, to, bin, n_bins);
    double right = hw_get_bin_edge (from, to, bin + 1, n_bins);

    while (next < readings->len && (double) g_array_index (readings, HwReading, next).time <= left)
      next++;
    values[bin] = counter == HW_COUNTER_MANAGED_HEAP
                      ? read_slope (readings, next, left, right)
                      : read_bin (readings, next, left, right, is_rate);
  }
}
