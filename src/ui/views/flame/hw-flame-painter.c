#include "config.h"

#include "ui/views/flame/hw-flame-painter.h"

#include "ui/views/common/hw-labels.h"

#include <glib/gi18n.h>
#include <math.h>

#define ROW_PADDING 5
#define TEXT_INSET 5
#define RADIUS 3
#define ROUNDED_FROM 24 /* curves cost far more than boxes, and do not show on narrow frames */
#define GAP_FROM 3

typedef struct {
  HwColour colour;
  gboolean matched;
  char *label; /* NULL if it is the item's name */
} Style;

/* The image under a cairo context, and where the context's origin lies in it. */
typedef struct {
  guint8 *data;
  int stride;
  int width;
  int height;
  double left;
  double top;
  double scale;
} Pixels;

struct _HwFlamePainter {
  HwLabels *labels;

  /* The styles of the items seen so far, and what they were made for. */
  GHashTable *styles;
  HwProfile *profile;
  HwSearch *search;
  HwColourScheme scheme;
  gboolean dark;
};

static void
style_free (gpointer data)
{
  g_free (((Style *) data)->label);
  g_free (data);
}

void
hw_flame_painter_forget (HwFlamePainter *self)
{
  g_hash_table_remove_all (self->styles);
  g_clear_pointer (&self->profile, hw_profile_unref);
  g_clear_pointer (&self->search, hw_search_unref);
}

static void
check_styles (HwFlamePainter *self, const HwFlameScene *scene)
{
  if (self->profile == scene->profile && self->search == scene->search &&
      self->scheme == scene->scheme && self->dark == scene->palette.dark)
    return;

  hw_flame_painter_forget (self);
  self->profile = hw_profile_ref (scene->profile);
  self->search = scene->search ? hw_search_ref (scene->search) : NULL;
  self->scheme = scene->scheme;
  self->dark = scene->palette.dark;
}

static const Style *
get_style (HwFlamePainter *self, HwItem item)
{
  gpointer key = GSIZE_TO_POINTER ((gsize) item.row * HW_N_ITEM_KINDS + item.kind);
  Style *style = g_hash_table_lookup (self->styles, key);

  if (style == NULL) {
    style = g_new0 (Style, 1);
    style->colour = hw_colour_for_item (self->profile, item, self->scheme, self->dark);
    if (item.kind != HW_ITEM_FUNCTION)
      style->label = hw_dup_label (self->profile, item);
    else if (self->search != NULL)
      style->matched = hw_search_matches (self->search, hw_item_get_name (self->profile, item));
    g_hash_table_insert (self->styles, key, style);
  }
  return style;
}

/* Whole pixels keep edges sharp, and let cairo fill without working out coverage. */
static cairo_rectangle_t
place (const HwFlameScene *scene, const HwFlameBox *box, int row_height)
{
  double left = round (box->left);
  double width = fmax (round (box->right) - left, 1);
  double y = scene->upward ? scene->base - (box->row + 1.0) * row_height + 1
                           : scene->base + (double) box->row * row_height;

  return (cairo_rectangle_t){ left, y, width >= GAP_FROM ? width - 1 : width, row_height - 1 };
}

static void
fill (cairo_t *cr, cairo_rectangle_t area)
{
  if (area.width >= ROUNDED_FROM)
    hw_rounded_rectangle (cr, area.x, area.y, area.width, area.height, RADIUS);
  else
    cairo_rectangle (cr, area.x, area.y, area.width, area.height);
  cairo_fill (cr);
}

/* A dense graph has tens of thousands of narrow frames, and cairo takes longer to set up each fill
 * than it takes to write its pixels. Frames do not overlap, so there is nothing to blend with. */
static void
fill_pixels (const Pixels *pixels, cairo_rectangle_t area, HwColour colour, float alpha)
{
  guint32 value = (guint32) (alpha * 255) << 24 | (guint32) (colour.red * alpha * 255) << 16 |
                  (guint32) (colour.green * alpha * 255) << 8 |
                  (guint32) (colour.blue * alpha * 255);
  double x = pixels->left + area.x * pixels->scale;
  double y = pixels->top + area.y * pixels->scale;
  int left = (int) CLAMP (x, 0, pixels->width);
  int right = (int) CLAMP (x + area.width * pixels->scale, 0, pixels->width);
  int bottom = (int) CLAMP (y + area.height * pixels->scale, 0, pixels->height);

  for (int line = (int) CLAMP (y, 0, pixels->height); line < bottom; line++) {
    guint32 *pixel = (guint32 *) (pixels->data + (gsize) line * pixels->stride);

    for (int i = left; i < right; i++)
      pixel[i] = value;
  }
}

static void
outline (cairo_t *cr, cairo_rectangle_t area, double line_width)
{
  hw_rounded_rectangle (cr, area.x + line_width / 2 - 1, area.y + line_width / 2 - 1,
                        area.width + 2 - line_width, area.height + 2 - line_width, RADIUS);
  cairo_set_line_width (cr, line_width);
  cairo_stroke (cr);
}

static HwColour
get_fill (HwFlamePainter *self, const HwFlameScene *scene, const HwFlameBox *box, float *alpha)
{
  const GdkRGBA *ink = &scene->palette.foreground;
  float faded = self->dark ? 0.3F : 0.4F;
  const Style *style;

  if (!hw_flame_box_is_frame (box)) {
    *alpha = scene->palette.high_contrast ? 0.4F : 0.12F;
    return (HwColour){ ink->red, ink->green, ink->blue };
  }

  style = get_style (self, box->item);
  *alpha = !style->matched && (scene->search != NULL || box->row < scene->zoom_row) ? faded : 1;
  if (style->matched)
    return hw_colour_for_match (self->dark);
  if (scene->diff != NULL)
    return hw_colour_for_change (hw_diff_get_node_change (scene->diff, box->node), self->dark);
  return style->colour;
}

