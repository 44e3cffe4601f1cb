/* Starts that must wait: for an administrator's rights, for leave to use ptrace, or for a running
 * process to answer. */

#include "config.h"

#include "ui/shell/hw-window-private.h"

#include "engine/base/hw-error.h"
#include "engine/linux/hw-grant.h"
#include "engine/query/hw-text.h"
#include "engine/session/hw-build.h"
#include "ui/compat/hw-dialogs.h"
#include "ui/state/hw-user-path.h"

#include <glib/gi18n.h>

#define BANNER_DELAY_MS 300 /* most attaches are done sooner */
#define NOTABLE_IN_STEP 0.1 /* of the CPU time */

typedef struct {
  HwWindow *window;
  GApplication *application;
  GCancellable *asking;
  HwDocument *document;
} Attempt;

static void
show_banner (gpointer data)
{
  HwWindow *self = data;

  self->asking_timer = 0;
  self->has_waited = TRUE;
  hw_window_update (self);
}

HwOptions *
hw_window_take_proposed (HwWindow *self)
{
  HwOptions *options = g_steal_pointer (&self->proposed);

  self->restarting = self->has_waited = FALSE;
  g_clear_object (&self->asking);
  g_clear_handle_id (&self->asking_timer, g_source_remove);
  if (options != NULL)
    hw_window_update (self);
  return options;
}

void
hw_window_stop_asking (HwWindow *self)
{
  HwOptions *options;

  g_cancellable_cancel (self->asking);
  options = hw_window_take_proposed (self);
  g_clear_pointer (&options, hw_options_free);
}

void
hw_window_begin_waiting (HwWindow *self, HwOptions *options, const char *title)
{
  self->proposed = options;
  self->asking = g_cancellable_new ();
  self->asking_timer = g_timeout_add_once (BANNER_DELAY_MS, show_banner, self);
  hw_banner_set_title (self->asking_banner, title);
  hw_window_update (self);
}

static void
on_granted (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (HwWindow) self = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (HwOptions) options = NULL;
  HwGrant *grant = hw_grant_ask_finish (result, &error);

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;

  options = hw_window_take_proposed (self);
  options->grant = grant;
  if (grant != NULL)
    hw_window_start (self, options);
  else
    hw_window_show_start_error (self, error);
}

static void
on_ptrace_answer (HwWindow *self, const char *answer)
{
  g_autoptr (HwOptions) options = hw_window_take_proposed (self);

  if (options != NULL && g_str_equal (answer, "ptrace")) {
    options->sampler = HW_SAMPLER_PTRACE;
    hw_window_start_asking (self, options);
  }
}

static void
offer_ptrace (HwWindow *self)
{
  const HwResponse responses[] = {
    { "cancel", _ ("_Cancel") },
    { "ptrace", _ ("_Use ptrace") },
    { NULL },
  };
  GtkWidget *alert = hw_alert_present (
      GTK_WIDGET (self), _ ("Attach With ptrace?"),
      _ ("This system does not allow the kernel sampler. ptrace can do instead, but the process may notice: each running thread is stopped for a moment, which can interrupt a system call. It takes at most 250 samples a second, and leaves out child processes."),
      NULL, responses);

  g_signal_connect_object (alert, "response", G_CALLBACK (on_ptrace_answer), self,
                           G_CONNECT_SWAPPED);
}

static gboolean
might_use_ptrace (const HwOptions *options, const GError *error)
{
  return g_error_matches (error, HW_ERROR, HW_ERROR_NO_PERF) &&
         hw_grant_is_denied (hw_options_get_grant_request (options));
}

static void
explain_failure (HwWindow *self, const HwOptions *options, const GError *error)
{
  gboolean offers = might_use_ptrace (options, error);

  /* The cause and its remedy stay on the page, for whoever declines. */
  if (!offers || self->document == NULL)
    hw_window_show_start_error (self, error);
  if (offers) {
    self->proposed = hw_options_copy (options);
    offer_ptrace (self);
    hw_window_update (self);
  }
}

static void
on_attached (GObject *session, GAsyncResult *result, gpointer data)
{
  g_autofree Attempt *attempt = data;
  g_autoptr (HwWindow) self = attempt->window;
  g_autoptr (GCancellable) asking = attempt->asking;
  g_autoptr (HwOptions) options = NULL;
  g_autoptr (GError) error = NULL;
  gboolean wanted = !g_cancellable_is_cancelled (asking);
  gboolean started = hw_document_start_finish (attempt->document, result, &error);

  if (wanted)
    options = hw_window_take_proposed (self);
  if (wanted && started) {
    hw_window_adopt (self, attempt->document);
  } else {
    /* A request that is on its way cannot be recalled, so this may be a detach. */
    attempt->document->unwanted = TRUE;
    hw_document_close (attempt->document);
    if (wanted)
      explain_failure (self, options, error);
  }
  g_application_release (attempt->application);
}

