#include "engine/formats/callgrind/hw-call-graph.h"

#include "engine/base/hw-compare.h"
#include "engine/formats/hw-pairs.h"

#include <math.h>

/* A graph can have exponentially many paths. Each call follows its caller's few heaviest, and any
 * other with this share of the total, until the budget for all metrics is spent. */
#define MIN_PATHS_PER_CALL 4
#define MIN_SHARE 1e-5
#define PATH_BUDGET 1000000
/* Callers that explain all but this much of a function's cost explain it all. */
#define ROOT_TOLERANCE 0.01
/* See balance_cycles(). A factor is limited so that no weight can overflow or vanish. */
#define MAX_BALANCING_TURNS 200
#define MAX_FACTOR 4.0
#define BALANCED_SHARE 1e-3
/* The column after the metrics' costs has the numbers of calls. */
#define COUNTS HW_MAX_METRICS

typedef struct {
  guint32 first_entry; /* these two start lists */
  guint32 first_call_in;
  gboolean in_cycle; /* or below one */
  guint32 first_path, n_paths;
} Node;

typedef struct {
  guint32 node, frame, callee;
  guint32 next_entry, next_call_in;
} Entry;

/* One way to reach a function. A function's shares add up to 1. */
typedef struct {
  guint32 stack; /* of its callers */
  double share;
} Path;

struct _HwCallGraph {
  HwImport *import;
  HwPairs node_keys, site_keys, entry_keys;
  GArray *nodes, *entries;
  GArray *costs[COUNTS + 1]; /* gint64 for each entry; zeros at the end may be missing */

  /* For the metric being unfolded. */
  guint32 metric, column;
  int exponent;
  double least_cost;
  guint budget;
  GArray *paths;
  double *weights; /* for each call: how it compares with its callee's other calls */
};

#define NODE(row) (&g_array_index (self->nodes, Node, row))
#define ENTRY(row) (&g_array_index (self->entries, Entry, row))
#define PATH(row) (&g_array_index (self->paths, Path, row))

HwCallGraph *
hw_call_graph_new (HwImport *import)
{
  HwCallGraph *self = g_new0 (HwCallGraph, 1);

  self->import = import;
  self->nodes = g_array_new (FALSE, FALSE, sizeof (Node));
  self->entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  self->paths = g_array_new (FALSE, FALSE, sizeof (Path));
  for (guint32 metric = 0; metric <= COUNTS; metric++)
    self->costs[metric] = g_array_new (FALSE, TRUE, sizeof (gint64));
  return self;
}

void
hw_call_graph_free (HwCallGraph *self)
{
  hw_pairs_clear (&self->node_keys);
  hw_pairs_clear (&self->site_keys);
  hw_pairs_clear (&self->entry_keys);
  g_array_unref (self->nodes);
  g_array_unref (self->entries);
  g_array_unref (self->paths);
  for (guint32 metric = 0; metric <= COUNTS; metric++)
    g_array_unref (self->costs[metric]);
  g_free (self);
}

guint32
hw_call_graph_node (HwCallGraph *self, guint32 thread, guint32 function)
{
  guint32 row = hw_pairs_intern (&self->node_keys, thread, function);
  Node node = { .first_entry = HW_NONE, .first_call_in = HW_NONE };

  if (row == self->nodes->len)
    g_array_append_val (self->nodes, node);
  return row;
}

guint32
hw_call_graph_entry (HwCallGraph *self, guint32 node, guint32 frame, guint32 callee)
{
  guint32 site = hw_pairs_intern (&self->site_keys, node, frame);
  guint32 row = hw_pairs_intern (&self->entry_keys, site, callee);

  if (row == self->entries->len) {
    Entry entry = { node, frame, callee, NODE (node)->first_entry, HW_NONE };

    g_array_append_val (self->entries, entry);
    NODE (node)->first_entry = row;
  }
  return row;
}

gboolean
hw_call_graph_add (HwCallGraph *self, guint32 entry, guint32 metric, gint64 cost)
{
  gint64 *sum;

  if (entry >= self->costs[metric]->len)
    g_array_set_size (self->costs[metric], entry + 1);
  sum = &g_array_index (self->costs[metric], gint64, entry);
  return !__builtin_add_overflow (*sum, cost, sum);
}

gboolean
hw_call_graph_count (HwCallGraph *self, guint32 call, guint32 start, gint64 n_calls)
{
  return hw_call_graph_add (self, call, COUNTS, n_calls) &&
         hw_call_graph_add (self, start, COUNTS, n_calls);
}

