/* All that the user has chosen to see, from which the results are computed. Main thread only. */
#pragma once

#include "ui/analysis/hw-query-history.h"
#include "ui/analysis/hw-selection.h"
#include "ui/analysis/hw-view-options.h"

typedef struct {
  HwProfile *profile;  /* the latest snapshot, or NULL */
  HwProfile *baseline; /* NULL except in a comparison */
  HwQueryHistory *history;
  HwSelection *selection;
  HwViewOptions *options;
} HwViewState;
