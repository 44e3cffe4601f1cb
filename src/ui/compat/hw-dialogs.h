/* Alerts, About and Preferences: inside the window where libadwaita can, or else windows of their
 * own. Main thread only. */
#pragma once

#include <adwaita.h>

typedef struct {
  const char *id;
  const char *label;
  AdwResponseAppearance appearance;
} HwResponse;

/* Shows an alert over @parent's window, and returns it; it frees itself. @heading and @body are
 * plain text. @extra may be NULL. @responses ends with an empty row: Escape gives the first, and
 * Enter the suggested one or else the first. Connect to "response" (const char *id). */
GtkWidget *hw_alert_present (GtkWidget *parent, const char *heading, const char *body,
                             GtkWidget *extra, const HwResponse *responses);
void hw_alert_set_response_enabled (GtkWidget *alert, const char *id, gboolean enabled);
void hw_alert_close (GtkWidget *alert);

/* An alert that can only be closed. */
void hw_alert_present_error (GtkWidget *parent, const char *heading, const char *body);

/* Takes the properties of AdwAboutDialog, ending with NULL. */
void hw_about_present (GtkWindow *parent, const char *first_property, ...) G_GNUC_NULL_TERMINATED;

/* Takes @page, whose title, if it has one, is the dialog's. */
void hw_preferences_dialog_present (GtkWindow *parent, AdwPreferencesPage *page);
/* Takes @toast, and shows it in the dialog that holds @page. */
void hw_preferences_dialog_add_toast (GtkWidget *page, AdwToast *toast);
