/* Sorts a table's rows by the column that the user chose. */
#include "ui/views/table/hw-table-view-private.h"

typedef struct {
  HwTableView *self;
  HwTableViewCompare compare;
  guint column;
  int sign;
} Sorting;

/* GTK 4.8 does not say which column sorts, but asks that column's sorter first. */
static int
note_column (gconstpointer a, gconstpointer b, gpointer column)
{
  PRIVATE ((gpointer) a)->sort_column = GPOINTER_TO_UINT (column);
  return GTK_ORDERING_SMALLER;
}

static void
sorter_changed (HwTableView *self, GtkSorterChange change, GtkSorter *sorter)
{
  HwTableViewPrivate *priv = PRIVATE (self);
  guint old_column = priv->sort_column;
  gboolean descending = gtk_sorter_compare (sorter, self, priv->rows) == GTK_ORDERING_LARGER;
  HwCellKind kind = HW_TABLE_VIEW_GET_CLASS (self)->columns[priv->sort_column].kind;
  gboolean is_number = kind != HW_CELL_NAME && kind != HW_CELL_SPAN;

  /* The first click on a column of numbers brings the largest to the top. */
  if (is_number && !descending && priv->sort_column != old_column) {
    gtk_column_view_sort_by_column (
        priv->view, hw_table_view_get_view_column (self, priv->sort_column), GTK_SORT_DESCENDING);
    return;
  }
  priv->reversed = descending != is_number;
  if (gtk_widget_get_mapped (GTK_WIDGET (self)))
    hw_table_view_update (GTK_WIDGET (self), HW_PART_OPTIONS);
}

void
hw_table_view_init_sorting (HwTableView *self)
{
  HwTableViewPrivate *priv = PRIVATE (self);
  HwTableViewClass *klass = HW_TABLE_VIEW_GET_CLASS (self);

  for (guint i = 0; i < klass->n_columns; i++) {
    g_autoptr (GtkSorter) sorter =
        GTK_SORTER (gtk_custom_sorter_new (note_column, GUINT_TO_POINTER (i), NULL));

    gtk_column_view_column_set_sorter (hw_table_view_get_view_column (self, i), sorter);
  }
  gtk_column_view_sort_by_column (priv->view, hw_table_view_get_view_column (self, 0),
                                  klass->smallest_first ? GTK_SORT_ASCENDING : GTK_SORT_DESCENDING);
  priv->reversed = klass->smallest_first;
  g_signal_connect_object (gtk_column_view_get_sorter (priv->view), "changed",
                           G_CALLBACK (sorter_changed), self, G_CONNECT_SWAPPED);
}

guint
hw_table_view_get_sort_column (HwTableView *self, gboolean *reversed)
{
  *reversed = PRIVATE (self)->reversed;
  return PRIVATE (self)->sort_column;
}

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer data)
{
  const Sorting *sorting = data;

  return sorting->sign * sorting->compare (sorting->self, sorting->column, *(const guint32 *) a,
                                           *(const guint32 *) b);
}

void
hw_table_view_sort (HwTableView *self, guint32 *rows, guint n_rows, HwTableViewCompare compare)
{
  gboolean reversed;
  guint column = hw_table_view_get_sort_column (self, &reversed);
  Sorting sorting = { self, compare, column, reversed ? -1 : 1 };

  g_qsort_with_data (rows, (int) n_rows, sizeof *rows, compare_rows, &sorting);
}
