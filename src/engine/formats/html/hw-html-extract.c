#include "engine/formats/html/hw-html-extract.h"

#include <math.h>

/* These spare the work of writing what would not fit, and keep the browser quick. */
#define MAX_NODES 400000
#define MAX_CELLS 800000
#define MAX_WEIGHTS 2000000
#define MAX_NAME_BYTES (24U << 20)
#define FIRST_SHARE 1e-6
/* A function stays in the list while it has this part of the share that a call needs. */
#define LISTED_PART (1.0 / 16)

static const guint max_steps[] = { 1000, 400, 160 };

/* The series 1, 2, 5, 10, 20 and so on, which people can read and type. */
static double
get_round_number (guint index)
{
  static const double firsts[] = { 1, 2, 5 };
  guint power = index / 3;

  return firsts[index % 3] * pow (10, power);
}

static void
choose_steps (HwHtmlExtract *self, guint most)
{
  const HwHtmlSource *source = self->source;
  double length = (double) source->end - (double) source->start;
  guint index = 0;

  while (length / get_round_number (index) > most)
    index++;
  self->step = llround (get_round_number (index));
  self->origin = source->start - (source->start % self->step + self->step) % self->step;
  self->n_steps = (source->end - 1 - self->origin) / self->step + 1;
}

static guint32
intern_node (HwHtmlExtract *self, guint32 parent, guint32 function)
{
  return hw_pairs_intern (&self->nodes, parent, hw_pairs_intern (&self->functions, function, 0));
}

/* Sets @kept to the nearest of the extract's nodes above each of the source's, or to the node
 * itself, for which @is_whole is set. */
static gboolean
keep_nodes (HwHtmlExtract *self, guint32 *kept, guint8 *is_whole)
{
  const HwHtmlSource *source = self->source;
  g_autofree guint16 *depths = g_new0 (guint16, source->nodes.length);

  kept[0] = hw_pairs_intern (&self->nodes, HW_NONE, HW_HTML_ROOT);
  is_whole[0] = TRUE;
  for (guint32 i = 1; i < source->nodes.length && self->nodes.length <= MAX_NODES; i++) {
    HwPair node = source->nodes.pairs[i];
    float share = source->node_shares[i];
    gboolean is_wanted = is_whole[node.first] && share > 0 && share >= self->min_share;

    depths[i] = is_wanted ? depths[node.first] + 1 : 0;
    is_whole[i] = is_wanted && depths[i] <= HW_HTML_MAX_DEPTH;
    self->is_too_deep |= is_wanted && !is_whole[i];
    kept[i] = is_whole[i] ? intern_node (self, kept[node.first], node.second) : kept[node.first];
  }
  return self->nodes.length <= MAX_NODES;
}

static gboolean
has_weight (const HwHtmlSource *source, guint32 sample)
{
  for (guint32 metric = 0; metric < source->n_metrics; metric++) {
    if (source->profile->samples.weights[metric][sample] != 0)
      return TRUE;
  }
  return FALSE;
}

static void
add_to_cell (HwHtmlExtract *self, guint32 node, guint32 lane, guint32 step, guint32 sample)
{
  const HwHtmlSource *source = self->source;
  gsize cell = hw_pairs_intern (&self->cells, node, lane * self->n_steps + step);

  g_array_set_size (self->weights, self->cells.length * source->n_metrics);
  for (guint32 metric = 0; metric < source->n_metrics; metric++)
    g_array_index (self->weights, gint64, cell * source->n_metrics + metric) +=
        source->profile->samples.weights[metric][sample];
}

static void
add_sample (HwHtmlExtract *self, guint32 node, guint32 sample)
{
  const HwHtmlSource *source = self->source;
  const HwSamples *samples = &source->profile->samples;
  gint64 time = CLAMP (samples->time[sample], source->start, source->end - 1);
  guint32 step = (time - self->origin) / self->step;
  guint32 lane = source->thread_lanes[samples->thread[sample]];

  if (self->is_split) {
    add_to_cell (self, node, lane, 0, sample);
    add_to_cell (self, node, source->n_lanes, step, sample);
  }
  add_to_cell (self, self->is_split ? 0 : node, lane, step, sample);
}

static gboolean
add_samples (HwHtmlExtract *self)
{
  const HwHtmlSource *source = self->source;
  g_autofree guint32 *kept = g_new0 (guint32, source->nodes.length);
  g_autofree guint8 *is_whole = g_new0 (guint8, source->nodes.length);

  if (!keep_nodes (self, kept, is_whole))
    return FALSE;
  for (guint32 i = 0; i < source->profile->n_samples; i++) {
    guint32 leaf = source->stack_nodes[source->profile->samples.stack[i]];
    guint32 node = kept[leaf], function = source->nodes.pairs[leaf].second;

    if (!has_weight (source, i))
      continue;
    if (!is_whole[leaf]) {
      node = hw_pairs_intern (&self->nodes, node, HW_HTML_LEFT_OUT);
      if (source->self_shares[function] >= self->min_share)
        node = intern_node (self, node, function);
    }
    add_sample (self, node, i);
    if (self->nodes.length > MAX_NODES || self->cells.length > MAX_CELLS ||
        self->weights->len > MAX_WEIGHTS)
      return FALSE;
  }
  return TRUE;
}

static gboolean
list_functions (HwHtmlExtract *self)
{
  const HwHtmlSource *source = self->source;
  gsize n_bytes = 0;

  for (guint32 i = 0; i < source->profile->n_functions; i++) {
    HwItem item = { HW_ITEM_FUNCTION, i };
    float share = MAX (source->self_shares[i], source->total_shares[i]);

    if (share > 0 && share >= self->min_share * LISTED_PART)
      hw_pairs_intern (&self->functions, i, 0);
    if (hw_pairs_find (&self->functions, i, 0) != HW_NONE)
      n_bytes += strnlen (hw_item_get_name (source->profile, item), HW_HTML_MAX_TEXT) +
                 strnlen (hw_item_get_module (source->profile, item), HW_HTML_MAX_TEXT);
    else
      self->n_unlisted += share > 0;
  }
  self->size = n_bytes + sizeof (gint64) * ((gsize) self->functions.length + self->nodes.length +
                                            self->weights->len);
  return n_bytes <= MAX_NAME_BYTES && self->functions.length <= MAX_NODES;
}

HwHtmlExtract *
hw_html_extract_new (const HwHtmlSource *source, guint level)
{
  g_autoptr (HwHtmlExtract) self = g_new0 (HwHtmlExtract, 1);
  guint n_whole = G_N_ELEMENTS (max_steps);

  self->source = source;
  self->min_share = level > n_whole ? FIRST_SHARE * get_round_number (level - n_whole - 1) : 0;
  self->weights = g_array_new (FALSE, TRUE, sizeof (gint64));
  hw_pairs_intern (&self->functions, HW_NONE, HW_HTML_ROOT);
  hw_pairs_intern (&self->functions, HW_NONE, HW_HTML_LEFT_OUT);
  choose_steps (self, max_steps[MIN (level, n_whole - 1)]);
  self->is_split = level >= n_whole && source->n_lanes > 1 && self->n_steps > 1;
  return add_samples (self) && list_functions (self) ? g_steal_pointer (&self) : NULL;
}

void
hw_html_extract_free (HwHtmlExtract *self)
{
  hw_pairs_clear (&self->functions);
  hw_pairs_clear (&self->nodes);
  hw_pairs_clear (&self->cells);
  g_array_unref (self->weights);
  g_free (self);
}
