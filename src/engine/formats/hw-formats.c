#include "config.h"

#include "engine/formats/hw-formats.h"

#include "engine/base/hw-atomic-file.h"
#include "engine/base/hw-error.h"
#include "engine/formats/callgrind/hw-callgrind.h"
#include "engine/formats/folded/hw-folded.h"
#include "engine/formats/hw-lcov.h"
#include "engine/formats/hw-limits.h"
#include "engine/formats/hw-svg.h"
#include "engine/formats/json/hw-cpuprofile.h"
#include "engine/formats/json/hw-speedscope.h"
#include "engine/formats/json/hw-trace-events.h"
#include "engine/formats/perf/hw-perf.h"
#include "engine/formats/pprof/hw-pprof.h"
#include "engine/query/hw-apply.h"
#include "engine/query/hw-exact.h"
#include "engine/store/hw-store.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
#include <glib/gi18n.h>
#include <sys/stat.h>
#include <unistd.h>

static gboolean
sniff_session (const char *head, gsize length)
{
  return hw_store_sniff ((const guint8 *) head, length);
}

/* The input reports the progress. */
static HwProfile *
import_session (HwInput *input, GError **error)
{
  return hw_store_load (G_INPUT_STREAM (input), 0, NULL, NULL, hw_input_get_cancellable (input),
                        error);
}

static gboolean
export_session (const HwExport *job, GOutputStream *stream, GError **error)
{
  g_autoptr (HwProfile) part = hw_query_apply (job->query, job->profile, job->cancellable, error);

  return part != NULL && hw_store_write (part, stream, NULL, job->progress, job->progress_data,
                                         job->cancellable, error);
}

/* Files are sniffed in this order, so the loosest syntax comes last. */
// clang-format off
static const HwFormat formats[] = {
  { "hotwick", N_("Hotwick session"), ".hotwick",
    sniff_session, import_session, export_session },
  { "perf-data", N_("perf.data"), ".data",
    hw_perf_data_sniff, hw_perf_data_import, NULL },
  { "pprof", N_("pprof"), ".pb.gz",
    hw_pprof_sniff, hw_pprof_import, hw_pprof_export },
  { "speedscope", N_("speedscope"), ".speedscope.json",
    hw_speedscope_sniff, hw_speedscope_import, hw_speedscope_export },
  { "trace-events", N_("Chrome trace events"), ".json",
    hw_trace_events_sniff, hw_trace_events_import, NULL },
  { "cpuprofile", N_("V8 cpuprofile"), ".cpuprofile",
    hw_cpuprofile_sniff, hw_cpuprofile_import, NULL },
  { "callgrind", N_("callgrind"), ".callgrind",
    hw_callgrind_sniff, hw_callgrind_import, hw_callgrind_export },
  { "perf-script", N_("perf script output"), ".perf",
    hw_perf_script_sniff, hw_perf_script_import, NULL },
  { "svg", N_("Flame graph (SVG)"), ".svg",
    NULL, NULL, hw_svg_export },
  { "lcov", N_("Coverage (lcov)"), ".info",
    NULL, NULL, hw_lcov_export, hw_profile_has_coverage },
  { "folded", N_("Folded stacks"), ".folded",
    hw_folded_sniff, hw_folded_import, hw_folded_export },
};
// clang-format on

const HwFormat *
hw_formats_list (gsize *n_formats)
{
  *n_formats = G_N_ELEMENTS (formats);
  return formats;
}

/* The titles of what can be read, or the names of what can be written. */
static char *
join_formats (gboolean readable)
{
  GString *list = g_string_new (NULL);

  for (const HwFormat *format = formats; format < formats + G_N_ELEMENTS (formats); format++) {
    if (readable ? format->import != NULL : format->export != NULL)
      g_string_append_printf (list, "%s%s", list->len > 0 ? ", " : "",
                              readable ? _ (format->title) : format->name);
  }
  return g_string_free (list, FALSE);
}

const HwFormat *
hw_formats_find_exporter (const char *name, GError **error)
{
  g_autofree char *list = NULL;

  for (const HwFormat *format = formats; format < formats + G_N_ELEMENTS (formats); format++) {
    if (format->export != NULL && g_ascii_strcasecmp (format->name, name) == 0)
      return format;
  }
  list = join_formats (FALSE);
  g_set_error (error, HW_ERROR, HW_ERROR_USAGE, _ ("Cannot export as “%s”. The formats are: %s."),
               name, list);
  return NULL;
}

static gboolean
is_standard_stream (const char *path)
{
  return path == NULL || g_str_equal (path, "-");
}

