/* Records in each mode but CPU time through the smallest window, and reads the figures off its
 * pages. */

#include "ui/shell/hw-shell-test.h"

#include "engine/recording/hw-modes.h"
#include "support/hw-test-managed.h"
#include "ui/shell/hw-window-private.h"
#include "ui/views/memory/hw-heap-plot.h"
#include "ui/views/memory/hw-suppression-tools.h"
#include "ui/views/source/hw-cost-gutter.h"
#include "ui/views/timeline/hw-timeline-canvas.h"

#include <glib/gstdio.h>

#define COUNTED hw_test_built ("tests/ui/shell/counted")

static HwWindow *
record (const char *mode, const char *program)
{
  HwWindow *window = hw_shell_launch_small ();
  guint position = 0;

  while (!g_str_equal (hw_modes_list ()[position].name, mode))
    position++;
  gtk_editable_set_text (hw_ui_find_id (window, "program"), program);
  adw_combo_row_set_selected (hw_ui_find_id (window, "mode"), position);
  hw_ui_key (window, "F5");
  hw_shell_wait_for_end (window);
  return window;
}

/* Waits until the table on screen shows @text, and returns it. */
static gpointer
wait_for_table (HwWindow *window, const char *text)
{
  hw_ui_wait_until (hw_ui_find_type (window, GTK_TYPE_COLUMN_VIEW) != NULL &&
                    hw_ui_shows (hw_ui_find_type (window, GTK_TYPE_COLUMN_VIEW), text));
  return hw_ui_find_type (window, GTK_TYPE_COLUMN_VIEW);
}

static void
finish (HwWindow *window)
{
  hw_shell_assert_small (window);
  hw_shell_reset ();
}

static void
test_calls (void)
{
  HwWindow *window = record ("calls", COUNTED);

  hw_ui_wait_until (hw_ui_shows (window, "21,893 calls"));
  g_assert_false (hw_ui_shows (window, "Hz"));
  g_assert_false (hw_ui_shows (window, "samples"));
  g_assert_null (hw_ui_find_label (window, "Coverage"));

  hw_ui_click_label (window, "Functions");
  hw_ui_click_label (wait_for_table (window, "\n21,891\n"), "fib");
  hw_ui_wait_until (hw_ui_shows (window, "21,890 calls (100.0%)"));
  g_assert_true (hw_ui_shows (window, "1 call (0.0%)"));
  hw_ui_screenshot (window, "calls-functions");

  hw_ui_click_label (window, "Call Tree");
  wait_for_table (window, "main");
  hw_ui_screenshot (window, "calls-tree");
  hw_ui_click_label (window, "Inverted");
  wait_for_table (window, "\n21,891\n");

  hw_ui_click_label (window, "Summary");
  hw_ui_wait_until (hw_ui_shows (window, "Calls\n21,893"));
  g_assert_false (hw_ui_shows (window, "Samples"));
  hw_ui_screenshot (window, "calls-summary");
  finish (window);
}

static gboolean
has_heap_lane (HwWindow *window)
{
  const GArray *lanes =
      hw_timeline_canvas_get_lanes (hw_ui_find_type (window, HW_TYPE_TIMELINE_CANVAS));

  for (guint i = 0; i < lanes->len; i++) {
    const HwLane *lane = &g_array_index (lanes, HwLane, i);

    if (lane->kind == HW_LANE_LEVEL && lane->row == HW_COUNTER_HEAP)
      return TRUE;
  }
  return FALSE;
}

static void
choose_metric (HwWindow *window, const char *name)
{
  hw_analysis_set_option (hw_window_get_document (window)->analysis, "metric",
                          g_variant_new_string (name));
}

/* Its tab may be scrolled out of the smallest window. */
static void
show_page (HwWindow *window, const char *name)
{
  hw_analysis_set_option (hw_window_get_document (window)->analysis, "page",
                          g_variant_new_string (name));
}

