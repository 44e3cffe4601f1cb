/* The Events page and the timeline's event lanes. */
#include "engine/formats/hw-formats.h"
#include "support/hw-test-managed.h"
#include "ui/views/events/hw-events-page.h"
#include "ui/views/hw-test-views.h"
#include "ui/views/timeline/hw-timeline-canvas.h"
#include "ui/views/timeline/hw-timeline-text.h"

static void
add_span (HwBuilder *builder, const char *category, const char *name, int from, int to,
          const char *path)
{
  HwSpan span = {
    .start = from * HW_MS,
    .end = to * HW_MS,
    .stack = path != NULL ? hw_test_intern_path (builder, path) : HW_NONE,
    .category = hw_builder_intern_string (builder, category, -1),
    .name = hw_builder_intern_string (builder, name, -1),
  };

  hw_builder_add (builder, HW_TABLE_SPANS, &span);
}

static void
add_spans (HwBuilder *builder)
{
  add_span (builder, "gc", "Generation 0", 700, 705, NULL);
  add_span (builder, "gc", "Generation 2", 100, 180, NULL);
  add_span (builder, "gc", "Generation 0", 120, 122, NULL);
  for (int i = 0; i < 7; i++)
    add_span (builder, "exceptions", HW_MARKUP_NAME, 300 + i, 300 + i,
              i < 2 ? "main;rarely" : "main;often");
  for (int i = 0; i < 20; i++) {
    g_autofree char *name = g_strdup_printf ("Method%02d", i);

    add_span (builder, "jit", name, 2 * i, 2 * i + 1 + (i == 13), NULL);
  }
}

static void
click (HwTestView *view, const char *label)
{
  hw_ui_click_label (hw_ui_find_type (view->view, HW_TYPE_EVENTS_PAGE), label);
  hw_test_view_wait (view);
}

static void
set_range (HwTestView *view, int from, int to)
{
  HwQuery *query = hw_query_copy (hw_analysis_get_query (view->analysis));

  query->from = from * HW_MS;
  query->to = to * HW_MS;
  hw_analysis_set_query (view->analysis, query);
  hw_test_view_wait (view);
}

static void
test_page (void)
{
  g_autoptr (HwBuilder) builder = hw_test_server_new ();
  g_auto (HwTestView) view = hw_test_view_open (builder);
  GtkWidget *page;

  g_assert_null (hw_ui_find_label (view.view, "Events"));
  add_spans (builder);
  hw_test_view_update (&view, builder);
  hw_ui_click_label (view.view, "Events");
  hw_ui_wait_until (hw_ui_shows (view.view, "Generation 2"));
  page = hw_ui_find_type (view.view, HW_TYPE_EVENTS_PAGE);
  hw_assert_shows (page, "87.0 ms\n3\n80.0 ms\nGarbage Collections");
  hw_assert_shows (page, "7.00 ms\n2\n5.00 ms\nGeneration 0");
  g_assert_false (hw_ui_shows (page, "Method13"));

  click (&view, HW_MARKUP_NAME);
  hw_assert_shows (page, "5 times from here\noften\nmain\n2 times from here\nrarely\nmain");
  click (&view, "JIT Compilation");
  hw_assert_shows (page, "Slowest\nMethod13\n2.00 ms, at 26.0 ms");
  hw_test_view_key (&view, "Right");
  hw_ui_wait_until (hw_ui_shows (page, "Method00"));
  hw_ui_click (hw_ui_find_id (view.view, "details_button"));
  hw_ui_wait_until (!hw_ui_shows (page, "2.00 ms, at 26.0 ms"));

  set_range (&view, 500, 800);
  hw_assert_shows (page, "5.00 ms\n1\n5.00 ms\nGarbage Collections");
  g_assert_false (hw_ui_shows (page, "Exceptions"));
  set_range (&view, 900, 950);
  click (&view, "Clear Filters");
  hw_ui_wait_until (hw_ui_shows (page, "Exceptions"));
}

static void
assert_moment (HwTestView *view, guint lane, int ms, const char *text)
{
  const GArray *lanes =
      hw_timeline_canvas_get_lanes (hw_ui_find_type (view->view, HW_TYPE_TIMELINE_CANVAS));
  g_autofree char *markup =
      hw_lane_dup_moment (&g_array_index (lanes, HwLane, lane),
                          hw_analysis_get_timeline (view->analysis), ms * HW_MS, 2 * HW_MS);

  g_assert_true (pango_parse_markup (markup, -1, 0, NULL, NULL, NULL, NULL));
  hw_assert_contains (markup, text);
}

static void
test_lanes (void)
{
  enum {
    GC = 2,
    EXCEPTIONS
  };
  g_autoptr (HwBuilder) builder = hw_test_server_new ();
  g_auto (HwTestView) view = hw_test_view_open (builder);

  add_spans (builder);
  hw_test_view_update (&view, builder);
  assert_moment (&view, GC, 150, "<b>Generation 2</b>\n80.0 ms, at 100 ms");
  assert_moment (&view, GC, 699, "<b>Generation 0</b>");
  assert_moment (&view, GC, 400, "No event");
  assert_moment (&view, EXCEPTIONS, 303, "a&amp;b&lt;/b&gt;</b>\nAt 301 ms");
  assert_moment (&view, EXCEPTIONS, 303, "and 3 more events");
}

static void
test_recorded (void)
{
  const char *source = g_test_get_filename (G_TEST_DIST, "mono", "scenes.cs", NULL);
  const char *program = hw_test_compile_csharp (HW_TEST_RUNTIME_MONO, source, NULL);
  const char *session = hw_test_scratch ("mono.hotwick");
  g_autoptr (HwProfile) profile = NULL;
  g_autoptr (HwTestRun) run = NULL;
  g_autoptr (HwAnalysis) analysis = hw_analysis_new ();
  HwTestView view = { analysis };
  gint64 managed;

  if (program == NULL)
    return;
  run = hw_test_run (hw_test_built ("src/cli/hotwick-cli"), "record", "-o", session, "--", program,
                     "unhandled");
  profile = hw_formats_load (session, NULL, NULL, NULL, NULL);
  g_assert_nonnull (profile);
  hw_analysis_set_profile (analysis, profile);
  view.view = HW_ANALYSIS_VIEW (hw_analysis_view_new (analysis));
  view.window = hw_ui_show (view.view, 1100, 760);

  hw_test_view_act (&view, "view.page::events");
  click (&view, "Exceptions");
  hw_assert_shows (view.view, "1 time from here\nScenes.Program.Throw\nScenes.Program.Main\n");
  hw_ui_screenshot (view.view, "events");

  hw_test_view_act (&view, "view.page::functions");
  hw_test_view_act (&view, "view.keep-managed");
  hw_assert_shows (view.view, "Scenes.Program.Spin");
  managed = hw_call_tree_get (hw_analysis_get_tree (analysis), 0).total;
  g_assert_cmpint (managed, >=, hw_test_sum (profile, "cpu", "Program.Spin$"));
  hw_test_view_act (&view, "view.undo");
  hw_test_view_act (&view, "view.keep-external");
  g_assert_cmpint (hw_call_tree_get (hw_analysis_get_tree (analysis), 0).total, ==,
                   hw_test_sum (profile, "cpu", "") - managed);
  gtk_window_destroy (view.window);
}

int
main (int argc, char **argv)
{
  hw_test_views_init (&argc, &argv);
  g_test_add_func ("/events/page", test_page);
  g_test_add_func ("/events/lanes", test_lanes);
  g_test_add_func ("/events/recorded", test_recorded);
  return g_test_run ();
}
