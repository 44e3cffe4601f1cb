/* Drives the timeline, and saves and restores the state of the views. */
#include "ui/views/hw-test-views.h"
#include "ui/views/timeline/hw-timeline-canvas.h"
#include "ui/views/timeline/hw-timeline-text.h"

/* The lanes of the server, in order. */
enum {
  CPU,
  MEMORY,
  PROCESS,
  SERVER,
  WORKER,
  IDLE,
  HELPER,
  N_LANES
};

static HwTimelineCanvas *
get_canvas (HwTestView *view)
{
  return hw_ui_find_type (view->view, HW_TYPE_TIMELINE_CANVAS);
}

static double
get_x (HwTestView *view, double ms)
{
  HwTimelineGeometry geometry = hw_timeline_canvas_get_geometry (get_canvas (view));

  return geometry.gutter + hw_viewport_to_x (hw_canvas_get_viewport (HW_CANVAS (get_canvas (view))),
                                             geometry.width - geometry.gutter, ms * HW_MS);
}

static double
get_y (HwTestView *view, int lane)
{
  HwTimelineGeometry geometry = hw_timeline_canvas_get_geometry (get_canvas (view));

  return geometry.ruler + (lane + 0.5) * geometry.lane;
}

static void
drag (HwTestView *view, double from_ms, double to_ms)
{
  hw_ui_drag (get_canvas (view), get_x (view, from_ms), 40, get_x (view, to_ms), 40);
  hw_test_view_wait (view);
}

static void
click_title (HwTestView *view, int lane, int button)
{
  hw_ui_click_at (get_canvas (view), 40, get_y (view, lane), button, 1);
  hw_test_view_wait (view);
}

static guint
count_lanes (HwTestView *view)
{
  return hw_timeline_canvas_get_lanes (get_canvas (view))->len;
}

static const HwLane *
get_lane (HwTestView *view, int lane)
{
  return &g_array_index (hw_timeline_canvas_get_lanes (get_canvas (view)), HwLane, lane);
}

static void
assert_lane (HwTestView *view, int lane, const char *title, const char *value)
{
  const HwTimeline *timeline = hw_analysis_get_timeline (view->analysis);
  g_autofree char *shown_title = hw_lane_dup_title (get_lane (view, lane), timeline);
  g_autofree char *shown_value =
      hw_lane_dup_value (get_lane (view, lane), timeline, hw_analysis_get_query (view->analysis));

  g_assert_cmpstr (shown_title, ==, title);
  g_assert_cmpstr (shown_value, ==, value);
}

static void
test_totals (void)
{
  g_auto (HwTestView) view = hw_test_view_open (NULL);
  HwQuery *query = hw_query_copy (hw_analysis_get_query (view.analysis));

  assert_lane (&view, CPU, "CPU Usage", "peak 200.0%");
  assert_lane (&view, WORKER, "worker (101)", "500 ms");
  query->from = 500 * HW_MS;
  query->to = 700 * HW_MS;
  hw_analysis_set_query (view.analysis, query);
  hw_test_view_wait (&view);
  assert_lane (&view, CPU, "CPU Usage", "peak 100.0%");
  assert_lane (&view, MEMORY, "Memory", "peak 34.0 MiB");
  assert_lane (&view, PROCESS, "server (100)", "200 ms");
  assert_lane (&view, SERVER, "server (100)", "200 ms");
  assert_lane (&view, WORKER, "worker (101)", "0 ns");
}

