/* Drives the call tree, the list of functions and the comparison. */
#include "ui/views/hw-compare-view.h"
#include "ui/views/hw-test-views.h"

static gpointer
get_table (gpointer root)
{
  return hw_ui_find_type (root, GTK_TYPE_COLUMN_VIEW);
}

static void
test_tree (void)
{
  g_auto (HwTestView) view = hw_test_view_open (NULL);
  g_autofree char *copied = NULL;

  hw_ui_click_label (view.view, "Call Tree");
  hw_assert_shows (get_table (view.view), "400 ms\n22.2%\n300 ms\n16.7%\nlex\n");
  hw_assert_shows (get_table (view.view), HW_MARKUP_NAME);
  g_assert_false (hw_ui_shows (get_table (view.view), "walk"));

  hw_ui_click_label (get_table (view.view), "render");
  hw_test_view_key (&view, "Right");
  hw_test_view_key (&view, "Right");
  g_assert_cmpstr (hw_test_view_selected (&view), ==, "walk");
  hw_test_view_key (&view, "asterisk");
  hw_assert_shows (get_table (view.view), "draw");
  hw_ui_screenshot (view.view, "tree");
  hw_test_view_key (&view, "Left");
  g_assert_false (hw_ui_shows (get_table (view.view), "draw"));
  hw_test_view_key (&view, "Left");
  g_assert_cmpstr (hw_test_view_selected (&view), ==, "render");

  hw_test_view_key (&view, "shift+Down");
  hw_test_view_key (&view, "ctrl+c");
  copied = hw_test_dup_clipboard ();
  g_assert_true (g_regex_match_simple ("^300 ms\t16.7%\t0\t\t    render\tserver\n"
                                       "200 ms\t11.1%\t0\t\t      walk\tserver\n$",
                                       copied, 0, 0));

  hw_ui_click_label (get_table (view.view), "Function");
  g_assert_cmpstr (hw_test_view_selected (&view), ==, "render");
  hw_assert_shows (get_table (view.view), "Function\n1.00 s\n55.6%");
  hw_ui_click_label (get_table (view.view), "Function");
  hw_assert_shows (get_table (view.view), "Function\n500 ms\n27.8%");

  hw_ui_click_label (get_table (view.view), "Total");
  hw_ui_click_label (view.view, "Inverted");
  hw_test_view_wait (&view);
  hw_assert_shows (get_table (view.view), "Function\n400 ms\n22.2%\n400 ms\n22.2%\nlongest_match");
}

static void
test_tree_live (void)
{
  g_autoptr (HwBuilder) builder = hw_test_server_new ();
  g_auto (HwTestView) view = hw_test_view_open (builder);
  GtkAdjustment *scroll;

  for (int i = 0; i < 300; i++) {
    g_autofree char *path = g_strdup_printf ("small%03d", i);

    hw_test_server_add (builder, 0, 1000 + i, 1001 + i, path);
  }
  hw_test_view_update (&view, builder);
  hw_test_view_act (&view, "view.page::tree");
  hw_ui_click_label (get_table (view.view), "start_thread");
  hw_test_view_key (&view, "Right");
  scroll = gtk_scrollable_get_vadjustment (get_table (view.view));
  gtk_adjustment_set_value (scroll, 100);
  hw_test_view_wait (&view);

  hw_test_server_add (builder, 1, 1300, 3000, "start_thread@libc.so.6;work;rest");
  hw_test_server_add (builder, 0, 1300, 1310, "another");
  hw_test_view_update (&view, builder);
  g_assert_cmpfloat (gtk_adjustment_get_value (scroll), ==, 100);
  g_assert_cmpstr (hw_test_view_selected (&view), ==, "start_thread");
  g_assert_true (
      gtk_selection_model_is_selected (gtk_column_view_get_model (get_table (view.view)), 0));

  gtk_adjustment_set_value (scroll, 0);
  hw_test_view_wait (&view);
  hw_assert_shows (get_table (view.view), "\nwork\n");
  g_assert_false (hw_ui_shows (get_table (view.view), "\nrest\n"));
  hw_assert_shows (get_table (view.view), "\nlex\n");

  /* The arrow keys go on from the selection, wherever it has moved. */
  hw_test_view_key (&view, "Down");
  g_assert_cmpstr (hw_test_view_selected (&view), ==, "work");
}

