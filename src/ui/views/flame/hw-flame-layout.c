#include "ui/views/flame/hw-flame-layout.h"

#include <math.h>

/* The search for hot rows takes a frame under one of so many parts of the whole as a leaf. */
#define HOT_PARTS 200

/* A node whose children are still to be placed, and its edges in pixels. */
typedef struct {
  guint32 node;
  double left;
  double right;
} Parent;

static void
add_box (GArray *boxes, const HwFlameWindow *window, HwFlameBox box)
{
  box.left = fmax (box.left, 0);
  box.right = fmin (box.right, window->width);
  if (boxes != NULL && box.row >= window->first_row && box.right > box.left)
    g_array_append_val (boxes, box);
}

static void
add_dust (GArray *boxes, const HwFlameWindow *window, guint32 row, double left, double right)
{
  if (right - left >= HW_FLAME_NARROWEST)
    add_box (boxes, window, (HwFlameBox){ left, right, row, HW_NONE });
}

/* With negative weights, children can outweigh their parent. They are cut at its edge. */
static void
place_children (const HwCallTree *tree, const HwFlameWindow *window, Parent parent, double scale,
                GArray *boxes, GArray *parents)
{
  guint32 end = parent.node + hw_call_tree_get (tree, parent.node).size;
  guint32 row = hw_call_tree_get (tree, parent.node).depth + 1;
  double limit = fmin (parent.right, window->width);
  double x = parent.left;
  double dust = x;

  for (guint32 c = parent.node + 1; c < end && x < limit; c += hw_call_tree_get (tree, c).size) {
    Parent child = { c, x, x + (double) MAX (hw_call_tree_get (tree, c).total, 0) * scale };

    child.right = MIN (child.right, parent.right);
    x = child.right;
    if (child.right - child.left < HW_FLAME_NARROWEST)
      continue;
    add_dust (boxes, window, row, dust, child.left);
    dust = x;
    if (child.right > 0)
      g_array_append_val (parents, child);
  }
  add_dust (boxes, window, row, dust, x);
}

guint32
hw_flame_layout_tree (const HwCallTree *tree, const HwFlameWindow *window, GArray *boxes)
{
  g_autoptr (GArray) parents = g_array_new (FALSE, FALSE, sizeof (Parent));
  Parent root = { 0, hw_viewport_to_x (window->viewport, window->width, 0),
                  hw_viewport_to_x (window->viewport, window->width, 1) };
  guint32 n_rows = 0;

  if (hw_call_tree_get (tree, 0).total <= 0)
    return 0;

  g_array_append_val (parents, root);
  while (parents->len > 0) {
    Parent next = g_array_index (parents, Parent, parents->len - 1);
    HwNode node = hw_call_tree_get (tree, next.node);

    g_array_set_size (parents, parents->len - 1);
    add_box (boxes, window,
             (HwFlameBox){ next.left, next.right, node.depth, next.node, NULL, node.item,
                           node.inlined });
    n_rows = MAX (n_rows, node.depth + 1);
    if (node.depth < window->last_row && node.size > 1)
      place_children (tree, window, next,
                      (root.right - root.left) / (double) hw_call_tree_get (tree, 0).total, boxes,
                      parents);
  }
  return n_rows;
}

/* Returns the first of @bars after @first that ends after @time. It is mostly near. */
static guint32
skip_bars (const HwBar *bars, guint32 n_bars, guint32 first, gint64 time)
{
  guint32 step = 1;

  while (first + step < n_bars && bars[first + step].end <= time) {
    first += step;
    step *= 2;
  }
  for (step /= 2; step > 0; step /= 2) {
    if (first + step < n_bars && bars[first + step].end <= time)
      first += step;
  }
  return first + 1;
}