static HwInput *
open_input (const char *path, HwProgress progress, gpointer data, GCancellable *cancellable,
            GError **error)
{
  gboolean standard = is_standard_stream (path);
  int fd = standard ? STDIN_FILENO : open (path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
  g_autoptr (GInputStream) stream = NULL;
  struct stat file;

  if (fd < 0 || fstat (fd, &file) != 0) {
    g_set_error (error, G_IO_ERROR, g_io_error_from_errno (errno),
                 _ ("%s. Check its name and permissions."), g_strerror (errno));
    return NULL;
  }

  stream = g_unix_input_stream_new (fd, !standard);
  if (S_ISDIR (file.st_mode)) {
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_IS_DIRECTORY,
                 _ ("It is a folder. Choose a file inside it."));
    return NULL;
  }
  if (!S_ISREG (file.st_mode))
    return hw_input_new (stream, NULL, 0, progress, data, cancellable);
  return hw_input_new (stream, standard ? NULL : path, file.st_size, progress, data, cancellable);
}

static HwProfile *
import (HwInput *input, GError **error)
{
  g_autofree char *list = join_formats (TRUE);
  gsize length;
  const char *head = hw_input_peek (input, HW_SNIFF_SIZE, &length);

  if (!hw_input_check (input, error))
    return NULL;

  for (const HwFormat *format = formats; format < formats + G_N_ELEMENTS (formats); format++) {
    if (format->sniff != NULL && format->sniff (head, length))
      return format->import (input, error);
  }
  g_set_error (error, HW_ERROR, HW_ERROR_UNKNOWN_FORMAT,
               /* Translators: a sentence that gives the cause, and a list of formats. */
               _ ("%s Hotwick reads these, plain or compressed with gzip or zstd: %s."),
               hw_input_is_cut_short (input) ? _ ("It is compressed, and cut short.")
               : length == 0                 ? _ ("It is empty.")
                                             : _ ("It is not a profile."),
               list);
  return NULL;
}

HwProfile *
hw_formats_load (const char *path, HwProgress progress, gpointer data, GCancellable *cancellable,
                 GError **error)
{
  g_autoptr (HwInput) input = open_input (path, progress, data, cancellable, error);
  HwProfile *profile = input != NULL ? import (input, error) : NULL;

  if (profile != NULL && !hw_limits_check_profile (profile, error))
    g_clear_pointer (&profile, hw_profile_unref);

  if (profile == NULL && is_standard_stream (path)) {
    g_prefix_error (error, _ ("Cannot read standard input: "));
  } else if (profile == NULL) {
    g_autofree char *shown = g_filename_display_name (path);

    g_prefix_error (error, _ ("Cannot open “%s”: "), shown);
  }
  return profile;
}

gboolean
hw_formats_export_to_stream (const HwExport *job, const char *name, GOutputStream *stream,
                             GError **error)
{
  const HwFormat *format = hw_formats_find_exporter (name, error);

  return format != NULL && format->export(job, stream, error);
}

/* Returns the whole file, not yet committed. */
static HwAtomicFile *
write_file (const HwExport *job, const HwFormat *format, const char *path, GError **error)
{
  HwAtomicFileFlags privacy = format->export == export_session ? HW_ATOMIC_FILE_PRIVATE : 0;
  g_autoptr (HwAtomicFile) file =
      hw_atomic_file_new (path, HW_ATOMIC_FILE_KEEP_MODE | privacy, error);

  if (file == NULL || !format->export(job, G_OUTPUT_STREAM (file), error) ||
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

  if (is_standard_stream (path)) {
    g_autoptr (GOutputStream) stream = g_unix_output_stream_new (STDOUT_FILENO, FALSE);

    return format->export(job, stream, error);
  }
  file = write_file (job, format, path, error);
  return file != NULL && hw_atomic_file_commit (file, error);
}

/* Marks the threads that have a sample in @job's query. */
static guint8 *
find_busy_threads (const HwExport *job)
{
  const HwSamples *samples = &job->profile->samples;
  g_autofree guint8 *chosen = hw_query_dup_thread_mask (job->query, job->profile);
  guint8 *busy = g_new0 (guint8, job->profile->n_threads + 1);

  for (guint32 i = 0; i < job->profile->n_samples; i++) {
    if (hw_query_covers (job->query, samples->time[i]))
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
  gboolean is_callgrind = format->export == hw_callgrind_export;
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
  HwExport part = { .profile = job->profile, .query = query, .cancellable = job->cancellable };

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
