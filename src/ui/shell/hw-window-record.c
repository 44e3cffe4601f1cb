/* Starting, steering and following a recording. */

#include "config.h"

#include "ui/shell/hw-window-private.h"

#include "engine/base/hw-host.h"
#include "engine/base/hw-paths.h"
#include "engine/query/hw-text.h"

#include <glib/gi18n.h>

static void
show_problem (HwWindow *self, const GError *error)
{
  hw_window_show_problem (self, error->message);
}

static void
offer_output (AdwToast *toast)
{
  adw_toast_set_button_label (toast, _ ("Show _Output"));
  adw_toast_set_action_name (toast, "win.show-output");
}

/* Once: a program that waits for input would otherwise seem to hang. */
static void
tell_of_input (HwWindow *self)
{
  if (self->told_of_input || self->document->program == NULL ||
      !hw_started_program_wants_input (self->document->program))
    return;

  self->told_of_input = TRUE;
  if (gtk_widget_get_mapped (GTK_WIDGET (self->output)))
    hw_output_page_focus_if_wanted (self->output);
  else
    offer_output (hw_window_toast (self, _ ("The program is waiting for input")));
}

/* The last one needs no word, since the recording ends with it. */
static void
tell_snapshot (HwWindow *self, HwSession *session)
{
  const HwProfile *profile = hw_session_get_profile (session);

  if (profile->n_heap_snapshots > self->n_snapshots && hw_document_is_recording (self->document)) {
    g_autofree char *pause = hw_text_duration (
        profile->heap_snapshots[profile->n_heap_snapshots - 1].pause, HW_TEXT_LOCAL);
    g_autofree char *text = g_strdup_printf (_ ("Snapshot %u paused the program for %s"),
                                             profile->n_heap_snapshots, pause);

    hw_window_toast (self, text);
  }
  self->n_snapshots = profile->n_heap_snapshots;
}

static void
tell_ending (HwWindow *self, const HwProfile *profile)
{
  const HwInfo *info = &profile->info;
  g_autofree char *text = NULL;
  AdwToast *toast;

  if (info->end == HW_END_SIGNALED)
    text = g_strdup_printf (_ ("A signal ended the program: %s"),
                            g_strsignal (info->exit_status - 128));
  else if (info->end == HW_END_EXITED && info->exit_status != 0)
    text = g_strdup_printf (_ ("The program exited with status %d"), info->exit_status);
  if (text == NULL)
    return;

  toast = hw_window_toast (self, text);
  /* With nothing to look at, what the program said is the best clue. */
  if (!hw_document_needs_saving (self->document))
    hw_analysis_view_show_page (self->view, "output");
  else
    offer_output (toast);
}

static void
tell_detaching (HwWindow *self, const HwProfile *profile)
{
  /* Then the banner says it. */
  if (self->document->program != NULL)
    return;
  hw_window_toast (self, profile->info.end == HW_END_STOPPED
                             ? _ ("Recording stopped; the process is still running")
                             : _ ("The process has exited"));
}

static void
on_ended (HwWindow *self, HwSession *session)
{
  const GError *error = hw_session_get_error (session);

  hw_window_notice_handover (self);
  hw_window_update (self);
  if (error != NULL)
    show_problem (self, error);
  if (hw_document_has_program (self->document))
    tell_ending (self, hw_session_get_profile (session));
  else if (hw_session_get_options (session)->target.kind == HW_TARGET_PROCESS && error == NULL)
    tell_detaching (self, hw_session_get_profile (session));

  hw_window_save_if_due (self);
}

static void
follow (HwWindow *self, HwDocument *document)
{
  static const struct {
    const char *signal;
    GCallback handler;
  } handlers[] = {
    { "profile-updated", G_CALLBACK (hw_window_update) },
    { "profile-updated", G_CALLBACK (tell_snapshot) },
    { "profile-updated", G_CALLBACK (tell_of_input) },
    { "register-failed", G_CALLBACK (show_problem) },
    { "deregister-failed", G_CALLBACK (show_problem) },
    { "session-ended", G_CALLBACK (on_ended) },
  };
  g_autoptr (HwOutputPage) earlier = NULL;

  self->n_snapshots = 0;
  if (hw_window_is_reattaching (self, document)) {
    earlier = g_object_ref (self->output);
    document->program = g_object_ref (self->document->program);
  }
  hw_window_set_document (self, document);
  if (earlier != NULL)
    hw_output_page_take_over (self->output, earlier);
  else if (document->program != NULL)
    hw_output_page_follow (self->output, document->program);

  if (document->program != NULL)
    g_signal_connect_swapped (document->program, "exited", G_CALLBACK (hw_window_notice_exit),
                              self);
  for (gsize i = 0; i < G_N_ELEMENTS (handlers); i++)
    g_signal_connect_swapped (document->session, handlers[i].signal, handlers[i].handler, self);
}

/* It asks nothing, so that one key is enough: an unsaved recording stays on the start page. */
static void
follow_instead (HwWindow *self, HwDocument *document)
{
  gboolean kept =
      hw_document_needs_saving (self->document) && hw_session_has_file (self->document->session);

  g_clear_pointer (&self->previous, hw_profile_unref);
  self->previous = hw_profile_ref (hw_document_get_profile (self->document));
  follow (self, document);
  if (kept)
    hw_window_toast (self, _ ("The previous recording is kept on the start page"));
}

