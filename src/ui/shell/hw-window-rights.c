/* Starts that need the user's word first: an administrator's rights, or leave to use ptrace. */

#include "config.h"

#include "ui/shell/hw-window-private.h"

#include "engine/base/hw-error.h"
#include "engine/record/managed/hw-diagnostics.h"
#include "engine/record/rights/hw-grant.h"
#include "ui/compat/hw-dialogs.h"

#include <glib/gi18n.h>

/* Returns NULL if the start was given up. */
static HwOptions *
take_proposed (HwWindow *self)
{
  HwOptions *options = g_steal_pointer (&self->proposed);

  g_clear_object (&self->asking);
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
  if (grant == NULL || !hw_window_start (self, options, &error))
    hw_window_show_start_error (self, error);
}

static void
on_ptrace_answer (HwWindow *self, const char *answer)
{
  g_autoptr (HwOptions) options = take_proposed (self);
  g_autoptr (GError) error = NULL;

  if (options == NULL || !g_str_equal (answer, "ptrace"))
    return;
  options->sampler = HW_SAMPLER_PTRACE;
  if (!hw_window_start (self, options, &error))
    hw_window_show_start_error (self, error);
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

void
hw_window_start_asking (HwWindow *self, const HwOptions *wanted)
{
  g_autoptr (HwOptions) options = hw_options_copy (wanted);
  g_autoptr (GError) error = NULL;

  /* The last recording used it up. */
  g_clear_pointer (&options->grant, hw_grant_unref);

  if (hw_grant_is_needed (options)) {
    self->asking = g_cancellable_new ();
    hw_grant_ask (options, self->asking, on_granted, g_object_ref (self));
  } else if (hw_window_start (self, options, &error)) {
    return;
  } else if (might_use_ptrace (options, error)) {
    /* The cause and its remedy stay on the page, for whoever declines. */
    if (self->document == NULL)
      hw_window_show_start_error (self, error);
    offer_ptrace (self);
  } else {
    hw_window_show_start_error (self, error);
    return;
  }
  self->proposed = g_steal_pointer (&options);
  hw_window_update (self);
}
