/* The window at small and large sizes, and its keys and clicks where they could go astray. */

#include "ui/shell/hw-shell-test.h"

#include "ui/pages/hw-program-row.h"
#include "ui/state/hw-settings.h"
#include "ui/views/flame/hw-flame-graph.h"
#include "ui/views/hw-analysis-view.h"
#include "ui/views/hw-details.h"

#include <glib/gstdio.h>

#define TEN_ROWS 210 /* of the flame graph, in the tests' font */

static HwWindow *
launch (int width, int height)
{
  g_settings_set_int (hw_settings_get (), "window-width", width);
  g_settings_set_int (hw_settings_get (), "window-height", height);
  return hw_shell_launch ();
}

static HwAnalysisView *
open_session (HwWindow *window)
{
  g_autoptr (GFile) fixture =
      g_file_new_for_path (g_test_get_filename (G_TEST_DIST, "store", "format-1.hotwick", NULL));
  g_autoptr (GFile) copy = g_file_new_for_path (hw_test_scratch ("edges.hotwick"));

  g_assert_true (g_file_copy (fixture, copy, G_FILE_COPY_OVERWRITE, NULL, NULL, NULL, NULL));
  hw_window_open (window, hw_test_scratch ("edges.hotwick"));
  hw_shell_wait_for_document (window);
  return hw_ui_find_type (window, HW_TYPE_ANALYSIS_VIEW);
}

static gboolean
has_sidebar (HwWindow *window)
{
  return hw_ui_find_type (window, HW_TYPE_DETAILS) != NULL;
}

static void
test_small (void)
{
  static const char *const titles[] = { "First Extra", "Second Extra", "Third Extra",
                                        "Fourth Extra", "Last Extra" };
  HwWindow *window = launch (720, 540);
  const char *file = hw_ticker_record (window, "small");
  HwAnalysisView *view = hw_ui_find_type (window, HW_TYPE_ANALYSIS_VIEW);
  GtkWidget *graph, *button;

  hw_ui_screenshot (window, "720-recording");
  g_unlink (file);
  hw_shell_wait_for_end (window);
  graph = hw_ui_find_type (window, HW_TYPE_FLAME_GRAPH);
  hw_ui_wait_until (!has_sidebar (window));
  hw_ui_wait_until (gtk_widget_get_width (graph) > 660 &&
                    gtk_widget_get_height (graph) >= TEN_ROWS);
  hw_ui_screenshot (window, "720-folded");
  hw_ui_key (window, "F9");
  hw_ui_wait_until (has_sidebar (window));
  hw_ui_screenshot (window, "720-unfolded");
  hw_ui_key (window, "F9");

  for (gsize i = 0; i < G_N_ELEMENTS (titles); i++)
    hw_analysis_view_add_page (view, gtk_label_new ("Nothing"), titles[i], titles[i]);
  hw_ui_wait_until ((button = hw_ui_find_id (window, "pages_button")) != NULL);
  hw_ui_click (button);
  hw_ui_click_label (button, "Last Extra");
  hw_ui_wait_until (g_str_equal (hw_analysis_view_get_page (view), "Last Extra"));
  hw_ui_screenshot (window, "720-pages");
  g_assert_cmpint (gtk_widget_get_width (GTK_WIDGET (window)), <=, 720);
  g_assert_cmpint (gtk_widget_get_height (GTK_WIDGET (window)), <=, 540);

  hw_ui_key (window, "alt+1");
  gtk_window_set_default_size (GTK_WINDOW (window), 1200, 800);
  hw_ui_wait_until (has_sidebar (window));
  hw_shell_reset ();
}

static void
test_toast (void)
{
  HwWindow *window = hw_shell_launch ();
  AdwToast *toast = adw_toast_new ("Well done");
  GtkWidget *toasts, *graph;
  graphene_rect_t area;

  open_session (window);
  hw_ui_key (window, "alt+1");
  hw_ui_wait_until ((graph = hw_ui_find_type (window, HW_TYPE_FLAME_GRAPH)) != NULL);
  toasts = hw_ui_find_id (window, "toasts");
  adw_toast_set_timeout (toast, 0);
  adw_toast_overlay_add_toast (ADW_TOAST_OVERLAY (toasts), toast);
  hw_ui_wait_until (hw_ui_shows (window, "Well done") && gtk_widget_get_height (toasts) > 0);
  hw_ui_screenshot (window, "toast");
  g_assert_true (gtk_widget_compute_bounds (toasts, graph, &area));
  g_assert_cmpfloat (area.origin.y + area.size.height, <, gtk_widget_get_height (graph) / 2.0);

  hw_ui_click (hw_ui_find_type (toasts, GTK_TYPE_BUTTON));
  hw_ui_wait_until (gtk_widget_get_height (toasts) == 0);
  hw_shell_reset ();
}

