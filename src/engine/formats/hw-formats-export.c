/* Gives an exporter what it may tell of the command, and its place to write: a stream, a file, or a
 * file for each thread. */

#include "config.h"

#include "engine/base/hw-atomic-file.h"
#include "engine/formats/hw-formats.h"
#include "engine/query/hw-apply.h"
#include "engine/query/hw-heap-stacks.h"
#include "engine/query/hw-idle.h"
#include "engine/query/hw-measured.h"
#include "engine/query/hw-sample-filter.h"

#include <errno.h>
#include <gio/gunixoutputstream.h>
#include <glib/gi18n.h>
#include <unistd.h>

/* A process that was already running may have rewritten its first word into a title, with the
 * arguments in it. Blanks belong to the name only if Hotwick ran it, or a module has that path. */
static char *
dup_program (const HwProfile *profile)
{
  const char *first = profile->info.command[0];
  gboolean is_whole = profile->info.folder != NULL;

  for (guint32 i = 0; i < profile->n_modules && !is_whole; i++)
    is_whole = g_str_equal (profile->strings[profile->modules[i].path], first);
  return is_whole ? g_strdup (first) : g_strndup (first, strcspn (first, " \t\n"));
}

GStrv
hw_export_dup_command (const HwExport *job)
{
  GStrv command = job->profile->info.command;

  if (command == NULL || command[0] == NULL)
    return NULL;
  if (job->include_arguments)
    return g_strdupv (command);

  command = g_new0 (char *, 2);
  command[0] = dup_program (job->profile);
  return command;
}

char *
hw_export_join_command (const HwExport *job)
{
  g_auto (GStrv) command = hw_export_dup_command (job);

  return command != NULL ? g_strjoinv (" ", command) : NULL;
}

/* Only a session can hold heap snapshots. Other formats get the stacks of the dominator tree. */
static gboolean
run_exporter (const HwFormat *format, const HwExport *job, GOutputStream *stream, GError **error)
{
  g_autoptr (HwProfile) chosen = NULL;
  g_autoptr (HwProfile) stacks = NULL;
  g_autoptr (HwQuery) query = NULL;
  HwExport part = *job;

  /* No format can say that a metric was not measured. */
  if (job->query->metric != NULL && !hw_measured_check (job->query, job->profile, error))
    return FALSE;
  if (job->profile->n_heap_snapshots == 0 || job->profile->n_samples > 0 ||
      g_str_equal (format->name, "hotwick"))
    return format->export(job, stream, error);

  chosen = hw_query_apply (job->query, job->profile, job->cancellable, error);
  stacks = chosen != NULL ? hw_profile_dup_stacks (chosen, job->cancellable, error) : NULL;
  query = hw_query_new ();
  query->invert = job->query->invert;
  part.profile = stacks;
  part.query = query;
  return stacks != NULL && format->export(&part, stream, error);
}

gboolean
hw_formats_export_to_stream (const HwExport *job, const char *name, GOutputStream *stream,
                             GError **error)
{
  const HwFormat *format = hw_formats_find_exporter (name, error);

  return format != NULL && run_exporter (format, job, stream, error);
}

/* Returns the whole file, not yet committed. */
static HwAtomicFile *
write_file (const HwExport *job, const HwFormat *format, const char *path, GError **error)
{
  HwAtomicFileFlags privacy = g_str_equal (format->name, "hotwick") ? HW_ATOMIC_FILE_PRIVATE : 0;
  g_autoptr (HwAtomicFile) file =
      hw_atomic_file_new (path, HW_ATOMIC_FILE_KEEP_MODE | privacy, error);

  if (file == NULL || !run_exporter (format, job, G_OUTPUT_STREAM (file), error) ||
      !hw_atomic_file_sync (file, error))
    return NULL;
  return g_steal_pointer (&file);
}

gboolean
hw_formats_export (const HwExport *job, const char *name, const char *path, GError **error)
{
  const HwFormat *format = hw_formats_find_exporter (name, error);
  g_autoptr (HwAtomicFile) file = NULL;

  if (format == NULL)
    return FALSE;

  if (hw_is_standard_stream (path)) {
    g_autoptr (GOutputStream) stream = g_unix_output_stream_new (STDOUT_FILENO, FALSE);

    return run_exporter (format, job, stream, error);
  }
  file = write_file (job, format, path, error);
  return file != NULL && hw_atomic_file_commit (file, error);
}

/* Marks the threads that have a sample in @job's query. */
static guint8 *
find_busy_threads (const HwExport *job)
{
  const HwSamples *samples = &job->profile->samples;
  g_autofree guint8 *chosen = hw_idle_dup_thread_mask (job->profile, job->query);
  HwSampleFilter filter = hw_sample_filter (job->profile, job->query);
  guint8 *busy = g_new0 (guint8, job->profile->n_threads + 1);

  for (guint32 i = 0; i < job->profile->n_samples; i++) {
    if (hw_sample_filter_takes (&filter, i))
      busy[samples->thread[i]] = chosen[samples->thread[i]];
  }
  return busy;
}

/* KCachegrind knows its files by how their names start. A thread id comes again after exec(), and
 * then the row tells the files apart. */
static char *
name_thread_file (const HwProfile *profile, guint32 row, const HwFormat *format, GHashTable *used)
{
  const HwThread *thread = &profile->threads[row];
  gboolean is_callgrind = g_str_equal (format->name, "callgrind");
  const char *extension = is_callgrind ? "" : format->extension;
  g_autofree char *stem = g_strdup_printf ("%s.%u-%u", is_callgrind ? "callgrind.out" : "thread",
                                           profile->processes[thread->process].pid, thread->tid);

  if (!g_hash_table_add (used, g_strdup (stem)))
    return g_strdup_printf ("%s.%u%s", stem, row, extension);
  return g_strconcat (stem, extension, NULL);
}

gboolean
hw_formats_export_per_thread (const HwExport *job, const char *name, const char *folder,
                              GError **error)
{
  const HwFormat *format = hw_formats_find_exporter (name, error);
  g_autoptr (GHashTable) used = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (HwQuery) query = hw_query_copy (job->query);
  g_autofree guint8 *busy = find_busy_threads (job);
  HwExport part = *job;

  part.query = query;
  part.progress = NULL;
  if (format == NULL || !hw_query_check (job->query, job->profile, error))
    return FALSE;

  if (g_mkdir_with_parents (folder, 0777) != 0) {
    int cause = errno;
    g_autofree char *shown = g_filename_display_name (folder);

    g_set_error (error, G_IO_ERROR, g_io_error_from_errno (cause),
                 _ ("Cannot make the folder “%s”: %s. Choose another place."), shown,
                 g_strerror (cause));
    return FALSE;
  }

  for (guint32 row = 0; row < job->profile->n_threads; row++) {
    g_autofree char *file = busy[row] ? name_thread_file (job->profile, row, format, used) : NULL;
    g_autofree char *path = g_build_filename (folder, file, NULL);

    g_array_append_val (g_array_set_size (query->threads, 0), row);
    if (busy[row] && !hw_formats_export (&part, name, path, error))
      return FALSE;
    if (job->progress != NULL)
      job->progress ((row + 1.0) / job->profile->n_threads, job->progress_data);
  }
  return TRUE;
}
