#include "config.h"

#include "engine/formats/folded/hw-folded.h"

#include "engine/base/hw-error.h"
#include "engine/formats/hw-decimal.h"
#include "engine/formats/hw-import.h"
#include "engine/formats/hw-output.h"
#include "engine/formats/hw-pairs.h"
#include "engine/query/hw-call-tree.h"
#include "engine/query/hw-text.h"

#include <glib/gi18n.h>

#define MAX_GIB 4

/* The format has no escapes, so a semicolon becomes a colon, as in other tools. */
static HwString
intern_name (HwBuilder *names, const HwCallTree *tree, guint32 node)
{
  g_autofree char *label = hw_item_dup_label (tree->profile, hw_call_tree_get (tree, node).item);
  g_autofree char *name = g_strstrip (g_strdelimit (hw_text_printable (label), ";", ':'));

  return hw_builder_intern_string (names, name[0] != '\0' ? name : HW_NAME_UNKNOWN, -1);
}

/* Functions of one name in two modules are two nodes, but must share a line. This gives each node
 * its line in @lines, where the pairs are a parent line and a name. */
static guint32 *
merge_nodes (const HwCallTree *tree, HwBuilder *names, HwPairs *lines, gint64 *weights)
{
  g_autoptr (GArray) item_names = g_array_new (FALSE, FALSE, sizeof (HwString));
  g_auto (HwPairs) items = { 0 };
  guint32 *line_of_node = g_new (guint32, tree->n_nodes);

  line_of_node[0] = HW_NONE;
  for (guint32 n = 1; n < tree->n_nodes; n++) {
    HwNode node = hw_call_tree_get (tree, n);
    guint32 item = hw_pairs_intern (&items, node.item.kind, node.item.row);

    if (item == item_names->len)
      g_array_append_vals (item_names, &(HwString){ intern_name (names, tree, n) }, 1);
    line_of_node[n] = hw_pairs_intern (lines, line_of_node[node.parent],
                                       g_array_index (item_names, HwString, item));
    weights[line_of_node[n]] += node.self;
  }
  return line_of_node;
}

/* Each line spells out its whole stack, so the size can be the square of the tree's. */
static gboolean
check_size (HwBuilder *names, const HwPairs *lines, const gint64 *weights, GError **error)
{
  g_autofree gsize *name_sizes = g_new0 (gsize, hw_builder_count_strings (names));
  g_autofree gsize *line_sizes = g_new0 (gsize, lines->length + 1);
  gsize size = 0;

  for (HwString name = 0; name < hw_builder_count_strings (names); name++)
    name_sizes[name] = strlen (hw_builder_get_string (names, name)) + 1;
  for (guint32 i = 0; i < lines->length; i++) {
    const HwPair *line = &lines->pairs[i];

    line_sizes[i] =
        name_sizes[line->second] + (line->first != HW_NONE ? line_sizes[line->first] : 0);
    size += weights[i] != 0 ? line_sizes[i] : 0;
    if (MAX (size, line_sizes[i]) > (gsize) MAX_GIB << 30) {
      g_set_error (
          error, HW_ERROR, HW_ERROR_FAILED,
          _ ("The export would be larger than the limit of %d GiB. Fold recursion, or choose a shorter time range."),
          MAX_GIB);
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean
write_tree (const HwCallTree *tree, HwOutput *output, GError **error)
{
  g_autoptr (HwBuilder) names = hw_builder_new ();
  g_autoptr (GString) path = g_string_new (NULL);
  g_auto (HwPairs) lines = { 0 };
  g_autofree gint64 *weights = g_new0 (gint64, tree->n_nodes);
  g_autofree gsize *path_ends = g_new0 (gsize, tree->max_depth + 1);
  g_autofree guint32 *line_of_node = merge_nodes (tree, names, &lines, weights);

  if (!check_size (names, &lines, weights, error))
    return FALSE;

  for (guint32 n = 1; n < tree->n_nodes && hw_output_step (output, n, tree->n_nodes); n++) {
    guint32 line = line_of_node[n], depth = hw_call_tree_get (tree, n).depth;

    g_string_truncate (path, path_ends[depth - 1]);
    if (depth > 1)
      g_string_append_c (path, ';');
    g_string_append (path, hw_builder_get_string (names, lines.pairs[line].second));
    path_ends[depth] = path->len;

    if (weights[line] != 0) {
      g_string_append_len (output->text, path->str, (gssize) path->len);
      g_string_append_c (output->text, ' ');
      hw_decimal_append (output->text, weights[line], tree->metric.decimals);
      g_string_append_c (output->text, '\n');
      weights[line] = 0;
    }
  }
  return hw_output_finish (output, error);
}

gboolean
hw_folded_export (const HwExport *job, GOutputStream *stream, GError **error)
{
  g_autoptr (HwQuery) query = hw_query_copy (job->query);
  g_autoptr (HwCallTree) tree = NULL;
  g_auto (HwOutput) output = { 0 };

  query->order = HW_ORDER_NAME;
  if ((tree = hw_call_tree_new (job->profile, query, job->cancellable, error)) == NULL)
    return FALSE;

  hw_output_init (&output, job, stream);
  return write_tree (tree, &output, error);
}
