#include "engine/query/hw-function-list.h"

#include "engine/query/hw-spare.h"
#include "engine/query/hw-tally.h"
#include "engine/query/private/hw-result.h"

static void
clear (gpointer data)
{
  HwFunctionList *self = data;

  hw_profile_unref (self->profile);
  g_free ((gpointer) self->rows);
}

HW_DEFINE_RESULT (HwFunctionList, hw_function_list, clear)

static int
compare_rows (gconstpointer first, gconstpointer second, gpointer profile)
{
  const HwFunctionRow *a = first;
  const HwFunctionRow *b = second;
  int order;

  if (a->self != b->self)
    return HW_COMPARE (b->self, a->self);
  if (a->total != b->total)
    return HW_COMPARE (b->total, a->total);
  order = hw_item_compare (profile, a->item, b->item);
  return order != 0 ? order : HW_COMPARE (a->group.row, b->group.row);
}

static HwCallTree *
build_tree (HwProfile *profile, const HwQuery *query, GCancellable *cancellable, GError **error)
{
  g_autoptr (HwQuery) sparing = hw_query_copy (query);

  (query->group == HW_GROUP_MODULE ? hw_query_spare_all : hw_query_spare_totals) (sparing);
  return hw_tree_build (profile, sparing, NULL, HW_TREE_TOP_DOWN, cancellable, error);
}

HwFunctionList *
hw_function_list_new (HwProfile *profile, const HwQuery *query, GCancellable *cancellable,
                      GError **error)
{
  g_autoptr (HwCallTree) tree = build_tree (profile, query, cancellable, error);
  g_autoptr (GArray) tallies = NULL;
  HwFunctionList *self;
  GArray *rows;

  if (tree == NULL)
    return NULL;

  tallies = hw_tally_tree (tree, query->group == HW_GROUP_MODULE);
  rows = g_array_sized_new (FALSE, FALSE, sizeof (HwFunctionRow), tallies->len);
  for (guint i = 0; i < tallies->len; i++) {
    const HwTally *tally = &g_array_index (tallies, HwTally, i);
    HwFunctionRow row = { tally->item,           tally->group,    tally->costs[0].self,
                          tally->costs[0].total, tally->costs[1], tally->inlined };

    g_array_append_val (rows, row);
  }

  self = g_atomic_rc_box_new0 (HwFunctionList);
  self->profile = hw_profile_ref (profile);
  self->metric = tree->metric;
  self->second_metric = tree->second_metric;
  self->has_second = tree->has_second;
  self->total = hw_call_tree_get (tree, 0).total;
  self->rows = hw_array_finish (rows, compare_rows, profile, &self->n_rows);
  return self;
}
