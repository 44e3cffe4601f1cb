/* Records a .NET project through the window, and reads what it says of the pool and the heap. */

#include "ui/shell/hw-shell-test.h"

#include "support/hw-test-managed.h"
#include "ui/pages/hw-log-view.h"
#include "ui/views/timeline/hw-timeline-canvas.h"
#include "ui/views/timeline/hw-timeline-text.h"

#include <sys/stat.h>

static const char program[] =
    "using System; using System.Linq; using System.Threading; using System.Threading.Tasks;\n"
    "using System.Runtime.CompilerServices;\n"
    "class Shop {\n"
    "  const MethodImplOptions Plain = MethodImplOptions.NoOptimization;\n"
    "  static object[] kept = new object[2000];\n"
    "  [MethodImpl(Plain)] static void GetPrice() { Task.Delay(500).Wait(); }\n"
    "  [MethodImpl(Plain)] static void Stock() {\n"
    "    for (int i = 0; i < 2000; i++) kept[i] = new byte[4000];\n"
    "    GC.Collect();\n"
    "  }\n"
    "  static void Main() {\n"
    "    ThreadPool.SetMinThreads(2, 2);\n"
    "    Stock();\n"
    "    Task.WaitAll(Enumerable.Range(0, 40).Select(_ => Task.Run(GetPrice)).ToArray());\n"
    "    Stock();\n"
    "  }\n"
    "}\n";

static HwWindow *
start (const char *project)
{
  HwWindow *window = hw_shell_launch ();

  gtk_editable_set_text (hw_ui_find_id (window, "program"), project);
  hw_ui_key (window, "F5");
  return window;
}

static gboolean
log_shows (const char *part)
{
  GtkWidget *log = hw_ui_find_type (NULL, HW_TYPE_LOG_VIEW);
  GtkTextView *view = log != NULL ? hw_ui_find_type (log, GTK_TYPE_TEXT_VIEW) : NULL;
  g_autofree char *text = NULL;

  if (view != NULL)
    g_object_get (gtk_text_view_get_buffer (view), "text", &text, NULL);
  return text != NULL && strstr (text, part) != NULL;
}

/* A build takes longer than the harness waits, on a busy machine. */
static void
wait_for_build (void)
{
  while (hw_ui_shows (NULL, "Building “"))
    g_main_context_iteration (NULL, TRUE);
}

static char *
dup_lanes (HwWindow *window, gint64 time)
{
  const HwTimeline *timeline = hw_analysis_get_timeline (hw_window_get_document (window)->analysis);
  const GArray *lanes =
      hw_timeline_canvas_get_lanes (hw_ui_find_type (window, HW_TYPE_TIMELINE_CANVAS));
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < lanes->len; i++) {
    g_autofree char *moment =
        hw_lane_dup_moment (&g_array_index (lanes, HwLane, i), timeline, time, 1);

    g_string_append_printf (text, "%s\n", moment);
  }
  return g_string_free (text, FALSE);
}

static void
assert_lanes (HwWindow *window, const HwProfile *profile)
{
  g_autofree char *text = NULL;
  gint64 time = 0;

  for (guint32 i = 0; i < profile->n_spans; i++) {
    if (profile->spans[i].size_after > 0)
      time = profile->spans[i].start + 1;
  }
  text = dup_lanes (window, time);
  hw_assert_contains (text, "Managed Heap");
  hw_assert_contains (text, "Pool Queue");
  hw_assert_contains (text, "Pool Threads");
  hw_assert_contains (text, "Asked for by the program\nHeap: ");
  hw_assert_contains (text, "Shop.Stock");
}

static void
test_recorded (void)
{
  const char *project = hw_test_write_project (HW_TEST_RUNTIME_DOTNET10, "Shop", program);
  HwDocument *document;
  HwWindow *window;

  if (project == NULL)
    return;
  window = start (project);
  hw_ui_wait_until (hw_ui_shows (NULL, "Building “Shop.csproj”") ||
                    hw_window_get_document (window) != NULL);
  hw_ui_screenshot (window, "project-building");
  wait_for_build ();
  document = hw_shell_wait_for_end (window);
  g_assert_cmpuint (hw_document_get_profile (document)->n_processes, ==, 1);

  hw_ui_click_label (window, "Summary");
  hw_ui_wait_until (hw_ui_shows (window, "“Shop.GetPrice” starves the thread pool") &&
                    !hw_analysis_get_busy (document->analysis));
  hw_ui_screenshot (window, "project-summary");
  assert_lanes (window, hw_document_get_profile (document));

  hw_ui_click_label (window, "Events");
  hw_ui_click_label (window, "Generation 2");
  hw_ui_wait_until (hw_ui_shows (window, "Asked for by the program\nHeap: ") &&
                    hw_ui_shows (window, "Shop.Stock"));
  hw_ui_screenshot (window, "project-collections");

  hw_ui_click_label (window, "Output");
  hw_ui_wait_until (hw_shell_shows_output (window, "/bin/Release/net10.0/Shop.dll"));
  hw_shell_reset ();
}

static void
test_broken (void)
{
  const char *project = hw_test_write_project (HW_TEST_RUNTIME_DOTNET10, "Broken", "Missing();\n");
  HwWindow *window;

  if (project == NULL)
    return;
  window = start (project);
  hw_ui_wait_until (hw_ui_shows (NULL, "Building “Broken.csproj”") ||
                    hw_ui_shows (NULL, "did not build"));
  wait_for_build ();
  hw_ui_wait_until (hw_ui_shows (NULL, "did not build") && log_shows ("error CS0103"));
  hw_ui_wait_for_quiet (hw_ui_find_type (NULL, HW_TYPE_LOG_VIEW));
  hw_ui_screenshot (window, "project-broken");
  hw_shell_answer ("did not build", "Close");
  g_assert_null (hw_window_get_document (window));
  g_assert_cmpuint (hw_shell_count_drafts (), ==, 0);
  hw_shell_reset ();
}

/* The build never ends by itself. */
static void
test_cancelled (void)
{
  const char *project = hw_test_scratch_write ("endless/Endless.csproj", "");
  const char *ended = hw_test_scratch ("endless/ended");
  g_autofree char *folder = g_path_get_dirname (project);
  g_autofree char *path = g_strconcat (folder, ":", g_getenv ("PATH"), NULL);
  HwWindow *window;

  g_assert_no_errno (chmod (
      hw_test_scratch_write ("endless/dotnet", "#!/bin/sh\n"
                                               "trap 'touch ended; exit 1' TERM\n"
                                               "echo Restoring\n"
                                               "while [ -e Endless.csproj ]; do sleep 0.1; done\n"),
      0755));
  g_setenv ("PATH", path, TRUE);
  window = start (project);
  hw_ui_wait_until (log_shows ("Restoring"));
  g_assert_null (hw_ui_find_label (hw_ui_find_id (window, "asking_banner"), "Cancel"));
  hw_shell_answer ("Building “Endless.csproj”", "Cancel");
  hw_ui_wait_until (g_file_test (ended, G_FILE_TEST_EXISTS));
  g_assert_null (hw_window_get_document (window));
  hw_shell_reset ();
}

int
main (int argc, char **argv)
{
  /* So that the only collections are those asked for, whatever the processor’s cache. */
  g_setenv ("DOTNET_GCgen0size", "4000000", TRUE);
  hw_ui_test_init (&argc, &argv);
  g_test_add_func ("/project/recorded", test_recorded);
  g_test_add_func ("/project/broken", test_broken);
  g_test_add_func ("/project/cancelled", test_cancelled);
  return g_test_run ();
}
