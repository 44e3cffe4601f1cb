/* Records real programs through the window. */

#include "ui/shell/hw-shell-test.h"

#include "ui/shell/hw-compare-window.h"
#include "ui/state/hw-settings.h"
#include "ui/views/flame/hw-flame-graph.h"
#include "ui/views/table/hw-tree-page.h"
#include "ui/views/timeline/hw-timeline-canvas.h"

#include <glib/gstdio.h>

static void
finish_ticker (HwWindow *window, const char *file)
{
  g_assert_no_errno (g_unlink (file));
  hw_shell_wait_for_end (window);
}

static const HwInfo *
get_info (HwWindow *window)
{
  return &hw_document_get_profile (hw_window_get_document (window))->info;
}

/* Returns where the flame graph draws @name. */
static graphene_rect_t
locate (HwWindow *window, const char *name)
{
  graphene_rect_t area;

  hw_ui_wait_until (
      hw_flame_graph_locate (hw_ui_find_type (window, HW_TYPE_FLAME_GRAPH), name, &area));
  return area;
}

static gboolean
is_zoomed_to (HwWindow *window, const char *name)
{
  GtkWidget *graph = hw_ui_find_type (window, HW_TYPE_FLAME_GRAPH);

  return locate (window, name).size.width > 0.95 * gtk_widget_get_width (graph);
}

static gboolean
has_thread_lane (HwWindow *window)
{
  const GArray *lanes =
      hw_timeline_canvas_get_lanes (hw_ui_find_type (window, HW_TYPE_TIMELINE_CANVAS));

  return lanes->len > 1 && g_array_index (lanes, HwLane, 0).kind == HW_LANE_CPU &&
         g_array_index (lanes, HwLane, lanes->len - 1).kind == HW_LANE_THREAD;
}

/* Returns new text: every name and number in the call tree, as the user reads them. */
static char *
read_call_tree (HwWindow *window)
{
  char *text;

  hw_ui_click_label (window, "Call Tree");
  hw_ui_wait_until (hw_ui_find_type (window, HW_TYPE_TREE_PAGE) != NULL);
  hw_shell_wait_for_document (window);
  hw_ui_wait_until (hw_ui_shows (hw_ui_find_type (window, HW_TYPE_TREE_PAGE), "grind"));
  hw_ui_settle (window);
  text = hw_ui_get_text (hw_ui_find_type (window, HW_TYPE_TREE_PAGE));
  hw_ui_click_label (window, "Flame Graph");
  hw_ui_wait_until (hw_ui_find_type (window, HW_TYPE_FLAME_GRAPH) != NULL);
  return text;
}

static void
test_whole_job (void)
{
  const char *file = hw_ticker_prepare ("whole job");
  g_autofree char *quoted = g_shell_quote (file);
  g_autofree char *tree_before = NULL, *tree_after = NULL;
  g_autofree char *status_before = NULL, *status_after = NULL;
  HwWindow *window = hw_shell_launch ();
  graphene_rect_t area;
  gint64 tick, tock;

  hw_ui_click (hw_ui_find_id (window, "choose_program_button"));
  hw_shell_choose_file (hw_test_built ("tests/ui/shell/ticker"));
  hw_shell_fill (window, "arguments", quoted);
  hw_ui_click (hw_ui_find_id (window, "record_button"));

  /* The views fill while the program runs. */
  hw_ui_wait_until (hw_shell_sum (window, "main;tock;grind$") > 30000000);
  locate (window, "tock");
  hw_ui_wait_until (has_thread_lane (window));
  g_free (read_call_tree (window));
  g_assert_true (hw_ui_shows (window, "Recording · "));
  hw_ui_screenshot (window, "recording");

  finish_ticker (window, file);
  tick = hw_shell_sum (window, "main;tick;grind$");
  tock = hw_shell_sum (window, "main;tock;grind$");
  g_assert_cmpint (tick, >, tock);

  g_assert_false (is_zoomed_to (window, "tock"));
  area = locate (window, "tock");
  hw_ui_click_at (hw_ui_find_type (window, HW_TYPE_FLAME_GRAPH),
                  area.origin.x + area.size.width / 2, area.origin.y + area.size.height / 2,
                  GDK_BUTTON_PRIMARY, 1);
  hw_ui_wait_until (is_zoomed_to (window, "tock"));

  hw_ui_click_label (window, "Save");
  hw_shell_choose_file (hw_test_scratch ("job.hotwick"));
  hw_ui_wait_until (hw_ui_shows (window, "Saved “job.hotwick”"));
  status_before = hw_ui_get_text (hw_ui_find_id (window, "title"));
  tree_before = read_call_tree (window);
  hw_ui_key (window, "ctrl+q");
  hw_shell_wait_for_exit ();
  g_assert_cmpuint (hw_shell_count_drafts (), ==, 0);

  window = hw_shell_launch ();
  g_assert_cmpstr (gtk_editable_get_text (hw_ui_find_id (window, "arguments")), ==, quoted);
  hw_ui_click_label (window, "job.hotwick");
  hw_shell_wait_for_document (window);
  hw_ui_wait_until (is_zoomed_to (window, "tock") && has_thread_lane (window));
  status_after = hw_ui_get_text (hw_ui_find_id (window, "title"));
  tree_after = read_call_tree (window);
  g_assert_cmpstr (status_after, ==, status_before);
  g_assert_cmpstr (tree_after, ==, tree_before);
  g_assert_cmpint (hw_shell_sum (window, "main;tick;grind$"), ==, tick);
  g_assert_cmpint (hw_shell_sum (window, "main;tock;grind$"), ==, tock);
  hw_shell_reset ();
}

