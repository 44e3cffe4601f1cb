/* Starts that must wait: for an administrator's rights, for leave to use ptrace, or for a running
 * process to answer. */

#include "config.h"

#include "ui/shell/hw-window-private.h"

#include "engine/base/hw-error.h"
#include "engine/record/managed/hw-diagnostics.h"
#include "engine/record/rights/hw-grant.h"
#include "ui/compat/hw-dialogs.h"

#include <glib/gi18n.h>

#define BANNER_DELAY_MS 300 /* most attaches are done sooner */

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
  hw_window_update (self);
}

/* Returns NULL if the start was given up. */
static HwOptions *
take_proposed (HwWindow *self)
{
  HwOptions *options = g_steal_pointer (&self->proposed);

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
  options = take_proposed (self);
  g_clear_pointer (&options, hw_options_free);
}

/* Holds the start page, and says what for. Takes @options. */
static void
begin_waiting (HwWindow *self, HwOptions *options, const char *title)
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

  options = take_proposed (self);
  options->grant = grant;
  if (grant != NULL)
    hw_window_start (self, options);
  else
    hw_window_show_start_error (self, error);
}

static void
on_ptrace_answer (HwWindow *self, const char *answer)
{
  g_autoptr (HwOptions) options = take_proposed (self);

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

/* A .NET process needs no kernel sampler, so its failure has another cause. */
static gboolean
might_use_ptrace (const HwOptions *options, const GError *error)
{
  return g_error_matches (error, HW_ERROR, HW_ERROR_UNSUPPORTED) && options->pid != 0 &&
         options->sampler == HW_SAMPLER_AUTO && !options->kernel && options->modes == HW_MODE_CPU &&
         hw_grant_is_denied (options) && !hw_diagnostics_is_dotnet (options->pid);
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
    options = take_proposed (self);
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
  begin_waiting (self, hw_options_copy (options), title);
  attempt = (Attempt){ g_object_ref (self), g_application_get_default (),
                       g_object_ref (self->asking), document };
  g_application_hold (attempt.application);
  hw_session_start_async (document->session, on_attached, g_memdup2 (&attempt, sizeof attempt));
}

void
hw_window_start_asking (HwWindow *self, const HwOptions *wanted)
{
  g_autoptr (HwOptions) options = hw_options_copy (wanted);

  /* The last recording used it up. */
  g_clear_pointer (&options->grant, hw_grant_unref);

  if (hw_grant_is_needed (options)) {
    begin_waiting (self, g_steal_pointer (&options),
                   _ ("Waiting for the rights to record the whole system…"));
    hw_grant_ask (self->proposed, self->asking, on_granted, g_object_ref (self));
  } else if (options->pid != 0) {
    attach (self, options);
  } else {
    hw_window_start (self, options);
  }
}
