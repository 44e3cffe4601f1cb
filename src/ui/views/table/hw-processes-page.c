#include "config.h"

#include "ui/views/table/hw-processes-page.h"

#include "engine/query/hw-process-names.h"
#include "engine/query/hw-text.h"
#include "ui/views/common/hw-ruler.h"
#include "ui/views/common/hw-style.h"

#include <glib/gi18n.h>
#include <math.h>

#define MARK_SPACING 56

struct _HwProcessesPage {
  HwTableView parent_instance;

  HwProcessTree *tree;
  GPtrArray *labels;  /* of the nodes, each made when it is first needed */
  GArray *shown;      /* of guint32 nodes */
  GHashTable *closed; /* this and @picked are nodes' first processes, which outlast a tree */
  guint32 picked;

  GtkLabel *costliest;
  GtkLabel *command;
  GtkWidget *footer;
  GtkWidget *ruler;
};

G_DEFINE_FINAL_TYPE (HwProcessesPage, hw_processes_page, HW_TYPE_TABLE_VIEW)

enum {
  COST,
  WITH_CHILDREN,
  DURATION,
  LIFE,
  NAME
};

static const HwTableViewColumn columns[] = {
  { N_ ("CPU Time"), HW_CELL_COST },   { N_ ("With Children"), HW_CELL_NUMBER },
  { N_ ("Duration"), HW_CELL_NUMBER }, { N_ ("Time"), HW_CELL_SPAN },
  { N_ ("Process"), HW_CELL_NAME },
};

static HwAnalysis *
get_analysis (HwProcessesPage *self)
{
  return hw_table_view_get_analysis (HW_TABLE_VIEW (self));
}

/* A search lists its matches alone. */
static gboolean
is_nested (HwProcessesPage *self)
{
  return hw_analysis_get_flag (get_analysis (self), "process-tree") &&
         hw_analysis_get_search (get_analysis (self)) == NULL;
}

static guint32
get_shown (HwProcessesPage *self, guint position)
{
  return g_array_index (self->shown, guint32, position);
}

static const char *
get_label (HwProcessesPage *self, guint32 node)
{
  if (self->labels->pdata[node] == NULL) {
    g_autofree char *label =
        hw_process_dup_label (self->tree->profile, self->tree->nodes[node].process);

    self->labels->pdata[node] = hw_text_printable (label);
  }
  return self->labels->pdata[node];
}

static gboolean
is_closed (HwProcessesPage *self, const HwProcessNode *node)
{
  return g_hash_table_contains (self->closed, GUINT_TO_POINTER (node->first_process));
}

/* In a tree, the way to the costliest process comes first. */
static gint64
get_amount (HwProcessesPage *self, const HwProcessNode *node, guint column)
{
  if (column == COST)
    return is_nested (self) ? node->highest_cost : node->cost;
  if (column == LIFE)
    return -node->start;
  return column == DURATION ? node->end - node->start : node->cost_with_children;
}

static int
compare (HwTableView *table, guint column, guint32 a, guint32 b)
{
  HwProcessesPage *self = HW_PROCESSES_PAGE (table);

  if (column == NAME)
    return g_ascii_strcasecmp (get_label (self, a), get_label (self, b));
  return hw_compare_weights (get_amount (self, &self->tree->nodes[a], column),
                             get_amount (self, &self->tree->nodes[b], column));
}

/* Pushes the siblings from @first to @end, so that the one to show first is on top. */
static void
push_sorted (HwProcessesPage *self, GArray *pending, guint32 first, guint32 end)
{
  g_autoptr (GArray) nodes = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint32 node = first; node < end; node += self->tree->nodes[node].size)
    g_array_append_val (nodes, node);
  hw_table_view_sort (HW_TABLE_VIEW (self), (guint32 *) nodes->data, nodes->len, compare);
  for (guint i = nodes->len; i-- > 0;)
    g_array_append_val (pending, g_array_index (nodes, guint32, i));
}

static void
list_nested (HwProcessesPage *self)
{
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (guint32));

  push_sorted (self, pending, 0, self->tree->n_nodes);
  while (pending->len > 0) {
    guint32 node = g_array_index (pending, guint32, pending->len - 1);

    g_array_set_size (pending, pending->len - 1);
    g_array_append_val (self->shown, node);
    if (self->tree->nodes[node].size > 1 && !is_closed (self, &self->tree->nodes[node]))
      push_sorted (self, pending, node + 1, node + self->tree->nodes[node].size);
  }
}

