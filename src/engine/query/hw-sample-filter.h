/* Applies a query's range, reasons and type to samples. A wait can be far longer than the range, so
 * it counts with the part that lies inside. A trace's slice is treated as one. Any thread. */
#pragma once

#include "engine/query/hw-query.h"

/* It borrows from the profile and the query. */
typedef struct {
  const HwQuery *query;
  const HwSamples *samples;
  const gint64 *wall; /* NULL unless there are waits, and the query may treat them specially */
  HwString type;      /* see hw_query_find_type() */
} HwSampleFilter;

static inline HwSampleFilter
hw_sample_filter (const HwProfile *profile, const HwQuery *query)
{
  guint32 wall = hw_profile_find_role (profile, HW_ROLE_WALL_TIME);
  gboolean minds_waits =
      wall != HW_NONE &&
      (profile->samples.wait != NULL || g_strcmp0 (profile->info.origin, "trace-events") == 0) &&
      (query->reasons != 0 || hw_query_has_range (query));

  return (HwSampleFilter){ query, &profile->samples,
                           minds_waits ? profile->samples.weights[wall] : NULL,
                           hw_query_find_type (query, profile) };
}

/* How much of the @length that leads up to @end is in the range. */
static inline gint64
hw_query_overlap (const HwQuery *query, gint64 end, gint64 length)
{
  gint64 start;

  if (length <= 0 || __builtin_sub_overflow (end, length, &start) || query->to <= start ||
      query->from >= end)
    return 0;
  return MIN (end, query->to) - MAX (start, query->from);
}

static inline gboolean
hw_sample_filter_has_reason (const HwSampleFilter *self, guint32 row)
{
  return self->wall == NULL || self->samples->wait == NULL ||
         hw_query_keeps_reason (self->query, self->samples->wait[row]);
}

static inline gboolean
hw_sample_filter_is_wait (const HwSampleFilter *self, guint32 row)
{
  return self->wall != NULL && self->wall[row] > 0 &&
         (self->samples->wait == NULL || self->samples->wait[row] != HW_WAIT_NONE);
}

static inline gboolean
hw_sample_filter_takes (const HwSampleFilter *self, guint32 row)
{
  gint64 time = self->samples->time[row];

  if (!hw_sample_filter_has_reason (self, row) ||
      !hw_sample_has_type (self->samples, row, self->type))
    return FALSE;
  return hw_sample_filter_is_wait (self, row)
             ? hw_query_overlap (self->query, time, self->wall[row]) > 0
             : hw_query_covers (self->query, time);
}

/* Returns the part of @weight that counts, for a sample that is taken. */
static inline gint64
hw_sample_filter_clip (const HwSampleFilter *self, guint32 row, gint64 weight)
{
  gint64 inside;

  if (!hw_sample_filter_is_wait (self, row))
    return weight;
  inside = hw_query_overlap (self->query, self->samples->time[row], self->wall[row]);
  return (gint64) ((__int128) weight * inside / self->wall[row]);
}
