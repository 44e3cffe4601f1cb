/* A patch of colour: a dot beside a name, or a bar that shows a share. Main thread only. */
#pragma once

#include "engine/query/hw-colour.h"

#include <gtk/gtk.h>

#define HW_TYPE_SWATCH (hw_swatch_get_type ())
G_DECLARE_FINAL_TYPE (HwSwatch, hw_swatch, HW, SWATCH, GtkWidget)

/* A dot. With the style class "bar" it is a bar, in the colour of its text until one is set. */
GtkWidget *hw_swatch_new (void);
GtkWidget *hw_swatch_new_bar (void);
void hw_swatch_set_colour (HwSwatch *self, HwColour colour);
/* How much of the width is filled; the sign makes no difference. */
void hw_swatch_set_share (HwSwatch *self, double share);
/* Fills @share of the width from @start on, which is a share too. */
void hw_swatch_set_span (HwSwatch *self, double start, double share);
