/* What the flame graph says about a frame. Returned strings are new. Main thread only. */
#pragma once

#include "ui/analysis/hw-analysis.h"
#include "ui/views/flame/hw-flame-layout.h"

/* Markup for a tooltip. @box is from the current tree or chart of @analysis. */
char *hw_flame_dup_tooltip (HwAnalysis *analysis, const HwFlameBox *box);
/* The frame's cost on one line, as plain text. */
char *hw_flame_dup_value (HwAnalysis *analysis, const HwFlameBox *box);
