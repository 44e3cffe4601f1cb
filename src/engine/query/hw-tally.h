/* Sums a top-down tree for each function or module, counting recursion once. Any thread. */
#pragma once

#include "engine/query/hw-tree-build.h"

typedef struct {
  HwItem item;
  HwItem group;
  HwCost costs[HW_MAX_COLUMNS];
  gboolean inlined; /* it is a function, and all its nodes are */
} HwTally;

/* Returns a new array of HwTally, with a row for each item in each of the tree's groups. */
GArray *hw_tally_tree (const HwCallTree *tree, gboolean by_module);
