/* The drawings under the desktop's settings for high contrast, large text, reduced motion and a
 * right-to-left language. */
#include "ui/views/hw-test-views.h"
#include "ui/views/timeline/hw-timeline-canvas.h"

/* The green of a pixel of what @widget draws, on white. */
static int
read_pixel (gpointer widget, float x, float y)
{
  g_autoptr (GdkPaintable) picture = gtk_widget_paintable_new (widget);
  GtkSnapshot *snapshot = gtk_snapshot_new ();
  cairo_surface_t *image = cairo_image_surface_create (CAIRO_FORMAT_RGB24, 1, 1);
  cairo_t *cr = cairo_create (image);
  GskRenderNode *node;
  int green;

  gtk_widget_queue_draw (widget);
  hw_ui_settle (widget);
  gdk_paintable_snapshot (picture, snapshot, gtk_widget_get_width (widget),
                          gtk_widget_get_height (widget));
  node = gtk_snapshot_free_to_node (snapshot);
  g_assert_nonnull (node);
  cairo_set_source_rgb (cr, 1, 1, 1);
  cairo_paint (cr);
  cairo_translate (cr, (int) -x, (int) -y);
  gsk_render_node_draw (node, cr);
  cairo_surface_flush (image);
  green = cairo_image_surface_get_data (image)[1];

  gsk_render_node_unref (node);
  cairo_destroy (cr);
  cairo_surface_destroy (image);
  return green;
}

static void
test_contrast (void)
{
  g_auto (HwTestView) view = hw_test_view_open (NULL);
  graphene_rect_t frame = hw_test_view_frame (&view, "Program.Main");
  float x = frame.origin.x + frame.size.width - 8;
  int inside = read_pixel (hw_test_view_graph (&view), x, frame.origin.y + frame.size.height / 2);
  int edge = read_pixel (hw_test_view_graph (&view), x, frame.origin.y);

  g_assert_cmpint (edge, <, inside - 60);
  g_assert_true (gtk_widget_has_css_class (GTK_WIDGET (view.view), "high-contrast"));
}

static void
test_large_text (void)
{
  g_auto (HwTestView) view = hw_test_view_open (NULL);
  HwTimelineCanvas *timeline = hw_ui_find_type (view.view, HW_TYPE_TIMELINE_CANVAS);
  float row = hw_test_view_frame (&view, "main").size.height;
  int lane = hw_timeline_canvas_get_geometry (timeline).lane;

  /* GNOME scales text by this setting, while programs run. */
  g_object_set (gtk_settings_get_default (), "gtk-xft-dpi", 144 * 1024, NULL);
  hw_ui_wait_until (hw_test_view_frame (&view, "main").size.height > row * 1.25);
  hw_ui_wait_until (hw_timeline_canvas_get_geometry (timeline).lane > lane * 1.25);
  hw_ui_screenshot (view.view, "large-text");
  gtk_settings_reset_property (gtk_settings_get_default (), "gtk-xft-dpi");
}

static gboolean
has_arrived (HwCanvas *canvas)
{
  return hw_viewport_get_length (hw_canvas_get_viewport (canvas)) <
         hw_viewport_get_length (hw_canvas_get_target (canvas)) * 1.00001;
}

static void
test_motion (void)
{
  g_auto (HwTestView) view = hw_test_view_open (NULL);
  HwCanvas *graph = HW_CANVAS (hw_test_view_graph (&view));
  HwCanvas *timeline = hw_ui_find_type (view.view, HW_TYPE_TIMELINE_CANVAS);
  const HwCallTree *tree = hw_analysis_get_tree (view.analysis);
  g_autoptr (HwKey) serve = hw_key_new_function ("serve", NULL);
  g_autoptr (HwKey) render = hw_key_new_function ("render", NULL);

  g_object_set (gtk_settings_get_default (), "gtk-enable-animations", TRUE, NULL);
  hw_analysis_set_zoom (view.analysis, hw_call_tree_find_key (tree, serve));
  hw_canvas_move_to (timeline, (HwViewport){ 0, 500 * HW_MS }, TRUE);
  g_assert_false (has_arrived (graph));
  g_assert_false (has_arrived (timeline));
  hw_ui_wait_until (has_arrived (graph) && has_arrived (timeline));

  g_object_set (gtk_settings_get_default (), "gtk-enable-animations", FALSE, NULL);
  tree = hw_analysis_get_tree (view.analysis);
  hw_analysis_set_zoom (view.analysis, hw_call_tree_find_key (tree, render));
  hw_canvas_move_to (timeline, (HwViewport){ 0, 100 * HW_MS }, TRUE);
  g_assert_true (has_arrived (graph));
  g_assert_true (has_arrived (timeline));
  g_assert_cmpfloat (hw_test_view_frame (&view, "lex").size.width, ==, 0);
}

static float
get_left (HwTestView *view, gpointer widget)
{
  graphene_rect_t bounds;

  g_assert_true (gtk_widget_compute_bounds (widget, GTK_WIDGET (view->view), &bounds));
  return bounds.origin.x;
}

static void
test_right_to_left (void)
{
  g_auto (HwTestView) view = { 0 };

  gtk_widget_set_default_direction (GTK_TEXT_DIR_RTL);
  view = hw_test_view_open (NULL);
  g_assert_cmpfloat (get_left (&view, hw_ui_find_label (view.view, "Call Tree")), <,
                     get_left (&view, hw_ui_find_label (view.view, "Flame Graph")));
  hw_ui_screenshot (view.view, "right-to-left");

  /* Time still runs to the right, and the pointer and the keys agree with the drawing. */
  hw_ui_click_label (view.view, "By Time");
  hw_test_view_wait (&view);
  g_assert_cmpfloat (hw_test_view_frame (&view, "parse").origin.x, <,
                     hw_test_view_frame (&view, "render").origin.x);
  hw_test_view_click_frame (&view, "render", 1, 1);
  g_assert_cmpstr (hw_test_view_selected (&view), ==, "render");
  hw_test_view_key (&view, "Left");
  g_assert_cmpstr (hw_test_view_selected (&view), ==, "parse");
  gtk_widget_set_default_direction (GTK_TEXT_DIR_LTR);
}

int
main (int argc, char **argv)
{
  g_setenv ("ADW_DEBUG_HIGH_CONTRAST", "1", TRUE);
  g_setenv ("ADW_DEBUG_COLOR_SCHEME", "prefer-light", TRUE);
  hw_test_views_init (&argc, &argv);
  g_test_add_func ("/access/contrast", test_contrast);
  g_test_add_func ("/access/large-text", test_large_text);
  g_test_add_func ("/access/motion", test_motion);
  g_test_add_func ("/access/right-to-left", test_right_to_left);
  return g_test_run ();
}
