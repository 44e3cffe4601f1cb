/* Draws the heap over time, stacked by call site, between two axes. The arrow keys and the pointer
 * pick a moment. Main thread only. */
#pragma once

#include "engine/query/hw-colour.h"
#include "engine/query/hw-memory-use.h"

#include <gtk/gtk.h>

#define HW_TYPE_HEAP_PLOT (hw_heap_plot_get_type ())
G_DECLARE_FINAL_TYPE (HwHeapPlot, hw_heap_plot, HW, HEAP_PLOT, GtkDrawingArea)

/* It emits "moved" when the moment changes. */
HwHeapPlot *hw_heap_plot_new (void);
/* Takes a reference to @use, whose chart has points. */
void hw_heap_plot_set (HwHeapPlot *self, HwMemoryUse *use);
/* The moment that is picked, or NULL. It belongs to the result. */
const HwHeapPoint *hw_heap_plot_get_point (HwHeapPlot *self);

HwColour hw_heap_plot_get_colour (const HwHeapChart *chart, guint32 layer, gboolean dark);
