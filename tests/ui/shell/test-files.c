/* Opening, saving, exporting and comparing files, good and bad. */

#include "ui/shell/hw-shell-test.h"

#include "engine/formats/hw-formats.h"
#include "engine/store/hw-writer.h"
#include "ui/shell/hw-compare-window.h"
#include "ui/shell/hw-progress-bar.h"

#include <fcntl.h>
#include <glib/gstdio.h>

#define STACKS "main;parse;<b>&read 30\nmain;parse 10\nmain;draw 60\n"

static void
assert_holds (const char *path, const char *expected)
{
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  g_assert_cmpstr (text, ==, expected);
}

static HwWindow *
launch_with (const char *path)
{
  HwWindow *window = hw_shell_launch ();

  hw_window_open (window, path);
  hw_shell_wait_for_document (window);
  return window;
}

static void
test_import_and_save (void)
{
  const char *foreign = hw_test_scratch_write ("<b>a&b.folded", STACKS);
  HwWindow *window = hw_shell_launch ();

  hw_ui_click_label (window, "Open");
  hw_shell_choose_file (foreign);
  hw_shell_wait_for_document (window);
  g_assert_cmpint (hw_shell_sum (window, "^main;parse"), ==, 40);
  g_assert_true (hw_ui_shows (window, "<b>a&b.folded\nImported · 100 samples"));

  hw_ui_click_label (window, "Summary");
  hw_ui_click_label (window, "<b>&read");
  hw_ui_wait_until (hw_analysis_get_selection (hw_window_get_document (window)->analysis) != NULL);
  g_assert_cmpstr (hw_analysis_get_selection (hw_window_get_document (window)->analysis)->name, ==,
                   "<b>&read");

  hw_ui_key (window, "ctrl+s");
  hw_shell_choose_file (foreign);
  hw_shell_answer ("was imported from that file", "Close");
  hw_ui_key (window, "ctrl+s");
  hw_shell_choose_file (hw_test_scratch ("<i>c&d.hotwick"));
  hw_ui_wait_until (hw_ui_shows (window, "Saved “<i>c&d.hotwick”"));
  assert_holds (foreign, STACKS);

  /* From now on Save needs no dialog. */
  g_assert_no_errno (g_unlink (hw_test_scratch ("<i>c&d.hotwick")));
  hw_ui_key (window, "ctrl+s");
  hw_ui_wait_until (g_file_test (hw_test_scratch ("<i>c&d.hotwick"), G_FILE_TEST_EXISTS));

  hw_ui_key (window, "ctrl+w");
  hw_ui_wait_until (hw_ui_find_label (window, "<b>a&b.folded") != NULL);
  hw_ui_screenshot (window, "start-recent");
  hw_shell_reset ();
}

static void
export_as (HwWindow *window, const char *label, const char *name)
{
  g_autofree char *toast = g_strdup_printf ("Exported “%s”", name);

  hw_shell_use_menu (window, "Export", label);
  hw_shell_choose_file (hw_test_scratch (name));
  hw_ui_wait_until (hw_ui_shows (window, toast));
}

