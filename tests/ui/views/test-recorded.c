/* Records a real program before and after one function is made slower, and finds that function. */
#include "engine/formats/hw-formats.h"
#include "ui/views/hw-compare-view.h"
#include "ui/views/hw-test-views.h"
#include "ui/views/source/hw-code-view.h"
#include "ui/views/source/hw-cost-gutter.h"
#include "ui/views/source/hw-source-pane.h"
#include "ui/views/source/hw-text-views.h"

#define CLI hw_test_built ("src/cli/hotwick-cli")

static HwProfile *
record (const char *program, const char *session)
{
  g_autoptr (HwTestRun) run =
      hw_test_run (CLI, "record", "-o", hw_test_scratch (session), "--", hw_test_built (program));
  g_autoptr (GError) error = NULL;
  HwProfile *profile;

  g_assert_cmpint (run->status, ==, 0);
  profile = hw_formats_load (hw_test_scratch (session), NULL, NULL, NULL, &error);
  g_assert_no_error (error);
  return profile;
}

static void
assert_checksum_first (const char *text)
{
  g_autoptr (GRegex) names = g_regex_new ("\\b(parse|checksum|render|main|now)\\b", 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *first = NULL;

  g_assert_true (g_regex_match (names, text, 0, &match));
  first = g_match_info_fetch (match, 0);
  g_assert_cmpstr (first, ==, "checksum");
}

static void
check_comparison (HwProfile *before, HwProfile *after)
{
  g_autoptr (HwTestRun) diff = hw_test_run (CLI, "diff", hw_test_scratch ("before.hotwick"),
                                            hw_test_scratch ("after.hotwick"));
  GtkWindow *window =
      hw_ui_show (hw_compare_view_new (before, "before", after, "after"), 1000, 640);
  g_autofree char *table = NULL;

  g_assert_cmpint (diff->status, ==, 0);
  assert_checksum_first (diff->out);

  hw_ui_click_label (window, "Changes");
  hw_ui_wait_until (hw_ui_shows (window, "checksum"));
  table = hw_ui_get_text (hw_ui_find_type (window, GTK_TYPE_COLUMN_VIEW));
  assert_checksum_first (table);
  hw_ui_screenshot (window, "recorded-changes");
  gtk_window_destroy (window);
}

static HwTestView
open_profile (HwProfile *profile)
{
  g_autoptr (HwBuilder) nothing = hw_builder_new ();
  HwTestView view = hw_test_view_open (nothing);

  hw_analysis_set_profile (view.analysis, profile);
  hw_test_view_wait (&view);
  return view;
}

/* Whether the line at the cursor of the text view in @root has @part. */
static gboolean
is_at (gpointer root, const char *part)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (hw_ui_find_type (root, GTK_SOURCE_TYPE_VIEW));
  g_autofree char *line = NULL;
  GtkTextIter start, end;

  gtk_text_buffer_get_iter_at_mark (buffer, &start, gtk_text_buffer_get_insert (buffer));
  end = start;
  gtk_text_iter_forward_to_line_end (&end);
  line = gtk_text_iter_get_text (&start, &end);
  return strstr (line, part) != NULL;
}

static void
check_source (HwProfile *profile)
{
  g_auto (HwTestView) view = open_profile (profile);
  g_autofree char *cost = NULL;
  guint32 line;

  hw_test_view_click_frame (&view, "checksum", 1, 1);
  hw_test_view_key (&view, "ctrl+u");
  hw_ui_wait_until (hw_ui_shows (view.view, "Hottest Line"));
  hw_ui_screenshot (view.view, "recorded-source");

  g_assert_true (is_at (view.view, "the hot line"));
  g_assert_false (hw_ui_shows (view.view, "has changed"));

  line = hw_text_view_get_line (hw_ui_find_type (view.view, GTK_SOURCE_TYPE_VIEW));
  cost = hw_cost_gutter_dup_text (hw_ui_find_type (view.view, HW_TYPE_COST_GUTTER), line);
  g_assert_cmpfloat (g_ascii_strtod (strrchr (cost, ' '), NULL), >, 85);
}

static void
test_slower (void)
{
  g_autoptr (HwProfile) before = record ("tests/ui/views/program-before", "before.hotwick");
  g_autoptr (HwProfile) after = record ("tests/ui/views/program-after", "after.hotwick");

  check_comparison (before, after);
  check_source (after);
}

