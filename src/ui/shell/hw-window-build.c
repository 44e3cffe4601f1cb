/* Builds a project before its recording, and shows the build's output meanwhile. */

#include "config.h"

#include "ui/shell/hw-window-private.h"

#include "engine/query/hw-text.h"
#include "engine/session/hw-build.h"
#include "engine/session/hw-console.h"
#include "ui/compat/hw-dialogs.h"
#include "ui/pages/hw-log-view.h"

#include <glib/gi18n.h>

#define UPDATE_INTERVAL_MS 100
#define MAX_LOG_WIDTH 680
#define LOG_MARGIN 120
#define LOG_HEIGHT 220

typedef struct {
  HwOptions *options;
  HwConsole *console; /* the build's thread writes to it */
  GString *output;
  GCancellable *cancellable;
  GtkWidget *alert;
  GtkWidget *log;
  guint timer;
} Build;

static GtkWidget *
new_log (HwWindow *self)
{
  int width = CLAMP (gtk_widget_get_width (GTK_WIDGET (self)) - LOG_MARGIN, 0, MAX_LOG_WIDTH);
  GtkWidget *log = g_object_new (HW_TYPE_LOG_VIEW, "width-request", width, "height-request",
                                 LOG_HEIGHT, "overflow", GTK_OVERFLOW_HIDDEN, NULL);

  gtk_widget_add_css_class (log, "card");
  hw_log_view_set_label (HW_LOG_VIEW (log), _ ("Build Output"));
  return log;
}

static gboolean
show_output (gpointer data)
{
  Build *build = data;
  g_autofree char *text = hw_console_take (build->console);

  if (text != NULL && *text != '\0') {
    g_string_append (build->output, text);
    hw_log_view_append (HW_LOG_VIEW (build->log), text);
  }
  return G_SOURCE_CONTINUE;
}

static void
keep_line (const char *line, gpointer console)
{
  hw_console_append (console, line, strlen (line), 0);
}

static void
run (GTask *task, gpointer window, gpointer data, GCancellable *cancellable)
{
  const Build *build = data;
  GError *error = NULL;
  char *program = hw_build_run (build->options, keep_line, build->console, cancellable, &error);

  if (program != NULL)
    g_task_return_pointer (task, program, g_free);
  else
    g_task_return_error (task, error);
}

static void
show_failure (HwWindow *self, const GError *error, const char *output)
{
  const HwResponse responses[] = { { "close", _ ("_Close") }, { NULL } };
  GtkWidget *log;

  if (*output == '\0') {
    hw_window_show_start_error (self, error);
    return;
  }
  log = new_log (self);
  hw_log_view_append (HW_LOG_VIEW (log), output);
  hw_alert_present (GTK_WIDGET (self), _ ("Could Not Build the Project"), error->message, log,
                    responses);
}

static void
free_build (Build *build)
{
  hw_options_free (build->options);
  hw_console_free (build->console);
  g_string_free (build->output, TRUE);
  g_object_unref (build->cancellable);
  g_object_unref (build->alert);
  g_object_unref (build->log);
  g_free (build);
}

static void
on_built (GObject *window, GAsyncResult *result, gpointer data)
{
  HwWindow *self = HW_WINDOW (window);
  Build *build = data;
  g_autoptr (GError) error = NULL;

  build->options->built = g_task_propagate_pointer (G_TASK (result), &error);
  g_source_remove (build->timer);
  g_signal_handlers_disconnect_by_data (build->alert, self);
  if (!g_cancellable_is_cancelled (build->cancellable)) {
    show_output (build);
    hw_window_stop_asking (self);
    hw_alert_close (build->alert);
    if (error != NULL) {
      show_failure (self, error, build->output->str);
    } else {
      g_free (self->build_output);
      self->build_output = g_strdup (build->output->str);
      hw_window_start_built (self, build->options);
    }
  }
  free_build (build);
  g_application_release (g_application_get_default ());
}

void
hw_window_build (HwWindow *self, const HwOptions *options)
{
  const HwResponse responses[] = { { "cancel", _ ("_Cancel") }, { NULL } };
  g_autofree char *file = g_filename_display_basename (options->target.command[0]);
  g_autofree char *name = hw_text_printable (file);
  g_autofree char *heading = g_strdup_printf (_ ("Building “%s”…"), name);
  Build *build = g_new0 (Build, 1);
  g_autoptr (GTask) task = NULL;

  self->proposed = hw_options_copy (options);
  self->asking = g_cancellable_new ();
  hw_window_update (self);

  *build = (Build){ hw_options_copy (options), hw_console_new (), g_string_new (NULL),
                    g_object_ref (self->asking), .log = g_object_ref_sink (new_log (self)) };
  g_clear_pointer (&build->options->built, g_free);
  build->alert = g_object_ref (hw_alert_present (
      GTK_WIDGET (self), heading, _ ("The recording starts once the Release build is done."),
      build->log, responses));
  g_signal_connect_object (build->alert, "response", G_CALLBACK (hw_window_stop_asking), self,
                           G_CONNECT_SWAPPED);
  build->timer = g_timeout_add (UPDATE_INTERVAL_MS, show_output, build);

  g_application_hold (g_application_get_default ());
  task = g_task_new (self, build->cancellable, on_built, build);
  g_task_set_task_data (task, build, NULL);
  g_task_run_in_thread (task, run);
}
