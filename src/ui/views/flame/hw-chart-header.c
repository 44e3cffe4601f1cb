#include "config.h"

#include "ui/views/flame/hw-chart-header.h"

#include "engine/query/hw-mark-levels.h"
#include "ui/views/common/hw-ruler.h"
#include "ui/views/events/hw-event-style.h"

#include <glib/gi18n.h>
#include <math.h>

#define RULER_STEP_IN_ROWS 5
#define GAP 3
#define REACH 2 /* how near a thin mark the pointer finds it */
#define LABEL_INSET 4

static guint
count_levels (const HwChartHeader *self)
{
  return MIN (self->chart->marks->len, (guint) MAX (self->room / 3 / self->row_height, 1));
}

int
hw_chart_header_get_height (const HwChartHeader *self)
{
  if (self->chart == NULL)
    return 0;
  return (int) (count_levels (self) + 1) * self->row_height +
         (count_levels (self) > 0 ? 2 * GAP : 0);
}

static gint64
get_time (const HwChartHeader *self, double x)
{
  return (gint64) hw_viewport_from_x (self->viewport, self->width, x);
}

static double
get_x (const HwChartHeader *self, gint64 time)
{
  double x = hw_viewport_to_x (self->viewport, self->width, (double) time);

  return floor (CLAMP (x, 0, self->width));
}

/* Returns the first mark of @level that ends at @time or later, or NULL. */
static const HwSpan *
find_from (const HwChartHeader *self, guint level, gint64 time)
{
  const GArray *rows = self->chart->marks->pdata[level];
  guint place = hw_mark_level_find (rows, self->chart->profile, time);

  return place < rows->len ? &self->chart->profile->spans[g_array_index (rows, guint32, place)]
                           : NULL;
}

const HwSpan *
hw_chart_header_find (const HwChartHeader *self, double x, double y)
{
  double level = (y - GAP) / self->row_height - 1;
  const HwSpan *mark;

  if (self->chart == NULL || level < 0 || level >= count_levels (self))
    return NULL;
  mark = find_from (self, (guint) level, get_time (self, x));
  if (mark == NULL || mark->start > get_time (self, x))
    mark = find_from (self, (guint) level, get_time (self, x - REACH));
  return mark != NULL && mark->start <= get_time (self, x + REACH) ? mark : NULL;
}

char *
hw_chart_header_describe (const HwChartHeader *self, double x, double y)
{
  const HwSpan *mark = hw_chart_header_find (self, x, y);
  const HwProfile *profile = mark != NULL ? self->chart->profile : NULL;
  g_autofree char *name = NULL, *group = NULL, *message = NULL, *when = NULL;
  GString *markup;

  if (mark == NULL)
    return NULL;

  name = hw_text_printable (profile->strings[mark->name]);
  group = hw_text_printable (profile->strings[mark->group]);
  message = hw_text_printable (profile->strings[mark->detail]);
  when = hw_event_dup_when (profile, mark);
  markup = g_string_new (NULL);
  hw_append_markup (markup, "<b>%s</b> <span alpha='70%%'>%s</span>\n%s", name, group, when);
  if (*message != '\0')
    hw_append_markup (markup, "\n%s", message);
  return g_string_free (markup, FALSE);
}

static void
paint_line (cairo_t *cr, const HwPalette *palette, double x, double y, double width, double height)
{
  cairo_set_operator (cr, CAIRO_OPERATOR_DEST_OVER);
  hw_set_source_rgba (cr, &palette->foreground, palette->high_contrast ? 0.3 : 0.09);
  cairo_rectangle (cr, x, y, width, height);
  cairo_fill (cr);
  cairo_set_operator (cr, CAIRO_OPERATOR_OVER);
}

static void
paint_ruler (const HwChartHeader *self, cairo_t *cr, HwLabels *labels, const HwPalette *palette)
{
  gint64 step = hw_ruler_choose_step (hw_viewport_get_length (self->viewport) / self->width *
                                      RULER_STEP_IN_ROWS * self->row_height);

  for (gint64 i = (gint64) ceil (self->viewport.start / (double) step);
       i <= (gint64) self->viewport.end / step; i++) {
    g_autofree char *label = hw_ruler_dup_label (i * step, step);
    double x = get_x (self, i * step);

    paint_line (cr, palette, x, 0, 1, self->room);
    hw_set_source_rgba (cr, &palette->foreground, palette->high_contrast ? 1 : 0.65);
    if (x + 5 + hw_labels_measure (labels, label) < self->width)
      hw_labels_draw_plain (labels, cr, label, x + 5, self->row_height / 2.0, G_MAXINT16);
  }
  paint_line (cr, palette, 0, self->row_height - 1, self->width, 1);
}

/* Of the marks within one pixel, only the first is looked at. */
static void
paint_level (const HwChartHeader *self, cairo_t *cr, HwLabels *labels, const HwPalette *palette,
             guint level)
{
  const HwProfile *profile = self->chart->profile;
  double top = GAP + (level + 1.0) * self->row_height;
  gint64 time = get_time (self, 0);
  const HwSpan *mark;
  double x = 0;

  while ((mark = find_from (self, level, time)) != NULL) {
    double left = fmax (get_x (self, mark->start), x);
    double right = fmax (get_x (self, mark->end), left + 1);
    gboolean is_wide = right - left > 3 * LABEL_INSET;

    if (left >= self->width)
      break;
    hw_set_source_colour (cr,
                          hw_span_is_frame (mark, profile)
                              ? hw_frame_get_colour (mark)
                              : hw_event_get_colour (HW_CATEGORY_MARKS, palette->dark),
                          is_wide ? 0.35 : 0.7);
    cairo_rectangle (cr, left, top, right - left - is_wide, self->row_height - 1);
    cairo_fill (cr);
    if (is_wide) {
      g_autofree char *name = hw_text_printable (profile->strings[mark->name]);

      hw_set_source_rgba (cr, &palette->foreground, 1);
      hw_labels_draw_plain (labels, cr, name, left + LABEL_INSET,
                            top + (self->row_height - 1) / 2.0, right - left - 2 * LABEL_INSET);
    }
    x = right;
    time = MAX (mark->end + 1, get_time (self, x));
  }
}

void
hw_chart_header_paint (const HwChartHeader *self, cairo_t *cr, HwLabels *labels,
                       const HwPalette *palette)
{
  if (self->chart == NULL || hw_viewport_get_length (self->viewport) <= 0)
    return;

  cairo_set_operator (cr, CAIRO_OPERATOR_CLEAR);
  cairo_rectangle (cr, -GAP, 0, self->width + 2 * GAP, hw_chart_header_get_height (self));
  cairo_fill (cr);
  cairo_set_operator (cr, CAIRO_OPERATOR_OVER);

  hw_labels_prepare (labels);
  paint_ruler (self, cr, labels, palette);
  for (guint level = 0; level < count_levels (self); level++)
    paint_level (self, cr, labels, palette, level);
  if (count_levels (self) > 0)
    paint_line (cr, palette, 0, hw_chart_header_get_height (self) - 1, self->width, 1);
}