static void
assert_colour (HwTestView *view, int lane, double ms, const char *function)
{
  HwCanvas *canvas = HW_CANVAS (get_canvas (view));
  const HwProfile *profile = hw_analysis_get_profile (view->analysis);
  cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, 1, 1);
  cairo_t *cr = cairo_create (surface);
  HwItem item = { HW_ITEM_FUNCTION };
  guint32 seen, wanted;

  while (!g_str_equal (hw_item_get_name (profile, item), function))
    item.row++;
  wanted =
      hw_colour_to_rgb (hw_colour_for_item (profile, item, hw_style_get_scheme (view->analysis),
                                            hw_palette_of (GTK_WIDGET (canvas)).dark));
  cairo_translate (cr, -(int) get_x (view, ms), -(int) get_y (view, lane));
  HW_CANVAS_GET_CLASS (canvas)->draw (canvas, cr);
  cairo_surface_flush (surface);
  memcpy (&seen, cairo_image_surface_get_data (surface), sizeof seen);
  for (int shift = 0; shift < 24; shift += 8)
    g_assert_cmpint (ABS ((int) (seen >> shift & 255) - (int) (wanted >> shift & 255)), <=, 1);
  cairo_destroy (cr);
  cairo_surface_destroy (surface);
}

static void
test_colours (void)
{
  g_auto (HwTestView) view = hw_test_view_open (NULL);

  assert_colour (&view, SERVER, 150, "lex");
  assert_colour (&view, SERVER, 350, "memchr");
  assert_colour (&view, HELPER, 850, "System.String.Concat");
  hw_test_view_act (&view, "view.colours::module");
  assert_colour (&view, WORKER, 150, "longest_match");
  hw_test_view_act (&view, "view.own-code");
  assert_colour (&view, WORKER, 150, "work");
}

static void
test_large_counter (void)
{
  g_auto (HwTestView) view = hw_test_view_open (NULL);
  GtkWidget *canvas = GTK_WIDGET (get_canvas (&view));
  int height = gtk_widget_get_height (canvas);

  click_title (&view, MEMORY, 1);
  hw_ui_wait_until (gtk_widget_get_height (canvas) > height);
  g_assert_cmpuint (get_lane (&view, MEMORY)->height, ==, 4);
  hw_ui_screenshot (view.view, "timeline-large");
  click_title (&view, WORKER + 3, 1);
  g_assert_cmpint (hw_test_view_total (&view), ==, 500);

  hw_test_view_key (&view, "Home");
  hw_test_view_key (&view, "Down");
  hw_test_view_key (&view, "space");
  hw_ui_wait_until (gtk_widget_get_height (canvas) == height);
}

static graphene_point_t
find_tab (HwTestView *view, const char *title)
{
  graphene_rect_t area;

  g_assert_true (gtk_widget_compute_bounds (hw_ui_find_label (view->view, title),
                                            GTK_WIDGET (view->view), &area));
  return area.origin;
}

/* A recording gains a process, a page, and a thread that outdoes the first. */
static void
test_live (void)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  g_auto (HwTestView) view = { hw_analysis_new () };
  graphene_point_t before, after;
  double x;

  hw_builder_intern_metric (builder, "cpu", HW_UNIT_NANOSECONDS);
  hw_builder_add (builder, HW_TABLE_PROCESSES, &(HwProcessInfo){ 1 });
  hw_builder_add (builder, HW_TABLE_THREADS, &(HwThread){ 0, -1, 0, 1 });
  hw_test_server_add (builder, 0, 0, 100, "main");
  hw_analysis_set_live (view.analysis, TRUE);
  view.view = HW_ANALYSIS_VIEW (hw_analysis_view_new (view.analysis));
  view.window = hw_ui_show (view.view, 1000, 640);
  hw_test_view_update (&view, builder);
  hw_ui_wait_until (gtk_widget_get_height (GTK_WIDGET (get_canvas (&view))) > get_y (&view, 5));
  before = find_tab (&view, "Source");
  x = get_x (&view, 50);
  hw_ui_move (get_canvas (&view), x, get_y (&view, 0));
  hw_ui_wait_until (
      hw_canvas_get_pointer (HW_CANVAS (get_canvas (&view)), &(double){ 0 }, &(double){ 0 }));

  for (guint32 i = 1; i <= 12; i++) {
    hw_builder_add (builder, HW_TABLE_PROCESSES, &(HwProcessInfo){ 1 + i });
    hw_builder_add (builder, HW_TABLE_THREADS, &(HwThread){ 0, -1, i, 1 + i });
  }
  hw_test_server_add (builder, 12, 0, 6000, "main");
  hw_test_view_update (&view, builder);
  g_assert_cmpuint (count_lanes (&view), ==, 13);
  g_assert_cmpuint (get_lane (&view, 0)->row, ==, 0);
  g_assert_cmpfloat (get_x (&view, 50), ==, x);
  g_assert_cmpfloat (find_tab (&view, "Processes").x, >, before.x);

  hw_ui_move (hw_ui_find_label (view.view, "Source"), 2, 2);
  hw_ui_wait_until (get_lane (&view, 0)->row == 12);
  g_assert_cmpfloat (hw_canvas_get_bounds (HW_CANVAS (get_canvas (&view))).end, ==, 10000 * HW_MS);
  hw_analysis_set_live (view.analysis, FALSE);
  hw_test_view_wait (&view);
  g_assert_cmpfloat (hw_canvas_get_bounds (HW_CANVAS (get_canvas (&view))).end, ==, 6000 * HW_MS);
  after = find_tab (&view, "Source");
  g_assert_true (graphene_point_equal (&before, &after));
}

