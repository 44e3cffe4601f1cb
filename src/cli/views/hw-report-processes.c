/* --view=processes: each process's life and cost, costliest first. */
#include "config.h"

#include "cli/views/hw-report.h"
#include "engine/query/hw-process-names.h"
#include "engine/query/hw-process-tree.h"
#include "engine/query/hw-text.h"

#include <glib/gi18n.h>

static void
print_json (const HwReport *self, const HwProcessNode *node, const char *label)
{
  const HwProcessInfo *row = &self->profile->processes[node->process];
  g_auto (GStrv) command = hw_process_dup_command (self->profile, node->process);
  HwPrinter *printer = self->printer;

  hw_printer_begin_object (printer, NULL);
  hw_printer_int (printer, "pid", row->pid);
  hw_printer_int (printer, "parent", node->parent);
  hw_printer_string (printer, "name", self->profile->strings[row->name]);
  hw_printer_string (printer, "label", label);
  hw_printer_strings (printer, "command", command);
  hw_printer_int (printer, "start_ns", node->start);
  hw_printer_int (printer, "end_ns", node->end);
  hw_printer_boolean (printer, "running", node->fate == HW_FATE_RUNNING);
  if (node->fate == HW_FATE_EXITED || node->fate == HW_FATE_KILLED)
    hw_printer_int (printer, "exit_status",
                    (gint64) node->status + (node->fate == HW_FATE_KILLED ? 128 : 0));
  else
    hw_printer_string (printer, "exit_status", NULL);
  if (node->is_unmeasured)
    hw_printer_string (printer, "total", NULL);
  else
    hw_printer_int (printer, "total", node->total);
  if (hw_profile_find_role (self->profile, HW_ROLE_CPU_TIME) != HW_NONE) {
    hw_printer_int (printer, "cpu_ns", node->cost);
    hw_printer_int (printer, "cpu_with_children_ns", node->cost_with_children);
  }
  hw_printer_end (printer);
}

static gboolean
has_two_metrics (const HwProcessTree *tree)
{
  return tree->metric.name != tree->cost_metric.name;
}

static void
add_columns (HwTextTable *table, const HwProcessTree *tree)
{
  const char *const *strings = tree->profile->strings;

  hw_text_table_add_share_columns (table, hw_text_metric_title (strings[tree->cost_metric.name]));
  hw_text_table_add_number_column (table, _ ("With children"));
  if (has_two_metrics (tree))
    hw_text_table_add_number_column (table, hw_text_metric_title (strings[tree->metric.name]));
  hw_text_table_add_number_column (table, _ ("Start"));
  hw_text_table_add_number_column (table, _ ("Duration"));
  hw_text_table_add_text_column (table, _ ("Status"));
  hw_text_table_add_number_column (table, _ ("PID"));
  hw_text_table_add_number_column (table, _ ("Parent"));
  hw_text_table_add_text_column (table, _ ("Process"));
}

static void
add_row (HwTextTable *table, const HwProcessTree *tree, const HwProcessNode *node,
         const char *label)
{
  if (node->is_unmeasured) {
    hw_text_table_add (table, _ ("Not measured"));
    hw_text_table_add (table, "");
    hw_text_table_add (table, "");
  } else {
    hw_text_table_add_share (table, &tree->cost_metric, node->cost, tree->cost);
    hw_text_table_take (
        table, hw_text_weight (&tree->cost_metric, node->cost_with_children, HW_TEXT_PLAIN));
  }
  if (has_two_metrics (tree))
    hw_text_table_take (table, hw_text_weight (&tree->metric, node->total, HW_TEXT_PLAIN));
  hw_text_table_take (table, hw_text_duration (node->start, HW_TEXT_PLAIN));
  hw_text_table_take (table, hw_text_duration (node->end - node->start, HW_TEXT_PLAIN));
  hw_text_table_take (table, hw_process_node_dup_status (node) ?: g_strdup ("-"));
  hw_text_table_take (table, g_strdup_printf ("%u", tree->profile->processes[node->process].pid));
  hw_text_table_take (table,
                      node->parent != 0 ? g_strdup_printf ("%u", node->parent) : g_strdup ("-"));
  hw_text_table_add (table, label);
}

gboolean
hw_report_processes (const HwReport *self, GError **error)
{
  g_autoptr (HwProcessTree) tree = hw_process_tree_new (self->profile, self->query, NULL, error);
  g_autoptr (HwTextTable) table = hw_text_table_new ();
  HwReport unsearched = *self; /* the search is for processes, and not for functions */
  guint32 n_shown = 0, n_omitted = 0;

  unsearched.search = NULL;
  if (tree == NULL ||
      !hw_report_print_head (&unsearched, &tree->metric, tree->total, tree->n_nodes == 0, error))
    return FALSE;

  if (self->json)
    hw_printer_begin_array (self->printer, "processes");
  else if (tree->n_nodes > 0)
    add_columns (table, tree);
  for (guint32 i = 0; i < tree->n_nodes; i++) {
    const HwProcessNode *node = &tree->nodes[tree->by_cost[i]];
    g_autofree char *label = hw_process_dup_label (self->profile, node->process);

    if (self->search != NULL && !hw_search_matches (self->search, label))
      continue;
    if (!hw_report_is_large_enough (self, node->cost, tree->cost) || n_shown++ >= self->limit)
      n_omitted++;
    else if (self->json)
      print_json (self, node, label);
    else
      add_row (table, tree, node, label);
  }
  if (self->json)
    hw_printer_end (self->printer);
  else
    hw_text_table_print (table, self->printer);
  hw_report_print_omitted (self, n_omitted);
  return TRUE;
}