void
hw_window_adopt (HwWindow *self, HwDocument *document)
{
  if (self->document != NULL) {
    follow_instead (self, document);
  } else {
    follow (self, document);
    hw_launch_form_remember (hw_start_page_get_form (self->start_page));
  }
  if (self->build_output != NULL)
    hw_output_page_append (self->output, self->build_output);
  g_clear_pointer (&self->build_output, g_free);
}

static HwDocument *
start_document (const HwOptions *options, GError **error)
{
  HwDocument *document = hw_document_new_recording (options, error);

  if (document != NULL && !hw_document_start (document, error))
    g_clear_pointer (&document, hw_document_close);
  return document;
}

void
hw_window_start (HwWindow *self, const HwOptions *options)
{
  g_autoptr (GError) error = NULL;
  HwDocument *document = start_document (options, &error);

  if (document != NULL)
    hw_window_adopt (self, document);
  else
    hw_window_show_start_error (self, error);
}

void
hw_window_show_start_error (HwWindow *self, const GError *error)
{
  if (self->document != NULL)
    hw_window_report (self, _ ("Could Not Record Again"), error);
  else
    hw_launch_form_show_error (hw_start_page_get_form (self->start_page), error);
}

static void
fill_form (HwWindow *self, const char *const *command, const char *folder)
{
  hw_setup_set_command (hw_launch_form_get_setup (hw_start_page_get_form (self->start_page)),
                        command, folder);
}

void
hw_window_record_command (HwWindow *self, const char *const *command)
{
  g_autoptr (HwOptions) options = hw_options_new ();
  g_autofree char *folder = g_get_current_dir ();

  /* The form is for show and for next time: it cannot hold an argument that is not UTF-8. */
  fill_form (self, command, folder);
  options->target.command = g_strdupv ((char **) command);
  hw_window_start_asking (self, options);
}

/* A file may come from anyone, so its command is shown, and never run unseen. */
HwSetup *
hw_window_propose_command (HwWindow *self)
{
  const HwInfo *info = &hw_document_get_profile (self->document)->info;
  HwWindow *other = hw_window_new (gtk_window_get_application (GTK_WINDOW (self)));

  fill_form (other, (const char *const *) info->command, info->folder);
  gtk_window_present (GTK_WINDOW (other));
  return hw_launch_form_get_setup (hw_start_page_get_form (other->start_page));
}

static void
record (GtkWidget *widget, const char *action, GVariant *unused)
{
  HwWindow *self = HW_WINDOW (widget);
  g_autoptr (HwOptions) options = NULL;

  if (self->document == NULL) {
    options = hw_launch_form_read (hw_start_page_get_form (self->start_page));
    if (options != NULL)
      hw_window_start_asking (self, options);
  } else if (self->document->session != NULL) {
    hw_window_start_asking (self, hw_session_get_options (self->document->session));
  } else {
    hw_window_propose_command (self);
  }
}

static void
record_example (GtkWidget *widget, const char *action, GVariant *unused)
{
  g_autofree char *path =
      hw_paths_find (HW_PATH_PRIVATE, "hotwick-example", "data/example/hotwick-example");
  g_autoptr (HwOptions) options = hw_options_new ();
  g_autoptr (GError) error = NULL;
  HwDocument *document;

  options->target.command = g_new0 (char *, 2);
  options->target.command[0] = hw_host_export (path);
  document = start_document (options, &error);
  if (document != NULL)
    follow (HW_WINDOW (widget), document);
  else
    hw_window_report (HW_WINDOW (widget), _ ("Could Not Record the Example"), error);
}

static void
toggle_pause (GtkWidget *widget, const char *action, GVariant *unused)
{
  HwSession *session = HW_WINDOW (widget)->document->session;

  hw_session_set_paused (session, !hw_session_get_paused (session));
  hw_window_update (HW_WINDOW (widget));
}

static void
take_snapshot (GtkWidget *widget, const char *action, GVariant *unused)
{
  hw_session_take_snapshot (HW_WINDOW (widget)->document->session);
}

static void
stop (GtkWidget *widget, const char *action, GVariant *unused)
{
  hw_document_stop (HW_WINDOW (widget)->document, g_str_equal (action, "win.end-program"));
  hw_window_update (HW_WINDOW (widget));
}

void
hw_window_install_record_actions (GtkWidgetClass *widget_class)
{
  gtk_widget_class_install_action (widget_class, "win.record", NULL, record);
  gtk_widget_class_install_action (widget_class, "win.record-example", NULL, record_example);
  gtk_widget_class_install_action (widget_class, "win.pause", NULL, toggle_pause);
  gtk_widget_class_install_action (widget_class, "win.take-snapshot", NULL, take_snapshot);
  gtk_widget_class_install_action (widget_class, "win.stop", NULL, stop);
  gtk_widget_class_install_action (widget_class, "win.end-program", NULL, stop);
}
