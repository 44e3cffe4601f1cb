/* Samples in order of thread and then of time, for the views that have a time axis. Once filled,
 * any thread may read them. */
#pragma once

#include "engine/query/hw-steps.h"

typedef struct {
  const HwProfile *profile;
  HwMetric metric;
  const gint64 *weights;
  gboolean in_snapshots; /* rows come in snapshots: see hw-exact.h */
  HwStackSteps steps;
  guint32 *samples; /* rows. Those without weight, or dropped by a transform, are left out */
  guint32 *firsts;  /* for each thread and one more: where its samples start */
} HwLanes;

/* Fills @self, which is zeroed, with @thread's samples in the query's range. With HW_NONE for
 * @thread, it takes every thread at every time. */
gboolean hw_lanes_init (HwLanes *self, const HwProfile *profile, const HwQuery *query,
                        guint32 thread, GCancellable *cancellable, GError **error);
void hw_lanes_clear (HwLanes *self);

static inline gint64
hw_lanes_get_time (const HwLanes *self, guint32 place)
{
  return self->profile->samples.time[self->samples[place]];
}

static inline guint32
hw_lanes_get_leaf (const HwLanes *self, guint32 place)
{
  return self->steps.leaves[self->profile->samples.stack[self->samples[place]]];
}

/* Returns the place of @thread's first sample after @time, or else where its samples end. */
guint32 hw_lanes_find_first_after (const HwLanes *self, guint32 thread, gint64 time);

/* Returns when the time that a sample stands for began: never before @earliest. That is the time of
 * @thread's previous sample, or for its first, 0 unless @time is less. */
gint64 hw_lanes_find_start (const HwLanes *self, guint32 thread, gint64 earliest, gint64 time,
                            gint64 weight);
/* The same, for the sample at @place. */
gint64 hw_lanes_get_start (const HwLanes *self, guint32 thread, guint32 place);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HwLanes, hw_lanes_clear)
