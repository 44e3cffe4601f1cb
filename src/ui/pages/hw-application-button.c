#include "ui/pages/hw-application-button.h"

#include "engine/base/hw-host.h"
#include "ui/state/hw-applications.h"

#define ICON_SIZE 32

struct _HwApplicationButton {
  AdwBin parent_instance;
  HwSetup *setup;
  GList *applications;

  GtkPopover *popover;
  GtkEditable *search;
  GtkListBox *list;
};

G_DEFINE_FINAL_TYPE (HwApplicationButton, hw_application_button, ADW_TYPE_BIN)

static GtkWidget *
new_row (GAppInfo *application)
{
  const char *name = g_app_info_get_display_name (application);
  GIcon *icon = g_app_info_get_icon (application);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "tooltip-text",
                                 g_app_info_get_description (application), NULL);
  GtkWidget *image = g_object_new (GTK_TYPE_IMAGE, "pixel-size", ICON_SIZE, "icon-name",
                                   "application-x-executable", "accessible-role",
                                   GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);

  if (icon != NULL &&
      gtk_icon_theme_has_gicon (gtk_icon_theme_get_for_display (gdk_display_get_default ()), icon))
    gtk_image_set_from_gicon (GTK_IMAGE (image), icon);
  gtk_box_append (GTK_BOX (box), image);
  gtk_box_append (GTK_BOX (box),
                  g_object_new (GTK_TYPE_LABEL, "label", name, "xalign", 0.0, "hexpand", TRUE,
                                "ellipsize", PANGO_ELLIPSIZE_END, "max-width-chars", 1, NULL));
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  return row;
}

static GAppInfo *
get_application (HwApplicationButton *self, GtkListBoxRow *row)
{
  return g_list_nth_data (self->applications, gtk_list_box_row_get_index (row));
}

static gboolean
matches (GtkListBoxRow *row, gpointer data)
{
  HwApplicationButton *self = data;
  GAppInfo *application = get_application (self, row);
  g_autofree char *program = g_filename_display_basename (g_app_info_get_executable (application));
  g_autofree char *words =
      g_strjoin (" ", g_app_info_get_display_name (application), program,
                 g_desktop_app_info_get_generic_name (G_DESKTOP_APP_INFO (application)), NULL);

  return g_str_match_string (gtk_editable_get_text (self->search), words, TRUE);
}

/* Afresh each time, since applications come and go. */
static void
fill (HwApplicationButton *self)
{
  GtkListBoxRow *old;

  while ((old = gtk_list_box_get_row_at_index (self->list, 0)) != NULL)
    gtk_list_box_remove (self->list, GTK_WIDGET (old));
  gtk_editable_set_text (self->search, "");
  g_clear_list (&self->applications, g_object_unref);
  self->applications = hw_applications_list ();
  for (GList *link = self->applications; link != NULL; link = link->next)
    gtk_list_box_append (self->list, new_row (link->data));
  gtk_widget_grab_focus (GTK_WIDGET (self->search));
}

static void
choose (HwApplicationButton *self, GtkListBoxRow *row)
{
  GDesktopAppInfo *application = G_DESKTOP_APP_INFO (get_application (self, row));
  g_autofree char *line = hw_applications_dup_line (application);
  g_autofree char *folder =
      g_desktop_app_info_get_string (application, G_KEY_FILE_DESKTOP_KEY_PATH);

  gtk_popover_popdown (self->popover);
  if (line != NULL)
    hw_setup_set_line (self->setup, line, folder);
}

static void
choose_first (HwApplicationButton *self)
{
  GtkListBoxRow *row;

  for (int i = 0; (row = gtk_list_box_get_row_at_index (self->list, i)) != NULL; i++) {
    if (matches (row, self)) {
      choose (self, row);
      return;
    }
  }
}

static void
finalize (GObject *object)
{
  HwApplicationButton *self = HW_APPLICATION_BUTTON (object);

  g_clear_object (&self->setup);
  g_clear_list (&self->applications, g_object_unref);
  G_OBJECT_CLASS (hw_application_button_parent_class)->finalize (object);
}

static void
hw_application_button_class_init (HwApplicationButtonClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  gtk_widget_class_set_template_from_resource (
      widget_class, "/org/hotwick/Hotwick/pages/hw-application-button.ui");
  gtk_widget_class_bind_template_child (widget_class, HwApplicationButton, popover);
  gtk_widget_class_bind_template_child (widget_class, HwApplicationButton, search);
  gtk_widget_class_bind_template_child (widget_class, HwApplicationButton, list);
  gtk_widget_class_bind_template_callback (widget_class, fill);
  gtk_widget_class_bind_template_callback (widget_class, choose);
  gtk_widget_class_bind_template_callback (widget_class, choose_first);
  gtk_widget_class_bind_template_callback (widget_class, gtk_list_box_invalidate_filter);
  gtk_widget_class_bind_template_callback (widget_class, gtk_popover_popdown);
}

static void
hw_application_button_init (HwApplicationButton *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_list_box_set_filter_func (self->list, matches, self, NULL);
  /* A sandbox does not see the host's applications. */
  gtk_widget_set_visible (GTK_WIDGET (self), !hw_host_is_outside ());
}

void
hw_application_button_set_setup (HwApplicationButton *self, HwSetup *setup)
{
  g_set_object (&self->setup, setup);
}