static void
test_source_from_search (void)
{
  HwWindow *window = hw_shell_launch ();
  HwAnalysisView *view;
  GtkEditable *entry;

  hw_window_open (window, hw_test_scratch_write ("few.folded", "main;parse 30\nmain;draw 60\n"));
  hw_shell_wait_for_document (window);
  view = hw_ui_find_type (window, HW_TYPE_ANALYSIS_VIEW);
  hw_ui_key (window, "ctrl+f");
  hw_ui_wait_until (GTK_IS_EDITABLE (gtk_window_get_focus (GTK_WINDOW (window))));
  entry = GTK_EDITABLE (gtk_window_get_focus (GTK_WINDOW (window)));
  hw_ui_type (window, "parse");
  hw_ui_wait_until (hw_ui_shows (window, "30 (33.3%) in 1 function"));
  hw_ui_key (window, "Return");
  hw_ui_wait_until (g_action_group_get_action_enabled (
      hw_analysis_get_actions (hw_window_get_document (window)->analysis), "show-source"));
  hw_ui_key (window, "ctrl+u");
  hw_ui_wait_until (g_str_equal (hw_analysis_view_get_page (view), "source"));
  g_assert_cmpstr (gtk_editable_get_text (entry), ==, "parse");
  hw_shell_reset ();
}

/* Longer names, such as “sha1sum”, must not be offered over the row once “sh” has been typed. */
static void
test_empty_row (void)
{
  HwWindow *window = hw_shell_launch ();
  GtkWidget *row = hw_ui_find_id (window, "arguments");
  GtkWidget *text = GTK_WIDGET (gtk_editable_get_delegate (GTK_EDITABLE (row)));
  GtkWidget *list = hw_program_row_get_suggestions (hw_ui_find_id (window, "program"));

  hw_ui_type (window, "s");
  hw_ui_wait_until (gtk_widget_get_visible (list));
  hw_ui_type (window, "h");
  hw_ui_wait_until (!gtk_widget_get_visible (list));
  hw_ui_click (row);
  hw_ui_wait_until (gtk_widget_is_focus (text));
  g_assert_cmpstr (gtk_editable_get_text (hw_ui_find_id (window, "program")), ==, "sh");
  hw_shell_reset ();
}

static void
test_process_list (void)
{
  HwWindow *window = launch (900, 950);
  GtkWidget *list;

  hw_ui_click_label (window, "Attach to a Process");
  hw_ui_wait_until ((list = hw_ui_find_id (window, "scroller")) != NULL);
  hw_ui_wait_until (gtk_widget_get_height (list) > 400);
  hw_ui_screenshot (window, "tall-processes");
  gtk_window_set_default_size (GTK_WINDOW (window), 720, 540);
  hw_ui_wait_until (gtk_widget_get_height (list) < 250);
  hw_shell_reset ();
}

static void
test_help (void)
{
  HwWindow *window = hw_shell_launch ();
  g_autofree char *text = NULL;

  hw_shell_use_menu (window, "Help", NULL);
  hw_ui_wait_until (g_file_get_contents (hw_test_scratch ("read"), &text, NULL, NULL));
  g_assert_true (g_str_has_prefix (text, "# Your first profile"));
  hw_shell_reset ();
}

/* It opens every file, by copying it. */
static void
install_reader (void)
{
  const char *script = hw_test_scratch ("reader");
  g_autofree char *text = g_strdup_printf (
      "#!/bin/sh\ncp \"$1\" \"$0.part\" && mv \"$0.part\" '%s'\n", hw_test_scratch ("read"));
  g_autofree char *entry =
      g_strdup_printf ("[Desktop Entry]\nType=Application\nName=Reader\nExec=\"%s\" %%f\n", script);

  g_assert_true (g_file_set_contents_full (script, text, -1, 0, 0700, NULL));
  g_assert_no_errno (g_mkdir_with_parents (hw_test_scratch ("XDG_DATA_HOME/applications"), 0700));
  hw_test_scratch_write ("XDG_DATA_HOME/applications/reader.desktop", entry);
  hw_test_scratch_write ("XDG_CONFIG_HOME/mimeapps.list",
                         "[Default Applications]\nx-scheme-handler/file=reader.desktop\n");
}

int
main (int argc, char **argv)
{
  hw_ui_test_init (&argc, &argv);
  install_reader ();
  g_test_add_func ("/edges/small", test_small);
  g_test_add_func ("/edges/toast", test_toast);
  g_test_add_func ("/edges/source-from-search", test_source_from_search);
  g_test_add_func ("/edges/process-list", test_process_list);
  g_test_add_func ("/edges/help", test_help);
  g_test_add_func ("/edges/empty-row", test_empty_row);
  return g_test_run ();
}
