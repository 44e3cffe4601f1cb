/* Copies a table's selected rows as text. */
#include "ui/views/table/hw-table-view-private.h"

#define MAX_COPIED_INDENT 100

/* The values are separated by tabs, so they paste into a spreadsheet. */
static void
append_row (HwTableView *self, GString *text, guint position)
{
  HwTableViewClass *klass = HW_TABLE_VIEW_GET_CLASS (self);

  for (guint column = 0; column < klass->n_columns; column++) {
    g_auto (HwCell) cell = { 0 };

    if (!gtk_column_view_column_get_visible (hw_table_view_get_view_column (self, column)))
      continue;
    klass->fill (self, position, column, &cell);
    g_string_append_printf (text, "%*s%s\t", 2 * (int) MIN (cell.depth, MAX_COPIED_INDENT), "",
                            cell.text ? cell.text : "");
    if (klass->columns[column].kind != HW_CELL_NUMBER)
      g_string_append_printf (text, "%s\t", cell.secondary ? cell.secondary : "");
  }
  text->str[text->len - 1] = '\n';
}

static void
copy_rows (GtkWidget *widget, const char *action, GVariant *parameter)
{
  g_autoptr (GtkBitset) selected = gtk_selection_model_get_selection (PRIVATE (widget)->selection);
  g_autoptr (GString) text = g_string_new (NULL);
  GtkBitsetIter iter;
  guint position;

  for (gboolean more = gtk_bitset_iter_init_first (&iter, selected, &position); more;
       more = gtk_bitset_iter_next (&iter, &position))
    append_row (HW_TABLE_VIEW (widget), text, position);
  if (text->len > 0)
    gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), text->str);
}

void
hw_table_view_install_copying (GtkWidgetClass *widget_class)
{
  gtk_widget_class_install_action (widget_class, "table.copy", NULL, copy_rows);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_c, GDK_CONTROL_MASK, "table.copy",
                                       NULL);
}
