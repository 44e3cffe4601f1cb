/* What each place in a function's machine code cost. See hw-query.h for threads and errors.
 *
 * A sample counts once, at its innermost frame that is in the function or has it inlined, so the
 * costs add up to the function's total even if it recurses. Transforms choose the samples, but move
 * no cost from one place to another. */
#pragma once

#include "engine/query/hw-query.h"

typedef struct {
  guint32 frame;
  guint32 location; /* the function's own, among the frame's */
  gint64 self;      /* of the samples that end at the frame */
  gint64 total;
} HwFrameCost;

/* Returns a new array of HwFrameCost, and the weight of all the query's samples in @total. */
GArray *hw_frame_costs_new (const HwProfile *profile, const HwQuery *query, const HwKey *function,
                            gint64 *total, GCancellable *cancellable, GError **error);
