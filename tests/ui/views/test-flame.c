/* Drives the flame graph, the search and the transforms with a real pointer and keys. */
#include "ui/views/common/hw-style.h"
#include "ui/views/hw-test-views.h"

#define WIDTH(view, name) hw_test_view_frame (view, name).size.width
#define TOP(view, name) hw_test_view_frame (view, name).origin.y

/* The share of the graph's width that a frame covers. */
static double
get_share (HwTestView *view, const char *name)
{
  return WIDTH (view, name) /
         (gtk_widget_get_width (GTK_WIDGET (hw_test_view_graph (view))) - 12.0);
}

static void
assert_exposes (gpointer widget, const char *label)
{
  gtk_test_accessible_assert_property (widget, GTK_ACCESSIBLE_PROPERTY_LABEL, label);
}

static void
test_zoom (void)
{
  g_auto (HwTestView) view = hw_test_view_open (NULL);

  hw_ui_screenshot (view.view, "flame");
  g_assert_cmpfloat_with_epsilon (get_share (&view, "main"), 1000 / 1800.0, 0.001);
  hw_assert_shows (view.view, "1000 Hz · 100.0% of stacks complete · 0 lost");

  hw_test_view_click_frame (&view, "render", 1, 1);
  g_assert_cmpfloat_with_epsilon (get_share (&view, "render"), 1, 0.001);
  g_assert_cmpfloat_with_epsilon (get_share (&view, "draw"), 2 / 3.0, 0.001);
  g_assert_cmpfloat (WIDTH (&view, "lex"), ==, 0);
  hw_assert_shows (hw_ui_find_id (view.view, "callers"), "serve\n100.0%");
  hw_assert_shows (hw_ui_find_id (view.view, "callees"), "walk\n66.7%");
  hw_ui_screenshot (view.view, "flame-zoomed");

  hw_ui_click_label (hw_ui_find_id (view.view, "crumbs"), "serve");
  g_assert_cmpfloat_with_epsilon (get_share (&view, "render"), 0.3, 0.001);
  hw_ui_click_label (hw_ui_find_id (view.view, "crumbs"), "All");
  g_assert_cmpfloat_with_epsilon (get_share (&view, "main"), 1000 / 1800.0, 0.001);
}

static void
test_wheel_and_drag (void)
{
  g_auto (HwTestView) view = hw_test_view_open (NULL);
  graphene_rect_t before = hw_test_view_frame (&view, "render");
  graphene_rect_t after;

  hw_ui_click_at (hw_test_view_graph (&view), before.origin.x, 20, 4, 2);
  after = hw_test_view_frame (&view, "render");
  g_assert_cmpfloat (after.size.width, >, before.size.width * 1.5);
  g_assert_cmpfloat_with_epsilon (after.origin.x, before.origin.x, 8);

  hw_ui_drag (hw_test_view_graph (&view), 300, 20, 200, 20);
  g_assert_cmpfloat_with_epsilon (hw_test_view_frame (&view, "render").origin.x,
                                  after.origin.x - 100, 4);
  hw_test_view_key (&view, "Escape");
  g_assert_cmpfloat (WIDTH (&view, "render"), ==, before.size.width);
}

static void
test_keys (void)
{
  g_auto (HwTestView) view = hw_test_view_open (NULL);
  g_autofree char *stack = NULL;

  gtk_widget_grab_focus (GTK_WIDGET (hw_test_view_graph (&view)));
  hw_test_view_key (&view, "Up");
  hw_test_view_key (&view, "Up");
  hw_test_view_key (&view, "Up");
  g_assert_cmpstr (hw_test_view_selected (&view), ==, "parse");
  assert_exposes (hw_test_view_graph (&view), "parse: Total: 600 ms (33.3%), Self: 200 ms (11.1%)");
  hw_test_view_key (&view, "Right");
  g_assert_cmpstr (hw_test_view_selected (&view), ==, "render");
  hw_test_view_key (&view, "Return");
  g_assert_cmpfloat_with_epsilon (get_share (&view, "render"), 1, 0.001);
  hw_test_view_key (&view, "Down");
  g_assert_cmpstr (hw_test_view_selected (&view), ==, "serve");

  hw_test_view_key (&view, "ctrl+c");
  stack = hw_test_dup_clipboard ();
  g_assert_true (g_regex_match_simple ("serve.*\n.*main", stack, 0, 0));
}

