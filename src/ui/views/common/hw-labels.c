#include "ui/views/common/hw-labels.h"

#include "engine/query/hw-text.h"

#include <math.h>

#define MAX_LABELS 4000
#define MAX_CHARS 300
#define FEWEST_GLYPHS 2
#define FEWEST_CLASS_GLYPHS 3
#define NARROW_CHAR 0.25 /* of a line's height; names average about 0.4 */

typedef struct {
  PangoLayout *layout;
  int width; /* in Pango units */
} Shaped;

typedef struct {
  Shaped forms[HW_N_NAME_FORMS];
  guint16 n_chars[HW_N_NAME_FORMS]; /* 0 until counted */
} Label;

struct _HwLabels {
  PangoContext *context;
  guint serial;
  GHashTable *labels; /* text to Label */
  GQueue ages;        /* its keys, oldest first */
  Shaped ellipsis;
  int height;
  int baseline;
};

static void
label_free (gpointer data)
{
  Label *label = data;

  for (guint i = 0; i < HW_N_NAME_FORMS; i++)
    g_clear_object (&label->forms[i].layout);
  g_free (label);
}

static Shaped
shape (HwLabels *self, const char *text)
{
  Shaped shaped = { pango_layout_new (self->context) };

  pango_layout_set_single_paragraph_mode (shaped.layout, TRUE);
  pango_layout_set_text (shaped.layout, text, -1);
  pango_layout_get_size (shaped.layout, &shaped.width, NULL);
  return shaped;
}

static Label *
get_label (HwLabels *self, const char *text)
{
  Label *label = g_hash_table_lookup (self->labels, text);

  if (label == NULL) {
    /* One at a time, since emptying the cache at once would stall a frame. */
    if (self->ages.length >= MAX_LABELS)
      g_hash_table_remove (self->labels, g_queue_pop_head (&self->ages));
    label = g_new0 (Label, 1);
    g_queue_push_tail (&self->ages, g_strdup (text));
    g_hash_table_insert (self->labels, g_queue_peek_tail (&self->ages), label);
  }
  return label;
}

static const Shaped *
get_form (HwLabels *self, Label *label, const char *text, HwNameForm form)
{
  g_autofree char *shortened = NULL;
  g_autofree char *printable = NULL;

  if (label->forms[form].layout != NULL)
    return &label->forms[form];

  shortened = hw_text_shorten (text, form);
  printable = hw_text_printable (shortened);
  if (g_utf8_strlen (printable, -1) > MAX_CHARS)
    *g_utf8_offset_to_pointer (printable, MAX_CHARS) = '\0';

  for (guint i = 0; i < HW_N_NAME_FORMS; i++) {
    Shaped same = label->forms[i];

    if (same.layout != NULL && g_str_equal (pango_layout_get_text (same.layout), printable)) {
      label->forms[form] = (Shaped){ g_object_ref (same.layout), same.width };
      return &label->forms[form];
    }
  }
  label->forms[form] = shape (self, printable);
  return &label->forms[form];
}

/* Whether a form has so many characters that it is not worth shaping to see if it fits. */
static gboolean
is_hopeless (HwLabels *self, Label *label, const char *text, HwNameForm form, double width)
{
  if (label->n_chars[form] == 0) {
    g_autofree char *shortened = hw_text_shorten (text, form);

    label->n_chars[form] = (guint16) CLAMP (g_utf8_strlen (shortened, -1), 1, MAX_CHARS);
  }
  return label->n_chars[form] * self->height * NARROW_CHAR > width;
}

/* Draws the glyphs that fit in @room, and returns their width. Both are in Pango units. */
static int
draw_glyphs (cairo_t *cr, const Shaped *shaped, double x, double y, int room, int fewest)
{
  int used = 0;

  for (GSList *l = pango_layout_get_line_readonly (shaped->layout, 0)->runs; l; l = l->next) {
    PangoGlyphItem *run = l->data;
    PangoGlyphString glyphs = *run->glyphs;
    int width = 0;
    int n = 0;

    while (n < glyphs.num_glyphs && used + width + glyphs.glyphs[n].geometry.width <= room)
      width += glyphs.glyphs[n++].geometry.width;
    if (used == 0 && n < MIN (fewest, glyphs.num_glyphs))
      break;

    glyphs.num_glyphs = n;
    cairo_move_to (cr, x + pango_units_to_double (used), y);
    pango_cairo_show_glyph_string (cr, run->item->analysis.font, &glyphs);
    used += width;
    if (n < run->glyphs->num_glyphs)
      break;
  }
  cairo_new_path (cr);
  return used;
}

