/* The Output page as plain text, under a real program's output, of ordinary and of absurd size. */

#include "ui/shell/hw-shell-test.h"

#include "ui/pages/hw-log-view.h"
#include "ui/state/hw-settings.h"

/* The setting's default. */
#define MAX_LINES 5000

static GtkTextView *
get_view (gpointer root)
{
  return hw_ui_find_type (hw_ui_find_type (root, HW_TYPE_LOG_VIEW), GTK_TYPE_TEXT_VIEW);
}

static char *
dup_text (GtkTextView *view)
{
  char *text;

  g_object_get (gtk_text_view_get_buffer (view), "text", &text, NULL);
  return text;
}

static gboolean
ends_with (GtkTextView *view, const char *ending)
{
  g_autofree char *text = dup_text (view);

  return g_str_has_suffix (text, ending);
}

static gboolean
shows_end (GtkTextView *view)
{
  GdkRectangle visible, place;
  GtkTextIter end;

  gtk_text_buffer_get_end_iter (gtk_text_view_get_buffer (view), &end);
  gtk_text_view_get_iter_location (view, &end, &place);
  gtk_text_view_get_visible_rect (view, &visible);
  return place.y < visible.y + visible.height;
}

/* Lines are laid out in idle time, and until then their places are guesses. */
static gboolean
has_come_to_end (GtkTextView *view)
{
  hw_ui_settle (view);
  return !g_main_context_pending (NULL) && shows_end (view);
}

/* Returns the text that is kept, once it ends with @ending. */
static char *
run_script (const char *script, const char *ending)
{
  HwWindow *window = hw_shell_launch ();
  char *text;

  hw_window_record_command (window, (const char *const[]){ "sh", "-c", script, NULL });
  hw_ui_click_label (window, "Output");
  hw_shell_wait_for_end (window);
  hw_ui_wait_until (hw_ui_find_id (window, "output") != NULL);
  hw_ui_wait_until (ends_with (get_view (window), ending));
  hw_ui_wait_until (has_come_to_end (get_view (window)));
  hw_ui_screenshot (window, "output");
  text = dup_text (get_view (window));
  hw_shell_reset ();
  return text;
}

static void
test_text (void)
{
  g_autofree char *text = run_script ("echo '<b>é &amp;'; echo oops >&2", "oops\n");

  g_assert_cmpstr (text, ==, "<b>é &amp;\noops\n");
}

static void
test_flood (void)
{
  g_autofree char *text =
      run_script ("yes 'one of a great many lines' | head -c 100000000; echo END", "END\n");
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  g_assert_cmpuint (g_strv_length (lines), ==, MAX_LINES + 1);
}

static void
test_endless_line (void)
{
  g_autofree char *text = run_script ("yes ééééé€ | tr -d '\\n' | head -c 26000000; printf !", "!");
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  g_assert_cmpuint (strlen (text), <, 1000000);
  g_assert_cmpuint (g_strv_length (lines), >, 100);
  for (gsize i = 0; lines[i] != NULL; i++)
    g_assert_cmpuint (strlen (lines[i]), <, HW_LOG_MAX_LINE_BYTES + 4);
}

static void
test_scrolling_away (void)
{
  HwLogView *log = g_object_new (HW_TYPE_LOG_VIEW, NULL);
  GtkWindow *window = hw_ui_show (log, 400, 300);
  GtkTextView *view = get_view (window);

  for (int i = 0; i < 200; i++)
    hw_log_view_append (log, "first\n");
  hw_ui_wait_until (ends_with (view, "first\n") && has_come_to_end (view));

  hw_ui_click_at (view, 100, 100, 4, 5);
  hw_ui_wait_until (!shows_end (view));
  hw_log_view_append (log, "second\n");
  hw_ui_wait_until (ends_with (view, "second\n"));
  hw_ui_settle (view);
  g_assert_false (shows_end (view));

  hw_ui_click_at (view, 100, 100, 5, 20);
  hw_ui_wait_until (shows_end (view));
  for (int i = 0; i < 200; i++)
    hw_log_view_append (log, "third\n");
  hw_ui_wait_until (ends_with (view, "third\n") && has_come_to_end (view));
  gtk_window_destroy (window);
}

int
main (int argc, char **argv)
{
  hw_ui_test_init (&argc, &argv);
  g_settings_set_boolean (hw_settings_get (), "terminal", FALSE);
  g_test_add_func ("/output/flood", test_flood);
  g_test_add_func ("/output/endless-line", test_endless_line);
  g_test_add_func ("/output/text", test_text);
  g_test_add_func ("/output/scrolling-away", test_scrolling_away);
  return g_test_run ();
}
