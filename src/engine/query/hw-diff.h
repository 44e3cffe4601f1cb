/* What changed between two profiles. See hw-query.h for threads and errors.
 *
 * Functions, processes and threads are matched by name alone, since a rebuild may rename a module.
 * Items are rows of `tree->profile`, which is made for the purpose from both. */
#pragma once

#include "engine/query/hw-call-tree.h"
#include "engine/query/hw-doubts.h"

typedef struct {
  HwItem item; /* a function, or a module under HW_GROUP_MODULE */
  HwCost before;
  HwCost after;
  gboolean self_is_noise; /* sampling alone could have made the difference */
  gboolean total_is_noise;
} HwChange;

typedef struct {
  /* Its weights are those after, and its `second` those before. What is gone has a total of 0. */
  HwCallTree *tree;
  const guint8 *node_is_noise; /* for each node's total */

  const HwChange *changes; /* the largest change of self weight first, up or down; noise last */
  guint32 n_changes;

  gint64 before_total; /* these two are never scaled */
  gint64 after_total;
  gboolean total_is_noise;
  gboolean knows_noise; /* both profiles count their samples. If not, nothing is marked as noise */
  gboolean normalised;  /* the weights before were scaled to add up to after_total */
  HwDoubts *doubts;
} HwDiff;

/* The processes and threads of @query are rows of @after; all those of the same names are taken
 * from both. Fails with HW_ERROR_FAILED unless both have the metric, in the same unit. */
HwDiff *hw_diff_new (HwProfile *before, HwProfile *after, const HwQuery *query, gboolean normalise,
                     GCancellable *cancellable, GError **error);
HwDiff *hw_diff_ref (HwDiff *self);
void hw_diff_unref (HwDiff *self);

/* The growth of the total: 0.25 for a quarter more, INFINITY from nothing. */
double hw_diff_get_growth (const HwDiff *self);
/* From -1 for a node that is gone to 1 for a new one, for hw_colour_for_change(); 0 for noise. */
double hw_diff_get_node_change (const HwDiff *self, guint32 node);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwDiff, hw_diff_unref)
