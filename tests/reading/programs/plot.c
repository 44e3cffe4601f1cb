/* A GTK program whose hot function is behind the main loop, the frame clock and six boxes. */
#include <gtk/gtk.h>

#define N_FRAMES 40
#define N_BOXES 6

static int n_frames;

__attribute__ ((noinline)) static double
hot_curve (double x)
{
  double y = x;

  for (int i = 0; i < 10000; i++)
    y = y * 0.999 + x / (i + 1);
  return y;
}

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer unused)
{
  for (int x = 0; x < width; x++)
    cairo_line_to (cr, x, hot_curve (x + n_frames) / 2);
  cairo_stroke (cr);
  n_frames++;
}

static gboolean
tick (GtkWidget *area, GdkFrameClock *clock, gpointer unused)
{
  gtk_widget_queue_draw (area);
  return G_SOURCE_CONTINUE;
}

int
main (void)
{
  GtkWidget *child;

  gtk_init ();
  child = g_object_new (GTK_TYPE_DRAWING_AREA, "content-width", 600, "content-height", 200, NULL);
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (child), draw, NULL, NULL);
  gtk_widget_add_tick_callback (child, tick, NULL, NULL);
  for (int i = 0; i < N_BOXES; i++) {
    GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

    gtk_box_append (GTK_BOX (box), child);
    child = box;
  }
  gtk_window_present (g_object_new (GTK_TYPE_WINDOW, "child", child, NULL));
  while (n_frames < N_FRAMES)
    g_main_context_iteration (NULL, TRUE);
  return 0;
}
