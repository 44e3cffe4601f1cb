/* Real programs in several languages open with their hottest function readable, and no click. */

#include "ui/shell/hw-shell-test.h"

#include "support/hw-test-managed.h"
#include "ui/views/flame/hw-flame-graph.h"

#define CLI hw_test_built ("src/cli/hotwick-cli")
#define READABLE 70 /* pixels */
#define MOST_ROWS 7 /* under the hot function */

typedef struct {
  const char *name;
  const char *hot;
  const char *needs;
  const char *build; /* for sh, with the sources in $P and the program to make in $O */
  const char *run;
} Program;

static const Program programs[] = {
  { "c++", "shop::hot_price(unsigned long)", "g++",
    "g++ -O2 -g -pthread \"$P/orders.cc\" -o \"$O\"", "\"$O\"" },
  { "rust", "orders::hot_price", "rustc", "rustc -O -g \"$P/orders.rs\" -o \"$O\"", "\"$O\"" },
  { "go", "main.hotPrice", "go", "GOCACHE=\"$O.cache\" go build -o \"$O\" \"$P/orders.go\"",
    "\"$O\"" },
  { "python", "hot_price", "/usr/bin/python3", ":", "/usr/bin/python3 \"$P/orders.py\"" },
  { "node", "hotPrice", "node", ":", "node \"$P/orders.js\"" },
};

static const char *
get_sources (void)
{
  return g_test_get_filename (G_TEST_DIST, "reading", "programs", NULL);
}

static HwAnalysis *
wait_for_results (HwWindow *window)
{
  HwAnalysis *analysis = hw_shell_wait_for_document (window)->analysis;

  hw_ui_wait_until (hw_ui_find_type (window, HW_TYPE_FLAME_GRAPH) != NULL &&
                    !hw_analysis_get_busy (analysis));
  hw_ui_settle (window);
  return analysis;
}

static gboolean
is_readable (HwWindow *window, const char *name)
{
  GtkWidget *graph = hw_ui_find_type (window, HW_TYPE_FLAME_GRAPH);
  graphene_rect_t area;

  return hw_flame_graph_locate (HW_FLAME_GRAPH (graph), name, &area) &&
         area.size.width >= READABLE && area.origin.y >= 0 &&
         area.origin.y + area.size.height <= (float) gtk_widget_get_height (graph);
}

/* Takes @run, which recorded the scratch file @name. */
static HwWindow *
open_and_check (HwTestRun *run, const char *name, const char *hot)
{
  g_autoptr (HwTestRun) taken = run;
  g_autoptr (HwKey) key = hw_key_new_function (hot, NULL);
  g_autofree char *picture = g_strconcat ("first-screen-", name, NULL);
  HwWindow *window = hw_shell_launch ();
  const HwCallTree *tree;

  g_test_message ("%s", taken->err);
  g_assert_cmpint (taken->status, ==, 0);
  hw_window_open (window, hw_test_scratch (name));
  tree = hw_analysis_get_tree (wait_for_results (window));
  g_assert_cmpuint (hw_call_tree_find_key (tree, key), !=, HW_NONE);
  g_assert_cmpuint (hw_call_tree_get (tree, hw_call_tree_find_key (tree, key)).depth, <=,
                    MOST_ROWS);
  hw_ui_wait_until (is_readable (window, hot));
  hw_ui_screenshot (window, picture);
  return window;
}

static void
test_program (gconstpointer data)
{
  const Program *program = data;
  g_autofree char *script = g_strdup_printf (
      "P=$1 O=$2.bin; %s && exec \"$0\" record -o \"$2\" -- %s", program->build, program->run);

  if (!hw_test_need_program (program->needs))
    return;
  open_and_check (
      hw_test_run ("sh", "-c", script, CLI, get_sources (), hw_test_scratch (program->name)),
      program->name, program->hot);
  hw_shell_reset ();
}