static void
test_export (void)
{
  HwWindow *window = launch_with (hw_test_scratch_write ("whole.folded", STACKS));
  HwAnalysis *analysis = hw_window_get_document (window)->analysis;
  HwQuery *query = hw_query_new ();
  g_autoptr (HwKey) draw = hw_key_new_function ("draw", NULL);
  g_autoptr (GdkTexture) image = NULL;
  gsize n_formats;
  const HwFormat *formats = hw_formats_list (&n_formats);

  hw_query_add_transform (query, hw_transform_new (HW_TRANSFORM_DROP, draw));
  hw_analysis_set_query (analysis, query);

  for (const HwFormat *format = formats; format < formats + n_formats; format++) {
    g_autofree char *label = g_strconcat (format->title, "…", NULL);
    g_autofree char *name = g_strconcat (format->name, format->extension, NULL);
    g_autoptr (HwProfile) profile = NULL;
    gint64 total = 0;

    if (format->export == NULL || format->suits != NULL)
      continue;
    export_as (window, label, name);
    if (format->import == NULL || g_str_equal (format->name, "hotwick"))
      continue;
    profile = hw_formats_load (hw_test_scratch (name), NULL, NULL, NULL, NULL);
    for (guint32 i = 0; i < profile->n_samples; i++)
      total += profile->samples.weights[0][i];
    g_assert_cmpint (total, ==, 40);
  }

  g_assert_no_errno (g_mkdir (hw_test_scratch ("threads"), 0700));
  export_as (window, "callgrind, a file for each thread…", "threads");
  g_assert_cmpint (g_rmdir (hw_test_scratch ("threads")), ==, -1);

  export_as (window, "Flame graph as PNG…", "flame.png");
  image = gdk_texture_new_from_filename (hw_test_scratch ("flame.png"), NULL);
  g_assert_cmpint (gdk_texture_get_width (image), >, 400);
  hw_shell_reset ();
}

static gboolean
exports_secret (HwWindow *window, const char *name)
{
  g_autofree char *text = NULL;

  export_as (window, "Flame graph (SVG)…", name);
  g_assert_true (g_file_get_contents (hw_test_scratch (name), &text, NULL, NULL));
  hw_assert_contains (text, "server");
  return strstr (text, "sesame") != NULL;
}

static void
test_export_arguments (void)
{
  const char *path = hw_test_scratch_write (
      "secret.callgrind",
      "# callgrind format\ncmd: server --key=sesame\nevents: Ir\nfn=main\n1 10\n");
  HwWindow *window = launch_with (path);

  g_assert_false (exports_secret (window, "plain.svg"));
  hw_shell_use_menu (window, "Export", "Include Program Arguments");
  g_assert_true (exports_secret (window, "asked.svg"));

  hw_ui_key (window, "ctrl+w");
  hw_ui_wait_until (hw_window_get_document (window) == NULL);
  hw_window_open (window, path);
  hw_shell_wait_for_document (window);
  g_assert_false (exports_secret (window, "next.svg"));
  hw_shell_reset ();
}

static void
test_save_over_recording (void)
{
  g_autoptr (HwWriter) writer = hw_writer_new (hw_test_scratch ("live.hotwick"), NULL);
  HwWindow *window = launch_with (hw_test_scratch_write ("other.folded", STACKS));

  hw_shell_use_menu (window, "Save As…", NULL);
  hw_shell_choose_file (hw_test_scratch ("live.hotwick"));
  hw_ui_wait_until (hw_ui_shows (NULL, "another recording is being written there"));
  g_assert_false (g_file_test (hw_test_scratch ("live.hotwick"), G_FILE_TEST_EXISTS));
  hw_shell_reset ();
}

static void
close_comparison (const char *subtitle, const char *swapped)
{
  GtkWidget *comparison;

  hw_ui_wait_until (hw_ui_shows (NULL, subtitle));
  comparison = hw_ui_find_type (NULL, HW_TYPE_COMPARE_WINDOW);
  hw_ui_click_label (comparison, "Swap");
  hw_ui_wait_until (hw_ui_shows (comparison, swapped));
  hw_ui_screenshot (comparison, "compare");
  hw_ui_key (comparison, "ctrl+w");
  hw_ui_wait_until (hw_ui_find_type (NULL, HW_TYPE_COMPARE_WINDOW) == NULL);
}

static void
test_compare_in_one_file (void)
{
  HwWindow *window =
      launch_with (hw_test_scratch_write ("both", "main;parse 300 600\nmain;draw 700 200\n"));

  close_comparison ("From “both, before” to “both, after”", "From “both, after” to “both, before”");
  hw_shell_use_menu (window, "Compare With", "Earlier Profile in This File");
  close_comparison ("From “both, before” to “both, after”", "From “both, after” to “both, before”");
  hw_shell_reset ();
}

