#include "config.h"

#include "ui/views/table/hw-table-view-private.h"

#include "ui/analysis/hw-analysis-watch.h"
#include "ui/compat/hw-column-view.h"
#include "ui/views/common/hw-menu.h"
#include "ui/views/common/hw-style.h"

#include <glib/gi18n.h>

#define NARROW 660 /* below this width, the names need the room of the mean */

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (HwTableView, hw_table_view, ADW_TYPE_BIN)

HwTableViewPrivate *
hw_table_view_get_private (HwTableView *self)
{
  return hw_table_view_get_instance_private (self);
}

static guint
get_length (HwTableView *self)
{
  return g_list_model_get_n_items (G_LIST_MODEL (PRIVATE (self)->rows));
}

static guint
get_column (gpointer object)
{
  return GPOINTER_TO_UINT (g_object_get_data (object, "hw-column"));
}

GtkColumnViewColumn *
hw_table_view_get_view_column (HwTableView *self, guint column)
{
  GtkColumnViewColumn *found =
      g_list_model_get_item (gtk_column_view_get_columns (PRIVATE (self)->view), column);

  g_object_unref (found);
  return found;
}

/* GTK gives a row no name, so a screen reader would have nothing to say on reaching it. */
static void
name_row (HwTableView *self, GtkListItem *item, const char *name)
{
  HwTableViewClass *klass = HW_TABLE_VIEW_GET_CLASS (self);
  GtkWidget *holder = gtk_widget_get_parent (gtk_list_item_get_child (item));
  GtkWidget *row = holder != NULL ? gtk_widget_get_parent (holder) : NULL;
  g_autoptr (GString) label = g_string_new (name);

  for (guint column = 0; column + 1 < klass->n_columns; column++) {
    GtkColumnViewColumn *heading = hw_table_view_get_view_column (self, column);
    g_auto (HwCell) cell = { 0 };

    if (gtk_column_view_column_get_visible (heading))
      klass->fill (self, gtk_list_item_get_position (item), column, &cell);
    if (cell.text != NULL)
      g_string_append_printf (label, ", %s %s", gtk_column_view_column_get_title (heading),
                              cell.text);
    if (cell.secondary != NULL)
      g_string_append_printf (label, " %s", cell.secondary);
  }
  if (row != NULL)
    hw_widget_set_label (row, label->str);
}

static void
show_cell (HwTableView *self, GtkListItem *item, guint column)
{
  HwTableViewClass *klass = HW_TABLE_VIEW_GET_CLASS (self);
  g_auto (HwCell) cell = { 0 };

  if (PRIVATE (self)->stale || gtk_list_item_get_position (item) >= get_length (self))
    return;
  klass->fill (self, gtk_list_item_get_position (item), column, &cell);
  hw_cell_widget_show (gtk_list_item_get_child (item), klass->columns[column].kind, &cell);
  if (column + 1 == klass->n_columns)
    name_row (self, item, cell.text);
}

GtkListItem *
hw_table_view_find_item (HwTableView *self, guint position)
{
  GHashTableIter iter;
  gpointer item;

  g_hash_table_iter_init (&iter, PRIVATE (self)->bound);
  while (g_hash_table_iter_next (&iter, &item, NULL)) {
    if (gtk_list_item_get_position (item) == position)
      return item;
  }
  return NULL;
}

void
hw_table_view_reveal (HwTableView *self, guint position)
{
  GtkWidget *focus = gtk_root_get_focus (gtk_widget_get_root (GTK_WIDGET (self)));
  GtkListItem *item;

  PRIVATE (self)->moved = FALSE;
  hw_column_view_scroll_to (PRIVATE (self)->view, position);
  item = hw_table_view_find_item (self, position);
  /* The arrow keys go on from the row with the focus. A cell's grandparent is its row. */
  if (item != NULL && focus != NULL &&
      gtk_widget_is_ancestor (focus, GTK_WIDGET (PRIVATE (self)->view)))
    gtk_widget_grab_focus (
        gtk_widget_get_parent (gtk_widget_get_parent (gtk_list_item_get_child (item))));
}