static void
test_service (void)
{
  g_autofree char *source = g_build_filename (get_sources (), "Orders.cs", NULL);
  const char *assembly = hw_test_compile_web (HW_TEST_RUNTIME_DOTNET10, source);

  if (assembly == NULL)
    return;
  open_and_check (hw_test_run (CLI, "record", "-o", hw_test_scratch ("service"), "--",
                               hw_test_need_runtime (HW_TEST_RUNTIME_DOTNET10), assembly),
                  "service", "Pricing.HotPrice");
  hw_shell_reset ();
}

static void
assert_export_is_whole (HwWindow *window)
{
  const char *path = hw_test_scratch ("gtk.folded");
  g_autofree char *text = NULL;

  gtk_widget_activate_action (GTK_WIDGET (window), "win.export", "s", "folded");
  hw_shell_choose_file (path);
  hw_ui_wait_until (hw_ui_shows (window, "Exported"));
  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  g_assert_true (g_regex_match_simple (
      "^_start;.*;main;g_main_context_iteration;.*;g_signal_emit;.*;hot_curve ", text,
      G_REGEX_MULTILINE, 0));
}

/* Without the chip the hot function is 50 rows up, and still on screen. */
static void
test_gtk (void)
{
  HwWindow *window = open_and_check (hw_test_run ("env", "GSK_RENDERER=cairo", CLI, "record", "-o",
                                                  hw_test_scratch ("gtk"), "--",
                                                  hw_test_built ("tests/ui/shell/plot")),
                                     "gtk", "hot_curve");
  HwAnalysis *analysis = wait_for_results (window);
  gint64 total = hw_call_tree_get (hw_analysis_get_tree (analysis), 0).total;

  assert_export_is_whole (window);
  hw_ui_click_label (window, "Simplified");
  hw_ui_wait_until (hw_analysis_get_query (analysis)->transforms->len == 0);
  wait_for_results (window);
  hw_ui_wait_until (is_readable (window, "hot_curve") && !is_readable (window, "_start"));
  g_assert_cmpint (hw_call_tree_get (hw_analysis_get_tree (analysis), 0).total, ==, total);
  hw_ui_screenshot (window, "first-screen-unsimplified");
  hw_shell_reset ();
}

static void
test_finding (void)
{
  HwWindow *window = hw_shell_launch ();
  HwAnalysis *analysis;

  hw_window_open (window,
                  hw_test_scratch_write ("link.folded", "main;<b>parse 70\nmain;draw 30\n"));
  analysis = wait_for_results (window);
  g_action_group_activate_action (hw_analysis_get_actions (analysis), "invert", NULL);
  hw_ui_click_label (window, "Summary");
  hw_ui_click_label (window, "“<b>parse” accounts for 70.0% of the total.");
  hw_ui_wait_until (g_str_equal (hw_analysis_get_choice (analysis, "page"), "flame"));
  g_assert_cmpstr (hw_analysis_get_selection (analysis)->name, ==, "<b>parse");
  g_assert_false (hw_analysis_get_query (analysis)->invert);
  g_assert_true (hw_analysis_get_flag (analysis, "simplify"));
  hw_shell_reset ();
}

int
main (int argc, char **argv)
{
  g_autofree char *rustup = g_build_filename (g_getenv ("HOME"), ".rustup", NULL);

  /* The harness moves the home folder, where rustup keeps the compiler. */
  g_setenv ("RUSTUP_HOME", rustup, FALSE);
  hw_ui_test_init (&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS (programs); i++) {
    g_autofree char *path = g_strconcat ("/first-screen/", programs[i].name, NULL);

    g_test_add_data_func (path, &programs[i], test_program);
  }
  g_test_add_func ("/first-screen/service", test_service);
  g_test_add_func ("/first-screen/gtk", test_gtk);
  g_test_add_func ("/first-screen/finding", test_finding);
  return g_test_run ();
}