static void
list_flat (HwProcessesPage *self)
{
  const HwSearch *search = hw_analysis_get_search (get_analysis (self));

  for (guint32 node = 0; node < self->tree->n_nodes; node++) {
    if (search == NULL || hw_search_matches (search, get_label (self, node)))
      g_array_append_val (self->shown, node);
  }
  hw_table_view_sort (HW_TABLE_VIEW (self), (guint32 *) self->shown->data, self->shown->len,
                      compare);
}

static guint
hw_processes_page_find_selection (HwTableView *table)
{
  HwProcessesPage *self = HW_PROCESSES_PAGE (table);

  for (guint i = 0; self->picked != HW_NONE && i < self->shown->len; i++) {
    if (self->tree->nodes[get_shown (self, i)].first_process == self->picked)
      return i;
  }
  return HW_NONE;
}

/* The footer keeps its room, so that the first click of a double one moves nothing. */
static void
show_command (HwProcessesPage *self)
{
  guint position = hw_processes_page_find_selection (HW_TABLE_VIEW (self));
  g_auto (GStrv) words = NULL;
  g_autofree char *line = NULL;

  hw_widget_set_class (self->command, "monospace", position != HW_NONE);
  gtk_widget_set_sensitive (self->footer, position != HW_NONE);
  if (position != HW_NONE) {
    words = hw_process_dup_command (self->tree->profile,
                                    self->tree->nodes[get_shown (self, position)].process);
    line = hw_command_join (words);
  }
  if (hw_widget_content_changed (self->command, line ?: ""))
    hw_label_take_text (self->command,
                        hw_text_printable (line ?: _ ("Select a process to see its command")));
}

static void
show_costliest (HwProcessesPage *self)
{
  const HwProcessTree *tree = self->tree;
  g_autofree char *cost = NULL;

  if (tree == NULL || tree->n_nodes == 0 || tree->cost <= 0) {
    hw_label_take_text (self->costliest, NULL);
    return;
  }
  cost = hw_dup_cost (&tree->cost_metric, tree->nodes[tree->by_cost[0]].cost, tree->cost);
  /* Translators: a process and its cost, as in "Costliest of 12 processes: cc1 a.c, 1 s (50%)". */
  hw_label_take_text (
      self->costliest,
      g_strdup_printf (ngettext ("Costliest of %u process: %s, %s",
                                 "Costliest of %u processes: %s, %s", tree->n_nodes),
                       tree->n_nodes, get_label (self, tree->by_cost[0]), cost));
}

static void
load (HwProcessesPage *self, HwProcessTree *tree)
{
  g_clear_pointer (&self->tree, hw_process_tree_unref);
  self->tree = tree != NULL ? hw_process_tree_ref (tree) : NULL;
  g_ptr_array_set_size (self->labels, 0);
  g_ptr_array_set_size (self->labels, tree != NULL ? (int) tree->n_nodes : 0);
  show_costliest (self);
  gtk_widget_queue_draw (self->ruler);
}

static guint
hw_processes_page_update (HwTableView *table, HwParts changed)
{
  HwProcessesPage *self = HW_PROCESSES_PAGE (table);
  HwProcessTree *tree = hw_analysis_get_processes (get_analysis (self));

  if (tree != self->tree)
    load (self, tree);
  g_array_set_size (self->shown, 0);
  if (tree != NULL) {
    hw_table_view_set_column_title (
        table, COST, hw_text_metric_title (tree->profile->strings[tree->cost_metric.name]));
    (is_nested (self) ? list_nested : list_flat) (self);
  }
  hw_table_view_set_column_title (table, WITH_CHILDREN,
                                  hw_table_view_is_narrow (table) ? NULL : _ ("With Children"));
  show_command (self);
  return self->shown->len;
}

static double
locate (const HwProcessTree *tree, gint64 time)
{
  return (double) (CLAMP (time, tree->start, tree->end) - tree->start) /
         (double) MAX (tree->end - tree->start, 1);
}

