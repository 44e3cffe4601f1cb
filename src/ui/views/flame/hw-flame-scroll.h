/* Decides which part of a flame graph is in view. Main thread only. */
#pragma once

#include "ui/analysis/hw-analysis.h"
#include "ui/views/common/hw-canvas.h"
#include "ui/views/flame/hw-flame-layout.h"

/* Of a tree's axis: zooming in ends there. */
#define HW_FLAME_SHORTEST_SHARE 1e-9

/* It borrows everything, and at most one of the tree and the chart is set. */
typedef struct {
  HwCanvas *canvas;
  HwAnalysis *analysis;
  const HwCallTree *tree;
  const HwFlameChart *chart;
  double row_height;
  double padding; /* the height of all that is not a row */
} HwFlameView;

/* Fits the axis to the zoomed frame. Unless it must @show_all, a graph keeps showing the same part
 * of that frame while a recording grows. */
void hw_flame_scroll_update_axis (const HwFlameView *view, gboolean show_all, gboolean animate);

/* These zoom out, pan and scroll no further than they must. The second needs the matches. */
void hw_flame_scroll_to_box (const HwFlameView *view, const HwFlameBox *box);
void hw_flame_scroll_to_match (const HwFlameView *view);

/* A new question opens on its hot frames. They are followed while a recording grows, until the user
 * scrolls, and never under the pointer. *@placed is the last question, or NULL, and is replaced. */
void hw_flame_scroll_to_hot_frames (const HwFlameView *view, HwQuery **placed);
