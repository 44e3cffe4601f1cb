/* The keys that a table adds to a list's: those of a tree, and of the menu. */
#include "ui/views/table/hw-table-view-private.h"

#include "ui/views/common/hw-menu.h"

static guint
find_parent (HwTableView *self, guint position, guint depth)
{
  while (position-- > 1) {
    g_auto (HwCell) cell = hw_table_view_get_name_cell (self, position);

    if (cell.depth < depth)
      return position;
  }
  return 0;
}

static void
move_selection (HwTableView *self, guint position)
{
  HW_TABLE_VIEW_GET_CLASS (self)->select (self, position);
  if (!hw_table_view_has_functions (self))
    hw_table_view_update (GTK_WIDGET (self), HW_PART_SELECTION);
}

static void
step_in_tree (HwTableView *self, gboolean inward, gboolean all_below)
{
  guint position = PRIVATE (self)->current;
  g_auto (HwCell) cell = hw_table_view_get_name_cell (self, position);

  if (cell.branch == (inward ? HW_BRANCH_CLOSED : HW_BRANCH_OPEN) || (inward && all_below)) {
    hw_table_view_set_open (self, position, inward, all_below);
  } else if (inward && cell.branch == HW_BRANCH_OPEN) {
    move_selection (self, position + 1);
  } else if (!inward && cell.depth > 0) {
    move_selection (self, find_parent (self, position, cell.depth));
  }
}

static gboolean
key_pressed (HwTableView *self, guint keyval, guint keycode, GdkModifierType modifiers)
{
  gboolean is_rtl = gtk_widget_get_direction (GTK_WIDGET (self)) == GTK_TEXT_DIR_RTL;
  gboolean is_tree = HW_TABLE_VIEW_GET_CLASS (self)->set_open != NULL;
  gboolean shift = (modifiers & GDK_SHIFT_MASK) != 0;
  GtkListItem *item;

  if (PRIVATE (self)->current == HW_NONE || (modifiers & GDK_ALT_MASK))
    return FALSE;

  /* An update may have moved the selection away from the row with the focus. */
  if (PRIVATE (self)->moved && (keyval == GDK_KEY_Up || keyval == GDK_KEY_Down))
    hw_table_view_reveal (self, PRIVATE (self)->current);

  item = hw_table_view_find_item (self, PRIVATE (self)->current);
  if (is_tree && (keyval == GDK_KEY_Left || keyval == GDK_KEY_Right))
    step_in_tree (self, (keyval == GDK_KEY_Right) != is_rtl, shift);
  else if (is_tree && (keyval == GDK_KEY_asterisk || keyval == GDK_KEY_KP_Multiply))
    step_in_tree (self, TRUE, TRUE);
  else if (item != NULL && hw_table_view_has_functions (self) &&
           (keyval == GDK_KEY_Menu || (keyval == GDK_KEY_F10 && shift)))
    hw_menu_popup (gtk_list_item_get_child (item), "frame_menu", 0,
                   gtk_widget_get_height (gtk_list_item_get_child (item)));
  else
    return FALSE;
  return TRUE;
}

void
hw_table_view_init_keys (HwTableView *self)
{
  GtkEventController *keys = gtk_event_controller_key_new ();

  gtk_event_controller_set_propagation_phase (keys, GTK_PHASE_CAPTURE);
  gtk_widget_add_controller (GTK_WIDGET (PRIVATE (self)->view), keys);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (key_pressed), self);
}