static gboolean
reveal_after_layout (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  HwTableViewPrivate *priv = PRIVATE (widget);

  if (--priv->frames_to_reveal > 0)
    return G_SOURCE_CONTINUE;
  if (!gtk_widget_get_mapped (widget))
    return G_SOURCE_REMOVE;
  if (priv->match < get_length (HW_TABLE_VIEW (widget)))
    hw_column_view_scroll_to (priv->view, priv->match);
  else if (priv->current < get_length (HW_TABLE_VIEW (widget)))
    hw_table_view_reveal (HW_TABLE_VIEW (widget), priv->current);
  return G_SOURCE_REMOVE;
}

/* A list cannot scroll to rows that it has not laid out, and a frame ticks before its layout. */
static void
queue_reveal (HwTableView *self, guint match)
{
  PRIVATE (self)->match = match;
  if (PRIVATE (self)->frames_to_reveal == 0)
    gtk_widget_add_tick_callback (GTK_WIDGET (self), reveal_after_layout, NULL, NULL);
  PRIVATE (self)->frames_to_reveal = 2;
}

static gboolean
is_match (HwTableView *self, guint position)
{
  g_auto (HwCell) cell = hw_table_view_get_name_cell (self, position);

  return cell.matched;
}

/* The selection, if that matches, or else the first row that does. */
static void
reveal_match (HwTableView *self)
{
  HwTableViewPrivate *priv = PRIVATE (self);
  guint position = priv->current;

  priv->seeks = FALSE;
  if (hw_analysis_get_search (priv->analysis) == NULL)
    return;
  if (position >= get_length (self) || !is_match (self, position)) {
    for (position = 0; position < get_length (self) && !is_match (self, position);)
      position++;
  }
  if (position < get_length (self))
    queue_reveal (self, position);
}

gboolean
hw_table_view_is_seeking (HwTableView *self)
{
  return PRIVATE (self)->seeks;
}

gboolean
hw_table_view_has_functions (HwTableView *self)
{
  return HW_TABLE_VIEW_GET_CLASS (self)->nothing == NULL;
}

static void
check_for_rows (HwTableView *self)
{
  HwTableViewPrivate *priv = PRIVATE (self);
  gboolean filtered = hw_analysis_is_filtered (priv->analysis);

  if (hw_table_view_has_functions (self) && get_length (self) == 0)
    hw_placeholder_check (priv->placeholder, priv->analysis);
  else if (get_length (self) > 0 || !filtered)
    hw_placeholder_hide (priv->placeholder);
  else
    hw_placeholder_show (priv->placeholder, "edit-find-symbolic",
                         _ (HW_TABLE_VIEW_GET_CLASS (self)->nothing), NULL, _ ("Clear Filters"),
                         "view.clear-filters");
}

void
hw_table_view_update (GtkWidget *widget, HwParts changed)
{
  HwTableView *self = HW_TABLE_VIEW (widget);
  HwTableViewPrivate *priv = PRIVATE (self);
  HwTableViewClass *klass = HW_TABLE_VIEW_GET_CLASS (self);
  GHashTableIter iter;
  gpointer item;
  gpointer column;
  guint position;

  /* The user has just picked this row, and the list is as it should be. */
  if (priv->syncing)
    return;

  priv->seeks |= (changed & HW_PART_SEARCH) != 0;
  priv->syncing = TRUE;
  priv->stale = TRUE;
  hw_row_list_set_length (priv->rows, klass->update (self, changed));
  priv->stale = FALSE;
  check_for_rows (self);
  g_hash_table_iter_init (&iter, priv->bound);
  while (g_hash_table_iter_next (&iter, &item, &column))
    show_cell (self, item, GPOINTER_TO_UINT (column));

  position = klass->find_selection (self);
  priv->moved |= position != priv->current;
  if (position == HW_NONE)
    gtk_selection_model_unselect_all (priv->selection);
  else if (position != priv->current ||
           !gtk_selection_model_is_selected (priv->selection, position))
    gtk_selection_model_select_item (priv->selection, position, TRUE);
  /* Only a new selection scrolls the list, though its row may come with a later result. */
  priv->unrevealed |= (changed & HW_PART_SELECTION) != 0;
  if (position != HW_NONE && priv->unrevealed) {
    priv->unrevealed = FALSE;
    queue_reveal (self, HW_NONE);
  }
  priv->current = position;
  if (priv->seeks && hw_analysis_is_current (priv->analysis, klass->result | HW_PART_TREE))
    reveal_match (self);
  priv->syncing = FALSE;
}

