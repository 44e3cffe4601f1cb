/* The steps of one group, linked from callers to callees, for building a tree from the top.
 *
 * It is filled again for each group, and so stays in the processor's cache however many threads
 * there are. One thread at a time. */
#pragma once

#include "engine/query/hw-forest.h"

/* The links are nodes, or HW_NONE. */
typedef struct {
  guint32 function;
  guint32 parent;
  guint32 first_child;
  guint32 next_sibling;
} HwStepNode;

typedef struct {
  HwStepNode *nodes; /* each is on the way to a leaf */
  gint64 *totals;    /* a run of one for each column, for each node */
  guint8 *inlined;   /* for each node; NULL if the forest's is */
  guint32 first_root;

  /*< private >*/
  const HwForest *forest;
  guint32 *copies; /* for each step, its latest node plus one, counted over all fillings */
  guint32 n_earlier;
  guint32 *chains; /* where each run of nodes that one leaf added starts */
} HwStepTree;

/* @forest must outlive @self. */
void hw_step_tree_init (HwStepTree *self, const HwForest *forest);
/* Fails if the groups so far have too many steps. */
gboolean hw_step_tree_fill (HwStepTree *self, const HwLeafGroup *group, GError **error);
void hw_step_tree_clear (HwStepTree *self);
