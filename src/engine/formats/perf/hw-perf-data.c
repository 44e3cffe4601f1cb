#include "config.h"

#include "engine/formats/perf/hw-perf.h"

#include "engine/base/hw-error.h"

#include <gio/gfiledescriptorbased.h>
#include <glib/gi18n.h>
#include <unistd.h>

#define MAX_COMPLAINT 400

gboolean
hw_perf_data_sniff (const char *head, gsize length)
{
  return g_str_has_prefix (head, "PERFILE2") || g_str_has_prefix (head, "2ELIFREP");
}

/* It has no name, so nothing is left behind. */
static GFileIOStream *
create_scratch (GError **error)
{
  GFileIOStream *stream = NULL;
  g_autoptr (GFile) file = g_file_new_tmp ("hotwick-XXXXXX", &stream, error);

  if (file != NULL)
    g_file_delete (file, NULL, NULL);
  return stream;
}

static int
get_fd (GFileIOStream *scratch)
{
  return g_file_descriptor_based_get_fd (
      G_FILE_DESCRIPTOR_BASED (g_io_stream_get_output_stream (G_IO_STREAM (scratch))));
}

/* perf seeks in its input, so a pipe or a compressed file is copied first. */
static GFileIOStream *
copy_input (HwInput *input, GError **error)
{
  g_autoptr (GFileIOStream) copy = create_scratch (error);

  if (copy == NULL || g_output_stream_splice (g_io_stream_get_output_stream (G_IO_STREAM (copy)),
                                              G_INPUT_STREAM (input), G_OUTPUT_STREAM_SPLICE_NONE,
                                              hw_input_get_cancellable (input), error) < 0)
    return NULL;
  return g_steal_pointer (&copy);
}

/* Returns the folder that holds the samples, if @path is the header of such a recording. */
static char *
find_threads_folder (const char *path)
{
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *first_part = g_strconcat (path, ".0", NULL);

  return g_str_equal (name, HW_PERF_FOLDER_HEADER) && g_file_test (first_part, G_FILE_TEST_EXISTS)
             ? g_path_get_dirname (path)
             : NULL;
}

static GSubprocess *
start_perf (HwInput *input, GFileIOStream *log, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE);
  g_autofree char *perf = g_find_program_in_path ("perf");
  g_autoptr (GFileIOStream) copy = NULL;
  g_autofree char *folder = NULL;
  g_autofree char *option = NULL;
  const char *path = hw_input_get_path (input);

  if (perf == NULL) {
    g_set_error (
        error, HW_ERROR, HW_ERROR_UNSUPPORTED,
        _ ("Reading a perf.data file needs perf, which is not installed. Install it, or open the output of “perf script” from the machine that recorded it."));
    return NULL;
  }

  if (path == NULL) {
    if ((copy = copy_input (input, error)) == NULL)
      return NULL;
    g_subprocess_launcher_take_stdin_fd (launcher, dup (get_fd (copy)));
    path = "/proc/self/fd/0";
  }
  folder = find_threads_folder (path);
  option = g_strconcat ("--input=", folder != NULL ? folder : path, NULL);

  g_subprocess_launcher_take_stderr_fd (launcher, dup (get_fd (log)));
  g_subprocess_launcher_setenv (launcher, "LC_ALL", "C", TRUE);
  /* Opening a file must not use the network. */
  g_subprocess_launcher_setenv (launcher, "DEBUGINFOD_URLS", "", TRUE);

  /* Without --force, perf refuses a file that belongs to another user. Once a field is added,
   * tracepoints lose their stacks unless those are asked for too. */
  return g_subprocess_launcher_spawn (launcher, error, perf, "script", option, "--force", "--ns",
                                      "--fields=+pid,+period,+ip,+sym,+dso", "--max-stack=16384",
                                      "--show-lost-events", NULL);
}

/* Returns the start of what perf wrote to @log, on one line. */
static char *
read_complaint (GFileIOStream *log)
{
  char text[MAX_COMPLAINT];
  gssize got = pread (get_fd (log), text, sizeof text, 0);
  char *complaint = g_utf8_make_valid (text, MAX (got, 0));

  for (char *c = complaint; *c != '\0'; c++)
    *c = g_ascii_iscntrl (*c) ? ' ' : *c;
  return g_strstrip (complaint);
}

HwProfile *
hw_perf_data_import (HwInput *input, GError **error)
{
  g_autoptr (GFileIOStream) log = create_scratch (error);
  g_autoptr (GSubprocess) perf = log != NULL ? start_perf (input, log, error) : NULL;
  g_autoptr (HwInput) script = NULL;
  g_autoptr (HwImport) import = NULL;
  g_autofree char *complaint = NULL;

  if (perf == NULL)
    return NULL;

  script = hw_input_new_like (input, g_subprocess_get_stdout_pipe (perf));
  import = hw_import_new (script, "perf-data");
  hw_perf_script_read (import, script);

  if (!hw_input_check (script, NULL) || hw_import_has_failed (import))
    g_subprocess_force_exit (perf);
  g_subprocess_wait (perf, NULL, NULL);

  complaint = read_complaint (log);
  if (g_subprocess_get_if_signaled (perf) && complaint[0] == '\0') {
    g_free (complaint);
    complaint = g_strdup (g_strsignal (g_subprocess_get_term_sig (perf)));
  }
  if (!g_subprocess_get_successful (perf))
    hw_import_fail (
        import,
        _ ("perf could not read it: “%s”. Open the output of “perf script” from the machine that recorded it."),
        complaint);
  else if (complaint[0] != '\0')
    hw_import_warn (import, _ ("perf said: “%s”"), complaint);
  return hw_import_finish (import, error);
}
