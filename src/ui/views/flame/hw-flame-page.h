/* The flame graph with its switches, legend and empty states. Main thread only. */
#pragma once

#include "ui/views/flame/hw-flame-graph.h"

#define HW_TYPE_FLAME_PAGE (hw_flame_page_get_type ())
G_DECLARE_FINAL_TYPE (HwFlamePage, hw_flame_page, HW, FLAME_PAGE, GtkBox)

GtkWidget *hw_flame_page_new (HwAnalysis *analysis);
HwFlameGraph *hw_flame_page_get_graph (HwFlamePage *self);
