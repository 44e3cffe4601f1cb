/* GtkSourceView 5.16 measures lines in fractions of a pixel; the older call is deprecated. Main
 * thread only. */
#pragma once

#include <gtksourceview/gtksource.h>

static inline void
hw_gutter_lines_get_extent (GtkSourceGutterLines *lines, guint line, double *y, double *height)
{
#if GTK_SOURCE_CHECK_VERSION(5, 16, 0)
  gtk_source_gutter_lines_get_line_extent (
      lines, line, GTK_SOURCE_GUTTER_RENDERER_ALIGNMENT_MODE_CELL, y, height);
#else
  int top, size;

  gtk_source_gutter_lines_get_line_yrange (
      lines, line, GTK_SOURCE_GUTTER_RENDERER_ALIGNMENT_MODE_CELL, &top, &size);
  *y = top;
  *height = size;
#endif
}