static void
test_alloc (gconstpointer mode)
{
  HwWindow *window = record (mode, COUNTED);

  hw_ui_wait_until (has_heap_lane (window));
  g_assert_null (hw_ui_find_label (window, "Types"));
  hw_ui_click_label (window, "Functions");
  if (g_str_equal (mode, "calls,alloc"))
    wait_for_table (window, "\n21,891\n");

  choose_metric (window, "bytes");
  hw_ui_click_label (wait_for_table (window, "\n10\nhoard"), "hoard");
  hw_ui_wait_until (hw_ui_shows (window, "10 allocations · 100 KiB each"));
  hw_ui_screenshot (window, mode);

  choose_metric (window, "leaked");
  hw_ui_wait_until (hw_ui_shows (window, "Total\n100 KiB\n"));
  choose_metric (window, "peak");
  hw_ui_wait_until (hw_ui_shows (window, "Total\n0.98 MiB\n"));
  finish (window);
}

static void
test_memory (void)
{
  HwWindow *window = record ("alloc", COUNTED);
  HwSuppressionTools *tools;

  hw_ui_click_label (window, "Memory");
  hw_ui_wait_until (hw_ui_shows (window, "Leaks\n100 KiB\n") &&
                    hw_ui_shows (window, "At most 0.98 MiB"));
  g_assert_true (hw_ui_shows (window, "Up to 128 KiB\n0.98 MiB\n10\n"));
  hw_ui_screenshot (window, "memory");

  gtk_widget_grab_focus (hw_ui_find_type (window, HW_TYPE_HEAP_PLOT));
  hw_ui_key (window, "End");
  hw_ui_wait_until (hw_ui_shows (window, "100 KiB at "));

  g_assert_true (hw_ui_shows (window, "come first.\nhoard"));
  hw_ui_key (window, "ctrl+f");
  hw_ui_wait_until (GTK_IS_EDITABLE (gtk_window_get_focus (GTK_WINDOW (window))));
  hw_ui_type (window, "fib");
  hw_ui_wait_until (!hw_ui_shows (window, "come first.\nhoard"));
  hw_ui_key (window, "Escape");
  hw_ui_wait_until (hw_ui_shows (window, "come first.\nhoard"));

  tools = hw_ui_find_type (window, HW_TYPE_SUPPRESSION_TOOLS);
  hw_suppression_tools_load (tools, hw_test_scratch_write ("bad.supp", "leak:hoard\n<b>\n"));
  hw_ui_wait_until (hw_ui_shows (window, "Line 2: "));
  hw_suppression_tools_load (tools, hw_test_scratch_write ("good.supp", "leak:hoard\n"));
  hw_ui_wait_until (hw_ui_shows (window, "leak:hoard\n100 KiB") &&
                    hw_ui_shows (window, "Leaks\n0 B\n"));
  g_assert_false (hw_ui_shows (window, "Line 2: "));
  finish (window);
}

static void
show_source (HwWindow *window, const char *path)
{
  hw_ui_key (window, "ctrl+u");
  hw_ui_wait_until (hw_ui_shows (window, path) &&
                    !hw_analysis_get_busy (hw_window_get_document (window)->analysis));
}

static void
assert_mark (HwWindow *window, guint32 line, const char *expected)
{
  g_autofree char *text =
      hw_cost_gutter_dup_text (hw_ui_find_type (window, HW_TYPE_COST_GUTTER), line);

  g_assert_cmpstr (text, ==, expected);
}

static void
test_coverage (void)
{
  HwWindow *window = record ("coverage", COUNTED);

  hw_ui_click_label (wait_for_table (window, "Not run\n0\nunreached"), "unreached");
  wait_for_table (window, "Ran\n21,891\nfib");
  hw_ui_wait_until (hw_ui_shows (window, "3 of 4 functions ran"));
  hw_ui_screenshot (window, "coverage");

  show_source (window, "shell/counted.c");
  hw_ui_screenshot (window, "coverage-source");
  assert_mark (window, 7, "21,891×");
  assert_mark (window, 22, "not run");
  finish (window);
}

