/* The flame graph with its switches, legend and empty states. Main thread only. */
#pragma once

#include "ui/views/flame/hw-flame-graph.h"

#define HW_TYPE_FLAME_PAGE (hw_flame_page_get_type ())
G_DECLARE_FINAL_TYPE (HwFlamePage, hw_flame_page, HW, FLAME_PAGE, GtkBox)

/* Borrows @analysis, as hw_analysis_watch() does. */
GtkWidget *hw_flame_page_new (HwAnalysis *analysis);
/* It belongs to @self. */
HwFlameGraph *hw_flame_page_get_graph (HwFlamePage *self);