static void
fill_name (HwProcessesPage *self, guint32 index, HwCell *cell)
{
  const HwProcessNode *node = &self->tree->nodes[index];
  guint32 pid = self->tree->profile->processes[node->process].pid;
  g_autofree char *status = hw_process_node_dup_status (node);

  cell->text = g_strdup (get_label (self, index));
  cell->is_command = TRUE;
  cell->missed =
      node->fate == HW_FATE_KILLED || (node->fate == HW_FATE_EXITED && node->status != 0);
  cell->secondary = cell->missed || node->fate == HW_FATE_RUNNING
                        ? g_strdup_printf ("%s · %u", status, pid)
                        : g_strdup_printf ("%u", pid);
  if (!is_nested (self))
    return;
  cell->depth = node->depth;
  cell->branch = node->size == 1          ? HW_BRANCH_LEAF
                 : is_closed (self, node) ? HW_BRANCH_CLOSED
                                          : HW_BRANCH_OPEN;
}

static void
hw_processes_page_fill (HwTableView *table, guint position, guint column, HwCell *cell)
{
  HwProcessesPage *self = HW_PROCESSES_PAGE (table);
  const HwProcessTree *tree = self->tree;
  const HwProcessNode *node = &tree->nodes[get_shown (self, position)];

  if (node->is_unmeasured && (column == COST || column == WITH_CHILDREN)) {
    cell->text = g_strdup (column == COST ? _ ("Not measured") : "");
  } else if (column == COST) {
    hw_cell_set_cost (cell, &tree->cost_metric, node->cost, tree->cost);
  } else if (column == WITH_CHILDREN) {
    hw_cell_set_number (cell, &tree->cost_metric, node->cost_with_children);
  } else if (column == DURATION) {
    cell->text = hw_text_duration (node->end - node->start, HW_TEXT_LOCAL);
  } else if (column == LIFE) {
    cell->text = hw_dup_range (node->start, node->end);
    cell->start = locate (tree, node->start);
    cell->share = locate (tree, node->end) - cell->start;
    /* It mostly waited for its children. */
    cell->faint = node->cost < node->cost_with_children / 4;
  } else {
    fill_name (self, get_shown (self, position), cell);
  }
}

static void
hw_processes_page_select (HwTableView *table, guint position)
{
  HwProcessesPage *self = HW_PROCESSES_PAGE (table);

  self->picked = self->tree->nodes[get_shown (self, position)].first_process;
  show_command (self);
}

static void
hw_processes_page_set_open (HwTableView *table, guint position, gboolean open, gboolean all_below)
{
  HwProcessesPage *self = HW_PROCESSES_PAGE (table);
  const HwProcessNode *top = &self->tree->nodes[get_shown (self, position)];

  for (const HwProcessNode *node = top; node < top + (all_below ? top->size : 1); node++) {
    if (open)
      g_hash_table_remove (self->closed, GUINT_TO_POINTER (node->first_process));
    else
      g_hash_table_add (self->closed, GUINT_TO_POINTER (node->first_process));
  }
}

/* Shows the flame graph of the process and its descendants. */
static void
hw_processes_page_activate (HwTableView *table, guint position)
{
  HwProcessesPage *self = HW_PROCESSES_PAGE (table);
  HwAnalysis *analysis = get_analysis (self);
  HwQuery *query = hw_query_copy (hw_analysis_get_query (analysis));
  guint32 top = get_shown (self, position);

  g_array_set_size (query->threads, 0);
  g_array_set_size (query->processes, 0);
  for (guint32 row = 0; row < self->tree->profile->n_processes; row++) {
    if (self->tree->node_of[row] >= top &&
        self->tree->node_of[row] < top + self->tree->nodes[top].size)
      g_array_append_val (query->processes, row);
  }
  hw_analysis_set_query (analysis, query);
  hw_analysis_set_option (analysis, "page", g_variant_new_string ("flame"));
}

static void
activate_picked (HwTableView *table)
{
  hw_processes_page_activate (table, hw_processes_page_find_selection (table));
}

