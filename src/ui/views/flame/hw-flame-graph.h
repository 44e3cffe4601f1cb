/* The flame graph of an analysis, or its flame chart if the option "by-time" is set. Main thread
 * only. */
#pragma once

#include "ui/analysis/hw-analysis.h"
#include "ui/views/common/hw-canvas.h"
#include "ui/views/flame/hw-flame-image.h"

#define HW_TYPE_FLAME_GRAPH (hw_flame_graph_get_type ())
G_DECLARE_FINAL_TYPE (HwFlameGraph, hw_flame_graph, HW, FLAME_GRAPH, HwCanvas)

/* Borrows @analysis, as hw_analysis_watch() does. */
GtkWidget *hw_flame_graph_new (HwAnalysis *analysis);
/* Replaces the menu of a frame. @name is static, and an id in hw-menus.ui. */
void hw_flame_graph_set_menu (HwFlameGraph *self, const char *name);

/* Finds where the widest frame in view that is called @name is drawn. */
gboolean hw_flame_graph_locate (HwFlameGraph *self, const char *name, graphene_rect_t *area);

/* Returns a new image of what is in view from side to side. */
HwFlameImage *hw_flame_graph_capture (HwFlameGraph *self, GError **error);