static void
selection_changed (HwTableView *self)
{
  HwTableViewPrivate *priv = PRIVATE (self);
  g_autoptr (GtkBitset) selected = gtk_selection_model_get_selection (priv->selection);

  if (priv->syncing || gtk_bitset_is_empty (selected) ||
      gtk_bitset_contains (selected, priv->current))
    return;
  priv->syncing = TRUE;
  priv->current = gtk_bitset_get_minimum (selected);
  priv->moved = FALSE;
  HW_TABLE_VIEW_GET_CLASS (self)->select (self, priv->current);
  priv->syncing = FALSE;
}

HwCell
hw_table_view_get_name_cell (HwTableView *self, guint position)
{
  HwTableViewClass *klass = HW_TABLE_VIEW_GET_CLASS (self);
  HwCell cell = { 0 };

  klass->fill (self, position, klass->n_columns - 1, &cell);
  return cell;
}

void
hw_table_view_set_open (HwTableView *self, guint position, gboolean open, gboolean all_below)
{
  HW_TABLE_VIEW_GET_CLASS (self)->set_open (self, position, open, all_below);
  hw_table_view_update (GTK_WIDGET (self), 0);
}

static void
cell_pressed (GtkGesture *gesture, int n_clicks, double x, double y, GtkListItem *item)
{
  GtkEventController *controller = GTK_EVENT_CONTROLLER (gesture);
  GtkWidget *widget = gtk_event_controller_get_widget (controller);
  HwTableView *self = HW_TABLE_VIEW (gtk_widget_get_ancestor (widget, HW_TYPE_TABLE_VIEW));
  GtkWidget *target = gtk_widget_pick (widget, x, y, GTK_PICK_DEFAULT);
  GdkEvent *event = gtk_event_controller_get_current_event (controller);
  guint position = gtk_list_item_get_position (item);

  if (hw_table_view_has_functions (self) && event != NULL &&
      gdk_event_triggers_context_menu (event)) {
    gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
    if (!gtk_list_item_get_selected (item))
      gtk_selection_model_select_item (PRIVATE (self)->selection, position, TRUE);
    hw_menu_popup (widget, "frame_menu", x, y);
    gtk_event_controller_reset (controller);
  } else if (target != NULL && gtk_widget_has_css_class (target, "expander")) {
    g_auto (HwCell) cell = hw_table_view_get_name_cell (self, position);

    gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
    hw_table_view_set_open (
        self, position, cell.branch == HW_BRANCH_CLOSED,
        (gtk_event_controller_get_current_event_state (controller) & GDK_SHIFT_MASK) != 0);
  }
}

static void
setup_cell (HwTableView *self, GtkListItem *item, GtkListItemFactory *factory)
{
  GtkWidget *widget =
      hw_cell_widget_new (HW_TABLE_VIEW_GET_CLASS (self)->columns[get_column (factory)].kind);
  GtkEventController *click = g_object_new (GTK_TYPE_GESTURE_CLICK, "button", 0, NULL);

  g_signal_connect_object (click, "pressed", G_CALLBACK (cell_pressed), item, 0);
  gtk_widget_add_controller (widget, click);
  gtk_list_item_set_child (item, widget);
}

static void
bind_cell (HwTableView *self, GtkListItem *item, GtkListItemFactory *factory)
{
  g_hash_table_insert (PRIVATE (self)->bound, item, GUINT_TO_POINTER (get_column (factory)));
  show_cell (self, item, get_column (factory));
}

