#include "config.h"

#include "ui/views/flame/hw-flame-graph.h"

#include "ui/analysis/hw-analysis-watch.h"
#include "ui/views/common/hw-menu.h"
#include "ui/views/flame/hw-chart-axis.h"
#include "ui/views/flame/hw-chart-header.h"
#include "ui/views/flame/hw-flame-painter.h"
#include "ui/views/flame/hw-flame-scroll.h"
#include "ui/views/flame/hw-flame-text.h"

#include <glib/gi18n.h>
#include <math.h>

#define MARGIN 6

struct _HwFlameGraph {
  HwCanvas parent_instance;

  HwAnalysis *analysis;
  HwFlamePainter *painter;
  HwLabels *labels; /* for the header */
  const char *menu;
  gboolean by_time;
  gboolean icicle;
  HwQuery *placed; /* the query whose hot frames were last brought into view */
  gboolean seeks;  /* a new search's match is still to be shown */

  /* The selected bar of a chart. Its time and level still find it in the next chart. */
  gint64 bar_time;
  guint32 bar_level;
};

G_DEFINE_FINAL_TYPE (HwFlameGraph, hw_flame_graph, HW_TYPE_CANVAS)

static HwFlameChart *
get_chart (HwFlameGraph *self)
{
  return self->by_time ? hw_analysis_get_chart (self->analysis) : NULL;
}

static HwCallTree *
get_tree (HwFlameGraph *self)
{
  return self->by_time ? NULL : hw_analysis_get_tree (self->analysis);
}

static HwProfile *
get_profile (HwFlameGraph *self)
{
  if (get_chart (self) != NULL)
    return get_chart (self)->profile;
  return get_tree (self) ? get_tree (self)->profile : NULL;
}

static int
get_row_height (HwFlameGraph *self)
{
  return hw_flame_painter_get_row_height (self->painter);
}

static double
get_width (HwFlameGraph *self)
{
  return fmax (gtk_widget_get_width (GTK_WIDGET (self)) - 2 * MARGIN, 1);
}

static HwChartHeader
get_header (HwFlameGraph *self)
{
  return (HwChartHeader){ get_chart (self), hw_canvas_get_viewport (HW_CANVAS (self)),
                          get_width (self), get_row_height (self),
                          gtk_widget_get_height (GTK_WIDGET (self)) };
}

static int
get_header_height (HwFlameGraph *self)
{
  HwChartHeader header = get_header (self);

  return hw_chart_header_get_height (&header);
}

static guint32
lay_out (HwFlameGraph *self, const HwFlameWindow *window, GArray *boxes)
{
  if (get_chart (self) != NULL)
    return hw_flame_layout_chart (get_chart (self), window, boxes);
  return get_tree (self) ? hw_flame_layout_tree (get_tree (self), window, boxes) : 0;
}

/* The distance of @y from the root's outer edge. */
static double
get_distance (HwFlameGraph *self, double y)
{
  y = self->icicle ? y - get_header_height (self) : gtk_widget_get_height (GTK_WIDGET (self)) - y;
  return y - MARGIN + hw_canvas_get_offset (HW_CANVAS (self));
}

static GArray *
lay_out_view (HwFlameGraph *self)
{
  GArray *boxes = g_array_new (FALSE, FALSE, sizeof (HwFlameBox));
  double offset = hw_canvas_get_offset (HW_CANVAS (self));
  HwFlameWindow window = {
    hw_canvas_get_viewport (HW_CANVAS (self)),
    get_width (self),
    (guint32) (fmax (offset - MARGIN, 0) / get_row_height (self)),
    (guint32) ((offset + gtk_widget_get_height (GTK_WIDGET (self))) / get_row_height (self)),
  };

  lay_out (self, &window, boxes);
  return boxes;
}

static const HwFlameBox *
find_box (HwFlameGraph *self, const GArray *boxes, double x, double y)
{
  double row = get_distance (self, y) / get_row_height (self);

  if (row < 0 || y < get_header_height (self))
    return NULL;
  return hw_flame_layout_find (boxes, x - MARGIN, (guint32) row);
}