static void
assert_long_name_wraps (HwTestView *view)
{
  g_autoptr (HwBuilder) builder = hw_test_server_new ();
  g_autofree char *name = g_strnfill (300, 'w');
  g_autofree char *text =
      g_strconcat (name, "\nserver · Own code\nTotal: 200 ms (10.0%)\nSelf: 200 ms (10.0%)", NULL);
  graphene_rect_t area;
  GtkWidget *label;

  hw_test_server_add (builder, 1, 500, 700, name);
  hw_test_view_update (view, builder);
  area = hw_test_view_frame (view, name);
  hw_ui_move (hw_test_view_graph (view), area.origin.x + 8, area.origin.y + 8);
  hw_ui_move (hw_test_view_graph (view), area.origin.x + 10, area.origin.y + 8);
  hw_ui_wait_until ((label = hw_ui_find_label (NULL, text)) != NULL &&
                    gtk_widget_get_width (label) > 0);
  g_assert_cmpint (gtk_widget_get_width (label), <, 800);
}

static void
test_hover (void)
{
  g_auto (HwTestView) view = hw_test_view_open (NULL);
  graphene_rect_t area = hw_test_view_frame (&view, HW_MARKUP_NAME);
  GtkWidget *graph = GTK_WIDGET (hw_test_view_graph (&view));

  hw_ui_move (graph, area.origin.x + 8, area.origin.y + 8);
  hw_ui_move (graph, area.origin.x + 10, area.origin.y + 8);
  hw_ui_wait_until (
      hw_ui_shows (NULL, HW_MARKUP_NAME "\nserver · Own code\nTotal: 100 ms (5.6%)\nSelf: 0"));
  hw_ui_screenshot (view.view, "flame-hover");

  hw_test_view_click_frame (&view, HW_MARKUP_NAME, 3, 1);
  hw_ui_wait_until (hw_ui_shows (view.view, "Copy Stack"));
  g_assert_false (GTK_WIDGET_GET_CLASS (graph)->query_tooltip (
      graph, (int) area.origin.x + 8, (int) area.origin.y + 8, FALSE, NULL));
  hw_ui_click_label (view.view, "Copy Name");
  hw_ui_wait_until (!hw_ui_shows (view.view, "Copy Stack"));

  assert_long_name_wraps (&view);
}

static void
test_forms (void)
{
  g_auto (HwTestView) view = hw_test_view_open (NULL);

  g_assert_cmpfloat (TOP (&view, "serve"), <, TOP (&view, "main"));
  hw_ui_click_label (view.view, "Icicle");
  g_assert_cmpfloat (TOP (&view, "serve"), >, TOP (&view, "main"));

  hw_test_view_key (&view, "ctrl+i");
  g_assert_cmpfloat_with_epsilon (get_share (&view, "longest_match"), 400 / 1800.0, 0.001);
  g_assert_cmpfloat (TOP (&view, "deflate"), >, TOP (&view, "longest_match"));

  hw_assert_shows (hw_ui_find_id (view.view, "legend"), "Own code");
  hw_test_view_act (&view, "view.colours::module");
  hw_assert_shows (hw_ui_find_id (view.view, "legend"), "libz.so.1");
  hw_ui_screenshot (view.view, "flame-modules");

  hw_test_view_act (&view, "view.invert");
  hw_test_view_act (&view, "view.group::thread");
  g_assert_cmpfloat_with_epsilon (get_share (&view, "worker"), 500 / 1800.0, 0.001);
  hw_test_view_act (&view, "view.group::process");
  g_assert_cmpfloat_with_epsilon (get_share (&view, "server"), 1500 / 1800.0, 0.001);
  hw_test_view_act (&view, "view.metric::samples");
  g_assert_cmpint (hw_call_tree_get (hw_analysis_get_tree (view.analysis), 0).total, ==, 1800);
}

