/* What lies above a flame chart: a ruler, and under it the thread's marks. Main thread only. */
#pragma once

#include "ui/views/common/hw-labels.h"
#include "ui/views/common/hw-style.h"
#include "ui/views/common/hw-viewport.h"

/* It borrows all that it points to. Positions count from the top left of the chart's axis. */
typedef struct {
  const HwFlameChart *chart; /* if NULL, there is no header */
  HwViewport viewport;
  double width;
  int row_height;
  int room; /* the height of the whole view, of which the marks leave most to the chart */
} HwChartHeader;

int hw_chart_header_get_height (const HwChartHeader *self);
/* Returns the mark at a point, or NULL. */
const HwSpan *hw_chart_header_find (const HwChartHeader *self, double x, double y);
/* Returns new markup for a tooltip, or NULL. */
char *hw_chart_header_describe (const HwChartHeader *self, double x, double y);
/* Paint the chart first. The header covers it, and the ruler's lines run down behind it. */
void hw_chart_header_paint (const HwChartHeader *self, cairo_t *cr, HwLabels *labels,
                            const HwPalette *palette);