static void
test_functions (void)
{
  g_auto (HwTestView) view = hw_test_view_open (NULL);
  GtkWidget *label;

  hw_test_view_key (&view, "alt+3");
  hw_assert_shows (get_table (view.view), "Function\n400 ms\n22.2%\n400 ms\n22.2%\nlongest_match");
  hw_assert_shows (get_table (view.view), "300 ms\n16.7%\n700 ms\n38.9%\nparse");

  hw_ui_click_label (get_table (view.view), "parse");
  hw_test_view_wait (&view);
  hw_assert_shows (hw_ui_find_id (view.view, "callers"), "serve\n85.7%\nwork\n14.3%");
  label = hw_ui_find_label (hw_ui_find_id (view.view, "callees"), "lex");
  hw_ui_move (label, 5, 5);
  hw_ui_move (label, 8, 5);
  hw_ui_wait_until (hw_ui_shows (NULL, "lex\n400 ms"));
  hw_ui_click (label);
  g_assert_cmpstr (hw_test_view_selected (&view), ==, "lex");

  hw_test_view_key (&view, "ctrl+f");
  hw_ui_type (view.view, "pars");
  hw_ui_wait_until (hw_ui_shows (view.view, "in 1 function"));
  label = hw_ui_find_label (get_table (view.view), "parse");
  g_assert_true (gtk_widget_has_css_class (label, "match"));
  hw_ui_screenshot (view.view, "functions");
  hw_test_view_key (&view, "Escape");
  g_assert_false (gtk_widget_has_css_class (label, "match"));

  hw_ui_click_at (label, 5, 5, 3, 1);
  hw_ui_click_label (view.view, "Drop Samples With Function");
  hw_ui_wait_until (hw_test_view_total (&view) == 1100);
  hw_test_view_key (&view, "ctrl+z");

  hw_ui_click_label (view.view, "By Module");
  hw_test_view_wait (&view);
  hw_assert_shows (get_table (view.view), "200 ms\n11.1%\n700 ms\n38.9%\nlibc.so.6");
}

/* So many rows are sorted on a worker thread. */
static void
test_many_functions (void)
{
  g_autoptr (HwBuilder) builder = hw_test_server_new ();
  g_auto (HwTestView) view = hw_test_view_open (builder);

  for (int i = 0; i < 12000; i++) {
    g_autofree char *name = g_strdup_printf ("zone%05d", i);

    hw_test_server_add (builder, 0, 1000 + i, 1001 + i, name);
  }
  hw_test_view_act (&view, "view.page::functions");
  hw_test_view_update (&view, builder);
  hw_ui_click_label (get_table (view.view), "Function");
  hw_ui_click_label (get_table (view.view), "Function");
  hw_ui_wait_until (
      hw_ui_shows (get_table (view.view), "Function\n1.00 ms\n0.0%\n1.00 ms\n0.0%\nzone11999"));

  hw_test_server_add (builder, 0, 13000, 13002, "zulu");
  hw_test_view_update (&view, builder);
  hw_ui_wait_until (
      hw_ui_shows (get_table (view.view), "Function\n2.00 ms\n0.0%\n2.00 ms\n0.0%\nzulu"));
}

static GtkWindow *
show_comparison (HwProfile *before, HwProfile *after)
{
  GtkWidget *view = hw_compare_view_new (before, "old.hotwick", after, "<i>new</i>.hotwick");
  GtkWindow *window = hw_ui_show (view, 1000, 640);

  hw_ui_wait_until (!hw_compare_view_get_busy (HW_COMPARE_VIEW (view)));
  hw_ui_settle (view);
  return window;
}

