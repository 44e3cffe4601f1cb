#include "engine/query/hw-diff.h"

#include "engine/query/hw-overlay.h"
#include "engine/query/hw-tally.h"
#include "engine/query/private/hw-result.h"

#include <math.h>

/* A change is noise within this many standard deviations. A profile has hundreds of functions, so
 * the usual two would raise a false alarm in most comparisons. */
#define DEVIATIONS 3
/* Below 2⁶³, with room for rounding. */
#define MAX_SCALED 9e18

static const HwColumns columns = {
  { HW_OVERLAY_AFTER, HW_OVERLAY_BEFORE, HW_OVERLAY_AFTER_COUNT, HW_OVERLAY_BEFORE_COUNT },
  HW_MAX_COLUMNS,
};

typedef struct {
  gboolean knows_noise;
  double scale;           /* of the weights before */
  double mean_weights[2]; /* of a sample, for each side */
} Scales;

static void
clear (gpointer data)
{
  HwDiff *self = data;

  hw_call_tree_unref (self->tree);
  g_free ((gpointer) self->node_is_noise);
  g_free ((gpointer) self->changes);
  g_clear_pointer (&self->doubts, hw_doubts_free);
}

HW_DEFINE_RESULT (HwDiff, hw_diff, clear)

/* A count of samples varies about as a Poisson variable does: its variance is itself. */
static double
get_variance (const Scales *scales, const HwCost *costs, guint side, gboolean of_total)
{
  const HwCost *count = &costs[HW_OVERLAY_AFTER_COUNT + side];
  double weight = (double) (of_total ? costs[side].total : costs[side].self);
  double n_samples = (double) (of_total ? count->total : count->self);

  return n_samples > 0 ? weight * weight / n_samples : fabs (weight * scales->mean_weights[side]);
}

static gboolean
is_noise (const Scales *scales, const HwCost *costs, gboolean of_total)
{
  const HwCost *after = &costs[HW_OVERLAY_AFTER];
  const HwCost *before = &costs[HW_OVERLAY_BEFORE];
  double change = (double) (of_total ? after->total : after->self) -
                  (double) (of_total ? before->total : before->self) * scales->scale;
  double variance =
      get_variance (scales, costs, HW_OVERLAY_AFTER, of_total) +
      get_variance (scales, costs, HW_OVERLAY_BEFORE, of_total) * scales->scale * scales->scale;

  return scales->knows_noise && fabs (change) <= DEVIATIONS * sqrt (variance);
}

static HwCost
scale_cost (HwCost cost, double scale)
{
  if (scale == 1)
    return cost;
  return (HwCost){ llround ((double) cost.self * scale), llround ((double) cost.total * scale) };
}

static void
get_costs (const HwCallTree *tree, guint32 node, HwCost *costs)
{
  for (guint c = 0; c < HW_MAX_COLUMNS; c++)
    costs[c] = hw_tree_get_cost (tree, node, c);
}

/* Weights of both signs can have a total far below their parts, which then cannot be scaled. */
static gboolean
can_scale (const HwCallTree *tree, double scale)
{
  double before = 0, after = 0;

  for (guint32 node = 0; node < tree->n_nodes; node++) {
    before += fabs ((double) hw_tree_get_cost (tree, node, HW_OVERLAY_BEFORE).self);
    after += fabs ((double) hw_tree_get_cost (tree, node, HW_OVERLAY_AFTER).self);
  }
  return before * scale + after < MAX_SCALED;
}

static Scales
compare_totals (HwDiff *self, const HwCallTree *plain, gboolean normalise)
{
  Scales scales = { .knows_noise = TRUE, .scale = 1 };
  HwCost costs[HW_MAX_COLUMNS];

  get_costs (self->tree, 0, costs);
  for (guint side = 0; side < 2; side++) {
    gint64 count = costs[HW_OVERLAY_AFTER_COUNT + side].total;

    scales.knows_noise = scales.knows_noise && count > 0;
    scales.mean_weights[side] = (double) costs[side].total / (double) MAX (count, 1);
  }

  self->before_total = costs[HW_OVERLAY_BEFORE].total;
  self->after_total = costs[HW_OVERLAY_AFTER].total;
  self->knows_noise = scales.knows_noise;
  self->total_is_noise = is_noise (&scales, costs, TRUE);
  self->normalised = normalise && self->before_total > 0 && self->after_total > 0 &&
                     can_scale (plain, (double) self->after_total / (double) self->before_total);
  if (self->normalised)
    scales.scale = (double) self->after_total / (double) self->before_total;
  return scales;
}

static double
measure (gint64 before, gint64 after)
{
  return fabs ((double) after - (double) before);
}

