#include "config.h"

#include "ui/pages/hw-names-form.h"

#include "engine/symbols/common/hw-downloads.h"
#include "ui/compat/hw-file-dialog.h"
#include "ui/state/hw-user-path.h"

#include <glib/gi18n.h>

struct _HwNamesForm {
  AdwBin parent_instance;
  char *first_folder;
  char *folder;

  AdwActionRow *folder_row;
  AdwActionRow *download_row;
  GtkSwitch *download;
};

G_DEFINE_FINAL_TYPE (HwNamesForm, hw_names_form, ADW_TYPE_BIN)

static void
show_subtitle (AdwActionRow *row, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autofree char *markup = g_markup_escape_text (valid, -1);

  adw_action_row_set_subtitle (row, markup);
}

static void
take_folder (gpointer widget, const char *path)
{
  HwNamesForm *self = widget;
  g_autofree char *shown = NULL;

  if (path == NULL)
    return;
  g_free (self->folder);
  self->folder = g_strdup (path);
  shown = hw_user_path_shorten (path);
  show_subtitle (self->folder_row, shown);
}

static void
choose_folder (HwNamesForm *self)
{
  HwFileDialog dialog = { HW_FILE_FOLDER, _ ("Choose a Folder of Debug Files"), _ ("_Select"),
                          self->folder != NULL ? self->folder : self->first_folder };

  hw_file_dialog_present (&dialog, self, take_folder);
}

static void
finalize (GObject *object)
{
  g_free (HW_NAMES_FORM (object)->first_folder);
  g_free (HW_NAMES_FORM (object)->folder);
  G_OBJECT_CLASS (hw_names_form_parent_class)->finalize (object);
}

static void
hw_names_form_class_init (HwNamesFormClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/hotwick/Hotwick/pages/hw-names-form.ui");
  gtk_widget_class_bind_template_child (widget_class, HwNamesForm, folder_row);
  gtk_widget_class_bind_template_child (widget_class, HwNamesForm, download_row);
  gtk_widget_class_bind_template_child (widget_class, HwNamesForm, download);
  gtk_widget_class_bind_template_callback (widget_class, choose_folder);
}

static void
hw_names_form_init (HwNamesForm *self)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;

  gtk_widget_init_template (GTK_WIDGET (self));
  if (hw_downloads_check (&error))
    /* Translators: %s is one or more web addresses. */
    text = g_strdup_printf (_ ("Sends the build ids of modules that lack names or lines to %s"),
                            g_getenv ("DEBUGINFOD_URLS"));
  gtk_widget_set_sensitive (GTK_WIDGET (self->download), error == NULL);
  show_subtitle (self->download_row, error != NULL ? error->message : text);
}

GtkWidget *
hw_names_form_new (const char *first_folder)
{
  HwNamesForm *self = g_object_new (HW_TYPE_NAMES_FORM, NULL);

  self->first_folder = g_strdup (first_folder);
  return GTK_WIDGET (self);
}

const char *
hw_names_form_get_folder (HwNamesForm *self)
{
  return self->folder;
}

gboolean
hw_names_form_get_download (HwNamesForm *self)
{
  return gtk_switch_get_active (self->download);
}
