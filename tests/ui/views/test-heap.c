/* Drives the Heap page. */
#include "support/hw-test-heap.h"
#include "ui/views/heap/hw-heap-paths-pane.h"
#include "ui/views/hw-test-views.h"

#define TABLE hw_ui_find_type (view.view, GTK_TYPE_COLUMN_VIEW)
#define PATHS hw_ui_find_type (view.view, HW_TYPE_HEAP_PATHS_PANE)
#define GRAPH hw_ui_find_type (view.view, HW_TYPE_FLAME_GRAPH)

#define CACHE_PATH "Shop.Cache\nstatic field\n→\nShop.Session[]\n→\nShop.Session\n"
#define TICK_PATH "Shop.Tick\nstatic field\n→\nList<Shop.Widget>\n→\nShop.Widget\n"

/* The widgets are larger, but only the sessions grow. */
static HwBuilder *
new_leak (void)
{
  HwBuilder *builder = hw_test_heap_new ();

  hw_test_heap_add (builder, 100, 400, NULL);
  hw_test_heap_add (builder, 500, 400, NULL);
  return builder;
}

static void
test_first_screen (void)
{
  g_autoptr (HwBuilder) builder = new_leak ();
  g_auto (HwTestView) view = hw_test_view_open (builder);

  g_assert_cmpstr (hw_analysis_view_get_page (view.view), ==, "heap");
  hw_ui_wait_until (hw_ui_shows (view.view, "400\nShop.Widget\n"));
  g_assert_null (hw_ui_find_label (view.view, "Call Tree"));
  hw_assert_shows (TABLE, "500\nShop.Session\n");
  hw_assert_shows (PATHS, "Largest Paths\n1.14 MiB in 400 objects\n" TICK_PATH "→\nByte[]\n");
  hw_assert_shows (PATHS, "977 KiB in 500 objects\n" CACHE_PATH "→\nByte[]\n");

  hw_ui_click_label (TABLE, "Shop.Session");
  hw_ui_wait_until (
      hw_ui_shows (PATHS, "Paths to Shop.Session\n11.7 KiB in 500 objects\n" CACHE_PATH));
  g_assert_false (hw_ui_shows (PATHS, "Shop.Tick"));
  hw_ui_key (view.view, "Up");
  hw_ui_wait_until (hw_ui_shows (PATHS, "Paths to Shop.Session[]\n"));
  hw_ui_screenshot (view.view, "heap");

  hw_analysis_set_option (view.analysis, "search", g_variant_new_boolean (TRUE));
  hw_analysis_set_option (view.analysis, "search-text", g_variant_new_string ("widget"));
  hw_ui_wait_until (!hw_ui_shows (TABLE, "Shop.Session") && hw_ui_shows (TABLE, "Shop.Widget"));
}

static void
test_dominators (void)
{
  g_autoptr (HwBuilder) builder = new_leak ();
  g_auto (HwTestView) view = hw_test_view_open (builder);
  graphene_rect_t tick, cache;

  hw_ui_click_label (view.view, "Dominators");
  hw_ui_wait_until (hw_ui_shows (TABLE, "Shop.Tick\nstatic field"));
  hw_ui_click_label (TABLE, "Shop.Tick");
  hw_ui_key (view.view, "Left");
  hw_ui_wait_until (!hw_ui_shows (TABLE, "Shop.Widget") && hw_ui_shows (TABLE, "Shop.Session"));

  hw_ui_click_label (view.view, "Flame Graph");
  hw_ui_wait_until (GRAPH != NULL && hw_flame_graph_locate (GRAPH, "Shop.Widget", &tick) &&
                    hw_flame_graph_locate (GRAPH, "Shop.Session", &cache));
  g_assert_cmpfloat_with_epsilon (tick.size.width / cache.size.width,
                                  400.0 * HW_TEST_WIDGET_BYTES / (500 * HW_TEST_SESSION_BYTES),
                                  0.02);
  g_assert_true (hw_flame_graph_locate (GRAPH, "System.Byte[]", &cache));
  hw_ui_click_at (GRAPH, tick.origin.x + 20, tick.origin.y + 5, 1, 1);
  hw_ui_wait_until (hw_ui_shows (PATHS, "Paths to Shop.Widget\n"));
}

static void
test_comparison (void)
{
  g_autoptr (HwBuilder) builder = new_leak ();
  g_auto (HwTestView) view = hw_test_view_open (builder);

  hw_ui_click_label (view.view, "Compare");
  hw_ui_wait_until (
      hw_ui_shows (PATHS, "Paths That Grew Most\n+781 KiB in +400 objects\n" CACHE_PATH));
  hw_assert_shows (TABLE, "+791 KiB\n+9.38 KiB\n+400\n");

  hw_test_heap_add (builder, 500, 900, NULL);
  hw_test_view_update (&view, builder);
  hw_ui_wait_until (hw_ui_shows (PATHS, "Most\n+1.43 MiB in +500 objects\n" TICK_PATH));
  hw_ui_click_label (view.view, "With Snapshot 1");
  hw_ui_click_label (NULL, "Snapshot 2 at 2.00 s");
  hw_ui_wait_until (hw_ui_shows (TABLE, "+1.45 MiB\n+15.6 KiB\n+500\n") &&
                    !hw_ui_shows (TABLE, "+400"));
}

static void
test_absent_and_partial (void)
{
  g_autoptr (HwBuilder) builder = hw_test_heap_new ();
  g_auto (HwTestView) view = { 0 };

  hw_builder_get_info (builder)->complete = FALSE;
  view = hw_test_view_open (builder);
  hw_ui_wait_until (hw_ui_shows (view.view, "No Snapshot Yet"));
  hw_builder_get_info (builder)->complete = TRUE;
  hw_test_view_update (&view, builder);
  hw_ui_wait_until (hw_ui_shows (view.view, "The program ended before a snapshot was taken."));

  hw_test_heap_add (builder, 500, 400, "Events were <lost>.");
  hw_test_view_update (&view, builder);
  hw_ui_wait_until (hw_ui_shows (view.view, "Snapshot 1 is partial. Events were <lost>.") &&
                    hw_ui_shows (TABLE, "~988 KiB"));
  hw_ui_screenshot (view.view, "heap-partial");
}

int
main (int argc, char **argv)
{
  hw_test_views_init (&argc, &argv);
  g_test_add_func ("/heap/first-screen", test_first_screen);
  g_test_add_func ("/heap/dominators", test_dominators);
  g_test_add_func ("/heap/comparison", test_comparison);
  g_test_add_func ("/heap/absent-and-partial", test_absent_and_partial);
  return g_test_run ();
}
