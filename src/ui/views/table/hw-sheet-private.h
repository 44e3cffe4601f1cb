/* What the files of HwSheet share. Main thread only, and nothing returned is new but a cell. */
#pragma once

#include "ui/views/common/hw-placeholder.h"
#include "ui/views/table/hw-row-list.h"
#include "ui/views/table/hw-sheet.h"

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
  guint frames_to_reveal;
  gboolean narrow;
  guint fit_idle;
  gboolean syncing;
  gboolean stale; /* the rows are of an earlier result, which may be gone */
} HwSheetPrivate;

#define PRIVATE(self) hw_sheet_get_private (HW_SHEET (self))

HwSheetPrivate *hw_sheet_get_private (HwSheet *self);
gboolean hw_sheet_has_functions (HwSheet *self);
GtkColumnViewColumn *hw_sheet_get_view_column (HwSheet *self, guint column);
/* Returns one of the row's cells, or NULL if the row has no widgets now. */
GtkListItem *hw_sheet_find_item (HwSheet *self, guint position);
HwCell hw_sheet_get_name_cell (HwSheet *self, guint position);

void hw_sheet_update (GtkWidget *widget, HwParts changed);
void hw_sheet_set_open (HwSheet *self, guint position, gboolean open, gboolean all_below);
/* Scrolls to the row, and gives it the focus if the list has that. */
void hw_sheet_reveal (HwSheet *self, guint position);

void hw_sheet_install_copying (GtkWidgetClass *widget_class);
void hw_sheet_init_keys (HwSheet *self);
/* After the columns are added. */
void hw_sheet_init_sorting (HwSheet *self);
