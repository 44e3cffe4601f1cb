/* Drives the source page, with files that are there, moved, changed or no files at all. */
#include "ui/views/hw-test-views.h"
#include "ui/views/source/hw-cost-gutter.h"
#include "ui/views/source/hw-source-page.h"

#include <glib/gstdio.h>

static const char source[] = "/* Adds up the squares. */\n"
                             "static long\n"
                             "sum (const int *values, int count)\n"
                             "{\n"
                             "  long total = 0;\n"
                             "\n"
                             "  for (int i = 0; i < count; i++)\n"
                             "    total += values[i] * values[i];\n"
                             "  return total;\n"
                             "}\n";

/* Shows the source of sum(), recorded at @path, which spent 100 ms on line 7 and 900 on line 8.
 * With a @range_start, the 900 ms are those of the lines from there to 8. */
static HwTestView
open_source_with_range (const char *path, guint32 range_start)
{
  g_autoptr (HwBuilder) builder = hw_test_server_new ();
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, source, -1);
  HwString digest_string = hw_builder_intern_string (builder, digest, -1);
  guint32 file = hw_builder_intern_file (builder, path);
  guint32 function = hw_builder_intern_function (
      builder,
      &(HwFunction){ hw_builder_intern_string (builder, "sum", -1), 0, 0, file, 3, HW_CODE_OWN });
  HwTestView view;

  ((HwSourceFile *) hw_builder_edit (builder, HW_TABLE_FILES, file))->digest = digest_string;
  for (guint32 line = 7; line <= 8; line++) {
    gboolean is_range = line == 8 && range_start != 0;
    guint32 location = hw_builder_intern_location (
        builder, &(HwLocation){ function, file, is_range ? range_start : line, HW_NONE,
                                is_range ? line : 0 });
    guint32 frame = hw_builder_intern_frame (builder, &(HwFrame){ line, 0, location });

    hw_builder_add_sample (builder, 999 * HW_MS, 2,
                           hw_builder_intern_stack (builder, HW_NONE, frame), 0,
                           (gint64[]){ (line == 7 ? 100 : 900) * HW_MS, 1 });
  }

  view = hw_test_view_open (builder);
  hw_ui_allow_double_clicks (TRUE);
  hw_test_view_click_frame (&view, "sum", 1, 2);
  hw_ui_wait_until (g_str_equal (hw_analysis_view_get_page (view.view), "source"));
  return view;
}

static HwTestView
open_source (const char *path)
{
  return open_source_with_range (path, 0);
}

static void
test_range (void)
{
  const char *path = hw_test_scratch_write ("range/sum.c", source);
  g_auto (HwTestView) view = open_source_with_range (path, 5);
  g_autofree char *range = NULL;
  g_autofree char *inside = NULL;
  HwCostGutter *gutter;

  hw_ui_wait_until (hw_ui_find_label (view.view, path) != NULL);
  gutter = hw_ui_find_type (view.view, HW_TYPE_COST_GUTTER);
  range = hw_cost_gutter_dup_text (gutter, 5);
  inside = hw_cost_gutter_dup_text (gutter, 7);
  g_assert_cmpstr (range, ==, "5–8: 900 ms  90.0%");
  g_assert_cmpstr (inside, ==, "100 ms  10.0%");
  g_assert_null (hw_cost_gutter_dup_text (gutter, 8));
  hw_ui_screenshot (view.view, "source-range");
}

static void
assert_costs (HwTestView *view, const char *path)
{
  HwCostGutter *gutter;
  GtkTextBuffer *buffer;
  g_autofree char *hot = NULL;
  GtkTextIter cursor;

  hw_ui_wait_until (hw_ui_find_label (view->view, path) != NULL);
  gutter = hw_ui_find_type (view->view, HW_TYPE_COST_GUTTER);
  hot = hw_cost_gutter_dup_text (gutter, 8);
  g_assert_cmpstr (hot, ==, "900 ms  90.0%");
  g_assert_null (hw_cost_gutter_dup_text (gutter, 9));

  buffer = gtk_text_view_get_buffer (hw_ui_find_type (view->view, GTK_SOURCE_TYPE_VIEW));
  gtk_text_buffer_get_iter_at_mark (buffer, &cursor, gtk_text_buffer_get_insert (buffer));
  g_assert_cmpint (gtk_text_iter_get_line (&cursor) + 1, ==, 8);
}

static void
test_lines (void)
{
  g_auto (HwTestView) view = { 0 };

  hw_test_scratch_write ("here/sum.c", source);
  view = open_source (hw_test_scratch ("here/sum.c"));
  assert_costs (&view, hw_test_scratch ("here/sum.c"));
  g_assert_false (hw_ui_shows (view.view, "has changed"));
  hw_ui_screenshot (view.view, "source");

  hw_test_view_act (&view, "view.deselect");
  hw_assert_shows (view.view, "No Function Selected");
  hw_ui_click_label (hw_ui_find_id (view.view, "hottest"), "lex");
  hw_ui_wait_until (hw_ui_shows (view.view, "The profile has no lines for “lex”"));
}

