#include "config.h"

#include "ui/views/memory/hw-heap-plot.h"

#include "ui/views/common/hw-labels.h"
#include "ui/views/common/hw-ruler.h"
#include "ui/views/common/hw-style.h"

#include <glib/gi18n.h>
#include <math.h>

#define HEIGHT 190
#define GAP 6
#define MOST_STEPS 4      /* up the axis of bytes */
#define LINES_FOR_LABEL 5 /* the room for a time, in heights of a line */

struct _HwHeapPlot {
  GtkDrawingArea parent_instance;

  HwMemoryUse *use;
  HwLabels *labels;
  guint32 picked; /* a point, or HW_NONE */

  /* As it was last drawn. */
  double left, right, top, bottom;
  double ceiling; /* bytes */
};

G_DEFINE_FINAL_TYPE (HwHeapPlot, hw_heap_plot, GTK_TYPE_DRAWING_AREA)

static guint moved_signal;

HwColour
hw_heap_plot_get_colour (const HwHeapChart *chart, guint32 layer, gboolean dark)
{
  return chart->layers[layer].item.kind == HW_ITEM_ROOT ? hw_colour_for_kind (HW_CODE_MARKER, dark)
                                                        : hw_colour_for_series (layer, dark);
}

static gint64
get_span (const HwHeapChart *chart)
{
  return MAX (chart->points[chart->n_points - 1].time - chart->points->time, 1);
}

static double
get_x (HwHeapPlot *self, gint64 time)
{
  const HwHeapChart *chart = &self->use->chart;

  return self->left +
         (self->right - self->left) * hw_share (time - chart->points->time, get_span (chart));
}

static double
get_y (HwHeapPlot *self, double bytes)
{
  return self->bottom - (self->bottom - self->top) * CLAMP (bytes / self->ceiling, 0, 1);
}

static double
sum_layers (const HwHeapPoint *point, guint32 n_layers)
{
  double sum = 0;

  for (guint32 i = 0; i < n_layers; i++)
    sum += (double) point->held[i];
  return sum;
}

/* A power of two, which reads as a round number. */
static double
choose_step (gint64 highest)
{
  return exp2 (ceil (log2 (MAX ((double) highest / MOST_STEPS, 1))));
}

static char *
dup_bytes (double bytes)
{
  return hw_text_bytes ((gint64) MIN (bytes, 0x1p62), HW_TEXT_LOCAL);
}

static void
draw_byte_axis (HwHeapPlot *self, cairo_t *cr, const HwPalette *palette)
{
  double step = choose_step (self->use->chart.highest);
  int n_steps = MAX ((int) ceil ((double) self->use->chart.highest / step), 1);

  self->ceiling = n_steps * step;
  self->left = 0;
  for (int i = 0; i <= n_steps; i++) {
    g_autofree char *text = dup_bytes (i * step);

    self->left = MAX (self->left, ceil (hw_labels_measure (self->labels, text)) + GAP);
  }
  for (int i = 0; i <= n_steps; i++) {
    g_autofree char *text = dup_bytes (i * step);
    double y = round (get_y (self, i * step));

    hw_set_source_rgba (cr, &palette->foreground, palette->high_contrast ? 1 : 0.7);
    hw_labels_draw_plain (self->labels, cr, text,
                          self->left - GAP - hw_labels_measure (self->labels, text), y, self->left);
    hw_set_source_rgba (cr, &palette->foreground, palette->high_contrast ? 0.5 : 0.12);
    cairo_rectangle (cr, self->left, y, self->right - self->left, 1);
    cairo_fill (cr);
  }
}

static void
draw_time_axis (HwHeapPlot *self, cairo_t *cr, const HwPalette *palette, int line)
{
  const HwHeapChart *chart = &self->use->chart;
  gint64 start = chart->points->time;
  gint64 step = hw_ruler_choose_step ((double) get_span (chart) * LINES_FOR_LABEL * line /
                                      MAX (self->right - self->left, LINES_FOR_LABEL * line));

  hw_set_source_rgba (cr, &palette->foreground, palette->high_contrast ? 1 : 0.7);
  for (gint64 time = (start + step - 1) / step * step; time <= start + get_span (chart);
       time += step) {
    g_autofree char *text = hw_ruler_dup_label (time, step);
    double width = hw_labels_measure (self->labels, text);
    double x = round (get_x (self, time));

    cairo_rectangle (cr, MIN (x, self->right - 1), self->bottom, 1, GAP / 2.0);
    cairo_fill (cr);
    hw_labels_draw_plain (self->labels, cr, text, MIN (x - width / 2, self->right - width),
                          self->bottom + GAP / 2.0 + line / 2.0, width + 1);
  }
}

