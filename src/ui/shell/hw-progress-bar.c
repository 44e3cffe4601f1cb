#include "ui/shell/hw-progress-bar.h"

#define UPDATE_MS 150

struct _HwProgressBar {
  AdwBin parent_instance;
  HwFileJob *job;
  guint timer;

  GtkLabel *label;
  GtkProgressBar *bar;
};

G_DEFINE_FINAL_TYPE (HwProgressBar, hw_progress_bar, ADW_TYPE_BIN)

static gboolean
update (gpointer data)
{
  HwProgressBar *self = data;
  double fraction = hw_file_job_get_fraction (self->job);
  gboolean animate;

  /* GTK moves a pulse even when animations are off, and without it the bar has nothing to say. */
  g_object_get (gtk_widget_get_settings (data), "gtk-enable-animations", &animate, NULL);
  if (fraction < 0 && animate)
    gtk_progress_bar_pulse (self->bar);
  else
    gtk_progress_bar_set_fraction (self->bar, MAX (fraction, 0));
  gtk_widget_set_visible (GTK_WIDGET (self->bar), fraction >= 0 || animate);
  gtk_widget_set_visible (GTK_WIDGET (self), TRUE);
  return G_SOURCE_CONTINUE;
}

static void
cancel (HwProgressBar *self)
{
  if (self->job != NULL)
    hw_file_job_cancel (self->job);
}

static void
hw_progress_bar_class_init (HwProgressBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/hotwick/Hotwick/shell/hw-progress-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, HwProgressBar, label);
  gtk_widget_class_bind_template_child (widget_class, HwProgressBar, bar);
  gtk_widget_class_bind_template_callback (widget_class, cancel);
}

static void
hw_progress_bar_init (HwProgressBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
hw_progress_bar_set_job (HwProgressBar *self, HwFileJob *job)
{
  self->job = job;
  g_clear_handle_id (&self->timer, g_source_remove);
  gtk_widget_set_visible (GTK_WIDGET (self), FALSE);
  /* This also ends the pulse, which is an animation. */
  gtk_progress_bar_set_fraction (self->bar, 0);
  if (job != NULL) {
    gtk_label_set_text (self->label, hw_file_job_get_title (job));
    self->timer = g_timeout_add (UPDATE_MS, update, self);
  }
}
