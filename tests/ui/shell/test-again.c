/* What follows a recording: its program runs on, a helper lingers, or it is recorded again. */

#include "ui/shell/hw-shell-test.h"

#include "engine/linux/hw-rights.h"
#include "ui/pages/hw-launch-form.h"
#include "ui/shell/hw-compare-window.h"

#include <glib/gstdio.h>

#define RUNS_ON "Recording stopped; the program is still running"

static const HwOptions *
get_options (HwWindow *window)
{
  return hw_session_get_options (hw_window_get_document (window)->session);
}

static void
stop (HwWindow *window)
{
  hw_ui_key (window, "ctrl+e");
  hw_shell_wait_for_end (window);
  hw_ui_wait_until (hw_ui_shows (window, RUNS_ON));
}

static void
use_again_menu (HwWindow *window, const char *item)
{
  GtkWidget *arrow = hw_ui_find_type (hw_ui_find_id (window, "again_button"), GTK_TYPE_MENU_BUTTON);

  hw_ui_click (arrow);
  hw_ui_wait_until (hw_ui_find_label (arrow, item) != NULL);
  hw_ui_screenshot (window, "again-menu");
  g_assert_false (gtk_widget_get_has_tooltip (arrow));
  hw_ui_click_label (arrow, item);
}

static void
test_second_server (void)
{
  HwWindow *window = hw_shell_launch ();
  const char *file = hw_ticker_record (window, "server");
  int first = hw_ticker_get_pid (file), second;

  stop (window);
  hw_ui_key (window, "F5");
  hw_ui_wait_until (hw_ui_shows (NULL, "“ticker” Is Still Running"));
  hw_ui_screenshot (window, "still-running");
  hw_shell_answer ("“ticker” Is Still Running", "Cancel");
  g_assert_cmpuint (hw_shell_count_drafts (), ==, 1);
  g_assert_false (hw_ticker_has_ended (first));

  use_again_menu (window, "Wall-Clock Time");
  hw_shell_answer ("“ticker” Is Still Running", "End and Restart");
  hw_ui_wait_until (get_options (window)->modes == HW_MODE_WALL);
  g_assert_true (hw_ticker_has_ended (first));
  hw_ui_wait_until (hw_shell_sum (window, "grind") > 0 && hw_ticker_get_pid (file) != first);
  second = hw_ticker_get_pid (file);

  stop (window);
  hw_ui_click_label (hw_ui_find_id (window, "program_banner"), "End Program");
  hw_ui_wait_until (hw_ticker_has_ended (second) && !hw_ui_shows (window, RUNS_ON));

  hw_ui_key (window, "ctrl+d");
  hw_shell_answer ("Compare With the Previous Recording?", "Previous Recording");
  hw_ui_wait_until (hw_ui_find_type (NULL, HW_TYPE_COMPARE_WINDOW) != NULL);
  hw_shell_reset ();
}

/* It is the server that is attached to, and not the script that waits for it. */
static void
test_attach (void)
{
  const char *file = hw_ticker_prepare ("attached");
  HwWindow *window;

  if (!hw_rights_allow_perf ()) {
    g_test_skip ("perf_event_open is not allowed");
    return;
  }
  window = hw_shell_launch ();
  hw_window_record_command (window, (const char *const[]){ "sh", "-c", "\"$0\" \"$1\"; :",
                                                           hw_test_built ("tests/ui/shell/ticker"),
                                                           file, NULL });
  hw_ui_wait_until (hw_shell_sum (window, "grind$") > 100000000);
  stop (window);

  use_again_menu (window, "Attach to the Running Program");
  hw_ui_wait_until (get_options (window)->target.kind == HW_TARGET_PROCESS);
  g_assert_cmpint (get_options (window)->target.pid, ==, hw_ticker_get_pid (file));
  hw_ui_wait_until (hw_shell_sum (window, "main;tick;grind$") > 0);
  gtk_widget_activate_action (GTK_WIDGET (window), "win.show-output", NULL);
  hw_ui_wait_until (hw_shell_shows_output (window, "tick "));

  hw_ui_click_label (window, "End Program");
  hw_shell_wait_for_end (window);
  hw_ui_wait_until (hw_ticker_has_ended (hw_ticker_get_pid (file)));
  hw_shell_reset ();
}

/* An interval between allocations is refused in any other mode. */
static void
test_other_mode (void)
{
  HwWindow *window = hw_shell_launch ();
  GObject *setup = G_OBJECT (hw_launch_form_get_setup (hw_ui_find_id (window, "form")));

  g_object_set (setup, "program", "true", "mode", "alloc", "alloc-interval", 4096, NULL);
  hw_ui_key (window, "F5");
  hw_shell_wait_for_end (window);
  g_assert_cmpuint (get_options (window)->alloc_interval, ==, 4096);

  use_again_menu (window, "CPU Time");
  hw_ui_wait_until (get_options (window)->modes == HW_MODE_CPU);
  hw_shell_wait_for_end (window);
  g_assert_false (hw_ui_shows (hw_ui_find_id (window, "program_banner"), "program"));
  hw_shell_reset ();
}

static void
test_lingering_helper (void)
{
  const char *file = hw_ticker_prepare ("helper");
  HwWindow *window = hw_shell_launch ();
  int page_height = gtk_widget_get_height (hw_ui_find_id (window, "overlay"));
  const HwInfo *info;

  hw_window_record_command (window, (const char *const[]){ "sh", "-c", "\"$0\" \"$1\" &",
                                                           hw_test_built ("tests/ui/shell/ticker"),
                                                           file, NULL });
  hw_ui_wait_until (hw_ui_shows (window, "has exited, but “ticker”, which it started, is still"));
  /* The toast lies over the graph, which has its place once all above it is there. */
  hw_ui_wait_until (hw_ui_shows (window, "Simplified") && hw_ui_shows (window, "grind") &&
                    hw_analysis_get_timeline (hw_window_get_document (window)->analysis) != NULL);
  hw_ui_settle (window);
  hw_ui_screenshot (window, "lingering");
  g_assert_cmpint (gtk_widget_get_height (hw_ui_find_id (window, "overlay")), ==, page_height);
  hw_ui_click_label (window, "Finish");
  info = &hw_document_get_profile (hw_shell_wait_for_end (window))->info;
  g_assert_cmpint (info->end, ==, HW_END_EXITED);
  g_assert_true (info->left_children);
  hw_ui_wait_until (!hw_ui_shows (window, "has exited, but"));
  hw_ticker_assert_running (file);

  /* It may be a server that put itself in the background. */
  hw_ui_key (window, "F5");
  hw_shell_answer ("“ticker” Is Still Running", "Start Another");
  hw_ui_wait_until (hw_shell_count_drafts () == 2);
  g_unlink (file);
  hw_shell_wait_for_end (window);
  hw_shell_reset ();
}

int
main (int argc, char **argv)
{
  hw_ui_test_init (&argc, &argv);
  g_test_add_func ("/again/second-server", test_second_server);
  g_test_add_func ("/again/attach", test_attach);
  g_test_add_func ("/again/other-mode", test_other_mode);
  g_test_add_func ("/again/lingering-helper", test_lingering_helper);
  return g_test_run ();
}