static void
test_compare_crashed (void)
{
  g_autoptr (HwBuilder) builder = hw_test_server_new ();
  g_autoptr (HwProfile) before = NULL;
  g_autoptr (HwProfile) after = NULL;
  HwInfo *info = hw_builder_get_info (builder);
  GtkWindow *window;

  before = hw_builder_snapshot (builder);
  info->end = HW_END_SIGNALED;
  info->exit_status = 128 + SIGSEGV;
  after = hw_builder_snapshot (builder);
  window = show_comparison (before, after);
  hw_assert_shows (window, "Cannot be judged");
  hw_assert_shows (window, "The run after: the program crashed");
  hw_ui_screenshot (window, "compare-crashed");
  gtk_window_destroy (window);
}

static void
test_compare (void)
{
  g_autoptr (HwBuilder) builder = hw_test_server_new ();
  g_autoptr (HwProfile) before = hw_builder_snapshot (builder);
  g_autoptr (HwProfile) after = NULL;
  GtkWindow *window;

  hw_test_server_add (builder, 0, 1000, 1600, "main;serve;render;walk;walk;walk;draw");
  hw_test_server_add (builder, 0, 1600, 1603, "main;serve;parse;lex");
  after = hw_builder_snapshot (builder);
  window = show_comparison (before, after);
  hw_assert_shows (window, "2.40 s\n<i>new</i>.hotwick\nChange\n+603 ms\n+33.5%");
  hw_ui_screenshot (window, "compare");

  hw_ui_click_label (window, "Changes");
  hw_assert_shows (get_table (window), "Function\n+600 ms\n+300.0%\n200 ms\n800 ms\n");
  hw_assert_shows (get_table (window), "+3.00 ms\nnoise\n300 ms\n303 ms");
  hw_ui_screenshot (window, "compare-changes");

  hw_ui_click_label (window, "Normalize");
  hw_ui_wait_until (hw_ui_shows (get_table (window), "267 ms\n800 ms"));
  gtk_window_destroy (window);
}

/* So many rows are sorted on a worker thread. */
static void
test_many_changes (void)
{
  g_autoptr (HwBuilder) builder = hw_test_server_new ();
  g_autoptr (HwProfile) before = hw_builder_snapshot (builder);
  g_autoptr (HwProfile) after = NULL;
  GtkWindow *window;

  for (int i = 0; i < 12000; i++) {
    g_autofree char *name = g_strdup_printf ("zone%05d", i);

    hw_test_server_add (builder, 0, 1000 + i, 1001 + i, name);
  }
  after = hw_builder_snapshot (builder);
  window = show_comparison (before, after);
  hw_ui_click_label (window, "Changes");
  hw_ui_click_label (get_table (window), "Function");
  hw_ui_wait_until (hw_ui_shows (get_table (window), "\ndeflate\n"));
  hw_ui_click_label (get_table (window), "Function");
  hw_ui_wait_until (hw_ui_shows (get_table (window), "\nzone11999\n") &&
                    !hw_ui_shows (get_table (window), "\ndeflate\n"));
  gtk_window_destroy (window);
}

static void
test_compare_unlike (void)
{
  g_autoptr (HwBuilder) timed = hw_test_server_new ();
  g_autoptr (HwBuilder) counted = hw_builder_new ();
  g_autoptr (HwProfile) after = hw_builder_snapshot (timed);
  g_autoptr (HwProfile) before = NULL;
  GtkWindow *window;

  hw_builder_intern_metric (counted, "bytes", HW_UNIT_BYTES);
  before = hw_builder_snapshot (counted);
  window = show_comparison (before, after);
  hw_assert_shows (window, "Cannot Compare These Sessions");
  hw_ui_screenshot (window, "compare-unlike");
  gtk_window_destroy (window);
}

int
main (int argc, char **argv)
{
  hw_test_views_init (&argc, &argv);
  g_test_add_func ("/tables/tree", test_tree);
  g_test_add_func ("/tables/tree-live", test_tree_live);
  g_test_add_func ("/tables/functions", test_functions);
  g_test_add_func ("/tables/many-functions", test_many_functions);
  g_test_add_func ("/tables/compare", test_compare);
  g_test_add_func ("/tables/many-changes", test_many_changes);
  g_test_add_func ("/tables/compare-unlike", test_compare_unlike);
  g_test_add_func ("/tables/compare-crashed", test_compare_crashed);
  return g_test_run ();
}