static void
test_range (void)
{
  g_auto (HwTestView) view = hw_test_view_open (NULL);

  drag (&view, 510, 690);
  g_assert_cmpfloat_with_epsilon (hw_test_view_total (&view), 180, 4);
  g_assert_cmpfloat (hw_test_view_frame (&view, "lex").size.width, ==, 0);
  hw_ui_screenshot (view.view, "timeline-range");
  drag (&view, 690, 600);
  g_assert_cmpfloat_with_epsilon (hw_test_view_total (&view), 90, 4);
  hw_test_view_key (&view, "ctrl+z");
  g_assert_cmpfloat_with_epsilon (hw_test_view_total (&view), 180, 4);
  hw_test_view_key (&view, "shift+Right");
  hw_test_view_key (&view, "ctrl+z");
  g_assert_cmpfloat_with_epsilon (hw_test_view_total (&view), 180, 4);

  hw_test_view_key (&view, "Return");
  g_assert_cmpfloat (get_x (&view, 690) - get_x (&view, 510), >, 600);
  hw_test_view_key (&view, "0");
  click_title (&view, WORKER, 1);
  hw_assert_shows (view.view, "No Samples in This Range");
  hw_ui_screenshot (view.view, "timeline-empty-range");
  hw_ui_click_label (view.view, "Clear Range");
  hw_test_view_wait (&view);
  g_assert_cmpint (hw_test_view_total (&view), ==, 500);
}

static void
test_keys (void)
{
  g_auto (HwTestView) view = hw_test_view_open (NULL);

  gtk_widget_grab_focus (GTK_WIDGET (get_canvas (&view)));
  hw_test_view_key (&view, "shift+Right");
  hw_test_view_key (&view, "shift+Right");
  hw_test_view_key (&view, "Right");
  g_assert_cmpint (hw_test_view_total (&view), ==, 100);
  hw_test_view_key (&view, "Down");
  hw_test_view_key (&view, "End");
  gtk_test_accessible_assert_property (get_canvas (&view), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                       "helper (200): 0 ns, 25.0 ms – 75.0 ms (50.0 ms)");
  hw_test_view_key (&view, "Escape");
  hw_test_view_key (&view, "space");
  g_assert_cmpint (hw_test_view_total (&view), ==, 300);
}

