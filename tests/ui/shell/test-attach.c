/* Attaches through the window to processes that the test starts, and detaches again. */

#include "ui/shell/hw-shell-test.h"

#include "engine/linux/hw-grant.h"
#include "support/hw-test-managed.h"
#include "ui/pages/hw-process-picker.h"
#include "ui/pages/hw-process-row.h"
#include "ui/state/hw-settings.h"

#include <glib/gstdio.h>
#include <signal.h>

static const HwListedProcess *
get_chosen (HwWindow *window)
{
  return hw_process_picker_get_chosen (hw_ui_find_type (window, HW_TYPE_PROCESS_PICKER));
}

static HwWindow *
show_processes (void)
{
  HwWindow *window = hw_shell_launch ();

  hw_ui_click_label (window, "Attach to a Process");
  hw_ui_wait_until (hw_ui_find_type (window, HW_TYPE_PROCESS_ROW) != NULL);
  return window;
}

/* No other process has the ticker's file in its command. */
static void
choose (HwWindow *window, const char *file)
{
  gtk_editable_set_text (hw_ui_find_id (window, "search"), file);
  hw_ui_wait_until (get_chosen (window) != NULL);
  g_assert_cmpint (get_chosen (window)->pid, ==, hw_ticker_get_pid (file));
}

static void
end_ticker (GSubprocess *ticker, const char *file)
{
  g_unlink (file);
  g_assert_true (g_subprocess_wait_check (ticker, NULL, NULL));
}

static void
record_and_detach (HwWindow *window, const char *file, const char *sampler)
{
  hw_ui_wait_until (hw_window_get_document (window) != NULL &&
                    hw_window_get_document (window)->live &&
                    hw_shell_sum (window, "main;tick;grind$") > 0);
  g_assert_cmpstr (gtk_window_get_title (GTK_WINDOW (window)), ==, "ticker");
  g_assert_null (hw_ui_find_label (window, "End Program"));
  hw_ui_screenshot (window, "attached");

  hw_ui_click_label (window, "Stop");
  hw_ui_wait_until (hw_ui_shows (window, "the process is still running"));
  g_assert_cmpstr (hw_document_get_profile (hw_shell_wait_for_end (window))->info.sampler, ==,
                   sampler);
  hw_ticker_assert_running (file);
}

static void
test_twice (void)
{
  const char *file = hw_ticker_prepare ("<b>twice");
  g_autoptr (GSubprocess) ticker = hw_ticker_start (file);
  HwWindow *window = show_processes ();
  g_autofree char *search = g_strdup_printf ("native %d <B>TWICE", hw_ticker_get_pid (file));

  hw_ui_screenshot (window, "processes");
  hw_ui_key (window, "F5");
  hw_ui_wait_until (hw_ui_shows (window, "Choose a process from the list"));

  hw_ui_type (window, search);
  hw_ui_wait_until (get_chosen (window) != NULL && get_chosen (window)->cpu > 0 &&
                    g_str_equal (gtk_editable_get_text (hw_ui_find_id (window, "search")), search));
  g_assert_cmpint (get_chosen (window)->pid, ==, hw_ticker_get_pid (file));
  g_assert_true (hw_ui_shows (window, "/<b>twice\nNative\n"));
  g_assert_null (hw_ui_find_id (window, "problem"));
  g_assert_cmpuint (
      g_list_model_get_n_items (adw_combo_row_get_model (hw_ui_find_id (window, "mode"))), ==, 2);
  hw_ui_screenshot (window, "process-chosen");

  hw_ui_key (window, "Return");
  record_and_detach (window, file, "kernel");
  hw_ui_click_label (window, "Summary");
  hw_ui_wait_until (hw_ui_shows (window, "Still running when"));
  g_assert_false (hw_ui_shows (window, "Working Folder"));
  hw_ui_screenshot (window, "detached");

  hw_ui_click_label (window, "Record Again");
  record_and_detach (window, file, "kernel");

  end_ticker (ticker, file);
  hw_ui_key (window, "F5");
  hw_shell_answer ("that process has exited", "Close");
  hw_shell_reset ();
}

