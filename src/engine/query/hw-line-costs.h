/* What each line of a function's source file cost. See hw-query.h for threads and errors.
 *
 * It covers the function wherever it ran, inlined or not, and the code from the same file that was
 * inlined into it. A line's total includes what the line calls or has inlined into it. */
#pragma once

#include "engine/query/hw-call-tree.h"

typedef struct {
  guint32 line; /* from 1 */
  gint64 self;
  gint64 total; /* a sample counts once */
  guint32
      last_line; /* beyond @line if the cost is that of a range, whose lines are not told apart */
} HwLineCost;

typedef struct {
  HwProfile *profile;
  HwMetric metric;
  guint32 file;       /* where most of the function's weight is; HW_NONE if no file is known */
  guint32 first_line; /* where it is declared, or 0 */
  guint32 hot_line;   /* the line with the largest self weight, or else total; or 0 */
  gint64 total;       /* of all the query's samples */
  gint64 function_total;
  const HwLineCost *lines; /* in the file's order; ranges may overlap other rows */
  guint32 n_lines;
} HwLineCosts;

HwLineCosts *hw_line_costs_new (HwProfile *profile, const HwQuery *query, const HwKey *function,
                                GCancellable *cancellable, GError **error);
HwLineCosts *hw_line_costs_ref (HwLineCosts *self);
void hw_line_costs_unref (HwLineCosts *self);

/* Returns the costliest row that starts at @line, or NULL. */
const HwLineCost *hw_line_costs_find (const HwLineCosts *self, guint32 line);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwLineCosts, hw_line_costs_unref)
