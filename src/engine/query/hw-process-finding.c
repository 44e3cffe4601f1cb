#include "config.h"

#include "engine/query/hw-process-finding.h"

#include "engine/query/hw-process-names.h"
#include "engine/query/hw-process-tree.h"
#include "engine/query/hw-text.h"

#include <glib/gi18n.h>

#define FEWEST_PROCESSES 5
#define LEAST_CPU 100000000
#define LEAST_SHARE 0.3
/* Beyond this it is simply the program, and the others only started it. */
#define MOST_SHARE 0.9

void
hw_find_costly_process (const HwSummary *summary, GCancellable *cancellable, GPtrArray *findings)
{
  HwProfile *profile = summary->profile;
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (HwProcessTree) tree = NULL;
  g_autofree char *label = NULL, *printable = NULL, *percent = NULL;
  const HwProcessNode *first;
  double share;

  if (profile->n_processes < FEWEST_PROCESSES ||
      hw_profile_find_role (profile, HW_ROLE_CPU_TIME) == HW_NONE)
    return;
  tree = hw_process_tree_new (profile, query, cancellable, NULL);
  if (tree == NULL || tree->n_nodes < FEWEST_PROCESSES)
    return;

  first = &tree->nodes[tree->by_cost[0]];
  share = hw_share (first->cost, tree->cost);
  if (first->cost < LEAST_CPU || share < LEAST_SHARE || share > MOST_SHARE ||
      first->cost / 2 < tree->nodes[tree->by_cost[1]].cost)
    return;

  label = hw_process_dup_label (profile, first->process);
  printable = hw_text_printable (label);
  percent = hw_text_percent (share, HW_TEXT_PLAIN);
  hw_findings_add (findings, "processes",
                   ngettext ("“%s” used %s of the CPU time of %u process.",
                             "“%s” used %s of the CPU time of %u processes.", tree->n_nodes),
                   printable, percent, tree->n_nodes);
}