static void
unbind_cell (HwTableView *self, GtkListItem *item)
{
  g_hash_table_remove (PRIVATE (self)->bound, item);
}

static void
row_activated (HwTableView *self, guint position)
{
  const HwKey *key = hw_analysis_get_selection (PRIVATE (self)->analysis);
  g_auto (HwCell) cell = hw_table_view_get_name_cell (self, position);

  if (HW_TABLE_VIEW_GET_CLASS (self)->activate != NULL)
    HW_TABLE_VIEW_GET_CLASS (self)->activate (self, position);
  else if (hw_table_view_has_functions (self) && key != NULL && key->kind == HW_ITEM_FUNCTION)
    gtk_widget_activate_action (GTK_WIDGET (self), "view.show-source", NULL);
  else if (cell.branch > HW_BRANCH_LEAF)
    hw_table_view_set_open (self, position, cell.branch == HW_BRANCH_CLOSED, FALSE);
}

static void
expand_all (GtkWidget *widget, const char *action, GVariant *parameter)
{
  if (PRIVATE (widget)->current != HW_NONE)
    hw_table_view_set_open (HW_TABLE_VIEW (widget), PRIVATE (widget)->current, TRUE, TRUE);
}

static void
add_column (HwTableView *self, guint index)
{
  const HwTableViewColumn *spec = &HW_TABLE_VIEW_GET_CLASS (self)->columns[index];
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkColumnViewColumn) column = gtk_column_view_column_new (_ (spec->title), factory);

  g_object_set_data (G_OBJECT (factory), "hw-column", GUINT_TO_POINTER (index));
  g_signal_connect_object (factory, "setup", G_CALLBACK (setup_cell), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (factory, "bind", G_CALLBACK (bind_cell), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (factory, "unbind", G_CALLBACK (unbind_cell), self, G_CONNECT_SWAPPED);
  if (spec->kind == HW_CELL_NAME || spec->kind == HW_CELL_SPAN) {
    gtk_column_view_column_set_fixed_width (column, 160);
    gtk_column_view_column_set_expand (column, TRUE);
  }
  gtk_column_view_append_column (PRIVATE (self)->view, column);
}

static void
refit (gpointer self)
{
  PRIVATE (self)->fit_idle = 0;
  if (gtk_widget_get_mapped (self))
    hw_table_view_update (self, HW_PART_OPTIONS);
}

/* Columns cannot come and go during a layout. */
static void
width_changed (HwTableView *self, GParamSpec *pspec, GtkAdjustment *adjustment)
{
  HwTableViewPrivate *priv = PRIVATE (self);
  gboolean narrow = gtk_adjustment_get_page_size (adjustment) < NARROW;

  if (narrow != priv->narrow && priv->fit_idle == 0)
    priv->fit_idle = g_idle_add_once (refit, self);
  priv->narrow = narrow;
}

static void
hw_table_view_finalize (GObject *object)
{
  g_clear_handle_id (&PRIVATE (object)->fit_idle, g_source_remove);
  g_hash_table_unref (PRIVATE (object)->bound);
  G_OBJECT_CLASS (hw_table_view_parent_class)->finalize (object);
}

static void
hw_table_view_class_init (HwTableViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hw_table_view_finalize;
  gtk_widget_class_install_action (widget_class, "table.expand-all", NULL, expand_all);
  hw_table_view_install_copying (widget_class);
}

static void
hw_table_view_init (HwTableView *self)
{
  HwTableViewPrivate *priv = PRIVATE (self);

  priv->current = HW_NONE;
  priv->bound = g_hash_table_new (NULL, NULL);
  priv->rows = g_object_new (HW_TYPE_ROW_LIST, NULL);
  priv->selection = GTK_SELECTION_MODEL (gtk_multi_selection_new (G_LIST_MODEL (priv->rows)));
  priv->view = GTK_COLUMN_VIEW (gtk_column_view_new (priv->selection));
  gtk_column_view_set_reorderable (priv->view, FALSE);

  hw_table_view_init_keys (self);
  g_signal_connect_swapped (priv->view, "activate", G_CALLBACK (row_activated), self);
  g_signal_connect_object (priv->selection, "selection-changed", G_CALLBACK (selection_changed),
                           self, G_CONNECT_SWAPPED);
}

void
hw_table_view_start (HwTableView *self, HwAnalysis *analysis, const char *title, GtkWidget *tools)
{
  HwTableViewPrivate *priv = PRIVATE (self);
  HwTableViewClass *klass = HW_TABLE_VIEW_GET_CLASS (self);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  priv->analysis = analysis;
  for (guint i = 0; i < klass->n_columns; i++)
    add_column (self, i);
  hw_table_view_init_sorting (self);
  hw_widget_set_label (priv->view, title);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "table.expand-all", klass->set_open != NULL);

  priv->placeholder =
      hw_placeholder_new (g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", priv->view, NULL));
  g_signal_connect_object (gtk_scrollable_get_hadjustment (GTK_SCROLLABLE (priv->view)),
                           "notify::page-size", G_CALLBACK (width_changed), self,
                           G_CONNECT_SWAPPED);
  gtk_widget_add_css_class (box, "view");
  gtk_box_append (GTK_BOX (box), tools);
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (priv->placeholder));
  adw_bin_set_child (ADW_BIN (self), box);
  hw_analysis_watch (analysis, GTK_WIDGET (self),
                     klass->result | HW_PART_TREE | HW_PART_SELECTION | HW_PART_SEARCH |
                         HW_PART_OPTIONS | HW_PART_STYLE,
                     hw_table_view_update);
}

