/* Tells a metric's zeros from what was never measured. Any thread.
 *
 * It all follows from the samples, so it holds for sessions of any release. */
#pragma once

#include "engine/query/hw-query.h"
#include "engine/query/hw-text.h"

typedef enum {
  HW_MEASURED_WHOLLY,
  HW_MEASURED_PARTLY, /* in the native processes, but not in the managed ones */
  HW_MEASURED_NOT,
} HwExtent;

typedef struct {
  HwExtent extent;
  const char *reason; /* translated, with the remedy; NULL if it was measured wholly */
} HwMeasured;

/* For the threads that are set in @threads, or all if that is NULL. @metric may be HW_NONE. */
HwMeasured hw_measured_find (const HwProfile *profile, guint32 metric, const guint8 *threads);
/* For the metric and the threads of @query. */
HwMeasured hw_measured_find_chosen (const HwQuery *query, const HwProfile *profile);
/* Fails with HW_ERROR_NOT_MEASURED if nothing of those was. */
gboolean hw_measured_check (const HwQuery *query, const HwProfile *profile, GError **error);

/* Returns a new array with an entry for each thread, set if @metric was measured in it. */
guint8 *hw_measured_dup_threads (const HwProfile *profile, guint32 metric);
/* Returns a new array with an entry for each process, set if it ran managed code. */
guint8 *hw_measured_dup_managed (const HwProfile *profile);
/* Whether @metric is one that a managed process has no figures in. */
gboolean hw_metric_is_native_only (const HwProfile *profile, const HwMetric *metric);

/* Returns @total as new, translated text, with what it lacks: "Not measured". */
char *hw_measured_dup_total (const HwProfile *profile, const HwMetric *metric, HwExtent extent,
                             gint64 total, HwTextFlags flags);
