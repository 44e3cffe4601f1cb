/* Times the real window on a private X server, and prints a name and a number on each line.
 *
 *   bench-window open FILE          until the flame graph is drawn
 *   bench-window browse FILE        that, then a range, invert, search, zooming and idling
 *   bench-window record PROGRAM…    from the program's exit until its flame graph is drawn
 *
 * Times are in milliseconds, and end when the frame has been handed to the server. */

#include "ui/shell/hw-shell-test.h"
#include "ui/views/flame/hw-flame-graph.h"
#include "ui/views/timeline/hw-timeline-canvas.h"

#include <stdio.h>
#include <sys/resource.h>

#define N_ZOOMS 10
#define FRAMES_PER_ZOOM 14
#define IDLE_SECONDS 3

typedef struct {
  gint64 start, end;
  gboolean inverted;
  gint64 n_samples;  /* in the flame graph; -1 without one */
  gboolean is_final; /* the graph shows the finished recording */
} Frame;

static HwWindow *window;
static GArray *frames;
static gint64 frame_start;

static HwAnalysis *
get_analysis (void)
{
  return hw_window_get_document (window)->analysis;
}

static void
begin_frame (void)
{
  frame_start = g_get_real_time ();
}

static void
end_frame (void)
{
  HwDocument *document = hw_window_get_document (window);
  HwCallTree *tree = document != NULL ? hw_analysis_get_tree (document->analysis) : NULL;
  Frame frame = { frame_start, g_get_real_time (), .n_samples = -1 };

  if (tree != NULL && hw_ui_find_type (window, HW_TYPE_FLAME_GRAPH) != NULL) {
    frame.inverted = tree->inverted;
    frame.n_samples = tree->profile->n_samples;
    frame.is_final = tree->profile->info.end != HW_END_UNKNOWN && tree->profile->info.complete;
  }
  g_array_append_val (frames, frame);
}

static Frame
wait_for_frame (void)
{
  for (guint seen = frames->len; frames->len == seen;)
    g_main_context_iteration (NULL, TRUE);
  return g_array_index (frames, Frame, frames->len - 1);
}

/* Returns when every view had been drawn with its new result. */
static gint64
wait_for_results (void)
{
  while (hw_analysis_get_busy (get_analysis ()))
    g_main_context_iteration (NULL, TRUE);
  gtk_widget_queue_draw (GTK_WIDGET (window));
  return wait_for_frame ().end;
}

static void
print_time (const char *name, gint64 microseconds)
{
  printf ("%s %.2f\n", name, (double) microseconds / 1000);
}

static void
rest (int seconds)
{
  gint64 end = g_get_monotonic_time () + seconds * G_TIME_SPAN_SECOND;

  while (g_get_monotonic_time () < end) {
    if (!g_main_context_iteration (NULL, FALSE))
      g_usleep (1000);
  }
}

static void
time_opening (const char *path)
{
  gint64 start = g_get_real_time ();
  struct rusage usage;
  Frame frame;

  hw_window_open (window, path);
  do
    frame = wait_for_frame ();
  while (frame.n_samples < 0);
  print_time ("open", frame.end - start);
  wait_for_results ();
  getrusage (RUSAGE_SELF, &usage);
  printf ("megabytes %.1f\n", (double) usage.ru_maxrss * 1024 / 1e6);
}

/* Takes @query. */
static void
time_query (const char *name, HwQuery *query)
{
  HwQuery *before = hw_query_copy (hw_analysis_get_query (get_analysis ()));
  gint64 start = g_get_real_time ();
  gboolean invert = query->invert;

  hw_analysis_set_query (get_analysis (), query);
  if (invert) {
    Frame frame;

    do
      frame = wait_for_frame ();
    while (!frame.inverted);
    print_time ("invert", frame.end - start);
  }
  print_time (name, wait_for_results () - start);
  hw_analysis_set_query (get_analysis (), before);
  wait_for_results ();
}

