#include "config.h"

#include "engine/query/hw-process-tree.h"

#include "engine/model/hw-metrics.h"
#include "engine/query/hw-measured.h"
#include "engine/query/hw-sample-filter.h"
#include "engine/query/hw-steps.h"
#include "engine/query/private/hw-result.h"

#include <glib/gi18n.h>

/* With less CPU time, a program that a process ran before its last was only a launcher. */
#define NOTABLE_CPU 50000000

/* A process, while the nodes are in the order of the profile's rows. */
typedef struct {
  HwProcessNode node;
  guint32 pid;
  guint32 above;
  guint32 place; /* in the tree */
  gboolean is_kept;
} Life;

/* One of the profile's rows. */
typedef struct {
  guint32 life;
  gboolean has_threads;
  gboolean is_chosen;
  gboolean is_unmeasured;
  gint64 start;
  gint64 end; /* G_MAXINT64 if a thread outlived the recording */
  gint64 cpu; /* whatever the query */
  gint64 total;
  gint64 cost;
} Program;

typedef struct {
  HwProcessTree *tree;
  const HwQuery *query;
  Program *programs;
  Life *lives;
  guint32 n_lives;
  GHashTable *latest; /* for each pid, its last life plus one */
} Maker;

static void
clear (gpointer data)
{
  HwProcessTree *self = data;

  hw_profile_unref (self->profile);
  g_free ((gpointer) self->nodes);
  g_free ((gpointer) self->by_cost);
  g_free ((gpointer) self->node_of);
}

HW_DEFINE_RESULT (HwProcessTree, hw_process_tree, clear)

static void
read_threads (Maker *self, const guint8 *chosen)
{
  const HwProfile *profile = self->tree->profile;

  for (guint32 i = 0; i < profile->n_threads; i++) {
    const HwThread *thread = &profile->threads[i];
    Program *program = &self->programs[thread->process];

    program->start = program->has_threads ? MIN (program->start, thread->start) : thread->start;
    program->end = MAX (program->end, thread->end >= 0 ? thread->end : G_MAXINT64);
    program->has_threads = TRUE;
    program->is_chosen |= chosen[i];
  }
  for (guint i = 0; self->query->threads->len == 0 && i < self->query->processes->len; i++)
    self->programs[MIN (g_array_index (self->query->processes, guint32, i), profile->n_processes)]
        .is_chosen = TRUE;
}

static gboolean
read_samples (Maker *self, const guint8 *chosen, GCancellable *cancellable, GError **error)
{
  const HwProfile *profile = self->tree->profile;
  const HwSamples *samples = &profile->samples;
  guint32 metric = hw_query_get_metric (self->query, profile);
  guint32 cpu = hw_profile_find_role (profile, HW_ROLE_CPU_TIME);
  guint32 cost = cpu != HW_NONE ? cpu : metric;
  g_autofree guint8 *measured = hw_measured_dup_threads (profile, metric);
  HwSampleFilter filter = hw_sample_filter (profile, self->query);
  HwString type = hw_query_find_type (self->query, profile);
  g_auto (HwStackSteps) steps = { 0 };

  if (metric == HW_NONE)
    return TRUE;
  self->tree->metric = profile->metrics[metric];
  self->tree->cost_metric = profile->metrics[cost];
  if (!hw_steps_init (&steps, profile, self->query, NULL, cancellable, error))
    return FALSE;

  for (guint32 i = 0; i < profile->n_threads; i++)
    self->programs[profile->threads[i].process].is_unmeasured = !measured[i];
  for (guint32 i = 0; i < profile->n_samples; i++) {
    Program *program = &self->programs[profile->threads[samples->thread[i]].process];

    if (hw_is_cancelled_at (i, cancellable, error))
      return FALSE;
    program->cpu += cpu != HW_NONE ? samples->weights[cpu][i] : 0;
    if (chosen[samples->thread[i]] && hw_sample_filter_takes (&filter, i) &&
        hw_sample_has_type (samples, i, type) && steps.leaves[samples->stack[i]] != HW_NONE) {
      program->total += hw_sample_filter_clip (&filter, i, samples->weights[metric][i]);
      program->cost += hw_sample_filter_clip (&filter, i, samples->weights[cost][i]);
    }
  }
  return TRUE;
}

static guint32
find_latest (const Maker *self, guint32 pid)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (self->latest, GUINT_TO_POINTER (pid))) - 1;
}

/* Where the sampler told nothing of a process's life, its threads do. */
static void
read_life (const HwProcessInfo *row, Program *program)
{
  if (row->fate == HW_FATE_UNKNOWN)
    return;
  program->start = row->start;
  program->end = row->fate == HW_FATE_RUNNING ? G_MAXINT64
                 : row->fate == HW_FATE_ENDED ? MAX (row->end, program->end)
                                              : row->end;
}

