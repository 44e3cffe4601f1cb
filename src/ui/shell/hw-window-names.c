/* Putting names right in a session that is open: getting those that it lacks, and saying which
 * code is the user's own. */

#include "config.h"

#include "ui/shell/hw-window-private.h"

#include "engine/query/hw-text.h"
#include "ui/compat/hw-dialogs.h"
#include "ui/pages/hw-names-form.h"
#include "ui/pages/hw-own-code-page.h"

#include <glib/gi18n.h>

static void
on_named (gpointer owner, HwFileJob *job, const GError *error)
{
  HwWindow *self = owner;
  const HwResymbolized *result = hw_file_job_get_names (job);
  g_autofree char *name = NULL;
  g_autofree char *text = NULL;
  guint count;

  /* The session may have been closed meanwhile. */
  if (self->document == NULL ||
      hw_profile_get_original (hw_document_get_profile (self->document)) !=
          hw_file_job_get_profile (job) ||
      hw_window_report (self, _ ("Could Not Get Names"), error))
    return;
  if ((count = result->modules->len) == 0) {
    hw_window_toast (self, _ ("No new names were found"));
    return;
  }

  hw_document_take_names (self->document, result->profile);
  name = hw_text_printable (result->modules->pdata[0]);
  text = count == 1
             ? g_strdup_printf (_ ("Named “%s”"), name)
             : g_strdup_printf (ngettext ("Named %u module", "Named %u modules", count), count);
  hw_window_toast (self, text);
  for (guint i = 0; i < result->problems->len; i++)
    hw_window_show_problem (self, result->problems->pdata[i]);
}

static void
on_answer (GObject *alert, const char *answer, HwWindow *self)
{
  HwNamesForm *form = g_object_get_data (alert, "form");

  if (g_str_equal (answer, "get") && self->document != NULL && !self->document->live &&
      self->job == NULL)
    hw_window_run_job (
        self,
        hw_file_job_new_names (hw_profile_get_original (hw_document_get_profile (self->document)),
                               hw_names_form_get_folder (form), hw_names_form_get_download (form)),
        on_named);
}

static void
get_names (GtkWidget *widget, const char *action, GVariant *unused)
{
  const HwResponse responses[] = {
    { "cancel", _ ("_Cancel") },
    { "get", _ ("_Get Names"), ADW_RESPONSE_SUGGESTED },
    { NULL },
  };
  g_autofree char *folder = hw_window_dup_folder (HW_WINDOW (widget));
  GtkWidget *form = hw_names_form_new (folder);
  GtkWidget *alert = hw_alert_present (
      widget, _ ("Get Names?"),
      _ ("Hotwick will look again for the debug files of the builds that ran, beside them and among installed debug packages."),
      form, responses);

  g_object_set_data_full (G_OBJECT (alert), "form", g_object_ref (form), g_object_unref);
  g_signal_connect_object (alert, "response", G_CALLBACK (on_answer), widget, 0);
}

static void
choose_own_code (GtkWidget *widget, const char *action, GVariant *unused)
{
  HwAnalysis *analysis = HW_WINDOW (widget)->document->analysis;
  const HwProfile *profile = hw_analysis_get_profile (analysis);
  const HwKey *key = hw_analysis_get_selection (analysis);
  HwItem item;

  if (key == NULL || key->kind != HW_ITEM_FUNCTION || !hw_key_find (key, profile, &item))
    item.row = HW_NONE;
  hw_preferences_dialog_present (GTK_WINDOW (widget), hw_own_code_page_new (profile, item.row));
}

void
hw_window_install_name_actions (GtkWidgetClass *widget_class)
{
  gtk_widget_class_install_action (widget_class, "win.get-names", NULL, get_names);
  gtk_widget_class_install_action (widget_class, "win.choose-own-code", NULL, choose_own_code);
}