static void
test_exits (void)
{
  const char *first_file = hw_ticker_prepare ("first"), *file = hw_ticker_prepare ("second");
  g_autoptr (GSubprocess) first = hw_ticker_start (first_file);
  g_autoptr (GSubprocess) ticker = hw_ticker_start (file);
  HwWindow *window = show_processes ();

  choose (window, first_file);
  end_ticker (first, first_file);
  hw_ui_wait_until (hw_ui_shows (window, "No Matching Processes"));
  g_assert_null (get_chosen (window));
  hw_ui_screenshot (window, "no-process");

  choose (window, file);
  hw_ui_allow_double_clicks (TRUE);
  hw_ui_click_at (hw_ui_find_type (window, HW_TYPE_PROCESS_ROW), 100, 10, 1, 2);
  hw_ui_allow_double_clicks (FALSE);
  hw_ui_wait_until (hw_shell_sum (window, "grind$") > 0);

  /* It is not ours to end. */
  hw_ui_key (window, "ctrl+k");
  hw_ui_key (window, "ctrl+w");
  hw_ui_wait_until (hw_ui_shows (NULL, "is still being recorded"));
  g_assert_false (hw_ui_shows (NULL, "Also end"));
  hw_shell_answer ("is still being recorded", "Cancel");

  end_ticker (ticker, file);
  hw_ui_wait_until (hw_ui_shows (window, "The process has exited"));
  hw_shell_wait_for_end (window);
  hw_shell_reset ();
}

static void
wait_for_idle_main (HwWindow *window)
{
  hw_ui_wait_until (hw_window_get_document (window) != NULL &&
                    hw_window_get_document (window)->live &&
                    hw_shell_sum (window, "Idle.Main;") > 0);
}

static gboolean
is_stopped (const char *pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%s/stat", pid);
  g_autofree char *status = NULL;

  return g_file_get_contents (path, &status, NULL, NULL) && strstr (status, ") T ") != NULL;
}

/* A second attach waits for the first to leave. The window must answer meanwhile. */
static void
attach_slowly_and_cancel (HwWindow *first, const char *assembly)
{
  HwWindow *window = hw_window_new (gtk_window_get_application (GTK_WINDOW (first)));
  guint n_drafts = hw_shell_count_drafts ();
  GObject *banner =
      gtk_widget_get_template_child (GTK_WIDGET (window), HW_TYPE_WINDOW, "asking_banner");

  hw_ui_present (window);
  hw_ui_click_label (window, "Attach to a Process");
  hw_ui_wait_until (hw_ui_find_id (window, "search") != NULL);
  gtk_editable_set_text (hw_ui_find_id (window, "search"), assembly);
  hw_ui_wait_until (get_chosen (window) != NULL);

  gtk_widget_activate_action (GTK_WIDGET (window), "win.record", NULL);
  g_assert_cmpuint (hw_shell_count_drafts (), ==, n_drafts + 1);
  g_signal_emit_by_name (banner, "button-clicked");
  hw_ui_wait_until (hw_shell_count_drafts () == n_drafts);
  g_assert_null (hw_window_get_document (window));
  g_assert_null (hw_ui_find_id (window, "problem"));
  gtk_window_destroy (GTK_WINDOW (window));
}

