/* Programs that run apart from their recording: after a stop, as a helper that lingers, or as the
 * copy that an application hands over to. */

#include "config.h"

#include "ui/shell/hw-window-private.h"

#include "engine/base/hw-host.h"
#include "engine/query/hw-text.h"
#include "engine/runtimes/hw-runtime.h"
#include "ui/compat/hw-dialogs.h"
#include "ui/state/hw-applications.h"
#include "ui/state/hw-running.h"

#include <glib/gi18n.h>

typedef enum {
  NOTHING_TO_SAY,
  LINGERING,   /* the program has exited, and a helper keeps the recording going */
  RUNNING_ON,  /* the recording was stopped */
  HANDED_OVER, /* the program left its work to a copy */
} Situation;

static gboolean
runs_on (HwDocument *document)
{
  return document != NULL && document->program != NULL &&
         hw_started_program_runs_on (document->program);
}

static Situation
get_situation (HwWindow *self)
{
  HwDocument *document = self->document;

  if (document == NULL || self->proposed != NULL)
    return NOTHING_TO_SAY;
  if (hw_document_is_recording (document))
    return hw_session_outlasts_program (document->session) ? LINGERING : NOTHING_TO_SAY;
  /* Who has clicked Finish has heard enough of the helper. */
  if (runs_on (document))
    return hw_session_outlasts_program (document->session) ? NOTHING_TO_SAY : RUNNING_ON;
  return self->copy.pid != 0 ? HANDED_OVER : NOTHING_TO_SAY;
}

/* A runtime that takes an agent while it runs takes only one, and has had ours since its start. */
static gboolean
find_to_attach (HwDocument *document, HwListedProcess *process)
{
  return runs_on (document) && hw_document_has_program (document) && !hw_host_is_outside () &&
         hw_running_find_busiest (hw_document_get_profile (document), process) &&
         !hw_runtime_can_attach (process->runtime);
}

static char *
describe_lingering (HwDocument *document)
{
  g_autofree char *name = hw_running_dup_name (hw_document_get_profile (document));

  if (name == NULL)
    return g_strdup (_ ("The program has exited, but a process that it started is still running"));
  return g_strdup_printf (
      _ ("The program has exited, but “%s”, which it started, is still being recorded"), name);
}

static void
forget_lingering (HwWindow *self)
{
  g_clear_weak_pointer (&self->lingering_toast);
}

/* Not in the banner, which would move the page under the pointer while the recording goes on. */
static void
tell_of_lingering (HwWindow *self)
{
  g_autofree char *text = describe_lingering (self->document);
  g_autofree char *markup = g_markup_escape_text (text, -1);
  AdwToast *toast;

  if (self->lingering_toast != NULL)
    adw_toast_set_title (self->lingering_toast, markup);
  if (self->told_of_lingering)
    return;

  toast = g_object_new (ADW_TYPE_TOAST, "title", markup, "button-label", _ ("_Finish"),
                        "action-name", "win.stop", "timeout", 0, NULL);
  self->told_of_lingering = TRUE;
  g_set_weak_pointer (&self->lingering_toast, toast);
  g_signal_connect_object (toast, "dismissed", G_CALLBACK (forget_lingering), self,
                           G_CONNECT_SWAPPED);
  adw_toast_overlay_add_toast (self->toasts, toast);
}

void
hw_window_update_program (HwWindow *self, gboolean can_record)
{
  Situation situation = get_situation (self);
  g_autofree char *title = NULL;
  const char *button = NULL;
  HwListedProcess process;

  if (situation == LINGERING)
    tell_of_lingering (self);
  else if (self->lingering_toast != NULL)
    adw_toast_dismiss (self->lingering_toast);

  if (situation == RUNNING_ON) {
    title = g_strdup (_ ("Recording stopped; the program is still running"));
    button = _ ("End _Program");
  } else if (situation == HANDED_OVER) {
    title = g_strdup_printf (
        _ ("“%s” exited at once, and seems to have handed over to a copy that is already running. Quit that copy and record again, or attach to it."),
        self->document->name);
    button = _ ("_Attach");
  }

  if (title != NULL) {
    hw_banner_set_title (self->program_banner, title);
    hw_banner_set_button_label (self->program_banner, button);
  }
  hw_banner_set_revealed (self->program_banner, title != NULL);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "win.attach-again",
                                 can_record && find_to_attach (self->document, &process));
}

/* Keeps of @like what suits any process. */
static void
attach_to (HwWindow *self, const HwListedProcess *process, const HwOptions *like)
{
  g_autoptr (HwOptions) options = hw_options_new ();

  options->target = (HwTarget){ HW_TARGET_PROCESS, .pid = process->pid, .birth = process->birth };
  options->interval_us = like->interval_us;
  options->depth = like->depth;
  if (hw_modes_apply (like->modes, hw_runtime_can_attach (process->runtime) ? HW_FOR_AGENT_PROCESS
                                                                            : HW_FOR_PLAIN_PROCESS))
    options->modes = like->modes;
  hw_window_start_asking (self, options);
}