static void
test_chart (void)
{
  g_auto (HwTestView) view = hw_test_view_open (NULL);

  hw_ui_click_label (view.view, "By Time");
  hw_test_view_wait (&view);
  hw_assert_shows (view.view, "Thread server (100)");
  g_assert_cmpfloat_with_epsilon (get_share (&view, "parse"), 0.6, 0.002);
  g_assert_cmpfloat (hw_test_view_frame (&view, HW_MARKUP_NAME).origin.x, >,
                     hw_test_view_frame (&view, "render").origin.x);
  hw_ui_screenshot (view.view, "flame-chart");

  hw_test_view_click_frame (&view, "render", 1, 1);
  g_assert_cmpfloat_with_epsilon (get_share (&view, "render"), 1, 0.002);
  hw_test_view_key (&view, "Left");
  g_assert_cmpstr (hw_test_view_selected (&view), ==, "parse");
  hw_test_view_key (&view, "Up");
  g_assert_cmpstr (hw_test_view_selected (&view), ==, "lex");
}

/* It can be exported from there. */
static void
test_chart_on_other_page (void)
{
  g_auto (HwTestView) view = hw_test_view_open (NULL);
  HwQuery *query = hw_query_copy (hw_analysis_get_query (view.analysis));

  hw_test_view_act (&view, "view.by-time");
  hw_test_view_act (&view, "view.page::functions");
  g_assert_cmpint (hw_analysis_get_chart (view.analysis)->end, >, 50 * HW_MS);
  query->to = 50 * HW_MS;
  hw_analysis_set_query (view.analysis, query);
  hw_test_view_wait (&view);
  g_assert_cmpint (hw_analysis_get_chart (view.analysis)->end, <=, 50 * HW_MS);
}

static void
test_search (void)
{
  g_auto (HwTestView) view = hw_test_view_open (NULL);
  guint32 first;

  hw_test_view_key (&view, "ctrl+f");
  hw_ui_type (view.view, "parse");
  hw_ui_wait_until (hw_ui_shows (view.view, "700 ms (38.9%) in 1 function"));
  hw_test_view_key (&view, "Return");
  first = hw_analysis_get_selected_node (view.analysis);
  g_assert_cmpstr (hw_test_view_selected (&view), ==, "parse");
  hw_ui_screenshot (view.view, "flame-search");
  hw_test_view_key (&view, "ctrl+g");
  g_assert_cmpuint (hw_analysis_get_selected_node (view.analysis), >, first);
  hw_test_view_key (&view, "ctrl+shift+g");
  g_assert_cmpuint (hw_analysis_get_selected_node (view.analysis), ==, first);
  g_assert_true (hw_analysis_get_timeline (view.analysis)->has_search);

  hw_test_view_act (&view, "view.search-regex");
  hw_ui_type (view.view, "|(draw");
  hw_ui_wait_until (hw_analysis_get_search_error (view.analysis) != NULL);
  hw_assert_shows (view.view, hw_analysis_get_search_error (view.analysis)->message);
  hw_ui_type (view.view, ")");
  hw_ui_wait_until (hw_ui_shows (view.view, "900 ms (50.0%) in 2 functions"));
  hw_test_view_key (&view, "Escape");
  g_assert_null (hw_analysis_get_search (view.analysis));
}

