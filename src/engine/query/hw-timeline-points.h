/* What an HwTimeline pointer really points to. hw-timeline.c fills it, and hw-timeline-bins.c reads
 * it. */
#pragma once

#include "engine/query/hw-lanes.h"
#include "engine/query/hw-timeline.h"
#include "engine/query/hw-wait-reasons.h"
#include "engine/query/private/hw-counters.h"
#include "engine/query/private/hw-series.h"

/* A point is one sample, or all of a thread's rows in one snapshot. */
typedef struct {
  HwTimeline timeline;
  HwTimeline *plain; /* with a search: the one without, which owns all but `matched_sums` */

  HwLanes lanes;
  guint32 *firsts; /* for each thread and one more: where its points start */
  guint32 *places; /* for each point and one more: where it starts in the lanes. Only for sets */

  /* For each point. Sums are of all the points before, and have one entry more. */
  HwSeries times;
  HwSeries sums;
  HwSeries matched_sums;
  HwSeries running_sums;
  HwSeries wait_sums[HW_N_WAIT_REASONS]; /* only for the reasons that occur, and not for none */

  HwCounters counters;
} HwFullTimeline;

static inline guint32
hw_get_point_place (const HwFullTimeline *full, gsize point)
{
  return full->places != NULL ? full->places[point] : (guint32) point;
}

static inline gint64
hw_sum_points (const HwSeries *sums, guint32 first, guint32 end)
{
  return hw_series_get (sums, end) - hw_series_get (sums, first);
}

/* Returns the first point from @low to @high whose time is at least @time, or else @high. It
 * gallops from @low, since the next bin's edge is seldom far. */
static inline guint32
hw_seek_point (const HwSeries *times, guint32 low, guint32 high, double time)
{
  for (guint64 stride = 1; low + stride < high; stride *= 2) {
    if ((double) hw_series_get (times, low + stride) >= time)
      high = low + stride;
    else
      low += stride;
  }
  while (low < high) {
    guint32 middle = low + (high - low) / 2;

    if ((double) hw_series_get (times, middle) < time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}
