/* Opening files, from wherever they come: a dialog, the recent list, a drop or a crash. */

#include "config.h"

#include "engine/runtimes/hw-runtimes.h"
#include "ui/shell/hw-window-private.h"

#include "ui/compat/hw-file-dialog.h"
#include "ui/pages/hw-plain-text.h"
#include "ui/state/hw-settings.h"
#include "ui/state/hw-user-path.h"

#include <elf.h>
#include <glib/gi18n.h>

/* A file that is damaged, or had lines skipped, must not look whole. */
static void
tell_warnings (HwWindow *self, const HwProfile *profile)
{
  if (profile->info.complete && profile->info.format_version != 0)
    return;
  for (guint32 i = profile->n_messages; i > 0; i--) {
    if (profile->messages[i - 1].level == HW_MESSAGE_WARNING) {
      hw_window_show_problem (self, profile->strings[profile->messages[i - 1].text]);
      return;
    }
  }
}

static void
on_loaded (gpointer owner, HwFileJob *job, const GError *error)
{
  HwWindow *self = owner;
  HwWindow *window = self;
  g_autoptr (HwDraft) draft = g_steal_pointer (&self->claimed);
  const char *path = hw_file_job_get_path (job);

  if (hw_window_report (self, _ ("Could Not Open the File"), error)) {
    if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
      g_queue_clear_full (&self->waiting, g_free);
    return;
  }

  if (draft == NULL && g_file_test (path, G_FILE_TEST_IS_REGULAR))
    hw_settings_add_recent (path);
  if (self->document != NULL)
    window = hw_window_new (gtk_window_get_application (GTK_WINDOW (self)));
  hw_window_set_document (window, hw_document_new_opened (hw_file_job_get_profile (job), path,
                                                          g_steal_pointer (&draft)));
  tell_warnings (window, hw_file_job_get_profile (job));
  if (window != self)
    gtk_window_present (GTK_WINDOW (window));
  hw_window_compare_sides (window);
}

void
hw_window_open_waiting (HwWindow *self)
{
  g_autofree char *path = NULL;

  if (self->job == NULL && self->leaving == HW_LEAVE_NOT)
    path = g_queue_pop_head (&self->waiting);
  if (path != NULL)
    hw_window_run_job (self, hw_file_job_new_load (path), on_loaded);
}

void
hw_window_open (HwWindow *self, const char *path)
{
  g_queue_push_tail (&self->waiting, g_strdup (path));
  hw_window_open_waiting (self);
}

static void
open_chosen (gpointer self, const char *path)
{
  if (path != NULL)
    hw_window_open (self, path);
}

static void
choose_file (GtkWidget *widget, const char *action, GVariant *unused)
{
  g_autofree char *folder = hw_window_dup_folder (HW_WINDOW (widget));
  HwFileDialog dialog = { HW_FILE_OPEN, _ ("Open a Session or Profile"), NULL, folder };

  hw_file_dialog_present (&dialog, widget, open_chosen);
}

static void
open_path (GtkWidget *widget, const char *action, GVariant *path)
{
  hw_window_open (HW_WINDOW (widget), g_variant_get_bytestring (path));
}

static void
recover (GtkWidget *widget, const char *action, GVariant *path)
{
  HwWindow *self = HW_WINDOW (widget);
  g_autoptr (GError) error = NULL;

  self->claimed = hw_draft_claim (g_variant_get_bytestring (path), &error);
  if (!hw_window_report (self, _ ("Could Not Open the Recording"), error))
    hw_window_run_job (self, hw_file_job_new_load (hw_draft_get_path (self->claimed)), on_loaded);
}

void
hw_window_offer_drafts (HwWindow *self)
{
  g_auto (GStrv) paths = hw_draft_list ();
  guint count = g_strv_length (paths);
  g_autofree char *text = g_strdup_printf (
      ngettext ("There is %u unsaved recording", "There are %u unsaved recordings", count), count);

  /* Not through hw_window_toast(): it must outlast the opening of a file. */
  if (count > 0) {
    adw_toast_overlay_add_toast (self->toasts,
                                 g_object_new (ADW_TYPE_TOAST, "title", text, "button-label",
                                               _ ("_Show"), "action-name", "app.new-window", NULL));
  }
}

static gboolean
is_program (GFile *file)
{
  g_autoptr (GFileInputStream) stream = NULL;
  char head[SELFMAG + 1] = "";

  if (g_file_test (g_file_peek_path (file), G_FILE_TEST_IS_EXECUTABLE) &&
      g_file_test (g_file_peek_path (file), G_FILE_TEST_IS_REGULAR))
    stream = g_file_read (file, NULL, NULL);
  if (stream != NULL)
    g_input_stream_read_all (G_INPUT_STREAM (stream), head, SELFMAG, NULL, NULL, NULL);
  return g_str_equal (head, ELFMAG) || g_str_has_prefix (head, "#!") ||
         hw_runtimes_is_program (g_file_peek_path (file));
}

static gboolean
on_drop (HwWindow *self, const GValue *value)
{
  g_autoptr (GSList) files = gdk_file_list_get_files (g_value_get_boxed (value));

  for (GSList *item = files; item != NULL; item = item->next) {
    const char *path = g_file_peek_path (item->data);

    if (path == NULL) {
      hw_window_toast (self, _ ("Only files on this computer can be opened"));
    } else if (self->document == NULL && is_program (item->data)) {
      g_autofree char *program = hw_user_path_shorten (path);

      g_object_set (hw_launch_form_get_setup (hw_start_page_get_form (self->start_page)), "target",
                    "program", "program", program, NULL);
    } else {
      hw_window_open (self, path);
    }
  }
  return TRUE;
}

static void
update_recent_menu (HwWindow *self)
{
  g_auto (GStrv) paths = hw_settings_dup_recent ();
  g_autoptr (GMenu) menu = g_menu_new ();

  for (gsize i = 0; paths[i] != NULL; i++) {
    g_autofree char *name = g_filename_display_basename (paths[i]);

    hw_plain_menu_append (menu, name, "win.open-path", g_variant_new_bytestring (paths[i]));
  }
  if (paths[0] == NULL)
    g_menu_append (menu, _ ("No Recent Sessions"), "win.none");
  adw_split_button_set_menu_model (self->open_button, G_MENU_MODEL (menu));
}

void
hw_window_init_opening (HwWindow *self)
{
  GtkDropTarget *target = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);

  /* Ahead of the entries, which would take a file's name as text. */
  gtk_event_controller_set_propagation_phase (GTK_EVENT_CONTROLLER (target), GTK_PHASE_CAPTURE);
  g_signal_connect_swapped (target, "drop", G_CALLBACK (on_drop), self);
  gtk_widget_add_controller (self->overlay, GTK_EVENT_CONTROLLER (target));

  g_signal_connect_object (hw_settings_get (), "changed::recent-sessions",
                           G_CALLBACK (update_recent_menu), self, G_CONNECT_SWAPPED);
  update_recent_menu (self);
}

void
hw_window_install_open_actions (GtkWidgetClass *widget_class)
{
  gtk_widget_class_install_action (widget_class, "win.open", NULL, choose_file);
  gtk_widget_class_install_action (widget_class, "win.open-path", "ay", open_path);
  gtk_widget_class_install_action (widget_class, "win.recover", "ay", recover);
}