static void
test_lanes (void)
{
  g_auto (HwTestView) view = hw_test_view_open (NULL);

  g_assert_cmpuint (count_lanes (&view), ==, N_LANES);
  click_title (&view, PROCESS, 1);
  g_assert_cmpint (hw_test_view_total (&view), ==, 1500);
  click_title (&view, WORKER, 1);
  g_assert_cmpint (hw_test_view_total (&view), ==, 500);
  hw_test_view_act (&view, "view.by-time");
  hw_assert_shows (view.view, "Thread worker (101)");
  hw_ui_xdotool ("keydown", "ctrl", NULL);
  click_title (&view, HELPER, 1);
  hw_ui_xdotool ("keyup", "ctrl", NULL);
  g_assert_cmpint (hw_test_view_total (&view), ==, 800);
  hw_ui_click_label (view.view, "2 processes");
  hw_test_view_wait (&view);
  g_assert_cmpint (hw_test_view_total (&view), ==, 1800);

  click_title (&view, WORKER, 3);
  hw_ui_click_label (view.view, "Hide Lane");
  hw_ui_wait_until (count_lanes (&view) == N_LANES - 1);
  click_title (&view, CPU, 3);
  hw_ui_click_label (view.view, "Hide Idle Lanes");
  hw_ui_wait_until (count_lanes (&view) == N_LANES - 2);
  click_title (&view, MEMORY, 3);
  hw_ui_click_label (view.view, "Show All Lanes");
  hw_ui_wait_until (count_lanes (&view) == N_LANES);

  hw_test_view_act (&view, "view.lane-order::name");
  click_title (&view, MEMORY + 1, 1);
  g_assert_cmpint (hw_test_view_total (&view), ==, 300);
}

static void
test_hover (void)
{
  g_auto (HwTestView) view = hw_test_view_open (NULL);

  hw_ui_move (get_canvas (&view), get_x (&view, 945), get_y (&view, SERVER));
  hw_ui_move (get_canvas (&view), get_x (&view, 950), get_y (&view, SERVER));
  hw_ui_wait_until (hw_ui_shows (NULL, "_int_malloc\nmalloc\n" HW_MARKUP_NAME "\nserve\nmain"));
  hw_ui_move (get_canvas (&view), get_x (&view, 620), get_y (&view, CPU));
  hw_ui_move (get_canvas (&view), get_x (&view, 625), get_y (&view, CPU));
  hw_ui_wait_until (hw_ui_shows (NULL, "Program: 100.0%\nWhole system: 135.0%"));
}

/* Whether its scrolled window will expect a bar. See hw_canvas_measure(). */
static gboolean
asks_to_scroll (gpointer canvas)
{
  int natural;

  gtk_widget_measure (canvas, GTK_ORIENTATION_VERTICAL, -1, NULL, &natural, NULL, NULL);
  return gtk_scrollable_get_vscroll_policy (canvas) == GTK_SCROLL_NATURAL &&
         natural > gtk_widget_get_height (canvas);
}

static void
test_many_threads (void)
{
  g_autoptr (HwBuilder) builder = hw_test_server_new ();
  g_auto (HwTestView) view = hw_test_view_open (builder);

  for (int i = 0; i < 1000; i++) {
    HwThread thread = { i * HW_MS, -1, 1, 1000 + i,
                        hw_builder_intern_string (builder, "pool", -1) };

    hw_test_server_add (builder, hw_builder_add (builder, HW_TABLE_THREADS, &thread), i, i + 2,
                        "start_thread@libc.so.6;task");
  }
  hw_test_view_update (&view, builder);
  g_assert_cmpuint (count_lanes (&view), ==, N_LANES + 2);
  assert_lane (&view, PROCESS, "helper (200)", "2.30 s");
  assert_lane (&view, PROCESS + 1, "1000 × pool", "2.00 s");
  click_title (&view, PROCESS + 1, 1);
  g_assert_cmpint (hw_test_view_total (&view), ==, 2000);
  hw_ui_screenshot (view.view, "timeline-group");
  click_title (&view, PROCESS + 1, 1);
  hw_test_view_key (&view, "asterisk");
  g_assert_cmpuint (count_lanes (&view), ==, N_LANES + 1002);
  g_assert_cmpint (gtk_widget_get_height (GTK_WIDGET (get_canvas (&view))), <, 220);
  g_assert_true (asks_to_scroll (get_canvas (&view)));

  hw_test_view_act (&view, "view.lane-order::start");
  gtk_widget_grab_focus (GTK_WIDGET (get_canvas (&view)));
  hw_test_view_key (&view, "Down");
  hw_test_view_key (&view, "End");
  hw_test_view_key (&view, "Up");
  hw_test_view_key (&view, "space");
  hw_assert_shows (view.view, "pool (1999)");
  g_assert_cmpint (hw_test_view_total (&view), ==, 2);
  hw_ui_screenshot (view.view, "timeline-many");
}

