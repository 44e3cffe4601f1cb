/* The base of the flame graph and the timeline: a cairo drawing that zooms and pans sideways and
 * scrolls up and down inside a GtkScrolledWindow. It redraws only when something changes.
 * Main thread only. */
#pragma once

#include "ui/views/common/hw-viewport.h"

#include <gtk/gtk.h>

#define HW_TYPE_CANVAS (hw_canvas_get_type ())
G_DECLARE_DERIVABLE_TYPE (HwCanvas, hw_canvas, HW, CANVAS, GtkWidget)

struct _HwCanvasClass {
  GtkWidgetClass parent_class;

  /* @cr draws on a clear ARGB32 image. */
  void (*draw) (HwCanvas *self, cairo_t *cr);
  /* The width or the font has changed. */
  void (*resized) (HwCanvas *self);
  /* The user has zoomed or panned. */
  void (*moved) (HwCanvas *self);
  void (*click) (HwCanvas *self, double x, double y, int n_clicks, GdkModifierType modifiers);
  /* Returns new markup for a tooltip, or NULL. */
  char *(*describe) (HwCanvas *self, double x, double y);
  /* The point is negative if the menu was asked for with a key. */
  void (*show_menu) (HwCanvas *self, double x, double y);
  /* Returns whether it used the key. */
  gboolean (*key) (HwCanvas *self, guint keyval, GdkModifierType modifiers);
  /* Offers a drag of the primary button, from @start_x, before it pans. Returns whether it is
   * used. May be NULL. */
  gboolean (*drag) (HwCanvas *self, double start_x, double x, gboolean is_first);
};

/* Sets what there is to see, and the part of it to show. @shortest limits zooming in. */
void hw_canvas_set_axis (HwCanvas *self, HwViewport bounds, double shortest, HwViewport viewport,
                         gboolean animate);
/* Shows another part, as if the user had zoomed or panned there. */
void hw_canvas_move_to (HwCanvas *self, HwViewport viewport, gboolean animate);
HwViewport hw_canvas_get_bounds (HwCanvas *self);
/* What to draw now, and where that will end up when an animation is over. */
HwViewport hw_canvas_get_viewport (HwCanvas *self);
HwViewport hw_canvas_get_target (HwCanvas *self);

/* The axis starts @width pixels from the left edge. */
void hw_canvas_set_gutter (HwCanvas *self, double width);

/* The scroll offset counts from the top, or else from the bottom, and stays as the content grows.
 */
void hw_canvas_set_content (HwCanvas *self, double height, gboolean from_bottom);
double hw_canvas_get_offset (HwCanvas *self);
/* Scrolls just far enough to show from @start to @end, which count as the offset does. */
void hw_canvas_scroll_to (HwCanvas *self, double start, double end);
/* Shows that stretch at the least offset, whatever the size, until anything else scrolls. */
void hw_canvas_set_home (HwCanvas *self, double start, double end);
void hw_canvas_leave_home (HwCanvas *self);
gboolean hw_canvas_is_at_home (HwCanvas *self);

/* Returns whether the pointer is over @self, and where. */
gboolean hw_canvas_get_pointer (HwCanvas *self, double *x, double *y);

/* Tells assistive technology the name and the value of what is selected. */
void hw_canvas_expose_selection (HwCanvas *self, const char *name, const char *value);
