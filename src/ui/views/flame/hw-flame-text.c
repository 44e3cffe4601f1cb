#include "config.h"

#include "ui/views/flame/hw-flame-text.h"

#include "engine/query/hw-exact.h"
#include "engine/query/hw-text.h"
#include "ui/views/common/hw-style.h"

#include <glib/gi18n.h>

static void
add_fact (GPtrArray *facts, const char *title, char *value)
{
  /* Translators: a title and its value, such as "Total: 310 ms". */
  g_ptr_array_add (facts, g_strdup_printf (C_ ("fact", "%s: %s"), title, value));
  g_free (value);
}

static void
add_change (GPtrArray *facts, const HwDiff *diff, guint32 node)
{
  const HwMetric *metric = &diff->tree->metric;
  gint64 before = hw_call_tree_get_second (diff->tree, node).total;
  gint64 after = hw_call_tree_get (diff->tree, node).total;

  add_fact (facts, _ ("Before"), hw_text_weight (metric, before, HW_TEXT_LOCAL));
  add_fact (facts, _ ("After"), hw_text_weight (metric, after, HW_TEXT_LOCAL));
  add_fact (facts, _ ("Change"),
            hw_text_weight (metric, after - before, HW_TEXT_LOCAL | HW_TEXT_SIGNED));
  if (diff->node_is_noise[node] && before != after)
    g_ptr_array_add (facts, g_strdup (_ ("Within sampling noise")));
}

static void
add_count (GPtrArray *facts, const HwCallTree *tree, guint32 node)
{
  HwCountedCost count = hw_count_of_node (tree, node);

  if (count.count <= 0)
    return;
  add_fact (facts, hw_text_metric_title (tree->profile->strings[tree->second_metric.name]),
            hw_text_weight (&tree->second_metric, count.count, HW_TEXT_LOCAL));
  add_fact (facts, hw_count_get_mean_title (tree->profile, &tree->second_metric),
            hw_count_dup_mean (count, &tree->metric, HW_TEXT_LOCAL));
}

/* Takes @size. What a partial heap snapshot retains is not exact. */
static void
add_retained (GPtrArray *facts, const HwCallTree *tree, const char *title, char *size)
{
  add_fact (facts, title, g_strconcat (tree->profile->info.lacks_data ? "~" : "", size, NULL));
  g_free (size);
}

static void
add_heap_sizes (GPtrArray *facts, const HwCallTree *tree, guint32 node, gboolean is_diff)
{
  HwNode row = hw_call_tree_get (tree, node);

  add_retained (facts, tree, _ ("Retained"),
                hw_dup_cost (&tree->metric, row.total, hw_call_tree_get (tree, 0).total));
  if (is_diff)
    add_retained (facts, tree, _ ("Change"),
                  hw_text_bytes (row.total - hw_call_tree_get_second (tree, node).total,
                                 HW_TEXT_LOCAL | HW_TEXT_SIGNED));
  add_fact (facts, _ ("Own bytes"), hw_text_bytes (row.self, HW_TEXT_LOCAL));
}

static char *
join_facts (HwAnalysis *analysis, const HwFlameBox *box, const char *separator)
{
  g_autoptr (GPtrArray) facts = g_ptr_array_new_with_free_func (g_free);
  const HwCallTree *tree = hw_analysis_get_tree (analysis);

  if (box->bar != NULL) {
    const HwMetric *metric = &hw_analysis_get_chart (analysis)->metric;

    add_fact (facts, _ ("Total"), hw_text_weight (metric, box->bar->weight, HW_TEXT_LOCAL));
    add_fact (facts, _ ("When"), hw_dup_range (box->bar->start, box->bar->end));
  } else if (hw_metric_get_role (tree->profile, &tree->metric) == HW_ROLE_LIVE_BYTES &&
             !tree->inverted) {
    add_heap_sizes (facts, tree, box->node, hw_analysis_get_diff (analysis) != NULL);
  } else if (hw_analysis_get_diff (analysis) != NULL) {
    add_change (facts, hw_analysis_get_diff (analysis), box->node);
  } else {
    gint64 whole = hw_call_tree_get (tree, 0).total;

    add_fact (facts, _ ("Total"),
              hw_dup_cost (&tree->metric, hw_call_tree_get (tree, box->node).total, whole));
    if (box->item.kind == HW_ITEM_FUNCTION)
      add_fact (facts, _ ("Self"),
                hw_dup_cost (&tree->metric, hw_call_tree_get_own_weight (tree, box->node), whole));
    add_count (facts, tree, box->node);
    if (box->inlined)
      g_ptr_array_add (facts, g_strdup (_ ("Inlined into its caller")));
  }
  g_ptr_array_add (facts, NULL);
  return g_strjoinv (separator, (char **) facts->pdata);
}

char *
hw_flame_dup_value (HwAnalysis *analysis, const HwFlameBox *box)
{
  return join_facts (analysis, box, ", ");
}

char *
hw_flame_dup_tooltip (HwAnalysis *analysis, const HwFlameBox *box)
{
  const HwProfile *profile;
  g_autofree char *label = NULL;
  g_autofree char *module = NULL;
  g_autofree char *facts = NULL;
  GString *markup;

  if (!hw_flame_box_is_frame (box))
    return g_markup_escape_text (_ ("Frames too narrow to show. Zoom in to see them."), -1);

  profile = box->bar ? hw_analysis_get_chart (analysis)->profile
                     : hw_analysis_get_tree (analysis)->profile;
  label = hw_dup_label (profile, box->item);
  module = hw_text_printable (hw_item_get_module (profile, box->item));
  facts = join_facts (analysis, box, "\n");

  markup = g_string_new (NULL);
  hw_append_markup (markup, "<b>%s</b>\n", label);
  if (*module != '\0')
    hw_append_markup (markup, "<span alpha='70%%'>%s · %s</span>\n", module,
                      hw_code_kind_get_title (hw_item_get_code_kind (profile, box->item)));
  hw_append_markup (markup, "%s", facts);
  return g_string_free (markup, FALSE);
}