static void
test_transforms (void)
{
  static const struct {
    const char *frame;
    const char *item;
    gint64 total;
    const char *gone;
  } cases[] = {
    { "lex", "Focus on Function", 400, "serve" },
    { "render", "Focus on Subtree", 300, "main" },
    { "serve", "Merge Into Caller", 1800, "serve" },
    { "deflate", "Drop Samples With Function", 1400, "longest_match" },
    { "malloc", "Collapse Module", 1800, "_int_malloc" },
    { "main", "Own Code Only", 1800, "deflate" },
  };
  g_auto (HwTestView) view = hw_test_view_open (NULL);
  float row = hw_test_view_frame (&view, "walk").size.height;

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    hw_test_view_click_frame (&view, cases[i].frame, 3, 1);
    if (i == 0)
      hw_ui_screenshot (view.view, "flame-menu");
    hw_ui_click_label (view.view, cases[i].item);
    hw_ui_wait_until (hw_analysis_get_query (view.analysis)->transforms->len == 1);
    hw_test_view_wait (&view);
    g_assert_cmpint (hw_test_view_total (&view), ==, cases[i].total);
    g_assert_cmpfloat (WIDTH (&view, cases[i].gone), ==, 0);

    hw_test_view_key (&view, "ctrl+z");
    g_assert_cmpfloat (WIDTH (&view, cases[i].gone), >, 0);
  }

  hw_test_view_act (&view, "view.fold-recursion");
  g_assert_cmpfloat (TOP (&view, "walk") - TOP (&view, "draw"), ==, row);
  hw_test_view_act (&view, "view.keep-managed");
  g_assert_cmpint (hw_test_view_total (&view), ==, 300);
  hw_ui_screenshot (view.view, "flame-transforms");
  hw_test_view_act (&view, "view.keep-external");
  hw_assert_shows (view.view, "No Samples Left");
  hw_test_view_act (&view, "view.remove-transform(uint32 1)");
  g_assert_cmpint (hw_test_view_total (&view), ==, 1500);
  hw_ui_click_label (view.view, "Clear All");
  hw_test_view_wait (&view);
  g_assert_cmpint (hw_test_view_total (&view), ==, 1800);
  hw_test_view_key (&view, "ctrl+z");
  g_assert_cmpint (hw_test_view_total (&view), ==, 1500);
  hw_test_view_key (&view, "ctrl+shift+z");
  g_assert_cmpint (hw_test_view_total (&view), ==, 1800);
}

static void
test_live (void)
{
  g_autoptr (HwBuilder) builder = hw_test_server_new ();
  g_auto (HwTestView) view = hw_test_view_open (builder);

  hw_test_view_click_frame (&view, "render", 1, 1);
  hw_test_server_add (builder, 0, 1000, 1500, "main;accept");
  hw_test_server_add (builder, 0, 1500, 1600, "main;serve;render;blend");
  hw_test_view_update (&view, builder);
  g_assert_cmpstr (hw_test_view_selected (&view), ==, "render");
  g_assert_cmpfloat_with_epsilon (get_share (&view, "render"), 1, 0.001);
  g_assert_cmpfloat_with_epsilon (get_share (&view, "blend"), 0.25, 0.001);
  hw_assert_shows (hw_ui_find_id (view.view, "total_cost"), "400 ms");
}

static gpointer
render_in_thread (gpointer image)
{
  return hw_flame_image_render_png (image, NULL);
}

static GBytes *
render_png (HwTestView *view)
{
  g_autoptr (HwFlameImage) image = hw_analysis_view_capture_flame (view->view, NULL);

  g_assert_nonnull (image);
  return g_thread_join (g_thread_new ("render", render_in_thread, image));
}

static void
test_deep (void)
{
  g_autoptr (HwBuilder) builder = hw_test_server_new ();
  g_autoptr (GString) path = g_string_new ("main");
  g_autoptr (GBytes) png = NULL;
  g_autoptr (GdkTexture) texture = NULL;
  g_auto (HwTestView) view = hw_test_view_open (builder);

  for (guint i = 0; i < 10000; i++)
    g_string_append (path, ";descend");
  hw_test_server_add (builder, 0, 1000, 3000, g_string_append (path, ";bottom")->str);
  hw_test_view_update (&view, builder);
  hw_canvas_scroll_to (HW_CANVAS (hw_test_view_graph (&view)), 0, 0);
  g_assert_cmpfloat (WIDTH (&view, "bottom"), ==, 0);

  hw_ui_click_label (hw_ui_find_id (view.view, "hottest"), "bottom");
  g_assert_cmpfloat (WIDTH (&view, "bottom"), >, 0);
  g_assert_cmpfloat (WIDTH (&view, "main"), ==, 0);

  hw_test_view_act (&view, "view.page::tree");
  hw_ui_wait_until (hw_ui_shows (view.view, "+10000\nbottom"));
  hw_ui_screenshot (view.view, "tree-deep");

  hw_test_view_act (&view, "view.fold-recursion");
  png = render_png (&view);
  texture = gdk_texture_new_from_bytes (png, NULL);
  g_assert_cmpint (gdk_texture_get_width (texture), ==, 1600);
  g_assert_cmpint (gdk_texture_get_height (texture), <, 200);
}