static void
draw_ruler (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  const HwProcessTree *tree = HW_PROCESSES_PAGE (data)->tree;
  GtkWidget *widget = GTK_WIDGET (area);
  int axis = MAX (gtk_widget_get_width (gtk_widget_get_parent (widget)), 1);
  HwPalette palette = hw_palette_of (widget);
  gint64 step;

  if (tree == NULL)
    return;
  step = hw_ruler_choose_step ((double) (tree->end - tree->start) / axis * MARK_SPACING);
  hw_set_source_rgba (cr, &palette.foreground, 1);
  for (gint64 mark = (tree->start + step - 1) / step; mark <= tree->end / step; mark++) {
    g_autofree char *text = hw_ruler_dup_label (mark * step, step);
    g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, text);
    double x = floor (locate (tree, mark * step) * axis);
    int text_width, text_height;

    cairo_rectangle (cr, x, 0, 1, height);
    cairo_fill (cr);
    pango_layout_get_pixel_size (layout, &text_width, &text_height);
    cairo_move_to (cr, x + 4, (height - text_height) / 2.0);
    if (x + 4 + text_width <= width)
      pango_cairo_show_layout (cr, layout);
  }
}

static void
hw_processes_page_finalize (GObject *object)
{
  HwProcessesPage *self = HW_PROCESSES_PAGE (object);

  g_clear_pointer (&self->tree, hw_process_tree_unref);
  g_ptr_array_unref (self->labels);
  g_array_unref (self->shown);
  g_hash_table_unref (self->closed);
  G_OBJECT_CLASS (hw_processes_page_parent_class)->finalize (object);
}

static void
hw_processes_page_class_init (HwProcessesPageClass *klass)
{
  HwTableViewClass *table_class = HW_TABLE_VIEW_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hw_processes_page_finalize;
  table_class->columns = columns;
  table_class->n_columns = G_N_ELEMENTS (columns);
  table_class->result = HW_PART_PROCESSES;
  table_class->nothing = N_ ("No Processes Here");
  table_class->update = hw_processes_page_update;
  table_class->fill = hw_processes_page_fill;
  table_class->find_selection = hw_processes_page_find_selection;
  table_class->select = hw_processes_page_select;
  table_class->activate = hw_processes_page_activate;
  table_class->set_open = hw_processes_page_set_open;
}

static void
hw_processes_page_init (HwProcessesPage *self)
{
  self->labels = g_ptr_array_new_with_free_func (g_free);
  self->shown = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->closed = g_hash_table_new (NULL, NULL);
  self->picked = HW_NONE;
}

static GtkWidget *
new_footer (HwProcessesPage *self)
{
  GtkWidget *footer = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);
  GtkWidget *button =
      g_object_new (GTK_TYPE_BUTTON, "label", _ ("Show Flame Graph"), "has-frame", FALSE,
                    "tooltip-text", _ ("Pick This Process and Its Children"), NULL);

  self->command = GTK_LABEL (hw_label_new (NULL, NULL));
  g_object_set (self->command, "selectable", TRUE, "hexpand", TRUE, "margin-start", 6, "ellipsize",
                PANGO_ELLIPSIZE_MIDDLE, NULL);
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (activate_picked), self);
  gtk_widget_add_css_class (footer, "page-tools");
  gtk_box_append (GTK_BOX (footer), GTK_WIDGET (self->command));
  gtk_box_append (GTK_BOX (footer), button);
  return footer;
}

GtkWidget *
hw_processes_page_new (HwAnalysis *analysis)
{
  HwProcessesPage *self = g_object_new (HW_TYPE_PROCESSES_PAGE, NULL);
  GtkWidget *tools = hw_table_view_new_tools (_ ("Tree"), _ ("Show Each Process Under Its Parent"),
                                              "view.process-tree");
  GtkBox *box;

  self->costliest = GTK_LABEL (hw_label_new (NULL, "heading"));
  gtk_box_append (GTK_BOX (tools), GTK_WIDGET (self->costliest));
  self->footer = new_footer (self);
  self->ruler = g_object_new (GTK_TYPE_DRAWING_AREA, "hexpand", TRUE, "accessible-role",
                              GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self->ruler), draw_ruler, self, NULL);

  hw_table_view_start (HW_TABLE_VIEW (self), analysis, _ ("Processes"), tools);
  hw_table_view_set_column_header (HW_TABLE_VIEW (self), LIFE, self->ruler);
  box = GTK_BOX (adw_bin_get_child (ADW_BIN (self)));
  gtk_box_append (box, gtk_separator_new (GTK_ORIENTATION_HORIZONTAL));
  gtk_box_append (box, self->footer);
  return GTK_WIDGET (self);
}
