#include "engine/query/hw-tally.h"

#include "engine/query/private/hw-result.h"

typedef struct {
  guint32 tally_plus_one;
  guint32 end;
} Slot;

static HwItem
get_module (const HwProfile *profile, const guint32 *lowest, HwItem function)
{
  guint32 module = function.row != HW_NONE ? profile->functions[function.row].module : HW_NONE;

  return (HwItem){ HW_ITEM_MODULE, module != HW_NONE ? lowest[module] : HW_NONE };
}

GArray *
hw_tally_tree (const HwCallTree *tree, gboolean by_module)
{
  const HwProfile *profile = tree->profile;
  guint n_columns = ((const HwFullTree *) tree)->n_columns;
  GArray *tallies = g_array_new (FALSE, FALSE, sizeof (HwTally));
  g_autofree guint32 *lowest = hw_dup_lowest_rows (profile, HW_ITEM_MODULE);
  g_autofree Slot *slots = g_new0 (Slot, (gsize) profile->n_functions + profile->n_modules + 1);
  HwItem group = hw_call_tree_get (tree, 0).item;
  guint group_start = 0;

  for (guint32 node = 1; node < tree->n_nodes; node++) {
    HwItem item = hw_call_tree_get (tree, node).item;
    gboolean outermost;
    HwTally *tally;
    Slot *slot;

    if (item.kind != HW_ITEM_FUNCTION) {
      group = item;
      group_start = tallies->len;
      continue;
    }
    if (by_module)
      item = get_module (profile, lowest, item);

    slot = &slots[(guint32) (item.row + 1)];
    if (slot->tally_plus_one <= group_start) {
      g_array_append_vals (tallies, &(HwTally){ item, group, .inlined = !by_module }, 1);
      slot->tally_plus_one = tallies->len;
    }

    tally = &g_array_index (tallies, HwTally, slot->tally_plus_one - 1);
    tally->inlined &= hw_call_tree_get (tree, node).inlined;
    outermost = hw_tree_claim (tree, node, &slot->end);
    for (guint c = 0; c < n_columns; c++)
      hw_cost_add (&tally->costs[c], hw_tree_get_cost (tree, node, c), outermost);
  }
  return tallies;
}
