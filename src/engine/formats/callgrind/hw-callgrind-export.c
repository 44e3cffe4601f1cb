#include "config.h"

#include "engine/formats/callgrind/hw-callgrind.h"

#include "engine/base/hw-compare.h"
#include "engine/formats/hw-decimal.h"
#include "engine/formats/hw-output.h"
#include "engine/formats/hw-totals.h"
#include "engine/formats/hw-units.h"
#include "engine/query/hw-text.h"

#include <string.h>

/* The stacks, with a node for each inlined level. A parent comes before its children. */
typedef struct {
  HwPairs nodes;  /* a parent and a location */
  gint64 *selves; /* each node's metrics together */
  gint64 *totals;
} Tree;

typedef struct {
  const HwProfile *profile;
  HwOutput output;
  guint32 columns[HW_MAX_METRICS]; /* the metrics that are written */
  guint n_columns;
  guint32 calls_metric;

  guint32 *same_function; /* for each function, the first with its name and module */
  HwPairs entries;        /* a location, and the function that it calls or HW_NONE */
  GArray *costs;          /* gint64: each entry's metrics, and then its number of calls */
  HwPairs names;          /* a kind of name and a row, for those that have been written */
} Writer;

static guint32
get_function (const Writer *self, guint32 location)
{
  return self->same_function[self->profile->locations[location].function];
}

static void
merge_functions (Writer *self)
{
  const HwProfile *profile = self->profile;
  g_autofree guint32 *firsts = g_new (guint32, profile->n_functions + 1);
  g_auto (HwPairs) keys = { 0 };

  self->same_function = g_new (guint32, profile->n_functions + 1);
  for (guint32 i = 0; i < profile->n_functions; i++) {
    guint32 n_known = keys.length;
    guint32 key = hw_pairs_intern (&keys, profile->functions[i].module, profile->functions[i].name);

    if (key == n_known)
      firsts[key] = i;
    self->same_function[i] = firsts[key];
  }
}

/* Returns the node of each stack, or HW_NONE for those that no sample is in or below. */
static guint32 *
expand_stacks (const HwTotals *totals, Tree *tree)
{
  const HwProfile *profile = totals->profile;
  g_autoptr (GArray) levels = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autofree guint8 *used = g_new0 (guint8, profile->n_stacks + 1);
  guint32 *nodes = g_new (guint32, profile->n_stacks + 1);

  for (guint32 row = 0; row < totals->rows.length; row++) {
    guint32 stack = totals->rows.pairs[row].second;

    for (; stack != HW_NONE && !used[stack]; stack = profile->stacks[stack].parent)
      used[stack] = TRUE;
  }

  for (guint32 i = 0; i < profile->n_stacks; i++) {
    guint32 parent = profile->stacks[i].parent;
    guint32 location = used[i] ? profile->frames[profile->stacks[i].frame].location : HW_NONE;

    for (; location != HW_NONE; location = profile->locations[location].caller)
      g_array_append_val (levels, location);
    nodes[i] = used[i] && parent != HW_NONE ? nodes[parent] : HW_NONE;
    for (; levels->len > 0; g_array_set_size (levels, levels->len - 1))
      nodes[i] = hw_pairs_intern (&tree->nodes, nodes[i],
                                  g_array_index (levels, guint32, levels->len - 1));
  }
  return nodes;
}

static void
build_tree (const HwTotals *totals, Tree *tree)
{
  gsize width = totals->profile->n_metrics;
  g_autofree guint32 *nodes = expand_stacks (totals, tree);

  tree->selves = g_new0 (gint64, (tree->nodes.length + 1) * width);
  for (guint32 row = 0; row < totals->rows.length; row++) {
    for (gsize i = 0; i < width; i++)
      tree->selves[nodes[totals->rows.pairs[row].second] * width + i] +=
          hw_totals_get (totals, row)[i];
  }

  tree->totals = g_memdup2 (tree->selves, (tree->nodes.length + 1) * width * sizeof (gint64));
  for (guint32 node = tree->nodes.length; node-- > 0;) {
    guint32 parent = tree->nodes.pairs[node].first;

    for (gsize i = 0; i < width && parent != HW_NONE; i++)
      tree->totals[parent * width + i] += tree->totals[node * width + i];
  }
}

static gint64 *
get_costs (const Writer *self, guint32 entry)
{
  return &g_array_index (self->costs, gint64, entry * (self->profile->n_metrics + (gsize) 1));
}

/* @costs may be NULL. */
static void
add_entry (Writer *self, guint32 location, guint32 callee, const gint64 *costs, gint64 n_calls)
{
  guint32 width = self->profile->n_metrics;
  guint32 entry = hw_pairs_intern (&self->entries, location, callee);

  g_array_set_size (self->costs, self->entries.length * (width + 1));
  for (guint32 i = 0; i < width && costs != NULL; i++)
    get_costs (self, entry)[i] += costs[i];
  get_costs (self, entry)[width] += n_calls;
}

