/* Saving the session, and exporting what is shown of it. */

#include "config.h"

#include "ui/shell/hw-window-private.h"

#include "engine/formats/hw-formats.h"
#include "ui/compat/hw-dialogs.h"
#include "ui/compat/hw-file-dialog.h"
#include "ui/state/hw-settings.h"

#include <glib/gi18n.h>

#define INCLUDE_ARGUMENTS "include-arguments"

/* Returns whether there is something to write, and @path is a place for it. */
static gboolean
may_write (HwWindow *self, const char *path)
{
  if (path == NULL || self->document == NULL)
    return FALSE;
  if (self->job != NULL) {
    hw_alert_present_error (GTK_WIDGET (self), _ ("Nothing Was Written"),
                            _ ("The window is busy with another file. Try again when it is done."));
    return FALSE;
  }
  if (hw_document_is_imported_from (self->document, path)) {
    hw_alert_present_error (
        GTK_WIDGET (self), _ ("Choose Another Name"),
        _ ("This profile was imported from that file. Replacing it would lose whatever Hotwick did not read."));
    return FALSE;
  }
  return TRUE;
}

static void
ask_where (HwWindow *self, const char *title, const char *accept, const char *extension,
           HwFileChosen chosen)
{
  g_autofree char *folder = hw_window_dup_folder (self);
  g_autofree char *name = hw_document_suggest_name (self->document, extension);
  HwFileDialog dialog = { HW_FILE_SAVE, title, accept, folder, name };

  hw_file_dialog_present (&dialog, self, chosen);
}

static void
tell_written (HwWindow *self, const char *format, HwFileJob *job)
{
  g_autofree char *name = g_filename_display_basename (hw_file_job_get_path (job));
  g_autofree char *text = g_strdup_printf (format, name);

  hw_window_toast (self, text);
}

static void
on_saved (gpointer owner, HwFileJob *job, const GError *error)
{
  HwWindow *self = owner;

  self->saving = FALSE;
  if (!hw_window_report (self, _ ("Could Not Save the Session"), error)) {
    hw_document_mark_saved (self->document, hw_file_job_get_path (job));
    hw_settings_add_recent (hw_file_job_get_path (job));
    tell_written (self, _ ("Saved “%s”"), job);
  }
  hw_window_resume_leaving (self, error == NULL);
}

static void
save_to (gpointer widget, const char *path)
{
  HwWindow *self = widget;
  g_autofree char *state = NULL;

  if (!may_write (self, path)) {
    hw_window_resume_leaving (self, FALSE);
    return;
  }
  state = hw_analysis_save_state (self->document->analysis);
  self->saving = TRUE;
  hw_window_run_job (
      self,
      hw_file_job_new_save (
          path, hw_profile_get_original (hw_document_get_profile (self->document)), state),
      on_saved);
}

static void
save_as (GtkWidget *widget, const char *action, GVariant *unused)
{
  ask_where (HW_WINDOW (widget), _ ("Save Session"), NULL, ".hotwick", save_to);
}

void
hw_window_save (HwWindow *self)
{
  if (self->document->path != NULL)
    save_to (self, self->document->path);
  else
    save_as (GTK_WIDGET (self), NULL, NULL);
}

static void
save (GtkWidget *widget, const char *action, GVariant *unused)
{
  hw_window_save (HW_WINDOW (widget));
}

static void
on_exported (gpointer self, HwFileJob *job, const GError *error)
{
  if (!hw_window_report (self, _ ("Could Not Export"), error))
    tell_written (self, _ ("Exported “%s”"), job);
}

static void
export_query (HwWindow *self, const char *path, gboolean per_thread)
{
  if (may_write (self, path)) {
    g_autoptr (GVariant) include_arguments =
        g_action_group_get_action_state (G_ACTION_GROUP (self), INCLUDE_ARGUMENTS);
    HwFileJob *job =
        hw_file_job_new_export (path, hw_document_get_profile (self->document),
                                hw_analysis_get_query (self->document->analysis), self->format,
                                per_thread, g_variant_get_boolean (include_arguments));

    hw_window_run_job (self, job, on_exported);
  }
}