static void
test_register_failed (void)
{
  const char *script = hw_test_scratch ("<b>script");
  g_autofree char *text =
      g_strdup_printf ("#!%s /no/such\n", hw_test_built ("tests/ui/shell/ticker-static"));
  HwWindow *window = hw_shell_launch ();
  GtkWidget *banner = hw_ui_find_id (window, "problem_banner");

  g_file_set_contents_full (script, text, -1, 0, 0700, NULL);
  hw_shell_fill (window, "program", script);
  hw_ui_key (window, "Return");
  hw_shell_wait_for_end (window);
  hw_ui_wait_until (hw_ui_shows (banner, "<b>script” did not load Hotwick’s agent"));
  g_assert_true (hw_ui_shows (banner, "Nothing was recorded"));
  hw_ui_screenshot (window, "register-failed");

  hw_ui_click_label (banner, "Dismiss");
  hw_ui_wait_until (!hw_ui_shows (banner, "<b>script"));

  /* There is nothing to lose, so nothing is asked or kept. */
  hw_ui_key (window, "ctrl+q");
  hw_shell_wait_for_exit ();
  g_assert_cmpuint (hw_shell_count_drafts (), ==, 0);
}

static void
assert_last_setup (const char *kept, const char *left_out)
{
  g_autofree char *json = g_settings_get_string (hw_settings_get (), "last-setup");

  hw_assert_contains (json, kept);
  g_assert_null (strstr (json, left_out));
}

static void
test_old_environment (void)
{
  g_settings_set_string (hw_settings_get (), "last-setup",
                         "{ \"program\": \"server\", \"environment\": \"KEY=sesame\" }");
  hw_shell_launch ();
  assert_last_setup ("server", "sesame");
  hw_shell_reset ();
}

static void
test_failing_program (void)
{
  HwWindow *window = hw_shell_launch ();

  hw_shell_fill (window, "program", "sh");
  hw_shell_fill (window, "folder", "/usr");
  hw_shell_fill (window, "environment", "WORD='a b'");
  hw_shell_fill (window, "arguments", "-c '[ \"$PWD $WORD\" = \"/usr a b\" ] && exit 7'");
  hw_ui_key (window, "Return");
  hw_ui_wait_until (hw_ui_shows (window, "The program exited with status 7"));
  assert_last_setup ("exit 7", "WORD=");
  hw_shell_reset ();
}

static void
test_pause_and_stop (void)
{
  HwWindow *window = hw_shell_launch_small ();
  const char *file = hw_ticker_record (window, "stopped");
  HwSession *session = hw_window_get_document (window)->session;
  gint64 before;

  hw_ui_click (hw_ui_find_id (window, "pause_button"));
  hw_ui_wait_until (hw_ui_shows (window, "Paused · "));
  g_assert_true (hw_session_get_paused (session));
  hw_shell_assert_small (window);
  hw_ui_screenshot (window, "small-paused");
  hw_ui_key (window, "ctrl+p");
  hw_ui_wait_until (hw_ui_shows (window, "Recording · "));
  before = hw_shell_sum (window, "grind");
  hw_ui_wait_until (hw_shell_sum (window, "grind") > before);

  hw_ui_click_label (window, "Stop");
  hw_shell_wait_for_end (window);
  g_assert_cmpint (get_info (window)->end, ==, HW_END_STOPPED);
  g_assert_true (hw_ui_shows (window, "the program is still running"));
  hw_shell_assert_small (window);
  hw_ui_screenshot (window, "small-stopped");
  hw_ticker_assert_running (file);
  g_unlink (file);
  hw_shell_reset ();
}