static guint32
find_merged (HwCallGraph *self, guint32 node, const guint32 *becomes)
{
  HwPair key = self->node_keys.pairs[node];

  return becomes[key.second] == key.second
             ? node
             : hw_call_graph_node (self, key.first, becomes[key.second]);
}

void
hw_call_graph_merge (HwCallGraph *self, const guint32 *becomes)
{
  for (guint32 i = 0; i < self->nodes->len; i++)
    NODE (i)->first_entry = HW_NONE;

  for (guint32 i = 0; i < self->entries->len; i++) {
    Entry *entry = ENTRY (i);

    entry->node = find_merged (self, entry->node, becomes);
    if (entry->callee != HW_NONE)
      entry->callee = find_merged (self, entry->callee, becomes);
    entry->next_entry = NODE (entry->node)->first_entry;
    NODE (entry->node)->first_entry = i;
  }
}

static gint64
get_cost (HwCallGraph *self, guint32 entry)
{
  const GArray *costs = self->costs[self->column];

  return entry < costs->len ? g_array_index (costs, gint64, entry) : 0;
}

static double
get_size (HwCallGraph *self, guint32 entry)
{
  return fabs ((double) get_cost (self, entry));
}

/* Returns what each node costs beyond what its callers account for. */
static double *
find_surplus (HwCallGraph *self)
{
  double *surplus = g_new0 (double, self->nodes->len + 1);

  /* A call's count does not include those below it, so counts leave no surplus. */
  for (guint32 i = 0; self->column != COUNTS && i < self->entries->len; i++) {
    surplus[ENTRY (i)->node] += get_size (self, i);
    if (ENTRY (i)->callee != HW_NONE)
      surplus[ENTRY (i)->callee] -= get_size (self, i);
  }
  return surplus;
}

/* A node that has no place in the order yet. */
typedef struct {
  guint32 node;
  guint32 n_missing; /* calls to it from other such nodes */
  double incoming;   /* the cost of all calls to it */
  double known;      /* of those from nodes that have a place */
  double surplus;
  GSequenceIter *place; /* in the queue; NULL once it has left */
} Waiting;

static double
get_readiness (const Waiting *waiting)
{
  return waiting->n_missing == 0 ? INFINITY : waiting->known / waiting->incoming;
}

static int
compare_waiting (gconstpointer a, gconstpointer b, gpointer data)
{
  const Waiting *first = a, *second = b;

  if (get_readiness (first) != get_readiness (second))
    return get_readiness (first) > get_readiness (second) ? -1 : 1;
  if (first->surplus != second->surplus)
    return first->surplus > second->surplus ? -1 : 1;
  return HW_COMPARE (first->node, second->node);
}

/* Links @row's calls to the callees that still wait. Its other calls close cycles. */
static void
link_calls (HwCallGraph *self, guint32 row, Waiting *waiting)
{
  for (guint32 i = NODE (row)->first_entry; i != HW_NONE; i = ENTRY (i)->next_entry) {
    guint32 callee = ENTRY (i)->callee;

    if (callee == row)
      NODE (row)->in_cycle = TRUE;
    if (callee == HW_NONE || waiting[callee].place == NULL)
      continue;

    ENTRY (i)->next_call_in = NODE (callee)->first_call_in;
    NODE (callee)->first_call_in = i;
    NODE (callee)->in_cycle |= NODE (row)->in_cycle;
    waiting[callee].n_missing--;
    waiting[callee].known += get_size (self, i) + 1;
    g_sequence_sort_changed (waiting[callee].place, compare_waiting, NULL);
  }
}

/* Puts callers before their callees. A cycle is broken at the node whose calls are best accounted
 * for, so that the calls that are left out carry little of its cost. */
static GArray *
order_nodes (HwCallGraph *self)
{
  g_autofree Waiting *waiting = g_new0 (Waiting, self->nodes->len + 1);
  g_autofree double *surplus = find_surplus (self);
  g_autoptr (GSequence) queue = g_sequence_new (NULL);
  GArray *order = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint32 i = 0; i < self->entries->len; i++) {
    if (ENTRY (i)->callee != HW_NONE && ENTRY (i)->callee != ENTRY (i)->node) {
      waiting[ENTRY (i)->callee].n_missing++;
      waiting[ENTRY (i)->callee].incoming += get_size (self, i) + 1;
    }
  }
  for (guint32 i = 0; i < self->nodes->len; i++) {
    waiting[i].node = i;
    waiting[i].surplus = surplus[i];
    waiting[i].place = g_sequence_insert_sorted (queue, &waiting[i], compare_waiting, NULL);
  }

  while (!g_sequence_is_empty (queue)) {
    Waiting *next = g_sequence_get (g_sequence_get_begin_iter (queue));

    g_sequence_remove (g_steal_pointer (&next->place));
    NODE (next->node)->in_cycle |= next->n_missing > 0;
    link_calls (self, next->node, waiting);
    g_array_append_val (order, next->node);
  }
  return order;
}

