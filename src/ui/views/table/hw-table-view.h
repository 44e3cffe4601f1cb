/* The base of the tables: a sortable GtkColumnView whose cells are asked for by position.
 *
 * A new result changes the text of the rows on screen but not the rows themselves, so a recording
 * can go on while the user scrolls, selects and holds the focus. Main thread only. */
#pragma once

#include "ui/views/table/hw-cell.h"

#include <adwaita.h>

#define HW_TYPE_TABLE_VIEW (hw_table_view_get_type ())
G_DECLARE_DERIVABLE_TYPE (HwTableView, hw_table_view, HW, TABLE_VIEW, AdwBin)

typedef struct {
  const char *title; /* marked with N_() */
  HwCellKind kind;
} HwTableViewColumn;

struct _HwTableViewClass {
  AdwBinClass parent_class;

  const HwTableViewColumn *columns; /* the first sorts at the start, and the last has the names */
  guint n_columns;
  HwParts result; /* what the rows come from */
  /* For rows that are not samples' functions, and so have no menu or source: what to say when there
   * are none, marked with N_(). Otherwise NULL. */
  const char *nothing;
  gboolean smallest_first; /* how the first column sorts at the start; not for an HwRowOrder */

  /* Brings the rows up to date with the analysis and the sort order, and returns their number. */
  guint (*update) (HwTableView *self, HwParts changed);
  void (*fill) (HwTableView *self, guint position, guint column, HwCell *cell);
  /* Returns the position of the analysis's selection, or HW_NONE. */
  guint (*find_selection) (HwTableView *self);
  void (*select) (HwTableView *self, guint position);
  /* For Enter and a double click, in place of opening the row. May be NULL. */
  void (*activate) (HwTableView *self, guint position);
  /* For trees; otherwise NULL. */
  void (*set_open) (HwTableView *self, guint position, gboolean open, gboolean all_below);
};

/* Call it once, after construction. Borrows @analysis, as hw_analysis_watch() does, and takes
 * @tools. @title is for assistive technology. */
void hw_table_view_start (HwTableView *self, HwAnalysis *analysis, const char *title,
                          GtkWidget *tools);
/* Returns a new row of tools with one switch. */
GtkWidget *hw_table_view_new_tools (const char *label, const char *tooltip, const char *action);

HwAnalysis *hw_table_view_get_analysis (HwTableView *self);
/* Whether the search has changed, and the table is still to scroll to a matched cell. */
gboolean hw_table_view_is_seeking (HwTableView *self);
/* Hides @column if @title is NULL. */
void hw_table_view_set_column_title (HwTableView *self, guint column, const char *title);

/* Puts @widget, which it takes, in place of the title of @column. Its parent is as wide as the
 * cells. */
void hw_table_view_set_column_header (HwTableView *self, guint column, GtkWidget *widget);
/* Whether the names need the room of the lesser columns. */
gboolean hw_table_view_is_narrow (HwTableView *self);

/* Returns the column that the user sorts by. */
guint hw_table_view_get_sort_column (HwTableView *self, gboolean *reversed);
/* Updates the rows, for a change that is not the analysis's. Only while @self is mapped. */
void hw_table_view_refresh (HwTableView *self);
/* Titles @column and the next as a count in @counted and its mean, or hides them for NULL. A narrow
 * table hides the mean. */
void hw_table_view_set_count_titles (HwTableView *self, guint column, const HwProfile *profile,
                                     const HwMetric *counted);

/* Sorts @rows, of guint32, by the current column. @compare gives the order that is not reversed;
 * rows that it finds equal keep their order. */
typedef int (*HwTableViewCompare) (HwTableView *self, guint column, guint32 a, guint32 b);
void hw_table_view_sort (HwTableView *self, guint32 *rows, guint n_rows,
                         HwTableViewCompare compare);

static inline int
hw_compare_weights (gint64 a, gint64 b)
{
  return (a < b) - (a > b);
}