/* Readers take a function's inclusive cost to be the sum of the calls to it, so a call to one that
 * is already on the stack is written with no cost. */
static void
add_node (Writer *self, const Tree *tree, guint32 node, gboolean is_recursive)
{
  gsize width = self->profile->n_metrics;
  const HwPair *pair = &tree->nodes.pairs[node];
  const gint64 *own = tree->selves + node * width;

  for (guint i = 0; i < self->n_columns; i++) {
    if (own[self->columns[i]] != 0) {
      add_entry (self, pair->second, HW_NONE, own, 0);
      break;
    }
  }
  if (pair->first != HW_NONE)
    add_entry (self, tree->nodes.pairs[pair->first].second, get_function (self, pair->second),
               is_recursive ? NULL : tree->totals + node * width,
               self->calls_metric != HW_NONE ? own[self->calls_metric] : 0);
}

static void
walk_tree (Writer *self, const Tree *tree)
{
  const HwPair *nodes = tree->nodes.pairs;
  guint32 n_nodes = tree->nodes.length, node = HW_NONE;
  g_autofree guint32 *n_open = g_new0 (guint32, self->profile->n_functions + 1);
  g_autofree guint32 *first_child = g_new (guint32, n_nodes + 1);
  g_autofree guint32 *next_sibling = g_new (guint32, n_nodes + 1);

  memset (first_child, -1, (n_nodes + (gsize) 1) * sizeof *first_child);
  for (guint32 i = n_nodes; i-- > 0;) {
    guint32 *list = nodes[i].first != HW_NONE ? &first_child[nodes[i].first] : &node;

    next_sibling[i] = *list;
    *list = i;
  }

  while (node != HW_NONE) {
    add_node (self, tree, node, n_open[get_function (self, nodes[node].second)]++ > 0);
    if (first_child[node] != HW_NONE) {
      node = first_child[node];
      continue;
    }
    for (guint32 left = node; left != HW_NONE;
         left = node == HW_NONE ? nodes[left].first : HW_NONE) {
      n_open[get_function (self, nodes[left].second)]--;
      node = next_sibling[left];
    }
  }
}

static void
append_printable (Writer *self, const char *text)
{
  g_autofree char *printable = hw_text_printable (text);

  g_string_append (self->output.text, printable);
}

/* A name is spelt out only the first time. */
static void
write_name (Writer *self, const char *key, HwTable table, guint32 row)
{
  const HwProfile *profile = self->profile;
  guint32 n_known = self->names.length, number = hw_pairs_intern (&self->names, table, row);
  HwString name = 0;

  g_string_append_printf (self->output.text, "%s=(%u)", key, number + 1);
  if (number == n_known) {
    if (row != HW_NONE && table == HW_TABLE_MODULES)
      name =
          profile->modules[row].path != 0 ? profile->modules[row].path : profile->modules[row].name;
    else if (row != HW_NONE)
      name = table == HW_TABLE_FILES ? profile->files[row].path : profile->functions[row].name;
    g_string_append_c (self->output.text, ' ');
    append_printable (self, name != 0 ? profile->strings[name] : HW_CALLGRIND_UNKNOWN);
  }
  g_string_append_c (self->output.text, '\n');
}

static void
write_costs (Writer *self, const gint64 *costs)
{
  for (guint i = 0; i < self->n_columns; i++) {
    g_string_append_c (self->output.text, ' ');
    hw_decimal_append (self->output.text, costs[self->columns[i]], 0);
  }
  g_string_append_c (self->output.text, '\n');
}

static void
write_call (Writer *self, guint32 callee, gint64 n_calls)
{
  const HwFunction *function = &self->profile->functions[callee];

  write_name (self, "cob", HW_TABLE_MODULES, function->module);
  write_name (self, "cfi", HW_TABLE_FILES, function->file);
  write_name (self, "cfn", HW_TABLE_FUNCTIONS, callee);
  /* Sampling does not count calls, and readers would take costs after "calls=0" for self costs. */
  g_string_append_printf (self->output.text, "calls=%" G_GINT64_FORMAT " %u\n", MAX (n_calls, 1),
                          function->line);
}

static int
compare_entries (gconstpointer a, gconstpointer b, gpointer data)
{
  const Writer *self = data;
  guint32 first = get_function (self, self->entries.pairs[*(const guint32 *) a].first);
  guint32 second = get_function (self, self->entries.pairs[*(const guint32 *) b].first);

  return HW_COMPARE (first, second);
}