static double
sum_weights (HwCallGraph *self, const Node *node)
{
  double sum = 0;

  for (guint32 i = node->first_call_in; i != HW_NONE; i = ENTRY (i)->next_call_in)
    sum += self->weights[i];
  return sum;
}

/* Passes the costs in and below cycles up to their callers. Sets the cost that each call then has
 * in @flows, and returns by how much the calls from outside miss their true costs. */
static double
find_flows (HwCallGraph *self, const GArray *order, const double *own, double *flows)
{
  g_autofree double *totals = g_memdup2 (own, self->nodes->len * sizeof *own);
  double missed = 0;

  for (guint place = order->len; place-- > 0;) {
    guint32 row = g_array_index (order, guint32, place);
    double sum = NODE (row)->in_cycle ? sum_weights (self, NODE (row)) : 0;

    for (guint32 i = NODE (row)->first_call_in; sum > 0 && i != HW_NONE;
         i = ENTRY (i)->next_call_in) {
      flows[i] = totals[row] * self->weights[i] / sum;
      totals[ENTRY (i)->node] += flows[i];
      if (!NODE (ENTRY (i)->node)->in_cycle)
        missed += fabs (flows[i] - get_size (self, i));
    }
  }
  return missed;
}

/* Favours the paths through each call from outside by the factor that its flow falls short. */
static void
correct_weights (HwCallGraph *self, const GArray *order, const double *flows)
{
  g_autofree double *factors = g_new0 (double, self->nodes->len + 1);

  for (guint place = 0; place < order->len; place++) {
    guint32 row = g_array_index (order, guint32, place);
    double sum = NODE (row)->in_cycle ? sum_weights (self, NODE (row)) : 0;

    for (guint32 i = NODE (row)->first_call_in; sum > 0 && i != HW_NONE;
         i = ENTRY (i)->next_call_in) {
      guint32 caller = ENTRY (i)->node;
      double factor = flows[i] > 0 ? get_size (self, i) / flows[i] : 1;

      factor =
          NODE (caller)->in_cycle ? factors[caller] : CLAMP (factor, 1 / MAX_FACTOR, MAX_FACTOR);
      self->weights[i] *= factor / sum;
      factors[row] += self->weights[i];
    }
    if (!(sum > 0))
      factors[row] = 1;
  }
}

/* Leaving out the calls that close a cycle moves cost between the callers that enter it. What each
 * of those spent is known, so the weights are fitted to that by turns (iterative proportional
 * fitting). */
static void
balance_cycles (HwCallGraph *self, const GArray *order)
{
  g_autofree double *own = g_new0 (double, self->nodes->len + 1);
  g_autofree double *flows = g_new0 (double, self->entries->len + 1);
  double total = 0;

  for (guint32 i = 0; i < self->entries->len; i++) {
    if (ENTRY (i)->callee == HW_NONE) {
      own[ENTRY (i)->node] += get_size (self, i);
      total += get_size (self, i);
    }
  }
  for (guint turn = 0;
       turn < MAX_BALANCING_TURNS && find_flows (self, order, own, flows) > total * BALANCED_SHARE;
       turn++)
    correct_weights (self, order, flows);
}

/* Extends the caller's paths by @call, which brings @share of the callee's cost. */
static void
follow_call (HwCallGraph *self, guint32 call, double share)
{
  HwBuilder *builder = hw_import_get_builder (self->import);
  const Node *caller = NODE (ENTRY (call)->node);
  guint32 n_paths = 1;
  double kept = PATH (caller->first_path)->share;

  while (n_paths < caller->n_paths && self->paths->len + n_paths < self->budget &&
         (n_paths < MIN_PATHS_PER_CALL ||
          PATH (caller->first_path + n_paths)->share * get_size (self, call) >= self->least_cost))
    kept += PATH (caller->first_path + n_paths++)->share;

  for (guint32 i = 0; i < n_paths; i++) {
    Path path = *PATH (caller->first_path + i);

    path.stack = hw_builder_intern_stack (builder, path.stack, ENTRY (call)->frame);
    path.share *= share / kept;
    g_array_append_val (self->paths, path);
  }
}

static int
compare_paths (gconstpointer a, gconstpointer b, gpointer data)
{
  const Path *first = a, *second = b;

  return HW_COMPARE (second->share, first->share);
}

