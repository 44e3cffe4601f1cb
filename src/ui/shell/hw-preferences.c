#include "config.h"

#include "ui/shell/hw-preferences.h"

#include "engine/symbols/common/hw-downloads.h"
#include "ui/compat/hw-dialogs.h"
#include "ui/hw-features.h"
#include "ui/state/hw-settings.h"

#include <glib/gi18n.h>

struct _HwPreferences {
  AdwPreferencesPage parent_instance;
  GtkWidget *style;
  GtkWidget *terminal_row;
  GtkWidget *terminal;
  GtkWidget *output_lines;
  GtkWidget *keep_history;
  AdwActionRow *debuginfod_row;
  GtkWidget *debuginfod;
};

G_DEFINE_FINAL_TYPE (HwPreferences, hw_preferences, ADW_TYPE_PREFERENCES_PAGE)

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
clear_history (GtkWidget *self)
{
  hw_settings_clear_history ();
  hw_preferences_dialog_add_toast (self, adw_toast_new (_ ("History cleared")));
}

/* Says who would be asked, or why nobody can be. */
static void
bind_debuginfod (HwPreferences *self)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *servers = NULL;
  g_autofree char *markup = NULL;

  if (hw_downloads_check (&error)) {
    servers = g_utf8_make_valid (g_getenv ("DEBUGINFOD_URLS"), -1);
    markup = g_markup_printf_escaped (
        _ ("While recording, ask these debuginfod servers about stripped programs and libraries: %s"),
        servers);
    g_settings_bind (hw_settings_get (), "debuginfod", self->debuginfod, "active",
                     G_SETTINGS_BIND_DEFAULT);
  } else {
    markup = g_markup_escape_text (error->message, -1);
    gtk_widget_set_sensitive (self->debuginfod, FALSE);
  }
  adw_action_row_set_subtitle (self->debuginfod_row, markup);
}

static void
hw_preferences_class_init (HwPreferencesClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/hotwick/Hotwick/shell/hw-preferences.ui");
  gtk_widget_class_bind_template_child (widget_class, HwPreferences, style);
  gtk_widget_class_bind_template_child (widget_class, HwPreferences, terminal_row);
  gtk_widget_class_bind_template_child (widget_class, HwPreferences, terminal);
  gtk_widget_class_bind_template_child (widget_class, HwPreferences, output_lines);
  gtk_widget_class_bind_template_child (widget_class, HwPreferences, keep_history);
  gtk_widget_class_bind_template_child (widget_class, HwPreferences, debuginfod_row);
  gtk_widget_class_bind_template_child (widget_class, HwPreferences, debuginfod);
  gtk_widget_class_bind_template_callback (widget_class, clear_history);
}

static void
hw_preferences_init (HwPreferences *self)
{
  GSettings *settings = hw_settings_get ();

  gtk_widget_init_template (GTK_WIDGET (self));
  g_settings_bind_with_mapping (settings, "style", self->style, "selected", G_SETTINGS_BIND_DEFAULT,
                                style_to_position, position_to_style, NULL, NULL);
  g_settings_bind (settings, "terminal", self->terminal, "active", G_SETTINGS_BIND_DEFAULT);
  gtk_widget_set_visible (self->terminal_row, HW_HAVE_VTE);
  g_settings_bind (settings, "output-lines", self->output_lines, "value", G_SETTINGS_BIND_DEFAULT);
  g_settings_bind (settings, "keep-history", self->keep_history, "active", G_SETTINGS_BIND_DEFAULT);
  bind_debuginfod (self);
}

void
hw_preferences_present (GtkWindow *parent)
{
  hw_preferences_dialog_present (parent, g_object_new (HW_TYPE_PREFERENCES, NULL));
}
