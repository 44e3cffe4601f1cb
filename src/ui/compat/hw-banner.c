#include "ui/compat/hw-banner.h"

struct _HwBanner {
  AdwBin parent_instance;
  GtkWidget *bar;
  GtkWidget *label;
  GtkWidget *button;
};

G_DEFINE_FINAL_TYPE (HwBanner, hw_banner, ADW_TYPE_BIN)

static guint button_clicked;

static void
emit_clicked (HwBanner *self)
{
  g_signal_emit (self, button_clicked, 0);
}

static void
hw_banner_class_init (HwBannerClass *klass)
{
  button_clicked = g_signal_new ("button-clicked", HW_TYPE_BANNER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

#if ADW_CHECK_VERSION(1, 3, 0)

static void
hw_banner_init (HwBanner *self)
{
  self->bar = adw_banner_new ("");
  adw_banner_set_use_markup (ADW_BANNER (self->bar), FALSE);
  g_signal_connect_swapped (self->bar, "button-clicked", G_CALLBACK (emit_clicked), self);
  adw_bin_set_child (ADW_BIN (self), self->bar);
}

void
hw_banner_set_title (HwBanner *self, const char *title)
{
  adw_banner_set_title (ADW_BANNER (self->bar), title);
}

void
hw_banner_set_button_label (HwBanner *self, const char *label)
{
  adw_banner_set_button_label (ADW_BANNER (self->bar), label);
}

void
hw_banner_set_revealed (HwBanner *self, gboolean revealed)
{
  adw_banner_set_revealed (ADW_BANNER (self->bar), revealed);
}

#else

/* A screen reader would find the button of a banner that is merely folded away. */
static void
hide_if_folded (GtkWidget *bar)
{
  gtk_widget_set_visible (bar, gtk_revealer_get_reveal_child (GTK_REVEALER (bar)));
}

static void
hw_banner_init (HwBanner *self)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);

  self->label = g_object_new (GTK_TYPE_LABEL, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                              "lines", 4, "ellipsize", PANGO_ELLIPSIZE_END, "justify",
                              GTK_JUSTIFY_CENTER, "hexpand", TRUE, NULL);
  self->button =
      g_object_new (GTK_TYPE_BUTTON, "use-underline", TRUE, "valign", GTK_ALIGN_CENTER, NULL);
  g_signal_connect_swapped (self->button, "clicked", G_CALLBACK (emit_clicked), self);
  gtk_widget_add_css_class (box, "banner");
  gtk_box_append (GTK_BOX (box), self->label);
  gtk_box_append (GTK_BOX (box), self->button);

  self->bar = g_object_new (GTK_TYPE_REVEALER, "child", box, "visible", FALSE, NULL);
  g_signal_connect (self->bar, "notify::child-revealed", G_CALLBACK (hide_if_folded), NULL);
  adw_bin_set_child (ADW_BIN (self), self->bar);
}

void
hw_banner_set_title (HwBanner *self, const char *title)
{
  gtk_label_set_text (GTK_LABEL (self->label), title);
}

void
hw_banner_set_button_label (HwBanner *self, const char *label)
{
  gtk_widget_set_visible (GTK_WIDGET (self->button), label != NULL);
  gtk_button_set_label (GTK_BUTTON (self->button), label != NULL ? label : "");
}

void
hw_banner_set_revealed (HwBanner *self, gboolean revealed)
{
  if (revealed)
    gtk_widget_set_visible (self->bar, TRUE);
  gtk_revealer_set_reveal_child (GTK_REVEALER (self->bar), revealed);
}

#endif