/* Narrow frames are written straight into the image, and wide ones drawn by cairo. */
static void
test_pixels (void)
{
  g_autoptr (HwBuilder) builder = hw_test_server_new ();
  g_auto (HwTestView) view = hw_test_view_open (builder);
  g_autoptr (GdkTexture) texture = NULL;
  g_autoptr (GBytes) png = NULL;
  g_autofree guint32 *pixels = NULL;
  const HwCallTree *tree;
  int row;

  hw_test_server_add (builder, 0, 1000, 1010, "zz_narrow");
  hw_test_view_update (&view, builder);
  hw_test_view_act (&view, "view.icicle");
  tree = hw_analysis_get_tree (view.analysis);
  row = (int) hw_test_view_frame (&view, "main").size.height;
  png = render_png (&view);
  texture = gdk_texture_new_from_bytes (png, NULL);
  pixels = g_new (guint32, 1600 * gdk_texture_get_height (texture));
  gdk_texture_download (texture, (guchar *) pixels, 1600 * 4);

  for (guint32 node = 1, sum = 0; node < tree->n_nodes;
       node += hw_call_tree_get (tree, node).size) {
    guint32 wanted = hw_colour_to_rgb (
        hw_colour_for_item (tree->profile, hw_call_tree_get (tree, node).item, HW_COLOUR_BY_KIND,
                            hw_palette_of (GTK_WIDGET (view.view)).dark));
    guint32 found;

    sum += hw_call_tree_get (tree, node).total / HW_MS;
    found = pixels[(6 + row + row / 2) * 1600 + 6 + sum * 1588 / 1810 - 4];
    for (int shift = 0; shift < 24; shift += 8)
      g_assert_cmpfloat_with_epsilon ((int) (found >> shift & 0xff), (int) (wanted >> shift & 0xff),
                                      1.5);
  }
}

static void
test_idle (void)
{
  g_auto (HwTestView) view = hw_test_view_open (NULL);

  hw_test_view_click_frame (&view, "render", 1, 1);

  /* A scrollbar or a tooltip may still come or go, but then the window must fall quiet. */
  hw_ui_wait_for_quiet (view.view);
}

static void
test_empty (void)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  g_autoptr (GError) error = NULL;
  g_auto (HwTestView) view = hw_test_view_open (builder);

  hw_assert_shows (view.view, "No Samples");
  hw_assert_shows (view.view, "No Functions to Show");
  hw_ui_screenshot (view.view, "flame-empty");
  g_assert_null (hw_analysis_view_capture_flame (view.view, &error));
  hw_assert_contains (error->message, "empty");

  hw_assert_shows (view.view, "Samples appear while");
  hw_builder_get_info (builder)->complete = TRUE;
  hw_test_view_update (&view, builder);
  hw_assert_shows (view.view, "ended before any sample");
}

static void
test_unanswerable (void)
{
  g_autoptr (HwBuilder) builder = hw_test_server_new ();
  g_auto (HwTestView) view = { 0 };

  hw_builder_get_info (builder)->untimed = TRUE;
  view = hw_test_view_open (builder);
  hw_test_view_act (&view, "view.by-time");
  hw_assert_shows (view.view, "No Order of Time");
  hw_ui_click_label (view.view, "Merge Calls");
  g_assert_cmpfloat (WIDTH (&view, "main"), >, 0);

  hw_test_view_act (&view, "view.metric::bytes");
  hw_assert_shows (view.view, "Cannot Show This View");
  hw_ui_click_label (view.view, "Undo");
  hw_test_view_wait (&view);
  g_assert_cmpint (hw_test_view_total (&view), ==, 1800);
}