/* Fills in all but the edges. */
static gboolean
get_selected (HwFlameGraph *self, HwFlameBox *box)
{
  const HwKey *key = hw_analysis_get_selection (self->analysis);
  guint32 node = hw_analysis_get_selected_node (self->analysis);
  const HwFlameChart *chart = get_chart (self);
  const HwCallTree *tree = get_tree (self);

  if (tree != NULL && node != HW_NONE) {
    *box = (HwFlameBox){ 0,
                         0,
                         hw_call_tree_get (tree, node).depth,
                         node,
                         NULL,
                         hw_call_tree_get (tree, node).item,
                         hw_call_tree_get (tree, node).inlined };
    return TRUE;
  }
  if (chart != NULL && key != NULL && self->bar_level < chart->n_levels) {
    const HwBar *bar = hw_flame_chart_find (chart, self->bar_level, self->bar_time);

    if (bar != NULL && hw_key_matches (key, chart->profile, bar->item)) {
      *box = (HwFlameBox){ 0, 0, self->bar_level, HW_NONE, bar, bar->item };
      return TRUE;
    }
  }
  return FALSE;
}

static HwFlameScene
make_scene (HwFlameGraph *self, double height, double offset)
{
  const HwCallTree *tree = get_tree (self);

  return (HwFlameScene){
    .profile = get_profile (self),
    .diff = tree ? hw_analysis_get_diff (self->analysis) : NULL,
    .search = hw_analysis_get_search (self->analysis),
    .scheme = hw_style_get_scheme (self->analysis),
    .palette = hw_palette_of (GTK_WIDGET (self)),
    .base = self->icicle ? MARGIN - offset : height - MARGIN + offset,
    .upward = !self->icicle,
    .zoom_row = tree ? hw_call_tree_get (tree, hw_analysis_get_zoom (self->analysis)).depth : 0,
  };
}

static void
hw_flame_graph_draw (HwCanvas *canvas, cairo_t *cr)
{
  HwFlameGraph *self = HW_FLAME_GRAPH (canvas);
  g_autoptr (GArray) boxes = lay_out_view (self);
  HwFlameScene scene =
      make_scene (self, gtk_widget_get_height (GTK_WIDGET (self)), hw_canvas_get_offset (canvas));
  HwFlameBox selected;
  HwChartHeader header = get_header (self);
  double x;
  double y;

  if (scene.profile == NULL)
    return;
  if (hw_canvas_get_pointer (canvas, &x, &y))
    scene.hovered = find_box (self, boxes, x, y);

  /* Placed by itself, so that it is marked even if it is too narrow to be drawn. */
  if (get_selected (self, &selected)) {
    HwViewport extent = hw_flame_box_get_extent (&selected, get_tree (self));
    HwViewport viewport = hw_canvas_get_viewport (canvas);

    selected.left = fmax (hw_viewport_to_x (viewport, get_width (self), extent.start), 0);
    selected.right =
        fmin (hw_viewport_to_x (viewport, get_width (self), extent.end), get_width (self));
    if (selected.right - selected.left > 1e-6)
      scene.selected = &selected;
  }
  cairo_translate (cr, MARGIN, 0);
  scene.base += self->icicle ? get_header_height (self) : 0;
  hw_flame_painter_paint (self->painter, cr, &scene, boxes);
  hw_chart_header_paint (&header, cr, self->labels, &scene.palette);
}

static void
update_height (HwCanvas *canvas)
{
  HwFlameGraph *self = HW_FLAME_GRAPH (canvas);
  HwFlameWindow window = { hw_canvas_get_target (canvas), get_width (self), 0, HW_NONE };
  guint32 n_rows = lay_out (self, &window, NULL);
  HwFlameBox selected;

  if (get_selected (self, &selected))
    n_rows = MAX (n_rows, selected.row + 1);
  hw_canvas_set_content (
      canvas, (n_rows + 1.0) * get_row_height (self) + 2 * MARGIN + get_header_height (self),
      !self->icicle);
}

static void
hw_flame_graph_moved (HwCanvas *canvas)
{
  if (get_chart (HW_FLAME_GRAPH (canvas)) != NULL)
    hw_chart_axis_share_zoom (canvas, HW_FLAME_GRAPH (canvas)->analysis);
  update_height (canvas);
}

static void
expose_selection (HwFlameGraph *self)
{
  g_autofree char *name = NULL;
  g_autofree char *value = NULL;
  HwFlameBox box;

  if (get_selected (self, &box)) {
    name = hw_dup_label (get_profile (self), box.item);
    value = hw_flame_dup_value (self->analysis, &box);
  }
  hw_canvas_expose_selection (HW_CANVAS (self), name ? name : _ ("Flame Graph"),
                              value ? value : _ ("Nothing selected"));
}

