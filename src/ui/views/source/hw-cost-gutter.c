#include "config.h"

#include "ui/views/source/hw-cost-gutter.h"

#include "engine/query/hw-text.h"
#include "ui/compat/hw-gutter-lines.h"
#include "ui/views/common/hw-style.h"

#include <glib/gi18n.h>
#include <math.h>

#define PADDING 8

struct _HwCostGutter {
  GtkSourceGutterRendererText parent_instance;

  HwLineCosts *costs;
  HwCoverage *coverage;
  const HwCoverageRow *file; /* of the coverage; NULL to show the costs */
};

G_DEFINE_FINAL_TYPE (HwCostGutter, hw_cost_gutter, GTK_SOURCE_TYPE_GUTTER_RENDERER_TEXT)

static const HwLineCost *
find_cost (HwCostGutter *self, guint32 line)
{
  return self->costs && !self->file ? hw_line_costs_find (self->costs, line) : NULL;
}

/* Returns the costliest range that holds @line and is shown at its first line, or NULL. */
static const HwLineCost *
find_range (HwCostGutter *self, guint32 line)
{
  const HwLineCost *found = NULL;

  for (guint32 i = 0; self->costs && !self->file && i < self->costs->n_lines; i++) {
    const HwLineCost *cost = &self->costs->lines[i];

    if (cost->line > line)
      break;
    if (cost->last_line > cost->line && cost->last_line >= line &&
        (i == 0 || cost[-1].line != cost->line) && (found == NULL || cost->total > found->total))
      found = cost;
  }
  return found;
}

static const HwLineHits *
find_mark (HwCostGutter *self, guint32 line)
{
  return self->file ? hw_coverage_find_mark (self->file, line) : NULL;
}

char *
hw_cost_gutter_dup_text (HwCostGutter *self, guint32 line)
{
  const HwLineCost *cost = find_cost (self, line);
  g_autofree char *amount = NULL;
  g_autofree char *share = NULL;
  g_autofree char *range = NULL;
  const HwLineHits *mark = find_mark (self, line);

  if (mark != NULL) {
    amount = hw_text_count (mark->count, HW_TEXT_LOCAL);
    return mark->count > 0 ? g_strdup_printf ("%s×", amount) : g_strdup (_ ("not run"));
  }
  if (cost == NULL)
    return NULL;
  amount = hw_text_weight (&self->costs->metric, cost->total, HW_TEXT_LOCAL);
  share = hw_text_percent (hw_share (cost->total, self->costs->function_total), HW_TEXT_LOCAL);
  if (cost->last_line > cost->line)
    range = g_strdup_printf ("%u–%u: ", cost->line, cost->last_line);
  return g_strdup_printf ("%s%s %*s%s", range != NULL ? range : "", amount,
                          (int) MAX (6 - g_utf8_strlen (share, -1), 0), "", share);
}

static void
hw_cost_gutter_query_data (GtkSourceGutterRenderer *renderer, GtkSourceGutterLines *lines,
                           guint line)
{
  g_autofree char *text = hw_cost_gutter_dup_text (HW_COST_GUTTER (renderer), line + 1);
  g_autofree char *markup = NULL;

  /* The scheme's colour for line numbers is too faint to read on a bar. */
  if (text != NULL)
    markup = g_markup_printf_escaped (
        "<span color='%s'>%s</span>",
        hw_palette_of (GTK_WIDGET (renderer)).dark ? "#ffffff" : "#241f31", text);
  gtk_source_gutter_renderer_text_set_markup (GTK_SOURCE_GUTTER_RENDERER_TEXT (renderer),
                                              markup ? markup : "", -1);
}

/* A range's bar is as tall as its lines. */
static void
draw_bar (HwCostGutter *self, GtkSnapshot *snapshot, const HwLineCost *cost, double y,
          double height)
{
  for (guint i = 0; cost != NULL && i < 2; i++) {
    double share = fabs (hw_share (i ? cost->self : cost->total, self->costs->function_total));
    double width = ceil (fmin (share, 1) * gtk_widget_get_width (GTK_WIDGET (self)));

    gtk_snapshot_append_color (snapshot, &(GdkRGBA){ 1, 0.47F, 0, 0.28F },
                               &GRAPHENE_RECT_INIT (0, y, width, height));
  }
}

/* The line's own weight is a darker part of the bar of its total. */
static void
hw_cost_gutter_snapshot_line (GtkSourceGutterRenderer *renderer, GtkSnapshot *snapshot,
                              GtkSourceGutterLines *lines, guint line)
{
  HwCostGutter *self = HW_COST_GUTTER (renderer);
  const HwLineCost *cost = find_cost (self, line + 1);
  const HwLineHits *mark = find_mark (self, line + 1);
  const HwLineCost *range = find_range (self, line + 1);
  double y;
  double height;

  if (cost == NULL && range == NULL && mark == NULL)
    return;

  hw_gutter_lines_get_extent (lines, line, &y, &height);
  if (mark != NULL)
    gtk_snapshot_append_color (
        snapshot,
        mark->count > 0 ? &(GdkRGBA){ 0.18F, 0.76F, 0.49F, 0.3F }
                        : &(GdkRGBA){ 0.88F, 0.11F, 0.14F, 0.35F },
        &GRAPHENE_RECT_INIT (0, y, gtk_widget_get_width (GTK_WIDGET (self)), height));
  draw_bar (self, snapshot, cost, y, height);
  draw_bar (self, snapshot, range != cost ? range : NULL, y, height);
  GTK_SOURCE_GUTTER_RENDERER_CLASS (hw_cost_gutter_parent_class)
      ->snapshot_line (renderer, snapshot, lines, line);
}

