#include "engine/query/hw-step-tree.h"

#include "engine/query/private/hw-result.h"

#define LEAVES_AT_ONCE 32
#define STEPS_AHEAD 8

void
hw_step_tree_init (HwStepTree *self, const HwForest *forest)
{
  gsize length = (gsize) forest->n_steps + 1;

  *self = (HwStepTree){
    .nodes = hw_renew_large (HwStepNode, NULL, length),
    .totals = hw_renew_large (gint64, NULL, length * forest->n_columns),
    .inlined = forest->inlined != NULL ? g_malloc (length) : NULL,
    .forest = forest,
    .copies = g_new0 (guint32, length),
    .chains = g_new (guint32, (gsize) forest->n_leaves + 1),
  };
}

/* A walk up from one leaf waits for memory at each step. Walking from many leaves side by side
 * first lets those waits overlap. */
static inline __attribute__ ((always_inline)) void
fetch_ahead (const HwStepTree *self, guint32 first_leaf, guint32 end_leaf)
{
  const HwStackStep *steps = self->forest->steps;
  guint32 n_walks = MIN (end_leaf - first_leaf, LEAVES_AT_ONCE);
  guint32 walks[LEAVES_AT_ONCE];

  memcpy (walks, self->forest->leaves + first_leaf, n_walks * sizeof *walks);
  for (guint turn = 0; turn < STEPS_AHEAD; turn++) {
    for (guint32 i = 0; i < n_walks; i++) {
      __builtin_prefetch (&self->copies[walks[i]]);
      /* A parent has a lower number, unless it is HW_NONE. */
      walks[i] = MIN (steps[walks[i]].parent, walks[i]);
    }
  }
}

/* Adds the way up from @step, innermost first, as far as it is new. Returns the number of
 * step_tree. */
static guint32
add_chain (HwStepTree *self, guint32 step, guint32 first)
{
  const HwStackStep *steps = self->forest->steps;
  const guint32 n_earlier = self->n_earlier;
  HwStepNode *nodes = self->nodes;
  guint32 *copies = self->copies;
  guint32 end = first;
  guint32 *siblings;
  HwStepNode *top;

  for (; step != HW_NONE && copies[step] <= n_earlier; step = steps[step].parent, end++) {
    nodes[end] = (HwStepNode){ steps[step].function, end + 1, end - 1, HW_NONE };
    copies[step] = n_earlier + end + 1;
    if (self->inlined != NULL)
      self->inlined[end] = self->forest->inlined[step];
  }
  nodes[first].first_child = HW_NONE;

  top = &nodes[end - 1];
  top->parent = step != HW_NONE ? copies[step] - n_earlier - 1 : HW_NONE;
  siblings = step != HW_NONE ? &nodes[top->parent].first_child : &self->first_root;
  top->next_sibling = *siblings;
  *siblings = end - 1;
  return end;
}

gboolean
hw_step_tree_fill (HwStepTree *self, const HwLeafGroup *group, GError **error)
{
  const HwForest *forest = self->forest;
  const gsize n_columns = forest->n_columns;
  guint32 n_nodes = 0;
  guint32 n_chains = 0;

  self->first_root = HW_NONE;
  for (guint32 leaf = group[0].first_leaf; leaf < group[1].first_leaf; leaf++) {
    if (forest->n_groups > 1 && (leaf - group[0].first_leaf) % LEAVES_AT_ONCE == 0)
      fetch_ahead (self, leaf, group[1].first_leaf);
    if (self->copies[forest->leaves[leaf]] <= self->n_earlier) {
      self->chains[n_chains++] = n_nodes;
      n_nodes = add_chain (self, forest->leaves[leaf], n_nodes);
    }
  }

  memset (self->totals, 0, n_nodes * n_columns * sizeof (gint64));
  for (guint32 leaf = group[0].first_leaf; leaf < group[1].first_leaf; leaf++) {
    guint32 node = self->copies[forest->leaves[leaf]] - self->n_earlier - 1;

    hw_add_weights (self->totals + node * n_columns, forest->weights, leaf, n_columns);
  }
  /* A chain hangs from an earlier one. */
  for (guint32 end = n_nodes; n_chains-- > 0; end = self->chains[n_chains]) {
    for (guint32 node = self->chains[n_chains]; node < end; node++) {
      guint32 parent = self->nodes[node].parent;

      if (parent != HW_NONE)
        hw_add_weights (self->totals + parent * n_columns, self->totals, node, n_columns);
    }
  }

  self->n_earlier += n_nodes;
  return hw_steps_check_count (self->n_earlier, error);
}

void
hw_step_tree_clear (HwStepTree *self)
{
  g_free (self->nodes);
  g_free (self->totals);
  g_free (self->inlined);
  g_free (self->copies);
  g_free (self->chains);
  *self = (HwStepTree){ 0 };
}