static void
attach_again (GtkWidget *widget, const char *action, GVariant *unused)
{
  HwWindow *self = HW_WINDOW (widget);
  HwListedProcess process;

  if (find_to_attach (self->document, &process))
    attach_to (self, &process, hw_session_get_options (self->document->session));
}

gboolean
hw_window_is_reattaching (HwWindow *self, HwDocument *document)
{
  return runs_on (self->document) &&
         hw_session_get_options (document->session)->target.kind == HW_TARGET_PROCESS;
}

/* The banner can still be clicked while it folds away. */
void
hw_window_answer_program_banner (HwWindow *self)
{
  Situation situation = get_situation (self);

  if (situation == HANDED_OVER && !self->document->live && self->job == NULL)
    attach_to (self, &self->copy, hw_session_get_options (self->document->session));
  else if (situation == RUNNING_ON)
    hw_document_stop (self->document, TRUE);
  hw_window_update (self);
}

void
hw_window_notice_handover (HwWindow *self)
{
  const HwTarget *target = &hw_session_get_options (self->document->session)->target;
  g_autoptr (GDesktopAppInfo) application =
      target->kind == HW_TARGET_PROGRAM ? hw_applications_find (target->command) : NULL;

  if (application != NULL)
    hw_applications_find_successor (application, hw_document_get_profile (self->document),
                                    &self->copy);
}

void
hw_window_notice_exit (HwWindow *self)
{
  g_autoptr (HwOptions) options = self->restarting ? hw_window_take_proposed (self) : NULL;

  if (options != NULL)
    hw_window_start_anyway (self, options);
  else
    hw_window_update (self);
}

static void
on_answer (HwWindow *self, const char *answer)
{
  g_autoptr (HwOptions) options = hw_window_take_proposed (self);

  if (options == NULL || g_str_equal (answer, "cancel"))
    return;

  if (g_str_equal (answer, "attach")) {
    attach_to (self, &self->attaching, options);
  } else if (g_str_equal (answer, "restart") && runs_on (self->document)) {
    hw_window_begin_waiting (self, g_steal_pointer (&options), _ ("Ending the program…"));
    self->restarting = TRUE;
    hw_started_program_end (self->document->program);
  } else {
    hw_window_start_anyway (self, options);
  }
}

static void
ask (HwWindow *self, const HwOptions *wanted, const char *heading, const char *body,
     const HwResponse *responses)
{
  GtkWidget *alert = hw_alert_present (GTK_WIDGET (self), heading, body, NULL, responses);

  self->proposed = hw_options_copy (wanted);
  g_signal_connect_object (alert, "response", G_CALLBACK (on_answer), self, G_CONNECT_SWAPPED);
  hw_window_update (self);
}

static void
ask_about_own (HwWindow *self, const HwOptions *wanted)
{
  g_autofree char *running = hw_running_dup_name (hw_document_get_profile (self->document));
  g_autofree char *heading = g_strdup_printf (_ ("“%s” Is Still Running"),
                                              running != NULL ? running : self->document->name);
  HwResponse responses[5] = { { "cancel", _ ("_Cancel") }, { "start", _ ("_Start Another") } };
  gsize count = 2;

  if (find_to_attach (self->document, &self->attaching) &&
      hw_modes_apply (wanted->modes, HW_FOR_PLAIN_PROCESS))
    responses[count++] = (HwResponse){ "attach", _ ("_Attach") };
  responses[count] = (HwResponse){ "restart", _ ("_End and Restart"), ADW_RESPONSE_SUGGESTED };
  ask (self, wanted, heading,
       _ ("It is left from the last recording. A second copy may find its ports and files in use."),
       responses);
}

static gboolean
ask_about_application (HwWindow *self, const HwOptions *wanted)
{
  const HwResponse responses[] = {
    { "cancel", _ ("_Cancel") },
    { "start", _ ("_Start Anyway") },
    { "attach", _ ("_Attach"), ADW_RESPONSE_SUGGESTED },
    { NULL },
  };
  g_autoptr (GDesktopAppInfo) application = hw_applications_find (wanted->target.command);
  g_autofree char *name = NULL, *heading = NULL;

  if (application == NULL || !hw_applications_find_owner (application, &self->attaching))
    return FALSE;

  name = hw_text_printable (g_app_info_get_display_name (G_APP_INFO (application)));
  heading = g_strdup_printf (_ ("“%s” Is Already Running"), name);
  ask (
      self, wanted, heading,
      _ ("A new copy would hand over to the running one and exit, leaving nothing to record. Quit the running copy first, or attach to it."),
      responses);
  return TRUE;
}

gboolean
hw_window_ask_about_copy (HwWindow *self, const HwOptions *wanted)
{
  if (wanted->target.kind != HW_TARGET_PROGRAM)
    return FALSE;
  if (!runs_on (self->document))
    return ask_about_application (self, wanted);
  ask_about_own (self, wanted);
  return TRUE;
}

void
hw_window_install_program_actions (GtkWidgetClass *widget_class)
{
  gtk_widget_class_install_action (widget_class, "win.attach-again", NULL, attach_again);
}
