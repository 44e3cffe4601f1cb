/* Frames and marks in the window: those of a real GTK program, and some whose places are known. */
#include "engine/formats/hw-formats.h"
#include "ui/views/hw-test-views.h"
#include "ui/views/timeline/hw-timeline-canvas.h"

static const char *
get_name (const HwFrameTimes *times, guint32 function)
{
  return hw_profile_get_function_name (times->profile, function);
}

/* Noting the shadows down is so quick that no sample need fall in it. Which of cairo's or pixman's
 * functions is blamed then depends on their releases. */
static const HwFrameTime *
find_filling (const HwFrameTimes *times)
{
  for (guint32 i = 0; i < times->n_slow + times->n_stalls; i++) {
    HwItem cause = { HW_ITEM_FUNCTION, times->rows[i].cause };

    if (times->rows[i].cause != HW_NONE &&
        g_regex_match_simple ("^lib(cairo|pixman)", hw_item_get_module (times->profile, cause), 0,
                              0))
      return &times->rows[i];
  }
  g_error ("No slow frame was spent in cairo");
}

static gint64
get_total (const HwCallTree *tree, const char *name)
{
  gint64 total = 0;

  for (guint32 i = 0; i < tree->n_nodes; i++) {
    if (g_str_equal (hw_item_get_name (tree->profile, hw_call_tree_get (tree, i).item), name))
      total += hw_call_tree_get (tree, i).total;
  }
  return total;
}

static HwProfile *
record_stutter (void)
{
  const char *path = hw_test_scratch ("stutter.hotwick");
  g_autoptr (HwTestRun) run =
      hw_test_run (hw_test_built ("src/cli/hotwick-cli"), "record", "--mode=wall", "-o", path, "--",
                   hw_test_built ("tests/marks/stutter"));

  g_assert_cmpint (run->status, ==, 0);
  return hw_formats_load (path, NULL, NULL, NULL, NULL);
}

static void
test_stutter (void)
{
  g_autoptr (HwProfile) profile = record_stutter ();
  g_autoptr (HwBuilder) nothing = hw_builder_new ();
  g_auto (HwTestView) view = hw_test_view_open (nothing);
  const char *causes[] = { NULL, "layout_labels", "load_thumbnail", "save_file" };
  const HwFrameTimes *times;
  const char *shadows;

  if (!hw_profile_has_frames (profile)) {
    hw_test_missing ("A GTK that is built for Sysprof");
    return;
  }
  hw_analysis_set_profile (view.analysis, profile);
  hw_test_view_wait (&view);
  hw_test_view_act (&view, "view.simplify");
  hw_test_view_act (&view, "view.page::frames");
  hw_ui_screenshot (view.view, "frames");

  times = hw_analysis_get_frames (view.analysis);
  causes[0] = get_name (times, find_filling (times)->cause);
  shadows = get_name (times, hw_frame_time_get_blamed (find_filling (times)));
  for (gsize i = 0; i < G_N_ELEMENTS (causes); i++) {
    const HwCallTree *tree;

    hw_ui_click_label (hw_ui_find_type (view.view, GTK_TYPE_COLUMN_VIEW),
                       i == 0 ? shadows : causes[i]);
    hw_ui_wait_until (g_str_equal (hw_test_view_selected (&view), causes[i]));
    hw_test_view_wait (&view);

    tree = hw_analysis_get_tree (view.analysis);
    g_test_message ("%s has %.1f%%", causes[i],
                    100 * hw_share (get_total (tree, causes[i]), hw_call_tree_get (tree, 0).total));
    /* The one in cairo is the innermost with over half, which may be only just. */
    g_assert_cmpint (get_total (tree, causes[i]), >,
                     hw_call_tree_get (tree, 0).total / (i == 0 ? 3 : 2));
    g_assert_cmpfloat (hw_test_view_frame (&view, causes[i]).size.width, >, 0);
    hw_ui_screenshot (view.view, causes[i]);
  }
}

static void
add_mark (HwBuilder *builder, const char *category, const char *name, int from, int to)
{
  hw_builder_add (builder, HW_TABLE_SPANS,
                  &(HwSpan){ from * HW_MS, to * HW_MS, 0, HW_NONE,
                             hw_builder_intern_string (builder, category, -1),
                             hw_builder_intern_string (builder, name, -1) });
}

