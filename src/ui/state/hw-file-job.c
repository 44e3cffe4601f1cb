#include "config.h"

#include "ui/state/hw-file-job.h"

#include "engine/base/hw-atomic-file.h"
#include "engine/formats/hw-formats.h"
#include "engine/query/hw-spare.h"
#include "engine/store/hw-store.h"

#include <glib/gi18n.h>

#define PROGRESS_STEPS 1000

typedef gboolean (*Work) (HwFileJob *self, GError **error);

struct _HwFileJob {
  Work work;
  HwFileJobDone done;
  GApplication *application;
  GCancellable *cancellable;
  int progress; /* atomic */
  char *title;
  char *path;

  HwProfile *profile;
  HwQuery *query;
  char *view_state;
  char *format;
  gboolean per_thread;
  gboolean include_arguments;
  HwDownloads *downloads;
  HwResymbolized *names;
  HwMakeBytes make;
  gpointer data;
  GDestroyNotify free_data;
};

static HwFileJob *
job_new (Work work, const char *title_format, const char *path)
{
  g_autofree char *name = g_filename_display_basename (path);
  HwFileJob *self = g_new0 (HwFileJob, 1);

  self->work = work;
  self->cancellable = g_cancellable_new ();
  self->progress = -1;
  self->title = g_strdup_printf (title_format, name);
  self->path = g_strdup (path);
  return self;
}

static void
job_free (HwFileJob *self)
{
  g_clear_pointer (&self->profile, hw_profile_unref);
  g_clear_pointer (&self->query, hw_query_free);
  g_clear_pointer (&self->downloads, hw_downloads_unref);
  g_clear_pointer (&self->names, hw_resymbolized_free);
  if (self->data != NULL)
    self->free_data (self->data);
  g_object_unref (self->cancellable);
  g_free (self->title);
  g_free (self->path);
  g_free (self->view_state);
  g_free (self->format);
  g_free (self);
}

static void
set_progress (double fraction, gpointer data)
{
  g_atomic_int_set (&((HwFileJob *) data)->progress, (int) (fraction * PROGRESS_STEPS));
}

static gboolean
load (HwFileJob *self, GError **error)
{
  self->profile = hw_formats_load (self->path, set_progress, self, self->cancellable, error);
  return self->profile != NULL && !g_cancellable_set_error_if_cancelled (self->cancellable, error);
}

HwFileJob *
hw_file_job_new_load (const char *path)
{
  return job_new (load, _ ("Opening “%s”…"), path);
}

static gboolean
save (HwFileJob *self, GError **error)
{
  return hw_store_save (self->profile, self->path, self->view_state, set_progress, self,
                        self->cancellable, error);
}

HwFileJob *
hw_file_job_new_save (const char *path, HwProfile *profile, const char *view_state)
{
  HwFileJob *self = job_new (save, _ ("Saving “%s”…"), path);

  self->profile = hw_profile_ref (profile);
  self->view_state = g_strdup (view_state);
  return self;
}

static gboolean
export_query (HwFileJob *self, GError **error)
{
  HwExport request = { self->profile, self->query,       set_progress,
                       self,          self->cancellable, self->include_arguments };

  if (self->per_thread)
    return hw_formats_export_per_thread (&request, self->format, self->path, error);
  return hw_formats_export (&request, self->format, self->path, error);
}

HwFileJob *
hw_file_job_new_export (const char *path, HwProfile *profile, const HwQuery *query,
                        const char *format, gboolean per_thread, gboolean include_arguments)
{
  HwFileJob *self = job_new (export_query, _ ("Exporting “%s”…"), path);

  self->profile = hw_profile_ref (profile);
  self->query = hw_query_copy (query);
  /* Simplifying is on unasked, so it shapes a picture but takes no frames out of data. */
  if (!g_str_equal (format, "svg") && !g_str_equal (format, "html"))
    hw_query_spare_all (self->query);
  self->format = g_strdup (format);
  self->per_thread = per_thread;
  self->include_arguments = include_arguments;
  return self;
}

static gboolean
find_names (HwFileJob *self, GError **error)
{
  const char *const folders[] = { *self->path != '\0' ? self->path : NULL, NULL };
  HwSymbolSearch search = { folders, self->downloads, set_progress, self, self->cancellable };

  self->names = hw_resymbolize (self->profile, &search, error);
  return self->names != NULL;
}

HwFileJob *
hw_file_job_new_names (HwProfile *profile, const char *folder, gboolean download)
{
  HwFileJob *self = job_new (
      find_names, download ? _ ("Downloading debug information…") : _ ("Looking for debug files…"),
      folder != NULL ? folder : "");

  self->profile = hw_profile_ref (profile);
  self->downloads = download ? hw_downloads_new () : NULL;
  return self;
}

static gboolean
write_bytes (HwFileJob *self, GError **error)
{
  g_autoptr (GBytes) bytes = self->make (self->data, error);
  g_autoptr (HwAtomicFile) file = NULL;
  const char *data;
  gsize size;

  if (bytes == NULL)
    return FALSE;
  data = g_bytes_get_data (bytes, &size);
  file = hw_atomic_file_new (self->path, HW_ATOMIC_FILE_KEEP_MODE, error);
  return file != NULL &&
         g_output_stream_write_all (G_OUTPUT_STREAM (file), data, size, NULL, self->cancellable,
                                    error) &&
         hw_atomic_file_sync (file, error) && hw_atomic_file_commit (file, error);
}

HwFileJob *
hw_file_job_new_write (const char *path, HwMakeBytes make, gpointer data, GDestroyNotify free_data)
{
  HwFileJob *self = job_new (write_bytes, _ ("Exporting “%s”…"), path);

  self->make = make;
  self->data = data;
  self->free_data = free_data;
  return self;
}

static void
run (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  HwFileJob *self = data;
  GError *error = NULL;

  if (self->work (self, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

/* The owner is not the task's source, because a task may be freed on its worker thread. */
static void
finish (GObject *source, GAsyncResult *result, gpointer owner)
{
  HwFileJob *self = g_task_get_task_data (G_TASK (result));
  g_autoptr (GError) error = NULL;

  g_task_propagate_boolean (G_TASK (result), &error);
  self->done (owner, self, error);
  g_object_unref (owner);
  if (self->application != NULL)
    g_application_release (self->application);
  job_free (self);
}

void
hw_file_job_start (HwFileJob *self, gpointer owner, HwFileJobDone done)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, finish, g_object_ref (owner));

  self->done = done;
  self->application = g_application_get_default ();
  if (self->application != NULL)
    g_application_hold (self->application);
  g_task_set_task_data (task, self, NULL);
  g_task_run_in_thread (task, run);
}

void
hw_file_job_cancel (HwFileJob *self)
{
  g_cancellable_cancel (self->cancellable);
}

double
hw_file_job_get_fraction (HwFileJob *self)
{
  return (double) g_atomic_int_get (&self->progress) / PROGRESS_STEPS;
}

const char *
hw_file_job_get_title (HwFileJob *self)
{
  return self->title;
}

const char *
hw_file_job_get_path (HwFileJob *self)
{
  return self->path;
}

HwProfile *
hw_file_job_get_profile (HwFileJob *self)
{
  return self->profile;
}

const HwResymbolized *
hw_file_job_get_names (HwFileJob *self)
{
  return self->names;
}
