/* Draws names in cairo, shortened to fit. Each is shaped once and cut by its glyphs, since shaping
 * hundreds of names again for every frame of a zoom would take most of the frame. Use it on the
 * thread that made its Pango context. */
#pragma once

#include <pango/pangocairo.h>

typedef struct _HwLabels HwLabels;

/* Takes a reference to @context, and follows changes to its font. */
HwLabels *hw_labels_new (PangoContext *context);
void hw_labels_free (HwLabels *self);

/* The height of a line, in pixels. Call it before each drawing, as it notices a new font. */
int hw_labels_prepare (HwLabels *self);

/* Returns the width of all of @text. */
double hw_labels_measure (HwLabels *self, const char *text);

/* Draws the longest form of @text that fits in @width, or nothing if that would say too little.
 * @y is the middle of the line. Returns the width used. */
double hw_labels_draw (HwLabels *self, cairo_t *cr, const char *text, double x, double y,
                       double width);
/* The same for text that is not a function's name, and is only ever cut at its end. */
double hw_labels_draw_plain (HwLabels *self, cairo_t *cr, const char *text, double x, double y,
                             double width);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwLabels, hw_labels_free)