static void
add_program (Maker *self, guint32 index)
{
  const HwProcessInfo *row = &self->tree->profile->processes[index];
  Program *program = &self->programs[index];
  guint32 earlier = row->pid != 0 ? find_latest (self, row->pid) : HW_NONE;
  HwFate before = earlier != HW_NONE ? self->lives[earlier].node.fate : HW_FATE_ENDED;
  HwProcessNode *node;
  gint64 named_cpu;

  read_life (row, program);
  program->life = earlier;
  if (before != HW_FATE_REPLACED && before != HW_FATE_UNKNOWN) {
    program->life = self->n_lives++;
    self->lives[program->life] =
        (Life){ { index, index, .start = program->start }, row->pid, HW_NONE };
    g_hash_table_insert (self->latest, GUINT_TO_POINTER (row->pid),
                         GUINT_TO_POINTER (self->n_lives));
  }

  node = &self->lives[program->life].node;
  named_cpu = self->programs[node->process].cpu;
  if (named_cpu < NOTABLE_CPU || named_cpu < program->cpu)
    node->process = index;
  node->parent = node->parent ?: row->parent;
  node->fate =
      program->end == G_MAXINT64 && row->fate != HW_FATE_UNKNOWN ? HW_FATE_RUNNING : row->fate;
  node->status = row->status;
  node->end = MAX (program->end != G_MAXINT64 ? program->end : self->tree->profile->info.duration,
                   node->start);
  node->is_unmeasured |= program->is_unmeasured;
  node->total += program->total;
  node->cost += program->cost;
  self->lives[program->life].is_kept |=
      program->is_chosen || (self->query->processes->len == 0 && self->query->threads->len == 0);
}

static int
compare_starts (gconstpointer first, gconstpointer second, gpointer data)
{
  const Life *lives = data;
  guint32 a = *(const guint32 *) first, b = *(const guint32 *) second;

  return lives[a].node.start != lives[b].node.start
             ? HW_COMPARE (lives[a].node.start, lives[b].node.start)
             : HW_COMPARE (a, b);
}

/* Returns a new array of the lives that are kept, by their start. */
static GArray *
list_kept (Maker *self)
{
  GArray *kept = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint32 i = 0; i < self->n_lives; i++) {
    Life *life = &self->lives[i];

    life->is_kept &= life->node.total != 0 || life->node.cost != 0 ||
                     (life->node.start < self->query->to && life->node.end >= self->query->from);
    if (life->is_kept)
      g_array_append_val (kept, i);
  }
  g_array_sort_with_data (kept, compare_starts, self->lives);
  return kept;
}

/* Returns the top of what @life is known to be under, and shortens the way there. */
static guint32
find_top (guint32 *tops, guint32 life)
{
  while (tops[life] != HW_NONE) {
    if (tops[tops[life]] != HW_NONE)
      tops[life] = tops[tops[life]];
    life = tops[life];
  }
  return life;
}

/* A pid may come again, and a damaged file may have parents in a circle. */
static void
find_parents (Maker *self, const GArray *kept)
{
  g_autoptr (GHashTable) holders = g_hash_table_new (NULL, NULL);
  g_autofree guint32 *tops = hw_rows_new (self->n_lives);

  /* One that was running before the recording may have a later row than its child. */
  for (guint i = kept->len; i-- > 0;) {
    guint32 index = g_array_index (kept, guint32, i);

    g_hash_table_insert (holders, GUINT_TO_POINTER (self->lives[index].pid),
                         GUINT_TO_POINTER (index + 1));
  }
  for (guint i = 0; i < kept->len; i++) {
    guint32 index = g_array_index (kept, guint32, i);
    Life *life = &self->lives[index];
    guint32 above =
        GPOINTER_TO_UINT (g_hash_table_lookup (holders, GUINT_TO_POINTER (life->node.parent))) - 1;

    if (life->node.parent != 0 && above != HW_NONE && find_top (tops, above) != index)
      tops[index] = life->above = above;
    g_hash_table_insert (holders, GUINT_TO_POINTER (life->pid), GUINT_TO_POINTER (index + 1));
  }
}

/* Returns a new array of the same lives, depth first. */
static GArray *
list_downward (Maker *self, const GArray *kept)
{
  g_autofree guint32 *first_child = hw_rows_new (self->n_lives + 1);
  g_autofree guint32 *next_sibling = hw_rows_new (self->n_lives);
  GArray *order = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint32 index;

  for (guint i = kept->len; i-- > 0;) {
    guint32 *first;

    index = g_array_index (kept, guint32, i);
    first = &first_child[MIN (self->lives[index].above, self->n_lives)];
    next_sibling[index] = *first;
    *first = index;
  }

  for (index = first_child[self->n_lives]; index != HW_NONE;) {
    g_array_append_val (order, index);
    if (first_child[index] != HW_NONE) {
      index = first_child[index];
      continue;
    }
    while (next_sibling[index] == HW_NONE && self->lives[index].above != HW_NONE)
      index = self->lives[index].above;
    index = next_sibling[index];
  }
  return order;
}