static HwFlameView
get_view (HwFlameGraph *self)
{
  return (HwFlameView){
    .canvas = HW_CANVAS (self),
    .analysis = self->analysis,
    .tree = get_tree (self),
    .chart = get_chart (self),
    .row_height = get_row_height (self),
    .padding = 2 * MARGIN + get_header_height (self),
  };
}

static void
analysis_changed (GtkWidget *widget, HwParts changed)
{
  HwFlameGraph *self = HW_FLAME_GRAPH (widget);
  gboolean by_time = hw_analysis_get_flag (self->analysis, "by-time");
  gboolean switched = by_time != self->by_time;
  gboolean zoomed = !by_time && (changed & HW_PART_ZOOM);
  HwFlameBox selected;
  HwFlameView view;

  self->by_time = by_time;
  self->icicle = hw_analysis_get_flag (self->analysis, "icicle");
  view = get_view (self);
  if (view.chart != NULL)
    hw_chart_axis_update (HW_CANVAS (self), self->analysis);
  else if (switched || zoomed || (changed & (HW_PART_TREE | HW_PART_CHART)))
    hw_flame_scroll_update_axis (&view, switched || zoomed, zoomed && changed == HW_PART_ZOOM);
  update_height (HW_CANVAS (self));
  if (switched) {
    g_clear_pointer (&self->placed, hw_query_free);
    hw_canvas_scroll_to (HW_CANVAS (self), 0, 0);
  }
  if ((switched || (changed & HW_PART_TREE)) &&
      hw_analysis_is_current (self->analysis, HW_PART_TREE))
    hw_flame_scroll_to_hot_frames (&view, &self->placed);
  if ((changed & HW_PART_SELECTION) && get_selected (self, &selected))
    hw_flame_scroll_to_box (&view, &selected);
  if (changed & HW_PART_SEARCH)
    self->seeks = TRUE;
  if (self->seeks && hw_analysis_get_matches (self->analysis) != NULL &&
      hw_analysis_is_current (self->analysis,
                              by_time ? HW_PART_CHART | HW_PART_TREE : HW_PART_TREE) &&
      get_profile (self) != NULL) {
    self->seeks = FALSE;
    hw_flame_scroll_to_match (&view);
  }
  expose_selection (self);
}

static void
select_box (HwFlameGraph *self, const HwFlameBox *box)
{
  if (box != NULL && box->bar != NULL) {
    self->bar_time = box->bar->start;
    self->bar_level = box->row;
    hw_analysis_select_item (self->analysis, get_profile (self), box->item);
  } else {
    hw_analysis_select_node (self->analysis, box ? box->node : HW_NONE);
  }
}

static void
zoom_to_box (HwFlameGraph *self, const HwFlameBox *box)
{
  if (box->node != HW_NONE)
    hw_analysis_set_zoom (self->analysis, box->node);
  else
    hw_canvas_move_to (HW_CANVAS (self), hw_flame_box_get_extent (box, get_tree (self)), TRUE);
}

static void
hw_flame_graph_click (HwCanvas *canvas, double x, double y, int n_clicks, GdkModifierType modifiers)
{
  HwFlameGraph *self = HW_FLAME_GRAPH (canvas);
  g_autoptr (GArray) boxes = lay_out_view (self);
  const HwFlameBox *box = find_box (self, boxes, x, y);
  HwChartHeader header = get_header (self);
  const HwSpan *mark = hw_chart_header_find (&header, x - MARGIN, y);

  if (y < get_header_height (self)) {
    if (mark != NULL && mark->end > mark->start && n_clicks == 1)
      hw_analysis_set_query (self->analysis,
                             hw_span_narrow_query (mark, hw_analysis_get_query (self->analysis)));
  } else if (n_clicks == 2) {
    gtk_widget_activate_action (GTK_WIDGET (self), "view.show-source", NULL);
  } else if (box != NULL && !hw_flame_box_is_frame (box)) {
    hw_canvas_move_to (
        canvas,
        hw_viewport_zoom (hw_canvas_get_target (canvas), hw_canvas_get_bounds (canvas),
                          (x - MARGIN) / get_width (self), 8, HW_FLAME_SHORTEST_SHARE),
        TRUE);
  } else {
    select_box (self, box);
    if (box != NULL && !(modifiers & GDK_CONTROL_MASK))
      zoom_to_box (self, box);
  }
}

