/* Output as a terminal, under real programs that read from one. */

#include "ui/shell/hw-shell-test.h"

#include <glib/gstdio.h>

static HwWindow *
run_script (const char *script, const char *argument)
{
  HwWindow *window = hw_shell_launch ();

  hw_window_record_command (window, (const char *const[]){ "sh", "-c", script, argument, NULL });
  gtk_widget_activate_action (GTK_WIDGET (window), "win.show-output", NULL);
  hw_ui_wait_until (hw_shell_find_terminal (window) != NULL);
  hw_ui_settle (window);
  return window;
}

static const HwInfo *
wait_for_end (HwWindow *window)
{
  return &hw_document_get_profile (hw_shell_wait_for_end (window))->info;
}

static void
test_questions (void)
{
  HwWindow *window = hw_shell_launch ();
  GtkWidget *terminal;

  hw_window_record_command (window,
                            (const char *const[]){ hw_test_built ("tests/ui/shell/adder"), NULL });
  hw_ui_wait_until (hw_ui_shows (window, "The program is waiting for input"));
  gtk_widget_activate_action (GTK_WIDGET (window), "win.show-output", NULL);
  hw_ui_wait_until (hw_shell_shows_output (window, "Reading from a terminal\nLimit?"));
  terminal = hw_shell_find_terminal (window);
  g_assert_true (gtk_widget_is_focus (terminal));

  /* Ctrl+U, Ctrl+W and Ctrl+D are the window's keys too. */
  hw_ui_type (window, "7");
  hw_ui_key (window, "ctrl+u");
  hw_ui_type (window, "8");
  hw_ui_key (window, "ctrl+w");
  hw_ui_type (window, "200000000\n");
  hw_ui_wait_until (hw_shell_shows_output (window, "Limit? 200000000\nSum: 19999999900000000\n"));
  hw_ui_screenshot (window, "terminal");

  hw_ui_key (window, "ctrl+Tab");
  hw_ui_wait_until (!gtk_widget_is_focus (terminal));
  hw_ui_click (terminal);
  hw_ui_key (window, "alt+1");
  hw_ui_wait_until (!gtk_widget_get_mapped (terminal));
  hw_ui_click_label (window, "Output");
  hw_ui_wait_until (gtk_widget_is_focus (terminal));

  hw_ui_key (window, "ctrl+d");
  g_assert_cmpint (wait_for_end (window)->end, ==, HW_END_EXITED);
  hw_ui_wait_until (hw_shell_shows_output (window, "Limit? Done"));
  g_assert_cmpint (hw_shell_sum (window, "main;add_up$"), >, 0);
  hw_shell_reset ();
}

static void
test_screen (void)
{
  HwWindow *window =
      run_script ("printf 'wrong\\r\\033[K\\033[31mred\\033[m %s\\n' $TERM; read line; "
                  "[ $(stty size </dev/tty | cut -d' ' -f2) -gt 80 ] && echo wide; read line; "
                  "kill -TSTP 0; echo continued; exec cat",
                  "sh");

  hw_ui_wait_until (hw_shell_shows_output (window, "red xterm-256color"));
  g_assert_false (hw_shell_shows_output (window, "wrong"));
  hw_ui_click (hw_shell_find_terminal (window));
  hw_ui_key (window, "ctrl+s");
  hw_ui_key (window, "Return");
  hw_ui_wait_until (hw_shell_shows_output (window, "wide"));

  /* The terminal outlasts the recording. */
  hw_ui_click_label (window, "Stop");
  wait_for_end (window);
  hw_ui_click (hw_shell_find_terminal (window));
  hw_ui_key (window, "Return");
  hw_ui_wait_until (hw_shell_shows_output (window, "continued"));
  g_assert_true (hw_document_can_end_program (hw_window_get_document (window)));
  hw_ui_key (window, "ctrl+c");
  hw_ui_wait_until (!hw_document_can_end_program (hw_window_get_document (window)));
  hw_shell_reset ();
}

/* Far more than a terminal holds at once. */
static void
test_long_paste (void)
{
  HwWindow *window = run_script ("stty -echo; echo ready; head -n 5000 | wc -c", "sh");
  g_autoptr (GString) text = g_string_new (NULL);

  for (int i = 0; i < 5000; i++)
    g_string_append_printf (text, "%019d\n", i);
  gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (window)), text->str);
  hw_ui_wait_until (hw_shell_shows_output (window, "ready"));
  hw_ui_click_at (hw_shell_find_terminal (window), 100, 100, GDK_BUTTON_SECONDARY, 1);
  hw_ui_click_label (window, "Paste");
  hw_ui_wait_until (hw_shell_shows_output (window, "ready\n100000\n"));
  wait_for_end (window);
  hw_shell_reset ();
}

static void
test_flood (void)
{
  HwWindow *window =
      run_script ("yes 'one of a great many lines, and not a short one' | head -c 8000000; "
                  "printf '\\377\\033]0;title\\007END'",
                  "sh");
  g_autofree char *text = NULL;

  g_assert_cmpint (wait_for_end (window)->exit_status, ==, 0);
  hw_ui_wait_until (hw_shell_shows_output (window, "END"));
  text = hw_shell_dup_output (window);
  g_assert_cmpuint (strlen (text), <, 300000);
  hw_shell_reset ();
}

/* Neither the exit of its parent nor the loss of the window hangs up on a program that prints. */
static void
test_no_hang_up (void)
{
  const char *file = hw_ticker_prepare ("no hang-up");
  g_autofree char *script =
      g_strdup_printf ("'%s' \"$0\" &", hw_test_built ("tests/ui/shell/ticker"));
  HwWindow *window = run_script (script, file);

  hw_ui_wait_until (hw_ui_shows (window, "The program has exited"));
  hw_ticker_assert_running (file);
  hw_shell_reset ();
  hw_ticker_assert_running (file);
  g_unlink (file);
}

int
main (int argc, char **argv)
{
  hw_ui_test_init (&argc, &argv);
  g_test_add_func ("/terminal/questions", test_questions);
  g_test_add_func ("/terminal/screen", test_screen);
  g_test_add_func ("/terminal/long-paste", test_long_paste);
  g_test_add_func ("/terminal/flood", test_flood);
  g_test_add_func ("/terminal/no-hang-up", test_no_hang_up);
  return g_test_run ();
}