HwLabels *
hw_labels_new (PangoContext *context)
{
  HwLabels *self = g_new0 (HwLabels, 1);

  self->context = g_object_ref (context);
  self->labels = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, label_free);
  return self;
}

void
hw_labels_free (HwLabels *self)
{
  g_hash_table_unref (self->labels);
  g_queue_clear (&self->ages);
  g_clear_object (&self->ellipsis.layout);
  g_object_unref (self->context);
  g_free (self);
}

int
hw_labels_prepare (HwLabels *self)
{
  if (self->serial != pango_context_get_serial (self->context)) {
    self->serial = pango_context_get_serial (self->context);
    g_hash_table_remove_all (self->labels);
    g_queue_clear (&self->ages);
    g_clear_object (&self->ellipsis.layout);
    self->ellipsis = shape (self, "…");
    pango_layout_get_pixel_size (self->ellipsis.layout, NULL, &self->height);
    self->baseline = PANGO_PIXELS (pango_layout_get_baseline (self->ellipsis.layout));
  }
  return self->height;
}

double
hw_labels_measure (HwLabels *self, const char *text)
{
  return pango_units_to_double (get_form (self, get_label (self, text), text, HW_NAME_FULL)->width);
}

/* Draws what fits of the class before a bare name that needs it, and returns the width. */
static int
draw_class (HwLabels *self, cairo_t *cr, const char *text, double x, double baseline, int room)
{
  Label *label = get_label (self, text);
  const Shaped *bare = &label->forms[HW_NAME_BARE];
  int used;

  if (!hw_text_needs_class (pango_layout_get_text (bare->layout)))
    return 0;
  used = draw_glyphs (cr, get_form (self, label, text, HW_NAME_NO_NAMESPACES), x, baseline,
                      room - bare->width - self->ellipsis.width, FEWEST_CLASS_GLYPHS);
  if (used > 0)
    used += draw_glyphs (cr, &self->ellipsis, x + pango_units_to_double (used), baseline, room, 0);
  return used;
}

static double
draw (HwLabels *self, cairo_t *cr, const char *text, double x, double y, double width,
      HwNameForm shortest)
{
  int room = pango_units_from_double (fmin (width, G_MAXINT16));
  double baseline = round (y - self->height / 2.0) + self->baseline;
  const Shaped *shaped = NULL;
  Label *label;
  int used;

  if (width < self->height)
    return 0;

  x = round (x);
  label = get_label (self, text);
  for (HwNameForm form = 0; form <= shortest; form++) {
    if (form < shortest && is_hopeless (self, label, text, form, width))
      continue;
    shaped = get_form (self, label, text, form);
    if (shaped->width > room)
      continue;
    /* The form before may have been passed over unmeasured, and be the same. */
    used = form == HW_NAME_BARE && get_form (self, label, text, HW_NAME_NO_NAMESPACES)->width > room
               ? draw_class (self, cr, text, x, baseline, room)
               : 0;
    used += draw_glyphs (cr, shaped, x + pango_units_to_double (used), baseline, G_MAXINT, 0);
    return pango_units_to_double (used);
  }

  used = draw_glyphs (cr, shaped, x, baseline, room - self->ellipsis.width, FEWEST_GLYPHS);
  if (used > 0)
    used += draw_glyphs (cr, &self->ellipsis, x + pango_units_to_double (used), baseline, room, 0);
  return pango_units_to_double (used);
}

double
hw_labels_draw (HwLabels *self, cairo_t *cr, const char *text, double x, double y, double width)
{
  return draw (self, cr, text, x, y, width, HW_NAME_BARE);
}

double
hw_labels_draw_plain (HwLabels *self, cairo_t *cr, const char *text, double x, double y,
                      double width)
{
  return draw (self, cr, text, x, y, width, HW_NAME_FULL);
}