static char *
hw_flame_graph_describe (HwCanvas *canvas, double x, double y)
{
  HwFlameGraph *self = HW_FLAME_GRAPH (canvas);
  g_autoptr (GArray) boxes = lay_out_view (self);
  const HwFlameBox *box = find_box (self, boxes, x, y);
  HwChartHeader header = get_header (self);

  return box ? hw_flame_dup_tooltip (self->analysis, box)
             : hw_chart_header_describe (&header, x - MARGIN, y);
}

static double
get_row_top (HwFlameGraph *self, guint32 row)
{
  double distance = (double) row * get_row_height (self) - get_distance (self, 0);

  return self->icicle ? distance : -distance - get_row_height (self);
}

static void
hw_flame_graph_show_menu (HwCanvas *canvas, double x, double y)
{
  HwFlameGraph *self = HW_FLAME_GRAPH (canvas);
  g_autoptr (GArray) boxes = lay_out_view (self);
  HwFlameBox box;

  if (x >= 0) {
    select_box (self, find_box (self, boxes, x, y));
  } else {
    x = get_width (self) / 2;
    y = get_selected (self, &box) ? get_row_top (self, box.row) + get_row_height (self) : 0;
  }
  hw_menu_popup (GTK_WIDGET (self), self->menu, x, y);
}

static void
walk (HwFlameGraph *self, HwFlameStep step)
{
  HwViewport view = hw_canvas_get_target (HW_CANVAS (self));
  const HwFlameChart *chart = get_chart (self);
  const HwCallTree *tree = get_tree (self);
  HwFlameBox box = { .node = HW_NONE };
  gboolean has_box = get_selected (self, &box);

  if (tree != NULL) {
    guint32 zoom = hw_analysis_get_zoom (self->analysis);
    double pixel = hw_viewport_get_length (view) * (double) hw_call_tree_get (tree, 0).total /
                   get_width (self);

    box.node = hw_flame_layout_step (tree, zoom, has_box ? box.node : zoom,
                                     has_box ? step : HW_FLAME_STEP_CHILD, (gint64) pixel);
    if (box.node != 0)
      select_box (self, &box);
  } else if (chart != NULL && chart->n_levels > 0) {
    guint32 n_bars = 1;

    box.bar = has_box
                  ? hw_flame_layout_step_bar (chart, box.bar, &box.row, step)
                  : hw_flame_chart_get_bars (chart, 0, (gint64) view.start, HW_TIME_MAX, &n_bars);
    if (n_bars > 0) {
      box.item = box.bar->item;
      select_box (self, &box);
    }
  }
}

static gboolean
go_back (HwFlameGraph *self)
{
  HwCanvas *canvas = HW_CANVAS (self);
  guint32 zoom = hw_analysis_get_zoom (self->analysis);

  if (hw_viewport_get_length (hw_canvas_get_target (canvas)) <
      hw_viewport_get_length (hw_canvas_get_bounds (canvas)))
    hw_canvas_move_to (canvas, hw_canvas_get_bounds (canvas), TRUE);
  else if (get_tree (self) != NULL && zoom != 0) {
    const HwCallTree *tree = get_tree (self);
    gint64 total = hw_call_tree_get (tree, zoom).total;

    /* A caller of the same width would look as if the key did nothing. */
    while (zoom != 0 && hw_call_tree_get (tree, zoom).total == total)
      zoom = hw_call_tree_get (tree, zoom).parent;
    hw_analysis_set_zoom (self->analysis, zoom);
  } else if (hw_analysis_get_selection (self->analysis) != NULL)
    select_box (self, NULL);
  else
    return FALSE;
  return TRUE;
}

static gboolean
hw_flame_graph_key (HwCanvas *canvas, guint keyval, GdkModifierType modifiers)
{
  HwFlameGraph *self = HW_FLAME_GRAPH (canvas);
  HwFlameBox box;

  switch (keyval) {
  case GDK_KEY_Up:
  case GDK_KEY_Down:
    walk (self,
          (keyval == GDK_KEY_Up) == self->icicle ? HW_FLAME_STEP_PARENT : HW_FLAME_STEP_CHILD);
    return TRUE;
  case GDK_KEY_Left:
  case GDK_KEY_Right:
    if (modifiers & GDK_SHIFT_MASK)
      return FALSE;
    walk (self, keyval == GDK_KEY_Left ? HW_FLAME_STEP_LEFT : HW_FLAME_STEP_RIGHT);
    return TRUE;
  case GDK_KEY_Return:
  case GDK_KEY_KP_Enter:
  case GDK_KEY_space:
    if (get_selected (self, &box))
      zoom_to_box (self, &box);
    return TRUE;
  case GDK_KEY_Escape:
  case GDK_KEY_BackSpace:
    return go_back (self);
  case GDK_KEY_0:
  case GDK_KEY_KP_0:
    if (get_tree (self) == NULL)
      return FALSE;
    hw_analysis_set_zoom (self->analysis, 0);
    return TRUE;
  case GDK_KEY_c:
    return (modifiers & GDK_CONTROL_MASK) &&
           gtk_widget_activate_action (GTK_WIDGET (self), "view.copy-stack", NULL);
  default:
    return FALSE;
  }
}

