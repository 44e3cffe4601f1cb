#include "engine/query/private/hw-twigs.h"

#include "engine/query/private/hw-result.h"

#define LEAVES_AT_ONCE 32
#define STEPS_AHEAD 8

void
hw_twigs_init (HwTwigs *self, const HwForest *forest)
{
  gsize length = (gsize) forest->n_steps + 1;

  *self = (HwTwigs){
    .twigs = hw_renew_large (HwTwig, NULL, length),
    .totals = hw_renew_large (gint64, NULL, length * forest->n_columns),
    .forest = forest,
    .copies = g_new0 (guint32, length),
    .chains = g_new (guint32, (gsize) forest->n_leaves + 1),
  };
}

/* A walk up from one leaf waits for memory at each step. Walking from many leaves side by side
 * first lets those waits overlap. */
static inline __attribute__ ((always_inline)) void
fetch_ahead (const HwTwigs *self, guint32 first_leaf, guint32 end_leaf)
{
  const HwStep *steps = self->forest->steps;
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

/* Adds the way up from @step, innermost first, as far as it is new. Returns the number of twigs. */
static guint32
add_chain (HwTwigs *self, guint32 step, guint32 first)
{
  const HwStep *steps = self->forest->steps;
  const guint32 n_earlier = self->n_earlier;
  HwTwig *twigs = self->twigs;
  guint32 *copies = self->copies;
  guint32 end = first;
  guint32 *siblings;
  HwTwig *top;

  for (; step != HW_NONE && copies[step] <= n_earlier; step = steps[step].parent, end++) {
    twigs[end] = (HwTwig){ steps[step].function, end + 1, end - 1, HW_NONE };
    copies[step] = n_earlier + end + 1;
  }
  twigs[first].first_child = HW_NONE;

  top = &twigs[end - 1];
  top->parent = step != HW_NONE ? copies[step] - n_earlier - 1 : HW_NONE;
  siblings = step != HW_NONE ? &twigs[top->parent].first_child : &self->first_root;
  top->next_sibling = *siblings;
  *siblings = end - 1;
  return end;
}

gboolean
hw_twigs_fill (HwTwigs *self, const HwGrove *grove, GError **error)
{
  const HwForest *forest = self->forest;
  const gsize n_columns = forest->n_columns;
  guint32 n_twigs = 0;
  guint32 n_chains = 0;

  self->first_root = HW_NONE;
  for (guint32 leaf = grove[0].first_leaf; leaf < grove[1].first_leaf; leaf++) {
    if (forest->n_groves > 1 && (leaf - grove[0].first_leaf) % LEAVES_AT_ONCE == 0)
      fetch_ahead (self, leaf, grove[1].first_leaf);
    if (self->copies[forest->leaves[leaf]] <= self->n_earlier) {
      self->chains[n_chains++] = n_twigs;
      n_twigs = add_chain (self, forest->leaves[leaf], n_twigs);
    }
  }

  memset (self->totals, 0, n_twigs * n_columns * sizeof (gint64));
  for (guint32 leaf = grove[0].first_leaf; leaf < grove[1].first_leaf; leaf++) {
    guint32 twig = self->copies[forest->leaves[leaf]] - self->n_earlier - 1;

    hw_add_weights (self->totals + twig * n_columns, forest->weights, leaf, n_columns);
  }
  /* A chain hangs from an earlier one. */
  for (guint32 end = n_twigs; n_chains-- > 0; end = self->chains[n_chains]) {
    for (guint32 twig = self->chains[n_chains]; twig < end; twig++) {
      guint32 parent = self->twigs[twig].parent;

      if (parent != HW_NONE)
        hw_add_weights (self->totals + parent * n_columns, self->totals, twig, n_columns);
    }
  }

  self->n_earlier += n_twigs;
  return hw_steps_check_count (self->n_earlier, error);
}

void
hw_twigs_clear (HwTwigs *self)
{
  g_free (self->twigs);
  g_free (self->totals);
  g_free (self->copies);
  g_free (self->chains);
  *self = (HwTwigs){ 0 };
}
