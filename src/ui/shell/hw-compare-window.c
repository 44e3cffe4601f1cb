#include "config.h"

#include "ui/shell/hw-compare-window.h"

#include "ui/state/hw-settings.h"
#include "ui/views/hw-compare-view.h"

#include <glib/gi18n.h>

struct _HwCompareWindow {
  AdwApplicationWindow parent_instance;
  HwProfile *profiles[2];
  char *names[2];
  int before; /* the index of that side */

  AdwWindowTitle *title;
  AdwBin *holder;
};

G_DEFINE_FINAL_TYPE (HwCompareWindow, hw_compare_window, ADW_TYPE_APPLICATION_WINDOW)

static void
show_comparison (HwCompareWindow *self)
{
  int before = self->before;
  int after = 1 - before;
  /* Translators: the names of two sessions, the older first. */
  g_autofree char *subtitle =
      g_strdup_printf (_ ("From “%s” to “%s”"), self->names[before], self->names[after]);

  adw_window_title_set_subtitle (self->title, subtitle);
  adw_bin_set_child (self->holder, hw_compare_view_new (self->profiles[before], self->names[before],
                                                        self->profiles[after], self->names[after]));
  hw_settings_bind_corrections (
      hw_compare_view_get_analysis (HW_COMPARE_VIEW (adw_bin_get_child (self->holder))));
}

static void
swap (HwCompareWindow *self)
{
  self->before = 1 - self->before;
  show_comparison (self);
}

static void
close_action (GtkWidget *widget, const char *action, GVariant *unused)
{
  gtk_window_close (GTK_WINDOW (widget));
}

static void
finalize (GObject *object)
{
  for (int i = 0; i < 2; i++) {
    hw_profile_unref (HW_COMPARE_WINDOW (object)->profiles[i]);
    g_free (HW_COMPARE_WINDOW (object)->names[i]);
  }
  G_OBJECT_CLASS (hw_compare_window_parent_class)->finalize (object);
}

static void
hw_compare_window_class_init (HwCompareWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/hotwick/Hotwick/shell/hw-compare-window.ui");
  gtk_widget_class_bind_template_child (widget_class, HwCompareWindow, title);
  gtk_widget_class_bind_template_child (widget_class, HwCompareWindow, holder);
  gtk_widget_class_bind_template_callback (widget_class, swap);
  gtk_widget_class_install_action (widget_class, "win.close", NULL, close_action);
}

static void
hw_compare_window_init (HwCompareWindow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
hw_compare_window_present (GtkApplication *application, HwProfile *before, const char *before_name,
                           HwProfile *after, const char *after_name)
{
  HwCompareWindow *self = g_object_new (HW_TYPE_COMPARE_WINDOW, "application", application, NULL);

  self->profiles[0] = hw_profile_ref (before);
  self->profiles[1] = hw_profile_ref (after);
  self->names[0] = g_strdup (before_name);
  self->names[1] = g_strdup (after_name);
  show_comparison (self);
  gtk_window_present (GTK_WINDOW (self));
}
