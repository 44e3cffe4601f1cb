#include "config.h"

#include "ui/views/flame/hw-flame-image.h"

#include "engine/base/hw-error.h"

#include <glib/gi18n.h>

#define MARGIN 6
#define WIDTH 1600
#define MAX_HEIGHT 16000

struct _HwFlameImage {
  HwCallTree *tree;
  HwFlameChart *chart;
  HwDiff *diff;
  HwViewport viewport;
  HwFlameScene scene; /* owns its search */

  PangoFontDescription *font;
  cairo_font_options_t *font_options; /* may be NULL */
  double resolution;
};

/* Returns the number of rows. */
static guint32
lay_out (const HwFlameImage *self, guint32 last_row, GArray *boxes)
{
  HwFlameWindow window = { self->viewport, WIDTH - 2 * MARGIN, 0, last_row };

  if (self->chart != NULL)
    return hw_flame_layout_chart (self->chart, &window, boxes);
  return self->tree != NULL ? hw_flame_layout_tree (self->tree, &window, boxes) : 0;
}

HwFlameImage *
hw_flame_image_new (HwCallTree *tree, HwFlameChart *chart, HwViewport viewport,
                    const HwFlameScene *scene, PangoContext *context, GError **error)
{
  const cairo_font_options_t *font_options = pango_cairo_context_get_font_options (context);
  g_autoptr (GArray) roots = g_array_new (FALSE, FALSE, sizeof (HwFlameBox));
  g_autoptr (HwFlameImage) self = g_new (HwFlameImage, 1);

  *self = (HwFlameImage){
    .tree = tree != NULL ? hw_call_tree_ref (tree) : NULL,
    .chart = chart != NULL ? hw_flame_chart_ref (chart) : NULL,
    .diff = scene->diff != NULL ? hw_diff_ref ((HwDiff *) scene->diff) : NULL,
    .viewport = viewport,
    .scene = *scene,
    .font = pango_font_description_copy (pango_context_get_font_description (context)),
    .font_options = font_options != NULL ? cairo_font_options_copy (font_options) : NULL,
    .resolution = pango_cairo_context_get_resolution (context),
  };
  self->scene.selected = self->scene.hovered = NULL;
  if (scene->search != NULL)
    hw_search_ref (scene->search);

  lay_out (self, 0, roots);
  if (roots->len > 0)
    return g_steal_pointer (&self);
  g_set_error_literal (error, HW_ERROR, HW_ERROR_FAILED,
                       _ ("The flame graph is empty. Choose a range or threads with samples."));
  return NULL;
}

void
hw_flame_image_free (HwFlameImage *self)
{
  g_clear_pointer (&self->tree, hw_call_tree_unref);
  g_clear_pointer (&self->chart, hw_flame_chart_unref);
  g_clear_pointer (&self->diff, hw_diff_unref);
  g_clear_pointer (&self->scene.search, hw_search_unref);
  g_clear_pointer (&self->font_options, cairo_font_options_destroy);
  pango_font_description_free (self->font);
  g_free (self);
}

/* Pango's objects belong to one thread, and each thread has a default font map of its own. */
static HwFlamePainter *
make_painter (const HwFlameImage *self)
{
  PangoContext *context = pango_font_map_create_context (pango_cairo_font_map_get_default ());
  HwFlamePainter *painter;

  pango_context_set_font_description (context, self->font);
  pango_cairo_context_set_font_options (context, self->font_options);
  pango_cairo_context_set_resolution (context, self->resolution);
  painter = hw_flame_painter_new (context);
  g_object_unref (context);
  return painter;
}

static cairo_surface_t *
draw (const HwFlameImage *self)
{
  g_autoptr (GArray) boxes = g_array_new (FALSE, FALSE, sizeof (HwFlameBox));
  g_autoptr (HwFlamePainter) painter = make_painter (self);
  int row_height = hw_flame_painter_get_row_height (painter);
  int height = (int) lay_out (self, MAX_HEIGHT / row_height, boxes) * row_height + 2 * MARGIN;
  cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, WIDTH, height);
  cairo_t *cr = cairo_create (surface);
  HwFlameScene scene = self->scene;

  scene.base = scene.upward ? height - MARGIN : MARGIN;
  cairo_translate (cr, MARGIN, 0);
  hw_flame_painter_paint (painter, cr, &scene, boxes);
  cairo_set_operator (cr, CAIRO_OPERATOR_DEST_OVER);
  hw_set_source_rgba (cr, &scene.palette.background, 1);
  cairo_paint (cr);
  cairo_destroy (cr);
  return surface;
}

static cairo_status_t
append_bytes (void *array, const unsigned char *data, unsigned int length)
{
  g_byte_array_append (array, data, length);
  return CAIRO_STATUS_SUCCESS;
}

GBytes *
hw_flame_image_render_png (const HwFlameImage *self, GError **error)
{
  g_autoptr (GByteArray) png = g_byte_array_new ();
  cairo_surface_t *surface = draw (self);
  cairo_status_t status = cairo_surface_write_to_png_stream (surface, append_bytes, png);

  cairo_surface_destroy (surface);
  if (status != CAIRO_STATUS_SUCCESS) {
    g_set_error (error, HW_ERROR, HW_ERROR_FAILED, _ ("Cannot draw the flame graph: %s"),
                 cairo_status_to_string (status));
    return NULL;
  }
  return g_byte_array_free_to_bytes (g_steal_pointer (&png));
}