static void
fill_nodes (Maker *self, const GArray *order)
{
  HwProcessTree *tree = self->tree;
  HwProcessNode *nodes = g_new (HwProcessNode, order->len + 1);

  for (guint i = 0; i < order->len; i++) {
    Life *life = &self->lives[g_array_index (order, guint32, i)];

    life->place = i;
    nodes[i] = life->node;
    nodes[i].depth = life->above != HW_NONE ? nodes[self->lives[life->above].place].depth + 1 : 0;
    nodes[i].size = 1;
    nodes[i].cost_with_children = nodes[i].highest_cost = nodes[i].cost;
    tree->total += nodes[i].total;
    tree->cost += nodes[i].cost;
    tree->end = MAX (tree->end, nodes[i].end);
  }
  for (guint i = order->len; i-- > 0;) {
    guint32 above = self->lives[g_array_index (order, guint32, i)].above;
    HwProcessNode *parent = above != HW_NONE ? &nodes[self->lives[above].place] : NULL;

    if (parent != NULL) {
      parent->size += nodes[i].size;
      parent->cost_with_children += nodes[i].cost_with_children;
      parent->highest_cost = MAX (parent->highest_cost, nodes[i].highest_cost);
    }
  }
  tree->nodes = nodes;
  tree->n_nodes = order->len;
  tree->start = MAX (self->query->from, 0);
  tree->end = MAX (MIN (self->query->to, tree->end), tree->start);
}

static int
compare_costs (gconstpointer first, gconstpointer second, gpointer data)
{
  const HwProcessNode *nodes = data;

  return HW_COMPARE (nodes[*(const guint32 *) second].cost, nodes[*(const guint32 *) first].cost);
}

static void
index_nodes (Maker *self)
{
  HwProcessTree *tree = self->tree;
  guint32 *by_cost = hw_rows_new (tree->n_nodes);
  guint32 *node_of = hw_rows_new (tree->profile->n_processes);

  for (guint32 i = 0; i < tree->n_nodes; i++)
    by_cost[i] = i;
  g_qsort_with_data (by_cost, (int) tree->n_nodes, sizeof *by_cost, compare_costs,
                     (gpointer) tree->nodes);
  for (guint32 i = 0; i < tree->profile->n_processes; i++) {
    if (self->lives[self->programs[i].life].is_kept)
      node_of[i] = self->lives[self->programs[i].life].place;
  }
  tree->by_cost = by_cost;
  tree->node_of = node_of;
}

HwProcessTree *
hw_process_tree_new (HwProfile *profile, const HwQuery *query, GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (HwProcessTree) self = g_atomic_rc_box_new0 (HwProcessTree);
  g_autofree Program *programs = g_new0 (Program, (gsize) profile->n_processes + 1);
  g_autofree Life *lives = g_new0 (Life, (gsize) profile->n_processes + 1);
  g_autoptr (GHashTable) latest = g_hash_table_new (NULL, NULL);
  Maker maker = { self, query, programs, lives, 0, latest };
  g_autofree guint8 *chosen = NULL;
  g_autoptr (GArray) kept = NULL;
  g_autoptr (GArray) order = NULL;

  self->profile = hw_profile_ref (profile);
  if (!hw_query_check (query, profile, error))
    return NULL;
  chosen = hw_query_dup_thread_mask (query, profile);
  read_threads (&maker, chosen);
  if (!read_samples (&maker, chosen, cancellable, error))
    return NULL;

  for (guint32 i = 0; i < profile->n_processes; i++)
    add_program (&maker, i);
  kept = list_kept (&maker);
  find_parents (&maker, kept);
  order = list_downward (&maker, kept);
  fill_nodes (&maker, order);
  index_nodes (&maker);
  return g_steal_pointer (&self);
}

gboolean
hw_profile_has_several_processes (const HwProfile *profile)
{
  for (guint32 i = 1; i < profile->n_processes; i++) {
    if (profile->processes[i].pid != profile->processes[0].pid)
      return TRUE;
  }
  return FALSE;
}

char *
hw_process_node_dup_status (const HwProcessNode *self)
{
  const char *name = self->status < NSIG ? sigabbrev_np ((int) self->status) : NULL;

  switch (self->fate) {
  case HW_FATE_RUNNING:
    return g_strdup (C_ ("status of a process", "Running"));
  case HW_FATE_EXITED:
    return g_strdup_printf (C_ ("status of a process", "Exit %u"), self->status);
  case HW_FATE_KILLED:
    return name != NULL ? g_strconcat ("SIG", name, NULL)
                        : g_strdup_printf (C_ ("status of a process", "Signal %u"), self->status);
  case HW_FATE_UNKNOWN:
    return NULL;
  default:
    return g_strdup (C_ ("status of a process", "Ended"));
  }
}
