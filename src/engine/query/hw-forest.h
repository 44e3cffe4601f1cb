/* A query's samples, summed on the steps of their stacks.
 *
 * The samples are read once, to sum them for each group and stack; all later work is in proportion
 * to the stacks. A stack whose sums are all zero is left out. One thread at a time. */
#pragma once

#include "engine/query/hw-stack-sums.h"
#include "engine/query/hw-steps.h"

/* A comparison needs a weight and a count of samples for each side. */
#define HW_MAX_COLUMNS 4

/* The metrics to sum. */
typedef struct {
  guint32 metrics[HW_MAX_COLUMNS];
  guint length;
} HwColumns;

/* The leaves of one process or thread, or of everything. */
typedef struct {
  HwItem item;
  guint32 first_leaf;
} HwLeafGroup;

typedef struct {
  HwStackStep *steps; /* shared by the groups; some may be on the way to no leaf */
  guint32 n_steps;
  guint8 *inlined; /* for each step; NULL if the profile has no inlined code */
  guint32 *leaves; /* steps, which may repeat */
  gint64 *weights; /* a run of one for each column, for each leaf */
  guint32 n_leaves;
  HwLeafGroup *groups; /* and one more, whose first leaf is the end of the last */
  guint32 n_groups;
  guint n_columns;
} HwForest;

/* Fills @self, which is zeroed. @sums may be NULL: see hw_call_tree_new_next(). */
gboolean hw_forest_init (HwForest *self, HwProfile *profile, const HwQuery *query,
                         const HwColumns *columns, HwStackSums **sums, GCancellable *cancellable,
                         GError **error);
void hw_forest_clear (HwForest *self);

/* Adds one run of @weights to @sums. */
static inline void
hw_add_weights (gint64 *sums, const gint64 *weights, gsize run, gsize n_columns)
{
  sums[0] += weights[run * n_columns];
  for (gsize c = 1; c < n_columns; c++)
    sums[c] += weights[run * n_columns + c];
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HwForest, hw_forest_clear)