static void
hw_flame_graph_finalize (GObject *object)
{
  hw_flame_painter_free (HW_FLAME_GRAPH (object)->painter);
  hw_labels_free (HW_FLAME_GRAPH (object)->labels);
  hw_query_free (HW_FLAME_GRAPH (object)->placed);
  G_OBJECT_CLASS (hw_flame_graph_parent_class)->finalize (object);
}

static void
hw_flame_graph_class_init (HwFlameGraphClass *klass)
{
  HwCanvasClass *canvas_class = HW_CANVAS_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hw_flame_graph_finalize;
  canvas_class->draw = hw_flame_graph_draw;
  canvas_class->resized = update_height;
  canvas_class->moved = hw_flame_graph_moved;
  canvas_class->click = hw_flame_graph_click;
  canvas_class->describe = hw_flame_graph_describe;
  canvas_class->show_menu = hw_flame_graph_show_menu;
  canvas_class->key = hw_flame_graph_key;
}

static void
hw_flame_graph_init (HwFlameGraph *self)
{
  self->painter = hw_flame_painter_new (gtk_widget_get_pango_context (GTK_WIDGET (self)));
  self->labels = hw_labels_new (gtk_widget_get_pango_context (GTK_WIDGET (self)));
  self->menu = "frame_menu";
  hw_canvas_set_gutter (HW_CANVAS (self), MARGIN);
  gtk_accessible_update_property (
      GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
      _ ("Flame graph. The arrow keys select a frame, and Enter zooms to it."), -1);
  g_signal_connect_swapped (self, "unmap", G_CALLBACK (hw_flame_painter_forget), self->painter);
}

GtkWidget *
hw_flame_graph_new (HwAnalysis *analysis)
{
  HwFlameGraph *self = g_object_new (HW_TYPE_FLAME_GRAPH, NULL);

  self->analysis = analysis;
  hw_analysis_watch (analysis, GTK_WIDGET (self),
                     HW_PART_TREE | HW_PART_CHART | HW_PART_SELECTION | HW_PART_ZOOM |
                         HW_PART_SEARCH | HW_PART_OPTIONS | HW_PART_STYLE,
                     analysis_changed);
  return GTK_WIDGET (self);
}

void
hw_flame_graph_set_menu (HwFlameGraph *self, const char *name)
{
  self->menu = name;
}

gboolean
hw_flame_graph_locate (HwFlameGraph *self, const char *name, graphene_rect_t *area)
{
  g_autoptr (GArray) boxes = lay_out_view (self);
  double widest = 0;

  for (guint i = 0; i < boxes->len; i++) {
    const HwFlameBox *box = &g_array_index (boxes, HwFlameBox, i);

    if (hw_flame_box_is_frame (box) && box->right - box->left > widest &&
        g_str_equal (hw_item_get_name (get_profile (self), box->item), name)) {
      graphene_rect_init (area, (float) (box->left + MARGIN), (float) get_row_top (self, box->row),
                          (float) (box->right - box->left), (float) get_row_height (self));
      widest = box->right - box->left;
    }
  }
  return widest > 0;
}

HwFlameImage *
hw_flame_graph_capture (HwFlameGraph *self, GError **error)
{
  HwFlameScene scene;

  /* While another page is shown, nothing has kept this one up to date. */
  analysis_changed (GTK_WIDGET (self), HW_PART_TREE);
  scene = make_scene (self, 0, 0);
  return hw_flame_image_new (get_tree (self), get_chart (self),
                             hw_canvas_get_target (HW_CANVAS (self)), &scene,
                             gtk_widget_get_pango_context (GTK_WIDGET (self)), error);
}
