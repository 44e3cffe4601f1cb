#include "ui/views/flame/hw-flame-scroll.h"

void
hw_flame_scroll_update_axis (const HwFlameView *view, gboolean show_all, gboolean animate)
{
  HwViewport old = hw_canvas_get_bounds (view->canvas);
  HwViewport shown = hw_canvas_get_target (view->canvas);
  HwViewport bounds = { 0, 1 };

  show_all |= hw_viewport_get_length (shown) >= hw_viewport_get_length (old);
  if (view->tree != NULL) {
    bounds = hw_flame_layout_get_extent (view->tree, hw_analysis_get_zoom (view->analysis));
    shown = (HwViewport){ hw_viewport_from_x (bounds, 1, hw_viewport_to_x (old, 1, shown.start)),
                          hw_viewport_from_x (bounds, 1, hw_viewport_to_x (old, 1, shown.end)) };
  }
  hw_canvas_set_axis (view->canvas, bounds, HW_FLAME_SHORTEST_SHARE, show_all ? bounds : shown,
                      animate);
}

void
hw_flame_scroll_to_box (const HwFlameView *view, const HwFlameBox *box)
{
  const HwCallTree *tree = view->tree;
  guint32 zoom = hw_analysis_get_zoom (view->analysis);
  HwViewport shown;

  /* Zoom out to the nearest frame that holds both. */
  if (tree != NULL &&
      (box->node > zoom || box->node + hw_call_tree_get (tree, box->node).size <= zoom)) {
    while (box->node < zoom || box->node >= zoom + hw_call_tree_get (tree, zoom).size)
      zoom = hw_call_tree_get (tree, zoom).parent;
    if (zoom != hw_analysis_get_zoom (view->analysis))
      hw_analysis_set_zoom (view->analysis, zoom);
  }

  shown =
      hw_viewport_reveal (hw_canvas_get_target (view->canvas), hw_flame_box_get_extent (box, tree));
  if (shown.start != hw_canvas_get_target (view->canvas).start)
    hw_canvas_move_to (view->canvas, shown, TRUE);
  hw_canvas_scroll_to (view->canvas, box->row * view->row_height,
                       (box->row + 1.0) * view->row_height + view->padding);
}

void
hw_flame_scroll_to_match (const HwFlameView *view)
{
  const HwMatches *matches = hw_analysis_get_matches (view->analysis);
  HwFlameBox box = { .node = HW_NONE };

  if (view->chart != NULL) {
    box.bar = hw_flame_layout_find_match (view->chart, matches, &box.row);
  } else if (matches->n_nodes > 0) {
    box.node = hw_matches_find_heaviest (matches, hw_analysis_get_zoom (view->analysis));
    box.row = hw_call_tree_get (matches->tree, box.node).depth;
  }
  if (hw_flame_box_is_frame (&box))
    hw_flame_scroll_to_box (view, &box);
}

void
hw_flame_scroll_to_hot_frames (const HwFlameView *view, HwQuery **placed)
{
  const HwQuery *query = hw_analysis_get_query (view->analysis);
  const HwCallTree *tree = view->tree;
  guint32 selected = hw_analysis_get_selected_node (view->analysis);
  gboolean is_new = *placed == NULL || !hw_query_equal (*placed, query);
  HwFlameRows rows = { 0, 0 };
  double x, y;

  if (tree == NULL || hw_call_tree_get (tree, 0).total <= 0 ||
      hw_analysis_get_search (view->analysis) != NULL)
    return;
  if (!is_new &&
      (!hw_canvas_is_at_home (view->canvas) || hw_canvas_get_pointer (view->canvas, &x, &y)))
    return;

  hw_query_free (*placed);
  *placed = hw_query_copy (query);
  if (selected != HW_NONE)
    rows.first = rows.last = hw_call_tree_get (tree, selected).depth;
  else if (!tree->inverted)
    rows = hw_flame_layout_find_hot_rows (tree);
  hw_canvas_set_home (view->canvas, rows.first * view->row_height,
                      (rows.last + 2.0) * view->row_height + view->padding);
}
