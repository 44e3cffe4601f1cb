/* The column beside a source file that shows what each line cost, or whether it ran.
 * Main thread only. */
#pragma once

#include "engine/query/hw-coverage.h"
#include "engine/query/hw-line-costs.h"

#include <gtksourceview/gtksource.h>

#define HW_TYPE_COST_GUTTER (hw_cost_gutter_get_type ())
G_DECLARE_FINAL_TYPE (HwCostGutter, hw_cost_gutter, HW, COST_GUTTER, GtkSourceGutterRendererText)

/* Takes a reference to @costs, which may be NULL. */
void hw_cost_gutter_set_costs (HwCostGutter *self, HwLineCosts *costs);
/* Takes a reference to @coverage. The marks of its row @file, unless that is NULL, are shown in
 * place of the costs. */
void hw_cost_gutter_set_marks (HwCostGutter *self, HwCoverage *coverage, const HwCoverageRow *file);
/* Returns the new text beside @line, which counts from 1, or NULL if there is none. */
char *hw_cost_gutter_dup_text (HwCostGutter *self, guint32 line);
