/* The reasons for waiting, the idle threads and the Locks page, on real recordings. */

#include "engine/query/hw-text.h"
#include "ui/shell/hw-shell-test.h"
#include "ui/views/hw-analysis-view.h"

static HwWindow *
record (const char *scene, HwAnalysis **analysis)
{
  g_autofree char *name = g_strconcat (scene, ".hotwick", NULL);
  const char *path = hw_test_scratch (name);
  g_autoptr (HwTestRun) run =
      hw_test_run (hw_test_built ("src/cli/hotwick-cli"), "record", "--mode=wall", "-o", path, "--",
                   hw_test_built ("tests/record/programs/contender"), scene);
  HwWindow *window = hw_shell_launch ();

  g_assert_cmpint (run->status, ==, 0);
  hw_window_open (window, path);
  *analysis = hw_shell_wait_for_document (window)->analysis;
  /* The timeline's height, and so the place of all below it, follows from its lanes. */
  hw_ui_wait_until (hw_analysis_get_timeline (*analysis) != NULL &&
                    hw_analysis_get_waits (*analysis) != NULL && !hw_analysis_get_busy (*analysis));
  hw_ui_wait_for_quiet (window);
  return window;
}

static gint64
get_total (HwAnalysis *analysis)
{
  hw_ui_wait_until (!hw_analysis_get_busy (analysis) && hw_analysis_get_tree (analysis) != NULL);
  return hw_call_tree_get (hw_analysis_get_tree (analysis), 0).total;
}

static void
test_cache (void)
{
  HwAnalysis *analysis;
  HwWindow *window = record ("cache", &analysis);
  g_autofree char *waited = NULL;
  gint64 everything;

  hw_ui_wait_until (hw_ui_find_id (window, "wait-lock") != NULL);
  hw_ui_screenshot (window, "reasons");
  everything = get_total (analysis);
  hw_ui_click (hw_ui_find_id (window, "wait-lock"));
  hw_ui_wait_until (hw_analysis_get_query (analysis)->reasons == 1U << HW_WAIT_LOCK);
  hw_ui_wait_until (get_total (analysis) < everything);
  g_assert_cmpint (get_total (analysis), ==,
                   hw_analysis_get_waits (analysis)->totals[HW_WAIT_LOCK]);

  waited = hw_text_duration (get_total (analysis), HW_TEXT_LOCAL);
  hw_ui_click_label (window, "Locks");
  hw_ui_wait_until (hw_ui_shows (window, "cache_lock") && hw_ui_shows (window, waited) &&
                    hw_ui_shows (window, "Waits in look_up") && hw_ui_shows (window, "Held in "));
  hw_ui_screenshot (window, "locks");
  hw_shell_reset ();
}

static void
test_idle (void)
{
  HwAnalysis *analysis;
  HwWindow *window = record ("idle", &analysis);
  gint64 busy;

  hw_ui_wait_until (hw_ui_shows (window, "20 idle threads left out"));
  g_assert_null (hw_ui_find_label (window, "Locks"));
  busy = get_total (analysis);
  hw_analysis_view_show_finding (hw_ui_find_type (window, HW_TYPE_ANALYSIS_VIEW),
                                 &(HwFinding){ .page = "flame",
                                               .function = HW_NONE,
                                               .thread = HW_NONE,
                                               .from = HW_TIME_MIN,
                                               .to = HW_TIME_MAX });
  g_assert_cmpint (get_total (analysis), ==, busy);
  hw_ui_click (hw_ui_find_id (window, "idle_button"));
  hw_ui_wait_until (get_total (analysis) > 5 * busy);
  hw_ui_wait_until (hw_ui_find_label (window, "20 idle threads") != NULL);
  hw_shell_reset ();
}

static void
test_deadlock (void)
{
  HwAnalysis *analysis;
  HwWindow *window = record ("deadlock", &analysis);

  hw_ui_click_label (window, "Locks");
  hw_ui_wait_until (hw_ui_shows (window, "waits in “take_both” for “second_lock”, which two ("));
  hw_ui_screenshot (window, "deadlock");
  hw_shell_reset ();
}

int
main (int argc, char **argv)
{
  hw_ui_test_init (&argc, &argv);
  g_test_add_func ("/cache", test_cache);
  g_test_add_func ("/idle", test_idle);
  g_test_add_func ("/deadlock", test_deadlock);
  return g_test_run ();
}
