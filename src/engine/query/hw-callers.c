#include "engine/query/hw-callers.h"

#include "engine/query/hw-spare.h"
#include "engine/query/hw-text.h"
#include "engine/query/hw-tree-build.h"
#include "engine/query/private/hw-result.h"

/* The callers or the callees, as they are summed. */
typedef struct {
  GArray *calls;
  guint32 *places; /* for each function plus one */
  guint32 *ends;   /* the same */
} Side;

static void
clear (gpointer data)
{
  HwCallers *self = data;

  hw_profile_unref (self->profile);
  g_free ((gpointer) self->callers);
  g_free ((gpointer) self->callees);
}

HW_DEFINE_RESULT (HwCallers, hw_callers, clear)

static Side
side_new (const HwProfile *profile)
{
  return (Side){ g_array_new (FALSE, FALSE, sizeof (HwCall)), hw_rows_new (profile->n_functions),
                 g_new0 (guint32, (gsize) profile->n_functions + 1) };
}

/* Counts the call that made @node, under @other. */
static void
side_add (Side *side, const HwCallTree *tree, guint32 node, HwItem other)
{
  guint32 slot = other.row + 1;
  gboolean outermost = hw_tree_claim (tree, node, &side->ends[slot]);
  HwCall *call;

  if (side->places[slot] == HW_NONE) {
    side->places[slot] = side->calls->len;
    g_array_append_vals (side->calls, &(HwCall){ other }, 1);
  }
  call = &g_array_index (side->calls, HwCall, side->places[slot]);
  call->weight += outermost ? hw_call_tree_get (tree, node).total : 0;
  hw_cost_add (&call->second, hw_tree_get_cost (tree, node, 1), outermost);
}

static int
compare_calls (gconstpointer first, gconstpointer second, gpointer profile)
{
  const HwCall *a = first;
  const HwCall *b = second;

  if (a->weight != b->weight)
    return HW_COMPARE (b->weight, a->weight);
  return hw_item_compare (profile, a->item, b->item);
}

static const HwCall *
side_finish (Side *side, const HwCallers *self, guint32 *n_calls)
{
  HwCall *calls = hw_array_finish (side->calls, compare_calls, self->profile, n_calls);

  for (guint32 i = 0; i < *n_calls; i++)
    calls[i].share = hw_share (calls[i].weight, self->cost.total);
  g_free (side->places);
  g_free (side->ends);
  return calls;
}

static void
sum (HwCallers *self, const HwCallTree *tree, const HwKey *function)
{
  g_autofree guint8 *marks = hw_dup_function_marks (tree->profile, function);
  Side callers = side_new (tree->profile);
  Side callees = side_new (tree->profile);
  guint32 end = 0;

  for (guint32 node = 1; node < tree->n_nodes; node++) {
    HwItem item = hw_call_tree_get (tree, node).item;
    HwItem parent = hw_call_tree_get (tree, hw_call_tree_get (tree, node).parent).item;
    gboolean outermost;

    if (parent.kind == HW_ITEM_FUNCTION && hw_is_marked (marks, parent.row))
      side_add (&callees, tree, node, item);
    if (!hw_is_marked (marks, item.row))
      continue;

    if (!self->found)
      self->item = item;
    self->found = TRUE;
    outermost = hw_tree_claim (tree, node, &end);
    hw_cost_add (&self->cost, hw_tree_get_cost (tree, node, 0), outermost);
    hw_cost_add (&self->second, hw_tree_get_cost (tree, node, 1), outermost);
    if (parent.kind == HW_ITEM_FUNCTION)
      side_add (&callers, tree, node, parent);
  }
  self->callers = side_finish (&callers, self, &self->n_callers);
  self->callees = side_finish (&callees, self, &self->n_callees);
}

HwCallers *
hw_callers_new (HwProfile *profile, const HwQuery *query, const HwKey *function,
                GCancellable *cancellable, GError **error)
{
  g_autoptr (HwQuery) sparing = hw_query_copy (query);
  g_autoptr (HwCallTree) tree = NULL;
  HwCallers *self;

  hw_query_spare_function (sparing, function);
  tree = hw_tree_build (profile, sparing, NULL, HW_TREE_TOP_DOWN | HW_TREE_UNGROUPED, cancellable,
                        error);
  if (tree == NULL)
    return NULL;

  self = g_atomic_rc_box_new0 (HwCallers);
  self->profile = hw_profile_ref (profile);
  self->metric = tree->metric;
  self->second_metric = tree->second_metric;
  self->has_second = tree->has_second;
  self->total = hw_call_tree_get (tree, 0).total;
  sum (self, tree, function);
  return self;
}
