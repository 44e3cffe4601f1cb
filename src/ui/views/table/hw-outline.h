/* The base of the tables that show an outline (see hw-heading.h), whose rows open and close.
 *
 * Rows are known by their names, so they stay open and selected while a recording grows. Main
 * thread only. */
#pragma once

#include "engine/query/hw-heading.h"
#include "ui/views/table/hw-table-view.h"

#define HW_TYPE_OUTLINE (hw_outline_get_type ())
G_DECLARE_DERIVABLE_TYPE (HwOutline, hw_outline, HW, OUTLINE, HwTableView)

struct _HwOutlineClass {
  HwTableViewClass parent_class;

  gsize row_size; /* a row starts with its HwHeading */
  /* Takes up the analysis's latest result with hw_outline_set_rows(). */
  void (*load) (HwOutline *self);
  /* For a column of numbers. */
  void (*fill) (HwOutline *self, gconstpointer row, guint column, HwCell *cell);
  double (*get_value) (gconstpointer row, guint column);
  /* May be NULL, for the rows near the top. */
  gboolean (*starts_open) (HwOutline *self, gconstpointer row);
  /* Changes the cell with the name. May be NULL. */
  void (*adjust_name) (HwOutline *self, gconstpointer row, HwCell *cell);
};

/* Returns the row that is shown at @position. */
gconstpointer hw_outline_get_row (HwOutline *self, guint position);

/* @profile and @rows must last until the next call. */
void hw_outline_set_rows (HwOutline *self, const HwProfile *profile, gconstpointer rows,
                          guint32 n_rows);
