/* Recording again with the flags that make a runtime name its code. */

#include "config.h"

#include "ui/shell/hw-window-private.h"

#include "engine/base/hw-host.h"
#include "engine/runtimes/hw-unnamed-runtime.h"

#include <glib/gi18n.h>

/* Only for a program that was started here: a file does not keep the rest of the environment. */
static const HwRuntime *
find_runtime (HwDocument *document)
{
  if (document == NULL || document->live || !hw_document_has_program (document))
    return NULL;
  return hw_unnamed_runtime_find (hw_document_get_profile (document));
}

/* Returns NULL if the recording had the flags already. */
static char *
dup_flags (HwDocument *document, const HwRuntime *runtime)
{
  g_auto (GStrv) environment = hw_options_add_environment (
      hw_session_get_options (document->session), hw_host_get_environment (NULL));

  return hw_unnamed_runtime_dup_flags (runtime, environment);
}

void
hw_window_offer_flags (HwWindow *self, gboolean can_record)
{
  const HwRuntime *runtime = can_record ? find_runtime (self->document) : NULL;
  g_autofree char *flags = runtime != NULL ? dup_flags (self->document, runtime) : NULL;

  if (flags != NULL) {
    g_autofree char *title = g_strdup_printf (
        _ ("%s has to be started with flags to show its functions"), runtime->title);

    hw_banner_set_title (self->flags_banner, title);
  }
  hw_banner_set_revealed (self->flags_banner, flags != NULL);
}

void
hw_window_record_with_flags (HwWindow *self)
{
  /* The banner can still be clicked while it folds away. */
  const HwRuntime *runtime = self->proposed == NULL ? find_runtime (self->document) : NULL;
  g_autofree char *flags = runtime != NULL ? dup_flags (self->document, runtime) : NULL;
  g_autoptr (HwOptions) options = NULL;

  if (flags == NULL)
    return;

  options = hw_options_copy (hw_session_get_options (self->document->session));
  options->environment =
      g_environ_setenv (options->environment, runtime->naming_variable, flags, TRUE);
  hw_window_start_asking (self, options);
}