/* Each is filled down to the axis, the highest first, so that no seam shows between two. */
static void
draw_layers (HwHeapPlot *self, cairo_t *cr, const HwPalette *palette)
{
  const HwHeapChart *chart = &self->use->chart;

  for (guint32 layer = chart->n_layers; layer-- > 0;) {
    cairo_move_to (cr, self->left, self->bottom);
    for (guint32 i = 0; i < chart->n_points; i++)
      cairo_line_to (cr, get_x (self, chart->points[i].time),
                     get_y (self, sum_layers (&chart->points[i], layer + 1)));
    cairo_line_to (cr, self->right, self->bottom);
    hw_set_source_colour (cr, hw_heap_plot_get_colour (chart, layer, palette->dark), 1);
    cairo_fill_preserve (cr);
    hw_set_source_rgba (cr, &palette->foreground, palette->high_contrast);
    cairo_stroke (cr);
  }
}

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer unused)
{
  HwHeapPlot *self = HW_HEAP_PLOT (area);
  HwPalette palette = hw_palette_of (GTK_WIDGET (self));
  int line = hw_labels_prepare (self->labels);

  if (self->use == NULL)
    return;

  self->right = width;
  self->top = line / 2.0;
  self->bottom = height - line - GAP;
  cairo_set_line_width (cr, 1);
  draw_byte_axis (self, cr, &palette);
  draw_layers (self, cr, &palette);
  draw_time_axis (self, cr, &palette, line);

  if (self->picked != HW_NONE) {
    hw_set_source_rgba (cr, &palette.foreground, 0.8);
    cairo_rectangle (cr, MIN (round (get_x (self, hw_heap_plot_get_point (self)->time)), width - 1),
                     self->top, 1, self->bottom - self->top);
    cairo_fill (cr);
  }
}

static void
pick (HwHeapPlot *self, guint32 point)
{
  if (point == self->picked)
    return;
  self->picked = point;
  gtk_widget_queue_draw (GTK_WIDGET (self));
  g_signal_emit (self, moved_signal, 0);
}

static void
pointer_moved (HwHeapPlot *self, double x, double y)
{
  guint32 nearest = 0;

  if (self->use == NULL)
    return;
  for (guint32 i = 1; i < self->use->chart.n_points; i++) {
    const HwHeapPoint *points = self->use->chart.points;

    if (fabs (get_x (self, points[i].time) - x) <
        fabs (get_x (self, points[nearest].time) - x) - 0.5)
      nearest = i;
  }
  pick (self, nearest);
}

static void
left (HwHeapPlot *self)
{
  pick (self, HW_NONE);
}

static gboolean
key_pressed (HwHeapPlot *self, guint keyval)
{
  guint32 last;

  if (self->use == NULL)
    return FALSE;

  last = self->use->chart.n_points - 1;
  if (keyval == GDK_KEY_Left)
    pick (self, CLAMP (self->picked, 1, last + 1) - 1);
  else if (keyval == GDK_KEY_Right)
    pick (self, MIN (self->picked + 1, last));
  else if (keyval == GDK_KEY_Home || keyval == GDK_KEY_End)
    pick (self, keyval == GDK_KEY_Home ? 0 : last);
  else
    return FALSE;
  return TRUE;
}

static void
hw_heap_plot_finalize (GObject *object)
{
  g_clear_pointer (&HW_HEAP_PLOT (object)->use, hw_memory_use_unref);
  hw_labels_free (HW_HEAP_PLOT (object)->labels);
  G_OBJECT_CLASS (hw_heap_plot_parent_class)->finalize (object);
}

static void
hw_heap_plot_class_init (HwHeapPlotClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = hw_heap_plot_finalize;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "heapplot");
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (klass), GTK_ACCESSIBLE_ROLE_IMG);
  moved_signal = g_signal_new ("moved", HW_TYPE_HEAP_PLOT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 0);
}

static void
hw_heap_plot_init (HwHeapPlot *self)
{
  GtkEventController *motion = gtk_event_controller_motion_new ();
  GtkEventController *focus = gtk_event_controller_focus_new ();
  GtkEventController *keys = gtk_event_controller_key_new ();

  self->picked = HW_NONE;
  self->labels = hw_labels_new (gtk_widget_get_pango_context (GTK_WIDGET (self)));
  g_signal_connect_swapped (motion, "motion", G_CALLBACK (pointer_moved), self);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (left), self);
  g_signal_connect_swapped (focus, "leave", G_CALLBACK (left), self);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (key_pressed), self);
  gtk_widget_add_controller (GTK_WIDGET (self), motion);
  gtk_widget_add_controller (GTK_WIDGET (self), focus);
  gtk_widget_add_controller (GTK_WIDGET (self), keys);
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self), draw, NULL, NULL);
  hw_widget_set_label (self, _ ("Heap Over Time"));
}

HwHeapPlot *
hw_heap_plot_new (void)
{
  return g_object_new (HW_TYPE_HEAP_PLOT, "content-height", HEIGHT, "content-width", HEIGHT,
                       "hexpand", TRUE, "focusable", TRUE, NULL);
}

void
hw_heap_plot_set (HwHeapPlot *self, HwMemoryUse *use)
{
  g_autoptr (HwMemoryUse) old = self->use;

  self->use = hw_memory_use_ref (use);
  if (self->picked >= use->chart.n_points)
    self->picked = HW_NONE;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

const HwHeapPoint *
hw_heap_plot_get_point (HwHeapPlot *self)
{
  return self->picked != HW_NONE ? &self->use->chart.points[self->picked] : NULL;
}
