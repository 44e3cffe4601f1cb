/* A profile's readings, parted by counter for the timeline. Any thread may read them. */
#pragma once

#include "engine/model/hw-profile.h"

typedef struct {
  GArray *readings[HW_N_COUNTERS]; /* of HwReading */
  gint64 peaks[HW_N_COUNTERS];
} HwCounters;

/* Fills @self, which is zeroed. */
void hw_counters_init (HwCounters *self, const HwProfile *profile);
void hw_counters_clear (HwCounters *self);

/* See hw_timeline_find_counter_peak(). */
gint64 hw_counters_find_peak (const HwCounters *self, HwCounter counter, gint64 from, gint64 to);
/* See hw_timeline_get_counter_bins(). */
void hw_counters_get_bins (const HwCounters *self, HwCounter counter, gint64 from, gint64 to,
                           guint n_bins, double *values);

/* The time at which bin number @edge starts. */
static inline double
hw_get_bin_edge (gint64 from, gint64 to, guint edge, guint n_bins)
{
  return (double) from + ((double) to - (double) from) * edge / n_bins;
}
