#include "config.h"

#include "ui/pages/hw-preset-button.h"

#include "ui/compat/hw-dialogs.h"
#include "ui/compat/hw-file-dialog.h"
#include "ui/pages/hw-plain-text.h"
#include "ui/state/hw-presets.h"

#include <glib/gi18n.h>

struct _HwPresetButton {
  AdwBin parent_instance;
  HwSetup *setup;
  char *name; /* of the preset that was last saved or asked about */
};

G_DEFINE_FINAL_TYPE (HwPresetButton, hw_preset_button, ADW_TYPE_BIN)

static void
load_file (gpointer widget, const char *path)
{
  g_autoptr (GError) error = NULL;

  if (path != NULL && !hw_presets_load (HW_PRESET_BUTTON (widget)->setup, path, &error))
    hw_alert_present_error (widget, _ ("Could Not Load the Preset"), error->message);
}

static void
load (GtkWidget *widget, const char *action, GVariant *name)
{
  g_autofree char *path = hw_presets_dup_path (g_variant_get_string (name, NULL));

  load_file (widget, path);
}

static void
choose_file (GtkWidget *widget, const char *action, GVariant *unused)
{
  HwFileDialog dialog = { HW_FILE_OPEN, _ ("Load Preset"), _ ("_Load") };

  hw_file_dialog_present (&dialog, widget, load_file);
}

static void
on_name_changed (GtkEditable *entry, HwPresetButton *self)
{
  g_autofree char *path = NULL;

  g_free (self->name);
  self->name = g_strstrip (g_strdup (gtk_editable_get_text (entry)));
  path = hw_presets_dup_path (self->name);
  hw_alert_set_response_enabled (g_object_get_data (G_OBJECT (entry), "alert"), "save",
                                 *self->name != '\0');
  gtk_widget_set_visible (gtk_widget_get_next_sibling (GTK_WIDGET (entry)),
                          g_file_test (path, G_FILE_TEST_EXISTS));
}

static void
save (HwPresetButton *self)
{
  g_autoptr (GError) error = NULL;

  if (!hw_presets_save (self->setup, self->name, &error))
    hw_alert_present_error (GTK_WIDGET (self), _ ("Could Not Save the Preset"), error->message);
}

static void
ask_to_save (GtkWidget *widget, const char *action, GVariant *unused)
{
  const HwResponse responses[] = {
    { "cancel", _ ("_Cancel") },
    { "save", _ ("_Save"), ADW_RESPONSE_SUGGESTED },
    { NULL },
  };
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 6);
  GtkWidget *entry = g_object_new (GTK_TYPE_ENTRY, "placeholder-text", _ ("Name"), "max-length", 60,
                                   "activates-default", TRUE, NULL);
  GtkWidget *warning = gtk_label_new (_ ("This replaces the preset of the same name."));
  GtkWidget *alert;

  gtk_accessible_update_property (GTK_ACCESSIBLE (entry), GTK_ACCESSIBLE_PROPERTY_LABEL, _ ("Name"),
                                  -1);
  gtk_widget_add_css_class (warning, "warning");
  gtk_box_append (GTK_BOX (box), entry);
  gtk_box_append (GTK_BOX (box), warning);
  alert = hw_alert_present (widget, _ ("Save Preset"),
                            _ ("A preset keeps the program, its arguments and all the options."),
                            box, responses);
  g_object_set_data (G_OBJECT (entry), "alert", alert);
  g_signal_connect_object (entry, "changed", G_CALLBACK (on_name_changed), widget, 0);
  g_signal_connect_object (alert, "response::save", G_CALLBACK (save), widget, G_CONNECT_SWAPPED);
  on_name_changed (GTK_EDITABLE (entry), HW_PRESET_BUTTON (widget));
  gtk_widget_grab_focus (entry);
}

static void
delete_preset (HwPresetButton *self)
{
  g_autofree char *path = hw_presets_dup_path (self->name);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GError) error = NULL;

  if (!g_file_delete (file, NULL, &error))
    hw_alert_present_error (GTK_WIDGET (self), _ ("Could Not Delete the Preset"), error->message);
}

static void
ask_to_delete (GtkWidget *widget, const char *action, GVariant *name)
{
  const HwResponse responses[] = {
    { "cancel", _ ("_Cancel") },
    { "delete", _ ("_Delete"), ADW_RESPONSE_DESTRUCTIVE },
    { NULL },
  };
  HwPresetButton *self = HW_PRESET_BUTTON (widget);
  g_autofree char *body = NULL;

  g_free (self->name);
  self->name = g_variant_dup_string (name, NULL);
  body = g_strdup_printf (_ ("“%s” will be permanently deleted."), self->name);
  g_signal_connect_object (hw_alert_present (widget, _ ("Delete Preset?"), body, NULL, responses),
                           "response::delete", G_CALLBACK (delete_preset), self, G_CONNECT_SWAPPED);
}

/* Afresh each time, since another window may have saved a preset. */
static void
build_menu (GtkMenuButton *button, gpointer unused)
{
  g_auto (GStrv) names = hw_presets_list ();
  g_autoptr (GMenu) menu = g_menu_new ();
  g_autoptr (GMenu) commands = g_menu_new ();
  g_autoptr (GMenu) deletions = g_menu_new ();

  for (gsize i = 0; names[i] != NULL; i++) {
    hw_plain_menu_append (menu, names[i], "preset.load", g_variant_new_string (names[i]));
    hw_plain_menu_append (deletions, names[i], "preset.delete", g_variant_new_string (names[i]));
  }
  g_menu_append (commands, _ ("_Save Preset…"), "preset.save");
  g_menu_append (commands, _ ("_Load From File…"), "preset.choose-file");
  if (names[0] != NULL)
    g_menu_append_submenu (commands, _ ("_Delete"), G_MENU_MODEL (deletions));
  g_menu_append_section (menu, NULL, G_MENU_MODEL (commands));
  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (menu));
}

static void
finalize (GObject *object)
{
  g_object_unref (HW_PRESET_BUTTON (object)->setup);
  g_free (HW_PRESET_BUTTON (object)->name);
  G_OBJECT_CLASS (hw_preset_button_parent_class)->finalize (object);
}

static void
hw_preset_button_class_init (HwPresetButtonClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  gtk_widget_class_install_action (widget_class, "preset.load", "s", load);
  gtk_widget_class_install_action (widget_class, "preset.choose-file", NULL, choose_file);
  gtk_widget_class_install_action (widget_class, "preset.save", NULL, ask_to_save);
  gtk_widget_class_install_action (widget_class, "preset.delete", "s", ask_to_delete);
}

static void
hw_preset_button_init (HwPresetButton *self)
{
  GtkWidget *button = g_object_new (GTK_TYPE_MENU_BUTTON, "label", _ ("Pr_esets"), "use-underline",
                                    TRUE, "has-frame", FALSE, NULL);

  gtk_menu_button_set_create_popup_func (GTK_MENU_BUTTON (button), build_menu, NULL, NULL);
  adw_bin_set_child (ADW_BIN (self), button);
}

GtkWidget *
hw_preset_button_new (HwSetup *setup)
{
  HwPresetButton *self = g_object_new (HW_TYPE_PRESET_BUTTON, NULL);

  self->setup = g_object_ref (setup);
  return GTK_WIDGET (self);
}