static void
write_entries (Writer *self)
{
  const HwProfile *profile = self->profile;
  guint32 n_entries = self->entries.length, function = HW_NONE, file = HW_NONE;
  g_autofree guint32 *order = g_new (guint32, n_entries + 1);

  for (guint32 i = 0; i < n_entries; i++)
    order[i] = i;
  g_qsort_with_data (order, (int) n_entries, sizeof *order, compare_entries, self);

  for (guint32 i = 0; i < n_entries && hw_output_step (&self->output, i, n_entries); i++) {
    const HwPair *entry = &self->entries.pairs[order[i]];
    const HwLocation *location = &profile->locations[entry->first];
    guint32 wanted_file;

    if (get_function (self, entry->first) != function) {
      function = get_function (self, entry->first);
      file = profile->functions[function].file;
      g_string_append_c (self->output.text, '\n');
      write_name (self, "ob", HW_TABLE_MODULES, profile->functions[function].module);
      write_name (self, "fl", HW_TABLE_FILES, file);
      write_name (self, "fn", HW_TABLE_FUNCTIONS, function);
    }

    wanted_file = location->file != HW_NONE ? location->file : profile->functions[function].file;
    if (wanted_file != file)
      write_name (self, wanted_file == profile->functions[function].file ? "fe" : "fi",
                  HW_TABLE_FILES, wanted_file);
    file = wanted_file;

    if (entry->second != HW_NONE)
      write_call (self, entry->second, get_costs (self, order[i])[profile->n_metrics]);
    hw_decimal_append (self->output.text, location->line, 0);
    write_costs (self, get_costs (self, order[i]));
  }
}

/* An event's name is one word, and readers give a meaning to ":" and "=" in it. */
static char *
name_event (const Writer *self, guint column)
{
  const HwProfile *profile = self->profile;
  char *name = hw_text_printable (profile->strings[profile->metrics[self->columns[column]].name]);

  return g_strdelimit (name, " :=", '_');
}

static void
write_header (Writer *self, const HwExport *job, const gint64 *sums)
{
  g_autofree char *command = hw_export_join_command (job);
  const HwProfile *profile = self->profile;
  GString *text = self->output.text;
  g_autoptr (GString) events = g_string_new ("events:");

  g_string_append (text, "# callgrind format\nversion: 1\ncreator: hotwick " HW_VERSION "\n");
  if (command != NULL) {
    g_string_append (text, "cmd: ");
    append_printable (self, command);
    g_string_append_c (text, '\n');
  }
  if (profile->n_processes == 1)
    g_string_append_printf (text, "pid: %u\n", profile->processes[0].pid);
  if (profile->n_threads == 1)
    g_string_append_printf (text, "thread: %u\n", profile->threads[0].tid);

  for (guint i = 0; i < self->n_columns; i++) {
    g_autofree char *name = name_event (self, i);
    g_autofree char *unit = hw_scale_describe (&profile->metrics[self->columns[i]]);

    g_string_append_printf (text, "event: %s : %s (%s)\n", name, name, unit);
    g_string_append_printf (events, " %s", name);
  }
  g_string_append_printf (text, "positions: line\n%s\nsummary:", events->str);
  write_costs (self, sums);
}

gboolean
hw_callgrind_export (const HwExport *job, GOutputStream *stream, GError **error)
{
  g_autoptr (HwTotals) totals = hw_totals_new (job, FALSE, error);
  g_autoptr (GArray) costs = g_array_new (FALSE, TRUE, sizeof (gint64));
  gint64 sums[HW_MAX_METRICS] = { 0 };
  Writer self = { .costs = costs };
  Tree tree = { 0 };
  gboolean written;

  if (totals == NULL || !hw_totals_check_positive (totals, "callgrind", error))
    return FALSE;

  self.profile = totals->profile;
  self.calls_metric = hw_profile_find_role (self.profile, HW_ROLE_CALLS);
  for (guint32 metric = 0; metric < self.profile->n_metrics; metric++) {
    if (!hw_totals_has_negative (totals, metric))
      self.columns[self.n_columns++] = metric;
    for (guint32 row = 0; row < totals->rows.length; row++)
      sums[metric] += hw_totals_get (totals, row)[metric];
  }

  merge_functions (&self);
  build_tree (totals, &tree);
  walk_tree (&self, &tree);
  hw_pairs_clear (&tree.nodes);
  g_free (tree.selves);
  g_free (tree.totals);

  hw_output_init (&self.output, job, stream);
  write_header (&self, job, sums);
  write_entries (&self);
  g_string_append (self.output.text, "\ntotals:");
  write_costs (&self, sums);
  written = hw_output_finish (&self.output, error);

  hw_output_clear (&self.output);
  hw_pairs_clear (&self.entries);
  hw_pairs_clear (&self.names);
  g_free (self.same_function);
  return written;
}
