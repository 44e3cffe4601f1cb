/* Drives the pages of types and of coverage. */
#include "support/hw-test-exact.h"
#include "ui/views/hw-test-views.h"
#include "ui/views/source/hw-cost-gutter.h"

#define TABLE hw_ui_find_type (view.view, GTK_TYPE_COLUMN_VIEW)

static void
test_types (void)
{
  g_autoptr (HwBuilder) builder = hw_test_counts_new ();
  g_auto (HwTestView) view = hw_test_view_open (builder);

  g_assert_null (hw_ui_find_label (view.view, "Coverage"));
  hw_ui_click_label (view.view, "Types");
  hw_test_view_wait (&view);
  hw_assert_shows (TABLE, "18.8 KiB\n29.2%\n800\n24 B\nNode\n");
  hw_assert_shows (TABLE, "14.1 KiB\n21.9%\n600\n24 B\nParse\n");

  hw_ui_click_label (TABLE, "Parse");
  g_assert_cmpstr (hw_test_view_selected (&view), ==, "Parse");
  hw_test_view_wait (&view);
  hw_ui_screenshot (view.view, "types");
  hw_test_view_key (&view, "Left");
  hw_test_view_key (&view, "Left");
  g_assert_false (hw_ui_shows (TABLE, "Parse"));

  /* A row stays closed and picked in a later snapshot. */
  hw_test_view_update (&view, builder);
  g_assert_false (hw_ui_shows (TABLE, "Parse"));
  hw_test_view_key (&view, "Return");
  hw_assert_shows (TABLE, "Parse");

  hw_ui_click_label (view.view, "By Function");
  hw_test_view_act (&view, "view.own-code");
  hw_assert_shows (
      TABLE, "51.6 KiB\n80.3%\n1800\n29 B\nParse\napp.dll\n37.5 KiB\n58.4%\n1200\n32 B\nstring");
}

static void
test_narrow (void)
{
  g_autoptr (HwBuilder) builder = hw_test_counts_new ();
  g_auto (HwTestView) view = hw_test_view_open (builder);

  hw_test_view_act (&view, "view.page::functions");
  hw_assert_shows (TABLE, "\n800\n500 µs\nParse");
  g_assert_null (hw_ui_find_id (view.view, "pages_button"));

  gtk_window_set_default_size (view.window, 600, 640);
  hw_ui_wait_until (hw_ui_shows (TABLE, "\n800\nParse") &&
                    hw_ui_find_id (view.view, "pages_button") != NULL);
  hw_ui_click (hw_ui_find_id (view.view, "pages_button"));
  hw_ui_wait_until (hw_ui_find_type (view.view, GTK_TYPE_POPOVER) != NULL);
  hw_ui_screenshot (view.view, "narrow");
  hw_ui_click_label (hw_ui_find_type (view.view, GTK_TYPE_POPOVER), "Source");
  hw_ui_wait_until (g_str_equal (hw_analysis_view_get_page (view.view), "source"));
}

static void
test_coverage (void)
{
  const char *source = hw_test_scratch ("App.cs");
  g_autoptr (HwBuilder) builder = hw_test_coverage_new (source);
  g_auto (HwTestView) view = hw_test_view_open (builder);
  static const char *const marks[] = { NULL, NULL, "1×", "1×", "not run", NULL, NULL, "7×" };

  g_assert_true (
      g_file_set_contents (source,
                           "void Main () {\n  Add (1, 2);\n  if (Never)\n    Add (1, \"\");\n}\n"
                           "int Add (int a, int b) {\n  return a + b;\n}\n"
                           "int Add (int a, string b) {\n  return a;\n}\n",
                           -1, NULL));
  g_assert_cmpstr (hw_analysis_view_get_page (view.view), ==, "coverage");
  hw_test_view_wait (&view);
  hw_assert_shows (TABLE, "2 of 3\n66.7%\n3 of 5\n60.0%\n8\nApp.cs\n");
  hw_assert_shows (view.view, "3 of 4 functions ran · 3 of 5 lines ran");
  hw_ui_screenshot (view.view, "coverage-lines");
  hw_ui_click_label (view.view, "Own Code Only");
  hw_test_view_wait (&view);
  g_assert_false (hw_ui_shows (TABLE, "corlib.dll"));

  hw_ui_click_label (TABLE, "Add(int, string)");
  hw_test_view_key (&view, "Return");
  hw_ui_wait_until (hw_ui_shows (view.view, source));
  hw_test_view_wait (&view);
  hw_ui_screenshot (view.view, "coverage-marks");
  for (guint32 line = 1; line < G_N_ELEMENTS (marks); line++) {
    g_autofree char *text =
        hw_cost_gutter_dup_text (hw_ui_find_type (view.view, HW_TYPE_COST_GUTTER), line);

    g_assert_cmpstr (text, ==, marks[line]);
  }
}

int
main (int argc, char **argv)
{
  hw_test_views_init (&argc, &argv);
  g_test_add_func ("/outlines/types", test_types);
  g_test_add_func ("/outlines/narrow", test_narrow);
  g_test_add_func ("/outlines/coverage", test_coverage);
  return g_test_run ();
}