static void
export_to_file (gpointer self, const char *path)
{
  export_query (self, path, FALSE);
}

static void
export_to_folder (gpointer self, const char *path)
{
  export_query (self, path, TRUE);
}

static void
export_format (GtkWidget *widget, const char *action, GVariant *name)
{
  HwWindow *self = HW_WINDOW (widget);
  g_autoptr (GError) error = NULL;
  const HwFormat *format = hw_formats_find_exporter (g_variant_get_string (name, NULL), &error);
  g_autofree char *folder = hw_window_dup_folder (self);
  HwFileDialog dialog = { HW_FILE_FOLDER, _ ("Export a File for Each Thread"), _ ("_Export"),
                          folder };

  if (hw_window_report (self, _ ("Could Not Export"), error))
    return;
  self->format = format->name;
  if (g_str_equal (action, "win.export-threads"))
    hw_file_dialog_present (&dialog, self, export_to_folder);
  else
    ask_where (self, _ ("Export"), _ ("_Export"), format->extension, export_to_file);
}

static void
export_image_to (gpointer widget, const char *path)
{
  HwWindow *self = widget;
  g_autoptr (GError) error = NULL;
  HwFlameImage *image;

  if (!may_write (self, path))
    return;
  image = hw_analysis_view_capture_flame (self->view, &error);
  if (!hw_window_report (self, _ ("Could Not Export"), error)) {
    HwFileJob *job = hw_file_job_new_write (path, (HwMakeBytes) hw_flame_image_render_png, image,
                                            (GDestroyNotify) hw_flame_image_free);

    hw_window_run_job (self, job, on_exported);
  }
}

static void
export_image (GtkWidget *widget, const char *action, GVariant *unused)
{
  ask_where (HW_WINDOW (widget), _ ("Export Flame Graph"), _ ("_Export"), ".png", export_image_to);
}

GMenu *
hw_window_build_export_menu (const HwProfile *profile)
{
  GMenu *menu = g_menu_new ();
  gsize n_formats;
  const HwFormat *formats = hw_formats_list (&n_formats);

  g_menu_append (menu, _ ("Flame graph as PNG…"), "win.export-image");
  for (const HwFormat *format = formats; format < formats + n_formats; format++) {
    /* Translators: %s is a file format. The dots say that a dialog follows. */
    g_autofree char *label = g_strdup_printf (_ ("%s…"), _ (format->title));
    g_autofree char *action = g_strconcat ("win.export::", format->name, NULL);

    if (format->export != NULL && (format->suits == NULL || format->suits (profile)))
      g_menu_append (menu, label, action);
    if (g_str_equal (format->name, "callgrind"))
      g_menu_append (menu, _ ("callgrind, a file for each thread…"),
                     "win.export-threads::callgrind");
  }

  if (profile->info.command != NULL) {
    g_autoptr (GMenu) options = g_menu_new ();

    g_menu_append (options, _ ("_Include Program Arguments"), "win." INCLUDE_ARGUMENTS);
    g_menu_append_section (menu, NULL, G_MENU_MODEL (options));
  }
  return menu;
}

void
hw_window_reset_export_options (HwWindow *self)
{
  static const GActionEntry actions[] = { { INCLUDE_ARGUMENTS, .state = "false" } };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), NULL);
}

void
hw_window_install_save_actions (GtkWidgetClass *widget_class)
{
  gtk_widget_class_install_action (widget_class, "win.save", NULL, save);
  gtk_widget_class_install_action (widget_class, "win.save-as", NULL, save_as);
  gtk_widget_class_install_action (widget_class, "win.export", "s", export_format);
  gtk_widget_class_install_action (widget_class, "win.export-threads", "s", export_format);
  gtk_widget_class_install_action (widget_class, "win.export-image", NULL, export_image);
}
