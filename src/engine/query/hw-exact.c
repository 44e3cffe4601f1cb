#include "config.h"

#include "engine/query/hw-exact.h"

#include <glib/gi18n.h>
#include <math.h>

gboolean
hw_profile_is_exact (const HwProfile *profile)
{
  const char *mode = profile->info.mode != NULL ? profile->info.mode : "";

  return strstr (mode, "calls") != NULL || strstr (mode, "alloc") != NULL ||
         g_str_equal (mode, "coverage") || g_str_equal (mode, "heap");
}

gboolean
hw_profile_has_types (const HwProfile *profile)
{
  return profile->samples.type != NULL &&
         hw_profile_find_role (profile, HW_ROLE_ALLOCATED_BYTES) != HW_NONE &&
         hw_profile_find_role (profile, HW_ROLE_ALLOCATIONS) != HW_NONE;
}

gboolean
hw_profile_has_coverage (const HwProfile *profile)
{
  return g_strcmp0 (profile->info.mode, "coverage") == 0 &&
         hw_profile_find_role (profile, HW_ROLE_CALLS) != HW_NONE;
}

void
hw_query_add_count (HwQuery *query, const HwProfile *profile)
{
  guint32 row = hw_query_get_metric (query, profile);
  guint32 count = row != HW_NONE ? hw_metric_find_count (profile, &profile->metrics[row]) : HW_NONE;

  if (count != HW_NONE)
    hw_query_set_second_metric (query, profile->strings[profile->metrics[count].name]);
}

gboolean
hw_metric_is_calls (const HwProfile *profile, const HwMetric *metric)
{
  return hw_metric_get_role (profile, metric) == HW_ROLE_CALLS;
}

HwCountedCost
hw_count_of (const HwProfile *profile, const HwMetric *counted, gint64 total, HwCost second)
{
  return (HwCountedCost){ hw_metric_is_calls (profile, counted) ? second.self : second.total,
                          total };
}

HwCountedCost
hw_count_of_node (const HwCallTree *tree, guint32 node)
{
  HwCost second = hw_call_tree_get_second (tree, node);

  if (tree->inverted && hw_call_tree_get (tree, node).item.kind == HW_ITEM_FUNCTION)
    second.self = second.total;
  return hw_count_of (tree->profile, &tree->second_metric, hw_call_tree_get (tree, node).total,
                      second);
}

gint64
hw_count_get_mean (HwCountedCost count)
{
  return count.count > 0 ? llroundl ((long double) count.weight / count.count) : 0;
}

char *
hw_count_dup_mean (HwCountedCost count, const HwMetric *metric, HwTextFlags flags)
{
  HwMetric finer = *metric;

  if (count.weight > G_MININT64 / 100 && count.weight < G_MAXINT64 / 100) {
    count.weight *= 100;
    finer.decimals += 2;
  }
  return hw_text_weight (&finer, hw_count_get_mean (count), flags);
}

const char *
hw_count_get_mean_title (const HwProfile *profile, const HwMetric *counted)
{
  return hw_metric_is_calls (profile, counted) ? _ ("Per Call") : _ ("Average");
}
