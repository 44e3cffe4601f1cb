/* Choosing what to compare the session with. */

#include "config.h"

#include "ui/shell/hw-window-private.h"

#include "engine/formats/hw-comparison.h"
#include "ui/compat/hw-dialogs.h"
#include "ui/compat/hw-file-dialog.h"
#include "ui/pages/hw-plain-text.h"
#include "ui/shell/hw-compare-window.h"

#include <glib/gi18n.h>

/* The older recording is "before". Where a file does not say, that is the other one. */
static void
compare (HwWindow *self, HwProfile *other, const char *other_name)
{
  GtkApplication *application = gtk_window_get_application (GTK_WINDOW (self));
  HwProfile *own;

  if (self->document == NULL)
    return;
  own = hw_document_get_profile (self->document);
  if (own->info.started_at > 0 && own->info.started_at < other->info.started_at)
    hw_compare_window_present (application, own, self->document->name, other, other_name);
  else
    hw_compare_window_present (application, other, other_name, own, self->document->name);
}

static void
on_loaded (gpointer self, HwFileJob *job, const GError *error)
{
  g_autofree char *name = g_filename_display_basename (hw_file_job_get_path (job));

  if (!hw_window_report (self, _ ("Could Not Open the File"), error))
    compare (self, hw_file_job_get_profile (job), name);
}

static void
load_chosen (gpointer self, const char *path)
{
  if (path != NULL && HW_WINDOW (self)->job == NULL)
    hw_window_run_job (self, hw_file_job_new_load (path), on_loaded);
}

static void
compare_file (GtkWidget *widget, const char *action, GVariant *unused)
{
  g_autofree char *folder = hw_window_dup_folder (HW_WINDOW (widget));
  HwFileDialog dialog = { HW_FILE_OPEN, _ ("Compare With"), _ ("C_ompare"), folder };

  hw_file_dialog_present (&dialog, widget, load_chosen);
}

static HwDocument *
get_document (gpointer window)
{
  return HW_IS_WINDOW (window) ? hw_window_get_document (window) : NULL;
}

static void
compare_window (GtkWidget *widget, const char *action, GVariant *id)
{
  GtkApplication *application = gtk_window_get_application (GTK_WINDOW (widget));
  HwDocument *other =
      get_document (gtk_application_get_window_by_id (application, g_variant_get_uint32 (id)));

  if (other != NULL)
    compare (HW_WINDOW (widget), hw_document_get_profile (other), other->name);
}

static void
compare_previous (GtkWidget *widget, const char *action, GVariant *unused)
{
  HwWindow *self = HW_WINDOW (widget);

  if (self->previous != NULL)
    compare (self, self->previous, _ ("Previous recording"));
}

static void
on_answer (GtkWidget *self, const char *action)
{
  if (!g_str_equal (action, "cancel"))
    gtk_widget_activate_action (self, action, NULL);
}

/* After Record Again, the previous recording is most likely what is meant. */
static void
offer_choices (GtkWidget *widget, const char *action, GVariant *unused)
{
  const HwResponse responses[] = {
    { "cancel", _ ("_Cancel") },
    { "win.compare-file", _ ("Another _File…") },
    { "win.compare-previous", _ ("_Previous Recording"), ADW_RESPONSE_SUGGESTED },
    { NULL },
  };
  GtkWidget *alert;

  if (HW_WINDOW (widget)->previous == NULL) {
    compare_file (widget, action, NULL);
    return;
  }
  alert = hw_alert_present (widget, _ ("Compare With the Previous Recording?"),
                            _ ("It is the one that Record Again replaced in this window."), NULL,
                            responses);
  g_signal_connect_object (alert, "response", G_CALLBACK (on_answer), widget, G_CONNECT_SWAPPED);
}

void
hw_window_compare_sides (HwWindow *self)
{
  HwProfile *both = self->document != NULL ? hw_document_get_profile (self->document) : NULL;
  g_autoptr (HwProfile) before = NULL;
  g_autoptr (HwProfile) after = NULL;
  g_autofree char *before_name = NULL;
  g_autofree char *after_name = NULL;

  if (both == NULL || !hw_profile_is_comparison (both))
    return;
  before = hw_comparison_dup_side (both, HW_METRIC_BEFORE);
  after = hw_comparison_dup_side (both, HW_METRIC_AFTER);
  /* Translators: the name of a file that holds two profiles. */
  before_name = g_strdup_printf (_ ("%s, before"), self->document->name);
  after_name = g_strdup_printf (_ ("%s, after"), self->document->name);
  hw_compare_window_present (gtk_window_get_application (GTK_WINDOW (self)), before, before_name,
                             after, after_name);
}

static void
compare_sides (GtkWidget *widget, const char *action, GVariant *unused)
{
  hw_window_compare_sides (HW_WINDOW (widget));
}

void
hw_window_add_compare_item (HwWindow *self, GMenu *menu)
{
  GList *windows = gtk_application_get_windows (gtk_window_get_application (GTK_WINDOW (self)));
  g_autoptr (GMenu) choices = g_menu_new ();

  if (self->document != NULL && hw_profile_is_comparison (hw_document_get_profile (self->document)))
    g_menu_append (choices, _ ("_Earlier Profile in This File"), "win.compare-sides");
  if (self->previous != NULL)
    g_menu_append (choices, _ ("_Previous Recording"), "win.compare-previous");
  for (GList *window = windows; window != NULL; window = window->next) {
    HwDocument *other = get_document (window->data);

    if (other != NULL && other != self->document) {
      hw_plain_menu_append (choices, other->name, "win.compare-window",
                            g_variant_new_uint32 (gtk_application_window_get_id (window->data)));
    }
  }

  if (g_menu_model_get_n_items (G_MENU_MODEL (choices)) == 0) {
    g_menu_append (menu, _ ("_Compare With…"), "win.compare");
  } else {
    g_menu_append (choices, _ ("Another _File…"), "win.compare-file");
    g_menu_append_submenu (menu, _ ("_Compare With"), G_MENU_MODEL (choices));
  }
}

void
hw_window_install_compare_actions (GtkWidgetClass *widget_class)
{
  gtk_widget_class_install_action (widget_class, "win.compare", NULL, offer_choices);
  gtk_widget_class_install_action (widget_class, "win.compare-file", NULL, compare_file);
  gtk_widget_class_install_action (widget_class, "win.compare-window", "u", compare_window);
  gtk_widget_class_install_action (widget_class, "win.compare-previous", NULL, compare_previous);
  gtk_widget_class_install_action (widget_class, "win.compare-sides", NULL, compare_sides);
}
