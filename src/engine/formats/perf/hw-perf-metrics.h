/* Makes metrics of perf's events, alike for its text and its files. One thread at a time. */
#pragma once

#include "engine/formats/hw-import.h"

/* Set @import, and leave the rest zero. */
typedef struct {
  HwImport *import;
  guint32 n_samples[HW_MAX_METRICS];
} HwPerfMetrics;

/* Returns the metric for @event as perf names it, or HW_NONE if there are too many. */
guint32 hw_perf_metrics_intern (HwPerfMetrics *self, const char *event, gboolean has_period);
void hw_perf_metrics_weigh (HwPerfMetrics *self, guint32 sample, guint32 metric, gint64 period);
/* Chooses the default, and adds the metric "samples". */
void hw_perf_metrics_finish (HwPerfMetrics *self);
