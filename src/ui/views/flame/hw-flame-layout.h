/* Where the frames of a flame graph or a flame chart go. It needs no display. Any thread.
 *
 * A tree's axis runs from 0 to 1, the share of the root's total; a chart's is in nanoseconds. Only
 * what is in view is visited, so the cost follows the pixels and not the size of the profile. */
#pragma once

#include "engine/query/hw-call-tree.h"
#include "engine/query/hw-flame-chart.h"
#include "engine/query/hw-search.h"
#include "ui/views/common/hw-viewport.h"

/* Frames narrower than this many pixels are not drawn one by one. */
#define HW_FLAME_NARROWEST 1.0

typedef struct {
  double left; /* in pixels, cut to the width in view */
  double right;
  guint32 row; /* 0 for the root */
  /* The frame is a node or a bar. With neither, the box stands for neighbours that are each too
   * narrow, so that they are not mistaken for their parent's self time. */
  guint32 node;
  const HwBar *bar;
  HwItem item;
  gboolean inlined; /* as in HwNode */
} HwFlameBox;

/* What is in view. */
typedef struct {
  HwViewport viewport;
  double width;
  guint32 first_row;
  guint32 last_row;
} HwFlameWindow;

/* These append HwFlameBox to @boxes, which may be NULL, and return how many rows are used, counting
 * from the root and no further than last_row. */
guint32 hw_flame_layout_tree (const HwCallTree *tree, const HwFlameWindow *window, GArray *boxes);
guint32 hw_flame_layout_chart (const HwFlameChart *chart, const HwFlameWindow *window,
                               GArray *boxes);

static inline gboolean
hw_flame_box_is_frame (const HwFlameBox *box)
{
  return box->node != HW_NONE || box->bar != NULL;
}

/* Returns the box at @x in @row, or NULL. */
const HwFlameBox *hw_flame_layout_find (const GArray *boxes, double x, guint32 row);

/* Returns the part of the axis that @node covers. */
HwViewport hw_flame_layout_get_extent (const HwCallTree *tree, guint32 node);
/* The same for a @box that is a frame. A bar needs no @tree. */
HwViewport hw_flame_box_get_extent (const HwFlameBox *box, const HwCallTree *tree);

/* Returns the heaviest bar that @matches has the function of, and sets its @level; or NULL. */
const HwBar *hw_flame_layout_find_match (const HwFlameChart *chart, const HwMatches *matches,
                                         guint32 *level);

typedef struct {
  guint32 first;
  guint32 last;
} HwFlameRows;

/* The rows to show first: from the frame of own code that is charged most, with the libraries that
 * it calls, up to the frame above it in which most samples were taken. */
HwFlameRows hw_flame_layout_find_hot_rows (const HwCallTree *tree);

typedef enum {
  HW_FLAME_STEP_PARENT,
  HW_FLAME_STEP_CHILD, /* the heaviest */
  HW_FLAME_STEP_LEFT,  /* the next in the same row, under whatever parent */
  HW_FLAME_STEP_RIGHT,
} HwFlameStep;

/* Returns the node that an arrow key leads to, or @node if there is none. Sideways, it stays under
 * @zoom and passes over what is lighter than @lightest. */
guint32 hw_flame_layout_step (const HwCallTree *tree, guint32 zoom, guint32 node, HwFlameStep step,
                              gint64 lightest);
/* The same for the bar @bar of the level *@level, which it changes. */
const HwBar *hw_flame_layout_step_bar (const HwFlameChart *chart, const HwBar *bar, guint32 *level,
                                       HwFlameStep step);