/* Returns the view of the instructions, once they add up to the function. */
static HwCodeView *
wait_for_code (HwTestView *view)
{
  const HwDisassembly *code;
  gint64 sum = 0;

  hw_ui_wait_until (hw_ui_find_type (view->view, HW_TYPE_CODE_VIEW) != NULL);
  hw_test_view_wait (view);
  code = hw_analysis_get_disassembly (view->analysis);
  for (guint32 i = 0; i < code->n_rows; i++)
    sum += code->rows[i].total;
  g_assert_cmpint (sum, >, 0);
  g_assert_cmpint (sum, ==, hw_analysis_get_lines (view->analysis)->function_total);
  return hw_ui_find_type (view->view, HW_TYPE_CODE_VIEW);
}

static void
test_stall (void)
{
  g_autoptr (HwProfile) profile = record ("tests/symbols/stalls", "stalls.hotwick");
  g_auto (HwTestView) view = open_profile (profile);
  g_autofree char *hint = NULL;
  const HwInstructionCost *row;
  HwSourcePane *source;
  HwCodeView *code;

  hw_ui_click_label (view.view, "Source");
  hw_ui_click_label (view.view, "Disassembly");
  g_assert_cmpstr (hw_test_view_selected (&view), ==, "reduce");
  code = wait_for_code (&view);
  source = hw_ui_find_type (view.view, HW_TYPE_SOURCE_PANE);
  hw_ui_screenshot (view.view, "recorded-disassembly");
  g_assert_true (is_at (code, "]") && is_at (code, "likely stall"));
  g_assert_true (is_at (source, "the stalled load"));
  row = hw_code_view_get_row (code);
  hint = g_strdup_printf ("Line %u likely waits for line %u", row[1].line, row->line);
  /* Some processors spread the wait over several instructions. */
  if (row[1].self > hw_analysis_get_lines (view.analysis)->function_total / 2)
    hw_assert_shows (view.view, hint);

  gtk_widget_grab_focus (GTK_WIDGET (hw_code_view_get_text_view (code)));
  hw_ui_key (code, "ctrl+End");
  hw_ui_wait_until (!is_at (source, "the stalled load"));

  hw_test_view_act (&view, "view.search");
  hw_test_view_act (&view, "view.search-text::stalled lo");
  g_assert_true (is_at (source, "the stalled load"));
  g_assert_true (is_at (code, "likely stall"));
  hw_test_view_act (&view, "view.search-text::__libc_start");
  hw_assert_contains (hw_test_view_selected (&view), "__libc_start");
}

static void
test_stripped (void)
{
  g_autoptr (HwProfile) profile = record ("tests/symbols/stalls-stripped", "stripped.hotwick");
  g_auto (HwTestView) view = open_profile (profile);
  HwCodeView *code;

  hw_ui_click_label (view.view, "Source");
  code = wait_for_code (&view);
  hw_ui_screenshot (view.view, "recorded-stripped");
  g_assert_true (is_at (code, "likely stall"));
  g_assert_null (hw_ui_find_type (view.view, HW_TYPE_SOURCE_PANE));
  hw_assert_shows (view.view, "This code has no lines");
}

static gboolean
shows_cursor (GtkTextView *text)
{
  GdkRectangle cursor, visible;

  gtk_text_view_get_cursor_locations (text, NULL, &cursor, NULL);
  gtk_text_view_get_visible_rect (text, &visible);
  return cursor.y >= visible.y && cursor.y + cursor.height <= visible.y + visible.height;
}

static void
test_long (void)
{
  g_autoptr (HwProfile) profile = record ("tests/ui/views/program-long", "long.hotwick");
  g_auto (HwTestView) view = open_profile (profile);
  GtkTextView *text;

  hw_ui_click_label (view.view, "Source");
  text = hw_code_view_get_text_view (wait_for_code (&view));
  g_assert_cmpuint (hw_text_view_get_line (text), >, 300);
  hw_ui_wait_for_quiet (view.view);
  hw_ui_wait_until (shows_cursor (text));
}

int
main (int argc, char **argv)
{
  hw_test_views_init (&argc, &argv);
  g_test_add_func ("/recorded/slower", test_slower);
  g_test_add_func ("/recorded/stall", test_stall);
  g_test_add_func ("/recorded/stripped", test_stripped);
  g_test_add_func ("/recorded/long", test_long);
  return g_test_run ();
}
