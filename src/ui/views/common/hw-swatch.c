#include "ui/views/common/hw-swatch.h"

#include "ui/views/common/hw-style.h"

#include <math.h>

struct _HwSwatch {
  GtkWidget parent_instance;

  GdkRGBA colour; /* transparent until it is set */
  double start;   /* of a span; otherwise negative */
  double share;
};

G_DEFINE_FINAL_TYPE (HwSwatch, hw_swatch, GTK_TYPE_WIDGET)

static void
hw_swatch_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  HwSwatch *self = HW_SWATCH (widget);
  float whole = (float) gtk_widget_get_width (widget);
  float width = ceilf (whole * (float) self->share);
  float x = gtk_widget_get_direction (widget) == GTK_TEXT_DIR_RTL ? whole - width : 0;
  GdkRGBA colour = self->colour;

  /* Time runs to the right in every language, and the briefest span can be seen. */
  if (self->start >= 0) {
    width = fmaxf (width, 2);
    x = fminf (floorf (whole * (float) self->start), whole - width);
  }
  if (colour.alpha == 0)
    gtk_style_context_get_color (gtk_widget_get_style_context (widget), &colour);
  gtk_snapshot_append_color (snapshot, &colour,
                             &GRAPHENE_RECT_INIT (x, 0, width, gtk_widget_get_height (widget)));
}

static void
hw_swatch_class_init (HwSwatchClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->snapshot = hw_swatch_snapshot;
  gtk_widget_class_set_css_name (widget_class, "swatch");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_PRESENTATION);
}

static void
hw_swatch_init (HwSwatch *self)
{
  self->start = -1;
  self->share = 1;
  gtk_widget_set_valign (GTK_WIDGET (self), GTK_ALIGN_CENTER);
  gtk_widget_set_overflow (GTK_WIDGET (self), GTK_OVERFLOW_HIDDEN);
}

GtkWidget *
hw_swatch_new (void)
{
  return g_object_new (HW_TYPE_SWATCH, NULL);
}

GtkWidget *
hw_swatch_new_bar (void)
{
  GtkWidget *bar = hw_swatch_new ();

  gtk_widget_add_css_class (bar, "bar");
  return bar;
}

void
hw_swatch_set_colour (HwSwatch *self, HwColour colour)
{
  self->colour = (GdkRGBA){ colour.red, colour.green, colour.blue, 1 };
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
hw_swatch_set_span (HwSwatch *self, double start, double share)
{
  self->start = fmax (start, 0);
  hw_swatch_set_share (self, share);
}

void
hw_swatch_set_share (HwSwatch *self, double share)
{
  self->share = fmin (fabs (share), 1);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}
