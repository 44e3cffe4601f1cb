#include "config.h"

#include "ui/views/source/hw-source-pane.h"

#include "engine/query/hw-text.h"
#include "ui/views/source/hw-cost-gutter.h"
#include "ui/views/source/hw-source-buffer.h"
#include "ui/views/source/hw-source-finder.h"
#include "ui/views/source/hw-text-views.h"

#include <glib/gi18n.h>

struct _HwSourcePane {
  AdwBin parent_instance;

  GtkTextView *view;
  HwCostGutter *gutter;

  char *asked; /* the recorded path and digest of the file being shown or read */
  char *found;
  GCancellable *reading;
  HwSourceState state;
};

G_DEFINE_FINAL_TYPE (HwSourcePane, hw_source_pane, ADW_TYPE_BIN)

static guint loaded_signal, moved_signal;

/* The task's data is the path, the digest and, if the user has just chosen one, a folder. */
static void
find_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const char *const *request = data;
  HwFoundSource *found = NULL;
  GError *error = NULL;

  if (request[2] == NULL || hw_source_remember_folder (request[2], &error))
    found = hw_source_find (request[0], request[1], &error);
  if (found != NULL)
    g_task_return_pointer (task, found, (GDestroyNotify) hw_found_source_free);
  else
    g_task_return_error (task, error);
}

static void
cursor_moved (HwSourcePane *self)
{
  if (self->state.path != NULL)
    g_signal_emit (self, moved_signal, 0);
}

/* Takes @error. */
static void
finish_reading (HwSourcePane *self, GError *error)
{
  g_clear_object (&self->reading);
  self->state.error = error;
  if (error == NULL)
    self->state.path = hw_text_printable (self->found);
  g_signal_emit (self, loaded_signal, 0);
}

static void
file_loaded (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GtkSourceBuffer) buffer = hw_source_buffer_load_finish (result, &error);
  HwSourcePane *self = data;

  /* The pane may be gone. */
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;

  if (buffer != NULL) {
    gtk_text_view_set_buffer (self->view, GTK_TEXT_BUFFER (buffer));
    g_signal_connect_object (buffer, "notify::cursor-position", G_CALLBACK (cursor_moved), self,
                             G_CONNECT_SWAPPED);
  }
  finish_reading (self, g_steal_pointer (&error));
}

static void
file_found (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HwFoundSource) found = g_task_propagate_pointer (G_TASK (result), &error);
  HwSourcePane *self = data;

  if (found != NULL) {
    self->state.has_changed = found->changed;
    self->found = g_filename_display_name (found->path);
    hw_source_buffer_load (self->found, found->bytes, self->reading, file_loaded, self);
  } else if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
    finish_reading (self, g_steal_pointer (&error));
  }
}

static void
stop_reading (HwSourcePane *self)
{
  g_cancellable_cancel (self->reading);
  g_clear_object (&self->reading);
  g_clear_error (&self->state.error);
  g_clear_pointer (&self->state.path, g_free);
  g_clear_pointer (&self->found, g_free);
  g_clear_pointer (&self->asked, g_free);
}

const HwSourceState *
hw_source_pane_open (HwSourcePane *self, const HwLineCosts *costs, const char *folder)
{
  const HwSourceFile *file = &costs->profile->files[costs->file];
  const char *request[] = { costs->profile->strings[file->path],
                            costs->profile->strings[file->digest], folder, NULL };
  g_autofree char *asked = g_strconcat (request[0], "\n", request[1], NULL);
  g_autoptr (GTask) task = NULL;

  if (folder == NULL && g_strcmp0 (asked, self->asked) == 0)
    return &self->state;

  stop_reading (self);
  self->asked = g_steal_pointer (&asked);
  self->reading = g_cancellable_new ();
  gtk_text_buffer_set_text (gtk_text_view_get_buffer (self->view), "", 0);
  task = g_task_new (NULL, self->reading, file_found, self);
  g_task_set_task_data (task, g_strdupv ((char **) request), (GDestroyNotify) g_strfreev);
  g_task_run_in_thread (task, find_in_thread);
  return &self->state;
}

void
hw_source_pane_set_costs (HwSourcePane *self, HwLineCosts *costs, HwCoverage *coverage)
{
  hw_cost_gutter_set_costs (self->gutter, coverage == NULL ? costs : NULL);
  hw_cost_gutter_set_marks (self->gutter, coverage,
                            costs && coverage ? hw_coverage_find_file (coverage, costs->file)
                                              : NULL);
}

static void
hw_source_pane_dispose (GObject *object)
{
  stop_reading (HW_SOURCE_PANE (object));
  G_OBJECT_CLASS (hw_source_pane_parent_class)->dispose (object);
}

static void
hw_source_pane_class_init (HwSourcePaneClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = hw_source_pane_dispose;
  loaded_signal = g_signal_new ("loaded", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                NULL, NULL, G_TYPE_NONE, 0);
  moved_signal = g_signal_new ("moved", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 0);
}

static void
hw_source_pane_init (HwSourcePane *self)
{
  self->view = hw_text_view_new (_ ("Source"));
  gtk_source_view_set_show_line_numbers (GTK_SOURCE_VIEW (self->view), TRUE);
  self->gutter = g_object_new (HW_TYPE_COST_GUTTER, NULL);
  gtk_source_gutter_insert (
      gtk_source_view_get_gutter (GTK_SOURCE_VIEW (self->view), GTK_TEXT_WINDOW_LEFT),
      GTK_SOURCE_GUTTER_RENDERER (self->gutter), GTK_SOURCE_VIEW_GUTTER_POSITION_LINES - 1);
  adw_bin_set_child (ADW_BIN (self),
                     g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->view, NULL));
}

HwSourcePane *
hw_source_pane_new (void)
{
  return g_object_new (HW_TYPE_SOURCE_PANE, NULL);
}

GtkTextView *
hw_source_pane_get_text_view (HwSourcePane *self)
{
  return self->view;
}