static void
time_queries (void)
{
  HwAnalysis *analysis = get_analysis ();
  HwQuery *query = hw_query_copy (hw_analysis_get_query (analysis));
  gint64 start;

  query->from = hw_analysis_get_profile (analysis)->info.duration / 4;
  query->to = 3 * query->from;
  time_query ("range", query);

  query = hw_query_copy (hw_analysis_get_query (analysis));
  query->invert = TRUE;
  time_query ("invert-every-node", query);

  hw_analysis_set_option (analysis, "search", g_variant_new_boolean (TRUE));
  wait_for_results ();
  start = g_get_real_time ();
  hw_analysis_set_option (analysis, "search-text", g_variant_new_string ("step12"));
  print_time ("search", wait_for_results () - start);
  hw_analysis_set_option (analysis, "search", g_variant_new_boolean (FALSE));
  wait_for_results ();
}

static void
time_zooming (const char *name, GType type)
{
  HwCanvas *graph = hw_ui_find_type (window, type);
  HwViewport all = hw_canvas_get_bounds (graph);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint zoom = 0; zoom < N_ZOOMS; zoom++) {
    HwViewport target = hw_viewport_zoom (all, all, g_rand_double (random), 4 << zoom, 0);

    for (guint step = 1; step <= FRAMES_PER_ZOOM; step++) {
      Frame frame;

      hw_canvas_move_to (graph, hw_viewport_interpolate (all, target, 1.0 * step / FRAMES_PER_ZOOM),
                         FALSE);
      frame = wait_for_frame ();
      print_time (name, frame.end - frame.start);
    }
  }
}

static void
count_idle_frames (void)
{
  /* Scroll bars fade out. */
  rest (IDLE_SECONDS);
  g_array_set_size (frames, 0);
  rest (IDLE_SECONDS);
  printf ("idle-frames %u\n", frames->len);
}

static void
time_ending (char **program)
{
  const char *clock = hw_test_scratch ("exit-time");
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *text = NULL;
  g_auto (GStrv) command = NULL;
  gint64 exit_time;
  Frame last;
  guint first = 0;

  g_strv_builder_add_many (builder, "sh", "-c", "\"$@\" > /dev/null; exec date +%s%6N > \"$0\"",
                           clock, NULL);
  g_strv_builder_addv (builder, (const char **) program);
  command = g_strv_builder_end (builder);
  hw_window_record_command (window, (const char *const *) command);
  do
    last = wait_for_frame ();
  while (!last.is_final);

  g_assert_true (g_file_get_contents (clock, &text, NULL, NULL));
  exit_time = g_ascii_strtoll (text, NULL, 10);
  while (g_array_index (frames, Frame, first).n_samples != last.n_samples)
    first++;
  print_time ("drawn", g_array_index (frames, Frame, first).end - exit_time);
  print_time ("final", last.end - exit_time);
}

int
main (int argc, char **argv)
{
  GdkFrameClock *clock;

  if (argc < 3) {
    g_printerr ("Usage: bench-window open|browse FILE, or bench-window record PROGRAM…\n");
    return 2;
  }

  /* The program's options are not GTest's. */
  hw_ui_test_init (&(int){ 1 }, &(char **){ (char *[]){ argv[0], NULL } });
  frames = g_array_new (FALSE, FALSE, sizeof (Frame));
  window = hw_shell_launch ();
  clock = gtk_widget_get_frame_clock (GTK_WIDGET (window));
  g_signal_connect (clock, "before-paint", G_CALLBACK (begin_frame), NULL);
  g_signal_connect (clock, "after-paint", G_CALLBACK (end_frame), NULL);
  rest (1);

  if (g_str_equal (argv[1], "record"))
    time_ending (argv + 2);
  else
    time_opening (argv[2]);
  if (g_str_equal (argv[1], "browse")) {
    time_queries ();
    time_zooming ("flame-frame", HW_TYPE_FLAME_GRAPH);
    time_zooming ("timeline-frame", HW_TYPE_TIMELINE_CANVAS);
    count_idle_frames ();
  }
  hw_shell_reset ();
  return 0;
}