static HwTestView
open_server (void)
{
  g_autoptr (HwBuilder) builder = hw_test_server_new ();
  HwMarkCounter counter = { .name = hw_builder_intern_string (builder, HW_MARKUP_NAME, -1) };

  add_mark (builder, HW_CATEGORY_FRAMES, "frame", 0, 10);
  add_mark (builder, HW_CATEGORY_FRAMES, "frame", 100, 300);
  add_mark (builder, HW_CATEGORY_MARKS, HW_MARKUP_NAME, 700, 800);
  add_mark (builder, HW_CATEGORY_FRAMES, "frame", 600, 900);
  hw_builder_add (builder, HW_TABLE_MARK_COUNTERS, &counter);
  hw_builder_add (builder, HW_TABLE_MARK_READINGS, &(HwMarkReading){ 200 * HW_MS, 2.5 });
  return hw_test_view_open (builder);
}

/* A function with several callers can have more time than any of them. */
static void
test_shared_callee (void)
{
  g_autoptr (HwBuilder) builder = hw_test_server_new ();
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (HwProfile) profile = NULL;
  g_autoptr (HwFrameTimes) times = NULL;

  hw_test_server_add (builder, 0, 1000, 1090, "main;render;paint");
  hw_test_server_add (builder, 0, 1090, 1095, "main;present;paint");
  hw_test_server_add (builder, 0, 1095, 1100, "main;present");
  add_mark (builder, HW_CATEGORY_FRAMES, "frame", 1000, 1100);
  profile = hw_builder_snapshot (builder);
  times = hw_frame_times_new (profile, query, NULL, NULL);
  g_assert_cmpstr (get_name (times, times->rows[0].cause), ==, "paint");
}

#define LOOP "main;g_main_context_iteration@libglib-2.0.so.0;libglib+0x10@libglib-2.0.so.0;"
#define SLEEP "g_usleep@libglib-2.0.so.0;nanosleep@libc.so.6"
#define POLL "poll@libc.so.6"

static void
test_between (void)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (HwProfile) profile = NULL;
  g_autoptr (HwFrameTimes) times = NULL;
  const struct {
    int length;
    gboolean is_stall;
    const char *blamed;
  } rows[] = {
    { 300, TRUE, "on_click" },
    { 200, TRUE, "on_key" },
    { 100, FALSE, "draw_shadows" },
    { 90, FALSE, "g_usleep" },
  };

  hw_builder_intern_metric (builder, "wall", HW_UNIT_NANOSECONDS);
  hw_builder_intern_metric (builder, "samples", HW_UNIT_COUNT);
  hw_builder_add (builder, HW_TABLE_PROCESSES, &(HwProcessInfo){ 100 });
  hw_builder_add (builder, HW_TABLE_THREADS, &(HwThread){ .tid = 100 });
  hw_test_server_add (builder, 0, 0, 100, LOOP "start_up");
  hw_test_server_add (builder, 0, 100, 102, LOOP "draw;draw_shadows;cairo_fill@libcairo.so.2");
  hw_test_server_add (builder, 0, 102, 200,
                      LOOP "cairo_paint@libcairo.so.2;blend@libpixman-1.so.0");
  hw_test_server_add (builder, 0, 200, 700, LOOP POLL);
  hw_test_server_add (builder, 0, 700, 1000, LOOP "on_click;" POLL);
  hw_test_server_add (builder, 0, 1000, 1090, LOOP SLEEP);
  hw_test_server_add (builder, 0, 1090, 1130, LOOP "on_timer");
  hw_test_server_add (builder, 0, 1130, 1500,
                      LOOP "run_dialog;g_main_loop_run@libglib-2.0.so.0;" POLL);
  hw_test_server_add (builder, 0, 1500, 1700,
                      LOOP "on_key;g_dbus_proxy_call_sync@libgio-2.0.so.0;"
                           "g_main_loop_run@libglib-2.0.so.0;" POLL);
  hw_test_server_add (builder, 0, 1700, 1800, "main;clean_up");
  add_mark (builder, HW_CATEGORY_FRAMES, "frame", 100, 200);
  add_mark (builder, HW_CATEGORY_FRAMES, "frame", 1000, 1090);
  profile = hw_builder_snapshot (builder);
  times = hw_frame_times_new (profile, query, NULL, NULL);

  g_assert_cmpuint (times->n_rows, ==, G_N_ELEMENTS (rows));
  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++) {
    const HwFrameTime *row = &times->rows[i];

    g_assert_cmpint ((row->span.end - row->span.start) / HW_MS, ==, rows[i].length);
    g_assert_cmpint (row->is_stall, ==, rows[i].is_stall);
    g_assert_cmpstr (get_name (times, hw_frame_time_get_blamed (row)), ==, rows[i].blamed);
  }
}

