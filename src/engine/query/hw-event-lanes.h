/* A profile's spans over time, with one lane for each category. It is part of an HwTimeline.
 *
 * Reading it costs a search for each bin, whatever the number of spans. Any thread. */
#pragma once

#include "engine/model/hw-profile.h"

typedef struct {
  const char *category; /* belongs to the profile */
  GArray *spans;        /* of guint32 rows, by start */
  GArray *reach;        /* for each of those, the row that ends last of it and all before it */
  guint32 n_counted;
} HwEventLane;

/* Whether @span counts as one of its category. A pause that is no collection does not. */
gboolean hw_span_is_counted (const HwSpan *span, const HwProfile *profile);

/* Returns a new array of HwEventLane. A later snapshot only adds lanes at the end. */
GArray *hw_event_lanes_new (const HwProfile *profile);

/* Returns the row of the span that is under way at @from and ends last, or else of the first that
 * starts before @to; or HW_NONE. */
guint32 hw_event_lane_find (const HwEventLane *self, const HwProfile *profile, gint64 from,
                            gint64 to);
/* How many spans start from @from and before @to. */
guint32 hw_event_lane_count (const HwEventLane *self, const HwProfile *profile, gint64 from,
                             gint64 to);
