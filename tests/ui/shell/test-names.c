/* Getting names for a session that lacks them, and choosing what is own code. */

#include "ui/shell/hw-shell-test.h"

#include "engine/formats/hw-formats.h"
#include "ui/state/hw-settings.h"

/* Records a stripped program, whose debug file is in kept/, and another build's in other/. */
static HwWindow *
open_stripped (void)
{
  g_autoptr (HwTestRun) run = hw_test_run (
      "sh", "-ec",
      "cd \"$0\"; rm -rf s.hotwick* kept other src; mkdir -p kept other src/vendor;"
      "cp \"$1\" src/one.c; cp \"$1\" src/vendor/two.c; cc -O1 -g -DOTHER -c src/vendor/two.c;"
      "cc -O1 -g -Wl,--build-id src/one.c two.o -o kept/app; strip kept/app -o app;"
      "cc -O0 -g -Wl,--build-id src/one.c two.o -o other/app;"
      "\"$2\" record --mode=alloc -o s.hotwick -- ./app; echo >> src/vendor/two.c; touch kept/app",
      hw_test_scratch (""), g_test_get_filename (G_TEST_DIST, "symbols/programs/allocates.c", NULL),
      g_test_get_filename (G_TEST_BUILT, "../src/cli/hotwick-cli", NULL));
  HwWindow *window = hw_shell_launch ();

  g_assert_cmpint (run->status, ==, 0);
  hw_window_open (window, hw_test_scratch ("s.hotwick"));
  hw_shell_wait_for_document (window);
  return window;
}

static void
choose_folder (const char *name)
{
  hw_ui_click_label (NULL, "Also Look in a Folder");
  hw_shell_choose_file (hw_test_scratch (name));
  hw_ui_wait_until (!hw_ui_shows (NULL, "For debug files and unstripped builds"));
}

static void
get_names (HwWindow *window)
{
  hw_shell_use_menu (window, "Get Names…", NULL);
  choose_folder ("kept");
  hw_ui_screenshot (window, "names-ask");
  hw_shell_answer ("Get Names?", "Get Names");
  hw_ui_wait_until (hw_ui_shows (window, "Named “app”"));
}

static void
test_get_names (void)
{
  HwWindow *window = open_stripped ();
  g_autoptr (HwProfile) saved = NULL;
  gboolean has_name = FALSE;

  hw_ui_click_label (window, "Summary");
  hw_ui_click_label (window, "Get Names…");
  choose_folder ("other");
  hw_shell_answer ("Get Names?", "Get Names");
  hw_shell_answer ("it is from another build", "Close");
  hw_ui_screenshot (window, "names-summary");
  g_assert_cmpint (hw_shell_sum (window, "grab"), ==, 0);
  g_assert_false (hw_ui_shows (window, "Unsaved"));

  get_names (window);
  g_assert_cmpint (hw_shell_sum (window, "main;work;fill;grab"), ==, 30 * 32);
  hw_ui_wait_until (!hw_ui_shows (window, "Modules Without Symbols"));
  hw_ui_click_label (window, "Functions");
  hw_ui_wait_until (hw_ui_shows (window, "inlined · app"));
  hw_ui_screenshot (window, "names-functions");

  hw_ui_key (window, "ctrl+w");
  hw_shell_answer ("The names that were found", "Save…");
  hw_ui_wait_until (hw_window_get_document (window) == NULL);
  saved = hw_formats_load (hw_test_scratch ("s.hotwick"), NULL, NULL, NULL, NULL);
  for (guint32 i = 0; i < saved->n_functions; i++)
    has_name |= g_str_equal (hw_profile_get_function_name (saved, i), "tidy (two.c)");
  g_assert_true (has_name);
  /* One was edited since, though the debug file is newer still. */
  for (guint32 i = 0; i < saved->n_files; i++) {
    const char *path = saved->strings[saved->files[i].path];

    if (g_str_has_suffix (path, "/one.c") || g_str_has_suffix (path, "/two.c"))
      g_assert_cmpint (g_str_equal (saved->strings[saved->files[i].digest], HW_DIGEST_CHANGED), ==,
                       g_str_has_suffix (path, "/two.c"));
  }
  hw_shell_reset ();
}