static void
test_changed (void)
{
  g_autofree char *edited = g_strconcat (source, "/* \xff is not UTF-8 */\n", NULL);
  g_auto (HwTestView) view = { 0 };

  hw_test_scratch_write ("here/edited.c", edited);
  view = open_source (hw_test_scratch ("here/edited.c"));
  assert_costs (&view, hw_test_scratch ("here/edited.c"));
  hw_assert_shows (view.view, "has changed since the recording");
  hw_ui_screenshot (view.view, "source-changed");
}

/* Opens a file of @size @bytes, and asserts that the page shows @expected. */
static void
assert_decoded (const char *name, const char *bytes, gsize size, const char *expected)
{
  const char *path = hw_test_scratch (name);
  g_auto (HwTestView) view = { 0 };
  g_autofree char *shown = NULL;

  g_assert_true (g_file_set_contents (path, bytes, (gssize) size, NULL));
  view = open_source (path);
  assert_costs (&view, path);
  g_object_get (gtk_text_view_get_buffer (hw_ui_find_type (view.view, GTK_SOURCE_TYPE_VIEW)),
                "text", &shown, NULL);
  g_assert_cmpstr (shown, ==, expected);
}

/* The letters that tell the encoding come long after the loader's first block. */
static void
test_encodings (void)
{
  static const char *const charsets[] = { "UTF-8", "ISO-8859-15", "UTF-16" };
  g_autoptr (GString) text = g_string_new (source);

  for (guint i = 0; i < 2000; i++)
    g_string_append (text, "/* Filler. */\n");
  g_string_append (text, "/* Größe */\nint between;\n/* Grüße */\n");

  for (guint i = 0; i < G_N_ELEMENTS (charsets); i++) {
    gsize size;
    g_autofree char *bytes = g_convert (text->str, -1, charsets[i], "UTF-8", NULL, &size, NULL);

    assert_decoded (charsets[i], bytes, size, text->str);
  }
}

static void
test_not_text (void)
{
  g_autofree char *bytes = g_strnfill (30000, '\n');
  g_auto (HwTestView) view = { 0 };

  memset (bytes + 20000, 0, 200);
  g_assert_true (g_file_set_contents (hw_test_scratch ("binary.c"), bytes, 30000, NULL));
  view = open_source (hw_test_scratch ("binary.c"));
  hw_ui_wait_until (hw_ui_shows (view.view, "binary.c” as text"));
}

static void
test_moved (void)
{
  const char *recorded = hw_test_scratch ("gone/project/lib/moved.c");
  g_auto (HwTestView) view = open_source (recorded);
  g_auto (HwTestView) later = { 0 };

  hw_test_scratch_write ("checkout/project/lib/moved.c", "/* Another file of the same name. */\n");
  hw_test_scratch_write ("checkout/lib/moved.c", source);
  hw_ui_wait_until (hw_ui_shows (view.view, "Cannot Open Source File"));
  hw_assert_shows (view.view, "Choose Folder…");
  hw_ui_screenshot (view.view, "source-moved");
  gtk_widget_activate_action (hw_ui_find_type (view.view, HW_TYPE_SOURCE_PAGE), "source.use-folder",
                              "^ay", hw_test_scratch ("checkout"));
  assert_costs (&view, hw_test_scratch ("checkout/lib/moved.c"));

  gtk_widget_activate_action (hw_ui_find_type (view.view, HW_TYPE_SOURCE_PAGE), "source.use-folder",
                              "^ay", hw_test_scratch ("not UTF-8 \xe9"));
  later = open_source (recorded);
  assert_costs (&later, hw_test_scratch ("checkout/lib/moved.c"));
}

static void
test_not_a_file (void)
{
  g_auto (HwTestView) view = { 0 };

  g_assert_cmpint (mkfifo (hw_test_scratch ("<pipe>.c"), 0600), ==, 0);
  view = open_source (hw_test_scratch ("<pipe>.c"));
  hw_ui_wait_until (hw_ui_shows (view.view, "<pipe>.c”: Not a regular file"));
}

static void
test_device (void)
{
  g_auto (HwTestView) view = open_source ("/dev/zero");

  hw_ui_wait_until (hw_ui_shows (view.view, "zero”: Not a regular file"));
}

int
main (int argc, char **argv)
{
  hw_test_views_init (&argc, &argv);
  g_test_add_func ("/source/lines", test_lines);
  g_test_add_func ("/source/range", test_range);
  g_test_add_func ("/source/changed", test_changed);
  g_test_add_func ("/source/device", test_device);
  g_test_add_func ("/source/encodings", test_encodings);
  g_test_add_func ("/source/not-text", test_not_text);
  g_test_add_func ("/source/moved", test_moved);
  g_test_add_func ("/source/not-a-file", test_not_a_file);
  return g_test_run ();
}