static void
test_end_and_again (void)
{
  HwWindow *window = hw_shell_launch ();
  const char *file = hw_ticker_record (window, "ended");
  int pid = hw_ticker_get_pid (file);

  hw_ui_click_label (window, "End Program");
  hw_shell_wait_for_end (window);
  g_assert_cmpint (get_info (window)->end, ==, HW_END_ENDED);
  hw_ui_wait_until (hw_ticker_has_ended (pid));

  hw_ui_key (window, "F5");
  hw_ui_wait_until (hw_ticker_get_pid (file) != pid && hw_shell_sum (window, "grind") > 0);
  finish_ticker (window, file);
  g_assert_cmpuint (hw_shell_count_drafts (), ==, 2);
  hw_shell_use_menu (window, "Compare With", "Previous Recording");
  hw_ui_wait_until (hw_ui_shows (NULL, "From “Previous recording” to “ticker”"));
  hw_ui_key (hw_ui_find_type (NULL, HW_TYPE_COMPARE_WINDOW), "ctrl+w");
  hw_ui_wait_until (hw_shell_count_windows () == 1);

  hw_ui_key (window, "ctrl+w");
  hw_shell_answer ("Save Recording?", "Discard");
  hw_ui_wait_until (hw_ui_shows (window, "Unsaved Recordings"));
  g_assert_cmpuint (hw_shell_count_drafts (), ==, 1);
  hw_ui_click (hw_ui_find_type (hw_ui_find_id (window, "draft_list"), GTK_TYPE_BUTTON));
  hw_shell_answer ("Discard Recording?", "Discard");
  hw_ui_wait_until (!hw_ui_shows (window, "Unsaved Recordings"));
  g_assert_cmpuint (hw_shell_count_drafts (), ==, 0);
  hw_shell_reset ();
}

static void
test_close_and_discard (void)
{
  HwWindow *window = hw_shell_launch ();
  const char *file = hw_ticker_record (window, "discarded");

  gtk_window_close (GTK_WINDOW (window));
  hw_ui_wait_until (hw_ui_shows (NULL, "still being recorded"));
  hw_ui_screenshot (hw_ui_find_type (NULL, GTK_TYPE_WINDOW), "close");
  hw_shell_answer ("still being recorded", "Cancel");
  g_assert_true (hw_document_is_recording (hw_window_get_document (window)));

  hw_ui_key (window, "ctrl+q");
  hw_shell_answer ("still being recorded", "Discard");
  hw_shell_wait_for_exit ();
  g_assert_cmpuint (hw_shell_count_drafts (), ==, 0);
  hw_ticker_assert_running (file);
  g_unlink (file);
}

static void
test_close_and_save (void)
{
  HwWindow *window = hw_shell_launch ();
  const char *file = hw_ticker_record (window, "saved");

  hw_ui_key (window, "ctrl+q");
  hw_ui_click_label (NULL, "Also end the program");
  hw_shell_answer ("still being recorded", "Save…");

  /* Backing out of the file dialog keeps the window and the recording. */
  hw_ui_wait_until (hw_ui_find_type (NULL, GTK_TYPE_FILE_CHOOSER_DIALOG) != NULL);
  hw_shell_answer ("Name", "Cancel");
  hw_ui_wait_until (hw_ticker_has_ended (hw_ticker_get_pid (file)));
  g_assert_cmpuint (hw_shell_count_windows (), ==, 1);

  hw_ui_key (window, "ctrl+q");
  hw_shell_answer ("will be permanently lost", "Save…");
  hw_shell_choose_file (hw_test_scratch ("closing.hotwick"));
  hw_shell_wait_for_exit ();
  g_assert_cmpuint (hw_shell_count_drafts (), ==, 0);

  /* The command in a file is shown before it is run. */
  window = hw_shell_launch ();
  hw_ui_click_label (window, "closing.hotwick");
  hw_shell_wait_for_document (window);
  g_assert_cmpint (hw_shell_sum (window, "main;tick;grind$"), >, 0);
  hw_ui_key (window, "F5");
  hw_ui_wait_until (hw_ui_find_id (NULL, "arguments") != NULL);
  hw_assert_contains (gtk_editable_get_text (hw_ui_find_id (NULL, "arguments")), file);
  g_assert_cmpuint (hw_shell_count_drafts (), ==, 0);
  hw_shell_reset ();
}

static void
test_example (void)
{
  HwWindow *window = hw_shell_launch ();

  hw_ui_click_label (window, "Try the Example");
  hw_shell_wait_for_end (window);
  g_assert_cmpint (get_info (window)->exit_status, ==, 0);
  g_assert_cmpint (hw_shell_sum (window, "run_artist;make_postcard;render_picture"), >, 0);
  g_assert_cmpint (hw_shell_sum (window, "main;run_librarian;update_catalogue"), >, 0);
  hw_ui_screenshot (window, "example");
  hw_ui_click_label (window, "Summary");
  hw_ui_wait_until (hw_ui_shows (window, "Exited with status 0"));
  hw_ui_screenshot (window, "summary");
  hw_shell_reset ();
}

int
main (int argc, char **argv)
{
  hw_ui_test_init (&argc, &argv);
  g_test_add_func ("/recording/whole-job", test_whole_job);
  g_test_add_func ("/recording/register-failed", test_register_failed);
  g_test_add_func ("/recording/failing-program", test_failing_program);
  g_test_add_func ("/recording/old-environment", test_old_environment);
  g_test_add_func ("/recording/pause-and-stop", test_pause_and_stop);
  g_test_add_func ("/recording/end-and-again", test_end_and_again);
  g_test_add_func ("/recording/close-and-discard", test_close_and_discard);
  g_test_add_func ("/recording/close-and-save", test_close_and_save);
  g_test_add_func ("/recording/example", test_example);
  return g_test_run ();
}