/* A runtime may take many seconds to answer. */
static void
attach (HwWindow *self, const HwOptions *options)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *title = NULL;
  HwDocument *document = hw_document_new_recording (options, &error);
  Attempt attempt;

  if (document == NULL) {
    hw_window_show_start_error (self, error);
    return;
  }

  title = g_strdup_printf (_ ("Attaching to “%s”…"), document->name);
  hw_window_begin_waiting (self, hw_options_copy (options), title);
  attempt = (Attempt){ g_object_ref (self), g_application_get_default (),
                       g_object_ref (self->asking), document };
  g_application_hold (attempt.application);
  hw_session_start_async (document->session, on_attached, g_memdup2 (&attempt, sizeof attempt));
}

void
hw_window_start_asking (HwWindow *self, const HwOptions *wanted)
{
  if (!hw_window_ask_about_copy (self, wanted))
    hw_window_start_anyway (self, wanted);
}

void
hw_window_start_anyway (HwWindow *self, const HwOptions *wanted)
{
  g_clear_pointer (&self->build_output, g_free);
  if (hw_build_is_needed (wanted))
    hw_window_build (self, wanted);
  else
    hw_window_start_built (self, wanted);
}

void
hw_window_start_built (HwWindow *self, const HwOptions *wanted)
{
  g_autoptr (HwOptions) options = hw_options_copy (wanted);
  HwGrantRequest request = hw_options_get_grant_request (wanted);

  /* The last recording used it up. */
  g_clear_pointer (&options->grant, hw_grant_unref);

  if (hw_grant_is_needed (request)) {
    hw_window_begin_waiting (self, g_steal_pointer (&options),
                             request.system
                                 ? _ ("Waiting for the rights to record the whole system…")
                                 : _ ("Waiting for the rights to use the kernel sampler…"));
    hw_grant_ask (request, self->asking, on_granted, g_object_ref (self));
  } else if (options->target.kind == HW_TARGET_PROCESS) {
    attach (self, options);
  } else {
    hw_window_start (self, options);
  }
}

static double
get_in_step_share (const HwProfile *profile)
{
  guint32 metric = hw_profile_find_role (profile, HW_ROLE_CPU_TIME);
  double total = 0;

  for (guint32 i = 0; profile->info.in_step_cpu > 0 && metric != HW_NONE && i < profile->n_samples;
       i++)
    total += (double) profile->samples.weights[metric][i];
  return total > 0 ? MIN ((double) profile->info.in_step_cpu / total, 1) : 0;
}

void
hw_window_offer_kernel (HwWindow *self, gboolean can_record)
{
  const HwProfile *profile = can_record ? hw_document_get_profile (self->document) : NULL;
  /* Only a program that Hotwick started has a folder. */
  double share = profile != NULL && profile->info.folder != NULL ? get_in_step_share (profile) : 0;

  if (share > NOTABLE_IN_STEP) {
    g_autofree char *percent = hw_text_percent (share, HW_TEXT_LOCAL);
    g_autofree char *title = g_strdup_printf (
        _ ("%s of the CPU time could not be sampled, as the program runs in step with the kernel’s tick"),
        percent);

    hw_banner_set_title (self->in_step_banner, title);
  }
  hw_banner_set_revealed (self->in_step_banner, share > NOTABLE_IN_STEP);
}

static void
on_run_answer (HwWindow *self, const char *answer)
{
  g_autoptr (HwOptions) options = hw_window_take_proposed (self);

  if (options != NULL && g_str_equal (answer, "record"))
    hw_window_start_asking (self, options);
}

/* A file may come from anyone, so its command is never run unseen. */
static void
confirm_command (HwWindow *self, const HwOptions *options)
{
  const HwResponse responses[] = {
    { "cancel", _ ("_Cancel") },
    { "record", _ ("_Record") },
    { NULL },
  };
  g_autofree char *command =
      hw_user_path_join_words ((const char *const *) options->target.command);
  g_autofree char *shown_command = hw_text_printable (command);
  g_autofree char *shown_folder = hw_text_printable (options->folder);
  g_autofree char *body =
      g_strdup_printf (_ ("The file asks to run this in “%s”:\n\n%s"), shown_folder, shown_command);
  GtkWidget *alert =
      hw_alert_present (GTK_WIDGET (self), _ ("Run This Command?"), body, NULL, responses);

  self->proposed = hw_options_copy (options);
  g_signal_connect_object (alert, "response", G_CALLBACK (on_run_answer), self, G_CONNECT_SWAPPED);
  hw_window_update (self);
}

void
hw_window_record_with_kernel (HwWindow *self)
{
  g_autoptr (HwOptions) options = NULL;
  HwSession *session;

  /* The banner can still be clicked while it folds away. */
  if (self->document == NULL || self->document->live || self->proposed != NULL)
    return;

  session = self->document->session;
  options =
      session != NULL ? hw_options_copy (hw_session_get_options (session)) : hw_options_new ();
  options->sampler = HW_SAMPLER_KERNEL;
  options->modes = HW_MODE_CPU;
  options->ask_rights = TRUE;
  if (session != NULL) {
    hw_window_start_asking (self, options);
  } else {
    const HwInfo *info = &hw_document_get_profile (self->document)->info;

    options->target.command = g_strdupv (info->command);
    options->folder = g_strdup (info->folder);
    confirm_command (self, options);
  }
}
