/* The order of a table's rows, for a result that may be too long to sort between two frames.
 *
 * A long one is sorted on a worker thread. Meanwhile the table keeps the rows that it had, and it
 * is updated when the new ones are ready. Main thread only, except for the functions of the class.
 */
#pragma once

#include "ui/views/table/hw-table-view.h"

typedef struct _HwRowOrder HwRowOrder;

typedef struct {
  /* As an HwTableViewCompare. A result is in the first column's order already. */
  int (*compare) (gconstpointer result, guint column, guint32 a, guint32 b);
  GBoxedCopyFunc ref;
  GDestroyNotify unref;
} HwRowOrderClass;

/* Free it when @table is finalized. @klass is static. */
HwRowOrder *hw_row_order_new (HwTableView *table, const HwRowOrderClass *klass);
void hw_row_order_free (HwRowOrder *self);

/* Call it when the table updates. Returns the result to show, which belongs to @self until the next
 * call: @result, which may be NULL, or else an earlier one. */
gpointer hw_row_order_update (HwRowOrder *self, gpointer result, guint n_rows);
guint hw_row_order_get_length (HwRowOrder *self);
guint32 hw_row_order_get_row (HwRowOrder *self, guint position);