/* The ticker rests after each tick. */
static void
test_wall (void)
{
  HwWindow *window = hw_shell_launch_small ();
  const HwTimeline *timeline;
  double wall = 0, running = 0;
  const char *file;

  adw_combo_row_set_selected (hw_ui_find_id (window, "mode"),
                              hw_choices_find (hw_modes_list (), HW_MODE_WALL) - hw_modes_list ());
  file = hw_ticker_record (window, "waiter");
  hw_ticker_assert_running (file);
  hw_ui_wait_until (hw_shell_sum (window, "main;.*sleep") > 0);
  g_unlink (file);
  timeline = hw_analysis_get_timeline (hw_shell_wait_for_end (window)->analysis);

  g_assert_true (timeline->has_waits);
  hw_timeline_add_bins (timeline, 0, timeline->start, timeline->end, 1, &wall, NULL);
  hw_timeline_add_running_bins (timeline, 0, timeline->start, timeline->end, 1, &running);
  g_assert_cmpfloat (running, >, 0);
  g_assert_cmpfloat (running, <, wall);
  hw_ui_screenshot (window, "wall");
  finish (window);
}

/* These two return NULL if the test is skipped. */
static const char *
compile_managed (HwTestRuntime runtime)
{
  return hw_test_compile_csharp (
      runtime, g_test_get_filename (G_TEST_DIST, "ui", "shell", "Counted.cs", NULL), NULL);
}

static HwWindow *
record_managed (HwTestRuntime runtime, const char *mode)
{
  const char *assembly = compile_managed (runtime);

  return assembly != NULL ? record (mode, assembly) : NULL;
}

static void
test_types (void)
{
  HwWindow *window = record_managed (HW_TEST_RUNTIME_MONO, "alloc");

  if (window == NULL)
    return;
  hw_ui_click_label (window, "Types");
  hw_ui_click_label (wait_for_table (window, "\n50,000\n24 B\nLink\n"), "Counted.Build");
  hw_ui_wait_until (hw_ui_shows (window, "50,000 allocations · 24 B each"));
  hw_ui_screenshot (window, "types-recorded");

  hw_ui_click_label (wait_for_table (window, "\nLink\n"), "Link");
  hw_ui_click_label (window, "Focus on Type");
  hw_ui_wait_until (hw_ui_shows (window, "Type: Link"));
  show_page (window, "memory");
  hw_ui_wait_until (hw_ui_shows (window, "Sizes\n50,000\n") && hw_ui_shows (window, "--mode=heap"));
  g_assert_false (has_heap_lane (window));

  show_page (window, "flame");
  choose_metric (window, "leaked");
  hw_ui_wait_until (hw_ui_shows (window, "Not Measured"));
  hw_ui_screenshot (window, "not-measured");
  show_page (window, "summary");
  hw_ui_wait_until (hw_ui_shows (window, "Bytes leaked\nNot measured"));
  finish (window);
}

static void
test_lines (gconstpointer runtime)
{
  HwWindow *window = record_managed (GPOINTER_TO_INT (runtime), "coverage");
  gpointer table;

  if (window == NULL)
    return;
  /* The overload that never ran has a row of its own, and comes first. */
  table = wait_for_table (window, "line 15\nRan\n");
  hw_ui_click_label (table, "Not run");
  hw_ui_screenshot (window, "lines-recorded");
  show_source (window, "shell/Counted.cs");
  hw_ui_screenshot (window, "lines-source");
  assert_mark (window, 10, "50,000×");
  assert_mark (window, 15, "not run");
  finish (window);
}