static void
test_small_window (void)
{
  g_auto (HwTestView) view = hw_test_view_open (NULL);
  int minimum;

  hw_analysis_view_add_page (view.view, gtk_label_new ("Extra"), "extra", "Summary");
  hw_test_view_act (&view, "view.search");
  hw_test_view_act (&view, "view.own-code");
  for (char key[] = "alt+1"; key[4] <= '6'; key[4]++) {
    hw_test_view_key (&view, key);
    gtk_widget_measure (GTK_WIDGET (view.view), GTK_ORIENTATION_HORIZONTAL, -1, &minimum, NULL,
                        NULL, NULL);
    g_assert_cmpint (minimum, <=, 800);
    gtk_widget_measure (GTK_WIDGET (view.view), GTK_ORIENTATION_VERTICAL, 800, &minimum, NULL, NULL,
                        NULL);
    g_assert_cmpint (minimum, <=, 550);
  }
  g_assert_cmpstr (hw_analysis_view_get_page (view.view), ==, "extra");
}

/* 60,000 stacks, each of which is too light to be followed in an outline. */
static void
test_outline (void)
{
  g_autoptr (HwBuilder) builder = hw_test_server_new ();
  g_auto (HwTestView) view = { 0 };
  g_autoptr (HwCallTree) outline = NULL;
  g_autoptr (HwKey) key = hw_key_new_function ("lex", NULL);
  HwCallTree *whole;
  HwQuery *query;

  for (int i = 0; i < 60000; i++) {
    g_autofree char *path = g_strdup_printf ("main;caller%d;leaf%d", i % 250, i / 250);

    hw_builder_add_sample (builder, HW_MS, 0, hw_test_intern_path (builder, path), 0,
                           (gint64[]){ 1, 0 });
  }
  view = hw_test_view_open (builder);
  query = hw_query_copy (hw_analysis_get_query (view.analysis));
  query->invert = TRUE;
  hw_analysis_set_query (view.analysis, query);
  hw_ui_wait_until (hw_analysis_get_tree (view.analysis)->inverted);
  outline = hw_call_tree_ref (hw_analysis_get_tree (view.analysis));
  hw_test_view_wait (&view);
  whole = hw_analysis_get_tree (view.analysis);

  g_assert_cmpuint (whole->n_nodes - outline->n_nodes, ==, 2 * 60000);
  g_assert_cmpint (hw_call_tree_get (outline, 0).total, ==, hw_call_tree_get (whole, 0).total);
  g_assert_cmpuint (hw_call_tree_get (outline, hw_call_tree_find_key (outline, key)).size, ==,
                    hw_call_tree_get (whole, hw_call_tree_find_key (whole, key)).size);
}

int
main (int argc, char **argv)
{
  hw_test_views_init (&argc, &argv);
  g_test_add_func ("/flame/zoom", test_zoom);
  g_test_add_func ("/flame/wheel-and-drag", test_wheel_and_drag);
  g_test_add_func ("/flame/keys", test_keys);
  g_test_add_func ("/flame/hover", test_hover);
  g_test_add_func ("/flame/forms", test_forms);
  g_test_add_func ("/flame/chart", test_chart);
  g_test_add_func ("/flame/chart-on-other-page", test_chart_on_other_page);
  g_test_add_func ("/flame/search", test_search);
  g_test_add_func ("/flame/transforms", test_transforms);
  g_test_add_func ("/flame/live", test_live);
  g_test_add_func ("/flame/deep", test_deep);
  g_test_add_func ("/flame/pixels", test_pixels);
  g_test_add_func ("/flame/idle", test_idle);
  g_test_add_func ("/flame/empty", test_empty);
  g_test_add_func ("/flame/unanswerable", test_unanswerable);
  g_test_add_func ("/flame/outline", test_outline);
  g_test_add_func ("/flame/small-window", test_small_window);
  return g_test_run ();
}