GtkWidget *
hw_table_view_new_tools (const char *label, const char *tooltip, const char *action)
{
  GtkWidget *tools = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);

  gtk_widget_add_css_class (tools, "page-tools");
  gtk_box_append (GTK_BOX (tools),
                  g_object_new (GTK_TYPE_TOGGLE_BUTTON, "label", label, "tooltip-text", tooltip,
                                "action-name", action, "has-frame", FALSE, NULL));
  return tools;
}

HwAnalysis *
hw_table_view_get_analysis (HwTableView *self)
{
  return PRIVATE (self)->analysis;
}

void
hw_table_view_set_column_title (HwTableView *self, guint column, const char *title)
{
  gtk_column_view_column_set_visible (hw_table_view_get_view_column (self, column), title != NULL);
  if (title != NULL)
    gtk_column_view_column_set_title (hw_table_view_get_view_column (self, column), title);
}

/* GTK lets a column have only text. Its header is a row of buttons, each with a box that starts
 * with the label. */
void
hw_table_view_set_column_header (HwTableView *self, guint column, GtkWidget *widget)
{
  GtkWidget *button =
      gtk_widget_get_first_child (gtk_widget_get_first_child (GTK_WIDGET (PRIVATE (self)->view)));
  GtkWidget *box;

  for (guint i = 0; i < column; i++)
    button = gtk_widget_get_next_sibling (button);
  box = gtk_widget_get_first_child (button);
  hw_widget_set_label (button, _ (HW_TABLE_VIEW_GET_CLASS (self)->columns[column].title));
  gtk_widget_set_visible (gtk_widget_get_first_child (box), FALSE);
  gtk_box_prepend (GTK_BOX (box), widget);
}

gboolean
hw_table_view_is_narrow (HwTableView *self)
{
  return PRIVATE (self)->narrow;
}

void
hw_table_view_refresh (HwTableView *self)
{
  hw_table_view_update (GTK_WIDGET (self), 0);
}

void
hw_table_view_set_count_titles (HwTableView *self, guint column, const HwProfile *profile,
                                const HwMetric *counted)
{
  hw_table_view_set_column_title (
      self, column, counted ? hw_text_metric_title (profile->strings[counted->name]) : NULL);
  hw_table_view_set_column_title (
      self, column + 1,
      counted && !PRIVATE (self)->narrow ? hw_count_get_mean_title (profile, counted) : NULL);
}
