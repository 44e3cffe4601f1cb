/* A flame graph as it was at one moment, to be drawn into a file on any thread. */
#pragma once

#include "ui/views/flame/hw-flame-painter.h"

typedef struct _HwFlameImage HwFlameImage;

/* Main thread only. One of @tree and @chart is NULL. Holds all that @scene points to, but leaves
 * out its selection and its place, and copies the font of @context. Fails if there is nothing to
 * draw in @viewport. */
HwFlameImage *hw_flame_image_new (HwCallTree *tree, HwFlameChart *chart, HwViewport viewport,
                                  const HwFlameScene *scene, PangoContext *context, GError **error);
void hw_flame_image_free (HwFlameImage *self);

/* Returns a new PNG with every row. */
GBytes *hw_flame_image_render_png (const HwFlameImage *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwFlameImage, hw_flame_image_free)
