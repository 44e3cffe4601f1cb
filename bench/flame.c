/* Times the frames of a flame graph while it zooms, from layout to pixels, on a generated session.
 *
 *   bench-flame [SAMPLES [STACKS …]] */
#include "session.h"

#include "engine/base/hw-compare.h"
#include "ui/views/flame/hw-flame-painter.h"

#include <stdio.h>

#define WIDTH 1600
#define HEIGHT 900
#define FRAMES_PER_ZOOM 14
#define N_ZOOMS 20

typedef struct {
  const HwCallTree *tree; /* one of these two */
  const HwFlameChart *chart;
  HwProfile *profile;
  HwViewport all;
} Graph;

/* As in the window, each frame gets a new image. Handing it to the screen is not timed. */
static double
time_frame (HwFlamePainter *painter, const Graph *graph, HwViewport viewport)
{
  gint64 start = g_get_monotonic_time ();
  g_autoptr (GArray) boxes = g_array_new (FALSE, FALSE, sizeof (HwFlameBox));
  HwFlameWindow window = { viewport, WIDTH, 0, HEIGHT / hw_flame_painter_get_row_height (painter) };
  HwFlameScene scene = {
    .profile = graph->profile,
    .palette.foreground = { 0, 0, 0, 0.8F },
    .base = HEIGHT,
    .upward = TRUE,
  };
  cairo_surface_t *image = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, WIDTH, HEIGHT);
  cairo_t *cr = cairo_create (image);

  if (graph->tree != NULL)
    hw_flame_layout_tree (graph->tree, &window, boxes);
  else
    hw_flame_layout_chart (graph->chart, &window, boxes);
  hw_flame_painter_paint (painter, cr, &scene, boxes);
  cairo_destroy (cr);
  cairo_surface_destroy (image);
  return (double) (g_get_monotonic_time () - start) / 1000;
}

static int
compare_times (const void *a, const void *b)
{
  return HW_COMPARE (*(const double *) a, *(const double *) b);
}

static void
measure (const char *title, const Graph *graph)
{
  PangoContext *context = pango_font_map_create_context (pango_cairo_font_map_get_default ());
  g_autoptr (PangoFontDescription) font = pango_font_description_from_string ("Cantarell 9.5");
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (HwFlamePainter) painter = hw_flame_painter_new (context);
  double times[N_ZOOMS * FRAMES_PER_ZOOM];
  gsize n = 0;
  double first;

  pango_context_set_font_description (context, font);
  first = time_frame (painter, graph, graph->all);
  for (guint zoom = 0; zoom < N_ZOOMS; zoom++) {
    HwViewport target =
        hw_viewport_zoom (graph->all, graph->all, g_rand_double (random), 4 << zoom % 10, 0);

    for (guint frame = 1; frame <= FRAMES_PER_ZOOM; frame++)
      times[n++] = time_frame (
          painter, graph,
          hw_viewport_interpolate (graph->all, target, (double) frame / FRAMES_PER_ZOOM));
  }
  g_object_unref (context);

  qsort (times, n, sizeof *times, compare_times);
  printf ("%-22s %8.1f %8.1f %8.1f %8.1f\n", title, first, times[n / 2], times[n * 95 / 100],
          times[n - 1]);
}

static void
measure_tree (const char *title, HwProfile *profile, const HwQuery *query)
{
  g_autoptr (HwCallTree) tree = hw_call_tree_new (profile, query, NULL, NULL);

  measure (title, &(Graph){ tree, NULL, profile, { 0, 1 } });
}

int
main (int argc, char **argv)
{
  g_autoptr (HwProfile) profile = hw_bench_session_new (argc - 1, argv + 1);
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (HwFlameChart) chart = NULL;

  printf ("%u samples; milliseconds for a frame of %d by %d\n", profile->n_samples, WIDTH, HEIGHT);
  printf ("%-22s %8s %8s %8s %8s\n", "", "first", "median", "95%", "slowest");

  query->order = HW_ORDER_NAME;
  measure_tree ("flame graph", profile, query);
  query->invert = TRUE;
  measure_tree ("inverted", profile, query);
  chart = hw_flame_chart_new (profile, query, 0, NULL, NULL);
  measure ("flame chart",
           &(Graph){ NULL, chart, profile, { (double) chart->start, (double) chart->end } });
  return 0;
}