static gboolean
is_asked (GSocket *server)
{
  return g_socket_condition_check (server, G_IO_IN) != 0;
}

/* The server listens on loopback, and never answers. */
static void
test_asks_first (gconstpointer server)
{
  HwWindow *window = open_stripped ();

  g_settings_set_boolean (hw_settings_get (), "debuginfod", TRUE);
  hw_shell_use_menu (window, "Get Names…", NULL);
  hw_shell_answer (g_getenv ("DEBUGINFOD_URLS"), "Get Names");
  hw_ui_wait_until (hw_ui_shows (window, "No new names were found"));
  g_assert_false (is_asked ((GSocket *) server));

  hw_shell_use_menu (window, "Get Names…", NULL);
  hw_ui_click_label (NULL, "Download Debug Information");
  hw_shell_answer ("Get Names?", "Get Names");
  hw_ui_wait_until (is_asked ((GSocket *) server) &&
                    hw_ui_shows (window, "Downloading debug information…"));
  hw_ui_click (hw_ui_find_type (hw_ui_find_id (window, "progress"), GTK_TYPE_BUTTON));
  hw_ui_wait_until (!hw_ui_shows (window, "Downloading debug information…"));
  g_assert_false (hw_ui_shows (NULL, "Could Not Get Names"));
  g_settings_reset (hw_settings_get (), "debuginfod");
  hw_shell_reset ();
}

static gboolean
tree_has (HwAnalysis *analysis, const HwKey *key)
{
  return hw_call_tree_find_key (hw_analysis_get_tree (analysis), key) != HW_NONE;
}

static void
test_own_code (void)
{
  HwWindow *window = open_stripped ();
  HwAnalysis *analysis = hw_window_get_document (window)->analysis;
  g_autoptr (HwKey) key = hw_key_new_function ("other_work", NULL);
  AdwComboRow *row;

  get_names (window);
  g_assert_true (
      gtk_widget_activate_action (hw_ui_find_label (window, "Summary"), "view.own-code", NULL));
  hw_ui_wait_until (!hw_analysis_get_busy (analysis) && tree_has (analysis, key));
  hw_ui_screenshot (window, "names-flame");
  hw_analysis_select_node (analysis, hw_call_tree_find_key (hw_analysis_get_tree (analysis), key));
  gtk_widget_activate_action (GTK_WIDGET (window), "win.choose-own-code", NULL);
  hw_ui_wait_until (hw_ui_find_label (NULL, "Folder") != NULL);
  row = ADW_COMBO_ROW (
      gtk_widget_get_ancestor (hw_ui_find_label (NULL, "Folder"), ADW_TYPE_COMBO_ROW));
  g_assert_true (
      g_str_has_suffix (adw_preferences_row_get_title (ADW_PREFERENCES_ROW (row)), "/src/vendor/"));

  adw_combo_row_set_selected (row, 2);
  hw_ui_wait_until (!tree_has (analysis, key));
  hw_ui_screenshot (window, "names-own-code");
  adw_combo_row_set_selected (row, 0);
  hw_ui_wait_until (tree_has (analysis, key));
  hw_shell_reset ();
}

int
main (int argc, char **argv)
{
  g_autoptr (GSocket) server = g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);
  g_autoptr (GSocketAddress) any = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  g_autoptr (GSocketAddress) address = NULL;
  g_autofree char *url = NULL;

  if (!g_socket_bind (server, any, FALSE, NULL) || !g_socket_listen (server, NULL))
    g_error ("Cannot listen on loopback");
  address = g_socket_get_local_address (server, NULL);
  url = g_strdup_printf ("http://127.0.0.1:%u",
                         g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (address)));
  g_setenv ("DEBUGINFOD_URLS", url, TRUE);
  g_setenv ("no_proxy", "127.0.0.1", TRUE);
  g_unsetenv ("DEBUGINFOD_CACHE_PATH");

  hw_ui_test_init (&argc, &argv);
  g_test_add_func ("/names/get", test_get_names);
  g_test_add_data_func ("/names/asks-first", server, test_asks_first);
  g_test_add_func ("/names/own-code", test_own_code);
  return g_test_run ();
}
