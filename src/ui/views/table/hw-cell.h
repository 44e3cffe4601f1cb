/* The content of one cell of a table, and the widgets that show it. Main thread only. */
#pragma once

#include "engine/query/hw-colour.h"
#include "engine/query/hw-exact.h"
#include "ui/analysis/hw-analysis.h"

typedef enum {
  HW_CELL_NAME,   /* a swatch, a name and a module, indented in a tree */
  HW_CELL_COST,   /* an amount, its share and a bar */
  HW_CELL_NUMBER, /* an amount alone */
  HW_CELL_SPAN,   /* a bar on a time axis, whose text is its tooltip */
} HwCellKind;

typedef enum {
  HW_BRANCH_NONE, /* not in a tree */
  HW_BRANCH_LEAF,
  HW_BRANCH_CLOSED,
  HW_BRANCH_OPEN,
} HwBranch;

/* Owns its strings, which are plain text and may be NULL. */
typedef struct {
  char *text;
  char *brief;     /* shown in place of a name, which is then left to the tooltip */
  char *secondary; /* the module, or the share */
  double share;
  double start; /* of a span, as a share of the axis */
  HwColour colour;
  gboolean has_colour;
  gboolean matched;
  gboolean faint;
  gboolean whole;      /* a long name keeps its parameters */
  gboolean is_command; /* the name begins with its program, which must stay in view */
  gboolean missed;     /* never ran */
  guint depth;
  HwBranch branch;
} HwCell;

void hw_cell_clear (HwCell *self);
void hw_cell_set_item (HwCell *self, HwAnalysis *analysis, const HwProfile *profile, HwItem item);
/* Says so beside the module. */
void hw_cell_mark_inlined (HwCell *self);
void hw_cell_set_number (HwCell *self, const HwMetric *metric, gint64 weight);
void hw_cell_set_cost (HwCell *self, const HwMetric *metric, gint64 weight, gint64 whole);
/* The mean weight, or nothing if there is no count. */
void hw_cell_set_mean (HwCell *self, const HwMetric *metric, HwCountedCost count);

GtkWidget *hw_cell_widget_new (HwCellKind kind);
void hw_cell_widget_show (GtkWidget *widget, HwCellKind kind, const HwCell *cell);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HwCell, hw_cell_clear)
