/* Paints laid-out frames with cairo, on screen or into an image. One thread at a time. */
#pragma once

#include "ui/views/common/hw-style.h"
#include "ui/views/flame/hw-flame-layout.h"

typedef struct _HwFlamePainter HwFlamePainter;

/* One picture. It borrows all that it points to. */
typedef struct {
  HwProfile *profile;
  const HwDiff *diff; /* colours by change; may be NULL */
  HwSearch *search;   /* may be NULL */
  HwColourScheme scheme;
  HwPalette palette;

  double base;     /* the y of the root's outer edge */
  gboolean upward; /* rows go up from there, as in a flame; or else down */

  guint32 zoom_row;           /* the rows before it are only context, and are faded */
  const HwFlameBox *selected; /* these two may be NULL */
  const HwFlameBox *hovered;
} HwFlameScene;

/* Takes a reference to @context, whose font decides the height of a row. */
HwFlamePainter *hw_flame_painter_new (PangoContext *context);
void hw_flame_painter_free (HwFlamePainter *self);

/* Lets go of the profile that was last painted. */
void hw_flame_painter_forget (HwFlamePainter *self);

int hw_flame_painter_get_row_height (HwFlamePainter *self);
/* @cr must draw on a clear ARGB32 image, and be translated at most, by whole pixels. */
void hw_flame_painter_paint (HwFlamePainter *self, cairo_t *cr, const HwFlameScene *scene,
                             const GArray *boxes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwFlamePainter, hw_flame_painter_free)