static void
test_state (void)
{
  g_auto (HwTestView) view = hw_test_view_open (NULL);
  g_autofree char *saved = NULL;
  g_autofree char *again = NULL;
  g_auto (HwTestView) reopened = { 0 };

  drag (&view, 100, 850);
  hw_test_view_key (&view, "plus");
  hw_test_view_act (&view, "view.own-code");
  hw_test_view_act (&view, "view.icicle");
  hw_test_view_click_frame (&view, "render", 1, 1);
  hw_test_view_key (&view, "ctrl+f");
  hw_ui_type (view.view, "draw");
  hw_ui_wait_until (hw_ui_shows (view.view, "in 1 function"));
  hw_test_view_act (&view, "view.page::tree");
  saved = hw_analysis_save_state (view.analysis);

  reopened = hw_test_view_open (NULL);
  hw_analysis_restore_state (reopened.analysis, saved);
  hw_test_view_wait (&reopened);
  again = hw_analysis_save_state (reopened.analysis);
  g_assert_cmpstr (again, ==, saved);
  g_assert_cmpstr (hw_analysis_view_get_page (reopened.view), ==, "tree");
  g_assert_cmpstr (hw_test_view_selected (&reopened), ==, "render");
  g_assert_cmpint (hw_test_view_total (&reopened), ==, hw_test_view_total (&view));
  g_assert_cmpfloat (get_x (&reopened, 400), ==, get_x (&view, 400));
  g_assert_cmpuint (hw_analysis_get_zoom (reopened.analysis), ==,
                    hw_analysis_get_selected_node (reopened.analysis));
  hw_assert_shows (reopened.view, "in 1 function");
}

static void
test_damaged_state (void)
{
  static const char *const states[] = {
    "",
    "[1]",
    "{\"query\": 3, \"zoom\": {}, \"selection\": [], \"icicle\": 7, \"page\": \"'no'\"}",
    "{\"query\": {\"metric\": \"bytes\"}, \"time-zoom\": \"(9223372036854775807, -5)\"}",
    "{\"query\": {\"threads\": [99]}, \"hidden-threads\": \"[99]\", \"search\": \"'yes'\"}",
  };
  g_auto (HwTestView) view = hw_test_view_open (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (states); i++) {
    hw_analysis_restore_state (view.analysis, states[i]);
    hw_test_view_wait (&view);
    g_assert_cmpint (hw_test_view_total (&view), ==, 1800);
    g_assert_cmpuint (count_lanes (&view), ==, N_LANES);
    g_assert_cmpstr (hw_analysis_view_get_page (view.view), ==, "flame");
  }
}

int
main (int argc, char **argv)
{
  hw_test_views_init (&argc, &argv);
  g_test_add_func ("/timeline/range", test_range);
  g_test_add_func ("/timeline/totals", test_totals);
  g_test_add_func ("/timeline/colours", test_colours);
  g_test_add_func ("/timeline/large-counter", test_large_counter);
  g_test_add_func ("/timeline/live", test_live);
  g_test_add_func ("/timeline/keys", test_keys);
  g_test_add_func ("/timeline/lanes", test_lanes);
  g_test_add_func ("/timeline/hover", test_hover);
  g_test_add_func ("/timeline/many-threads", test_many_threads);
  g_test_add_func ("/timeline/state", test_state);
  g_test_add_func ("/timeline/damaged-state", test_damaged_state);
  return g_test_run ();
}