static gboolean
is_labelled (const HwFlameBox *box)
{
  return box->right - box->left > ROUNDED_FROM && hw_flame_box_is_frame (box);
}

static void
paint_unlabelled (HwFlamePainter *self, cairo_t *cr, const HwFlameScene *scene, const GArray *boxes,
                  int row_height)
{
  cairo_surface_t *image = cairo_get_target (cr);
  Pixels pixels = { cairo_image_surface_get_data (image), cairo_image_surface_get_stride (image),
                    cairo_image_surface_get_width (image), cairo_image_surface_get_height (image) };
  cairo_matrix_t matrix;
  double unused;

  cairo_get_matrix (cr, &matrix);
  cairo_surface_get_device_scale (image, &pixels.scale, &unused);
  pixels.left = matrix.x0 * pixels.scale;
  pixels.top = matrix.y0 * pixels.scale;

  cairo_surface_flush (image);
  for (guint i = 0; i < boxes->len; i++) {
    const HwFlameBox *box = &g_array_index (boxes, HwFlameBox, i);
    HwColour colour;
    float alpha;

    if (is_labelled (box))
      continue;
    colour = get_fill (self, scene, box, &alpha);
    fill_pixels (&pixels, place (scene, box, row_height), colour, alpha);
  }
  cairo_surface_mark_dirty (image);
}

/* After the name, where there is room for all of it. */
static void
mark_inlined (HwFlamePainter *self, cairo_t *cr, const HwFlameScene *scene, cairo_rectangle_t area,
              double used)
{
  const char *mark = _ ("inlined");
  double left = area.x + TEXT_INSET + used + 2 * TEXT_INSET;
  double room = area.x + area.width - 2 - left;
  double red, green, blue, alpha;

  if (used == 0 || hw_labels_measure (self->labels, mark) > room)
    return;
  cairo_pattern_get_rgba (cairo_get_source (cr), &red, &green, &blue, &alpha);
  cairo_set_source_rgba (cr, red, green, blue, scene->palette.high_contrast ? alpha : alpha * 0.65);
  hw_labels_draw_plain (self->labels, cr, mark, left, area.y + area.height / 2, room);
}

static void
paint_labelled (HwFlamePainter *self, cairo_t *cr, const HwFlameScene *scene, const HwFlameBox *box,
                cairo_rectangle_t area)
{
  const char *label = get_style (self, box->item)->label;
  float alpha;
  HwColour colour = get_fill (self, scene, box, &alpha);
  double used;

  hw_set_source_colour (cr, colour, alpha);
  fill (cr, area);
  if (scene->palette.high_contrast) {
    hw_set_source_rgba (cr, &scene->palette.foreground, 0.6);
    outline (cr, area, 1);
  }
  /* A faded frame is nearer to the background than to its colour. */
  if (alpha < 1)
    hw_set_source_rgba (cr, &scene->palette.foreground, scene->palette.high_contrast ? 1 : 0.85);
  else
    hw_set_source_colour (cr, hw_colour_for_text (self->dark), 1);
  used =
      hw_labels_draw (self->labels, cr, label ? label : hw_item_get_name (self->profile, box->item),
                      area.x + TEXT_INSET, area.y + area.height / 2, area.width - TEXT_INSET - 2);
  if (box->inlined)
    mark_inlined (self, cr, scene, area, used);
}

HwFlamePainter *
hw_flame_painter_new (PangoContext *context)
{
  HwFlamePainter *self = g_new0 (HwFlamePainter, 1);

  self->labels = hw_labels_new (context);
  self->styles = g_hash_table_new_full (NULL, NULL, NULL, style_free);
  return self;
}

void
hw_flame_painter_free (HwFlamePainter *self)
{
  hw_flame_painter_forget (self);
  g_hash_table_unref (self->styles);
  hw_labels_free (self->labels);
  g_free (self);
}

int
hw_flame_painter_get_row_height (HwFlamePainter *self)
{
  return hw_labels_prepare (self->labels) + ROW_PADDING;
}

void
hw_flame_painter_paint (HwFlamePainter *self, cairo_t *cr, const HwFlameScene *scene,
                        const GArray *boxes)
{
  int row_height = hw_flame_painter_get_row_height (self);

  /* It is NULL if the image could not be allocated. */
  if (cairo_image_surface_get_data (cairo_get_target (cr)) == NULL)
    return;

  check_styles (self, scene);
  paint_unlabelled (self, cr, scene, boxes, row_height);
  for (guint i = 0; i < boxes->len; i++) {
    const HwFlameBox *box = &g_array_index (boxes, HwFlameBox, i);

    if (is_labelled (box))
      paint_labelled (self, cr, scene, box, place (scene, box, row_height));
  }

  if (scene->hovered != NULL) {
    hw_set_source_rgba (cr, &scene->palette.foreground, self->dark ? 0.18 : 0.13);
    fill (cr, place (scene, scene->hovered, row_height));
  }
  if (scene->selected != NULL) {
    cairo_rectangle_t area = place (scene, scene->selected, row_height);

    /* White alone would not stand out from the fill. */
    if (self->dark && area.width > 2 * GAP_FROM) {
      hw_set_source_rgba (cr, &scene->palette.background, 1);
      outline (cr, area, 3);
    }
    hw_set_source_rgba (cr, &scene->palette.foreground, 1);
    outline (cr, area, 2);
  }
}
