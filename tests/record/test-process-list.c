/* The list of running processes, checked on those that the test starts. */

#include "engine/linux/hw-process-list.h"
#include "engine/runtimes/hw-runtimes.h"
#include "support/hw-test-managed.h"
#include "support/hw-test-run.h"

#include <gio/gio.h>
#include <unistd.h>

#define ODD_NAME "a) S 1 (b long name"

/* Returns once it has printed something. */
static GSubprocess *
start (const char *const *argv, guint32 *pid)
{
  GSubprocess *process = g_subprocess_newv (
      argv, G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL);
  char text[64];

  g_assert_cmpint (
      g_input_stream_read (g_subprocess_get_stdout_pipe (process), text, sizeof text, NULL, NULL),
      >, 0);
  *pid = g_ascii_strtoull (g_subprocess_get_identifier (process), NULL, 10);
  return process;
}

static void
end (GSubprocess *process)
{
  g_output_stream_close (g_subprocess_get_stdin_pipe (process), NULL, NULL);
  g_assert_true (g_subprocess_wait (process, NULL, NULL));
}

/* Reads lists until the process is busy, or idle, between the last two. */
static void
wait_for_use (HwProcessList **list, guint32 pid, gboolean busy)
{
  for (int i = 0; (hw_process_list_find (*list, pid)->cpu > 0) != busy; i++) {
    g_autoptr (HwProcessList) before = *list;

    g_assert_cmpint (i, <, 600);
    g_usleep (100 * G_TIME_SPAN_MILLISECOND);
    *list = hw_process_list_read (before, hw_runtimes_find_in_maps);
  }
}

static void
test_native (void)
{
  static const char script[] = "echo; read go; while [ ! -e \"$0\" ]; do :; done; read end";
  const char *shell = hw_test_scratch (ODD_NAME), *enough = hw_test_scratch ("enough");
  g_autoptr (GSubprocess) process = NULL;
  g_autoptr (HwProcessList) list = NULL;
  g_autoptr (HwProcessList) after = NULL;
  g_autoptr (GError) error = NULL;
  const HwListedProcess *listed;
  guint32 pid;

  g_assert_no_errno (symlink ("/bin/sh", shell));
  process = start ((const char *[]){ shell, "-c", script, enough, NULL }, &pid);
  list = hw_process_list_read (NULL, hw_runtimes_find_in_maps);
  g_assert_null (hw_process_list_find (list, getpid ()));

  wait_for_use (&list, pid, FALSE);
  g_output_stream_write (g_subprocess_get_stdin_pipe (process), "\n", 1, NULL, NULL);
  wait_for_use (&list, pid, TRUE);
  g_file_set_contents (enough, "", 0, NULL);
  wait_for_use (&list, pid, FALSE);

  listed = hw_process_list_find (list, pid);
  g_assert_cmpstr (listed->name, ==, ODD_NAME);
  hw_assert_contains (listed->command, " -c echo; read go;");
  g_assert_null (listed->runtime);
  g_assert_true (hw_process_list_check_birth (pid, listed->birth, NULL));
  g_assert_false (hw_process_list_check_birth (pid, listed->birth - 1, &error));
  hw_assert_contains (error->message, "has exited");

  end (process);
  after = hw_process_list_read (list, hw_runtimes_find_in_maps);
  g_assert_null (hw_process_list_find (after, pid));
}

static void
test_managed (gconstpointer data)
{
  HwTestRuntime runtime = GPOINTER_TO_INT (data);
  const char *assembly = hw_test_compile_csharp (
      runtime, g_test_get_filename (G_TEST_DIST, "record", "Idle.cs", NULL), NULL);
  g_autoptr (GSubprocess) process = NULL;
  g_autoptr (HwProcessList) list = NULL;
  guint32 pid;

  if (assembly == NULL)
    return;
  process = start ((const char *[]){ hw_test_need_runtime (runtime), assembly, NULL }, &pid);
  list = hw_process_list_read (NULL, hw_runtimes_find_in_maps);
  g_assert_cmpint (hw_process_list_find (list, pid)->runtime->id, ==,
                   runtime == HW_TEST_RUNTIME_MONO ? HW_RUNTIME_MONO : HW_RUNTIME_DOTNET);
  end (process);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/process-list/native", test_native);
  g_test_add_data_func ("/process-list/dotnet", GINT_TO_POINTER (HW_TEST_RUNTIME_DOTNET10),
                        test_managed);
  g_test_add_data_func ("/process-list/mono", GINT_TO_POINTER (HW_TEST_RUNTIME_MONO), test_managed);
  return g_test_run ();
}