static void
wait_for_range (HwTestView *view, int from, int to)
{
  hw_ui_wait_until (hw_analysis_get_query (view->analysis)->from == from * HW_MS &&
                    hw_analysis_get_query (view->analysis)->to == to * HW_MS);
  hw_test_view_wait (view);
}

static void
test_lane (void)
{
  g_auto (HwTestView) view = open_server ();
  HwTimelineCanvas *canvas = hw_ui_find_type (view.view, HW_TYPE_TIMELINE_CANVAS);
  HwTimelineGeometry geometry = hw_timeline_canvas_get_geometry (canvas);
  const GArray *lanes = hw_timeline_canvas_get_lanes (canvas);

  g_assert_cmpint (g_array_index (lanes, HwLane, lanes->len - 1).kind, ==, HW_LANE_MARK_COUNTER);
  hw_ui_click_at (canvas, geometry.gutter + (geometry.width - geometry.gutter) * 0.75,
                  geometry.ruler + geometry.lane / 2.0, 1, 1);
  wait_for_range (&view, 600, 900);
  g_assert_cmpint (hw_test_view_total (&view), ==, 300);
  g_assert_cmpstr (hw_test_view_selected (&view), ==, "draw");

  hw_test_view_key (&view, "space");
  wait_for_range (&view, 100, 300);
}

static void
test_by_time (void)
{
  g_auto (HwTestView) view = open_server ();
  HwCanvas *timeline = hw_ui_find_type (view.view, HW_TYPE_TIMELINE_CANVAS);
  HwCanvas *chart = HW_CANVAS (hw_test_view_graph (&view));
  g_autofree char *tooltip = NULL;
  double width, row;

  hw_test_view_act (&view, "view.by-time");
  hw_canvas_move_to (timeline, (HwViewport){ 500e6, 1000e6 }, FALSE);
  hw_ui_wait_until (hw_canvas_get_viewport (chart).start == 500e6);
  hw_canvas_move_to (chart, (HwViewport){ 600e6, 900e6 }, FALSE);
  hw_ui_wait_until (hw_canvas_get_viewport (timeline).end == 900e6);
  hw_test_view_wait (&view);
  hw_ui_screenshot (view.view, "by-time-marks");

  /* Under the ruler is the frame, and under that the mark which it holds. */
  width = gtk_widget_get_width (GTK_WIDGET (chart));
  row = hw_test_view_frame (&view, "main").size.height;
  tooltip = HW_CANVAS_GET_CLASS (chart)->describe (chart, width / 2, 2.5 * row);
  hw_assert_contains (tooltip, "&lt;b&gt;a&amp;b");
  hw_ui_click_at (chart, width / 2, 2.5 * row, 1, 1);
  wait_for_range (&view, 700, 800);
  g_assert_cmpfloat (hw_canvas_get_viewport (chart).start, ==, 700e6);
  g_assert_cmpfloat (hw_canvas_get_viewport (chart).end, ==, 800e6);
}

int
main (int argc, char **argv)
{
  hw_test_views_init (&argc, &argv);
  g_test_add_func ("/frames/stutter", test_stutter);
  g_test_add_func ("/frames/shared-callee", test_shared_callee);
  g_test_add_func ("/frames/between", test_between);
  g_test_add_func ("/frames/lane", test_lane);
  g_test_add_func ("/frames/by-time", test_by_time);
  return g_test_run ();
}
