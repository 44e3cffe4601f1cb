#include "config.h"

#include "ui/compat/hw-dialogs.h"

#include <glib/gi18n.h>

/* The old and the new dialogs have the same calls and properties under two prefixes. */
#if ADW_CHECK_VERSION(1, 5, 0)
#define ABOUT_TYPE ADW_TYPE_ABOUT_DIALOG
#define PREFERENCES_TYPE ADW_TYPE_PREFERENCES_DIALOG
#define PREFERENCES_CALL(name, ...) adw_preferences_dialog_##name (__VA_ARGS__)
#define ALERT_TYPE ADW_TYPE_ALERT_DIALOG
#define ALERT_CALL(name, alert, ...) adw_alert_dialog_##name (ADW_ALERT_DIALOG (alert), __VA_ARGS__)

static void
present (gpointer dialog, GtkWidget *parent)
{
  adw_dialog_present (dialog, parent);
}

/* A heading that is too long is shown in a smaller label, which wraps. libadwaita 1.7 still
 * measures the large one at the dialog's width, and GTK warns unless that one can shrink too. */
static void
let_heading_shrink (GtkWidget *alert)
{
  GObject *label = gtk_widget_get_template_child (alert, ALERT_TYPE, "heading_label");

  if (GTK_IS_LABEL (label) && !gtk_label_get_wrap (GTK_LABEL (label)))
    g_object_set (label, "ellipsize", PANGO_ELLIPSIZE_END, "width-chars", 10, NULL);
}
#else
#define ABOUT_TYPE ADW_TYPE_ABOUT_WINDOW
#define PREFERENCES_TYPE ADW_TYPE_PREFERENCES_WINDOW
#define PREFERENCES_CALL(name, ...) adw_preferences_window_##name (__VA_ARGS__)
#define ALERT_TYPE ADW_TYPE_MESSAGE_DIALOG
#define ALERT_CALL(name, alert, ...)                                                               \
  adw_message_dialog_##name (ADW_MESSAGE_DIALOG (alert), __VA_ARGS__)

static void
present (gpointer dialog, GtkWidget *parent)
{
  GtkRoot *window = gtk_widget_get_root (parent);

  /* A dialog whose answer closes the window still uses it afterwards. */
  g_object_set_data_full (dialog, "parent", g_object_ref (window), g_object_unref);
  g_signal_connect_object (window, "unrealize", G_CALLBACK (gtk_window_destroy), dialog,
                           G_CONNECT_SWAPPED);
  gtk_window_set_transient_for (dialog, GTK_WINDOW (window));
  gtk_window_present (dialog);
}
#endif

GtkWidget *
hw_alert_present (GtkWidget *parent, const char *heading, const char *body, GtkWidget *extra,
                  const HwResponse *responses)
{
  g_autofree char *valid_body = g_utf8_make_valid (body, -1);
  GtkWidget *alert = g_object_new (ALERT_TYPE, "heading", heading, "body", valid_body,
                                   "extra-child", extra, "close-response", responses->id, NULL);
  const char *on_enter = responses->id;

  for (const HwResponse *response = responses; response->id != NULL; response++) {
    ALERT_CALL (add_response, alert, response->id, response->label);
    ALERT_CALL (set_response_appearance, alert, response->id, response->appearance);
    if (response->appearance == ADW_RESPONSE_SUGGESTED)
      on_enter = response->id;
  }
  ALERT_CALL (set_default_response, alert, on_enter);
#if ADW_CHECK_VERSION(1, 5, 0)
  let_heading_shrink (alert);
#endif
  present (alert, parent);
  return alert;
}

void
hw_alert_set_response_enabled (GtkWidget *alert, const char *id, gboolean enabled)
{
  ALERT_CALL (set_response_enabled, alert, id, enabled);
}

void
hw_alert_close (GtkWidget *alert)
{
#if ADW_CHECK_VERSION(1, 5, 0)
  adw_dialog_force_close (ADW_DIALOG (alert));
#else
  gtk_window_destroy (GTK_WINDOW (alert));
#endif
}

void
hw_alert_present_error (GtkWidget *parent, const char *heading, const char *body)
{
  const HwResponse responses[] = { { "close", _ ("_Close") }, { NULL } };

  hw_alert_present (parent, heading, body, NULL, responses);
}

void
hw_about_present (GtkWindow *parent, const char *first_property, ...)
{
  va_list properties;

  va_start (properties, first_property);
  present (g_object_new_valist (ABOUT_TYPE, first_property, properties), GTK_WIDGET (parent));
  va_end (properties);
}

void
hw_preferences_dialog_present (GtkWindow *parent, AdwPreferencesPage *page)
{
  gpointer dialog = g_object_new (PREFERENCES_TYPE, "search-enabled", FALSE, NULL);

  if (*adw_preferences_page_get_title (page) != '\0')
    g_object_set (dialog, "title", adw_preferences_page_get_title (page), NULL);
  PREFERENCES_CALL (add, dialog, page);
  present (dialog, GTK_WIDGET (parent));
}

void
hw_preferences_dialog_add_toast (GtkWidget *page, AdwToast *toast)
{
  gpointer dialog = gtk_widget_get_ancestor (page, PREFERENCES_TYPE);

  PREFERENCES_CALL (add_toast, dialog, toast);
}