static int
compare_changes (gconstpointer first, gconstpointer second, gpointer profile)
{
  const HwChange *a = first;
  const HwChange *b = second;
  int order = HW_COMPARE (a->self_is_noise, b->self_is_noise);

  if (order == 0)
    order = HW_COMPARE (measure (b->before.self, b->after.self),
                        measure (a->before.self, a->after.self));
  if (order == 0)
    order = HW_COMPARE (measure (b->before.total, b->after.total),
                        measure (a->before.total, a->after.total));
  return order != 0 ? order : hw_item_compare (profile, a->item, b->item);
}

static void
list_changes (HwDiff *self, const HwCallTree *plain, const Scales *scales, gboolean by_module)
{
  g_autoptr (GArray) tallies = hw_tally_tree (plain, by_module);
  GArray *changes = g_array_sized_new (FALSE, FALSE, sizeof (HwChange), tallies->len);

  for (guint i = 0; i < tallies->len; i++) {
    const HwTally *tally = &g_array_index (tallies, HwTally, i);
    HwChange change = {
      .item = tally->item,
      .before = scale_cost (tally->costs[HW_OVERLAY_BEFORE], scales->scale),
      .after = tally->costs[HW_OVERLAY_AFTER],
      .self_is_noise = is_noise (scales, tally->costs, FALSE),
      .total_is_noise = is_noise (scales, tally->costs, TRUE),
    };

    g_array_append_val (changes, change);
  }
  self->changes = hw_array_finish (changes, compare_changes, plain->profile, &self->n_changes);
}

/* The last use of the unscaled weights. Nobody else has the tree yet. */
static void
mark_and_scale_nodes (HwDiff *self, const Scales *scales)
{
  HwCost *before = ((HwFullTree *) self->tree)->costs[HW_OVERLAY_BEFORE];
  guint8 *noise = g_malloc (self->tree->n_nodes);
  HwCost costs[HW_MAX_COLUMNS];

  for (guint32 node = 0; node < self->tree->n_nodes; node++) {
    get_costs (self->tree, node, costs);
    noise[node] = is_noise (scales, costs, TRUE);
  }
  for (guint32 chain = 0; chain < self->tree->n_chains; chain++)
    before[chain] = scale_cost (before[chain], scales->scale);
  self->node_is_noise = noise;
}

HwDiff *
hw_diff_new (HwProfile *before, HwProfile *after, const HwQuery *query, gboolean normalise,
             GCancellable *cancellable, GError **error)
{
  g_autoptr (HwProfile) overlay = hw_overlay_new (before, after, query, cancellable, error);
  g_autoptr (HwQuery) shape = hw_query_new ();
  g_autoptr (HwCallTree) tree = NULL;
  g_autoptr (HwCallTree) plain = NULL;
  g_autoptr (HwDiff) self = NULL;
  Scales scales;

  if (overlay == NULL)
    return NULL;

  shape->group = query->group;
  shape->order = query->order;
  shape->invert = query->invert;
  tree = hw_tree_build (overlay, shape, &columns, HW_TREE_AS_ASKED, cancellable, error);
  if (tree == NULL)
    return NULL;
  plain = shape->invert || hw_query_get_group_kind (shape) != HW_ITEM_ROOT
              ? hw_tree_build (overlay, shape, &columns, HW_TREE_TOP_DOWN | HW_TREE_UNGROUPED,
                               cancellable, error)
              : hw_call_tree_ref (tree);
  if (plain == NULL)
    return NULL;

  self = g_atomic_rc_box_new0 (HwDiff);
  self->tree = g_steal_pointer (&tree);
  scales = compare_totals (self, plain, normalise);
  list_changes (self, plain, &scales, query->group == HW_GROUP_MODULE);
  mark_and_scale_nodes (self, &scales);
  self->doubts =
      hw_doubts_new (before, after, query, &self->tree->metric,
                     (gint64[]){ self->before_total, self->after_total }, cancellable, error);
  return self->doubts != NULL ? g_steal_pointer (&self) : NULL;
}

double
hw_diff_get_growth (const HwDiff *self)
{
  double change = (double) self->after_total - (double) self->before_total;

  if (self->before_total == 0)
    return change == 0 ? 0 : copysign (INFINITY, change);
  return change / fabs ((double) self->before_total);
}

double
hw_diff_get_node_change (const HwDiff *self, guint32 node)
{
  double after = (double) hw_call_tree_get (self->tree, node).total;
  double before = (double) hw_call_tree_get_second (self->tree, node).total;

  if (self->node_is_noise[node] || after == before)
    return 0;
  return CLAMP ((after - before) / fmax (fabs (after), fabs (before)), -1, 1);
}