static void
place_bars (const HwBar *bars, guint32 n_bars, const HwFlameWindow *window, guint32 row,
            GArray *boxes)
{
  double dust_left = 0;
  double dust_right = 0;

  for (guint32 i = 0; i < n_bars;) {
    double left = hw_viewport_to_x (window->viewport, window->width, (double) bars[i].start);
    double right = hw_viewport_to_x (window->viewport, window->width, (double) bars[i].end);
    gboolean is_wide = right - left >= HW_FLAME_NARROWEST;

    if (is_wide || left > dust_right + HW_FLAME_NARROWEST) {
      add_dust (boxes, window, row, dust_left, fmin (dust_right, left));
      dust_left = dust_right = is_wide ? right : left;
    }
    if (is_wide) {
      add_box (boxes, window, (HwFlameBox){ left, right, row, HW_NONE, &bars[i], bars[i].item });
      i++;
    } else {
      dust_right = left + HW_FLAME_NARROWEST * 1.001;
      i = skip_bars (bars, n_bars, i,
                     (gint64) hw_viewport_from_x (window->viewport, window->width, dust_right));
    }
  }
  add_dust (boxes, window, row, dust_left, dust_right);
}

guint32
hw_flame_layout_chart (const HwFlameChart *chart, const HwFlameWindow *window, GArray *boxes)
{
  guint32 row = window->first_row;

  for (; row < chart->n_levels && row <= window->last_row; row++) {
    guint32 n_bars;
    const HwBar *bars = hw_flame_chart_get_bars (chart, row, (gint64) window->viewport.start,
                                                 (gint64) ceil (window->viewport.end), &n_bars);

    if (n_bars == 0)
      break;
    if (boxes != NULL)
      place_bars (bars, n_bars, window, row, boxes);
  }
  return row;
}

const HwFlameBox *
hw_flame_layout_find (const GArray *boxes, double x, guint32 row)
{
  for (guint i = 0; i < boxes->len; i++) {
    const HwFlameBox *box = &g_array_index (boxes, HwFlameBox, i);

    if (box->row == row && box->left <= x && x < box->right)
      return box;
  }
  return NULL;
}

HwViewport
hw_flame_layout_get_extent (const HwCallTree *tree, guint32 node)
{
  double whole = (double) hw_call_tree_get (tree, 0).total;
  HwViewport extent = { 0, whole };

  if (whole <= 0)
    return (HwViewport){ 0, 1 };

  for (guint32 at = 0; at != node;) {
    for (at++; at + hw_call_tree_get (tree, at).size <= node;
         at += hw_call_tree_get (tree, at).size)
      extent.start += (double) MAX (hw_call_tree_get (tree, at).total, 0);
    extent.start = fmin (extent.start, extent.end);
    extent.end =
        fmin (extent.start + (double) MAX (hw_call_tree_get (tree, at).total, 0), extent.end);
  }
  return (HwViewport){ extent.start / whole, extent.end / whole };
}

HwViewport
hw_flame_box_get_extent (const HwFlameBox *box, const HwCallTree *tree)
{
  if (box->bar != NULL)
    return (HwViewport){ (double) box->bar->start, (double) box->bar->end };
  return hw_flame_layout_get_extent (tree, box->node);
}

const HwBar *
hw_flame_layout_find_match (const HwFlameChart *chart, const HwMatches *matches, guint32 *level)
{
  const HwBar *found = NULL;

  for (guint32 row = 0; row < chart->n_levels; row++) {
    guint32 n_bars;
    const HwBar *bars = hw_flame_chart_get_bars (chart, row, HW_TIME_MIN, HW_TIME_MAX, &n_bars);

    for (guint32 i = 0; i < n_bars; i++) {
      if (hw_matches_has_item (matches, bars[i].item) &&
          (found == NULL || bars[i].weight > found->weight)) {
        found = &bars[i];
        *level = row;
      }
    }
  }
  return found;
}

typedef struct {
  guint32 node;
  gint64 weight;
  guint32 hottest; /* of the nodes that are charged to it */
} Charge;

