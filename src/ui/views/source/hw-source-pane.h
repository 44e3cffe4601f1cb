/* Finds and reads a function's source file, and shows it with its costs. Main thread only. */
#pragma once

#include "ui/analysis/hw-analysis.h"

#include <adwaita.h>

#define HW_TYPE_SOURCE_PANE (hw_source_pane_get_type ())
G_DECLARE_FINAL_TYPE (HwSourcePane, hw_source_pane, HW, SOURCE_PANE, AdwBin)

/* What there is to show. The pane owns it. */
typedef struct {
  char *path; /* where the file was found, fit to print; NULL while it is read, or after an error */
  GError *error;
  gboolean has_changed; /* since the recording */
} HwSourceState;

/* Signals: "loaded", when the state has changed; "moved", when the cursor has. */
HwSourcePane *hw_source_pane_new (void);
GtkTextView *hw_source_pane_get_text_view (HwSourcePane *self);

/* Starts to read the file of @costs, unless it has already. With a @folder, which is remembered, it
 * looks again. */
const HwSourceState *hw_source_pane_open (HwSourcePane *self, const HwLineCosts *costs,
                                          const char *folder);
/* The gutter shows the marks of @coverage, or else @costs. Either may be NULL. */
void hw_source_pane_set_costs (HwSourcePane *self, HwLineCosts *costs, HwCoverage *coverage);