static void
hw_cost_gutter_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                        int *natural, int *minimum_baseline, int *natural_baseline)
{
  HwCostGutter *self = HW_COST_GUTTER (widget);
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, "0");
  guint32 n_lines = self->costs ? self->costs->n_lines : 0;
  glong longest = 0;
  int digit;

  for (guint32 i = 0; i < (self->file ? self->file->n_marks : n_lines); i++) {
    g_autofree char *text = hw_cost_gutter_dup_text (self, self->file ? self->file->marks[i].line
                                                                      : self->costs->lines[i].line);

    longest = MAX (longest, g_utf8_strlen (text, -1));
  }
  pango_layout_get_pixel_size (layout, &digit, NULL);
  *minimum = *natural =
      orientation == GTK_ORIENTATION_HORIZONTAL ? (int) longest * digit + 2 * PADDING : 0;
}

static void
describe_cost (HwCostGutter *self, const HwLineCost *cost, GString *text)
{
  g_autofree char *total =
      hw_dup_cost (&self->costs->metric, cost->total, self->costs->function_total);
  g_autofree char *own =
      hw_dup_cost (&self->costs->metric, cost->self, self->costs->function_total);

  if (cost->last_line > cost->line)
    g_string_append_printf (text, _ ("Lines %u–%u, which the runtime does not tell apart\n"),
                            cost->line, cost->last_line);
  else
    g_string_append_printf (text, _ ("Line %u\n"), cost->line);
  g_string_append_printf (text, _ ("Total: %s\nSelf: %s\n"), total, own);
}

static gboolean
hw_cost_gutter_query_tooltip (GtkWidget *widget, int x, int y, gboolean keyboard,
                              GtkTooltip *tooltip)
{
  HwCostGutter *self = HW_COST_GUTTER (widget);
  GtkTextView *view =
      GTK_TEXT_VIEW (gtk_source_gutter_renderer_get_view (GTK_SOURCE_GUTTER_RENDERER (self)));
  g_autoptr (GString) text = g_string_new (NULL);
  GtkTextIter iter;
  guint32 line;

  gtk_text_view_window_to_buffer_coords (view, GTK_TEXT_WINDOW_LEFT, x, y, NULL, &y);
  gtk_text_view_get_line_at_y (view, &iter, y, NULL);
  line = gtk_text_iter_get_line (&iter) + 1;
  for (guint32 i = 0; self->costs && !self->file && i < self->costs->n_lines; i++) {
    if (self->costs->lines[i].line <= line && line <= self->costs->lines[i].last_line)
      describe_cost (self, &self->costs->lines[i], text);
  }
  if (text->len == 0)
    return FALSE;

  gtk_tooltip_set_text (tooltip,
                        g_string_append (text, _ ("Shares are of the function’s total"))->str);
  return TRUE;
}

static void
hw_cost_gutter_finalize (GObject *object)
{
  g_clear_pointer (&HW_COST_GUTTER (object)->costs, hw_line_costs_unref);
  g_clear_pointer (&HW_COST_GUTTER (object)->coverage, hw_coverage_unref);
  G_OBJECT_CLASS (hw_cost_gutter_parent_class)->finalize (object);
}

static void
hw_cost_gutter_class_init (HwCostGutterClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = hw_cost_gutter_finalize;
  GTK_WIDGET_CLASS (klass)->measure = hw_cost_gutter_measure;
  GTK_WIDGET_CLASS (klass)->query_tooltip = hw_cost_gutter_query_tooltip;
  GTK_SOURCE_GUTTER_RENDERER_CLASS (klass)->query_data = hw_cost_gutter_query_data;
  GTK_SOURCE_GUTTER_RENDERER_CLASS (klass)->snapshot_line = hw_cost_gutter_snapshot_line;
}

static void
hw_cost_gutter_init (HwCostGutter *self)
{
  g_object_set (self, "xalign", 1.0F, "yalign", 0.5F, "xpad", PADDING, "has-tooltip", TRUE, NULL);
}

void
hw_cost_gutter_set_costs (HwCostGutter *self, HwLineCosts *costs)
{
  if (costs == self->costs)
    return;
  g_clear_pointer (&self->costs, hw_line_costs_unref);
  self->costs = costs ? hw_line_costs_ref (costs) : NULL;
  gtk_widget_queue_resize (GTK_WIDGET (self));
}

void
hw_cost_gutter_set_marks (HwCostGutter *self, HwCoverage *coverage, const HwCoverageRow *file)
{
  if (file == self->file)
    return;
  g_clear_pointer (&self->coverage, hw_coverage_unref);
  self->coverage = file ? hw_coverage_ref (coverage) : NULL;
  self->file = file;
  gtk_widget_queue_resize (GTK_WIDGET (self));
}
