/* The frames that a program drew on the screen, and where the time of the slow ones went. See
 * hw-query.h for threads and errors.
 *
 * It has the frames that start in the query's range, on a chosen thread. */
#pragma once

#include "engine/model/hw-marks.h"
#include "engine/query/hw-finders.h"

typedef struct {
  HwSpan span;
  gboolean is_stall; /* no frame, but a stretch between two: see hw-stalls.h */
  /* The rest is only for a slow one. Its cause is the innermost function that has a name and
   * over half of its sampled time: if possible, one of the user's inside the main loop. */
  guint32 cause; /* or HW_NONE, as it is if the frame is unseen */
  gint64 cause_time;
  guint32 drawer;     /* the user's function whose cairo calls the cause carries out, or HW_NONE */
  gboolean is_unseen; /* only CPU time was sampled, and for most of the frame its thread had none */
} HwFrameTime;

typedef struct {
  HwProfile *profile;
  const HwFrameTime *rows; /* frames and stalls, the longest first */
  guint32 n_rows;
  guint32 n_frames;
  guint32 n_slow; /* of those */
  guint32 n_stalls;
  gint64 median;
} HwFrameTimes;

/* The function that the user should look at. */
static inline guint32
hw_frame_time_get_blamed (const HwFrameTime *self)
{
  return self->drawer != HW_NONE ? self->drawer : self->cause;
}

gboolean hw_profile_has_frames (const HwProfile *profile);

HwFrameTimes *hw_frame_times_new (HwProfile *profile, const HwQuery *query,
                                  GCancellable *cancellable, GError **error);
HwFrameTimes *hw_frame_times_ref (HwFrameTimes *self);
void hw_frame_times_unref (HwFrameTimes *self);

/* Returns a new, translated line: "12 of 280 frames are slow, …". */
char *hw_frame_times_describe (const HwFrameTimes *self, HwTextFlags flags);

/* Returns a new query that is @query, but for the range and the thread of @span. */
HwQuery *hw_span_narrow_query (const HwSpan *span, const HwQuery *query);

HwFinder hw_find_slow_frames;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwFrameTimes, hw_frame_times_unref)