static void
test_heap (void)
{
  const char *assembly = hw_test_compile_csharp (
      HW_TEST_RUNTIME_MONO, g_test_get_filename (G_TEST_DIST, "dotnet", "Leaks.cs", NULL), NULL);
  HwDocument *document;
  HwWindow *window;

  if (assembly == NULL)
    return;
  window = hw_shell_launch_small ();
  gtk_editable_set_text (hw_ui_find_id (window, "program"), assembly);
  gtk_editable_set_text (hw_ui_find_id (window, "arguments"), "chain=1000 sleep");
  adw_combo_row_set_selected (hw_ui_find_id (window, "mode"),
                              hw_choices_find (hw_modes_list (), HW_MODE_HEAP) - hw_modes_list ());
  hw_ui_wait_until (hw_ui_shows (window, "Snapshots pause the program"));
  hw_ui_screenshot (window, "heap-start");
  hw_ui_key (window, "F5");
  document = hw_shell_wait_for_document (window);
  hw_ui_wait_until (hw_document_get_profile (document)->n_spans > 0);
  g_assert_null (hw_ui_find_id (window, "pause_button"));

  hw_ui_click (hw_ui_find_id (window, "snapshot_button"));
  hw_ui_wait_until (hw_document_get_profile (document)->n_heap_snapshots == 1);
  hw_shell_assert_small (window);
  hw_ui_key (window, "ctrl+t");
  hw_ui_wait_until (hw_document_get_profile (document)->n_heap_snapshots == 2);
  hw_ui_screenshot (window, "heap-recording");

  hw_ui_key (window, "ctrl+k");
  hw_shell_wait_for_end (window);
  g_assert_cmpuint (hw_document_get_profile (document)->n_heap_snapshots, ==, 3);
  g_assert_true (hw_document_needs_saving (document));
  finish (window);
}

static void
test_only_events (void)
{
  const char *assembly = compile_managed (HW_TEST_RUNTIME_MONO);
  g_autoptr (HwOptions) options = hw_options_new ();
  HwDocument *document;
  HwWindow *window;

  if (assembly == NULL)
    return;
  options->target.command = g_strdupv ((char *[]){ (char *) assembly, NULL });
  options->modes = HW_MODE_COVERAGE;
  options->cover = g_strdup ("nothing");
  options->events = HW_EVENTS_JIT;
  options->capture_output = TRUE;
  window = hw_shell_launch_small ();
  hw_window_start (window, options);
  document = hw_shell_wait_for_end (window);
  g_assert_cmpuint (hw_document_get_profile (document)->n_samples, ==, 0);
  g_assert_true (hw_document_needs_saving (document));
  finish (window);
}

int
main (int argc, char **argv)
{
  const char *dotnet = g_getenv ("HW_TEST_DOTNET10");
  g_autofree char *root = dotnet != NULL ? g_path_get_dirname (dotnet) : NULL;

  /* For the window to find it. This is set before any thread starts. */
  if (root != NULL)
    g_setenv ("DOTNET_ROOT", root, TRUE);
  hw_ui_test_init (&argc, &argv);
  g_test_add_func ("/modes/wall", test_wall);
  g_test_add_func ("/modes/calls", test_calls);
  g_test_add_data_func ("/modes/alloc", "alloc", test_alloc);
  g_test_add_func ("/modes/memory", test_memory);
  g_test_add_data_func ("/modes/calls-and-alloc", "calls,alloc", test_alloc);
  g_test_add_func ("/modes/coverage", test_coverage);
  g_test_add_func ("/modes/types", test_types);
  g_test_add_data_func ("/modes/lines/mono", GINT_TO_POINTER (HW_TEST_RUNTIME_MONO), test_lines);
  g_test_add_data_func ("/modes/lines/dotnet10", GINT_TO_POINTER (HW_TEST_RUNTIME_DOTNET10),
                        test_lines);
  g_test_add_func ("/modes/heap", test_heap);
  g_test_add_func ("/modes/only-events", test_only_events);
  return g_test_run ();
}
