/* The processes of a profile, each under its parent, with their lives and costs. See hw-query.h for
 * threads and errors.
 *
 * A node is one process, however many programs it ran. The tree holds those that were alive in the
 * query's range and that it chooses, and the costs are of the samples that it keeps. */
#pragma once

#include "engine/query/hw-query.h"

typedef struct {
  guint32 process;       /* the row that names it: its last program, unless another did the work */
  guint32 first_process; /* it stays the same as a recording grows */
  guint32 parent;        /* a pid, or 0 */
  HwFate fate;
  guint32 status;
  gint64 start;
  gint64 end; /* the recording's, if it outlived that */

  gboolean is_unmeasured; /* the next four then mean nothing */
  gint64 total;           /* in the query's metric */
  gint64 cost;            /* CPU time, if that was measured; otherwise the same */
  gint64 cost_with_children;
  gint64 highest_cost; /* of it and its descendants */

  guint32 depth; /* the nodes below node n are n + 1 to n + size - 1 */
  guint32 size;
} HwProcessNode;

typedef struct {
  HwProfile *profile;
  HwMetric metric;
  HwMetric cost_metric;
  gint64 total;
  gint64 cost;
  gint64 start; /* of the time that the nodes' lives cover */
  gint64 end;

  const HwProcessNode *nodes; /* depth first, and siblings by their start */
  guint32 n_nodes;
  const guint32 *by_cost; /* the nodes, costliest first */
  const guint32 *node_of; /* for each of the profile's processes; may be HW_NONE */
} HwProcessTree;

HwProcessTree *hw_process_tree_new (HwProfile *profile, const HwQuery *query,
                                    GCancellable *cancellable, GError **error);
HwProcessTree *hw_process_tree_ref (HwProcessTree *self);
void hw_process_tree_unref (HwProcessTree *self);

/* Whether there is a tree worth showing. */
gboolean hw_profile_has_several_processes (const HwProfile *profile);

/* Returns new, translated text such as "Exit 1", or NULL if nothing is known. */
char *hw_process_node_dup_status (const HwProcessNode *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwProcessTree, hw_process_tree_unref)