static void
test_compare (void)
{
  const char *old = hw_test_scratch_write ("old_one", "main;parse 10\nmain;draw 600\n");
  HwWindow *window = launch_with (hw_test_scratch_write ("new", STACKS));

  hw_shell_use_menu (window, "Compare With…", NULL);
  hw_shell_choose_file (old);
  close_comparison ("From “old_one” to “new”", "From “new” to “old_one”");

  hw_window_open (window, old);
  hw_ui_wait_until (hw_shell_count_windows () == 2 && hw_ui_find_label (NULL, "old_one") != NULL);
  hw_ui_settle (hw_ui_find_type (NULL, HW_TYPE_WINDOW));
  hw_shell_use_menu (window, "Compare With", "old_one");
  close_comparison ("From “old_one” to “new”", "From “new” to “old_one”");
  hw_shell_reset ();
}

static void
test_bad_files (void)
{
  const char *paths[] = { hw_test_scratch_write ("<b>letter", "Dear Sir,\n"),
                          hw_test_scratch_write ("empty", ""), hw_test_scratch ("missing"),
                          hw_test_scratch ("HOME") };
  HwWindow *window = hw_shell_launch ();

  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++) {
    hw_window_open (window, paths[i]);
    hw_ui_wait_until (hw_ui_shows (NULL, "Could Not Open"));
    hw_ui_screenshot (hw_ui_find_type (NULL, GTK_TYPE_WINDOW), "bad-file");
    hw_shell_answer (strrchr (paths[i], '/') + 1, "Close");
    g_assert_null (hw_window_get_document (window));
  }
  g_assert_false (hw_ui_shows (window, "Recent Sessions"));

  hw_window_open (window, hw_test_scratch_write ("partly", STACKS "what is this\nmain 1\n"));
  hw_shell_wait_for_document (window);
  g_assert_true (hw_ui_shows (hw_ui_find_id (window, "problem_banner"), "line 4"));
  hw_shell_reset ();
}

static void
test_failed_save (void)
{
  const char *path = hw_test_scratch ("gone/kept.hotwick");
  HwWindow *window = launch_with (hw_test_scratch_write ("stacks", STACKS));

  g_assert_no_errno (g_mkdir (hw_test_scratch ("gone"), 0700));
  hw_shell_use_menu (window, "Save As…", NULL);
  hw_shell_choose_file (path);
  hw_ui_wait_until (hw_ui_shows (window, "Saved"));

  g_assert_no_errno (g_unlink (path));
  g_assert_no_errno (g_rmdir (hw_test_scratch ("gone")));
  hw_ui_click_label (window, "Save");
  hw_shell_answer ("Could Not Save", "Close");
  g_assert_cmpint (hw_shell_sum (window, "main"), ==, 100);
  hw_shell_reset ();
}

/* A pipe that stays open is a file that takes for ever to read. */
static void
test_cancel (void)
{
  const char *path = hw_test_scratch ("slow");
  HwWindow *window = hw_shell_launch ();
  int writer;

  g_assert_no_errno (mkfifo (path, 0600));
  writer = open (path, O_RDWR | O_CLOEXEC);
  g_assert_cmpint (write (writer, STACKS, strlen (STACKS)), >, 0);
  hw_window_open (window, path);
  hw_ui_wait_until (hw_ui_shows (window, "Opening “slow”…"));
  hw_ui_screenshot (window, "progress");

  /* A pipe has no length, so its bar could only pulse, which is an animation. */
  g_assert_null (hw_ui_find_type (window, GTK_TYPE_PROGRESS_BAR));
  g_object_set (gtk_settings_get_default (), "gtk-enable-animations", TRUE, NULL);
  hw_ui_wait_until (hw_ui_find_type (window, GTK_TYPE_PROGRESS_BAR) != NULL);
  g_object_set (gtk_settings_get_default (), "gtk-enable-animations", FALSE, NULL);
  hw_ui_wait_until (hw_ui_find_type (window, GTK_TYPE_PROGRESS_BAR) == NULL);

  hw_ui_click_label (window, "Cancel");
  hw_ui_wait_until (hw_ui_find_type (window, HW_TYPE_PROGRESS_BAR) == NULL);
  close (writer);
  g_assert_null (hw_window_get_document (window));
  g_assert_false (hw_ui_shows (NULL, "Could Not"));
  hw_shell_reset ();
}

