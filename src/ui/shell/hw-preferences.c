#include "config.h"

#include "ui/shell/hw-preferences.h"

#include "ui/state/hw-settings.h"

#include <glib/gi18n.h>

struct _HwPreferences {
  AdwPreferencesWindow parent_instance;
  GtkWidget *style;
  GtkWidget *output_lines;
  GtkWidget *keep_history;
};

G_DEFINE_FINAL_TYPE (HwPreferences, hw_preferences, ADW_TYPE_PREFERENCES_WINDOW)

/* In the order of the template's list. */
static const char *const styles[] = { "system", "light", "dark" };

static gboolean
style_to_position (GValue *position, GVariant *style, gpointer unused)
{
  for (guint i = 0; i < G_N_ELEMENTS (styles); i++) {
    if (g_str_equal (styles[i], g_variant_get_string (style, NULL)))
      g_value_set_uint (position, i);
  }
  return TRUE;
}

static GVariant *
position_to_style (const GValue *position, const GVariantType *type, gpointer unused)
{
  guint i = g_value_get_uint (position);

  return i < G_N_ELEMENTS (styles) ? g_variant_new_string (styles[i]) : NULL;
}

static void
clear_history (AdwPreferencesWindow *self)
{
  hw_settings_clear_history ();
  adw_preferences_window_add_toast (self, adw_toast_new (_ ("History cleared")));
}

static void
hw_preferences_class_init (HwPreferencesClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/hotwick/Hotwick/shell/hw-preferences.ui");
  gtk_widget_class_bind_template_child (widget_class, HwPreferences, style);
  gtk_widget_class_bind_template_child (widget_class, HwPreferences, output_lines);
  gtk_widget_class_bind_template_child (widget_class, HwPreferences, keep_history);
  gtk_widget_class_bind_template_callback (widget_class, clear_history);
}

static void
hw_preferences_init (HwPreferences *self)
{
  GSettings *settings = hw_settings_get ();

  gtk_widget_init_template (GTK_WIDGET (self));
  g_settings_bind_with_mapping (settings, "style", self->style, "selected", G_SETTINGS_BIND_DEFAULT,
                                style_to_position, position_to_style, NULL, NULL);
  g_settings_bind (settings, "output-lines", self->output_lines, "value", G_SETTINGS_BIND_DEFAULT);
  g_settings_bind (settings, "keep-history", self->keep_history, "active", G_SETTINGS_BIND_DEFAULT);
}

void
hw_preferences_present (GtkWindow *parent)
{
  gtk_window_present (g_object_new (HW_TYPE_PREFERENCES, "transient-for", parent, NULL));
}
