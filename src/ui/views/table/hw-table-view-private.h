/* What the files of HwTableView share. Main thread only, and nothing returned is new but a cell. */
#pragma once

#include "ui/views/common/hw-placeholder.h"
#include "ui/views/table/hw-row-list.h"
#include "ui/views/table/hw-table-view.h"

typedef struct {
  HwAnalysis *analysis;
  HwRowList *rows;
  GtkSelectionModel *selection;
  GtkColumnView *view;
  HwPlaceholder *placeholder;
  GHashTable *bound; /* GtkListItem to its column */

  guint sort_column;
  gboolean reversed;
  guint current;  /* the position of the analysis's selection */
  gboolean moved; /* that position has changed without the focus */
  gboolean unrevealed;
  gboolean seeks; /* a new search's match is still to be shown */
  guint match;    /* the position to scroll to in place of the selection's, or HW_NONE */
  guint frames_to_reveal;
  gboolean narrow;
  guint fit_idle;
  gboolean syncing;
  gboolean stale; /* the rows are of an earlier result, which may be gone */
} HwTableViewPrivate;

#define PRIVATE(self) hw_table_view_get_private (HW_TABLE_VIEW (self))

HwTableViewPrivate *hw_table_view_get_private (HwTableView *self);
gboolean hw_table_view_has_functions (HwTableView *self);
GtkColumnViewColumn *hw_table_view_get_view_column (HwTableView *self, guint column);
/* Returns one of the row's cells, or NULL if the row has no widgets now. */
GtkListItem *hw_table_view_find_item (HwTableView *self, guint position);
HwCell hw_table_view_get_name_cell (HwTableView *self, guint position);

void hw_table_view_update (GtkWidget *widget, HwParts changed);
void hw_table_view_set_open (HwTableView *self, guint position, gboolean open, gboolean all_below);
/* Scrolls to the row, and gives it the focus if the list has that. */
void hw_table_view_reveal (HwTableView *self, guint position);

void hw_table_view_install_copying (GtkWidgetClass *widget_class);
void hw_table_view_init_keys (HwTableView *self);
/* After the columns are added. */
void hw_table_view_init_sorting (HwTableView *self);