HwFlameRows
hw_flame_layout_find_hot_rows (const HwCallTree *tree)
{
  g_autoptr (GArray) charges = g_array_new (FALSE, FALSE, sizeof (Charge));
  g_autofree guint *owners = g_new0 (guint, (gsize) tree->max_depth + 1); /* for each depth */
  Charge best;

  g_array_append_vals (charges, &(Charge){ 0 }, 1);
  for (guint32 at = 1, next; at < tree->n_nodes; at = next) {
    gboolean is_narrow =
        hw_call_tree_get (tree, at).total <= hw_call_tree_get (tree, 0).total / HOT_PARTS;
    Charge *charge;

    next = at + (is_narrow ? hw_call_tree_get (tree, at).size : 1);
    owners[hw_call_tree_get (tree, at).depth] = owners[hw_call_tree_get (tree, at).depth - 1];
    if (is_narrow)
      continue;
    if (hw_code_kind_is_own (hw_call_tree_get_code_kind (tree, at))) {
      owners[hw_call_tree_get (tree, at).depth] = charges->len;
      g_array_append_vals (charges, &(Charge){ at, 0, at }, 1);
    }
    charge = &g_array_index (charges, Charge, owners[hw_call_tree_get (tree, at).depth]);
    charge->weight += CLAMP (hw_call_tree_get (tree, at).self, 0, G_MAXINT64 - charge->weight);
    if (hw_call_tree_get (tree, at).self > hw_call_tree_get (tree, charge->hottest).self)
      charge->hottest = at;
  }

  /* The root stands in where no own code is charged anything. */
  best = (Charge){ g_array_index (charges, Charge, 0).hottest };
  best.hottest = best.node;
  for (guint i = 1; i < charges->len; i++) {
    if (g_array_index (charges, Charge, i).weight > best.weight)
      best = g_array_index (charges, Charge, i);
  }
  return (HwFlameRows){ hw_call_tree_get (tree, best.node).depth,
                        hw_call_tree_get (tree, best.hottest).depth };
}

guint32
hw_flame_layout_step (const HwCallTree *tree, guint32 zoom, guint32 node, HwFlameStep step,
                      gint64 lightest)
{
  guint32 found = node;

  if (step == HW_FLAME_STEP_PARENT)
    return node == 0 ? 0 : hw_call_tree_get (tree, node).parent;

  if (step == HW_FLAME_STEP_CHILD) {
    for (guint32 c = node + 1; c < node + hw_call_tree_get (tree, node).size;
         c += hw_call_tree_get (tree, c).size) {
      if (c <= zoom && zoom < c + hw_call_tree_get (tree, c).size)
        return c;
      if (hw_call_tree_get (tree, c).total >
          (found == node ? 0 : hw_call_tree_get (tree, found).total))
        found = c;
    }
    return found;
  }

  for (guint32 at = zoom; at < zoom + hw_call_tree_get (tree, zoom).size;) {
    gboolean too_light = hw_call_tree_get (tree, at).total < MAX (lightest, 1);

    if (!too_light && hw_call_tree_get (tree, at).depth == hw_call_tree_get (tree, node).depth) {
      if (step == HW_FLAME_STEP_RIGHT && at > node)
        return at;
      if (step == HW_FLAME_STEP_LEFT && at < node)
        found = at;
    }
    at += too_light || hw_call_tree_get (tree, at).depth >= hw_call_tree_get (tree, node).depth
              ? hw_call_tree_get (tree, at).size
              : 1;
  }
  return found;
}

const HwBar *
hw_flame_layout_step_bar (const HwFlameChart *chart, const HwBar *bar, guint32 *level,
                          HwFlameStep step)
{
  const HwBar *found = NULL;
  const HwBar *bars;
  guint32 n_bars = 0;

  if (step == HW_FLAME_STEP_LEFT || step == HW_FLAME_STEP_RIGHT) {
    bars = hw_flame_chart_get_bars (chart, *level, HW_TIME_MIN, HW_TIME_MAX, &n_bars);
    if (step == HW_FLAME_STEP_LEFT)
      return bar > bars ? bar - 1 : bar;
    return bar + 1 < bars + n_bars ? bar + 1 : bar;
  }

  if (step == HW_FLAME_STEP_PARENT ? *level == 0 : *level + 1 >= chart->n_levels)
    return bar;
  bars = hw_flame_chart_get_bars (chart, step == HW_FLAME_STEP_PARENT ? *level - 1 : *level + 1,
                                  bar->start, bar->end, &n_bars);
  for (guint32 i = 0; i < n_bars; i++) {
    if (found == NULL || bars[i].weight > found->weight)
      found = &bars[i];
  }
  if (found == NULL)
    return bar;
  *level += step == HW_FLAME_STEP_PARENT ? -1 : 1;
  return found;
}
