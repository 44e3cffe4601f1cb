/* Asks where Get Names is to look. The network is off until the user turns it on here. Main thread
 * only. */
#pragma once

#include <adwaita.h>

#define HW_TYPE_NAMES_FORM (hw_names_form_get_type ())
G_DECLARE_FINAL_TYPE (HwNamesForm, hw_names_form, HW, NAMES_FORM, AdwBin)

/* The chooser starts in @first_folder, which may be NULL. */
GtkWidget *hw_names_form_new (const char *first_folder);

/* Returns NULL if none was chosen. The path belongs to @self. */
const char *hw_names_form_get_folder (HwNamesForm *self);
gboolean hw_names_form_get_download (HwNamesForm *self);