static void
drop_file (HwWindow *window, const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  GtkWidget *handle = gtk_label_new ("Drag");
  GtkDragSource *source = gtk_drag_source_new ();
  g_autoptr (GdkContentProvider) content = gdk_content_provider_new_typed (G_TYPE_FILE, file);
  GtkWindow *other;

  gtk_drag_source_set_content (source, content);
  gtk_widget_add_controller (handle, GTK_EVENT_CONTROLLER (source));
  other = hw_ui_show (handle, 100, 100);

  hw_ui_move (handle, 20, 20);
  hw_ui_xdotool ("mousedown", "1", NULL);
  for (int x = 30; gtk_drag_source_get_drag (source) == NULL; x = x % 90 + 10)
    hw_ui_move (handle, x, 50);
  for (int x = 300; gdk_drag_get_selected_action (gtk_drag_source_get_drag (source)) == 0; x ^= 1)
    hw_ui_move (handle, x, 300);
  hw_ui_xdotool ("mouseup", "1", NULL);
  hw_ui_wait_until (gtk_drag_source_get_drag (source) == NULL);
  gtk_window_destroy (other);
}

static void
test_drop (void)
{
  HwWindow *window = hw_shell_launch ();

  hw_ui_click_label (window, "Whole System");
  hw_ui_wait_until (hw_ui_shows (window, "Every Process, Until You Stop"));
  drop_file (window, "/bin/sh");
  hw_ui_wait_until (hw_ui_shows (window, "Working Folder"));
  hw_ui_wait_until (
      g_str_equal (gtk_editable_get_text (hw_ui_find_id (window, "program")), "/bin/sh"));
  drop_file (window, hw_test_scratch_write ("dropped", STACKS));
  hw_shell_wait_for_document (window);
  g_assert_cmpint (hw_shell_sum (window, "draw"), ==, 60);
  hw_shell_reset ();
}

static void
test_small_and_still (void)
{
  g_autofree char *name = g_strnfill (200, 'W');
  HwWindow *window = hw_shell_launch_small ();

  hw_ui_screenshot (window, "small-start");
  hw_window_open (window, hw_test_scratch_write (name, STACKS));
  hw_shell_wait_for_document (window);
  hw_ui_click_label (window, "Summary");
  hw_ui_wait_until (hw_ui_shows (window, "Hottest Functions"));
  hw_shell_assert_small (window);
  hw_ui_screenshot (window, "small-summary");
  g_assert_false (gtk_widget_get_sensitive (hw_ui_find_id (window, "details_button")));
  hw_ui_wait_for_quiet (window);

  hw_ui_key (window, "ctrl+w");
  hw_ui_wait_until (hw_ui_shows (window, "Recent Sessions"));
  hw_shell_assert_small (window);
  hw_shell_reset ();
}

int
main (int argc, char **argv)
{
  hw_ui_test_init (&argc, &argv);
  g_test_add_func ("/files/import-and-save", test_import_and_save);
  g_test_add_func ("/files/export", test_export);
  g_test_add_func ("/files/export-arguments", test_export_arguments);
  g_test_add_func ("/files/save-over-recording", test_save_over_recording);
  g_test_add_func ("/files/compare", test_compare);
  g_test_add_func ("/files/compare-in-one-file", test_compare_in_one_file);
  g_test_add_func ("/files/bad", test_bad_files);
  g_test_add_func ("/files/failed-save", test_failed_save);
  g_test_add_func ("/files/cancel", test_cancel);
  g_test_add_func ("/files/drop", test_drop);
  g_test_add_func ("/files/small-and-still", test_small_and_still);
  return g_test_run ();
}
