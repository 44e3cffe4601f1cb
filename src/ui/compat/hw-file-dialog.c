#include "config.h"

#include "ui/compat/hw-file-dialog.h"

#include "ui/compat/hw-dialogs.h"

#include <glib/gi18n.h>

typedef struct {
  GtkWidget *widget;
  HwFileAction action;
  HwFileChosen chosen;
} Request;

static void
finish (Request *request, GFile *file)
{
  const char *path = file != NULL ? g_file_peek_path (file) : NULL;

  if (gtk_widget_get_realized (request->widget)) {
    if (file != NULL && path == NULL)
      hw_alert_present_error (request->widget, _ ("Cannot Use This Location"),
                              _ ("Choose a place on this computer, or on a mounted drive."));
    request->chosen (request->widget, path);
  }
  g_object_unref (request->widget);
  g_free (request);
}

#if GTK_CHECK_VERSION(4, 10, 0)

static void
on_done (GObject *source, GAsyncResult *result, gpointer data)
{
  GtkFileDialog *dialog = GTK_FILE_DIALOG (source);
  Request *request = data;
  g_autoptr (GFile) file = NULL;

  if (request->action == HW_FILE_OPEN)
    file = gtk_file_dialog_open_finish (dialog, result, NULL);
  else if (request->action == HW_FILE_SAVE)
    file = gtk_file_dialog_save_finish (dialog, result, NULL);
  else
    file = gtk_file_dialog_select_folder_finish (dialog, result, NULL);
  finish (request, file);
}

static void
present (const HwFileDialog *spec, GtkWindow *parent, GFile *folder, Request *request)
{
  g_autoptr (GtkFileDialog) dialog =
      g_object_new (GTK_TYPE_FILE_DIALOG, "title", spec->title, "accept-label", spec->accept_label,
                    "initial-folder", folder, "initial-name", spec->initial_name, NULL);

  if (spec->action == HW_FILE_OPEN)
    gtk_file_dialog_open (dialog, parent, NULL, on_done, request);
  else if (spec->action == HW_FILE_SAVE)
    gtk_file_dialog_save (dialog, parent, NULL, on_done, request);
  else
    gtk_file_dialog_select_folder (dialog, parent, NULL, on_done, request);
}

#else

static void
on_response (GtkFileChooser *chooser, int response, Request *request)
{
  g_autoptr (GFile) file = NULL;

  if (response == GTK_RESPONSE_ACCEPT)
    file = gtk_file_chooser_get_file (chooser);
  g_object_unref (chooser);
  finish (request, file);
}

static void
present (const HwFileDialog *spec, GtkWindow *parent, GFile *folder, Request *request)
{
  static const GtkFileChooserAction actions[] = {
    [HW_FILE_OPEN] = GTK_FILE_CHOOSER_ACTION_OPEN,
    [HW_FILE_SAVE] = GTK_FILE_CHOOSER_ACTION_SAVE,
    [HW_FILE_FOLDER] = GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
  };
  GtkFileChooserNative *native = gtk_file_chooser_native_new (
      spec->title, parent, actions[spec->action], spec->accept_label, NULL);

  if (folder != NULL)
    gtk_file_chooser_set_current_folder (GTK_FILE_CHOOSER (native), folder, NULL);
  if (spec->initial_name != NULL)
    gtk_file_chooser_set_current_name (GTK_FILE_CHOOSER (native), spec->initial_name);
  g_signal_connect (native, "response", G_CALLBACK (on_response), request);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (native), TRUE);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (native));
}

#endif

void
hw_file_dialog_present (const HwFileDialog *dialog, gpointer widget, HwFileChosen chosen)
{
  Request *request = g_new (Request, 1);
  g_autoptr (GFile) folder = NULL;

  *request = (Request){ g_object_ref (widget), dialog->action, chosen };
  if (dialog->initial_folder != NULL && g_file_test (dialog->initial_folder, G_FILE_TEST_IS_DIR))
    folder = g_file_new_for_path (dialog->initial_folder);
  present (dialog, GTK_WINDOW (gtk_widget_get_root (widget)), folder, request);
}