/* The program only waits, so wall-clock time is all that can show it. */
static void
test_dotnet (void)
{
  const char *assembly = hw_test_compile_csharp (
      HW_TEST_RUNTIME_DOTNET10, g_test_get_filename (G_TEST_DIST, "record", "Idle.cs", NULL), NULL);
  g_autoptr (GSubprocess) process = NULL;
  AdwComboRow *mode;
  HwWindow *window;
  char ready;

  if (assembly == NULL)
    return;
  process = g_subprocess_new (G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL,
                              hw_test_need_runtime (HW_TEST_RUNTIME_DOTNET10), assembly, NULL);
  g_assert_cmpint (
      g_input_stream_read (g_subprocess_get_stdout_pipe (process), &ready, 1, NULL, NULL), ==, 1);

  window = show_processes ();
  gtk_editable_set_text (hw_ui_find_id (window, "search"), assembly);
  hw_ui_wait_until (get_chosen (window) != NULL && hw_ui_shows (window, "\n.NET\n"));
  g_assert_cmpuint (get_chosen (window)->pid, ==,
                    g_ascii_strtoull (g_subprocess_get_identifier (process), NULL, 10));
  mode = hw_ui_find_id (window, "mode");
  g_assert_cmpuint (g_list_model_get_n_items (adw_combo_row_get_model (mode)), ==, 4);
  adw_combo_row_set_selected (mode, 1);
  g_assert_true (hw_ui_shows (mode, "Wall-Clock Time"));
  hw_ui_screenshot (window, "dotnet-chosen");

  hw_ui_key (window, "F5");
  wait_for_idle_main (window);
  attach_slowly_and_cancel (window, assembly);
  hw_ui_click_label (window, "Stop");
  hw_shell_wait_for_end (window);
  g_assert_false (hw_ui_shows (window, "has not unloaded"));

  /* A process that is stopped cannot unload the agent. */
  hw_ui_key (window, "F5");
  wait_for_idle_main (window);
  g_subprocess_send_signal (process, SIGSTOP);
  hw_ui_wait_until (is_stopped (g_subprocess_get_identifier (process)));
  hw_ui_click_label (window, "Stop");
  hw_shell_wait_for_end (window);
  g_subprocess_send_signal (process, SIGCONT);
  hw_ui_wait_until (hw_ui_shows (hw_ui_find_id (window, "problem_banner"), "has not unloaded"));
  hw_ui_screenshot (window, "dotnet-deregister-failed");

  g_output_stream_close (g_subprocess_get_stdin_pipe (process), NULL, NULL);
  g_assert_true (g_subprocess_wait_check (process, NULL, NULL));
  hw_shell_reset ();
}

static void
test_narrow (void)
{
  HwWindow *window;

  g_settings_set_int (hw_settings_get (), "window-width", 480);
  window = show_processes ();
  hw_ui_screenshot (window, "processes-narrow");
  g_assert_cmpint (gdk_surface_get_width (gtk_native_get_surface (GTK_NATIVE (window))), <=, 480);
  hw_ui_key (window, "alt+w");
  hw_ui_wait_until (hw_ui_find_type (window, HW_TYPE_PROCESS_PICKER) == NULL);
  hw_shell_reset ();
}

static void
test_ptrace_denied (void)
{
  const char *file = hw_ticker_prepare ("denied");
  g_autoptr (GSubprocess) ticker = hw_ticker_start (file);
  HwWindow *window = show_processes ();

  choose (window, file);
  hw_ui_key (window, "F5");
  hw_ui_wait_until (hw_ui_shows (NULL, "Attach With ptrace?"));
  hw_ui_screenshot (window, "ptrace-offer");
  hw_shell_answer ("can interrupt a system call", "Cancel");
  g_assert_null (hw_window_get_document (window));
  g_assert_true (hw_ui_shows (window, "The kernel sampler is not allowed"));
  g_assert_false (hw_ui_shows (window, "--sampler"));
  hw_ui_screenshot (window, "ptrace-declined");

  hw_ui_key (window, "F5");
  hw_shell_answer ("can interrupt a system call", "Use ptrace");
  record_and_detach (window, file, "ptrace");
  end_ticker (ticker, file);
  hw_shell_reset ();
}

static void
test_ptrace (void)
{
  g_autoptr (HwTestRun) run =
      hw_test_run (hw_test_built ("tests/record/programs/restrict"), "--deny-perf",
                   hw_test_built ("tests/ui/test-attach"), "-p", "/attach/denied/subprocess");

  if (run->status != 0)
    g_printerr ("%s%s", run->out, run->err);
  g_assert_cmpint (run->status, ==, 0);
  hw_assert_contains (run->out, "ok 1 /attach/denied");
}

static void
run_with_kernel_sampler (gconstpointer test)
{
  g_autoptr (HwOptions) options = hw_options_new ();

  if (hw_grant_is_denied (hw_options_get_grant_request (options)))
    hw_test_missing ("Permission for the kernel sampler");
  else
    ((GTestFunc) test) ();
}

int
main (int argc, char **argv)
{
  hw_ui_test_init (&argc, &argv);
  g_test_add_data_func ("/attach/twice", test_twice, run_with_kernel_sampler);
  g_test_add_data_func ("/attach/exits", test_exits, run_with_kernel_sampler);
  g_test_add_func ("/attach/dotnet", test_dotnet);
  g_test_add_func ("/attach/narrow", test_narrow);
  g_test_add_func ("/attach/ptrace", test_ptrace);
  g_test_add_func ("/attach/denied/subprocess", test_ptrace_denied);
  return g_test_run ();
}
