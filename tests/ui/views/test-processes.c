/* Drives the Processes page with the recording of a real build. */
#include "engine/formats/hw-formats.h"
#include "ui/views/hw-test-views.h"
#include "ui/views/table/hw-processes-page.h"
#include "ui/views/timeline/hw-timeline-canvas.h"
#include "ui/views/timeline/hw-timeline-text.h"

static HwProfile *
record_build (void)
{
  const char *path = hw_test_scratch ("build.hotwick");
  g_autofree char *folder = g_path_get_dirname (
      hw_test_scratch_write ("Makefile", "all: a.o parser.o broken.o\n%.o: %.cc\n\t-@c++ -c $<\n"));
  g_autoptr (HwTestRun) run = NULL;

  hw_test_scratch_write ("a.cc", "int a;");
  hw_test_scratch_write ("broken.cc", "int");
  hw_test_scratch_write ("parser.cc", "#include <regex>\n");
  run = hw_test_run (hw_test_built ("src/cli/hotwick-cli"), "record", "-o", path, "--", "make",
                     "-j2", "-C", folder);
  g_assert_cmpint (run->status, ==, 0);
  return hw_formats_load (path, NULL, NULL, NULL, NULL);
}

static void
assert_row (gpointer page, guint position, const char *label, guint depth)
{
  HwTableViewClass *klass = HW_TABLE_VIEW_GET_CLASS (page);
  g_auto (HwCell) cell = { 0 };

  klass->fill (page, position, klass->n_columns - 1, &cell);
  g_assert_cmpstr (cell.text, ==, label);
  g_assert_cmpuint (cell.depth, ==, depth);
}

static void
assert_first_lane (HwTestView *view, const char *start)
{
  const GArray *lanes =
      hw_timeline_canvas_get_lanes (hw_ui_find_type (view->view, HW_TYPE_TIMELINE_CANVAS));
  const HwLane *lane = &g_array_index (lanes, HwLane, 0);
  g_autofree char *title = NULL;

  while (lane->kind != HW_LANE_THREAD)
    lane++;
  title = hw_lane_dup_title (lane, hw_analysis_get_timeline (view->analysis));
  hw_assert_contains (title, start);
}

static void
test_build (void)
{
  g_autoptr (HwProfile) profile = NULL;
  g_auto (HwTestView) view = { 0 };
  const HwProcessTree *tree;
  gpointer page;
  gint64 cost;

  if (!hw_test_need_program ("make") || !hw_test_need_program ("c++"))
    return;
  profile = record_build ();
  view.analysis = hw_analysis_new ();
  hw_analysis_set_profile (view.analysis, profile);
  view.view = HW_ANALYSIS_VIEW (hw_analysis_view_new (view.analysis));
  view.window = hw_ui_show (view.view, 1100, 760);
  hw_test_view_wait (&view);
  assert_first_lane (&view, "cc1plus parser.cc (");

  hw_test_view_act (&view, "view.page::processes");
  page = hw_ui_find_type (view.view, HW_TYPE_PROCESSES_PAGE);
  hw_ui_wait_until (hw_ui_shows (page, "Costliest of 9 processes: cc1plus parser.cc, "));
  assert_row (page, 1, "c++ parser.cc", 1);
  assert_row (page, 2, "cc1plus parser.cc", 2);
  hw_ui_wait_until (hw_ui_shows (page, "cc1plus broken.cc\nExit 1 · "));
  hw_ui_screenshot (view.view, "processes-page");

  hw_ui_click_label (page, "Tree");
  hw_ui_wait_until (!hw_analysis_get_flag (view.analysis, "process-tree"));
  assert_row (page, 0, "cc1plus parser.cc", 0);
  tree = hw_analysis_get_processes (view.analysis);
  cost = tree->nodes[tree->by_cost[0]].cost;

  hw_ui_click_label (page, "cc1plus parser.cc");
  hw_ui_wait_until (hw_ui_shows (page, "cc1plus -quiet "));
  hw_ui_key (page, "Return");
  hw_ui_wait_until (g_str_equal (hw_analysis_view_get_page (view.view), "flame"));
  hw_test_view_wait (&view);
  g_assert_cmpint (hw_call_tree_get (hw_analysis_get_tree (view.analysis), 0).total, ==, cost);
  hw_assert_shows (view.view, "cc1plus parser.cc (");
}

int
main (int argc, char **argv)
{
  hw_test_views_init (&argc, &argv);
  g_test_add_func ("/processes/build", test_build);
  return g_test_run ();
}
