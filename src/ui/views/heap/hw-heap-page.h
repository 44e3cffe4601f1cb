/* The Heap page: a snapshot's types and dominators, and the paths that keep them alive. Main thread
 * only. */
#pragma once

#include "ui/views/flame/hw-flame-graph.h"

#define HW_TYPE_HEAP_PAGE (hw_heap_page_get_type ())
G_DECLARE_FINAL_TYPE (HwHeapPage, hw_heap_page, HW, HEAP_PAGE, GtkBox)

/* Borrows @analysis, as hw_analysis_watch() does. */
GtkWidget *hw_heap_page_new (HwAnalysis *analysis);
/* NULL until a snapshot has been shown. */
HwFlameGraph *hw_heap_page_get_graph (HwHeapPage *self);