static void
find_paths (HwCallGraph *self, Node *node, double surplus)
{
  double incoming = sum_weights (self, node), as_root;

  /* Inside a cycle, costs are counted more than once, so a surplus means nothing. */
  as_root = !node->in_cycle && surplus > incoming * ROOT_TOLERANCE ? surplus : 0;
  node->first_path = self->paths->len;

  if (node->first_call_in == HW_NONE || as_root > 0) {
    Path path = { HW_NONE, as_root > 0 ? as_root / (as_root + incoming) : 1 };

    g_array_append_val (self->paths, path);
  } else if (incoming == 0) {
    follow_call (self, node->first_call_in, 1);
  }
  for (guint32 i = node->first_call_in; i != HW_NONE; i = ENTRY (i)->next_call_in) {
    if (self->weights[i] > 0)
      follow_call (self, i, self->weights[i] / (as_root + incoming));
  }

  node->n_paths = self->paths->len - node->first_path;
  g_qsort_with_data (PATH (node->first_path), (int) node->n_paths, sizeof (Path), compare_paths,
                     NULL);
}

static void
charge (HwCallGraph *self, const Entry *entry, const Path *path, gint64 cost)
{
  guint32 thread = self->node_keys.pairs[entry->node].first;
  guint32 stack =
      hw_builder_intern_stack (hw_import_get_builder (self->import), path->stack, entry->frame);

  hw_import_weigh (self->import, hw_import_untimed_sample (self->import, thread, stack),
                   self->metric, (HwDecimal){ cost, self->exponent });
}

/* Lays the lines' costs end to end, and cuts them where one path's share gives way to the next.
 * Both keep their totals, without a sample for every line on every path. */
static void
share_own_costs (HwCallGraph *self, const Node *node)
{
  const Path *path = PATH (node->first_path), *last = path + node->n_paths - 1;
  double total = 0, given = 0, reached = path->share;

  for (guint32 i = node->first_entry; i != HW_NONE; i = ENTRY (i)->next_entry)
    total += ENTRY (i)->callee == HW_NONE ? (double) MAX (get_cost (self, i), 0) : 0;

  for (guint32 i = node->first_entry; i != HW_NONE; i = ENTRY (i)->next_entry) {
    gint64 left = ENTRY (i)->callee == HW_NONE ? get_cost (self, i) : 0;

    if (left < 0)
      charge (self, ENTRY (i), PATH (node->first_path), left);
    while (left > 0) {
      double room = round (total * reached - given);
      gint64 part = path == last || room >= (double) left ? left : (gint64) room;

      if (part > 0) {
        charge (self, ENTRY (i), path, part);
        given += (double) part;
        left -= part;
      }
      if (left > 0)
        reached += (++path)->share;
    }
  }
}

static void
unfold_column (HwCallGraph *self, const GArray *order, GCancellable *cancellable)
{
  g_autofree double *surplus = find_surplus (self);
  g_autofree double *weights = g_new0 (double, self->entries->len + 1);

  self->weights = weights;
  for (guint32 i = 0; i < self->entries->len; i++)
    weights[i] = get_size (self, i);
  if (self->column != COUNTS)
    balance_cycles (self, order);

  self->least_cost = 0;
  for (guint32 i = 0; i < self->entries->len; i++)
    self->least_cost += ENTRY (i)->callee == HW_NONE ? get_size (self, i) * MIN_SHARE : 0;
  self->least_cost = MAX (self->least_cost, 1);
  g_array_set_size (self->paths, 0);

  for (guint i = 0; i < order->len && !g_cancellable_is_cancelled (cancellable); i++) {
    guint32 row = g_array_index (order, guint32, i);

    if (hw_import_has_failed (self->import))
      break;
    find_paths (self, NODE (row), surplus[row]);
    share_own_costs (self, NODE (row));
  }
  self->weights = NULL;
}

void
hw_call_graph_unfold (HwCallGraph *self, const int *exponents, GCancellable *cancellable)
{
  guint32 n_metrics = hw_builder_count (hw_import_get_builder (self->import), HW_TABLE_METRICS);
  g_autoptr (GArray) order = order_nodes (self);

  self->budget = PATH_BUDGET / MAX (n_metrics, 1);
  for (guint32 metric = 0; metric < n_metrics; metric++) {
    self->metric = self->column = metric;
    self->exponent = exponents[metric];
    unfold_column (self, order, cancellable);
  }
  if (self->costs[COUNTS]->len == 0)
    return;

  self->metric = hw_import_metric (self->import, "calls", HW_UNIT_COUNT);
  self->column = COUNTS;
  self->exponent = 0;
  /* An event of that name has counted them already. */
  if (self->metric == n_metrics)
    unfold_column (self, order, cancellable);
}
