/* Asks for a file: GtkFileDialog where there is one. Main thread only. */
#pragma once

#include <gtk/gtk.h>

typedef enum {
  HW_FILE_OPEN,
  HW_FILE_SAVE,
  HW_FILE_FOLDER,
} HwFileAction;

/* Owns nothing, and need not outlast the call. All but the first two may be NULL. */
typedef struct {
  HwFileAction action;
  const char *title;
  const char *accept_label;
  const char *initial_folder;
  const char *initial_name;
} HwFileDialog;

/* @path is NULL if the user chose nothing. */
typedef void (*HwFileChosen) (gpointer widget, const char *path);

/* Shows the dialog over @widget's window. @chosen is called once, unless @widget has left the
 * screen for good by then. */
void hw_file_dialog_present (const HwFileDialog *dialog, gpointer widget, HwFileChosen chosen);
