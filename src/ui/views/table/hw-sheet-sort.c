/* Sorts a sheet's rows by the column that the user chose. */
#include "ui/views/table/hw-sheet.h"

typedef struct {
  HwSheet *self;
  HwSheetCompare compare;
  guint column;
  int sign;
} Sorting;

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer data)
{
  const Sorting *sorting = data;

  return sorting->sign * sorting->compare (sorting->self, sorting->column, *(const guint32 *) a,
                                           *(const guint32 *) b);
}

void
hw_sheet_sort (HwSheet *self, guint32 *rows, guint n_rows, HwSheetCompare compare)
{
  gboolean reversed;
  guint column = hw_sheet_get_sort_column (self, &reversed);
  Sorting sorting = { self, compare, column, reversed ? -1 : 1 };

  g_qsort_with_data (rows, (int) n_rows, sizeof *rows, compare_rows, &sorting);
}
