/* A heap's dominator tree as a flame graph. Main thread only.
 *
 * The tree is a profile of its own, so the graph has an analysis of its own. That follows the
 * search of the session's, and hands back the selected type. */
#pragma once

#include "ui/views/flame/hw-flame-graph.h"

#include <adwaita.h>

#define HW_TYPE_HEAP_FLAME (hw_heap_flame_get_type ())
G_DECLARE_FINAL_TYPE (HwHeapFlame, hw_heap_flame, HW, HEAP_FLAME, AdwBin)

/* Borrows @analysis, as hw_analysis_watch() does. */
GtkWidget *hw_heap_flame_new (HwAnalysis *analysis);
/* Takes up the analysis's latest result and options, even while @self is hidden. */
void hw_heap_flame_update (HwHeapFlame *self);
/* NULL before the first result. */
HwFlameGraph *hw_heap_flame_get_graph (HwHeapFlame *self);
