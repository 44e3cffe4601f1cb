/* One thread's stacks in order of time. See hw-query.h for threads and errors.
 *
 * Neighbouring samples that share the start of their stacks share those bars. It uses the query's
 * metric, range and transforms. */
#pragma once

#include "engine/query/hw-query.h"

/* Rather than grow past this many bars, a chart leaves out its deepest levels. */
#define HW_MAX_CHART_BARS (4 * 1000 * 1000)

typedef struct {
  gint64 start;
  gint64 end;
  gint64 weight;
  HwItem item;
} HwBar;

typedef struct {
  HwProfile *profile;
  HwMetric metric;
  guint32 thread;
  gint64 start; /* of the first bar; both are 0 if there is none */
  gint64 end;
  guint32 n_levels; /* level 0 has the outermost functions */
  gboolean cut;     /* see HW_MAX_CHART_BARS */
  GPtrArray *marks; /* the thread's: see hw-mark-levels.h */
} HwFlameChart;

HwFlameChart *hw_flame_chart_new (HwProfile *profile, const HwQuery *query, guint32 thread,
                                  GCancellable *cancellable, GError **error);
HwFlameChart *hw_flame_chart_ref (HwFlameChart *self);
void hw_flame_chart_unref (HwFlameChart *self);

/* Returns the bars of @level with end > @from and start < @to, in order. They belong to @self. It
 * costs two binary searches, so call it again to skip bars that are narrower than a pixel. */
const HwBar *hw_flame_chart_get_bars (const HwFlameChart *self, guint32 level, gint64 from,
                                      gint64 to, guint32 *n_bars);
/* Returns the bar of @level at @time, or NULL. */
const HwBar *hw_flame_chart_find (const HwFlameChart *self, guint32 level, gint64 time);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwFlameChart, hw_flame_chart_unref)
