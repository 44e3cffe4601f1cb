/* The readings of the counters that a program has defined, in order of time. It is part of an
 * HwTimeline. Any thread. */
#pragma once

#include "engine/query/hw-query.h"
#include "engine/query/hw-text.h"

typedef struct {
  GArray *readings; /* of HwMarkReading; there may be none */
  double least;
  double greatest;
} HwCounterSeries;

/* Returns a new array with an HwCounterSeries for each of the profile's mark counters. @query may
 * be NULL; otherwise it chooses the range and the processes. */
GArray *hw_mark_counters_new (const HwProfile *profile, const HwQuery *query);

/* Cuts @from to @to into equal bins, and sets each to the greatest value in it, or to NAN before
 * the first reading. */
void hw_counter_series_get_bins (const HwCounterSeries *self, gint64 from, gint64 to, guint n_bins,
                                 double *values);

/* Returns a new string: "1,200", or "59.94". */
char *hw_counter_dup_value (double value, HwTextFlags flags);
